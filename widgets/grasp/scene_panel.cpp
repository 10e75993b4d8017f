#include "widgets/grasp/scene_panel.h"

#include "core/grasp/arm/arm_settings.h"
#include "core/grasp/world/physics.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"
#include "widgets/grasp/motion_stage.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QStandardItemModel>
#include <vtkRenderer.h>

#include <utility>

namespace kestrel::grasp {

namespace {

/// In the order of the selector.
enum RobotChoice : std::uint8_t { Ur5e, Panda, Free, ProjectsOwn };

} // namespace

/// Keeps the chosen robot from one attempt to the next. Only the panel's job uses it.
struct ScenePanel::Understudy {
    std::optional<Settings> settings;
    std::shared_ptr<const Gripper> gripper;

    /// Null if the grasp is out of its reach.
    std::shared_ptr<const Outcome> perform(const Settings& wanted, const Attempt& attempt, const Context& context) {
        if (settings != wanted) {
            gripper = gripperOf(wanted, attempt.decision.gripper);
            settings = wanted;
        }
        const Grasp& grasp = attempt.decision.grasp.value();
        return canReach(attempt.scene, *gripper, grasp)
                   ? std::make_shared<const Outcome>(executeGrasp(attempt.scene, *gripper, grasp, context))
                   : nullptr;
    }
};

ScenePanel::ScenePanel(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), view_(new View3D(MotionStage::home)), caption_(captionLabel()),
      robot_(new QComboBox), stage_(std::make_shared<MotionStage>()), understudy_(std::make_shared<Understudy>()) {
    robot_->setObjectName("robot");
    robot_->setAccessibleName("Robot");
    robot_->addItems({"UR5e", "Panda", "Free gripper", "Project's arm"});
    robot_->setToolTip("The robot that shows each grasp. It changes nothing in the run.\n"
                       "At full speed you see the one that trains, which the arm settings choose.");
    caption_->setObjectName("caption");
    view_->setPlaceholder("Press Train to watch the gripper learn.");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(2);
    grid->addWidget(view_, 0, 0);
    grid->addWidget(caption_, 1, 0);
    auto* corner = new QGridLayout(view_);
    corner->setContentsMargins(4, 4, 4, 4);
    corner->addWidget(robot_, 0, 0, Qt::AlignTop | Qt::AlignRight);
    offerProjectsArm();

    connect(&ticker_, &QTimer::timeout, this, &ScenePanel::advance);
    connect(&session, &Session::changed, this, &ScenePanel::offerProjectsArm);
    connect(robot_, &QComboBox::currentIndexChanged, this, [this] {
        if (attempt_) {
            play(attempt_, tempo_);
        }
    });
    connect(&job_, &Job::failed, this, [this](const QString& message) {
        const QSignalBlocker blocker(robot_);
        robot_->setCurrentIndex(Free);
        start({attempt_, &attempt_->outcome}, {});
        emit session_.failed(message);
    });
}

void ScenePanel::offerProjectsArm() {
    const bool has = namesArm(session_.project().settings);
    static_cast<QStandardItemModel*>(robot_->model())->item(ProjectsOwn)->setEnabled(has);
    if (std::exchange(projectHasArm_, has) != has && (has || robot_->currentIndex() == ProjectsOwn)) {
        robot_->setCurrentIndex(has ? ProjectsOwn : Ur5e);
    }
    robot_->setVisible(!session_.atFullSpeed() || session_.rewound());
}

std::optional<Settings> ScenePanel::otherRobot() const {
    const auto model = session_.model();
    if (!model || tempo_ == Tempo::Brisk || !attempt_->decision.grasp) {
        return {};
    }
    const int choice = robot_->currentIndex();
    Settings settings = model->settings;
    for (const SettingSpec& spec : describeArmSettings()) {
        settings.set(spec.name,
                     choice == ProjectsOwn ? session_.project().settings.value(spec.name) : spec.defaultValue);
    }
    if (choice == Ur5e || choice == Panda) {
        settings.set("arm.model", std::string(choice == Ur5e ? "ur5e" : "panda"));
    }
    return settings == model->settings ? std::nullopt : std::optional(settings);
}

void ScenePanel::play(std::shared_ptr<const Attempt> attempt, Tempo tempo) {
    attempt_ = std::move(attempt);
    tempo_ = tempo;
    job_.cancel();
    ticker_.stop();
    clock_.start();
    const auto settings = otherRobot();
    if (!settings) {
        start({attempt_, &attempt_->outcome}, {});
        return;
    }
    preparing_ = true;
    job_.start([understudy = understudy_, settings, attempt = attempt_](
                   const std::stop_token& stop) { return understudy->perform(*settings, *attempt, {stop}); },
               [this](const std::shared_ptr<const Outcome>& outcome) {
                   const Outcome& own = attempt_->outcome;
                   if (!outcome) {
                       start({attempt_, &own}, own.tried ? "; out of the chosen arm's reach" : "");
                   } else {
                       const bool same = outcome->describe() == own.describe();
                       start(outcome, same ? "" : " (in the run: " + qs(own.describe()) + ")");
                   }
               });
}

void ScenePanel::start(std::shared_ptr<const Outcome> outcome, const QString& remark) {
    preparing_ = false;
    outcome_ = std::move(outcome);
    remark_ = remark;
    frame_.reset();
    lateSeconds_ = static_cast<double>(clock_.restart()) / 1000;
    ticker_.start(tempo_ == Tempo::Brisk ? 80 : 20);
    advance();
}

void ScenePanel::advance() {
    const bool brisk = tempo_ == Tempo::Brisk;
    const double seconds = (brisk ? 1.6 : 1) * static_cast<double>(clock_.elapsed()) / 1000;
    const std::shared_ptr<const Motion> motion(outcome_, &outcome_->motion);
    const std::size_t frame =
        std::min(static_cast<std::size_t>(seconds / Motion::frameSeconds), motion->frames.size() - 1);
    if (std::exchange(frame_, frame) != frame) {
        view_->setStage(
            [stage = stage_, motion, objects = attempt_->scene.blocks.size(), frame, brisk](vtkRenderer& renderer) {
                renderer.SetUseFXAA(!brisk);
                stage->stage(renderer, motion, objects, frame);
            });
    }
    const bool lifted = seconds > motion->seconds() - 0.4;
    caption_->setText(
        qs(caption(*attempt_)) +
        (lifted ? (attempt_->achieved(*outcome_) ? ":  ✓ " : ":  ✗ ") + qs(outcome_->describe()) + remark_ : ""));
    caption_->setToolTip(caption_->text());
    if (seconds >= std::max(motion->seconds(), attempt_->playSeconds - lateSeconds_)) {
        ticker_.stop();
        emit finished();
    }
}

} // namespace kestrel::grasp
