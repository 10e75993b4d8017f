#pragma once

#include "core/engine/context.h"
#include "core/engine/random.h"
#include "core/grasp/world/scene.h"
#include "core/io/archive.h"

namespace kestrel::grasp {

enum class BasicShape : std::uint8_t { Block, Cylinder, Prism, Sphere };

/// The objects that scenes are made of. Each of the shapes and of the meshes is as likely; there must be one at least.
struct ObjectSpec {
    Range length{0.05, 0.09};
    /// For both of the other edges.
    Range width{0.024, 0.04};
    std::vector<BasicShape> shapes{BasicShape::Block};
    /// The user's objects, each with its shape and real size.
    std::vector<Block> meshes{};
};

std::vector<SettingSpec> describeObjectSettings();

/// Reads the mesh files. Throws InputError if one is faulty or a shape's name is unknown.
ObjectSpec objectsOf(const Settings& settings, const Context& context = {});

/// Its shape and size; it has no colour or place yet.
Block drawObject(const ObjectSpec& spec, Random& random);

/// The block is a box, or was drawn from `spec`.
void saveObject(const Block& block, const ObjectSpec& spec, ArchiveWriter& out);
Block loadObject(const ObjectSpec& spec, ArchiveReader& in);

} // namespace kestrel::grasp
