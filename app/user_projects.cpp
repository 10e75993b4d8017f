#include "app/user_projects.h"

#include "core/engine/project.h"
#include "core/engine/samples.h"
#include "core/io/error.h"

#include <QStandardPaths>

#include <algorithm>
#include <array>
#include <format>

namespace kestrel {

namespace fs = std::filesystem;

namespace {

fs::path projectsFolder() {
    return fs::path(QStandardPaths::writableLocation(QStandardPaths::DocumentsLocation).toStdString()) / "Kestrel";
}

bool learnsFrom(const fs::path& folder, const StudyInfo& study, const Paths& data) {
    try {
        return std::ranges::is_permutation(loadProject(folder, std::array{&study}).settings.get<Paths>("data"), data,
                                           [](const fs::path& one, const fs::path& other) {
                                               std::error_code missing;
                                               return fs::equivalent(one, other, missing);
                                           });
    } catch (const InputError&) {
        return false;
    }
}

/// Never a sample's name, which belongs to the sample's working copy.
fs::path freshFolder(const std::string& name) {
    const std::vector<Sample> samples = installedSamples();
    fs::path folder = projectsFolder() / name;
    for (int number = 2;
         fs::exists(folder) || std::ranges::contains(samples, folder.filename().string(), &Sample::name); ++number) {
        folder = projectsFolder() / std::format("{}-{}", name, number);
    }
    return folder;
}

} // namespace

fs::path workingCopy(const std::string& sample) {
    const Sample original = findSample(sample);
    fs::path folder = projectsFolder() / original.name;
    if (!isProject(folder)) {
        copySample(original, folder);
    }
    return folder;
}

DataProject projectForData(const StudyPlugin& plugin, Paths data, const Context& context) {
    for (fs::path& path : data) {
        path = fs::absolute(path).lexically_normal();
        path = path.has_filename() ? path : path.parent_path();
    }
    std::error_code noneYet;
    for (const fs::path& folder : fs::directory_iterator(projectsFolder(), noneYet)) {
        if (learnsFrom(folder, *plugin.study, data)) {
            return {folder};
        }
    }
    const bool train = plugin.trainable(data, context);
    const fs::path& first = data.front();
    const fs::path folder = freshFolder(fs::is_directory(first) ? first.filename() : first.stem());
    copySample(findSample(plugin.sample), folder);
    saveSetting(loadProject(folder, std::array{plugin.study}), "data", data);
    return {folder, train};
}

} // namespace kestrel
