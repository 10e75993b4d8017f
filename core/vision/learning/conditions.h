#pragma once

#include "core/vision/detector/rules.h"

#include <string>

namespace kestrel::vision {

/// A quantity of a candidate on which a rule can evolve bounds.
struct NamedCondition {
    /// The subject of a sentence: "its roundness", or for a user's condition its text.
    std::string label;
    detector::Condition terms;
    /// Whether it is true or false, and not a quantity.
    bool logical = false;
};

/// The names that conditions use, in the order of detector::Descriptors: `width`, `below_redness`.
std::vector<std::string> descriptorNames();

/// Arithmetic and logic on descriptors. Throws InputError with the place and the cause.
NamedCondition parseCondition(const std::string& text);

/// About 30 that suit any class; with `patch`, the patch score four times more, so that rules can grade it.
std::vector<NamedCondition> builtInConditions(bool patch);

/// The rule as a sentence.
std::string sentenceOf(const NamedCondition& condition, const detector::Rule& rule);

} // namespace kestrel::vision
