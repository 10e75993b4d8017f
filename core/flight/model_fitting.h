#pragma once

#include "core/flight/learnt.h"
#include "core/flight/model/identification.h"

namespace kestrel::flight {

/// The study without a task: it fits the one-step models, and each step refines the best of them.
class ModelFitting : public Study {
public:
    ModelFitting(const Settings& settings, std::uint64_t seed, const Context& context);

    static std::vector<MetricSpec> describeMetrics();
    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override;

    void saveCheckpoint(ArchiveWriter& out) const override { identification_->save(out); }
    void loadCheckpoint(ArchiveReader& in) override { identification_->load(in); }
    void saveModel(ArchiveWriter& out) const override { saveLearnt(learnt(), out); }

    [[nodiscard]] const Fit& fit() const { return identification_->fit(); }

    [[nodiscard]] Learnt learnt() const { return {logs_, fit()}; }
    [[nodiscard]] std::span<const Flight> training() const { return training_; }
    /// On the logs and their split, for the run's log.
    [[nodiscard]] const Names& remarks() const { return remarks_; }

private:
    LogFacts logs_;
    Names remarks_;
    std::vector<Flight> training_;
    std::unique_ptr<Identification> identification_;
};

} // namespace kestrel::flight
