#include "widgets/flight/flight_scene.h"

#include "widgets/common/theme.h"
#include "widgets/flight/helicopter_shape.h"

#include <QEvent>
#include <vtkActor.h>
#include <vtkCamera.h>
#include <vtkCellArray.h>
#include <vtkCommand.h>
#include <vtkMatrix4x4.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

namespace kestrel::flight {

namespace {

using Eigen::Affine3d;
using Eigen::Vector3d;

/// In helicopter lengths: where the ground has faded into the background.
constexpr double groundRadius = 12;

Vector3d rgbOf(const QColor& color) {
    return {color.redF(), color.greenF(), color.blueF()};
}

Vector3d blend(const Vector3d& from, const Vector3d& to, double share) {
    return from + std::clamp(share, 0.0, 1.0) * (to - from);
}

/// Unlit lines and polygons with a colour at each point.
class Sketch {
public:
    Sketch() { colors_->SetNumberOfComponents(3); }

    /// `color` is given each point, and how far along it is, from 0 to 1.
    template <class Coloring>
    void add(const Path& path, const Coloring& color, bool filled = false) {
        if (path.size() < 2) {
            return;
        }
        vtkCellArray* cells = filled ? polygons_ : lines_;
        cells->InsertNextCell(static_cast<int>(path.size()));
        for (std::size_t i = 0; i < path.size(); ++i) {
            const Vector3d rgb = 255 * color(path[i], static_cast<double>(i) / static_cast<double>(path.size() - 1));
            colors_->InsertNextTuple(Vector3d(rgb.array().round()).data());
            cells->InsertCellPoint(points_->InsertNextPoint(path[i].data()));
        }
    }

    void showIn(vtkActor& actor) const {
        const vtkNew<vtkPolyData> data;
        data->SetPoints(points_);
        data->SetLines(lines_);
        data->SetPolys(polygons_);
        data->GetPointData()->SetScalars(colors_);
        actor.GetMapper()->SetInputDataObject(data);
    }

private:
    vtkNew<vtkPoints> points_;
    vtkNew<vtkCellArray> lines_;
    vtkNew<vtkCellArray> polygons_;
    vtkNew<vtkUnsignedCharArray> colors_;
};

void place(vtkActor& actor, const Affine3d& transform) {
    const vtkNew<vtkMatrix4x4> matrix;
    matrix->DeepCopy(Eigen::Matrix4d(transform.matrix().transpose()).data());
    actor.SetUserMatrix(matrix);
}

/// The camera stands still, so the world is moved and scaled about its focus, to east-north-up in helicopter lengths.
/// That also keeps far-off coordinates out of single precision.
class Lens {
public:
    Lens(const Scenery& scenery, const Vector3d& focus) : size_(scenery.size) {
        toView_.linear() << 0, 1, 0, 1, 0, 0, 0, 0, -1;
        toView_ = toView_ * Eigen::Scaling(1 / (size_ * scenery.room)) * Eigen::Translation3d(-focus);
        ground_ = (toView_ * Vector3d(0, 0, scenery.ground)).z();
    }

    [[nodiscard]] double ground() const { return ground_; }
    [[nodiscard]] Vector3d operator()(const Vector3d& point) const { return toView_ * point; }
    [[nodiscard]] Path operator()(Path path) const {
        std::ranges::transform(path, path.begin(), [this](const Vector3d& point) { return (*this)(point); });
        return path;
    }
    [[nodiscard]] Affine3d operator()(const State& state) const {
        return toView_ * Eigen::Translation3d(state.position) * state.attitude * Eigen::Scaling(size_);
    }
    /// Squashes what is in the view onto the ground, and a little above it.
    [[nodiscard]] Affine3d flattening(double lift) const {
        return Eigen::Translation3d(0, 0, ground_ + lift) * Eigen::Scaling(1.0, 1.0, 1e-5);
    }

private:
    double size_;
    Affine3d toView_ = Affine3d::Identity();
    double ground_ = 0;
};

struct Tones {
    explicit Tones(const QPalette& palette)
        : sky(rgbOf(palette.base().color())), ink(rgbOf(palette.text().color())),
          ground(blend(sky, {0.42, 0.52, 0.5}, 0.24)), grid(blend(ground, ink, 0.24)), shadow(0.66 * ground) {}

    [[nodiscard]] Vector3d faded(const Vector3d& color, const Vector3d& point) const {
        return blend(color, sky, point.head<2>().norm() / groundRadius);
    }

    Vector3d sky;
    Vector3d ink;
    Vector3d ground;
    Vector3d grid;
    Vector3d shadow;
};

void sketchGround(Sketch& sketch, const Lens& lens, const Scenery& scenery, const Tones& tones) {
    constexpr int sectors = 32;
    const auto rim = [&](int sector) {
        const double angle = 2 * std::numbers::pi * sector / sectors;
        return Vector3d(groundRadius * std::cos(angle), groundRadius * std::sin(angle), lens.ground() - 0.02);
    };
    for (int sector = 0; sector < sectors; ++sector) {
        sketch.add(
            {{0, 0, lens.ground() - 0.02}, rim(sector), rim(sector + 1)},
            [&](const Vector3d& point, double) { return tones.faded(tones.ground, point); }, true);
    }
    const double spacing = scenery.gridSpacing() / (scenery.size * scenery.room);
    const Vector3d origin = lens(Vector3d(Vector3d::Zero()));
    const int count = static_cast<int>(groundRadius / spacing) + 1;
    for (const int axis : {0, 1}) {
        for (int i = -count; i <= count; ++i) {
            const double across = std::remainder(origin[axis], spacing) + i * spacing;
            const double squaredHalf = groundRadius * groundRadius - across * across;
            Path line;
            for (int step = -6; step <= 6 && squaredHalf > 0; ++step) {
                Vector3d& point = line.emplace_back(0, 0, lens.ground());
                point[axis] = across;
                point[1 - axis] = std::sqrt(squaredHalf) * step / 6;
            }
            sketch.add(line, [&](const Vector3d& point, double) { return tones.faded(tones.grid, point); });
        }
    }
}

} // namespace

double Scenery::gridSpacing() const {
    const double most = size * std::sqrt(room);
    const double decade = std::pow(10, std::floor(std::log10(most)));
    return decade * (most >= 5 * decade ? 5 : most >= 2 * decade ? 2 : 1);
}

/// But for `sight`, used on the drawing thread only, where it also makes its actors.
class FlightScene::Actors {
public:
    void stage(vtkRenderer& renderer, const Scenery& scenery, const Moment& moment, const Tones& tones) {
        if (!body_) {
            make(renderer);
        }
        const Lens lens(scenery, scenery.focus.value_or(moment.helicopter.position));
        const Affine3d pose = lens(moment.helicopter);
        // Far slower than a real rotor, which would only flicker.
        const Eigen::AngleAxisd spin(17 * moment.time + 0.9, Vector3d::UnitZ());
        pose_ = pose;
        place(*body_, pose);
        place(*blades_, pose * spin);
        place(*discs_, pose);
        place(*shadow_, lens.flattening(0.006) * pose);
        place(*bladeShadow_, lens.flattening(0.006) * pose * spin);
        for (vtkActor* shadow : {shadow_, bladeShadow_}) {
            shadow->GetProperty()->SetColor(tones.shadow.x(), tones.shadow.y(), tones.shadow.z());
        }
        for (vtkActor* ghost : {ghost_, ghostBlades_}) {
            ghost->SetVisibility(static_cast<vtkTypeBool>(moment.ghost.has_value()));
        }
        if (moment.ghost) {
            // A little larger, so that a perfect prediction is a halo and does not flicker.
            const Affine3d ghostPose = lens(*moment.ghost) * Eigen::Scaling(1.02);
            place(*ghost_, ghostPose);
            place(*ghostBlades_, ghostPose * spin);
        }
        sketch(lens, scenery, moment, tones);
    }

    [[nodiscard]] Sight sight() const {
        const std::scoped_lock lock(mutex_);
        return sight_;
    }

private:
    /// After a frame, when the camera is in place.
    void noteSight(vtkObject* drawn, unsigned long /*event*/, void* /*data*/) {
        vtkRenderer& renderer = *vtkRenderer::SafeDownCast(drawn);
        using Rows = Eigen::Matrix<double, 4, 4, Eigen::RowMajor>;
        const Rows view(renderer.GetActiveCamera()->GetViewTransformMatrix()->GetData());
        const auto shareOf = [&](Vector3d point) {
            renderer.WorldToView(point.x(), point.y(), point.z());
            return QPointF(1 + point.x(), 1 - point.y()) / 2;
        };
        Sight sight{.helicopter = shareOf(pose_.translation())};
        sight.toScreen << view(0, 1), view(0, 0), -view(0, 2), -view(1, 1), -view(1, 0), view(1, 2);
        const Vector3d upward = pose_.linear().col(0).norm() * view.block<1, 3>(1, 0).transpose();
        sight.length = sight.helicopter.y() - shareOf(pose_.translation() + upward).y();
        const std::scoped_lock lock(mutex_);
        sight_ = sight;
    }

    void sketch(const Lens& lens, const Scenery& scenery, const Moment& moment, const Tones& tones) {
        const auto plain = [](const Vector3d& color) { return [color](const Vector3d&, double) { return color; }; };
        const Path trail = lens(moment.trail);
        const Vector3d here = lens(moment.helicopter.position);
        Path track = trail;
        for (Vector3d& point : track) {
            point.z() = lens.ground() + 0.003;
        }
        Sketch thin;
        sketchGround(thin, lens, scenery, tones);
        thin.add(track, [&](const Vector3d& point, double along) {
            return tones.faded(blend(tones.ground, tones.shadow, along), point);
        });
        thin.add({here, {here.x(), here.y(), lens.ground()}}, plain(tones.grid));
        thin.showIn(*thin_);

        Sketch intended;
        intended.add(lens(scenery.intended), plain(rgbOf(seriesColor(2))));
        intended.showIn(*intended_);

        Sketch thick;
        thick.add(trail, [&](const Vector3d&, double along) {
            return blend(tones.ground, rgbOf(seriesColor(0)), 0.15 + along);
        });
        thick.add(lens(moment.ghostTrail), plain(rgbOf(seriesColor(1))));
        thick.showIn(*thick_);
    }

    void make(vtkRenderer& renderer) {
        const auto add = [&](vtkPolyData* surface, bool lit, bool ownColors, double opacity = 1) -> vtkActor* {
            const vtkNew<vtkPolyDataMapper> mapper;
            mapper->SetInputData(surface);
            mapper->SetScalarVisibility(static_cast<vtkTypeBool>(ownColors));
            const vtkNew<vtkActor> actor;
            actor->SetMapper(mapper);
            vtkProperty& look = *actor->GetProperty();
            look.SetColor(rgbOf(seriesColor(1)).data());
            look.SetLighting(lit);
            look.SetAmbient(lit ? 0.45 : 1);
            look.SetDiffuse(lit ? 0.6 : 0);
            look.SetSpecularColor(1, 1, 1);
            look.SetSpecular(lit && ownColors ? 0.35 : 0);
            look.SetSpecularPower(30);
            look.SetOpacity(opacity);
            look.SetBackfaceCulling(static_cast<vtkTypeBool>(opacity < 1));
            renderer.AddActor(actor);
            return actor;
        };
        const HelicopterShape shape;
        body_ = add(shape.body, true, true);
        blades_ = add(shape.blades, true, true);
        shadow_ = add(shape.body, false, false);
        bladeShadow_ = add(shape.blades, false, false);
        thin_ = add(nullptr, false, true);
        thick_ = add(nullptr, false, true);
        thick_->GetProperty()->SetLineWidth(3);
        // Narrower, so that a trail that lies on it still shows.
        intended_ = add(nullptr, false, true);
        intended_->GetProperty()->SetLineWidth(1.5F);
        ghost_ = add(shape.body, true, false, 0.24);
        ghostBlades_ = add(shape.blades, true, false, 0.24);
        discs_ = add(shape.discs, false, true, 0.16);
        // Plain blending is enough for so few layers, and much quicker in software.
        renderer.SetUseOIT(false);
        renderer.SetUseFXAA(true);
        renderer.AddObserver(vtkCommand::EndEvent, this, &Actors::noteSight);
    }

    Affine3d pose_ = Affine3d::Identity();
    mutable std::mutex mutex_;
    Sight sight_;

    // The renderer owns them.
    vtkActor* body_ = nullptr;
    vtkActor* blades_ = nullptr;
    vtkActor* discs_ = nullptr;
    vtkActor* shadow_ = nullptr;
    vtkActor* bladeShadow_ = nullptr;
    vtkActor* ghost_ = nullptr;
    vtkActor* ghostBlades_ = nullptr;
    vtkActor* thin_ = nullptr;
    vtkActor* thick_ = nullptr;
    vtkActor* intended_ = nullptr;
};

FlightScene::FlightScene(QWidget* parent)
    : FlightScene({.focus = {0, 0, -0.25F}, .distance = 3.2F, .azimuth = 35, .elevation = 22}, parent) {}

FlightScene::FlightScene(const Orbit& home, QWidget* parent)
    : View3D(home, parent), actors_(std::make_shared<Actors>()) {}

Sight FlightScene::sight() const {
    return actors_->sight();
}

void FlightScene::display(std::shared_ptr<const Scenery> scenery, Moment moment) {
    scenery_ = std::move(scenery);
    moment_ = std::move(moment);
    restage();
}

void FlightScene::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && scenery_) {
        restage();
    }
}

void FlightScene::restage() {
    setStage([actors = actors_, scenery = scenery_, moment = moment_, tones = Tones(palette())](vtkRenderer& renderer) {
        actors->stage(renderer, *scenery, moment, tones);
    });
}

} // namespace kestrel::flight
