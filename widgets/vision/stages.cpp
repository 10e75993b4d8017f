#include "widgets/vision/stages.h"

#include "core/vision/learning/matching.h"
#include "widgets/common/color_map.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

#include <QPainter>

#include <ranges>

namespace kestrel::vision {

namespace {

constexpr QColor detectedColor(255, 255, 255);
constexpr QColor rejectedColor(240, 228, 66);
constexpr QColor droppedColor(255, 110, 110);

QColor levelColor(std::size_t level) {
    return viridis(0.3 + 0.7 * static_cast<double>(level) / (detector::levels.size() - 1));
}

/// The runs of every level over a darkened picture: as solid areas or, `apart`, as lines with white beginnings.
QImage washOf(const detector::Samples& samples, const detector::Runs& runs, bool apart) {
    const int pitch = apart ? 2 : 1;
    QImage wash(samples.columns, samples.rows * pitch, QImage::Format_ARGB32_Premultiplied);
    wash.fill(qRgba(0, 0, 0, 120));
    for (std::size_t level = 0; level < runs.size(); ++level) {
        const QRgb color = levelColor(level).rgb();
        for (const detector::Run& run : runs[level]) {
            auto* row = reinterpret_cast<QRgb*>(wash.scanLine(run.row * pitch));
            std::fill(row + run.first + (apart ? 1 : 0), row + run.last, color);
            if (apart && level == 0) {
                row[run.first] = qRgb(255, 255, 255);
            }
        }
    }
    return wash;
}

void viewColors(const detector::Samples& samples, const detector::ClassModel& model, StageView& view) {
    const Stage stage = view.request.stage;
    detector::Runs runs;
    detector::encodeRuns(samples, model.table, runs);
    view.wash = washOf(samples, runs, stage == Stage::Runs);
    view.washed = QRect(0, 0, samples.columns * samples.step, samples.rows * samples.step);
    std::vector<std::size_t> parents;
    std::vector<detector::Blob> blobs;
    for (std::size_t level = 0; level < runs.size(); ++level) {
        QString text = QString("Table value %1 or more").arg(detector::levels[level]);
        if (stage == Stage::Runs) {
            text += QString(": %1 runs").arg(runs[level].size());
        } else if (stage == Stage::Blobs) {
            detector::findBlobs(runs[level], parents, blobs);
            text += QString(": %1 blobs").arg(blobs.size());
            for (const detector::Blob& blob : blobs) {
                view.blobs.push_back({blob.box(samples.step), levelColor(level)});
            }
        }
        view.legend.push_back({levelColor(level), text});
    }
    if (stage != Stage::Segmentation && !model.stances.empty()) {
        view.legend.push_back({{}, "This class's candidates come from colour edges instead"});
    }
}

/// The paper's three areas.
std::vector<LegendEntry> drawOverlap(QPainter& painter, const StageView& view, const Labels& labels) {
    const std::string& name = view.request.className;
    if (labels.state(name) == LabelState::Unlabelled) {
        return {{{}, "No reference: this picture is unlabelled for " + qs(name)}};
    }
    const References references = referencesOf(labels, name);
    QRegion reference;
    for (const detector::Box& box : references.objects) {
        reference += toQt(box).toRect();
    }
    QRegion detected;
    for (const detector::Verdict& verdict : view.verdicts) {
        if (verdict.accepted && !references.ignores(verdict.box)) {
            detected += toQt(verdict.box).toRect();
        }
    }
    std::vector<LegendEntry> legend;
    const auto shade = [&](const QRegion& area, const QColor& color, const QString& meaning) {
        int pixels = 0;
        for (const QRect& part : area) {
            painter.fillRect(part, QColor(color.red(), color.green(), color.blue(), 150));
            pixels += part.width() * part.height();
        }
        legend.push_back({color, QString("%1: %2 px").arg(meaning).arg(pixels)});
    };
    shade(reference - detected, seriesColor(5), "A, reference missed");
    shade(reference & detected, seriesColor(0), "B, overlap");
    shade(detected - reference, seriesColor(3), "C, detected outside it");
    return legend;
}

} // namespace

StageView viewStage(const StageRequest& request) {
    StageView view{request};
    detector::Model model = request.recognizer ? request.recognizer->model : detector::Model{request.image.rows};
    detector::Pipeline pipeline;
    pipeline.look(frameOf(request.image), model.height, model.step);
    for (std::size_t index = 0; index < model.classes.size(); ++index) {
        detector::ClassModel& learnt = model.classes[index];
        applyCorrections(request.corrections, learnt);
        std::vector<detector::Verdict> verdicts = pipeline.judge(learnt);
        for (const detector::Verdict& verdict : verdicts | std::views::filter(&detector::Verdict::accepted)) {
            const detector::Box& box = verdict.box;
            view.proposals.push_back({{learnt.name, Shape::Box, {{box.x, box.y}, {box.right(), box.bottom()}}},
                                      detector::scoreOf(verdict, learnt.threshold)});
        }
        if (learnt.name == request.className) {
            view.classIndex = index;
            view.verdicts = std::move(verdicts);
            if (request.stage == Stage::Candidates && !learnt.trees.empty()) {
                for (const detector::Candidate& candidate : pipeline.propose(learnt)) {
                    view.suggested.push_back(toQt(candidate.box));
                }
            }
        }
    }
    if (request.stage == Stage::Labels) {
        return view;
    }
    if (!view.classIndex) {
        view.legend.push_back({{}, "This run has not learnt " + qs(request.className) + " yet"});
    }
    if (request.stage <= Stage::Blobs) {
        // Brushed colours show before there is a table to correct.
        detector::ClassModel blank{request.className, detector::ColorTable(detector::colorCodes)};
        applyCorrections(request.corrections, blank);
        viewColors(pipeline.samples(), view.classIndex ? model.classes[*view.classIndex] : blank, view);
    }
    return view;
}

std::vector<LegendEntry> drawStage(QPainter& painter, const StageView& view, const Labels& labels) {
    const Stage stage = view.request.stage;
    std::vector<LegendEntry> legend = view.legend;
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing, false);
    if (!view.wash.isNull()) {
        const bool shrunk = painter.transform().mapRect(view.washed).height() < 2 * view.wash.height();
        painter.setRenderHint(QPainter::SmoothPixmapTransform, shrunk);
        painter.drawImage(view.washed, view.wash);
    }
    for (const StageView::Blob& blob : view.blobs) {
        drawOutline(painter, toQt(blob.box), blob.color, 1);
    }
    if (stage >= Stage::Candidates && view.classIndex) {
        const auto accepted = std::ranges::count_if(view.verdicts, &detector::Verdict::accepted);
        if (stage == Stage::Overlap) {
            legend = drawOverlap(painter, view, labels);
        } else if (stage == Stage::Candidates) {
            if (!view.suggested.empty()) {
                // Hundreds of them must not bury the picture.
                QColor faint = droppedColor;
                faint.setAlpha(view.suggested.size() > 200 ? 45 : 170);
                painter.setPen(QPen(faint, 0));
                painter.drawRects(view.suggested.data(), static_cast<int>(view.suggested.size()));
                legend.push_back({droppedColor, QString("%1 dropped or merged by the patch score")
                                                    .arg(std::ssize(view.suggested) - std::ssize(view.verdicts))});
            }
            legend.push_back({rejectedColor, QString("%1 rejected").arg(std::ssize(view.verdicts) - accepted)});
        }
        legend.push_back({detectedColor, QString("%1 detected").arg(accepted)});
        legend.push_back({{}, "Click for the rules that fired"});
        for (const detector::Verdict& verdict : view.verdicts | std::views::reverse) {
            if (verdict.accepted) {
                drawOutline(painter, toQt(verdict.box), detectedColor, 2);
                drawTag(painter, toQt(verdict.box), QString("%1 points").arg(verdict.points), detectedColor);
            } else if (stage == Stage::Candidates) {
                painter.setPen(QPen(rejectedColor, 0));
                painter.drawRect(toQt(verdict.box));
            }
        }
    }
    painter.restore();
    return legend;
}

} // namespace kestrel::vision
