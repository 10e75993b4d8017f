#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace kestrel::vision {

/// What the user's brush said of colours: by class and then by detector::ColorCode, whether it is of that class.
using ColorCorrections = std::map<std::string, std::map<std::uint16_t, bool>>;

/// From the project's folder of annotations; empty if it has none. Throws InputError.
ColorCorrections loadColorCorrections(const std::filesystem::path& annotations);
void saveColorCorrections(const ColorCorrections& corrections, const std::filesystem::path& annotations);

} // namespace kestrel::vision
