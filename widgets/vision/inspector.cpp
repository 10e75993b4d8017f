#include "widgets/vision/inspector.h"

#include "widgets/vision/annotator.h"
#include "widgets/vision/detector_watch.h"

namespace kestrel::vision {

Inspector::Inspector(const Annotator& annotator, const DetectorWatch& watch) : annotator_(annotator), watch_(watch) {
    connect(&annotator, &Annotator::pictureChanged, this, &Inspector::restart);
    connect(&annotator, &Annotator::classChanged, this, &Inspector::restart);
    connect(&annotator, &Annotator::colorsChanged, this, &Inspector::refresh);
    connect(&watch, &DetectorWatch::changed, this, &Inspector::refresh);
    connect(&job_, &Job::failed, &annotator, &Annotator::remarked);
}

std::vector<StageView::Proposal> Inspector::proposals() const {
    if (!view_ || !annotator_.editable()) {
        return {};
    }
    std::vector<StageView::Proposal> open = view_->proposals;
    std::erase_if(open, [&](const StageView::Proposal& proposal) {
        const std::string& name = proposal.region.className;
        return annotator_.picture()->labels.state(name) != LabelState::Unlabelled;
    });
    return open;
}

void Inspector::setStage(Stage stage) {
    stage_ = stage;
    chosen_ = stage >= Stage::Candidates ? chosen_ : nullptr;
    refresh();
    emit stageChosen();
    emit changed();
}

void Inspector::chooseAt(cv::Point2d point, double reach) {
    if (!view_ || stage_ < Stage::Candidates) {
        return;
    }
    std::vector<const detector::Verdict*> here;
    for (const detector::Verdict& verdict : view_->verdicts) {
        if (toQt(verdict.box).marginsAdded(QMarginsF() + reach / 2).contains(toQt(point))) {
            here.push_back(&verdict);
        }
    }
    std::ranges::stable_partition(here, [](const detector::Verdict* verdict) { return verdict->accepted; });
    const auto last = std::ranges::find(here, chosen_);
    chosen_ = here.empty() ? nullptr : here.end() - last > 1 ? *(last + 1) : here.front();
    emit changed();
    if (chosen_ != nullptr) {
        emit candidateChosen();
    }
}

void Inspector::restart() {
    job_.cancel();
    view_.reset();
    chosen_ = nullptr;
    refresh();
    emit changed();
}

void Inspector::refresh() {
    const LoadedPicture* picture = annotator_.picture();
    if (picture == nullptr || picture->image.empty()) {
        return;
    }
    const StageRequest request{stage_, picture->image, annotator_.className(), watch_.recognizer(),
                               annotator_.corrections()};
    job_.start([request](const std::stop_token&) { return std::make_shared<const StageView>(viewStage(request)); },
               [this](const std::shared_ptr<const StageView>& view) {
                   // The same candidate stays chosen while its rules evolve.
                   const auto same = std::ranges::find_if(view->verdicts, [&](const detector::Verdict& verdict) {
                       return chosen_ != nullptr && verdict.descriptors == chosen_->descriptors;
                   });
                   chosen_ = same == view->verdicts.end() ? nullptr : &*same;
                   view_ = view;
                   emit changed();
               });
}

} // namespace kestrel::vision
