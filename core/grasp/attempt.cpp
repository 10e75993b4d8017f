#include "core/grasp/attempt.h"

#include "core/grasp/world/physics.h"
#include "core/io/error.h"

#include <format>

namespace kestrel::grasp {

std::string caption(const Attempt& attempt) {
    if (attempt.chooser == Chooser::User) {
        return "Your grasp";
    }
    std::string text = attempt.chooser == Chooser::BestQ ? std::format("Best grasp after {} attempt{}", attempt.number,
                                                                       attempt.number == 1 ? "" : "s")
                                                         : std::format("Attempt {}", attempt.number);
    if (attempt.triesAllowed > 1) {
        text += std::format(", try {} of {}", attempt.tryNumber, attempt.triesAllowed);
    }
    return text + (attempt.chooser == Chooser::Guidance ? ", guided" : "") + (attempt.clearing ? ", clearing" : "");
}

Attempt makeAttempt(Scene scene, Decision decision, Action action, Chooser chooser, const Gripper* gripper,
                    const Context& context) {
    decision.action = action;
    decision.grasp = graspAt(decision.observation->map, action, decision.q.rotations(), decision.gripper);
    if (!decision.grasp) {
        throw InputError("The camera measured no height at that cell, so there is no grasp to try");
    }
    const FreeGripper free(decision.gripper);
    Attempt attempt;
    attempt.outcome = executeGrasp(scene, gripper != nullptr ? *gripper : free, *decision.grasp, context);
    attempt.playSeconds = attempt.outcome.motion.seconds() + 0.4;
    attempt.chooser = chooser;
    attempt.scene = std::move(scene);
    attempt.decision = std::move(decision);
    return attempt;
}

} // namespace kestrel::grasp
