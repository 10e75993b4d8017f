#include "widgets/grasp/capture_panel.h"

#include "core/grasp/capture/pose_file.h"
#include "core/grasp/study.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"
#include "widgets/grasp/calibration_dialog.h"
#include "widgets/grasp/program_dialog.h"

#include <QActionGroup>
#include <QApplication>
#include <QClipboard>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QToolBar>
#include <QVBoxLayout>
#include <nlohmann/json.hpp>

#include <format>

namespace kestrel::grasp {

namespace {

QString describe(const Prediction& prediction, bool clicked, std::int64_t steps) {
    if (prediction.grasps.empty()) {
        return !clicked
                   ? "Click an object to get a grasp for it."
                   : qs(prediction.message) +
                         (steps < 100 ? QString(" The model has had only %1 attempts of training.").arg(steps) : "");
    }
    const PredictedGrasp& best = prediction.grasps.front();
    return qs(
        std::format("Grasp at ({:.3f}, {:.3f}, {:.3f}) m in the {} frame, Q {:.2f}, after {} attempts of training.",
                    best.position.x(), best.position.y(), best.position.z(), prediction.frame, best.q, steps));
}

} // namespace

CapturePanel::CapturePanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), view_(new CaptureView), result_(plainLabel()) {
    view_->setPlaceholder("Press Open, or drop a colour image, a depth image or a cloud here, to find a grasp on your "
                          "own RGB-D capture.");
    result_->setObjectName("result");
    result_->setContentsMargins(6, 3, 6, 3);
    result_->setAlignment(Qt::AlignTop);
    result_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A constant height keeps the picture still under the cursor.
    result_->setFixedHeight(3 * fontMetrics().lineSpacing() + 8);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(makeToolBar());
    layout->addWidget(view_, 1);
    layout->addWidget(result_);
    layout->addWidget(makeRobotBar());

    connect(view_, &CaptureView::edited, this, &CapturePanel::predictAgain);
    connect(&predicting_, &Job::failed, this, [this](const QString& message) { adopt(nullptr, message); });
    follow_.setSingleShot(true);
    connect(&follow_, &QTimer::timeout, this, &CapturePanel::predictAgain);
    connect(&session, &Session::changed, this, [this] {
        const auto model = session_.model();
        const auto present = session_.runner().model();
        const bool stale = model && present && (model != model_ || present->settings != settings_);
        if (capture_ && inView_ && stale && (session_.resting() || !follow_.isActive())) {
            follow_.start(session_.resting() ? 0 : 1500);
        }
    });
}

QWidget* CapturePanel::makeToolBar() {
    auto* bar = new QToolBar;
    bar->layout()->setSpacing(0);
    bar->layout()->setContentsMargins({});
    const auto add = [&](const QString& text, const QString& help, const auto& slot) {
        QAction* action = bar->addAction(text, this, slot);
        action->setToolTip(help);
        return action;
    };
    add("Open…", "Pick one file of a capture, or several; the others are looked for beside it",
        &CapturePanel::pickFiles);
    add("Files…", "See and change the capture's files and depth unit", [this] { editFiles(files_, {}); });
    bar->addSeparator();

    auto* tools = new QActionGroup(this);
    const auto addTool = [&](CaptureView::Tool tool, const QString& text, const QString& help) {
        QAction* action = tools->addAction(add(text, help, [this, tool] { view_->setTool(tool); }));
        action->setCheckable(true);
        action->setChecked(tool == CaptureView::Tool::Pick);
    };
    addTool(CaptureView::Tool::Pick, "Pick",
            "Click the object to grasp. Shift-click adds a part, and a right click removes one");
    addTool(CaptureView::Tool::Add, "Add", "Click a part of the object that the mask missed");
    addTool(CaptureView::Tool::Remove, "Cut", "Click a touching object that the mask took in");
    addTool(CaptureView::Tool::Paint, "Paint", "Brush the mask on; zoom in for a finer brush");
    addTool(CaptureView::Tool::Erase, "Erase", "Brush the mask off; zoom in for a finer brush");
    bar->addSeparator();

    add("Edges", "Draw the depth's edges in green. They should follow the outlines in the picture", [this](bool on) {
        view_->showEdges(on);
    })->setCheckable(true);
    copy_ = add("Copy", "Copy the grasps as JSON",
                [this] { QApplication::clipboard()->setText(qs(toReport(*prediction_).dump(2))); });
    copy_->setEnabled(false);

    QAction* undo = view_->history().createUndoAction(this);
    QAction* redo = view_->history().createRedoAction(this);
    undo->setShortcuts(QKeySequence::Undo);
    redo->setShortcuts(QKeySequence::Redo);
    addActions({undo, redo});
    return bar;
}

QWidget* CapturePanel::makeRobotBar() {
    robotBar_ = new QWidget;
    robotBar_->setEnabled(false);
    auto* row = new QHBoxLayout(robotBar_);
    row->setContentsMargins(6, 0, 6, 4);
    const auto add = [&](const QString& name, const QString& text, const QString& help, const auto& slot) {
        auto* button = new QPushButton(text);
        button->setObjectName(name);
        button->setToolTip(help);
        connect(button, &QPushButton::clicked, this, slot);
        row->addWidget(button);
    };
    add("calibrate", "Calibrate…", "Find the camera's pose in a robot's Base frame", &CapturePanel::calibrate);
    add("program", "Robot Program…", "Rehearse this grasp on a UR5e, and save it as URScript", [this] {
        if (model_) {
            Model model = *model_;
            model.settings = *settings_;
            auto* dialog = new ProgramDialog(session_, std::move(model), capture_, view_->edits(), this);
            dialog->setAttribute(Qt::WA_DeleteOnClose);
            dialog->open();
        }
    });
    row->addStretch();
    return robotBar_;
}

void CapturePanel::pickFiles() {
    Paths picked;
    for (const QString& file : QFileDialog::getOpenFileNames(QApplication::activeWindow(), "Open a Capture",
                                                             qs(files_.color.string()), qs(captureFileFilter))) {
        picked.emplace_back(file.toStdString());
    }
    if (!picked.empty()) {
        openPicked(picked);
    }
}

void CapturePanel::calibrate() {
    if (calibration_ == nullptr) {
        calibration_ = new CalibrationDialog(this);
        calibration_->setCapture(capture_, cameraToUnposed_);
        connect(calibration_, &CalibrationDialog::otherCaptureWanted, this, &CapturePanel::pickFiles);
        connect(calibration_, &CalibrationDialog::saved, this, &CapturePanel::usePose);
    }
    calibration_->show();
    calibration_->raise();
    calibration_->activateWindow();
}

void CapturePanel::usePose(const std::filesystem::path& file, const Eigen::Isometry3d& pose) {
    Capture posed = *capture_;
    posed.cameraToOutput = pose * cameraToUnposed_;
    posed.posed = true;
    capture_ = std::make_shared<const Capture>(std::move(posed));
    files_.pose = file;
    predicting_.cancel();
    predictAgain();
}

void CapturePanel::beginLoading() {
    result_->setText("Reading the capture…");
    loading_.cancel();
    loading_.disconnect(this);
}

void CapturePanel::openPicked(const Paths& picked) {
    beginLoading();
    connect(&loading_, &Job::failed, this, [this](const QString& message) { result_->setText(message); });
    loading_.start([picked](const std::stop_token&) { return guessCaptureFiles(picked); },
                   [this](const CaptureFiles& files) { open(files); });
}

void CapturePanel::open(const CaptureFiles& files) {
    beginLoading();
    connect(&loading_, &Job::failed, this, [this, files](const QString& message) {
        result_->setText(message);
        editFiles(files, message);
    });
    loading_.start(
        [files](const std::stop_token& stop) {
            auto capture = std::make_shared<const Capture>(loadCapture(files, {stop}));
            const auto pose = files.pose.empty() ? Eigen::Isometry3d::Identity() : readPose(files.pose);
            return std::tuple(capture, CaptureView::picturesOf(*capture), pose.inverse() * capture->cameraToOutput);
        },
        [this, files](const auto& loaded) {
            files_ = files;
            CaptureView::Pictures pictures;
            std::tie(capture_, pictures, cameraToUnposed_) = loaded;
            predicting_.cancel();
            view_->setCapture(pictures);
            robotBar_->setEnabled(true);
            if (calibration_ != nullptr) {
                calibration_->setCapture(capture_, cameraToUnposed_);
            }
            adopt(nullptr, "Click an object to get a grasp for it.");
            predictAgain();
        });
}

void CapturePanel::editFiles(const CaptureFiles& files, const QString& problem) {
    auto* dialog = new CaptureDialog(files, problem, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { open(dialog->files()); });
    dialog->open();
}

void CapturePanel::predictAgain() {
    const auto present = session_.runner().model();
    if (!present) {
        model_.reset();
        return;
    }
    model_ = session_.model();
    settings_ = present->settings;
    if (!capture_) {
        return;
    }
    predicting_.start(
        [capture = capture_, model = model_, settings = *settings_, edits = view_->edits()](const std::stop_token&) {
            return std::make_shared<const Prediction>(predict(loadPolicy(*model), settings, *capture, edits));
        },
        [this, steps = model_->step,
         clicked = !view_->edits().empty()](const std::shared_ptr<const Prediction>& prediction) {
            adopt(prediction, describe(*prediction, clicked, steps));
        });
}

void CapturePanel::adopt(std::shared_ptr<const Prediction> prediction, const QString& text) {
    prediction_ = std::move(prediction);
    view_->setPrediction(prediction_);
    result_->setText(text);
    copy_->setEnabled(prediction_ != nullptr);
    emit shownChanged();
}

void CapturePanel::showEvent(QShowEvent* /*event*/) {
    inView_ = true;
    predictAgain();
    emit shownChanged();
}

void CapturePanel::hideEvent(QHideEvent* /*event*/) {
    inView_ = false;
    emit shownChanged();
}

} // namespace kestrel::grasp
