#pragma once

#include "core/vision/learning/recognizer.h"
#include "widgets/vision/drawing.h"

#include <QImage>

#include <memory>

namespace kestrel::vision {

enum class Stage : std::uint8_t { Labels, Segmentation, Runs, Blobs, Candidates, Detections, Overlap };

struct StageRequest {
    Stage stage = Stage::Labels;
    cv::Mat3b image;
    std::string className;
    /// May be null.
    std::shared_ptr<const Recognizer> recognizer;
    ColorCorrections corrections;
};

/// What the detector makes of one picture, as far as a stage shows it.
struct StageView {
    struct Blob {
        detector::Box box;
        QColor color;
    };
    struct Proposal {
        Region region;
        float score = 0;
    };

    StageRequest request;
    /// In the recognizer's classes; empty if it has not learnt this one.
    std::optional<std::size_t> classIndex{};
    /// To be stretched over `washed`.
    QImage wash{};
    QRectF washed{};
    std::vector<Blob> blobs{};
    /// Every candidate that colour suggests, of which the patch score keeps only those with a verdict.
    std::vector<QRectF> suggested{};
    /// Of the class, best first.
    std::vector<detector::Verdict> verdicts{};
    /// The detections of every class.
    std::vector<Proposal> proposals{};
    std::vector<LegendEntry> legend{};
};

/// Runs the detector, so it belongs off the GUI thread.
StageView viewStage(const StageRequest& request);

/// All of the stage but its proposals. The painter's coordinates are those of a Region. Returns the legend.
std::vector<LegendEntry> drawStage(QPainter& painter, const StageView& view, const Labels& labels);

} // namespace kestrel::vision
