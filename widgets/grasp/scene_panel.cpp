#include "widgets/grasp/scene_panel.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/common/view_3d.h"
#include "widgets/grasp/line_actor.h"

#include <QLabel>
#include <QVBoxLayout>
#include <vtkActor.h>
#include <vtkCubeSource.h>
#include <vtkMatrix4x4.h>
#include <vtkNew.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>

#include <deque>
#include <utility>

namespace kestrel::grasp {

namespace {

QString describe(const Attempt& attempt) {
    QString number = QString("Attempt %1").arg(attempt.number);
    switch (attempt.chooser) {
    case Chooser::Guidance:
        return number + ", guided";
    case Chooser::Exploration:
        return number;
    case Chooser::BestQ:
        return "The model's best grasp";
    case Chooser::User:
        return "Your grasp";
    }
    return {};
}

} // namespace

/// Every solid, and every shadow, is one cube under its own transform.
struct ScenePanel::Actors {
    vtkSmartPointer<vtkPolyDataMapper> cube;
    vtkSmartPointer<vtkActor> outline;
    std::deque<vtkNew<vtkActor>> boxes;

    void place(vtkRenderer& renderer, std::size_t index, const Eigen::Affine3d& transform, Color color,
               double ambient) {
        if (index == boxes.size()) {
            boxes.emplace_back()->SetMapper(cube);
            renderer.AddActor(boxes.back());
        }
        const vtkNew<vtkMatrix4x4> matrix;
        matrix->DeepCopy(Eigen::Matrix4d(transform.matrix().transpose()).data());
        vtkActor& box = *boxes[index];
        box.SetUserMatrix(matrix);
        box.VisibilityOn();
        box.GetProperty()->SetColor(color.red / 255.0, color.green / 255.0, color.blue / 255.0);
        box.GetProperty()->SetAmbient(ambient);
        box.GetProperty()->SetDiffuse(ambient < 1 ? 1.1 - ambient : 0);
    }

    void stage(vtkRenderer& renderer, const Attempt& attempt, std::size_t frame) {
        if (!cube) {
            const vtkNew<vtkCubeSource> source;
            source->Update();
            cube = vtkSmartPointer<vtkPolyDataMapper>::New();
            cube->SetInputData(source->GetOutput());
            outline = vtkSmartPointer<vtkActor>::New();
            setLines(*outline, {sketchWorkspace()}, QColor(120, 128, 140), 1);
            renderer.AddActor(outline);
        }
        for (const auto& box : boxes) {
            box->VisibilityOff();
        }
        std::size_t next = 0;
        place(renderer, next++, Eigen::Translation3d(0, 0, -0.011) * Eigen::Scaling(0.5, 0.5, 0.02), {205, 208, 213},
              0.6);
        // Squashing a solid onto the table along the light makes its shadow.
        Eigen::Affine3d flatten = Eigen::Affine3d::Identity();
        flatten.linear().col(2) << 0.15, 0.2, 0.001;
        const Motion& motion = attempt.outcome.motion;
        for (std::size_t i = 0; i < motion.bodies.size(); ++i) {
            const Eigen::Affine3d solid =
                motion.frames[frame][i].cast<double>() * Eigen::Scaling(motion.bodies[i].size);
            place(renderer, next++, solid, motion.bodies[i].color, 0.4);
            place(renderer, next++, flatten * solid, {160, 163, 170}, 1);
        }
    }
};

ScenePanel::ScenePanel(QWidget* parent)
    : QWidget(parent), view_(new View3D({.focus = {0, 0, 0.09F}, .distance = 0.78F, .elevation = 27})),
      caption_(captionLabel()), actors_(std::make_shared<Actors>()) {
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(view_);
    layout->addWidget(caption_);
    caption_->setObjectName("caption");
    view_->setPlaceholder("Press Train to watch the gripper learn.");
    connect(&ticker_, &QTimer::timeout, this, &ScenePanel::advance);
}

void ScenePanel::play(std::shared_ptr<const Attempt> attempt, Tempo tempo) {
    attempt_ = std::move(attempt);
    speed_ = tempo == Tempo::Brisk ? 1.6 : 1;
    frame_.reset();
    clock_.start();
    ticker_.start(tempo == Tempo::Brisk ? 80 : 20);
    advance();
}

void ScenePanel::advance() {
    const double seconds = speed_ * static_cast<double>(clock_.elapsed()) / 1000;
    const Motion& motion = attempt_->outcome.motion;
    const std::size_t frame =
        std::min(static_cast<std::size_t>(seconds / Motion::frameSeconds), motion.frames.size() - 1);
    if (std::exchange(frame_, frame) != frame) {
        view_->setStage([actors = actors_, attempt = attempt_, frame, smooth = speed_ == 1](vtkRenderer& renderer) {
            renderer.SetUseFXAA(smooth);
            actors->stage(renderer, *attempt, frame);
        });
    }
    const bool lifted = seconds > motion.seconds() - 0.4;
    const Outcome& outcome = attempt_->outcome;
    caption_->setText(describe(*attempt_) +
                      (lifted ? (outcome.success() ? ":  ✓ " : ":  ✗ ") + qs(outcome.describe()) : ""));
    if (seconds >= attempt_->playSeconds) {
        ticker_.stop();
        emit finished();
    }
}

} // namespace kestrel::grasp
