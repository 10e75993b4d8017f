#include "core/vision/labels/class_names.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"
#include "core/io/yaml_file.h"
#include "core/vision/labels/json_file.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::vision {

namespace fs = std::filesystem;

namespace {

std::string checkedName(std::string_view text, const fs::path& file, std::size_t line) {
    std::string name = trimmed(text);
    if (!isClassName(name)) {
        throw InputError(file, line, std::format("needs a class name: {}", classNameRule));
    }
    return name;
}

/// A blank line among the names is refused, since tools disagree on whether it takes a number.
std::vector<std::string> namesInText(const fs::path& file) {
    std::string text = readText(file, mebibyte);
    text.erase(text.find_last_not_of(" \t\r\n") + 1);
    std::vector<std::string> names;
    for (const std::string_view line : linesOf(text)) {
        names.push_back(checkedName(line, file, names.size() + 1));
    }
    return names;
}

std::vector<std::string> namesInYaml(const fs::path& file) {
    const YAML::Node root = readYaml(file);
    if (!root.IsMap() || !root["names"]) {
        return {};
    }
    const YAML::Node list = root["names"];
    if (!list.IsMap() && !list.IsSequence()) {
        throw InputError(file, lineOf(list), "names must list the classes, as in [ball, robot]");
    }
    std::vector<std::string> names;
    for (std::size_t number = 0; number < list.size(); ++number) {
        const YAML::Node name = list[number];
        if (!name) {
            throw InputError(file, lineOf(list), std::format("names has no class {}; they count from 0", number));
        }
        names.push_back(checkedName(name.Scalar(), file, lineOf(name)));
    }
    return names;
}

ClassList listIn(const fs::path& folder) {
    ClassList list;
    for (const std::string_view name :
         {"obj.names", "classes.names", "classes.txt", "data.yaml", "data.yml", "dataset.yaml"}) {
        const fs::path file = folder / name;
        if (std::error_code absent; !fs::is_regular_file(file, absent)) {
            continue;
        }
        auto names = name.contains(".y") ? namesInYaml(file) : namesInText(file);
        if (list.names.empty()) {
            list = {file, std::move(names)};
        } else if (!names.empty() && names != list.names) {
            throw InputError(file, std::format("lists other classes than {} beside it; mend or remove one of them",
                                               list.file.filename().string()));
        }
    }
    return list.names.empty() ? ClassList{} : list;
}

} // namespace

bool isClassName(const std::string& name) {
    const auto control = [](unsigned char letter) { return letter < ' '; };
    return !name.empty() && name.size() <= 200 && name == trimmed(name) && std::ranges::none_of(name, control) &&
           isUtf8(name);
}

std::string trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return std::string(text.substr(0, text.find_last_not_of(blanks) + 1));
}

std::vector<std::string_view> linesOf(std::string_view text) {
    return std::views::split(text, text.contains('\n') ? '\n' : '\r') |
           std::views::transform([](auto line) { return std::string_view(line); }) | std::ranges::to<std::vector>();
}

void addNames(std::vector<std::string>& list, const std::vector<std::string>& names) {
    if (list == names) {
        return;
    }
    for (const std::string& name : names) {
        if (!std::ranges::contains(list, name)) {
            list.push_back(name);
        }
    }
}

const ClassList& ClassLists::of(const fs::path& folder) {
    const std::scoped_lock lock(mutex_);
    if (const auto known = byFolder_.find(folder); known != byFolder_.end()) {
        return known->second;
    }
    ClassList list = listIn(folder);
    if (list.names.empty() && folder.has_relative_path()) {
        list = of(folder.parent_path());
    }
    return byFolder_[folder] = std::move(list);
}

std::string classesText(const std::vector<std::string>& names) {
    return join(names, "\n") + "\n";
}

std::string classesYaml(const std::vector<std::string>& names) {
    YAML::Emitter out;
    out << YAML::BeginMap << "names" << YAML::BeginMap;
    for (const auto [number, name] : std::views::enumerate(names)) {
        out << number << YAML::DoubleQuoted << name;
    }
    out << YAML::EndMap << YAML::EndMap << YAML::Newline;
    return out.c_str();
}

} // namespace kestrel::vision
