#pragma once

#include "core/engine/context.h"
#include "core/engine/metrics.h"
#include "core/engine/settings.h"
#include "core/io/archive.h"

#include <nlohmann/json_fwd.hpp>

#include <map>
#include <memory>

namespace kestrel {

/// A result as the command line prints it.
using Report = nlohmann::ordered_json;

/// Something to draw. Each study derives its own.
struct Snapshot {
    virtual ~Snapshot() = default;
    /// How long its recorded motion takes to play, which is what a step lasts at watching speed.
    double playSeconds = 0;
};

/// All that evaluation, prediction and the panels need of a learner.
struct Model {
    Settings settings;
    std::uint64_t seed = 0;
    std::int64_t step = 0;
    /// What Study::saveModel wrote.
    std::string parameters;
    /// Whether `data` was given in place of the run's own, so that evaluation scores all of it. Never stored.
    bool otherData = false;
};

struct StepResult {
    /// As MetricRow::values.
    std::vector<double> metrics;
    std::shared_ptr<const Snapshot> snapshot{};
    std::vector<std::string> log{};
};

/// A learner: blocking code that knows nothing of threads, files or windows.
class Study {
public:
    virtual ~Study() = default;

    /// Takes step `index`, counted from 0, under the current settings. It may throw Cancelled only while it has
    /// changed nothing. After any other exception the study is discarded.
    virtual StepResult step(std::int64_t index, const Settings& settings, const Context& context) = 0;

    virtual void saveCheckpoint(ArchiveWriter& out) const = 0;
    virtual void loadCheckpoint(ArchiveReader& in) = 0;
    virtual void saveModel(ArchiveWriter& out) const = 0;
};

/// An option of `kestrel predict`.
struct PredictOption {
    /// Without the dashes.
    std::string name;
    std::string valueName;
    std::string help;
};

struct PredictArguments {
    std::map<std::string, std::string, std::less<>> options;
    /// What follows RUN.
    Paths files{};
};

/// A form in which `kestrel export` writes a model.
struct ExportFormat {
    std::string name;
    /// For a file dialog, such as "detector.h".
    std::string fileName;
    std::function<std::string(const Model&)> write;
};

/// Everything that the runner, the command line and the generic panels know of a study.
struct StudyInfo {
    std::string name;
    /// What `steps` counts, in the plural.
    std::string stepName;
    /// Must hold the integer `steps`. A study that learns from files names them in the Paths setting `data`. Relative
    /// paths among the defaults start at the project's folder.
    std::vector<SettingSpec> settings;
    std::vector<MetricSpec> metrics;
    /// The figures of `evaluate` by which runs are compared, the weightiest first. Each is a path with dots, in which
    /// `*` stands for any one key. A report need not hold them all.
    std::vector<std::string> headlines{};
    /// Steps between stored models, early in a run.
    std::int64_t modelPeriod = 1;
    std::vector<PredictOption> predictOptions{};

    /// Runs the phases that come before the steps, such as loading and fitting, and reports each by name.
    std::function<std::unique_ptr<Study>(const Settings&, std::uint64_t seed, const Context&)> create;
    /// Shows a model at work, without a learner, and every model of a run on the same scene. Without it a new run has
    /// no model, and reads no data, until it trains.
    std::function<std::shared_ptr<const Snapshot>(const Model&, const Context&)> preview{};
    /// Scores a model on what training never saw.
    std::function<Report(const Model&, const Context&)> evaluate;
    /// Applies a model to the user's data. A `message` in the report is a remark for the user.
    std::function<Report(const Model&, const PredictArguments&, const Context&)> predict{};
    std::vector<ExportFormat> exports{};
    /// For `kestrel labels convert`, in the one study that has labels: writes those of its data in a format, to a
    /// folder.
    std::function<Report(const Settings&, const std::string&, const std::filesystem::path&, const Context&)>
        convertLabels{};
    /// Those that its runs may load; see core/io/module.h.
    std::vector<std::string> modules{};
};

using Studies = std::span<const StudyInfo* const>;

} // namespace kestrel
