#include "core/grasp/episode.h"

#include "core/grasp/capture/color_mask.h"
#include "core/grasp/state/regions.h"
#include "core/io/error.h"

#include <opencv2/core.hpp>

#include <format>

namespace kestrel::grasp {

namespace {

/// Added to a stored count of blocks if failed grasps follow them.
constexpr unsigned withFailures = 128;

void put(ArchiveWriter& out, Color color) {
    for (const std::uint8_t channel : {color.red, color.green, color.blue}) {
        out.put(channel);
    }
}

Color getColor(ArchiveReader& in) {
    return {in.get<std::uint8_t>(), in.get<std::uint8_t>(), in.get<std::uint8_t>()};
}

} // namespace

bool isPlayable(const WorldSpec& world, const Situation& situation) {
    const Eigen::Vector3d target = situation.scene.blocks.front().pose.translation();
    const HeightMap& map = situation.observation->map;
    return showsTarget(map) ||
           (world.hiddenTargets && onMap(cellAt(target.x(), target.y())) && cv::hasNonZero(thinned(obstacles(map))));
}

Situation look(const WorldSpec& world, Scene scene, std::uint64_t key, int attempts) {
    Random placing(key, "viewpoint");
    Random noise(key, "noise", static_cast<std::uint64_t>(attempts));
    const Capture capture = sense(scene, drawViewpoint(world.sensor, placing), world.sensor, noise);
    const cv::Mat1b mask = maskByColor(capture.color, world.scene.targetColor);
    return {std::move(scene), key, attempts,
            std::make_shared<const Observation>(observe(capture, capture.cameraToOutput, mask))};
}

Situation beginEpisode(const WorldSpec& world, Random random, const Context& context) {
    const bool hiding = world.scene.layout == Layout::Hidden;
    const int most = hiding ? 200 : 50;
    for (int draws = 0; draws < most; ++draws) {
        const Scene scene = drawScene(world.scene, random, context);
        const std::uint64_t key = random.bits();
        for (std::size_t block = 0; block < (hiding ? scene.blocks.size() : 1); ++block) {
            Situation situation = look(world, scene.withTarget(block), key, 0);
            if (isPlayable(world, situation) && !(hiding && showsTarget(situation.observation->map))) {
                return situation;
            }
        }
    }
    throw InputError(
        hiding ? std::format("No block was out of sight in {} heaps; raise scene.blocks, or lower scene.spread", most)
               : std::format("The camera did not see the target in {} scenes; check the scene, camera and "
                             "target.color settings",
                             most));
}

void saveSituation(const WorldSpec& world, const Situation& situation, ArchiveWriter& out) {
    out.put(situation.key);
    out.put(situation.attempts);
    put(out, situation.scene.tableColor);
    out.put(static_cast<std::uint8_t>(situation.scene.blocks.size() + (situation.failed.empty() ? 0 : withFailures)));
    for (const Block& block : situation.scene.blocks) {
        saveObject(block, world.scene.objects, out);
    }
    if (!situation.failed.empty()) {
        out.put(static_cast<std::uint8_t>(situation.failed.size()));
    }
    for (const Action action : situation.failed) {
        out.putArray<int>(std::array{action.cell.x, action.cell.y, action.rotation});
    }
}

Situation loadSituation(const WorldSpec& world, ArchiveReader& in) {
    const auto key = in.get<std::uint64_t>();
    const int attempts = in.get<int>();
    Scene scene{{}, getColor(in), world.scene.friction};
    const unsigned count = in.get<std::uint8_t>();
    scene.blocks.resize(count % withFailures);
    in.require(!scene.blocks.empty());
    for (Block& block : scene.blocks) {
        block = loadObject(world.scene.objects, in);
    }
    Situation situation = look(world, std::move(scene), key, attempts);
    situation.failed.resize(count >= withFailures ? in.get<std::uint8_t>() : 0);
    for (Action& action : situation.failed) {
        std::array<int, 3> fields{};
        in.getArray<int>(fields);
        action = {{fields[0], fields[1]}, fields[2]};
        in.require(onMap(action.cell));
    }
    return situation;
}

} // namespace kestrel::grasp
