#include "core/engine/run_store.h"

#include "core/engine/data_record.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view setTo = " set to ";

Checkpoint readState(const fs::path& file, Format format, const StudyInfo* study) {
    const std::string payload = readArchive(file, format);
    ArchiveReader in(payload, file);
    const auto step = in.get<std::int64_t>();
    in.require(step >= 0);
    Settings settings = parseProject(std::string(in.getBytes()), file, std::array{study}).settings;
    return {std::move(settings), step, std::string(in.getBytes())};
}

std::optional<SettingChange> changeIn(const StudyInfo& study, std::int64_t step, std::string_view text,
                                      std::string_view separator) {
    const auto end = text.find(separator);
    const std::string name(text.substr(0, end));
    if (const auto spec = std::ranges::find(study.settings, name, &SettingSpec::name);
        end == std::string_view::npos || spec == study.settings.end() || !spec->live) {
        return std::nullopt;
    }
    try {
        Settings settings(study.settings);
        settings.assign(std::format("{}={}", name, text.substr(end + separator.size())));
        return SettingChange{step, name, settings.value(name)};
    } catch (const InputError&) {
        return std::nullopt;
    }
}

void readFrom(std::size_t* position, const fs::path& file, Format format, const Journal::Visit& visit) {
    const std::size_t end = Journal::read(file, format, visit, position != nullptr ? *position : 0);
    if (position != nullptr) {
        *position = end;
    }
}

} // namespace

bool isRun(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / "run.yaml", ignored);
}

std::vector<fs::path> listRuns(const fs::path& projectFolder) {
    std::vector<fs::path> runs;
    std::error_code noRunsYet;
    for (const fs::path& folder : fs::directory_iterator(projectFolder / "runs", noRunsYet)) {
        if (isRun(folder)) {
            runs.push_back(folder);
        }
    }
    std::ranges::sort(runs);
    return runs;
}

fs::path claimNumberedFolder(const fs::path& parent) {
    if (fs::is_symlink(parent) && isProject(parent.parent_path())) {
        throw InputError(parent, "is a link, and a project writes only inside its own folder; replace it with a "
                                 "folder, or name the place with --out");
    }
    int number = 1;
    const auto create = [](const fs::path& folder) {
        std::error_code error;
        const bool made = fs::create_directories(folder, error);
        return error ? throw InputError(folder, "cannot be created: " + error.message()) : made;
    };
    create(parent);
    for (const fs::path& folder : fs::directory_iterator(parent)) {
        number = std::max(number, parseNumber<std::uint16_t>(folder.filename().string()).value_or(0) + 1);
    }
    while (!create(parent / std::format("{:04}", number))) {
        ++number;
    }
    return parent / std::format("{:04}", number);
}

std::string describe(const SettingChange& change) {
    return std::format("{}{}{}", change.name, setTo, toYaml(change.value));
}

Settings settingsAt(Settings settings, std::span<const SettingChange> changes, std::int64_t step) {
    for (const SettingChange& change : changes) {
        if (change.step <= step) {
            settings.set(change.name, change.value);
        }
    }
    return settings;
}

RunReader::RunReader(const fs::path& folder, Studies studies)
    : project_(isRun(folder) ? parseProject(readText(folder / "run.yaml", mebibyte), folder / "run.yaml", studies)
                             : throw InputError(folder, "is not a run, since it has no run.yaml; `kestrel train` makes "
                                                        "runs, in a project's runs/ folder")),
      files_{project_.folder} {}

std::vector<MetricRow> RunReader::metrics(std::size_t* position) const {
    std::vector<MetricRow> rows;
    std::size_t narrowest = 2;
    readFrom(position, files_.metrics, metricsFormat, [&](std::int64_t step, std::string_view fields) {
        // A study's newer metrics come last, and rows from before them have no value there.
        MetricRow row{step, 0, std::vector(project_.study->metrics.size(), std::numeric_limits<double>::quiet_NaN())};
        std::size_t width = 0;
        for (const auto field : std::views::split(fields.substr(0, fields.find('\r')), '\t')) {
            const auto value = parseNumber<double>(std::string_view(field));
            if (!value || width > row.values.size()) {
                return false;
            }
            (width == 0 ? row.seconds : row.values[width - 1]) = *value;
            ++width;
        }
        if (width < std::exchange(narrowest, width)) {
            return false;
        }
        rows.push_back(std::move(row));
        return true;
    });
    return rows;
}

std::vector<LogEntry> RunReader::log(std::size_t* position) const {
    std::vector<LogEntry> entries;
    readFrom(position, files_.log, logFormat, [&](std::int64_t step, std::string_view quoted) {
        const auto text = nlohmann::json::parse(quoted, nullptr, false);
        if (text.is_string()) {
            entries.push_back({step, text.get<std::string>()});
        }
        return text.is_string();
    });
    return entries;
}

std::vector<SettingChange> RunReader::changes() const {
    std::vector<SettingChange> changes;
    const auto add = [&](std::int64_t step, std::string_view text, std::string_view separator) {
        const auto change = changeIn(*project_.study, step, text, separator);
        if (change) {
            changes.push_back(*change);
        }
        return change.has_value();
    };
    if (fs::exists(files_.changes)) {
        Journal::read(files_.changes, changesFormat,
                      [&](std::int64_t step, std::string_view fields) { return add(step, fields, "\t"); });
    } else {
        // A run without that file has its changes in the log alone.
        for (const LogEntry& entry : log()) {
            add(entry.step, entry.text, setTo);
        }
    }
    std::ranges::stable_sort(changes, {}, &SettingChange::step);
    return changes;
}

Model RunReader::model(std::int64_t step) const {
    const auto steps = modelSteps();
    if (steps.empty()) {
        throw InputError(files_.models.folder, "holds no model; copy the whole of the run's folder");
    }
    const std::int64_t nearest = std::ranges::min(steps, {}, [&](std::int64_t at) { return std::abs(step - at); });
    Checkpoint stored = readState(files_.models.file(nearest), modelFormat, project_.study);
    return {std::move(stored.settings), project_.seed, stored.step, std::move(stored.state)};
}

std::optional<Checkpoint> RunReader::checkpoint() const {
    return fs::exists(files_.checkpoint) ? std::optional(readState(files_.checkpoint, checkpointFormat, project_.study))
                                         : std::nullopt;
}

void RunReader::checkData(const Context& context) const {
    if (project_.settings.has("data")) {
        kestrel::checkData(project_.settings, files_.data, context);
    }
}

} // namespace kestrel
