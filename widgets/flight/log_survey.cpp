#include "widgets/flight/log_survey.h"

#include "core/flight/learnt.h"
#include "widgets/flight/freeing.h"

#include <algorithm>

namespace kestrel::flight {

std::shared_ptr<const LogSurvey> surveyProject(const Settings& settings, std::uint64_t seed, const Context& context) {
    auto survey = std::make_shared<LogSurvey>();
    const auto& paths = settings.get<Paths>("data");
    survey->simulated = paths.empty();
    try {
        survey->files = findLogs(paths);
        survey->logbook = survey->simulated ? projectLogs(settings, seed, std::nullopt, context)
                                            : surveyLogs(paths, settings, std::nullopt, context);
    } catch (const std::runtime_error& error) {
        survey->problem = error.what();
    }
    if (survey->files.empty()) {
        // One of them is missing, and has to be listed to be removed.
        for (const auto& path : paths) {
            survey->files.push_back({path, path.filename().string()});
        }
    }
    return freedInBackground(std::move(survey));
}

bool haveSameLogs(const Settings& one, const Settings& other) {
    return std::ranges::all_of(one.specs(), [&](const SettingSpec& spec) {
        const bool matters =
            spec.name == "data" || spec.name.starts_with("log.") || spec.name.starts_with("simulator.");
        return !matters || one.value(spec.name) == other.value(spec.name);
    });
}

} // namespace kestrel::flight
