#pragma once

#include "core/engine/study.h"
#include "core/grasp/capture/click_mask.h"
#include "core/grasp/learning/policy.h"

namespace kestrel::grasp {

/// A grasp in the capture's output frame.
struct PredictedGrasp {
    /// The point between the fingertips as they close.
    Eigen::Vector3d position;
    Eigen::Vector3d closingAxis;
    /// Points at the object.
    Eigen::Vector3d approachAxis;
    double width = 0;
    double q = 0;
    /// Where the gripped surface is in the colour image.
    cv::Point pixel;
    /// The same grasp in the decision's maps.
    Action action;
};

struct Prediction {
    /// The target's pixels; all 0 if none was found.
    cv::Mat1b mask;
    /// Its observation is null if the target gave no place for the workspace.
    Decision decision;
    /// Best first. Empty if there is no reliable grasp, and then `message` says why.
    std::vector<PredictedGrasp> grasps{};
    std::string message{};
    /// "world", "camera" or "cloud".
    std::string frame;
};

/// Finds grasps for the object that `edits` pick out or, without any, for the one of the target colour. Reads
/// `target.color`, `table_height` and `predict.*` from the settings. Throws InputError if a click lies outside the
/// image, there is no table, or the map is empty.
Prediction predict(const Policy& policy, const Settings& settings, const Capture& capture,
                   std::span<const MaskEdit> edits);

/// As `kestrel predict --json` prints it.
Report toReport(const Prediction& prediction);

} // namespace kestrel::grasp
