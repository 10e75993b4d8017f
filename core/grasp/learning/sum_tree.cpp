#include "core/grasp/learning/sum_tree.h"

#include <bit>

namespace kestrel::grasp {

SumTree::SumTree(std::size_t capacity) : leaves_(std::bit_ceil(capacity)), nodes_(2 * leaves_) {}

void SumTree::set(std::size_t index, double weight) {
    nodes_[leaves_ + index] = weight;
    // Summed afresh, so that the tree depends on its weights alone and not on their history.
    for (std::size_t node = (leaves_ + index) / 2; node > 0; node /= 2) {
        nodes_[node] = nodes_[2 * node] + nodes_[2 * node + 1];
    }
}

std::size_t SumTree::find(double position) const {
    std::size_t node = 1;
    while (node < leaves_) {
        node *= 2;
        if (position >= nodes_[node] && nodes_[node + 1] > 0) {
            position -= nodes_[node];
            ++node;
        }
    }
    return node - leaves_;
}

} // namespace kestrel::grasp
