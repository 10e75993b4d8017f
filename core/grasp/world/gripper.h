#pragma once

#include "core/grasp/state/grasp.h"

namespace kestrel::grasp {

/// Where the fingers should be at one moment of a grasp.
struct GripperCommand {
    /// Of the fingertips, above the table.
    double height = 0;
    /// From 0, open, to 1, closed with full force.
    double closure = 0;
};

/// Whatever carries out a grasp in the simulator. Its boxes are what the scene panel draws.
class Gripper {
public:
    virtual ~Gripper() = default;

    /// MJCF sections that add it to the world, open, with its fingertips at `startHeight` above the grasp.
    [[nodiscard]] virtual std::string describe(const Grasp& grasp, double startHeight) const = 0;
    /// A value for each of its actuators.
    [[nodiscard]] virtual std::vector<double> controls(const Grasp& grasp, GripperCommand command) const = 0;
};

/// Two coupled fingers under a palm that slides straight up and down.
class FreeGripper : public Gripper {
public:
    explicit FreeGripper(const GripperSpec& spec) : spec_(spec) {}

    [[nodiscard]] std::string describe(const Grasp& grasp, double startHeight) const override;
    [[nodiscard]] std::vector<double> controls(const Grasp& grasp, GripperCommand command) const override;

private:
    GripperSpec spec_;
};

} // namespace kestrel::grasp
