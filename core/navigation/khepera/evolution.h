#pragma once

#include "core/evolve/genetic_algorithm.h"
#include "core/navigation/arena/free_space.h"
#include "core/navigation/khepera/model.h"

namespace kestrel::navigation::khepera {

/// Evolves the weights of a Khepera. Each generation drives from new starts, in the arena that the settings then hold.
class Evolution : public Study {
public:
    /// Throws InputError if the arena or the weights set by hand are unusable.
    Evolution(const Settings& settings, std::uint64_t seed);

    static std::vector<MetricSpec> describeMetrics();

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override;
    void saveCheckpoint(ArchiveWriter& out) const override;
    void loadCheckpoint(ArchiveReader& in) override;
    void saveModel(ArchiveWriter& out) const override;

private:
    std::uint64_t seed_;
    /// What `space_` was found from.
    Arena drawing_;
    FreeSpace space_;
    std::vector<evolve::Genome> population_;
    Weights champion_;
};

/// A Generation of the model's controller alone.
std::shared_ptr<const Snapshot> preview(const Model& model);

} // namespace kestrel::navigation::khepera
