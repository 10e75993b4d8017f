#pragma once

#include "core/engine/study.h"

namespace kestrel {

/// A report for people: a line for each value, named by its path, and a table for each list of records.
std::string formatTable(const Report& report);

} // namespace kestrel
