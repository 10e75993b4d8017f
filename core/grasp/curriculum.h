#pragma once

#include "core/grasp/episode.h"

namespace kestrel::grasp {

/// Shares of the training scenes.
struct SceneMix {
    /// As in SceneSpec.
    double varied = 0;
    double crowded = 0;
    /// These have from five blocks to the world's number, and some of them another layout.
    double mixed = 0;
    bool operator==(const SceneMix&) const = default;
};

/// The scenes of training. Each depends on nothing but the seed, the mix and its number.
class Curriculum {
public:
    Curriculum(WorldSpec world, SceneMix mix, std::uint64_t seed) : world_(std::move(world)), mix_(mix), seed_(seed) {}

    /// Tells whether it differs from the one before.
    bool setMix(SceneMix mix);
    Situation begin(std::uint64_t episode, const Context& context = {});

private:
    WorldSpec world_;
    SceneMix mix_;
    std::uint64_t seed_;
    /// A heap takes long to settle, so it serves several episodes, each with its own target and viewpoint.
    std::optional<std::pair<std::uint64_t, Scene>> heap_;
};

} // namespace kestrel::grasp
