#pragma once

#include "core/engine/settings.h"

#include <Eigen/Geometry>

#include <vector>

namespace kestrel::grasp {

/// A rigid box: an object, or a part of the gripper.
struct Block {
    /// Whole edge lengths, in metres.
    Eigen::Vector3d size = Eigen::Vector3d::Zero();
    Color color{};
    /// Its centre, in the workspace's frame.
    Eigen::Isometry3d pose = Eigen::Isometry3d::Identity();

    /// `index` is from 0 to 7.
    [[nodiscard]] Eigen::Vector3d corner(unsigned index) const {
        const Eigen::Array3d side(index & 1U, (index >> 1U) & 1U, (index >> 2U) & 1U);
        return pose * ((side - 0.5) * size.array()).matrix();
    }
};

/// Blocks on the table. The first is the target.
struct Scene {
    std::vector<Block> blocks;
    Color tableColor{};
    double friction = 0.6;
};

/// Recorded movement, for replay.
struct Motion {
    static constexpr double frameSeconds = 0.02;
    /// The scene's blocks, then the gripper's parts.
    std::vector<Block> bodies;
    /// For each frame, the pose of each body.
    std::vector<std::vector<Eigen::Isometry3f>> frames;

    [[nodiscard]] double seconds() const { return frameSeconds * static_cast<double>(frames.size()); }
};

} // namespace kestrel::grasp
