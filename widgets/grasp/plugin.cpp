#include "widgets/grasp/plugin.h"

#include "core/grasp/arm/arm_settings.h"
#include "core/grasp/study.h"
#include "widgets/common/job.h"
#include "widgets/common/session.h"
#include "widgets/grasp/capture_panel.h"
#include "widgets/grasp/cloud_panel.h"
#include "widgets/grasp/q_map_panel.h"
#include "widgets/grasp/scene_panel.h"

#include <QtMath>

#include <format>
#include <future>
#include <utility>

namespace kestrel::grasp {

namespace {

/// Keeps the scene, the cloud and the Q-maps on one attempt until its motion has played, then takes the newest. While
/// the capture panel is in view, the cloud and the Q-maps show its capture instead.
class GraspWorkspace : public Workspace {
public:
    explicit GraspWorkspace(Session& session)
        : session_(session), scene_(new ScenePanel(session)), capture_(new CapturePanel(session)),
          cloud_(new CloudPanel), maps_(new QMapPanel(session)) {
        connect(&session, &Session::changed, this, &GraspWorkspace::takeNewest);
        connect(&session, &Session::runReplaced, this, [this] {
            interrupt();
            past_.reset();
        });
        connect(&previewing_, &Job::failed, &session, &Session::failed);
        connect(scene_, &ScenePanel::finished, this, [this] {
            trial_ = false;
            takeNewest();
        });
        connect(capture_, &CapturePanel::shownChanged, this, &GraspWorkspace::showDecision);
        connect(maps_, &QMapPanel::actionClicked, this, &GraspWorkspace::tryAction);
    }

    [[nodiscard]] std::vector<Panel> panels() const override {
        return {{"Scene", scene_, 0, 40},
                {"Capture", capture_, 0},
                {"Point Cloud", cloud_, 1, 27},
                {"Q-Maps", maps_, 2, 33}};
    }

    void openData(const Paths& files) override {
        emit reveal(capture_);
        capture_->openPicked(files);
    }

private:
    void takeNewest() {
        const auto newest = std::static_pointer_cast<const Attempt>(session_.snapshot());
        const auto past = session_.rewound() ? newest : nullptr;
        const bool travelled = std::exchange(past_, past) != past;
        const bool busy = trial_ || (scene_->playing() && !session_.resting());
        if (!newest || newest == newest_ || (busy && !travelled)) {
            return;
        }
        newest_ = newest;
        if (travelled) {
            interrupt();
        }
        previewing_.cancel();
        if (travelled && newest->chooser != Chooser::BestQ && session_.resting()) {
            // The last attempt was on another scene than the one on which the user has just seen the past.
            previewing_.start(
                [model = session_.model()](const std::stop_token& stop) { return study().preview(*model, {stop}); },
                [this](const auto& preview) { show(std::static_pointer_cast<const Attempt>(preview)); });
        } else {
            show(newest);
        }
    }

    void interrupt() {
        trial_ = false;
        trials_.cancel();
        previewing_.cancel();
    }

    void show(const std::shared_ptr<const Attempt>& attempt) {
        shown_ = attempt;
        scene_->play(attempt,
                     session_.atFullSpeed() && !trial_ && !past_ ? ScenePanel::Tempo::Brisk : ScenePanel::Tempo::Real);
        if (!capture_->shown()) {
            showDecision();
        }
    }

    void showDecision() {
        const auto captured = capture_->shown();
        const auto decision = captured ? std::shared_ptr<const Decision>(captured, &captured->decision)
                              : shown_ ? std::shared_ptr<const Decision>(shown_, &shown_->decision)
                                       : nullptr;
        const bool drawable = decision && decision->observation;
        cloud_->show(drawable ? decision : nullptr);
        maps_->show(drawable ? decision : nullptr, captured == nullptr);
    }

    /// The runner tries it between steps and logs it; the job only waits for that and brings the result here.
    void tryAction(Action action) {
        const auto result = std::make_shared<std::promise<std::shared_ptr<const Attempt>>>();
        trials_.start([tried = result->get_future().share()](const std::stop_token&) { return tried.get(); },
                      [this](const std::shared_ptr<const Attempt>& attempt) {
                          trial_ = true;
                          show(attempt);
                      });
        session_.runner().request([result, base = shown_, action, model = session_.model()] {
            const auto gripper = gripperOf(model->settings, base->decision.gripper);
            const auto attempt = std::make_shared<const Attempt>(
                makeAttempt(base->scene, base->decision, action, Chooser::User, gripper.get()));
            result->set_value(attempt);
            return std::format("Tried cell ({}, {}) at {:.0f}° on a copy of the scene: {}", action.cell.x,
                               action.cell.y, qRadiansToDegrees(attempt->decision.grasp->angle),
                               attempt->outcome.describe());
        });
    }

    Session& session_;
    ScenePanel* scene_;
    CapturePanel* capture_;
    CloudPanel* cloud_;
    QMapPanel* maps_;
    Job trials_{this};
    Job previewing_{this};
    std::shared_ptr<const Attempt> newest_;
    /// That of the moment rewound to, or null.
    std::shared_ptr<const Attempt> past_;
    std::shared_ptr<const Attempt> shown_;
    bool trial_ = false;
};

} // namespace

StudyPlugin plugin() {
    return {.study = &study(),
            .sample = "grasp-blocks",
            .dataName = "an RGB-D capture",
            .fileFilter = QString::fromUtf8(captureFileFilter),
            .accepts = [](const Paths& files) { return std::ranges::any_of(files, showsCapture); },
            .makeWorkspace = [](Session& session) { return std::make_unique<GraspWorkspace>(session); }};
}

} // namespace kestrel::grasp
