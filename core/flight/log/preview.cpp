#include "core/flight/log/preview.h"

#include "core/flight/log/clock.h"
#include "core/io/error.h"

#include <algorithm>

namespace kestrel::flight {

ImportPreview previewImport(const LogTable& table, const Settings& settings, const Context& context) {
    ImportPreview preview;
    try {
        preview.reading = proposeReadings(table, {}).front().reading;
        const std::vector<Proposal> proposals = proposeReadings(table, choicesOf(settings));
        preview.reading = proposals.front().reading;
        requireComplete(preview.reading, table.file);
        Interpretation result = interpret(std::array{&table}, proposals, settings, context);
        preview = {result.reading, result.checks.front(), std::move(result.objection)};
    } catch (const InputError& error) {
        // The page shows which file it is.
        preview.problem = error.what();
        if (const std::string& file = table.file.native(); preview.problem.starts_with(file)) {
            preview.problem.erase(0, file.size() + 2);
        }
    }
    return preview;
}

double rateOf(const Topic& topic) {
    const auto stamps = std::ranges::find(topic.columns, "timestamp", &Column::name);
    const double spacing = stamps == topic.columns.end() ? 0 : spacingOf(stamps->values);
    return spacing > 0 ? 1 / (spacing * secondsIn(TimeUnit::Microseconds)) : 0;
}

} // namespace kestrel::flight
