#pragma once

#include "core/grasp/learning/view.h"
#include "core/grasp/state/grasp.h"

#include <span>

namespace kestrel::grasp {

/// The fixed first layer of the compact network. Like a convolution it treats every pixel alike.
class CompactInputs {
public:
    static constexpr int margin = 28;
    static constexpr int stride = 8;

    /// The context is the whole view at a quarter of the resolution: the height of the target and of all else in
    /// each square, and the share of it that is target.
    static constexpr int pooling = 4;
    static constexpr int contextChannels = 3;

    /// A pixel's profile is what the gripper would meet there, in four lanes along the closing axis: under each half of
    /// the pads, and on either side. Each tap has the heights of the target and of all else relative to that pixel's
    /// fingertips, and the shares that are target and unmeasured.
    static constexpr int lanes = 4;
    static constexpr int taps = 19;
    static constexpr int tapChannels = 4;
    static constexpr int targetShareChannel = 2;
    static constexpr int profileSize = lanes * taps * tapChannels;

    explicit CompactInputs(const GripperSpec& gripper);

    [[nodiscard]] ViewGeometry geometry() const { return {scale_, margin, stride}; }

    /// Writes the context as rows × columns × channels, and a profile for each wanted pixel.
    void encode(const View& view, float* context, float* profiles) const;

private:
    /// Views are scaled so that any gripper spans the same pixels.
    double scale_;
    int laneWidth_;
};

} // namespace kestrel::grasp
