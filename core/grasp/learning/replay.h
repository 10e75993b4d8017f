#pragma once

#include "core/engine/random.h"
#include "core/grasp/learning/sum_tree.h"
#include "core/grasp/learning/transition.h"

namespace kestrel::grasp {

/// Proportional prioritised replay (Schaul, Quan, Antonoglou and Silver). When full it forgets the oldest.
class Replay {
public:
    /// A transition is drawn in proportion to its priority to the power `exponent`.
    Replay(std::size_t capacity, double exponent) : capacity_(capacity), exponent_(exponent), tree_(capacity) {}

    /// With the highest priority there is, so that it is soon replayed. Returns its index.
    std::size_t add(Transition transition);
    /// `error` is the difference between its Q and its target, from −1 to 1.
    void setError(std::size_t index, double error);
    void setPriority(std::size_t index, double priority);

    struct Draw {
        std::size_t index = 0;
        /// The importance weight; those of a batch have the mean 1.
        float weight = 1;
    };
    /// One draw from each of `count` equal strata. `correction`, from 0 to 1, is how fully the weights undo the bias.
    [[nodiscard]] std::vector<Draw> sample(std::size_t count, double correction, Random& random) const;

    [[nodiscard]] std::size_t size() const { return transitions_.size(); }
    [[nodiscard]] const Transition& operator[](std::size_t index) const { return transitions_[index]; }
    [[nodiscard]] std::span<const double> priorities() const { return priorities_; }

    void save(ArchiveWriter& out) const;
    /// Into an empty replay of the same capacity.
    void load(ArchiveReader& in);

private:
    std::size_t capacity_;
    double exponent_;
    SumTree tree_;
    std::vector<Transition> transitions_;
    std::vector<double> priorities_;
    std::uint64_t added_ = 0;
};

} // namespace kestrel::grasp
