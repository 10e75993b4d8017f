#pragma once

#include "core/flight/control/search.h"
#include "core/flight/learnt.h"

namespace kestrel::flight {

/// The study with a task: it fits the models, and each step improves a policy in the causal one.
class PolicySearch : public Study {
public:
    /// Throws InputError if the logs do not allow a search.
    PolicySearch(const Settings& settings, std::uint64_t seed, const Context& context);

    static std::vector<MetricSpec> describeMetrics();
    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override;

    void saveCheckpoint(ArchiveWriter& out) const override;
    void loadCheckpoint(ArchiveReader& in) override;
    void saveModel(ArchiveWriter& out) const override { saveLearnt(*learnt_, out); }

private:
    [[nodiscard]] std::shared_ptr<const Pegasus> pegasusFor(const Settings& settings, const Context& context) const;
    /// The policy that is flown, with these weights.
    [[nodiscard]] Policy flownWith(const std::vector<float>& weights) const;

    /// As the run began.
    Settings settings_;

    std::uint64_t seed_;
    std::shared_ptr<Learnt> learnt_;
    Names remarks_;
    /// All but the weights of what is searched for. A sliding set point's policy is searched for as a hover.
    Policy searched_;
    std::shared_ptr<const Pegasus> pegasus_;
    /// The live settings under which `pegasus_` was made and `state_` scored. Empty if they are not known.
    std::vector<SettingValue> objective_;
    SearchState state_;
};

} // namespace kestrel::flight
