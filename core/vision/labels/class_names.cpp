#include "core/vision/labels/class_names.h"

#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"
#include "core/io/yaml_file.h"
#include "core/vision/labels/json_file.h"
#include "core/vision/labels/label_file.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <unordered_set>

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

/// From `kpt_shape`, the number of key points and of numbers for each.
std::size_t poseNumbersIn(const YAML::Node& root, const fs::path& file) {
    if (!root.IsMap() || !root["kpt_shape"]) {
        return 0;
    }
    const YAML::Node shape = root["kpt_shape"];
    const auto number = [&](std::size_t index) -> std::size_t {
        return shape.IsSequence() && shape.size() == 2 ? parseNumber<std::uint16_t>(shape[index].Scalar()).value_or(0)
                                                       : 0;
    };
    if (number(0) == 0 || number(1) < 2 || number(1) > 3) {
        throw InputError(file, lineOf(shape),
                         "kpt_shape must give the number of key points and then 2 or 3, as in [17, 3]");
    }
    return number(0) * number(1);
}

std::vector<std::string> namesInYaml(const YAML::Node& root, const fs::path& file) {
    if (!root.IsMap() || !root["names"]) {
        return {};
    }
    const YAML::Node list = root["names"];
    if (!list.IsMap() && !list.IsSequence()) {
        throw InputError(file, lineOf(list), "names must list the classes, as in [ball, robot]");
    }
    std::vector<std::string> names;
    for (std::size_t number = 0; number < std::min(list.size(), mostClasses + 1); ++number) {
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
        std::vector<std::string> names;
        if (name.contains(".y")) {
            const YAML::Node root = readYaml(file);
            names = namesInYaml(root, file);
            list.poseNumbers = std::max(list.poseNumbers, poseNumbersIn(root, file));
        } else {
            names = namesInText(file);
        }
        if (names.size() > mostClasses) {
            throw InputError(file, std::format("is past the limit of {} classes", mostClasses));
        }
        if (!names.empty() && !list.names) {
            list.file = file;
            list.names = std::make_shared<const std::vector<std::string>>(std::move(names));
        } else if (!names.empty() && names != *list.names) {
            throw InputError(file, std::format("lists other classes than {} beside it; mend or remove one of them",
                                               list.file.filename().string()));
        }
    }
    return list;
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

void addNames(std::vector<std::string>& list, const std::vector<std::string>& names) {
    std::unordered_set<std::string> known(list.begin(), list.end());
    std::ranges::copy_if(names, std::back_inserter(list),
                         [&](const std::string& name) { return known.insert(name).second; });
}

const ClassList& ClassLists::of(const fs::path& folder) {
    const std::scoped_lock lock(mutex_);
    const auto [known, isNew] = byFolder_.try_emplace(folder.native());
    auto& [list, fault] = known->second;
    try {
        if (isNew) {
            list = listIn(folder);
            if (!list.names && folder.has_relative_path()) {
                const ClassList& above = of(folder.parent_path());
                list = {above.file, above.names, list.poseNumbers > 0 ? list.poseNumbers : above.poseNumbers};
            }
        }
    } catch (const InputError& error) {
        fault = error.what();
    }
    if (!fault.empty()) {
        throw InputError(fault);
    }
    return list;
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
