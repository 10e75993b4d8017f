#pragma once

#include "core/engine/random.h"
#include "core/grasp/world/scene.h"

namespace kestrel::grasp {

/// A colour that a mask for the first of `taken`, the target's, leaves out. While there is room among the colours it
/// is also unlike the others. It leaves the range of `saturation` where that has no such colour, so that a white or
/// grey target gets a coloured table.
Color drawColor(const std::vector<Color>& taken, Range saturation, Random& random);

/// As one object of that colour might be painted: a little lighter or darker, and slightly tinted.
Color shade(Color color, Random& random);

/// Whether a mask for `wanted` might take in `other` in some light.
bool looksLike(Color wanted, Color other);

} // namespace kestrel::grasp
