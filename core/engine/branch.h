#pragma once

#include "core/engine/run_store.h"

namespace kestrel {

/// A new run that is the same as an earlier one up to a step.
struct Branch {
    const StudyInfo* study = nullptr;
    std::filesystem::path parent;
    /// Without one it repeats the parent from its start, with all the changes that were made to it.
    std::optional<std::int64_t> step{};
    /// The live settings that differ from that step on.
    std::map<std::string, SettingValue> settings{};
    /// A new or empty folder. By default, the next number beside the parent if that lies in a `runs/`, or else in the
    /// `runs/` beside it.
    std::filesystem::path out{};
};

/// Stores the parent's history up to its last checkpoint before the step, and the changes from there on, so that
/// training the new run brings it to the parent's state. Throws InputError, and then has stored nothing.
std::filesystem::path createBranch(const Branch& branch, const Context& context = {});

} // namespace kestrel
