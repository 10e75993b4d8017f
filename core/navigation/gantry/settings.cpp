#include "core/navigation/gantry/settings.h"

#include "core/engine/setting_specs.h"
#include "core/navigation/gantry/gantry.h"

#include <algorithm>

namespace kestrel::navigation::gantry {

std::vector<SettingSpec> describeSettings() {
    using namespace specs;
    const Conditions usual;
    return {
        real("gantry.field_of_view", 60.0, {10, 150}, "°", "Of the camera, across and up."),
        live(real("gantry.motor_noise", usual.motorNoise, {0, 0.5}, "",
                  "The standard deviation of a wheel's speed, as a share of it.")),
        live(real("gantry.seconds", usual.steps * period, {1, 300}, "s", "The time in which to reach the target.")),
        live(real("gantry.brightness", usual.brightness, {0, 1}, "",
                  "Each target of each trial is lit to a share of white from this range.")),
        live(real("gantry.size_spread", usual.sizeSpread, {0, 0.5}, "",
                  "Each trial changes each target's width and height by up to this share.")),
        live(choice("gantry.sizes", {"mixed", "drawn", "equal_area"},
                    "Rectangles are as wide as drawn, or have the triangle's area; mixed draws a width between the two "
                    "for each trial.")),

        live(whole("gantry.large_steps", 20, {0, 1e6}, "generations", "The first stage, with a large target.")),
        live(whole("gantry.small_steps", 60, {0, 1e6}, "generations",
                   "The second stage, with a small target. The rest of the run sets triangle against rectangle.")),
        whole("gantry.individuals", 256, {2, 10000}, "", "The size of the population."),
        live(whole("gantry.trials", 16, {1, 1024}, "",
                   "Of each individual in each generation. Multiples of 16 waste no vector lanes.")),
        live(whole("gantry.worst_of", 4, {1, 1024}, "trials",
                   "Fitness is the worst score of this many trials, averaged over all ways to pick them.")),
        live(whole("gantry.neighbours", 8, {1, 5000}, "",
                   "The population lives on a ring, and parents come from this many places to either side.")),
        live(real("gantry.crossover", 0.3, {0, 1}, "", "The chance that a child has two parents.")),
        live(real("gantry.mutation", 0.05, {0, 1}, "", "The chance that a weight, bias or field value moves.")),
        live(real("gantry.rewiring", 0.2, {0, 1}, "",
                  "The chance that a child gains a link, and that it loses one; for hidden units, a third of it.")),
    };
}

Conditions conditionsOf(const Settings& settings) {
    const auto& choices = settings.spec("gantry.sizes").choices;
    return {.fieldOfView = settings.real("gantry.field_of_view") * degree,
            .motorNoise = settings.real("gantry.motor_noise"),
            .steps = static_cast<int>(std::lround(settings.real("gantry.seconds") / period)),
            .brightness = settings.get<Range>("gantry.brightness"),
            .sizeSpread = settings.real("gantry.size_spread"),
            .sizes = static_cast<Sizes>(std::ranges::find(choices, settings.get<std::string>("gantry.sizes")) -
                                        choices.begin())};
}

Stage stageAt(std::int64_t index, const Settings& settings) {
    const int large = settings.integer("gantry.large_steps");
    if (index < large) {
        return Stage::Large;
    }
    return index < large + settings.integer("gantry.small_steps") ? Stage::Small : Stage::Shapes;
}

EvolutionSpec evolutionOf(const Settings& settings) {
    const auto count = [&](std::string_view name) { return static_cast<std::size_t>(settings.integer(name)); };
    return {.individuals = count("gantry.individuals"),
            .trials = count("gantry.trials"),
            .worstOf = std::min(count("gantry.worst_of"), count("gantry.trials")),
            .reach = count("gantry.neighbours"),
            .variation = {settings.real("gantry.crossover"), settings.real("gantry.mutation"),
                          settings.real("gantry.rewiring")}};
}

} // namespace kestrel::navigation::gantry
