#pragma once

#include "core/engine/context.h"
#include "core/flight/log/checks.h"
#include "core/flight/log/proposal.h"

namespace kestrel::flight {

/// How some files with the same columns are read, and what their data says to that.
struct Interpretation {
    Reading reading;
    /// For each file. One that contradicts the reading is not to be used.
    std::vector<Checks> checks;
    /// Why the reading cannot stand for any of them, with the settings that would mend it. Empty if it can.
    std::string objection{};
    /// The file that the objection is about.
    std::size_t culprit = 0;
};

/// Chooses the proposal that the data bears out, and the frame. Throws InputError if a file cannot be read that way.
Interpretation interpret(std::span<const LogTable* const> tables, std::span<const Proposal> proposals,
                         const Settings& settings, const Context& context);

/// What to say of two readings with other columns, between which nothing decides.
std::string describeAmbiguity(const Reading& one, const Reading& other);

} // namespace kestrel::flight
