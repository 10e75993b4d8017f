#pragma once

#include "core/engine/context.h"
#include "core/grasp/world/shape.h"

namespace kestrel::grasp {

/// At most 16 convex solids that together cover a mesh, and little of its hollows. The mesh fills the cube of edge 1
/// around the origin and is wound outwards; it may have holes, and overlap itself.
std::vector<Mesh> convexParts(const Mesh& mesh, const Context& context);

} // namespace kestrel::grasp
