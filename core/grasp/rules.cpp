#include "core/grasp/rules.h"

#include "core/grasp/state/regions.h"
#include "core/grasp/world/physics.h"

#include <opencv2/core.hpp>

#include <algorithm>

namespace kestrel::grasp {

Decision Rules::decide(const Policy& network, const Situation& situation, Outlook outlook,
                       const Context& context) const {
    const HeightMap& map = situation.observation->map;
    const bool mayClear = policy.clearing && (situation.attempts + 1 < attempts || !showsTarget(map));
    Decision decision{situation.observation,
                      mayClear ? network.lookAhead(map, outlook, context)
                               : network.qMaps(map, Coverage::Acting, context),
                      policy.gripper};
    decision.q.failed = situation.failed;
    return decision;
}

std::optional<Action> Rules::best(const Decision& decision, const Scene& scene, const Context& context) const {
    const auto reachable = [&](Action action) {
        context.throwIfStopped();
        return canReach(scene, *gripper,
                        graspAt(decision.observation->map, action, policy.rotations, policy.gripper).value());
    };
    const std::optional<Action> first = decision.q.best();
    if (!first || reachable(*first)) {
        return first;
    }
    std::vector<Action> ranked = decision.q.actions();
    std::ranges::stable_sort(ranked, std::greater(), [&](Action action) { return decision.q.at(action); });
    const auto next = std::ranges::find_if(ranked, reachable);
    return next == ranked.end() ? first : *next;
}

bool Rules::reaches(const Situation& situation, Action action) const {
    const auto grasp = graspAt(situation.observation->map, action, policy.rotations, policy.gripper);
    return grasp && canReach(situation.scene, *gripper, *grasp);
}

Outcome Rules::outcomeOf(const Scene& scene, const HeightMap& map, Action action, const Context& context) const {
    const auto grasp = graspAt(map, action, policy.rotations, policy.gripper);
    return grasp ? executeGrasp(scene, *gripper, *grasp, context) : Outcome{.end = scene};
}

Attempt Rules::attempt(const Situation& situation, Decision decision, Action action, Chooser chooser,
                       const Context& context) const {
    Attempt made = makeAttempt(situation.scene, std::move(decision), action, chooser, gripper.get(), context);
    made.tryNumber = situation.attempts + 1;
    made.triesAllowed = attempts;
    made.clearing = policy.clearing && nearTarget(situation.observation->map)(action.cell) == 0;
    return made;
}

std::optional<Situation> Rules::after(const Situation& situation, Action action, const Outcome& outcome) const {
    if (outcome.tookTarget()) {
        return std::nullopt;
    }
    Situation next = look(world, outcome.after(), situation.key, situation.attempts + 1);
    next.failed = situation.failed;
    if (outcome.carried.empty()) {
        next.failed.push_back(action);
    }
    std::erase_if(next.failed, [&](Action failed) {
        return changedAround(situation.observation->map, next.observation->map, failed.cell, policy.gripper);
    });
    return next;
}

bool Rules::goesOn(const Situation& situation) const {
    const HeightMap& map = situation.observation->map;
    return situation.attempts < attempts &&
           (showsTarget(map) || (policy.clearing && situation.attempts + 1 < attempts &&
                                 cv::countNonZero(thinned(obstacles(map))) > std::ssize(situation.failed)));
}

} // namespace kestrel::grasp
