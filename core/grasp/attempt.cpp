#include "core/grasp/attempt.h"

#include "core/grasp/world/physics.h"
#include "core/io/error.h"

namespace kestrel::grasp {

Outcome outcomeOf(Action action, const Scene& scene, const HeightMap& map, const PolicySpec& spec) {
    const auto grasp = graspAt(map, action, spec.rotations, spec.gripper);
    return grasp ? executeGrasp(scene, FreeGripper(spec.gripper), *grasp) : Outcome{};
}

Attempt makeAttempt(Scene scene, Decision decision, Action action, Chooser chooser) {
    decision.action = action;
    decision.grasp = graspAt(decision.observation->map, action, decision.q.rotations(), decision.gripper);
    if (!decision.grasp) {
        throw InputError("The camera measured no height at that cell, so there is no grasp to try");
    }
    Attempt attempt;
    attempt.outcome = executeGrasp(scene, FreeGripper(decision.gripper), *decision.grasp);
    attempt.playSeconds = attempt.outcome.motion.seconds() + 0.4;
    attempt.chooser = chooser;
    attempt.scene = std::move(scene);
    attempt.decision = std::move(decision);
    return attempt;
}

} // namespace kestrel::grasp
