#include "core/flight/model/structure.h"

#include "core/io/error.h"
#include "core/io/text.h"

#include <fnmatch.h>

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::flight {

namespace {

bool whole(const std::array<bool, 3>& channels) {
    return std::ranges::all_of(channels, std::identity());
}

std::vector<int> matching(std::string_view pattern, const std::vector<Term>& terms, const std::string& rule) {
    std::vector<int> found;
    for (const auto& [index, term] : std::views::enumerate(terms)) {
        if (fnmatch(std::string(pattern).c_str(), term.name.c_str(), 0) == 0) {
            found.push_back(static_cast<int>(index));
        }
    }
    if (found.empty()) {
        const auto names = terms | std::views::transform(&Term::name) | std::ranges::to<Names>();
        throw InputError(std::format("model.structure: '{:.80}' names '{:.40}', which is none of: {}", rule, pattern,
                                     join(names, ", ")));
    }
    return found;
}

void apply(const std::string& rule, const std::vector<Term>& columns, Structure& structure) {
    const std::string text = lowerCase(rule);
    const auto words = split(text, " \t=");
    const auto value = words.size() != 3                          ? std::nullopt
                       : words[2] == "zero" || words[2] == "free" ? 0.0
                                                                  : parseNumber<double>(words[2]);
    if (!value || !std::isfinite(*value)) {
        throw InputError(std::format(
            "model.structure: '{:.80}' must be a row, a column, and free, zero or a number, as in 'dp u2 = zero'",
            rule));
    }
    for (const int row : matching(words[0], outputTerms(), rule)) {
        for (const int column : matching(words[1], columns, rule)) {
            structure.free(row, column) = words[2] == "free";
            structure.fixed(row, column) = static_cast<float>(*value * columns[column].scale);
        }
    }
}

} // namespace

std::vector<int> Structure::freeIn(int row) const {
    return std::views::iota(0, static_cast<int>(free.cols())) |
           std::views::filter([&](int column) { return free(row, column); }) | std::ranges::to<std::vector>();
}

Structure Structure::withoutHidden() const {
    Structure structure = *this;
    structure.free.rightCols(free.cols() - feature::hidden).setConstant(false);
    structure.fixed.rightCols(free.cols() - feature::hidden).setZero();
    return structure;
}

Structure noPriors(const Basis& basis) {
    return {decltype(Structure::free)::Constant(output::count, basis.width(), true),
            Coefficients::Zero(output::count, basis.width())};
}

Structure structureOf(const Basis& basis, const Channels& channels, const Names& rules) {
    Structure structure = noPriors(basis);
    const bool attitude = channels.tilt && channels.heading;
    if (whole(channels.position) && whole(channels.velocity)) {
        structure.free.middleRows<3>(output::displacement).setConstant(false);
        structure.fixed.block<3, 3>(output::displacement, feature::velocity).setIdentity();
    }
    if (channels.position == std::array{false, false, false}) {
        structure.free.middleRows<3>(output::displacement).setConstant(false);
    }
    if (attitude && whole(channels.rates)) {
        structure.free.middleRows<3>(output::rotation).setConstant(false);
        structure.fixed.block<3, 3>(output::rotation, feature::rates).setIdentity();
    }
    if (attitude && whole(channels.velocity)) {
        structure.free.block<output::dynamic, 3>(0, feature::down).setConstant(false);
        structure.fixed.block<3, 3>(output::acceleration, feature::down).diagonal().setConstant(gravity);
    }
    const std::vector<Term> columns = featureTerms(basis);
    for (const std::string& rule : rules) {
        apply(rule, columns, structure);
    }
    return structure;
}

std::vector<Term> outputTerms() {
    return {{"du", "forward acceleration"}, {"dv", "rightward acceleration"}, {"dw", "downward acceleration"},
            {"dp", "roll acceleration"},    {"dq", "pitch acceleration"},     {"dr", "yaw acceleration"},
            {"dx", "forward motion"},       {"dy", "rightward motion"},       {"dz", "downward motion"},
            {"droll", "rolling"},           {"dpitch", "pitching"},           {"dyaw", "yawing"}};
}

std::vector<Term> featureTerms(const Basis& basis) {
    std::vector<Term> terms{{"u", "forward velocity"},
                            {"v", "rightward velocity"},
                            {"w", "downward velocity"},
                            {"p", "roll rate"},
                            {"q", "pitch rate"},
                            {"r", "yaw rate"},
                            {"gx", "forward share of gravity"},
                            {"gy", "rightward share of gravity"},
                            {"gz", "downward share of gravity"}};
    for (int control = 0; control < 4; ++control) {
        terms.push_back({std::format("u{}", control + 1), std::format("control {} less its mean", control + 1),
                         basis.controlSpread[control]});
    }
    terms.push_back({"one", "a constant"});
    for (const auto& [index, timeConstant] : std::views::enumerate(basis.timeConstants)) {
        for (int copy = 0; copy < feature::perHidden; ++copy) {
            const Term input = terms[copy < 4 ? feature::controls + copy : feature::rates + copy - 4];
            terms.push_back({std::format("{}.{}", input.name, index + 1),
                             std::format("{}, delayed by {:.2g} s", input.meaning, timeConstant), input.scale});
        }
    }
    return terms;
}

} // namespace kestrel::flight
