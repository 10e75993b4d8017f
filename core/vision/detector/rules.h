#pragma once

#include "core/vision/detector/descriptors.h"

namespace kestrel::detector {

/// One step of a condition, in postfix order. Truth is 1, and falsehood 0.
struct Term {
    enum Kind : std::uint8_t {
        Number,
        Descriptor,
        Add,
        Subtract,
        Multiply,
        Divide,
        Min,
        Max,
        Less,
        AtMost,
        Greater,
        AtLeast,
        Equal,
        And,
        Or,
        Kinds
    };
    Kind kind = Number;
    /// The number, or the index of the descriptor.
    float value = 0;
};

using Condition = std::vector<Term>;
constexpr std::size_t longestCondition = 128;

inline float combine(Term::Kind kind, float a, float b) {
    switch (kind) {
    case Term::Add:
        return a + b;
    case Term::Subtract:
        return a - b;
    case Term::Multiply:
        return a * b;
    case Term::Divide:
        return b != 0 ? a / b : 0;
    case Term::Min:
        return std::min(a, b);
    case Term::Max:
        return std::max(a, b);
    case Term::Less:
        return static_cast<float>(a < b);
    case Term::AtMost:
        return static_cast<float>(a <= b);
    case Term::Greater:
        return static_cast<float>(a > b);
    case Term::AtLeast:
        return static_cast<float>(a >= b);
    case Term::Equal:
        return static_cast<float>(a == b);
    case Term::And:
        return static_cast<float>(a != 0 && b != 0);
    default:
        return static_cast<float>(a != 0 || b != 0);
    }
}

/// Always finite.
inline float valueOf(const Condition& condition, const Descriptors& descriptors) {
    std::array<float, longestCondition> stack;
    stack[0] = 0;
    std::size_t size = 0;
    for (const Term& term : condition) {
        if (term.kind <= Term::Descriptor) {
            stack[size++] = term.kind == Term::Number ? term.value : descriptors[static_cast<std::size_t>(term.value)];
        } else {
            --size;
            stack[size - 1] = combine(term.kind, stack[size - 1], stack[size]);
        }
    }
    return std::isfinite(stack[0]) ? stack[0] : 0;
}

/// Gives a candidate `weight` points if its condition is at least `low` and less than `high`.
struct Rule {
    Condition condition;
    float low = 0;
    float high = 0;
    int weight = 0;

    [[nodiscard]] bool fires(const Descriptors& descriptors) const {
        const float value = valueOf(condition, descriptors);
        return value >= low && value < high;
    }
};

/// A bound that excludes nothing.
constexpr float unbounded = std::numeric_limits<float>::max();

} // namespace kestrel::detector
