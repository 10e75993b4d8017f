#pragma once

#include "core/vision/learning/recognizer.h"
#include "core/vision/learning/sightings.h"

namespace kestrel::vision {

/// All that is learnt before the rules, and does not change while they evolve.
struct Groundwork {
    /// Without rules.
    Recognizer recognizer;
    /// How many pictures it was learnt from.
    std::size_t groundedOn = 0;
    /// Its tables before the user's corrections.
    std::vector<detector::ColorTable> learntTables{};
    std::vector<BlindTrees> blind{};
    std::vector<Sighting> sightings{};
    /// The data of earlier venues, which is learnt from too.
    std::vector<DatasetSpec> earlier{};
};

/// Reads the data and learns colours, boxes and patch scores, or takes them from the run in `start.from`. Throws
/// InputError if there is nothing to learn from, and Cancelled.
Groundwork layGroundwork(const Settings& settings, std::uint64_t seed, const Context& context);

void save(const Groundwork& groundwork, ArchiveWriter& out);
Groundwork loadGroundwork(ArchiveReader& in);

} // namespace kestrel::vision
