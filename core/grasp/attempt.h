#pragma once

#include "core/engine/study.h"
#include "core/grasp/learning/policy.h"
#include "core/grasp/state/q_maps.h"
#include "core/grasp/world/outcome.h"

namespace kestrel::grasp {

/// Who picked a grasp.
enum class Chooser : std::uint8_t { Guidance, Exploration, BestQ, User };

/// The study's snapshot: one grasp on one scene.
struct Attempt : Snapshot {
    /// Its number in the run, from 1; 0 for a preview.
    std::int64_t number = 0;
    Chooser chooser = Chooser::BestQ;
    /// Before the grasp.
    Scene scene;
    Decision decision;
    Outcome outcome;
};

/// Executes `action` on a copy of the scene. Throws InputError if no height was measured at its cell.
Attempt makeAttempt(Scene scene, Decision decision, Action action, Chooser chooser);

/// Only what comes of an action. A cell without a height lifts nothing.
Outcome outcomeOf(Action action, const Scene& scene, const HeightMap& map, const PolicySpec& spec);

} // namespace kestrel::grasp
