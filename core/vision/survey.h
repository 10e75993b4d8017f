#pragma once

#include "core/engine/context.h"
#include "core/vision/labels/dataset.h"
#include "core/vision/learning/matching.h"

namespace kestrel::detector {
struct Model;
}

namespace kestrel::vision {

struct ClassScore {
    std::string name;
    /// Those labelled for the class, but for accepted proposals.
    std::size_t images = 0;
    Tally centered{};
    Tally iou50{};
    /// Images whose labels are accepted proposals that nobody edited, and would flatter the detector.
    std::size_t acceptedImages = 0;
    Tally accepted{};
};

struct Mistake {
    std::size_t picture = 0;
    std::string className;
    detector::Box box;
    /// Otherwise it is a miss.
    bool falseAlarm = false;
};

/// What a detector makes of some pictures.
struct Survey {
    /// In the order of the model's classes.
    std::vector<ClassScore> classes;
    /// Pictures that are labelled for any of them.
    std::size_t images = 0;
    std::vector<Mistake> mistakes{};
    /// By picture: from 0 to 1, how close its closest call was.
    std::map<std::size_t, float> doubts{};
};

/// Runs the detector on those pictures, labelled or not, in parallel. Throws InputError and Cancelled.
Survey survey(const detector::Model& model, const Dataset& dataset, std::span<const std::size_t> pictures,
              const Context& context);

} // namespace kestrel::vision
