#include "core/vision/learning/conditions.h"

#include <format>

namespace kestrel::vision {

namespace {

using detector::Descriptor;

struct BuiltIn {
    const char* label;
    const char* text;
};

constexpr auto builtIns = std::to_array<BuiltIn>({
    {"its width", "width"},
    {"its height", "height"},
    {"its area", "area"},
    {"its width over its height", "width / height"},
    {"its centre's place down the frame", "y"},
    {"its bottom's place down the frame", "bottom"},
    {"its height over its bottom's place", "height / bottom"},
    {"its distance from the frame's edge", "edge"},
    {"the filled share of its box", "fill"},
    {"its roundness", "roundness"},
    {"its elongation", "elongation"},
    {"its centroid's offset", "off_center"},
    {"its colour level", "level"},
    {"its number of parts", "parts"},
    {"its brightness", "inside_brightness"},
    {"its redness", "inside_redness"},
    {"its yellowness", "inside_yellowness"},
    {"its colour's likelihood", "inside_likelihood"},
    {"the brightness above it", "above_brightness"},
    {"the redness above it", "above_redness"},
    {"the colour's likelihood above it", "above_likelihood"},
    {"the brightness below it", "below_brightness"},
    {"the redness below it", "below_redness"},
    {"the yellowness below it", "below_yellowness"},
    {"the redness around it", "around_redness"},
    {"the colour's likelihood around it", "around_likelihood"},
    {"its brightness less that around it", "inside_brightness - around_brightness"},
    {"its redness less that around it", "inside_redness - around_redness"},
    {"its yellowness less that around it", "inside_yellowness - around_yellowness"},
    {"its colour's likelihood less that around it", "inside_likelihood - around_likelihood"},
    {"its upper half's brightness less its lower half's", "upper_brightness - lower_brightness"},
    {"the difference in hue between its halves",
     "abs(upper_redness - lower_redness) + abs(upper_yellowness - lower_yellowness)"},
});

/// The fewest digits, three at least, that tell a bound from the other one.
std::string boundText(float bound, float other) {
    int digits = 3;
    const auto text = [&](float value) {
        const bool whole = std::abs(value) >= 100 && std::abs(value) < 1e9F;
        return whole ? std::format("{:.{}f}", value, digits - 3) : std::format("{:.{}g}", value + 0.0F, digits);
    };
    while (digits < std::numeric_limits<float>::max_digits10 && text(bound) == text(other)) {
        ++digits;
    }
    return text(bound);
}

std::string clauseOf(const NamedCondition& condition, float low, float high) {
    if (condition.logical) {
        const bool ifTrue = low <= 1 && 1 < high;
        const bool ifFalse = low <= 0 && 0 < high;
        if (ifTrue == ifFalse) {
            return ifTrue ? "always" : "never";
        }
        return (ifTrue ? "if " : "unless ") + condition.label;
    }
    if (!(low < high)) {
        return "never";
    }
    const bool hasLow = low > -detector::unbounded;
    const bool hasHigh = high < detector::unbounded;
    if (!hasLow && !hasHigh) {
        return "always";
    }
    return std::format("if {} is {}{}{}", condition.label, hasLow ? "at least " + boundText(low, high) : "",
                       hasLow && hasHigh ? " and " : "", hasHigh ? "less than " + boundText(high, low) : "");
}

} // namespace

std::vector<std::string> descriptorNames() {
    constexpr std::array shapes{"x",          "y",          "bottom",    "width", "height", "area", "fill",
                                "off_center", "elongation", "roundness", "level", "parts",  "edge", "patch"};
    constexpr std::array zones{"inside", "upper", "lower", "around", "above", "below"};
    constexpr std::array qualities{"brightness", "redness", "yellowness", "likelihood"};
    static_assert(shapes.size() == Descriptor::Colors && zones.size() == Descriptor::Zones &&
                  qualities.size() == Descriptor::Qualities);
    std::vector<std::string> names(shapes.begin(), shapes.end());
    for (const char* zone : zones) {
        for (const char* quality : qualities) {
            names.push_back(std::format("{}_{}", zone, quality));
        }
    }
    return names;
}

std::vector<NamedCondition> builtInConditions(bool patch) {
    std::vector<NamedCondition> conditions;
    conditions.reserve(builtIns.size());
    for (const auto& [label, text] : builtIns) {
        conditions.push_back({label, parseCondition(text).terms});
    }
    conditions.insert(conditions.end(), patch ? 4 : 0, {"its patch score", parseCondition("patch").terms});
    return conditions;
}

std::string sentenceOf(const NamedCondition& condition, const detector::Rule& rule) {
    return std::format("{:+} {}", rule.weight, clauseOf(condition, rule.low, rule.high));
}

} // namespace kestrel::vision
