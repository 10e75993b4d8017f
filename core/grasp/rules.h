#pragma once

#include "core/grasp/attempt.h"
#include "core/grasp/episode.h"
#include "core/grasp/learning/policy.h"

namespace kestrel::grasp {

/// How episodes are played, in training, validation and evaluation alike.
struct Rules {
    WorldSpec world{};
    PolicySpec policy{};
    /// How many grasps a scene gets.
    int attempts = 1;
    std::shared_ptr<const Gripper> gripper = std::make_shared<FreeGripper>(policy.gripper);

    /// The values of the grasps that are open to the policy now. It may clear only while there is an attempt to follow.
    [[nodiscard]] Decision decide(const Policy& network, const Situation& situation, Outlook outlook,
                                  const Context& context = {}) const;
    /// The grasp of the best Q that the gripper can reach or, if it reaches none, the best of all.
    [[nodiscard]] std::optional<Action> best(const Decision& decision, const Scene& scene,
                                             const Context& context = {}) const;
    [[nodiscard]] bool reaches(const Situation& situation, Action action) const;

    /// Only what comes of an action. A cell without a height lifts nothing.
    [[nodiscard]] Outcome outcomeOf(const Scene& scene, const HeightMap& map, Action action,
                                    const Context& context = {}) const;
    [[nodiscard]] Attempt attempt(const Situation& situation, Decision decision, Action action, Chooser chooser,
                                  const Context& context = {}) const;

    /// What the camera sees next, and which failures still stand. Empty if the target has left the table.
    [[nodiscard]] std::optional<Situation> after(const Situation& situation, Action action,
                                                 const Outcome& outcome) const;
    /// Whether the episode has an attempt left, and something to spend it on.
    [[nodiscard]] bool goesOn(const Situation& situation) const;
};

} // namespace kestrel::grasp
