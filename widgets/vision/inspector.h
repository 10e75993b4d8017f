#pragma once

#include "widgets/common/job.h"
#include "widgets/vision/stages.h"

namespace kestrel::vision {

class Annotator;
class DetectorWatch;

/// Keeps the detector's view of the current picture and class up to date, and knows which candidate the user asked
/// about.
class Inspector : public QObject {
    Q_OBJECT

public:
    Inspector(const Annotator& annotator, const DetectorWatch& watch);

    [[nodiscard]] Stage stage() const { return stage_; }
    /// Null until it is ready; never that of another picture or class.
    [[nodiscard]] const StageView* view() const { return view_.get(); }
    /// Those for the classes that the picture is unlabelled for.
    [[nodiscard]] std::vector<StageView::Proposal> proposals() const;
    /// One of the view's verdicts, or null.
    [[nodiscard]] const detector::Verdict* chosen() const { return chosen_; }

    void setStage(Stage stage);
    /// Chooses a candidate at the point, in a stage that shows candidates. Asking again goes on to the next one there.
    void chooseAt(cv::Point2d point, double reach);

signals:
    void changed();
    void stageChosen();
    void candidateChosen();

private:
    void restart();
    void refresh();

    const Annotator& annotator_;
    const DetectorWatch& watch_;
    Stage stage_ = Stage::Labels;
    std::shared_ptr<const StageView> view_;
    const detector::Verdict* chosen_ = nullptr;
    Job job_{this};
};

} // namespace kestrel::vision
