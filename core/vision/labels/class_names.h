#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <ranges>
#include <string>
#include <vector>

namespace kestrel::vision {

constexpr std::string_view classNameRule =
    "one line of UTF-8 text, of at most 200 bytes, with no tab, and no space at either end";
bool isClassName(const std::string& name);

/// Less the spaces, tabs and line breaks at its ends.
std::string trimmed(std::string_view text);

/// With blank ones, so that they can be counted. A line may keep a carriage return.
inline auto linesOf(std::string_view text) {
    return std::views::split(text, text.contains('\n') ? '\n' : '\r') |
           std::views::transform([](auto line) { return std::string_view(line); });
}

/// Appends the names that `list` lacks.
void addNames(std::vector<std::string>& list, const std::vector<std::string>& names);

/// The file in which a set of labels names its classes, by number.
struct ClassList {
    /// Empty if there is none.
    std::filesystem::path file{};
    /// Null if there is none.
    std::shared_ptr<const std::vector<std::string>> names{};
    /// How many numbers follow each box in a set of poses; 0 if the list does not say.
    std::size_t poseNumbers = 0;
};

/// Finds class lists, and reads each once. Any thread may ask.
class ClassLists {
public:
    /// That of the folder, or else of the nearest one above. Throws InputError if it is faulty.
    const ClassList& of(const std::filesystem::path& folder);

private:
    std::recursive_mutex mutex_;
    /// With its fault, if it has one.
    std::map<std::string, std::pair<ClassList, std::string>> byFolder_;
};

/// As `classes.txt` holds them.
std::string classesText(const std::vector<std::string>& names);
/// As `data.yaml` holds them.
std::string classesYaml(const std::vector<std::string>& names);

} // namespace kestrel::vision
