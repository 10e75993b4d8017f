#include "core/grasp/curriculum.h"

#include <algorithm>
#include <utility>

namespace kestrel::grasp {

namespace {

constexpr std::uint64_t episodesPerHeap = 4;

SceneSpec mixed(SceneSpec spec, Random& random) {
    constexpr int fewest = 5;
    const std::size_t eighth = random.below(8);
    if (eighth >= 6) {
        spec.layout = eighth == 6 ? Layout::Packed : Layout::Scattered;
    }
    // Too few blocks hide none.
    if (spec.blocks > fewest && spec.layout != Layout::Hidden) {
        spec.blocks = fewest + static_cast<int>(random.below(spec.blocks - fewest + 1));
    }
    return spec;
}

/// The most hemmed in of a few blocks, since one that lies free has little to teach.
std::size_t hardTarget(const Scene& scene, Random& random) {
    const auto hindrance = [&](std::size_t block) {
        const Eigen::Vector3d center = scene.blocks[block].pose.translation();
        double sum = 0;
        for (const Block& other : scene.blocks) {
            const Eigen::Vector3d offset = other.pose.translation() - center;
            sum += std::exp(-offset.head<2>().squaredNorm() / (0.05 * 0.05)) *
                   std::clamp(0.5 + offset.z() / 0.02, 0.0, 1.0);
        }
        return sum;
    };
    const auto any = [&] { return random.below(scene.blocks.size()); };
    return std::ranges::max({any(), any()}, {}, hindrance);
}

} // namespace

bool Curriculum::setMix(SceneMix mix) {
    if (std::exchange(mix_, mix) == mix) {
        return false;
    }
    heap_.reset();
    return true;
}

Situation Curriculum::begin(std::uint64_t episode, const Context& context) {
    WorldSpec world = world_;
    world.scene.variedShare = mix_.varied;
    // Once ordinary scenes seldom fail, they have little left to teach.
    world.scene.crowdedShare = mix_.crowded * std::clamp(static_cast<double>(episode) / 500 - 1, 0.0, 1.0);
    Random random(seed_, "training scene", episode);
    const std::uint64_t number = episode / episodesPerHeap;
    Random dropping(seed_, "training heap", number);
    if (dropping.chance(mix_.mixed)) {
        world.scene = mixed(world.scene, dropping);
    }
    if (world.scene.layout != Layout::Heap) {
        return beginEpisode(world, random, context);
    }
    if (!heap_ || heap_->first != number) {
        // A heap outlasts its episode, so nothing that changes with that may shape it.
        SceneSpec heap = world.scene;
        heap.crowdedShare = 0;
        heap_ = {number, drawScene(heap, dropping, context)};
    }
    const Scene& scene = heap_->second;
    Situation situation = look(world, scene.withTarget(hardTarget(scene, random)), random.bits(), 0);
    return isPlayable(world, situation) ? situation : beginEpisode(world, random, context);
}

} // namespace kestrel::grasp
