#pragma once

#include "core/engine/context.h"
#include "core/engine/settings.h"
#include "core/flight/log/flight.h"

#include <optional>

namespace kestrel::flight {

/// The `log.*` settings.
std::vector<SettingSpec> describeLogSettings();

enum class Severity : std::uint8_t {
    Note,
    Warning,
    /// The flight is not used.
    Fault,
};

/// One line of the health report.
struct Finding {
    Severity severity = Severity::Note;
    /// The flight's name; empty if it concerns them all.
    std::string flight;
    std::string text;
};

struct Logbook {
    /// On one clock and with the same channels. Those that cannot be used have no `usable` rows.
    std::vector<Flight> flights;
    std::vector<Finding> findings;
    /// How the longest flight in use was read, as `KEY=VALUE` for every column, unit and frame.
    Names resolved{};
};

/// Reads the logs in `paths`, which are files or folders, under the `log.*` settings. `period` is a fitted model's; by
/// default the logs decide. Throws InputError if a file is unreadable or ambiguous, if the settings contradict the
/// data, or if no flight can be used.
Logbook readLogbook(const Paths& paths, const Settings& settings, std::optional<double> period, const Context& context);

/// The same, but also if no flight can be used.
Logbook surveyLogs(const Paths& paths, const Settings& settings, std::optional<double> period, const Context& context);

/// Flights that are in no file, such as simulated ones, cut to `log.spans` and with a report on their controls. Throws
/// InputError if `log.spans` is malformed.
Logbook logbookOf(std::vector<Flight> flights, const Settings& settings, const Context& context = {});

/// One log to predict from. No state is checked against later ones, so these may be blank or wrong, and `usable` is
/// empty. `frame` is that of the model's own logs, and holds unless the settings name one. `resolved` is that of the
/// model's Logbook, and a file with those columns is read the same way; a standard log or a ULog without them is
/// north-east-down.
Flight readForPrediction(const std::filesystem::path& file, const Settings& settings, double period, Frame frame,
                         const Names& resolved = {}, const Context& context = {});

/// A world vector as a file in that frame writes it.
Eigen::Vector3d inFrame(Frame frame, const Eigen::Vector3d& northEastDown);

} // namespace kestrel::flight
