#pragma once

#include "core/engine/context.h"
#include "core/engine/random.h"
#include "core/vision/detector/patch.h"

#include <opencv2/core/mat.hpp>

namespace kestrel::vision {

/// Patches, each of an object or not.
class PatchPool {
public:
    struct Label {
        bool object = false;
        int fold = 0;
    };
    void add(const detector::Patch& patch, Label label);
    void add(const PatchPool& other);

    [[nodiscard]] const std::vector<Label>& labels() const { return labels_; }
    /// A row for each probe, and a column for each patch.
    [[nodiscard]] cv::Mat1b byProbe() const;

private:
    std::vector<std::uint8_t> values_;
    std::vector<Label> labels_;
};

struct Boosting {
    int trees = 0;
    /// The most that one tree adds to a sum or takes from it.
    float shrinkage = 0;
    /// How far under 0 a sum may fall before its candidate is given up.
    float patience = 0;
    /// The fold that is not learnt from; -1 for none.
    int leftOut = -1;
};

/// Gradient boosting of the logistic loss, with objects and others weighing the same.
/// `byProbe` is the pool's. Returns no trees if either kind has no patch. Throws Cancelled.
std::vector<detector::Tree> boostTrees(const cv::Mat1b& byProbe, const std::vector<PatchPool::Label>& labels,
                                       const Boosting& boosting, Random random, const Context& context);

} // namespace kestrel::vision
