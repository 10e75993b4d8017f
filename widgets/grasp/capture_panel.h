#pragma once

#include "widgets/common/job.h"
#include "widgets/grasp/capture_dialog.h"
#include "widgets/grasp/capture_view.h"

#include <QTimer>

class QLabel;

namespace kestrel {
class Session;
}

namespace kestrel::grasp {

class CalibrationDialog;

/// Opens a real capture, and keeps a prediction for it current as the mask and the model change.
class CapturePanel : public QWidget {
    Q_OBJECT

public:
    explicit CapturePanel(Session& session, QWidget* parent = nullptr);

    /// If that fails, shows the files with the cause for the user to mend.
    void open(const CaptureFiles& files);
    /// The same for some of its files; the others are looked for beside them.
    void openPicked(const Paths& picked);
    /// The prediction, while there is one and the panel is in view.
    [[nodiscard]] std::shared_ptr<const Prediction> shown() const { return inView_ ? prediction_ : nullptr; }

signals:
    void shownChanged();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QWidget* makeToolBar();
    QWidget* makeRobotBar();
    void pickFiles();
    void beginLoading();
    void calibrate();
    void usePose(const std::filesystem::path& file, const Eigen::Isometry3d& pose);
    void editFiles(const CaptureFiles& files, const QString& problem);
    void predictAgain();
    void adopt(std::shared_ptr<const Prediction> prediction, const QString& text);

    Session& session_;
    CaptureView* view_;
    QLabel* result_;
    QAction* copy_ = nullptr;
    QWidget* robotBar_ = nullptr;
    CalibrationDialog* calibration_ = nullptr;
    Job loading_{this};
    Job predicting_{this};
    QTimer follow_;
    CaptureFiles files_;
    std::shared_ptr<const Capture> capture_;
    /// The capture's `cameraToOutput` before any pose.
    Eigen::Isometry3d cameraToUnposed_ = Eigen::Isometry3d::Identity();
    std::shared_ptr<const Model> model_;
    /// Those of the present, also for a model of the past: they describe the user's table and robot.
    std::optional<Settings> settings_;
    std::shared_ptr<const Prediction> prediction_;
    bool inView_ = false;
};

} // namespace kestrel::grasp
