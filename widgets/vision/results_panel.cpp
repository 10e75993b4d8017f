#include "widgets/vision/results_panel.h"

#include "core/engine/study.h"
#include "core/vision/learning/recognizer.h"
#include "core/vision/split.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/vision/detector_watch.h"
#include "widgets/vision/drawing.h"
#include "widgets/vision/label_store.h"

#include <QComboBox>
#include <QGridLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPainter>
#include <QTreeWidget>

namespace kestrel::vision {

struct ResultsPanel::Assessment {
    std::vector<Role> roles;
    Survey now{};
    /// Of Recognizer::before.
    std::optional<Survey> before{};
};

namespace {

enum class Kind : std::uint8_t { Both, Misses, FalseAlarms };

QColor colorOf(const Mistake& mistake) {
    return seriesColor(mistake.falseAlarm ? 3 : 1);
}

/// The mistake, outlined, with some of its surroundings.
QImage closeUp(const Dataset& dataset, const Mistake& mistake) {
    constexpr int pixels = 160;
    const QRectF box = toQt(mistake.box);
    const double side = std::max(48.0, 1.7 * std::max(box.width(), box.height()));
    QImage picture(pixels, pixels, QImage::Format_RGB32);
    picture.fill(Qt::black);
    QPainter painter(&picture);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.scale(pixels / side, pixels / side);
    painter.translate(QPointF(side, side) / 2 - box.center());
    painter.drawImage(0, 0, toQImage(dataset.image(mistake.picture)));
    drawOutline(painter, box, colorOf(mistake), 3);
    painter.end();
    return picture;
}

QString describeSplit(const std::vector<Role>& roles, std::size_t labelled, std::int64_t step) {
    const auto gaps = std::ranges::count(roles, Role::Gap);
    const auto heldOut = std::ranges::count(roles, Role::HeldOut);
    return QString("Of %1 pictures, %2 are for training and %3 held out%4. ")
               .arg(roles.size())
               .arg(std::ranges::count(roles, Role::Training))
               .arg(heldOut)
               .arg(gaps > 0 ? QString(", with %1 unused between them").arg(gaps) : "") +
           (labelled > 0  ? QString("The scores of generation %1 are from the %2 held-out ones with labels.")
                                .arg(step)
                                .arg(labelled)
            : heldOut > 0 ? "Label some held-out ones to get scores; the list has a filter for them."
                          : "Scores need more pictures, or other holdout settings.");
}

} // namespace

ResultsPanel::ResultsPanel(const LabelStore& store, const DetectorWatch& watch)
    : store_(store), watch_(watch), summary_(plainLabel()), scores_(new QTreeWidget), kinds_(new QComboBox),
      classes_(new QComboBox), gallery_(new ThumbnailList([this](std::size_t index) { return captionOf(index); })) {
    summary_->setObjectName("split");
    scores_->setObjectName("scores");
    scores_->setHeaderLabels({"Class", "Pictures", "Precision", "Recall", "F1", "IoU F1"});
    scores_->headerItem()->setToolTip(4, "A hit has its centre in a reference box, and an area within a factor of 9");
    scores_->headerItem()->setToolTip(5, "F1 where a hit needs an intersection over union of 0.5");
    scores_->header()->setStretchLastSection(false);
    scores_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    scores_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    scores_->setRootIsDecorated(false);
    scores_->setItemsExpandable(false);
    scores_->setIndentation(12);
    scores_->setSelectionMode(QAbstractItemView::NoSelection);
    scores_->setFocusPolicy(Qt::TabFocus);
    kinds_->addItems({"Misses and false alarms", "Misses", "False alarms"});
    classes_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    gallery_->setObjectName("mistakes");

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(4, 4, 4, 2);
    grid->setSpacing(4);
    grid->addWidget(summary_, 0, 0, 1, 2);
    grid->addWidget(scores_, 1, 0, 1, 2);
    grid->addWidget(kinds_, 2, 0);
    grid->addWidget(classes_, 2, 1);
    grid->addWidget(gallery_, 3, 0, 1, 2);
    grid->setRowStretch(3, 1);

    lull_.setSingleShot(true);
    lull_.setInterval(1000);
    connect(&lull_, &QTimer::timeout, this, &ResultsPanel::assess);
    connect(kinds_, &QComboBox::activated, this, &ResultsPanel::listMistakes);
    connect(classes_, &QComboBox::activated, this, &ResultsPanel::listMistakes);
    connect(gallery_, &ThumbnailList::chosen, this,
            [this](std::size_t index) { emit mistakeChosen(assessment_->now.mistakes.at(index)); });
    connect(&job_, &Job::failed, this, [this](const QString& message) { present(nullptr, message); });
    // From one moment to another the old scores stay until the new ones come, so that the change can be seen.
    connect(&watch, &DetectorWatch::changed, this, [this] { assessment_&& watch_.settled() ? assess() : restart(); });
    connect(&store, &LabelStore::replaced, this, &ResultsPanel::restart);
    connect(&store, &LabelStore::labelsWritten, this, [this](std::size_t picture) {
        if (!assessment_ || assessment_->roles[picture] == Role::HeldOut) {
            lull_.start();
        }
    });
    restart();
}

void ResultsPanel::restart() {
    present(nullptr, watch_.settled() && store_.dataset() != nullptr
                         ? "Scoring the held-out pictures…"
                         : "Scores on held-out pictures, and mistakes, appear here when training ends or you rewind.");
    assess();
}

void ResultsPanel::assess() {
    job_.cancel();
    if (!watch_.settled() || store_.dataset() == nullptr) {
        return;
    }
    job_.start(
        [source = *store_.dataset(), recognizer = watch_.recognizer(),
         model = watch_.model()](const std::stop_token& stop) {
            Assessment result{splitOf(source.pictures(), model->settings)};
            std::vector<std::size_t> labelled = unseenBy(*recognizer, source.pictures(), result.roles);
            std::erase_if(labelled, [&](std::size_t picture) { return !source.summary(picture).labelled(); });
            result.now = survey(recognizer->model, source, labelled, {stop});
            if (recognizer->before) {
                result.before = survey(*recognizer->before, source, labelled, {stop});
            }
            return std::make_shared<const Assessment>(std::move(result));
        },
        [this, step = watch_.model()->step](const std::shared_ptr<const Assessment>& assessment) {
            present(assessment, describeSplit(assessment->roles, assessment->now.images, step));
        });
}

void ResultsPanel::present(std::shared_ptr<const Assessment> assessment, const QString& summary) {
    gallery_->setMaker({});
    assessment_ = std::move(assessment);
    summary_->setText(summary);
    for (QWidget* widget : std::initializer_list<QWidget*>{scores_, kinds_, classes_}) {
        widget->setVisible(assessment_ != nullptr);
    }
    gallery_->setPlaceholder(assessment_ && assessment_->now.images > 0 ? "No such mistakes." : "");
    scores_->clear();
    if (!assessment_) {
        return;
    }
    listScores();
    const int chosen = classes_->currentIndex();
    classes_->clear();
    classes_->addItem("All classes");
    for (const ClassScore& score : assessment_->now.classes) {
        classes_->addItem(qs(score.name));
    }
    classes_->setCurrentIndex(chosen > 0 && chosen < classes_->count() ? chosen : 0);
    gallery_->setMaker([source = *store_.dataset(), shown = assessment_](std::size_t index) {
        return closeUp(source, shown->now.mistakes[index]);
    });
    listMistakes();
}

void ResultsPanel::listScores() {
    int rows = 0;
    const auto row = [&](const QString& title, std::size_t images, const Tally& tally, const Tally& iou50) {
        auto* item = new QTreeWidgetItem({title, QString::number(images)});
        int column = 1;
        item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        for (const double figure : {tally.precision(), tally.recall(), tally.f1(), iou50.f1()}) {
            item->setText(++column, std::isnan(figure) ? "–" : QString::number(figure, 'f', 2));
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
            item->setToolTip(column, QString("Hits %1, misses %2, false alarms %3")
                                         .arg(tally.hits)
                                         .arg(tally.misses)
                                         .arg(tally.falseAlarms));
        }
        ++rows;
        return item;
    };
    QFont bold = font();
    bold.setBold(true);
    for (const ClassScore& score : assessment_->now.classes) {
        QTreeWidgetItem* item = row(qs(score.name), score.images, score.centered, score.iou50);
        item->setFont(0, bold);
        item->setFont(4, bold);
        scores_->addTopLevelItem(item);
        if (const auto& before = assessment_->before) {
            if (const auto old = std::ranges::find(before->classes, score.name, &ClassScore::name);
                old != before->classes.end()) {
                item->addChild(row("before", old->images, old->centered, old->iou50));
                item->child(0)->setToolTip(0, "The run from which this one started, on the same pictures");
            }
        }
        if (score.acceptedImages > 0) {
            QTreeWidgetItem* accepted = row("accepted", score.acceptedImages, score.accepted, {});
            accepted->setToolTip(0,
                                 "Pictures whose labels are proposals that nobody edited, which flatter the detector");
            item->addChild(accepted);
        }
    }
    scores_->expandAll();
    scores_->setFixedHeight(scores_->header()->sizeHint().height() + std::min(rows, 12) * scores_->sizeHintForRow(0) +
                            2 * scores_->frameWidth() + 2);
}

void ResultsPanel::listMistakes() {
    const auto kind = static_cast<Kind>(kinds_->currentIndex());
    std::vector<std::size_t> listed;
    for (std::size_t i = 0; i < assessment_->now.mistakes.size(); ++i) {
        const Mistake& mistake = assessment_->now.mistakes[i];
        if ((kind == Kind::Both || mistake.falseAlarm == (kind == Kind::FalseAlarms)) &&
            (classes_->currentIndex() == 0 || qs(mistake.className) == classes_->currentText())) {
            listed.push_back(i);
        }
    }
    gallery_->setItems(std::move(listed));
}

ThumbnailList::Caption ResultsPanel::captionOf(std::size_t index) const {
    const Mistake& mistake = assessment_->now.mistakes[index];
    const QString text = (mistake.falseAlarm ? "false " : "missed ") + qs(mistake.className);
    return {text, colorOf(mistake), text + "\n" + qs(store_.dataset()->pictures()[mistake.picture].key)};
}

} // namespace kestrel::vision
