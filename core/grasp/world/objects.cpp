#include "core/grasp/world/objects.h"

#include "core/engine/setting_specs.h"
#include "core/grasp/world/basic_shapes.h"
#include "core/grasp/world/mesh_objects.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <array>
#include <format>

namespace kestrel::grasp {

namespace {

constexpr std::array prismSides{3, 5, 6};

/// In the order of BasicShape.
Names shapeNames() {
    return {"block", "cylinder", "prism", "sphere"};
}

BasicShape shapeNamed(const std::string& name) {
    const Names known = shapeNames();
    const auto found = std::ranges::find(known, lowerCase(name));
    if (found == known.end()) {
        throw InputError(std::format("scene.shapes must be a [list] among {}, not '{:.80}'. Files go in scene.meshes",
                                     join(known, ", "), name));
    }
    return static_cast<BasicShape>(found - known.begin());
}

Block drawBasic(BasicShape shape, const ObjectSpec& spec, Random& random) {
    const auto draw = [&](Range range) { return random.uniform(range.low, range.high); };
    const double length = draw(spec.length);
    const double width = draw(spec.width);
    switch (shape) {
    case BasicShape::Cylinder:
        return {.size = {length, width, width}, .shape = cylinderShape()};
    case BasicShape::Prism: {
        const int sides = prismSides[random.below(prismSides.size())];
        return {.size = {length, width * prismAspect(sides), width}, .shape = prismShape(sides)};
    }
    case BasicShape::Sphere:
        return {.size = Eigen::Vector3d::Constant((length + width) / 2), .shape = sphereShape()};
    case BasicShape::Block:
        break;
    }
    return {.size = {length, width, draw(spec.width)}};
}

/// A stored object names its shape by its place here. The list is empty, and no place is stored, if all are boxes.
std::vector<std::shared_ptr<const Shape>> storedShapes(const ObjectSpec& spec) {
    if (spec.meshes.empty() && spec.shapes == std::vector{BasicShape::Block}) {
        return {};
    }
    std::vector<std::shared_ptr<const Shape>> shapes{nullptr, cylinderShape(), sphereShape()};
    std::ranges::transform(prismSides, std::back_inserter(shapes), prismShape);
    std::ranges::transform(spec.meshes, std::back_inserter(shapes), &Block::shape);
    return shapes;
}

} // namespace

std::vector<SettingSpec> describeObjectSettings() {
    using namespace specs;
    const ObjectSpec objects;
    return {
        names("scene.shapes", {},
              std::format("The objects' shapes, among {}. Without any they are blocks, or only the meshes if there "
                          "are some.",
                          join(shapeNames(), ", "))),
        {.name = "scene.meshes",
         .type = SettingType::Paths,
         .defaultValue = Paths{},
         .help = "OBJ or STL files of further objects, or folders of them. They keep their real size.",
         .hashed = true},
        real("scene.mesh_scale", 1.0, {1e-6, 100}, "m", "One unit of those files: 0.001 if they are in millimetres."),
        real("scene.length", objects.length, {0.01, 0.2}, "m",
             "The range of the length of a block, cylinder or prism."),
        real("scene.width", objects.width, {0.01, 0.2}, "m",
             "The range of its thickness. A sphere's diameter is halfway between a length and a width.")};
}

ObjectSpec objectsOf(const Settings& settings, const Context& context) {
    ObjectSpec spec{
        .length = settings.get<Range>("scene.length"),
        .width = settings.get<Range>("scene.width"),
        .meshes = loadMeshObjects(settings.get<Paths>("scene.meshes"), settings.real("scene.mesh_scale"), context)};
    if (const auto& names = settings.get<Names>("scene.shapes"); !names.empty() || !spec.meshes.empty()) {
        spec.shapes.resize(names.size());
        std::ranges::transform(names, spec.shapes.begin(), shapeNamed);
    }
    return spec;
}

Block drawObject(const ObjectSpec& spec, Random& random) {
    const std::size_t kinds = spec.shapes.size() + spec.meshes.size();
    const std::size_t kind = kinds > 1 ? random.below(kinds) : 0;
    return kind < spec.shapes.size() ? drawBasic(spec.shapes[kind], spec, random)
                                     : spec.meshes.at(kind - spec.shapes.size());
}

void saveObject(const Block& block, const ObjectSpec& spec, ArchiveWriter& out) {
    out.putArray<double>({block.size.data(), 3});
    out.putArray<double>({block.pose.data(), 16});
    for (const std::uint8_t channel : {block.color.red, block.color.green, block.color.blue}) {
        out.put(channel);
    }
    if (const auto shapes = storedShapes(spec); !shapes.empty()) {
        out.put(static_cast<std::uint32_t>(std::ranges::find(shapes, block.shape) - shapes.begin()));
    }
}

Block loadObject(const ObjectSpec& spec, ArchiveReader& in) {
    Block block;
    in.getArray<double>({block.size.data(), 3});
    in.getArray<double>({block.pose.data(), 16});
    block.color = {in.get<std::uint8_t>(), in.get<std::uint8_t>(), in.get<std::uint8_t>()};
    if (const auto shapes = storedShapes(spec); !shapes.empty()) {
        const auto index = in.get<std::uint32_t>();
        in.require(index < shapes.size());
        block.shape = shapes[index];
    }
    return block;
}

} // namespace kestrel::grasp
