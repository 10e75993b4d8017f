#include "core/grasp/world/scene_generator.h"

#include "core/grasp/world/palette.h"
#include "core/grasp/world/physics.h"

#include <algorithm>
#include <numbers>

namespace kestrel::grasp {

namespace {

/// How far each block of a heap falls, in metres.
constexpr double heapFall = 0.15;

/// Uniform over all rotations.
Eigen::Matrix3d drawOrientation(Random& random) {
    return Eigen::Quaterniond{random.normal(), random.normal(), random.normal(), random.normal()}.normalized().matrix();
}

/// An object of the sizes met on real tables. It is set down upright, since a tall one would not land so.
Block drawVaried(const SceneSpec& spec, Random& random) {
    const double narrow = random.uniform(0.014, 0.072);
    const bool standing = random.chance(0.5);
    Block block;
    block.size = standing ? Eigen::Vector3d{narrow, random.uniform(narrow, 0.1), random.uniform(0.3, 1) * spec.tallest}
                          : Eigen::Vector3d{narrow, random.uniform(narrow, 0.17), narrow * random.uniform(0.7, 1.2)};
    block.pose.linear() = Eigen::AngleAxisd(random.uniform(0, std::numbers::pi), Eigen::Vector3d::UnitZ()).matrix();
    return block;
}

/// Puts the block at the lowest place above (x, y) where its bounding box clears those of the blocks before it.
void hover(Block& block, const Eigen::Vector2d& place, std::vector<Eigen::AlignedBox3d>& taken) {
    constexpr double gap = 0.01;
    const Eigen::Vector3d half = block.pose.linear().cwiseAbs() * block.size / 2;
    Eigen::Vector3d center(place.x(), place.y(), half.z() + gap);
    for (const Eigen::AlignedBox3d& box : taken) {
        if (((center - box.center()).cwiseAbs() - half - box.sizes() / 2).head<2>().maxCoeff() < 0) {
            center.z() = std::max(center.z(), box.max().z() + half.z() + gap);
        }
    }
    block.pose.translation() = center;
    taken.emplace_back(center - half, center + half);
}

/// Lays the blocks flat, in rows whose neighbours touch along their long sides, and turns the whole at random.
void pack(std::vector<Block>& blocks, Random& random) {
    constexpr double slack = 0.0005;
    const auto perRow = std::max<std::size_t>(5, std::lround(std::sqrt(2.5 * static_cast<double>(blocks.size()))));
    Eigen::AlignedBox3d bounds(Eigen::Vector3d::Zero());
    Eigen::Vector3d corner = Eigen::Vector3d::Zero();
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        if (i > 0 && i % perRow == 0) {
            corner << bounds.max().x() + random.uniform(slack, 0.02), 0, 0;
        }
        blocks[i].pose = Eigen::Translation3d(corner + blocks[i].size / 2);
        bounds.extend(corner + blocks[i].size);
        corner.y() += blocks[i].size.y() + slack;
    }
    const Eigen::Isometry3d place =
        Eigen::AngleAxisd(random.uniform(0, 2 * std::numbers::pi), Eigen::Vector3d::UnitZ()) *
        Eigen::Translation3d(-bounds.center().x(), -bounds.center().y(), slack);
    for (Block& block : blocks) {
        block.pose = place * block.pose;
    }
}

} // namespace

Scene drawScene(const SceneSpec& spec, Random& random, const Context& context) {
    const bool varied = random.chance(spec.variedShare);
    const bool crowded = !varied && random.chance(spec.crowdedShare);
    // Larger objects get more room.
    const double spread = spec.spread * (varied ? 1.4 : 1) * (crowded ? 0.5 : 1);
    const auto count = static_cast<std::size_t>(spec.blocks);
    const std::size_t target = spec.layout == Layout::Buried ? 0 : random.below(count);
    std::vector<Color> colors{spec.targetColor};
    Scene scene{{}, drawColor(colors, {0, 0.15}, random), spec.friction};
    colors.push_back(scene.tableColor);

    std::vector<Eigen::AlignedBox3d> taken;
    for (std::size_t i = 0; i < count; ++i) {
        Block block;
        if (varied && (i == target || random.chance(0.4))) {
            block = drawVaried(spec, random);
        } else {
            block = drawObject(spec.objects, random);
            block.pose.linear() = drawOrientation(random);
        }
        block.color = i == target ? shade(spec.targetColor, random)
                                  : colors.emplace_back(drawColor(colors, {0.55, 0.95}, random));

        hover(block, Eigen::Vector2d{random.uniform(-spread, spread), random.uniform(-spread, spread)}, taken);
        scene.blocks.push_back(block);
    }
    if (spec.layout == Layout::Packed) {
        pack(scene.blocks, random);
    }
    std::swap(scene.blocks.front(), scene.blocks[target]);
    return settle(scene, spec.layout == Layout::Scattered ? freeFall : heapFall, context);
}

} // namespace kestrel::grasp
