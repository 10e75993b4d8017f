#pragma once

#include "core/io/archive.h"
#include "core/vision/learning/patch_scores.h"

namespace kestrel::vision {

struct Sighted {
    detector::Box box;
    detector::Descriptors descriptors;
};

/// A training picture's candidates, described once, so that rules evolve without an image. They do not depend on the
/// labels, so a later run takes them over.
struct Sighting {
    std::uint64_t identity = 0;
    /// When its file was written.
    std::int64_t stamp = 0;
    cv::Size original{};
    /// The pixels of the scaled image.
    float pixels = 0;
    int fold = 0;

    Truth truth{};
    /// By class, then for the picture itself and a relit copy.
    std::vector<std::array<std::vector<Sighted>, 2>> candidates{};
};

/// One for each picture of the set, with its present labels. `earlier` gives the pictures their folds and, if `reuse`
/// says that they were sighted with this very model, their candidates.
std::vector<Sighting> sightAll(const detector::Model& model, const std::vector<BlindTrees>& blind,
                               const TrainingSet& set, const std::vector<Sighting>& earlier, bool reuse,
                               const Context& context);

void save(const Sighting& sighting, ArchiveWriter& out);
Sighting loadSighting(ArchiveReader& in, std::size_t classes);

} // namespace kestrel::vision
