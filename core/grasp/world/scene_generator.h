#pragma once

#include "core/engine/context.h"
#include "core/engine/random.h"
#include "core/grasp/world/objects.h"

namespace kestrel::grasp {

enum class Layout : std::uint8_t {
    /// Dropped all at once.
    Scattered,
    /// Dropped one after another, each from just above those before it, so that they pile up.
    Heap,
    /// Laid flat and side by side, in rows.
    Packed,
    /// A heap that begins with the target.
    Buried,
    /// A heap whose target is a block that the camera cannot see.
    Hidden,
};

struct SceneSpec {
    Layout layout = Layout::Scattered;
    int blocks = 5;
    ObjectSpec objects{};
    /// Blocks are dropped this far from the centre at most, on each axis.
    double spread = 0.1;
    double friction = 0.6;
    Color targetColor{210, 35, 35};
    /// The share of scenes whose objects have other sizes: thin, wide, or standing up to `tallest`.
    double variedShare = 0;
    double tallest = 0.2;
    /// The share of the other scenes whose blocks are dropped within half the spread, and so pile up.
    double crowdedShare = 0;
};

/// Places blocks of random sizes and colours, in a random order, and lets them settle.
Scene drawScene(const SceneSpec& spec, Random& random, const Context& context = {});

} // namespace kestrel::grasp
