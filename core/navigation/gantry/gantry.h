#pragma once

#include "core/engine/study.h"
#include "core/navigation/gantry/controller.h"
#include "core/navigation/gantry/trial.h"

/// The visually guided robot of Harvey, Husbands and Cliff, whose eyes and brain evolve together. Panels drive it as a
/// Robot.
namespace kestrel::navigation::gantry {

/// A generation, as the study publishes it. A preview holds the model's controller alone.
struct Generation : Snapshot {
    Stage stage = Stage::Large;
    /// Fittest first.
    std::vector<Controller> population;
    std::vector<double> fitness;
    /// The controller that a model of this generation holds.
    Controller champion{};
};

/// The settings named `gantry.*`. The study also reads those of the arena, and `evaluate` reads `eval.starts`.
std::vector<SettingSpec> describeSettings();
/// In the order of a step's metrics: `fitness_best`, `fitness_mean`, `fitness_spread`, then this robot's own.
std::vector<MetricSpec> describeMetrics();

Conditions conditionsOf(const Settings& settings);
/// The stage of step `index`, counted from 0.
Stage stageAt(std::int64_t index, const Settings& settings);

Controller controllerOf(const Model& model);
/// The stage in which the model's controller was chosen.
Stage stageOf(const Model& model);

std::unique_ptr<Study> create(const Settings& settings, std::uint64_t seed, const Context& context);
/// A Generation.
std::shared_ptr<const Snapshot> preview(const Model& model);
/// Scores the last stage, whichever the run has reached, on trials that evolution never drew.
Report evaluate(const Model& model, const Context& context);
/// A C99 header.
std::string exportC(const Model& model);

} // namespace kestrel::navigation::gantry
