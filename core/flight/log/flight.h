#pragma once

#include <Eigen/Geometry>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kestrel::flight {

constexpr double gravity = 9.81;

/// The world is north-east-down and the body forward-right-down.
struct State {
    Eigen::Vector3d position = Eigen::Vector3d::Zero();
    /// Body to world, of unit length.
    Eigen::Quaterniond attitude = Eigen::Quaterniond::Identity();
    /// In the world frame.
    Eigen::Vector3d velocity = Eigen::Vector3d::Zero();
    /// In the body frame.
    Eigen::Vector3d rates = Eigen::Vector3d::Zero();
};

/// In the log's own units.
using Controls = Eigen::Vector4d;

/// Which parts of the state a log has. What it lacks is zero in every row: without `tilt` the body is level, and
/// without `heading` it faces north.
struct Channels {
    std::array<bool, 3> position{true, true, true};
    std::array<bool, 3> velocity{true, true, true};
    bool tilt = true;
    bool heading = true;
    std::array<bool, 3> rates{true, true, true};
    std::array<bool, 4> controls{true, true, true, true};
    bool operator==(const Channels&) const = default;
};

/// The frame that a file is written in: north-east-down with a forward-right-down body, or east-north-up with a
/// forward-left-up one.
enum class Frame : std::uint8_t { Ned, Enu };

/// Rows `first` to `last`, without `last`.
struct RowSpan {
    std::size_t first = 0;
    std::size_t last = 0;
    [[nodiscard]] std::size_t size() const { return last - first; }
    bool operator==(const RowSpan&) const = default;
};

/// A log on a regular clock. Row `i` is `i * period` seconds after the file's first row, and its state depends on
/// nothing that was logged later.
struct Flight {
    /// Unique among the flights of a project: the file's name, with as many folders as that takes.
    std::string name;
    double period = 0.02;
    Channels channels{};
    Frame frame = Frame::Ned;
    /// The headers of the controls' columns, with `topic.` before them in a ULog.
    std::array<std::string, 4> controlNames{"u1", "u2", "u3", "u4"};
    /// NaN where the log has none.
    std::vector<State> states{};
    /// Applied from that row on. NaN where the log has none.
    std::vector<Controls> controls{};
    /// In ascending order: unbroken stretches with finite states and controls, no gap and no estimator reset.
    std::vector<RowSpan> unbroken{};
    /// The parts of those that are airborne, sound and chosen by the user. Models are fitted and scored on these.
    std::vector<RowSpan> usable{};
};

} // namespace kestrel::flight
