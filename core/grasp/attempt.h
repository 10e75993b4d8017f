#pragma once

#include "core/engine/study.h"
#include "core/grasp/state/q_maps.h"
#include "core/grasp/world/gripper.h"
#include "core/grasp/world/outcome.h"

namespace kestrel::grasp {

/// Who picked a grasp.
enum class Chooser : std::uint8_t { Guidance, Exploration, BestQ, User };

/// The study's snapshot: one grasp on one scene.
struct Attempt : Snapshot {
    /// Its number in the run, from 1; for a preview, how many its model had learnt from.
    std::int64_t number = 0;
    /// Its number on its scene, from 1, and how many that scene may get.
    int tryNumber = 1;
    int triesAllowed = 1;
    Chooser chooser = Chooser::BestQ;
    /// Whether it was meant to take another block out of the way.
    bool clearing = false;
    /// Before the grasp.
    Scene scene;
    Decision decision;
    Outcome outcome;

    /// Whether `result` is what it was meant to do.
    [[nodiscard]] bool achieved(const Outcome& result) const {
        return result.success() || (clearing && !result.carried.empty() && !result.tookTarget());
    }
};

/// What it is, without its outcome: "Attempt 12, try 2 of 8, clearing".
std::string caption(const Attempt& attempt);

/// Executes `action` on a copy of the scene, with the free gripper unless another is given. Throws InputError if no
/// height was measured at its cell.
Attempt makeAttempt(Scene scene, Decision decision, Action action, Chooser chooser, const Gripper* gripper = nullptr,
                    const Context& context = {});

} // namespace kestrel::grasp
