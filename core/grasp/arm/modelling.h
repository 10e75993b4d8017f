#pragma once

#include "core/grasp/arm/mechanism.h"

/// Meshes for the parts of robots.
namespace kestrel::grasp::modelling {

/// A rectangle with round corners in the xy plane of `pose`; a circle if all three lengths are equal.
struct Section {
    Eigen::Isometry3d pose;
    double halfX = 0;
    double halfY = 0;
    double radius = 0;
};

/// A frame at `origin` whose z axis is `direction`.
Eigen::Isometry3d frameAlong(const Eigen::Vector3d& origin, const Eigen::Vector3d& direction);

/// The closed skin over sections that follow each other along their z axes.
Mesh loft(const std::vector<Section>& sections);

/// A profile of (radius, z), with z rising, turned about the z axis of `frame`.
Mesh lathe(const Eigen::Isometry3d& frame, const std::vector<Eigen::Vector2d>& profile);

/// A cylinder along the z axis of `frame`, whose lower and upper rims are rounded by `rims`.
Mesh drum(const Eigen::Isometry3d& frame, double radius, Range z, Range rims);

Mesh roundedBox(const Eigen::Vector3d& center, const Eigen::Vector3d& half, double radius);

/// A tube along a cubic Bézier curve, whose radius passes smoothly from `radii.low` to `radii.high`.
Mesh bentTube(const std::array<Eigen::Vector3d, 4>& curve, Range radii);

/// In the frame of the collider's link. That of a hull has no triangles.
Mesh surfaceOf(const Collider& collider);

/// A hull of at most a few hundred of the mesh's outermost vertices. Empty if they all lie in one plane.
std::optional<Collider> hullOf(const Mesh& mesh);

void transform(Mesh& mesh, const Eigen::Affine3d& by);

/// Adds a mesh, in the link's frame, to the link's looks. Small meshes of one colour become one solid.
void paint(Mechanism::Link& link, Mesh mesh, Color color);

/// Draws a link that has no looks of its own.
constexpr Color bareMetal{196, 200, 206};

} // namespace kestrel::grasp::modelling
