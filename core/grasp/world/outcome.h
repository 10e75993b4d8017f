#pragma once

#include "core/grasp/world/scene.h"

#include <optional>

namespace kestrel::grasp {

/// What came of one grasp.
struct Outcome {
    /// The block that was held up alone, if one was.
    std::optional<std::size_t> lifted;
    /// Whether more than one block left the table.
    bool several = false;
    /// The blocks that stayed on the table; empty if the target is not among them.
    std::optional<Scene> after;
    Motion motion;

    [[nodiscard]] bool success() const { return lifted == 0U; }
    /// A few words: "lifted the target".
    [[nodiscard]] std::string describe() const;
};

} // namespace kestrel::grasp
