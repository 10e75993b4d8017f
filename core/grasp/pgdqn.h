#pragma once

#include "core/grasp/curriculum.h"
#include "core/grasp/learning/learner.h"
#include "core/grasp/validation.h"

namespace kestrel::grasp {

/// The training loop. Each step is one attempt, during which the learner replays the earlier ones and the next scene
/// is dropped. The three share nothing, so they run side by side and give the same run on any number of threads.
class Pgdqn : public Study {
public:
    Pgdqn(const Settings& settings, std::uint64_t seed, const Context& context = {});

    /// In the order of StepResult::metrics.
    static std::vector<MetricSpec> describeMetrics();

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override;
    void saveCheckpoint(ArchiveWriter& out) const override;
    void loadCheckpoint(ArchiveReader& in) override;
    void saveModel(ArchiveWriter& out) const override;

private:
    struct Played {
        std::shared_ptr<Attempt> attempt;
        std::vector<Transition> transitions;
        /// If the episode goes on.
        std::optional<Situation> continued;
    };
    [[nodiscard]] Played play(std::int64_t index, const Settings& settings, const Context& context) const;
    /// The grasp to try, and who chose it.
    [[nodiscard]] std::pair<Action, Chooser> choose(const Decision& decision, std::int64_t index,
                                                    const Settings& settings, Random& random,
                                                    const Context& context) const;

    std::uint64_t seed_;
    Rules rules_;
    Curriculum curriculum_;
    Learner learner_;
    Validation validation_;
    std::uint64_t episode_ = 0;
    Situation current_;
    std::optional<Situation> upcoming_;
};

} // namespace kestrel::grasp
