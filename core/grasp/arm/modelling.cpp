#include "core/grasp/arm/modelling.h"

#include "core/grasp/world/mesh.h"

#include <algorithm>
#include <numbers>
#include <set>

namespace kestrel::grasp::modelling {

namespace {

using Eigen::Vector3d;

constexpr double quarterTurn = std::numbers::pi / 2;

/// (inset, z) along a side from `z.low` to `z.high` whose ends are rounded by `rims`.
std::vector<Eigen::Vector2d> roundedSide(Range z, Range rims) {
    std::vector<Eigen::Vector2d> side;
    for (const bool upper : {false, true}) {
        const double rim = upper ? rims.high : rims.low;
        const int steps = rim == 0 ? 0 : rim < 0.012 ? 3 : 6;
        for (int i = 0; i <= steps; ++i) {
            const double angle = steps == 0 ? 0 : quarterTurn * (upper ? i : i - steps) / steps;
            side.emplace_back(rim * (1 - std::cos(angle)),
                              (upper ? z.high - rim : z.low + rim) + rim * std::sin(angle));
        }
    }
    return side;
}

Mesh sphere() {
    return drum(Eigen::Isometry3d::Identity(), 1, {-1, 1}, {1, 1});
}

} // namespace

Eigen::Isometry3d frameAlong(const Vector3d& origin, const Vector3d& direction) {
    const Vector3d z = direction.normalized();
    const Vector3d hint = std::abs(z.x()) < 0.9 ? Vector3d::UnitX() : Vector3d::UnitZ();
    const Vector3d y = z.cross(hint).normalized();
    Eigen::Isometry3d frame = Eigen::Isometry3d::Identity();
    frame.linear() << y.cross(z), y, z;
    frame.translation() = origin;
    return frame;
}

Mesh loft(const std::vector<Section>& sections) {
    const int arcSteps = std::ranges::max(sections, {}, &Section::radius).radius < 0.012 ? 3 : 7;
    const int ring = 4 * (arcSteps + 1);
    Mesh mesh;
    for (const auto& [pose, halfX, halfY, radius] : sections) {
        for (int i = 0; i < ring; ++i) {
            const int corner = i / (arcSteps + 1);
            const double angle = quarterTurn * (i - corner) / arcSteps;
            const Vector3d center((corner % 3 == 0 ? 1 : -1) * (halfX - radius),
                                  (corner < 2 ? 1 : -1) * (halfY - radius), 0);
            mesh.vertices.emplace_back(
                (pose * (center + radius * Vector3d(std::cos(angle), std::sin(angle), 0))).cast<float>());
        }
    }
    const auto add = [&](int a, int b, int c) {
        const auto& at = mesh.vertices;
        if ((at[b] - at[a]).cross(at[c] - at[a]).norm() > 1e-5F * (at[c] - at[a]).squaredNorm()) {
            mesh.triangles.emplace_back(a, b, c);
        }
    };
    const int last = static_cast<int>(mesh.vertices.size()) - ring;
    for (int i = 0; i < last; ++i) {
        const int next = i - i % ring + (i + 1) % ring;
        add(i, next, next + ring);
        add(i, next + ring, i + ring);
    }
    for (int i = 1; i + 1 < ring; ++i) {
        add(0, i + 1, i);
        add(last, last + i, last + i + 1);
    }
    return mesh;
}

Mesh lathe(const Eigen::Isometry3d& frame, const std::vector<Eigen::Vector2d>& profile) {
    std::vector<Section> sections;
    sections.reserve(profile.size());
    for (const Eigen::Vector2d& point : profile) {
        sections.push_back({frame * Eigen::Translation3d(0, 0, point.y()), point.x(), point.x(), point.x()});
    }
    return loft(sections);
}

Mesh drum(const Eigen::Isometry3d& frame, double radius, Range z, Range rims) {
    std::vector<Eigen::Vector2d> profile = roundedSide(z, rims);
    for (Eigen::Vector2d& point : profile) {
        point.x() = radius - point.x();
    }
    return lathe(frame, profile);
}

Mesh roundedBox(const Vector3d& center, const Vector3d& half, double radius) {
    radius = std::min(radius, 0.9 * half.minCoeff());
    std::vector<Section> sections;
    for (const Eigen::Vector2d& point : roundedSide({-half.z(), half.z()}, {radius, radius})) {
        sections.push_back({Eigen::Isometry3d(Eigen::Translation3d(center + point.y() * Vector3d::UnitZ())),
                            half.x() - point.x(), half.y() - point.x(), radius - point.x()});
    }
    return loft(sections);
}

Mesh bentTube(const std::array<Vector3d, 4>& curve, Range radii) {
    constexpr int steps = 12;
    const auto& [a, b, c, d] = curve;
    std::vector<Section> sections;
    Eigen::Isometry3d frame = frameAlong(a, b - a);
    for (int i = 0; i <= steps; ++i) {
        const double t = static_cast<double>(i) / steps;
        const double s = 1 - t;
        const Vector3d tangent = (s * s * (b - a) + 2 * s * t * (c - b) + t * t * (d - c)).normalized();
        const Vector3d y = tangent.cross(frame.linear().col(0)).normalized();
        frame.linear() << y.cross(tangent), y, tangent;
        frame.translation() = s * s * s * a + 3 * s * s * t * b + 3 * s * t * t * c + t * t * t * d;
        const double radius = std::lerp(radii.low, radii.high, t * t * (3 - 2 * t));
        sections.push_back({frame, radius, radius, radius});
    }
    return loft(sections);
}

Mesh surfaceOf(const Collider& collider) {
    const Eigen::Isometry3d here = Eigen::Isometry3d::Identity();
    const Vector3d& size = collider.size;
    Mesh mesh;
    switch (collider.form) {
    case Collider::Form::Box:
        mesh = roundedBox(Vector3d::Zero(), size, 0);
        break;
    case Collider::Form::Sphere:
    case Collider::Form::Ellipsoid:
        mesh = sphere();
        transform(mesh, Eigen::Affine3d(Eigen::Scaling(
                            collider.form == Collider::Form::Sphere ? Vector3d::Constant(size.x()).eval() : size)));
        break;
    case Collider::Form::Capsule:
        mesh = drum(here, size.x(), {-size.y() - size.x(), size.y() + size.x()}, {size.x(), size.x()});
        break;
    case Collider::Form::Cylinder:
        mesh = drum(here, size.x(), {-size.y(), size.y()}, {});
        break;
    case Collider::Form::Hull:
        mesh.vertices = collider.points;
        break;
    }
    transform(mesh, collider.pose);
    return mesh;
}

std::optional<Collider> hullOf(const Mesh& mesh) {
    if (mesh.vertices.size() < 4) {
        return {};
    }
    const auto all = Eigen::Matrix3Xf::Map(mesh.vertices.front().data(), 3, std::ssize(mesh.vertices));
    const Eigen::Array3f extent = (all.rowwise().maxCoeff() - all.rowwise().minCoeff()).array().max(1e-6F);
    std::set<Eigen::Index> outermost;
    for (const Eigen::Vector3f& direction : sphere().vertices) {
        Eigen::Index vertex = 0;
        (direction.array() / extent).matrix().transpose().lazyProduct(all).maxCoeff(&vertex);
        outermost.insert(vertex);
    }
    Collider hull{.form = Collider::Form::Hull};
    Eigen::Matrix3d spread = Eigen::Matrix3d::Zero();
    for (const Eigen::Index vertex : outermost) {
        hull.points.emplace_back(all.col(vertex));
        const Vector3d offset = (hull.points.back() - hull.points.front()).cast<double>();
        spread += offset * offset.transpose();
    }
    return spread.determinant() > 1e-12 * std::pow(spread.trace(), 3) ? std::optional(hull) : std::nullopt;
}

void transform(Mesh& mesh, const Eigen::Affine3d& by) {
    for (Eigen::Vector3f& vertex : mesh.vertices) {
        vertex = (by * vertex.cast<double>()).cast<float>();
    }
    if (by.linear().determinant() < 0) {
        for (Eigen::Vector3i& triangle : mesh.triangles) {
            triangle.reverseInPlace();
        }
    }
}

void paint(Mechanism::Link& link, Mesh mesh, Color color) {
    if (mesh.triangles.empty()) {
        return;
    }
    // Merging copies all that came before, so a large solid is left as it is.
    const auto hasRoom = [&](const Block& solid) {
        return solid.color == color && solid.shape->surface.triangles.size() < 20'000;
    };
    if (const auto same = std::ranges::find_if(link.looks, hasRoom); same != link.looks.end()) {
        Mesh earlier = same->shape->surface;
        transform(earlier, same->pose * Eigen::Scaling(same->size));
        for (const Eigen::Vector3i& triangle : earlier.triangles) {
            mesh.triangles.emplace_back(triangle.array() + static_cast<int>(mesh.vertices.size()));
        }
        mesh.vertices.append_range(earlier.vertices);
        link.looks.erase(same);
    }
    const Eigen::AlignedBox3d bounds = boundsOf(mesh).cast<double>();
    Block solid{bounds.sizes().cwiseMax(1e-6), color, Eigen::Isometry3d(Eigen::Translation3d(bounds.center()))};
    transform(mesh, (solid.pose * Eigen::Scaling(solid.size)).inverse());
    const auto shape = std::make_shared<Shape>();
    shape->name = link.name;
    shape->surface = std::move(mesh);
    solid.shape = shape;
    link.looks.push_back(std::move(solid));
}

} // namespace kestrel::grasp::modelling
