#include "core/flight/export_report.h"

#include "core/flight/learnt.h"

#include <format>
#include <ranges>
#include <utility>

namespace kestrel::flight {

namespace {

/// The user's text, with nothing left that Markdown would act on.
std::string escaped(std::string_view text) {
    std::string result;
    for (const auto [index, character] : std::views::enumerate(text)) {
        // These begin a list or a rule, but only at the start of a line.
        const bool opensBlock = std::string_view("+-.)").contains(character) &&
                                std::cmp_equal(index, text.find_first_not_of(" \t0123456789"));
        result += opensBlock || std::string_view("\\`*_[]<>|&!#~$").contains(character) ? "\\" : "";
        result += character == '\n' || character == '\r' ? ' ' : character;
    }
    return result;
}

std::string errorTable(const Inspection& inspection, const Fit& fit) {
    std::string text =
        "| Model | Position, m | Velocity, m/s | Attitude, rad | Rates, rad/s |\n|---|---|---|---|---|\n";
    for (const auto& [name, model] : std::views::zip(inspection.models(), fit.models)) {
        text += "| " + name.label;
        for (int quantity = 0; quantity < 4; ++quantity) {
            text += " | ";
            if (quantitiesIn(fit.channels)[quantity] > 0) {
                text += model.validation.allFinite() ? std::format("{:.3g}", model.validation[quantity]) : "diverges";
            }
        }
        text += " |\n";
    }
    return text;
}

std::string coefficientTable(const CoefficientTable& table) {
    std::string text = "| | Meaning";
    for (const std::string& row : table.rows | std::views::take(output::dynamic)) {
        text += " | " + row;
    }
    text += " |\n|---|---|---|---|---|---|---|---|\n";
    for (const auto& [column, name] : std::views::enumerate(table.columns)) {
        text += std::format("| {} | {}", name, table.columnMeanings[column]);
        for (const double value : table.values.col(column).head<output::dynamic>()) {
            text += value == 0 ? " | " : std::format(" | {:.4g}", value);
        }
        text += " |\n";
    }
    return text;
}

} // namespace

std::string exportReport(const Model& model) {
    const Learnt learnt = learntOf(model);
    const Inspection inspection(model);
    std::string text =
        std::format("# Flight model\n\nFitted by Kestrel at {:.4g} Hz to these {}:\n\n", 1 / inspection.period(),
                    model.settings.get<Paths>("data").empty() ? "simulated flights" : "logs");
    for (const std::string& name : learnt.logs.training) {
        text += "- " + escaped(name) + "\n";
    }
    text += "\n## What the fit found\n\n";
    for (const std::string& line : inspection.summary()) {
        text += "- " + line + "\n";
    }
    text += std::format(
        "\n## Errors\n\nMean distances {} s ahead, open loop, on parts of those flights that were left out in "
        "turn. `kestrel eval` scores the test flights.\n\n{}",
        model.settings.real("horizon"), errorTable(inspection, learnt.fit));
    text += "\n## The causal model in a hover\n\nBody accelerations in m/s² and rad/s², forward-right-down, for a unit "
            "of each "
            "input. The controls are in the logs' units:";
    for (const auto& [index, name] : std::views::enumerate(learnt.logs.controlNames)) {
        text += std::format(" u{} is {}, with a mean of {:.6g}.", index + 1, escaped(name),
                            learnt.fit.basis().controlMean[index]);
    }
    return text + "\n\n" + coefficientTable(inspection.coefficients(static_cast<std::size_t>(Method::Causal), {}, 0));
}

} // namespace kestrel::flight
