#pragma once

#include <yaml-cpp/yaml.h>

#include <filesystem>
#include <string>

namespace kestrel {

/// Parses YAML, or JSON, that came from `file`. Throws InputError with the line on a syntax error, a repeated key,
/// more than 32 levels of nesting, or more than 100,000 values once aliases are expanded.
YAML::Node parseYaml(const std::string& text, const std::filesystem::path& file);

/// Reads and parses a file of at most 1 MiB.
YAML::Node readYaml(const std::filesystem::path& file);

/// Counts from 1.
std::size_t lineOf(const YAML::Node& node);

} // namespace kestrel
