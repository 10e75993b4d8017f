#pragma once

#include <cstddef>
#include <vector>

namespace kestrel::grasp {

/// Non-negative weights, with updates and weighted draws in logarithmic time.
class SumTree {
public:
    explicit SumTree(std::size_t capacity);

    void set(std::size_t index, double weight);
    [[nodiscard]] double weight(std::size_t index) const { return nodes_[leaves_ + index]; }
    [[nodiscard]] double total() const { return nodes_[1]; }
    /// The index whose stretch holds `position` when the weights are laid end to end; never one of weight 0.
    [[nodiscard]] std::size_t find(double position) const;

private:
    std::size_t leaves_;
    std::vector<double> nodes_;
};

} // namespace kestrel::grasp
