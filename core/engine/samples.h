#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kestrel {

/// An installed, read-only project.
struct Sample {
    std::string name;
    std::filesystem::path folder;
    /// The first line of its `about.txt`, and the rest.
    std::string title;
    std::string description;
    std::filesystem::path picture;
};

/// The samples in `../share/kestrel/projects`, seen from the running program, by name.
std::vector<Sample> installedSamples();

/// Throws InputError, with the names there are, if there is none.
Sample findSample(const std::string& name);

/// Makes `folder` a writable project like the sample. Throws InputError unless the folder is new or empty.
void copySample(const Sample& sample, const std::filesystem::path& folder);

} // namespace kestrel
