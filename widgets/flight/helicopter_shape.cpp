#include "widgets/flight/helicopter_shape.h"

#include <Eigen/Geometry>
#include <QRgb>
#include <vtkAppendPolyData.h>
#include <vtkCubeSource.h>
#include <vtkCylinderSource.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkSphereSource.h>
#include <vtkTransform.h>
#include <vtkTransformFilter.h>
#include <vtkUnsignedCharArray.h>

namespace kestrel::flight {

namespace {

using Eigen::Vector3d;

constexpr QRgb paint = 0x1B84C9;
constexpr QRgb trim = 0xF2F4F7;
constexpr QRgb glass = 0x16293B;
constexpr QRgb metal = 0x7A828E;
constexpr double rotorHeight = -0.185;
constexpr double rotorRadius = 0.5;

/// Joins coloured solids into one surface, which is drawn in one call.
class Assembly {
public:
    void ellipsoid(const Vector3d& centre, const Vector3d& radii, QRgb color, double pitch = 0) {
        const vtkNew<vtkSphereSource> sphere;
        sphere->SetRadius(1);
        sphere->SetThetaResolution(radii.minCoeff() > 0.03 ? 32 : 12);
        sphere->SetPhiResolution(radii.minCoeff() > 0.03 ? 20 : 10);
        add(*sphere, Eigen::Translation3d(centre) * Eigen::AngleAxisd(pitch, Vector3d::UnitY()) * Eigen::Scaling(radii),
            color);
    }

    void rod(const Vector3d& from, const Vector3d& to, double radius, QRgb color) {
        const vtkNew<vtkCylinderSource> cylinder;
        cylinder->SetRadius(radius);
        cylinder->SetHeight((to - from).norm());
        cylinder->SetResolution(radius > 0.05 ? 48 : 10);
        add(*cylinder,
            Eigen::Affine3d(Eigen::Translation3d((from + to) / 2) *
                            Eigen::Quaterniond::FromTwoVectors(Vector3d::UnitY(), to - from)),
            color);
    }

    void box(const Vector3d& centre, const Vector3d& size, QRgb color) {
        add(*vtkNew<vtkCubeSource>(), Eigen::Translation3d(centre) * Eigen::Scaling(size), color);
    }

    vtkSmartPointer<vtkPolyData> surface() {
        parts_->Update();
        return parts_->GetOutput();
    }

private:
    void add(vtkPolyDataAlgorithm& source, const Eigen::Affine3d& place, QRgb color) {
        const vtkNew<vtkTransform> transform;
        transform->SetMatrix(Eigen::Matrix4d(place.matrix().transpose()).data());
        const vtkNew<vtkTransformFilter> placed;
        placed->SetTransform(transform);
        placed->SetInputConnection(source.GetOutputPort());
        placed->Update();
        vtkPolyData* part = placed->GetPolyDataOutput();
        const vtkNew<vtkUnsignedCharArray> colors;
        colors->SetNumberOfComponents(3);
        for (vtkIdType i = 0; i < part->GetNumberOfPoints(); ++i) {
            colors->InsertNextTuple3(qRed(color), qGreen(color), qBlue(color));
        }
        part->GetPointData()->SetScalars(colors);
        parts_->AddInputData(part);
    }

    vtkNew<vtkAppendPolyData> parts_;
};

vtkSmartPointer<vtkPolyData> makeBody() {
    Assembly body;
    body.ellipsoid({0.05, 0, 0}, {0.22, 0.078, 0.088}, paint);
    body.ellipsoid({0.13, 0, -0.02}, {0.125, 0.064, 0.066}, glass, -0.22);
    body.ellipsoid({0.05, 0, 0.028}, {0.195, 0.074, 0.066}, trim);
    body.ellipsoid({-0.035, 0, -0.075}, {0.115, 0.042, 0.046}, trim);
    body.ellipsoid({-0.17, 0, -0.022}, {0.19, 0.036, 0.042}, paint, -0.06);
    body.rod({-0.25, 0, -0.028}, {-0.62, 0, -0.05}, 0.0135, paint);
    body.ellipsoid({-0.635, 0, -0.095}, {0.026, 0.005, 0.075}, paint, 0.5);
    body.ellipsoid({-0.622, 0, -0.02}, {0.018, 0.005, 0.05}, trim, -0.45);
    body.ellipsoid({-0.46, 0, -0.042}, {0.024, 0.085, 0.005}, trim);
    body.rod({-0.61, 0, -0.05}, {-0.61, 0.035, -0.05}, 0.007, metal);
    body.rod({0, 0, -0.1}, {0, 0, rotorHeight}, 0.009, metal);
    body.ellipsoid({0, 0, rotorHeight}, {0.026, 0.026, 0.014}, metal);
    for (const double side : {-1.0, 1.0}) {
        const double low = HelicopterShape::clearance - 0.007;
        const double wide = 0.095 * side;
        body.rod({-0.13, wide, low}, {0.18, wide, low}, 0.007, metal);
        body.rod({0.177, wide, low}, {0.22, wide, low - 0.025}, 0.007, metal);
        for (const double x : {-0.06, 0.11}) {
            body.rod({x, 0.04 * side, 0.06}, {x, wide, low}, 0.006, metal);
        }
    }
    return body.surface();
}

vtkSmartPointer<vtkPolyData> makeBlades() {
    Assembly blades;
    blades.box({0, 0, rotorHeight}, {1.8 * rotorRadius, 0.03, 0.005}, 0x4A515C);
    blades.rod({0, -0.13, rotorHeight + 0.02}, {0, 0.13, rotorHeight + 0.02}, 0.003, metal);
    for (const double side : {-1.0, 1.0}) {
        blades.box({0.95 * rotorRadius * side, 0, rotorHeight}, {0.1 * rotorRadius, 0.03, 0.005}, trim);
        blades.box({0, 0.14 * side, rotorHeight + 0.02}, {0.025, 0.04, 0.004}, trim);
    }
    return blades.surface();
}

vtkSmartPointer<vtkPolyData> makeDiscs() {
    Assembly discs;
    discs.rod({0, 0, rotorHeight}, {0, 0, rotorHeight + 0.001}, rotorRadius, metal);
    discs.rod({-0.61, 0.034, -0.05}, {-0.61, 0.035, -0.05}, 0.085, metal);
    return discs.surface();
}

} // namespace

HelicopterShape::HelicopterShape() : body(makeBody()), blades(makeBlades()), discs(makeDiscs()) {}

} // namespace kestrel::flight
