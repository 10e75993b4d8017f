#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

namespace kestrel {

/// The numbers of a small matrix as people save one, row after row: between spaces, tabs, commas or semicolons, with
/// or without brackets, quotes and decimal commas, and among blank, comment and title lines. Throws InputError with
/// the line of anything else.
std::vector<double> parseNumberTable(std::string_view text, const std::filesystem::path& file);

} // namespace kestrel
