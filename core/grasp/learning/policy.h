#pragma once

#include "core/engine/context.h"
#include "core/grasp/learning/network_settings.h"
#include "core/grasp/learning/outlook.h"
#include "core/grasp/state/q_maps.h"
#include "core/io/archive.h"

#include <functional>
#include <memory>

namespace kestrel::grasp {

class QNetwork;

/// What fixes the meaning of a network's inputs and outputs.
struct PolicySpec {
    NetworkSpec network{};
    int rotations = 12;
    GripperSpec gripper{};
    /// Whether it looks for grasps only near the target.
    bool guided = true;
    /// Whether it may take other blocks out of the way. Its network then has every Output.
    bool clearing = false;
};

enum class Coverage : std::uint8_t {
    /// The cells on and beside the target and, without guidance, every fourth of all others.
    Acting,
    Workspace,
};

/// A Q-network that is only evaluated. Any number of threads may use one. Evaluating it throws
/// InputError if its values are not numbers, and Cancelled when asked to stop.
class Policy {
public:
    Policy(PolicySpec spec, std::shared_ptr<QNetwork> network);
    /// Reads the weights that `save` wrote. Throws InputError if the spec asks for CUDA and there is none, unless the
    /// model was trained that way.
    Policy(PolicySpec spec, ArchiveReader& in);

    [[nodiscard]] const PolicySpec& spec() const { return spec_; }
    [[nodiscard]] const QNetwork& network() const { return *network_; }
    /// For a policy that clears, the chance of lifting the target now.
    [[nodiscard]] QMaps qMaps(const HeightMap& map, Coverage coverage = Coverage::Acting,
                              const Context& context = {}) const;
    /// For a policy that clears: the worth of each grasp on the target and on what is in its way, with all that
    /// follows.
    [[nodiscard]] QMaps lookAhead(const HeightMap& map, Outlook outlook, const Context& context = {}) const;
    /// Nearly the best of those, for less work.
    [[nodiscard]] float value(const HeightMap& map, Outlook outlook) const;
    void save(ArchiveWriter& out) const;

private:
    /// Of the cells that `wanted` marks. `value` turns a cell's outputs into its Q.
    [[nodiscard]] QMaps evaluate(const HeightMap& map, const cv::Mat1b& wanted, int openings,
                                 const std::function<float(const float*, cv::Point)>& value,
                                 const Context& context) const;
    /// The cells that are open to it only without guidance.
    [[nodiscard]] cv::Mat1b beyondGuidance(const HeightMap& map) const;

    PolicySpec spec_;
    std::shared_ptr<QNetwork> network_;
};

} // namespace kestrel::grasp
