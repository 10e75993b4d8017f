#pragma once

#include "core/grasp/state/grasp.h"
#include "core/grasp/world/scene_generator.h"
#include "core/grasp/world/sensor.h"
#include "core/io/archive.h"

namespace kestrel::grasp {

struct WorldSpec {
    SceneSpec scene{};
    SensorSpec sensor{};
    /// Whether an episode may begin with its target out of sight.
    bool hiddenTargets = false;
};

/// A scene and the camera's picture of it, at one point of an episode.
struct Situation {
    Scene scene;
    /// Decides the episode's viewpoint and, with `attempts`, the noise.
    std::uint64_t key = 0;
    /// Grasps tried so far in the episode.
    int attempts = 0;
    std::shared_ptr<const Observation> observation{};
    /// Those of them that lifted nothing, where the scene has not changed since.
    std::vector<Action> failed{};
};

/// Takes the picture, and finds the target in it by colour.
Situation look(const WorldSpec& world, Scene scene, std::uint64_t key, int attempts);

/// Whether the target lies in the workspace and, unless it may be hidden, can be seen.
bool isPlayable(const WorldSpec& world, const Situation& situation);

/// Draws scenes until one is playable. Throws InputError if the settings never give one.
Situation beginEpisode(const WorldSpec& world, Random random, const Context& context = {});

void saveSituation(const WorldSpec& world, const Situation& situation, ArchiveWriter& out);
Situation loadSituation(const WorldSpec& world, ArchiveReader& in);

} // namespace kestrel::grasp
