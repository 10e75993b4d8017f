#include "core/grasp/learning/network_export.h"

#include "core/grasp/learning/backend.h"
#include "core/grasp/learning/compact_inputs.h"
#include "core/grasp/learning/safetensors.h"

#include <nlohmann/json.hpp>

#include <ranges>

namespace kestrel::grasp {

namespace {

/// Planes × rows × columns, with `missing` for NaN.
FloatTensor stacked(std::span<const cv::Mat1f> planes, float missing) {
    FloatTensor tensor{{std::ssize(planes), planes.front().rows, planes.front().cols}, {}};
    for (const float value : planes | std::views::join) {
        tensor.values.push_back(std::isnan(value) ? missing : value);
    }
    return tensor;
}

FloatTensor mapTensor(const HeightMap& map) {
    std::vector<cv::Mat1f> planes{map.height, cv::Mat1f(cv::Mat(map.target / 255))};
    for (int channel = 0; channel < 3; ++channel) {
        cv::Mat1b plane;
        cv::extractChannel(map.color, plane, channel);
        plane.convertTo(planes.emplace_back(), CV_32F);
    }
    return stacked(planes, -1);
}

std::string describe(const Policy& policy, std::int64_t step) {
    const PolicySpec& spec = policy.spec();
    const ViewGeometry geometry = policy.network().geometry();
    nlohmann::ordered_json entries{{"version", 1},
                                   {"network", spec.network.name},
                                   {"attempts", step},
                                   {"guided", spec.guided},
                                   {"grasp_depth", spec.gripper.graspDepth},
                                   {"tile", geometry.tileFor(spec.gripper, spec.gripper.openings)},
                                   {"lane", CompactInputs(spec.gripper).laneWidth()}};
    for (int rotation = 0; rotation < distinctRotations(spec.rotations); ++rotation) {
        entries["angles"].push_back(rotationAngle(rotation, spec.rotations));
    }
    for (int narrowing = 0; narrowing < spec.gripper.openings; ++narrowing) {
        entries["openings"].push_back(spec.gripper.width(narrowing));
        entries["scales"].push_back(geometry.scaleFor(spec.gripper, narrowing).val);
    }
    return entries.dump();
}

} // namespace

std::string exportNetwork(const Policy& policy, std::int64_t step, const HeightMap& example) {
    const QMaps q = policy.qMaps(example, Coverage::Workspace);
    std::map<std::string, FloatTensor> tensors = policy.network().weights();
    tensors["example.map"] = mapTensor(example);
    tensors["example.q"] = stacked(std::span(q.values).first(distinctRotations(q.rotations())), 0);
    return formatSafetensors(tensors, {{"format", "pt"}, {"kestrel", describe(policy, step)}});
}

} // namespace kestrel::grasp
