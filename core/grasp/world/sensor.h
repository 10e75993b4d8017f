#pragma once

#include "core/engine/random.h"
#include "core/grasp/world/ray_caster.h"

namespace kestrel::grasp {

/// The ranges from which each picture's camera and faults are drawn.
struct SensorSpec {
    /// From straight above, in radians.
    Range tilt{0, 0.87};
    Range distance{0.55, 0.9};
    /// The standard deviation of depth at the workspace, in metres.
    Range noise{0.0005, 0.002};
    /// The share of the picture lost in holes.
    Range holes{0, 0.06};
    /// From the camera to its projector, whose shadows have no depth, in metres.
    double baseline = 0.05;
};

Viewpoint drawViewpoint(const SensorSpec& spec, Random& random);

/// A picture with the faults of a stereo depth camera: noise, ragged and smeared edges, holes, the projector's
/// shadows, and a pose that is slightly off. Its output frame is the workspace's.
Capture sense(const Scene& scene, const Viewpoint& view, const SensorSpec& spec, Random& random);

} // namespace kestrel::grasp
