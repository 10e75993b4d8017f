#include "core/grasp/settings.h"

#include "core/engine/setting_specs.h"
#include "core/grasp/arm/arm_settings.h"
#include "core/grasp/robot/robot_settings.h"
#include "core/io/error.h"

#include <algorithm>

namespace kestrel::grasp {

namespace {

bool hasFiles(const Settings& settings, std::string_view name) {
    return !settings.get<Paths>(name).empty();
}

void markWhereTheyApply(std::span<SettingSpec> all) {
    using specs::applyOnlyIf;
    applyOnlyIf(all, {"densenet."}, [](const Settings& settings) {
        return settings.get<std::string>("network") == "densenet" || hasFiles(settings, "densenet.weights");
    });
    applyOnlyIf(all, {"scene.mesh_scale"}, [](const Settings& settings) { return hasFiles(settings, "scene.meshes"); });
    applyOnlyIf(all, {"clearing.loss_cost"},
                [](const Settings& settings) { return settings.get<bool>("clearing.enabled"); });
    applyOnlyIf(all, {"arm.distance", "arm.bearing", "arm.height", "arm.heading"}, namesArm);
    applyOnlyIf(all, {"arm.flange", "arm.finger"}, [](const Settings& settings) {
        return hasFiles(settings, "arm.file") || hasFiles(settings, "arm.gripper_file");
    });
    applyOnlyIf(all, {"guidance.share", "guidance.imitation", "guidance.attempts", "exploration."},
                [](const Settings& settings) { return settings.get<bool>("guidance.enabled"); });
    applyOnlyIf(all, {"replay.priority_exponent", "replay.importance"},
                [](const Settings& settings) { return settings.get<bool>("replay.prioritized"); });
}

} // namespace

std::vector<SettingSpec> describeSettings() {
    using namespace specs;
    const SceneSpec scene;
    const SensorSpec sensor;
    const GripperSpec gripper;
    std::vector<SettingSpec> all{
        live(whole("steps", 600, {1, 1e7}, "attempts", "The run's whole budget.")),
        whole("rotations", PolicySpec().rotations, {1, 36}, "",
              "Gripper angles in a full turn, each with its own Q-map."),
        live(real("table_height", {}, {-10, 10}, "m",
                  "The table's z in the world frame of a capture's pose. Unset, the table is fitted.")),
        {.name = "target.color",
         .type = SettingType::Color,
         .defaultValue = scene.targetColor,
         .help = "The target's colour, in simulation and on a capture without a click."},

        choice("scene.layout", {"scattered", "heap", "packed", "buried", "hidden"},
               "Blocks are dropped all at once, dropped one after another, laid side by side, heaped on the target, or "
               "heaped until it is out of sight. The last needs clearing.enabled and several scene.attempts."),
        whole("scene.blocks", scene.blocks, {1, 30}, "", "Blocks in a scene, the target included."),
        real("scene.spread", scene.spread, {0, 0.2}, "m", "How far from the centre blocks are dropped, on each axis."),
        real("scene.friction", scene.friction, {0.05, 2}, "", "Among the blocks and the table."),
        live(real("scene.varied_share", 0.25, {0, 1}, "",
                  "The share of training scenes with thin, wide and tall objects. Evaluation has none.")),
        real("scene.tallest", scene.tallest, {0.05, 0.3}, "m", "The tallest of those objects."),
        live(real(
            "scene.crowded_share", 0.9, {0, 1}, "",
            "The share of the other training scenes that are dropped within half the spread. It rises to this between "
            "scenes 500 and 1,000. Heaps and evaluation have none.")),
        live(real(
            "scene.mixed_share", 0.0, {0, 1}, "",
            "The share of training scenes that have from 5 blocks up to scene.blocks. An eighth of them are packed, "
            "and an eighth scattered. Evaluation has none.")),
        whole("scene.attempts", 1, {1, 20}, "attempts", "How many grasps a scene gets before the next is drawn."),
        flag(
            "clearing.enabled", false,
            "The learner may take other blocks out of the way while it has attempts to spare, and scenes may then hide "
            "their target."),
        live(real("clearing.loss_cost", 2.0, {0, 10}, "",
                  "The cost of taking the target along with another block, which ends the episode. Lifting it alone "
                  "earns 1.")),

        real("camera.tilt", Range{0, 50}, {0, 65}, "°",
             "The range of the simulated camera's angle from straight above."),
        real("camera.distance", sensor.distance, {0.45, 2}, "m",
             "The range of its distance from the workspace's centre."),
        real("camera.noise", sensor.noise, {0, 0.01}, "m", "The range of the standard deviation of its depth."),
        real("camera.holes", sensor.holes, {0, 0.5}, "", "The range of the share of its picture lost in holes."),
        real("camera.baseline", sensor.baseline, {0, 0.2}, "m",
             "From the camera to its projector, whose shadows have no depth."),

        real("gripper.opening", gripper.opening, {0.02, 0.2}, "m", "Between the pads, when open."),
        whole("gripper.openings", gripper.openings, {1, 8}, "",
              "How many widths it may open to before it comes down, from the whole opening to about half."),
        real("gripper.pad_width", gripper.padWidth, {0.004, 0.06}, "m", "Across the closing axis."),
        real("gripper.finger_thickness", gripper.fingerThickness, {0.004, 0.04}, "m", "Along the closing axis."),
        real("gripper.finger_length", gripper.fingerLength, {0.02, 0.2}, "m", "From the fingertips to the palm."),
        real("gripper.grasp_depth", gripper.graspDepth, {0.005, 0.1}, "m",
             "How far the fingertips go below the surface at the grasp's cell."),
        real("gripper.friction", gripper.friction, {0.05, 2}, "", "Between the pads and what they touch."),
        real("gripper.force", gripper.force, {1, 100}, "N", "The squeeze of each finger."),

        live(real("learning.rate", 0.002, {1e-6, 1}, "", "AdamW's first step size. It falls as the run goes on.")),
        live(real("learning.weight_decay", 1.0, {0, 10}, "", "AdamW's pull of the weights towards 0.")),
        live(whole("learning.batches", 2, {1, 64}, "", "Gradient steps for each attempt.")),
        live(whole("learning.batch_size", 32, {1, 1024}, "", "Transitions in each of them.")),
        live(real("learning.discount", 0.5, {0, 0.99}, "",
                  "The worth of the next attempt's value, when a scene gets several.")),
        live(whole("learning.target_period", 50, {1, 1e5}, "attempts", "How often the target network is refreshed.")),
        live(real("learning.averaging", 0.1, {0.001, 1}, "",
                  "The policy averages the weights of about this last share of the run.")),

        flag("guidance.enabled", true,
             "Keep grasps near the target, and follow the geometric prior at first. Without it the learner is ε-greedy "
             "over the whole workspace."),
        live(real("guidance.share", 0.5, {0, 1}, "", "The chance, at the start, of following the geometric prior.")),
        live(whole("guidance.imitation", 20, {0, 1e7}, "attempts",
                   "For this long the network also learns the prior's opinion of other grasps on each scene.")),
        live(whole("guidance.attempts", 200, {1, 1e7}, "attempts", "When that chance has fallen to 0.")),
        live(real(
            "exploration.temperature", 0.1, {0.001, 10}, "",
            "Of the Boltzmann choice among the cells near the target, at the start. It falls as the run goes on.")),

        live(real("exploration.greedy_share", 0.7, {0, 1}, "",
                  "The chance of taking the best Q instead rises from 0 towards this.")),

        whole("replay.capacity", 4000, {16, 1e5}, "",
              "Transitions kept; each takes about 25 kB, or 100 kB for densenet."),
        flag("replay.prioritized", true, "Replay what was predicted worst most often. Without it draws are uniform."),
        real("replay.priority_exponent", 0.6, {0, 1}, "", "How strongly errors decide what is replayed."),
        live(real("replay.importance", 0.4, {0, 1}, "",
                  "How fully importance weights undo that bias at the start. It rises towards 1.")),
        live({.name = "replay.hindsight",
              .type = SettingType::Flag,
              .defaultValue = true,
              .help = "Also replay an attempt as if another block had been the target."}),

        whole("validation.scenes", 40, {0, 1000}, "",
              "Scenes on which the dashboard tries the best Q now and then. They are never learnt from."),
        live(whole("eval.scenes", 1000, {1, 1e6}, "", "Unseen scenes that an evaluation tries.")),
        live(whole("predict.grasps", 5, {1, 100}, "", "The most grasps to report for a capture.")),
        live(real("predict.min_q", 0.5, {0, 1}, "", "A grasp of lower Q is not reliable, and is not reported.")),
    };
    all.insert_range(std::ranges::find(all, "rotations", &SettingSpec::name), describeNetworkSettings());
    all.insert_range(std::ranges::find(all, "scene.spread", &SettingSpec::name), describeObjectSettings());
    all.insert_range(std::ranges::find(all, "learning.rate", &SettingSpec::name), describeArmSettings());
    all.append_range(describeRobotSettings());
    markWhereTheyApply(all);
    return all;
}

Rules rulesOf(const Settings& settings, const Context& context) {
    const auto tilt = settings.get<Range>("camera.tilt");
    const auto& layouts = settings.spec("scene.layout").choices;
    const PolicySpec policy = policyOf(settings);
    const int attempts = settings.integer("scene.attempts");
    const WorldSpec world{{.layout = static_cast<Layout>(
                               std::ranges::find(layouts, settings.get<std::string>("scene.layout")) - layouts.begin()),
                           .blocks = settings.integer("scene.blocks"),
                           .objects = objectsOf(settings, context),
                           .spread = settings.real("scene.spread"),
                           .friction = settings.real("scene.friction"),
                           .targetColor = settings.get<Color>("target.color"),
                           .tallest = settings.real("scene.tallest")},
                          {.tilt = {tilt.low * radiansPerDegree, tilt.high * radiansPerDegree},
                           .distance = settings.get<Range>("camera.distance"),
                           .noise = settings.get<Range>("camera.noise"),
                           .holes = settings.get<Range>("camera.holes"),
                           .baseline = settings.real("camera.baseline")},
                          policy.clearing && attempts > 1};
    if (world.scene.layout == Layout::Hidden && !world.hiddenTargets) {
        throw InputError("scene.layout is hidden, and only a learner that clears can find such a target; train with "
                         "clearing.enabled, and set scene.attempts above 1");
    }
    return {world, policy, attempts, gripperOf(settings, policy.gripper)};
}

Outlook outlookOf(const Settings& settings) {
    return {settings.real("learning.discount"), settings.real("clearing.loss_cost")};
}

PolicySpec policyOf(const Settings& settings) {
    const bool clearing = settings.get<bool>("clearing.enabled");
    NetworkSpec network = networkOf(settings);
    network.outputs = clearing ? OutputCount : 1;
    return {network,
            settings.integer("rotations"),
            {.opening = settings.real("gripper.opening"),
             .padWidth = settings.real("gripper.pad_width"),
             .fingerThickness = settings.real("gripper.finger_thickness"),
             .fingerLength = settings.real("gripper.finger_length"),
             .graspDepth = settings.real("gripper.grasp_depth"),
             .friction = settings.real("gripper.friction"),
             .force = settings.real("gripper.force"),
             .openings = settings.integer("gripper.openings")},
            settings.get<bool>("guidance.enabled"),
            clearing};
}

} // namespace kestrel::grasp
