#include "core/grasp/arm/built_in_arms.h"

#include "core/grasp/arm/arm_model.h"
#include "core/grasp/arm/modelling.h"

#include <format>
#include <numbers>

namespace kestrel::grasp {

namespace {

using namespace modelling;
using Eigen::AngleAxisd;
using Eigen::Isometry3d;
using Eigen::Translation3d;
using Eigen::Vector3d;
using std::numbers::pi;
using Link = Mechanism::Link;

constexpr Color seam{38, 40, 44};
constexpr Color aluminium{206, 210, 215};
constexpr Color urGrey{128, 133, 140};
constexpr Color urBlue{122, 178, 216};
constexpr Color pandaWhite{240, 241, 243};
constexpr Color pandaGrey{150, 155, 162};
constexpr Color graphite{58, 62, 69};
constexpr Color signalBlue{40, 150, 235};

Isometry3d at(const Vector3d& position) {
    return Isometry3d(Translation3d(position));
}

/// A link's moments are taken as those of a solid cylinder along `axis`.
void weigh(Link& link, double mass, const Vector3d& center, const Vector3d& axis, double radius, double length) {
    const Eigen::Matrix3d along = axis * axis.transpose();
    link.mass = mass;
    link.centerOfMass = center;
    link.inertia = mass * (radius * radius / 2 * along +
                           (3 * radius * radius + length * length) / 12 * (Eigen::Matrix3d::Identity() - along));
}

void collide(Link& link, Collider::Form form, const Vector3d& from, const Vector3d& to, double radius) {
    link.colliders.push_back({form, {radius, (to - from).norm() / 2, 0}, frameAlong((from + to) / 2, to - from)});
}

Link& addJoint(Mechanism& arm, const Isometry3d& pose, Range range, double effort) {
    const int number = arm.size();
    return arm.links.emplace_back(
        Link{.name = std::format("link {}", number),
             .parent = number - 1,
             .pose = pose,
             .joint = Mechanism::Joint{.name = std::format("joint {}", number), .range = range, .effort = effort}});
}

BareArm withFlange(Mechanism arm, const Isometry3d& pose, const Joints& ready) {
    const int flange = arm.size();
    arm.links.push_back({.name = "flange", .parent = flange - 1, .pose = pose});
    return {std::move(arm), flange, ready};
}

/// A UR joint: a can along `axis`, with a blue lid at that end and a seam `depth` before `center` at the other, and a
/// neck of length `neck` along `side`.
void urHousing(Link& link, const Vector3d& center, const Vector3d& axis, double radius, double depth,
               const Vector3d& side, double neck, double neckRadius) {
    const Isometry3d frame = frameAlong(center, axis);
    const double top = 1.04 * radius;
    paint(link, drum(frame, radius, {0.003 - depth, top}, {0.002, 0}), urGrey);
    paint(link, drum(frame, 0.97 * radius, {-depth, top + 0.002}, {}), seam);
    paint(link, drum(frame, radius, {top + 0.002, 1.36 * radius}, {0, 0.24 * radius}), urBlue);
    paint(link, lathe(frameAlong(center, side), {{0.99 * radius, 0}, {0.99 * radius, 0.6 * neck}, {neckRadius, neck}}),
          urGrey);
    collide(link, Collider::Form::Cylinder, center - depth * axis, center + 1.36 * radius * axis, radius);
    collide(link, Collider::Form::Cylinder, center, center + neck * side, neckRadius);
}

/// A bare tube along −x, with a black collar at each end.
void urTube(Link& link, double z, Range span, double radius) {
    const Isometry3d frame = frameAlong({0, 0, z}, -Vector3d::UnitX());
    paint(link, drum(frame, radius, span, {}), aluminium);
    for (const double start : {span.low, span.high - 0.008}) {
        paint(link, drum(frame, radius + 0.002, {start, start + 0.008}, {}), seam);
    }
    collide(link, Collider::Form::Capsule, {-span.low, 0, z}, {-span.high, 0, z}, radius);
}

/// One half of a Panda's elbow: a dome along `axis`, with a seam at the joint and a grey cover.
void pandaHub(Link& link, const Vector3d& center, const Vector3d& axis, double radius, Range span) {
    const Isometry3d frame = frameAlong(center, axis);
    paint(link, drum(frame, radius, {span.low + 0.002, span.high}, {0.002, 0.55 * radius}), pandaWhite);
    paint(link, drum(frame, radius - 0.002, {span.low, span.low + 0.004}, {}), seam);
    paint(link, drum(frame, 0.45 * radius, {span.high - 0.004, span.high + 0.0015}, {0, 0.0015}), pandaGrey);
    collide(link, Collider::Form::Cylinder, center + span.low * axis, center + span.high * axis, radius);
}

/// A Panda's limb, from a joint that turns about it to a hub.
void pandaLimb(Link& link, const std::array<Vector3d, 4>& curve, Range radii) {
    paint(link, bentTube(curve, radii), pandaWhite);
    paint(link, drum(frameAlong(curve[0], curve[1] - curve[0]), radii.low - 0.001, {-0.004, 0.001}, {}), seam);
    collide(link, Collider::Form::Capsule, curve[0], curve[3], std::min(radii.low, radii.high));
}

Link finger(const GripperSpec& spec, double side, double palm) {
    const Vector3d half(spec.fingerThickness / 2, spec.padWidth / 2, spec.fingerLength / 2);
    const Vector3d center(side * half.x(), 0, half.z());
    Link link{.name = side > 0 ? "right finger" : "left finger",
              .parent = 0,
              .pose = at({0, 0, palm}),
              .joint = Mechanism::Joint{.slides = true, .axis = {side, 0, 0}, .range = Range{0, spec.opening / 2}},
              .colliders = {{Collider::Form::Box, half, at(center)}}};
    weigh(link, 0.1, center, Vector3d::UnitZ(), half.y(), spec.fingerLength);
    const double pad = std::min(0.03, 0.6 * spec.fingerLength) / 2;
    paint(link, roundedBox(center + Vector3d(side * 0.2 * half.x(), 0, 0), {0.8 * half.x(), half.y(), half.z()}, 0.002),
          aluminium);
    paint(link,
          roundedBox({side * 0.3 * half.x(), 0, spec.fingerLength - pad}, {0.3 * half.x(), half.y(), pad}, 0.0008),
          seam);
    paint(link, roundedBox({center.x(), 0, 0.002}, {half.x() + 0.0005, half.y() + 0.002, 0.006}, 0.002), urGrey);
    return link;
}

} // namespace

// Denavit–Hartenberg parameters, masses and centres of mass are those that Universal Robots publishes.
BareArm bareUr5e() {
    struct Row {
        double a, d, alpha, effort, mass;
        Vector3d center;
        double radius, length;
    };
    const std::array<Row, 6> rows{{{0, 0.1625, pi / 2, 150, 3.761, {0, -0.02561, 0.00193}, 0.06, 0.14},
                                   {-0.425, 0, 0, 150, 8.058, {0.2125, 0, 0.11336}, 0.06, 0.55},
                                   {-0.3922, 0, 0, 150, 2.846, {0.15, 0, 0.0265}, 0.04, 0.48},
                                   {0, 0.1333, pi / 2, 28, 1.37, {0, -0.0018, 0.01634}, 0.04, 0.1},
                                   {0, 0.0997, -pi / 2, 28, 1.3, {0, 0.0018, 0.01634}, 0.04, 0.1},
                                   {0, 0.0996, 0, 28, 0.365, {0, 0, -0.001159}, 0.038, 0.05}}};
    const Vector3d x = Vector3d::UnitX();
    const Vector3d y = Vector3d::UnitY();
    const Vector3d z = Vector3d::UnitZ();
    const Isometry3d here = Isometry3d::Identity();
    Mechanism arm{.file = "UR5e", .links = {{.name = "base"}}};
    Isometry3d next = here;
    for (const Row& row : rows) {
        // The forearm would meet the upper arm at half a turn.
        const double limit = arm.size() == 3 ? pi : 2 * pi;
        Link& link = addJoint(arm, next, {-limit, limit}, row.effort);
        next = Translation3d(row.a, 0, row.d) * AngleAxisd(row.alpha, x);
        weigh(link, row.mass, next * row.center, row.a == 0 ? z : x, row.radius, row.length);
    }
    auto& links = arm.links;
    paint(links[0], lathe(here, {{0.0745, 0}, {0.0745, 0.014}, {0.072, 0.017}, {0.06, 0.017}}), aluminium);
    paint(links[0], lathe(here, {{0.069, 0.017}, {0.063, 0.03}, {0.0602, 0.045}, {0.06, 0.06}, {0.06, 0.099}}), urGrey);
    collide(links[0], Collider::Form::Cylinder, {0, 0, 0}, 0.099 * z, 0.07);
    urHousing(links[1], 0.1625 * z, z, 0.06, 0.0635, -y, 0.074, 0.0594);
    urHousing(links[2], 0.138 * z, z, 0.06, 0.064, -x, 0.085, 0.048);
    urTube(links[2], 0.138, {0.085, 0.34}, 0.044);
    urHousing(links[2], {-0.425, 0, 0.138}, z, 0.06, 0.064, x, 0.085, 0.048);
    paint(links[3], drum(here, 0.058, {-0.046, 0.074}, {0.036, 0.002}), urGrey);
    paint(links[3], lathe(frameAlong(0.007 * z, -x), {{0.046, 0}, {0.046, 0.055}, {0.041, 0.082}}), urGrey);
    collide(links[3], Collider::Form::Cylinder, -0.046 * z, 0.074 * z, 0.058);
    urTube(links[3], 0.007, {0.082, 0.332}, 0.037);
    urHousing(links[3], {-0.3922, 0, 0.007}, -z, 0.04, 0.07, x, 0.0602, 0.0396);
    urHousing(links[4], 0.1333 * z, y, 0.04, 0.052, -z, 0.0563, 0.0396);
    urHousing(links[5], 0.0997 * z, -y, 0.04, 0.054, -z, 0.0477, 0.0396);
    paint(links[6], drum(here, 0.0395, {0.054, 0.09}, {0.001, 0.004}), aluminium);
    paint(links[6], drum(here, 0.0315, {0.09, 0.0996}, {0, 0.001}), urGrey);
    collide(links[6], Collider::Form::Cylinder, 0.054 * z, 0.0996 * z, 0.0395);
    return withFlange(std::move(arm), next, Joints{{0, -pi / 2, pi / 2, -pi / 2, -pi / 2, 0}});
}

// Modified Denavit–Hartenberg parameters and limits are those that Franka publishes; masses are identified values.
BareArm barePanda() {
    struct Row {
        double a, d, alpha;
        Range range;
        double effort, mass;
        Vector3d center;
    };
    const Range most{-2.8973, 2.8973};
    const std::array<Row, 7> rows{{{0, 0.333, 0, most, 87, 4.97, {0, 0, -0.05}},
                                   {0, 0, -pi / 2, {-1.7628, 1.7628}, 87, 0.65, {0, -0.03, 0}},
                                   {0, 0.316, pi / 2, most, 87, 3.23, {0.03, 0.04, -0.07}},
                                   {0.0825, 0, pi / 2, {-3.0718, -0.0698}, 87, 3.59, {-0.05, 0.1, 0.03}},
                                   {-0.0825, 0.384, -pi / 2, most, 12, 1.23, {-0.01, 0.04, -0.04}},
                                   {0, 0, pi / 2, {-0.0175, 3.7525}, 12, 1.67, {0.06, -0.01, -0.01}},
                                   {0.088, 0, pi / 2, most, 12, 0.74, {0.01, 0, 0.06}}}};
    const Vector3d o = Vector3d::Zero();
    const Vector3d y = Vector3d::UnitY();
    const Vector3d z = Vector3d::UnitZ();
    const Isometry3d here = Isometry3d::Identity();
    Mechanism arm{.file = "Panda", .links = {{.name = "base"}}};
    for (const Row& row : rows) {
        const Isometry3d pose = AngleAxisd(row.alpha, Vector3d::UnitX()) * Translation3d(row.a, 0, row.d);
        weigh(addJoint(arm, pose, row.range, row.effort), row.mass, row.center, z, 0.055, 0.18);
    }
    auto& links = arm.links;
    const auto slice = [](double height, double back, double half) {
        return Section{at({-back / 2, 0, height}), half + back / 2, half, half};
    };
    paint(links[0], loft({slice(0, 0.07, 0.08), slice(0.014, 0.07, 0.08)}), graphite);
    paint(links[0],
          loft({slice(0.014, 0.07, 0.078), slice(0.05, 0.07, 0.076), slice(0.07, 0.066, 0.073),
                slice(0.086, 0.054, 0.069), slice(0.1, 0.034, 0.065), slice(0.112, 0.015, 0.062),
                slice(0.125, 0.004, 0.06), slice(0.139, 0, 0.059)}),
          pandaWhite);
    paint(links[0], roundedBox({-0.035, 0, 0.04}, {0.026, 0.0775, 0.003}, 0.002), signalBlue);
    links[0].colliders.push_back({Collider::Form::Box, {0.11, 0.078, 0.07}, at({-0.035, 0, 0.07})});
    pandaLimb(links[1], {{{0, 0, -0.19}, {0, 0, -0.11}, {0, -0.062, -0.09}, {0, -0.062, 0}}}, {0.059, 0.054});
    pandaHub(links[1], o, -y, 0.06, {0, 0.128});
    pandaLimb(links[2], {{{0, -0.192, 0}, {0, -0.11, 0}, {0, -0.09, 0.062}, {0, 0, 0.062}}}, {0.058, 0.054});
    pandaHub(links[2], o, z, 0.06, {0, 0.128});
    pandaLimb(links[3], {{{0, 0, -0.12}, {0, 0, -0.05}, {0.04, 0.054, -0.045}, {0.0825, 0.054, 0}}}, {0.058, 0.048});
    pandaHub(links[3], {0.0825, 0, 0}, y, 0.054, {0, 0.112});
    pandaLimb(links[4], {{{-0.0825, 0.122, 0}, {-0.0825, 0.05, 0}, {-0.04, 0.045, 0.054}, {0, 0, 0.054}}},
              {0.056, 0.048});
    pandaHub(links[4], o, z, 0.054, {0, 0.112});
    pandaLimb(links[5], {{{0, 0, -0.258}, {0, 0, -0.15}, {0, 0.082, -0.15}, {0, 0.082, 0}}}, {0.056, 0.029});
    pandaHub(links[5], o, y, 0.046, {0.042, 0.118});
    pandaHub(links[6], o, z, 0.046, {-0.042, 0.048});
    paint(links[6], roundedBox({0.046, 0.004, 0}, {0.05, 0.04, 0.037}, 0.02), pandaWhite);
    pandaHub(links[6], {0.088, 0, 0}, y, 0.045, {-0.054, 0.078});
    paint(links[7], drum(here, 0.044, {0.054, 0.096}, {0.002, 0.008}), pandaWhite);
    paint(links[7], drum(here, 0.0445, {0.068, 0.078}, {}), pandaGrey);
    paint(links[7], drum(here, 0.0315, {0.096, 0.107}, {0, 0.001}), aluminium);
    collide(links[7], Collider::Form::Cylinder, 0.054 * z, 0.107 * z, 0.044);
    return withFlange(std::move(arm), at(0.107 * z), Joints{{0, 0, 0, -2.2, 0, 2.2, 0}});
}

Hand builtInHand(const GripperSpec& spec) {
    // The fingers and the rail that they slide in are those of the free gripper.
    constexpr double palm = 0.094;
    const Vector3d rail(spec.opening / 2 + spec.fingerThickness, spec.padWidth / 2 + 0.004, 0.012);
    const Vector3d railCenter(0, 0, palm - rail.z());
    const Eigen::Vector2d waist(std::min(0.034, rail.x()), rail.y() + 0.002);
    const auto slice = [&](double height, double blend) {
        const double halfY = std::lerp(0.033, waist.y(), blend);
        const double halfX = std::lerp(0.033, waist.x(), blend);
        return Section{at({0, 0, height}), halfX, halfY, std::min({std::lerp(0.033, 0.008, blend), halfX, halfY})};
    };
    Link body{.name = "gripper",
              .colliders = {{Collider::Form::Box, rail, at(railCenter)},
                            {Collider::Form::Box, {waist.x(), waist.y(), 0.02}, at({0, 0, 0.05})}}};
    weigh(body, 0.7, {0, 0, 0.05}, Vector3d::UnitZ(), 0.035, palm);
    collide(body, Collider::Form::Cylinder, {0, 0, 0}, {0, 0, 0.035}, 0.034);
    paint(body, drum(at({0, 0, 0}), 0.036, {0, 0.013}, {0.001, 0.002}), graphite);
    paint(body, drum(at({0, 0, 0}), 0.0338, {0.013, 0.017}, {}), signalBlue);
    paint(body,
          loft({slice(0.017, 0), slice(0.028, 0), slice(0.035, 0.12), slice(0.044, 0.5), slice(0.053, 0.88),
                slice(0.06, 1), slice(0.074, 1)}),
          graphite);
    paint(body, roundedBox(railCenter, rail, 0.004), graphite);
    paint(body, roundedBox(railCenter + Vector3d(0, 0, 0.003), {rail.x() - 0.006, rail.y() + 0.0005, 0.002}, 0.001),
          aluminium);
    return measureHand({.file = "the built-in gripper",
                        .links = {std::move(body), finger(spec, 1, palm), finger(spec, -1, palm)},
                        .couplings = {{{2, 1}, {0, 1}}}});
}

Arm ur5eArm(const GripperSpec& gripper, const std::optional<Isometry3d>& toolToFlange) {
    const Hand hand = builtInHand(gripper);
    const Isometry3d handToFlange = toolToFlange ? *toolToFlange * hand.tool.inverse() : Isometry3d::Identity();
    BareArm arm = bareUr5e();
    if (const Vector3d gap = handToFlange.translation(); gap.norm() > 0.001 && gap.z() >= 0) {
        Link& flange = arm.mechanism.links[arm.flange];
        paint(flange, drum(frameAlong(Vector3d::Zero(), gap), 0.028, {0, gap.norm()}, {}), aluminium);
        collide(flange, Collider::Form::Cylinder, Vector3d::Zero(), gap, 0.028);
    }
    return assemble(std::move(arm), hand, handToFlange, gripper);
}

} // namespace kestrel::grasp
