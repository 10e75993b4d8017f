#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kestrel {

class Settings;

/// The one description of a metric, from which its column in the run and its curve on the dashboard come.
struct MetricSpec {
    std::string name;
    std::string label;
    /// Metrics with the same title share a plot.
    std::string plot;
    std::string unit{};
    /// The smoothed curve and the live figure are means over this many of the latest steps.
    int window = 1;
    /// A share from 0 to 1, shown as a percentage.
    bool fraction = false;
    bool logScale = false;
    /// Whether a run with these settings has it. Null if every run has.
    bool (*applies)(const Settings&) = nullptr;
};

struct MetricRow {
    /// Counts from 1.
    std::int64_t step = 0;
    /// Time spent stepping so far, without pauses.
    double seconds = 0;
    /// In the order of the study's metrics; NaN where the step has no value.
    std::vector<double> values;
};

struct LogEntry {
    /// Steps completed when it happened.
    std::int64_t step = 0;
    std::string text;
};

} // namespace kestrel
