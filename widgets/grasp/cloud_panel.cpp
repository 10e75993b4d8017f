#include "widgets/grasp/cloud_panel.h"

#include "widgets/common/color_map.h"
#include "widgets/common/theme.h"
#include "widgets/common/view_3d.h"
#include "widgets/grasp/line_actor.h"
#include "widgets/grasp/map_image.h"

#include <QComboBox>
#include <QGridLayout>
#include <QtMath>
#include <vtkActor.h>
#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkPolyDataMapper.h>
#include <vtkProperty.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

namespace kestrel::grasp {

namespace {

/// In the order of the combo box.
enum class Coloring : std::uint8_t { Rgb, Height, Q, Rotation };

/// Software rendering takes about a millisecond for 4,000 points. The table gives up its points first.
constexpr Eigen::Index mostTablePoints = 12'000;
constexpr Eigen::Index mostObjectPoints = 60'000;

/// In degrees.
double rotationRange(const Decision& decision) {
    return 360.0 * distinctRotations(decision.q.rotations()) / decision.q.rotations();
}

PointCloud thinnedCloud(const Observation& observation) {
    const PointCloud& cloud = observation.cloud;
    const Eigen::Index raised = (cloud.points.col(PointCloud::Z).array() > lowestObject).count();
    const double tableShare =
        static_cast<double>(mostTablePoints) / static_cast<double>(cloud.points.rows() - raised + 1);
    const double objectShare = static_cast<double>(mostObjectPoints) / static_cast<double>(raised + 1);
    std::vector<Eigen::Index> kept;
    PointCloud thinned;
    for (Eigen::Index i = 0; i < cloud.points.rows(); ++i) {
        // The R2 sequence over the pixels thins evenly, without stripes.
        const auto [row, column] = std::div(cloud.pixels[i], observation.mask.cols);
        const double place = 0.7548776662 * column + 0.5698402910 * row;
        if (place - std::floor(place) < (cloud.points(i, PointCloud::Z) > lowestObject ? objectShare : tableShare)) {
            kept.push_back(i);
            thinned.pixels.push_back(cloud.pixels[i]);
        }
    }
    thinned.points = cloud.points(kept, Eigen::placeholders::all);
    return thinned;
}

vtkSmartPointer<vtkPolyData> cloudData(const Decision& decision, Coloring coloring) {
    PointCloud cloud = thinnedCloud(*decision.observation);
    const std::vector<float> q = coloring >= Coloring::Q ? setRotations(cloud, decision.q) : std::vector<float>();
    const double top = heightRange(decision.observation->map);
    const auto colorOf = [&](Eigen::Index i) {
        const auto point = cloud.points.row(i);
        const Eigen::Vector3i rgb = (255 * point.segment<3>(PointCloud::Red)).cast<int>();
        if (coloring == Coloring::Rgb) {
            return qRgb(rgb[0], rgb[1], rgb[2]);
        }
        const double value = coloring == Coloring::Height ? point[PointCloud::Z] / top
                             : coloring == Coloring::Q
                                 ? q[i]
                                 : qRadiansToDegrees(point[PointCloud::Rotation]) / rotationRange(decision);
        const int grey = 100 + rgb.sum() / 7;
        return std::isnan(value) ? qRgb(grey, grey, grey) : viridis(value);
    };
    const vtkNew<vtkPoints> points;
    const vtkNew<vtkCellArray> vertices;
    const vtkNew<vtkUnsignedCharArray> colors;
    colors->SetNumberOfComponents(3);
    for (Eigen::Index i = 0; i < cloud.points.rows(); ++i) {
        const vtkIdType id = points->InsertNextPoint(&cloud.points(i, PointCloud::X));
        vertices->InsertNextCell(1, &id);
        const QRgb color = colorOf(i);
        colors->InsertNextTuple3(qRed(color), qGreen(color), qBlue(color));
    }
    auto data = vtkSmartPointer<vtkPolyData>::New();
    data->SetPoints(points);
    data->SetVerts(vertices);
    data->GetPointData()->SetScalars(colors);
    return data;
}

} // namespace

struct CloudPanel::Actors {
    struct Parts {
        vtkNew<vtkActor> cloud;
        vtkNew<vtkActor> frame;
        vtkNew<vtkActor> gripper;
    };
    std::optional<Parts> parts;
    std::shared_ptr<const Decision> staged;
    Coloring stagedColoring = Coloring::Rgb;

    void stage(vtkRenderer& renderer, const std::shared_ptr<const Decision>& decision, Coloring coloring,
               float pixelRatio) {
        if (!parts) {
            parts.emplace();
            parts->cloud->SetMapper(vtkNew<vtkPolyDataMapper>());
            parts->cloud->GetProperty()->LightingOff();
            for (vtkActor* actor : {parts->cloud.Get(), parts->frame.Get(), parts->gripper.Get()}) {
                renderer.AddActor(actor);
            }
        }
        if (decision == staged && coloring == stagedColoring) {
            return;
        }
        staged = decision;
        stagedColoring = coloring;
        parts->cloud->GetMapper()->SetInputDataObject(cloudData(*decision, coloring));
        parts->cloud->GetProperty()->SetPointSize(2.6F * pixelRatio);
        std::vector<Polyline> lines = sketchCamera(*decision->observation);
        lines.push_back(sketchWorkspace());
        setLines(*parts->frame, lines, seriesColor(4), pixelRatio);
        setLines(*parts->gripper,
                 decision->grasp ? sketchGripper(*decision->grasp, decision->gripper) : std::vector<Polyline>(),
                 graspColor, 3 * pixelRatio);
    }
};

CloudPanel::CloudPanel(QWidget* parent)
    : QWidget(parent), view_(new View3D({.focus = {0, 0, 0.07F}, .distance = 0.92F, .elevation = 30})),
      coloring_(new QComboBox), bar_(new ColorBar), actors_(std::make_shared<Actors>()) {
    coloring_->addItems({"Colour: RGB", "Colour: height", "Colour: Q", "Colour: best angle"});
    view_->setPlaceholder("Press Train, or click an object in a capture, to see what the camera measured.");
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(2);
    grid->addWidget(view_, 0, 0, 1, 2);
    grid->addWidget(coloring_, 1, 0);
    grid->addWidget(bar_, 1, 1);
    grid->setColumnStretch(1, 1);
    connect(coloring_, &QComboBox::currentIndexChanged, this, &CloudPanel::refresh);
    refresh();
}

void CloudPanel::show(std::shared_ptr<const Decision> decision) {
    decision_ = std::move(decision);
    refresh();
}

void CloudPanel::refresh() {
    const auto coloring = static_cast<Coloring>(coloring_->currentIndex());
    bar_->setVisible(decision_ && coloring != Coloring::Rgb);
    if (!decision_) {
        view_->setStage({});
        return;
    }
    if (coloring == Coloring::Height) {
        bar_->setScale("Height (mm)", 0, 1000 * heightRange(decision_->observation->map));
    } else {
        coloring == Coloring::Q ? bar_->setScale("Q", 0, 1) : bar_->setScale("Angle (°)", 0, rotationRange(*decision_));
    }

    view_->setStage([actors = actors_, decision = decision_, coloring, ratio = static_cast<float>(devicePixelRatio())](
                        vtkRenderer& renderer) { actors->stage(renderer, decision, coloring, ratio); });
}

} // namespace kestrel::grasp
