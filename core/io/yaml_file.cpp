#include "core/io/yaml_file.h"

#include "core/io/error.h"
#include "core/io/file.h"

#include <set>

namespace kestrel {

namespace {

void check(const YAML::Node& node, const std::filesystem::path& file, int depth, int& values) {
    if (depth > 32 || ++values > 100'000) {
        throw InputError(file, lineOf(node), "is past the limit of 32 levels of nesting and 100,000 values");
    }
    std::set<std::string> keys;
    for (const auto& child : node) {
        if (node.IsMap() && !keys.insert(child.first.Scalar()).second) {
            throw InputError(file, lineOf(child.first), "'" + child.first.Scalar() + "' is given twice; keep one");
        }
        check(node.IsMap() ? child.second : static_cast<const YAML::Node&>(child), file, depth + 1, values);
    }
}

} // namespace

YAML::Node parseYaml(const std::string& text, const std::filesystem::path& file) {
    try {
        const YAML::Node root = YAML::Load(text);
        int values = 0;
        check(root, file, 0, values);
        return root;
    } catch (const YAML::Exception& error) {
        throw InputError(file, static_cast<std::size_t>(error.mark.line) + 1, error.msg);
    }
}

YAML::Node readYaml(const std::filesystem::path& file) {
    return parseYaml(readText(file, mebibyte), file);
}

std::size_t lineOf(const YAML::Node& node) {
    return static_cast<std::size_t>(node.Mark().line) + 1;
}

} // namespace kestrel
