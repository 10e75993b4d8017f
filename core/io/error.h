#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>

namespace kestrel {

/// Something that the user gave is wrong. The message says what, where and how to mend it.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;

    InputError(const std::filesystem::path& file, const std::string& cause)
        : std::runtime_error(file.string() + ": " + cause) {}

    /// `line` counts from 1.
    InputError(const std::filesystem::path& file, std::size_t line, const std::string& cause)
        : std::runtime_error(file.string() + ", line " + std::to_string(line) + ": " + cause) {}
};

} // namespace kestrel
