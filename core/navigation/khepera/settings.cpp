#include "core/navigation/khepera/settings.h"

#include "core/engine/setting_specs.h"
#include "core/io/error.h"
#include "core/navigation/arena/entry.h"

#include <algorithm>
#include <format>

namespace kestrel::navigation::khepera {

std::vector<SettingSpec> describeSettings() {
    using namespace specs;
    return {
        choice("khepera.controller", {"braitenberg", "recurrent"},
               "Each wheel's speed is a bias plus a weighted sum of the sensors; recurrent adds both motor neurons' "
               "last activations."),
        live(names(std::string(weightsSetting), {},
                   "Weights set by hand, which are shown, evaluated and exported in place of the evolved ones: one "
                   "text for the left wheel and one for the right, each with the 8 sensors clockwise from the left "
                   "one, the bias, and optionally the 2 motor neurons. A new run does not train with them.")),
        live(real("khepera.sensor_noise", 0.02, {0, 0.5}, "",
                  "Standard deviation of a reading, which runs from 0 to 1.")),
        live(real("khepera.sensor_spread", 0.05, {0, 0.25}, "",
                  "Standard deviation of the reach of a robot's sensors, as a share of it.")),
        live(real("khepera.motor_noise", 0.05, {0, 0.25}, "",
                  "Standard deviation of a wheel's speed, as a share of it.")),
        live(real("fitness.speed", 1.0, {0, 8}, "", "Exponent of V, the mean absolute wheel speed; 0 leaves it out.")),
        live(real("fitness.straightness", 1.0, {0, 8}, "",
                  "Exponent of 1 − √Δv, where Δv is the difference between the wheels.")),
        live(real("fitness.clearance", 1.0, {0, 8}, "", "Exponent of 1 − i, where i is the highest reading.")),
        whole("evolution.population", 128, {2, 5000}, "", "Kheperas in a generation."),
        live(choice("evolution.selection", {"tournament", "proportionate"},
                    "A parent is the best of four, or is drawn in proportion to its scaled score.")),
        live(choice("evolution.score", {"careful", "fitness"},
                    "What parents are selected on. Careful is the fitness earned forwards less that earned backwards, "
                    "times the share of trials without a collision. Fitness alone also rewards rocking on the spot.")),
        live(real("evolution.clutter", 30.0, {0, 200}, "/m²",
                  "For the careful score, each Khepera drives as many trials again among this many posts and short "
                  "walls, strewn at random, so that it copes with other arenas. 0 leaves those trials out.")),
        live(real("evolution.crossover", 0.5, {0, 1}, "", "The chance that two parents exchange genes.")),
        live(real("evolution.mutation", 0.002, {0, 0.5}, "", "The chance that a bit flips.")),
        live(real("evolution.creep", 0.1, {0, 1}, "", "The chance that a weight takes a small step.")),
        live(whole("evolution.elite", 2, {0, 100}, "", "How many of the best survive unchanged.")),
        real("evolution.weight_limit", 20.0, {0.1, largestWeight}, "",
             "No evolved weight of a sensor is further from 0, and no bias further than a fifth of this."),
        live(whole(
            "evolution.trials", 16, {1, 1024}, "",
            "Random starts from which each Khepera drives in a generation. Multiples of 16 waste no vector lanes.")),
        live(real("evolution.duration", 20.0, {1, 600}, "s", "The length of each of those trials.")),
    };
}

Conditions conditionsOf(const Settings& settings) {
    const auto number = [&](std::string_view name) { return static_cast<float>(settings.real(name)); };
    return {{number("khepera.sensor_noise"), number("khepera.sensor_spread"), number("khepera.motor_noise")},
            {number("fitness.speed"), number("fitness.straightness"), number("fitness.clearance")}};
}

bool isRecurrent(const Settings& settings) {
    return settings.get<std::string>("khepera.controller") == "recurrent";
}

FreeSpace freeSpaceOf(const Arena& arena) {
    // A little more than a step, so that no first move is a collision.
    constexpr double margin = 0.01;
    return {arena, radius, margin};
}

std::optional<Weights> handSetWeights(const Settings& settings) {
    const auto& texts = settings.get<Names>(weightsSetting);
    if (texts.empty()) {
        return std::nullopt;
    }
    Weights weights{};
    if (texts.size() != weights.size()) {
        throw InputError(std::format("{} takes two texts, for the left and the right wheel, as in {}", weightsSetting,
                                     toYaml(settingOf(handWired()))));
    }
    for (std::size_t wheel = 0; wheel < weights.size(); ++wheel) {
        const Entry entry(weightsSetting, wheel, texts[wheel]);
        const std::vector<double>& numbers = entry.numbers;
        entry.require(entry.word.empty() && (numbers.size() == input::feedback || numbers.size() == input::count),
                      "9 numbers, for the 8 sensors and the bias, or 11 with the motor neurons");
        entry.require(std::ranges::all_of(numbers, [](double weight) { return std::abs(weight) <= largestWeight; }),
                      std::format("weights from -{0} to {0}", largestWeight));
        std::ranges::transform(numbers, weights[wheel].begin(),
                               [](double weight) { return static_cast<float>(weight); });
    }
    return weights;
}

Names settingOf(const Weights& weights) {
    Names texts;
    for (const auto& wheel : weights) {
        const bool feedback = wheel[input::feedback] != 0 || wheel[input::feedback + 1] != 0;
        std::string& text = texts.emplace_back();
        for (const float weight : std::span(wheel).first(feedback ? input::count : input::feedback)) {
            text += std::format("{}{}", text.empty() ? "" : " ", weight);
        }
    }
    return texts;
}

} // namespace kestrel::navigation::khepera
