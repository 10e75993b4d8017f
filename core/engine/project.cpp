#include "core/engine/project.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"
#include "core/io/yaml_file.h"

#include <algorithm>
#include <array>
#include <format>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

constexpr Format projectFormat{"project"};
constexpr std::string_view projectFile = "project.yaml";

struct Entry {
    YAML::Node value;
    /// Of its key.
    std::size_t line = 0;
    std::size_t position = 0;
};
using Entries = std::map<std::string, Entry>;

/// Groups may be nested or written with dots.
void flatten(const YAML::Node& group, const std::string& prefix, const fs::path& file, Entries& entries) {
    for (const auto& child : group) {
        const std::string name = prefix + lowerCase(child.first.Scalar());
        // No setting has so long a name, so it is refused as unknown.
        if (child.second.IsMap() && name.size() < 100) {
            flatten(child.second, name + ".", file, entries);
        } else if (!entries.try_emplace(name, child.second, lineOf(child.first), child.first.Mark().pos).second) {
            throw InputError(file, lineOf(child.first), "'" + name + "' is given twice; keep one");
        }
    }
}

Entry take(Entries& entries, const std::string& name, const fs::path& file) {
    const auto entry = entries.extract(name);
    if (!entry) {
        throw InputError(file, std::format("has no '{}'; a project begins with format, study and seed", name));
    }
    return entry.mapped();
}

template <class Number>
Number takeNumber(Entries& entries, const std::string& name, const fs::path& file) {
    const Entry entry = take(entries, name, file);
    const auto number = parseNumber<Number>(entry.value.Scalar());
    if (!number) {
        throw InputError(file, entry.line, name + " must be a whole number, 0 or more");
    }
    return *number;
}

const StudyInfo& takeStudy(Entries& entries, Studies studies, const fs::path& file) {
    const Entry entry = take(entries, "study", file);
    std::vector<std::string> names;
    for (const StudyInfo* study : studies) {
        if (study->name == lowerCase(entry.value.Scalar())) {
            return *study;
        }
        names.push_back(study->name);
    }
    throw InputError(
        file, entry.line,
        std::format("there is no study '{:.80}'; use one of: {}", entry.value.Scalar(), join(names, ", ")));
}

} // namespace

bool isProject(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / projectFile, ignored);
}

Project loadProject(const fs::path& folder, Studies studies) {
    return parseProject(readText(folder / projectFile, mebibyte), folder / projectFile, studies);
}

Project saveSetting(const Project& project, const std::string& name, const SettingValue& value) {
    const fs::path file = project.folder / projectFile;
    const std::array studies{project.study};
    std::string text = readText(file, mebibyte);
    Project wanted = parseProject(text, file, studies);
    if (name == "seed") {
        wanted.seed = static_cast<std::uint64_t>(std::get<std::int64_t>(value));
    } else {
        wanted.settings.set(name, value);
    }
    SettingValue written = value;
    if (auto* paths = std::get_if<Paths>(&written)) {
        for (fs::path& path : *paths) {
            path = path.lexically_proximate(project.folder);
        }
    }

    Entries entries;
    flatten(parseYaml(text, file), "", file, entries);
    const auto entry = entries.find(name);
    if (entry == entries.end()) {
        text += std::format("{}{}: {}\n", text.ends_with('\n') ? "" : "\n", name, toYaml(written));
    } else {
        const std::size_t start = text.find(':', entry->second.position) + 1;
        const std::size_t end = std::min({text.find_first_of("\r\n", start), text.find(" #", start), text.size()});
        text.replace(start, end - start, " " + toYaml(written));
    }
    const auto readsAsWanted = [&] {
        try {
            const Project stored = parseProject(text, file, studies);
            return stored.seed == wanted.seed && stored.settings == wanted.settings;
        } catch (const InputError&) {
            return false;
        }
    };
    if (!readsAsWanted()) {
        throw InputError(file, name + " does not have a line to itself here, so change it in the file");
    }
    writeAtomically(file, text);
    return wanted;
}

Project parseProject(const std::string& text, const fs::path& file, Studies studies) {
    const YAML::Node root = parseYaml(text, file);
    Entries entries;
    if (root.IsMap()) {
        flatten(root, "", file, entries);
    }
    projectFormat.checkVersion(takeNumber<std::uint32_t>(entries, "format", file), file);
    const StudyInfo& study = takeStudy(entries, studies, file);
    Project project{.study = &study,
                    .seed = entries.contains("seed") ? takeNumber<std::uint64_t>(entries, "seed", file) : 1,
                    .settings = Settings(study.settings),
                    .folder = fs::absolute(file).lexically_normal().parent_path()};
    for (const SettingSpec& spec : study.settings) {
        if (spec.type == SettingType::Paths) {
            project.settings.setFromYaml(spec.name, YAML::Load(toYaml(spec.defaultValue)), project.folder);
        }
    }
    for (const auto& [name, entry] : entries) {
        const bool emptyGroup =
            entry.value.IsNull() && std::ranges::any_of(study.settings, [&](const SettingSpec& spec) {
                return spec.name.starts_with(name + ".");
            });
        try {
            if (!emptyGroup) {
                project.settings.setFromYaml(name, entry.value, project.folder);
            }
        } catch (const InputError& error) {
            throw InputError(file, entry.line, error.what());
        }
    }
    return project;
}

std::string formatProject(const Project& project) {
    std::string text =
        std::format("format: {}\nstudy: {}\nseed: {}\n", projectFormat.version, project.study->name, project.seed);
    for (const SettingSpec& spec : project.settings.specs()) {
        text += std::format("{}: {}\n", spec.name, toYaml(project.settings.value(spec.name)));
    }
    return text;
}

} // namespace kestrel
