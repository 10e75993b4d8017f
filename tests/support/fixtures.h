#pragma once

#include "core/io/prefix.h"
#include "tests/support/support.h"

#include <array>

namespace kestrel::test {

/// The stored projects that have a run, `runs/0001`. Each takes a step in a moment.
constexpr std::array fixtureProjects{"grasp", "vision", "flight", "khepera", "gantry"};

/// Copies a project of tests/fixtures, as format 1 stored it, and returns the copy.
inline std::filesystem::path copyFixture(const std::string& name, const Scratch& scratch) {
    std::filesystem::copy(programPrefix() / "../tests/fixtures/format-1" / name, scratch / name,
                          std::filesystem::copy_options::recursive);
    return scratch / name;
}

} // namespace kestrel::test
