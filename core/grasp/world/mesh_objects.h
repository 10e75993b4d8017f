#pragma once

#include "core/engine/context.h"
#include "core/grasp/world/scene.h"

namespace kestrel::grasp {

/// An object for each of the mesh files and for those in the folders, in order of path. `scale` is metres for each of
/// their units. An object has its real size, and is turned to lie along x, thinnest along z. A process prepares a file
/// once for as long as that is unchanged. Throws InputError if one is faulty or of an unlikely size.
std::vector<Block> loadMeshObjects(const Paths& paths, double scale, const Context& context = {});

} // namespace kestrel::grasp
