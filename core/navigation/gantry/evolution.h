#pragma once

#include "core/navigation/gantry/fitness.h"
#include "core/navigation/gantry/gantry.h"
#include "core/navigation/gantry/settings.h"

namespace kestrel::navigation::gantry {

/// What a model holds.
struct Champion {
    Genotype genotype;
    Stage stage = Stage::Large;
};

Champion loadChampion(ArchiveReader& in);

/// One population, carried through the stages. A step is a generation.
class Evolution : public Study {
public:
    Evolution(const Settings& settings, std::uint64_t seed);

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override;
    void saveCheckpoint(ArchiveWriter& out) const override;
    void loadCheckpoint(ArchiveReader& in) override;
    void saveModel(ArchiveWriter& out) const override;

private:
    /// A generation's few trials favour the lucky, so its best must beat the champion on many to take its place. All
    /// of this follows from settings, stage and champion, and so is not stored.
    struct Final {
        Settings settings;
        Stage stage;
        Trials trials;
        Exam exam;
        Tally toBeat;
    };

    void prepareFinal(const Settings& settings, Stage stage);
    void breed(std::span<const double> fitness, const EvolutionSpec& spec, std::int64_t index);

    std::uint64_t seed_;
    /// In the order of their places on the ring.
    std::vector<Genotype> population_;
    Champion champion_;
    std::optional<Final> final_;
};

} // namespace kestrel::navigation::gantry
