#pragma once

#include "core/navigation/gantry/controller.h"
#include "widgets/navigation/document.h"

#include <utility>

namespace kestrel::navigation {

/// A controller of either robot, as it is drawn.
struct Network {
    enum class Layer : std::uint8_t { Input, Hidden, Motor };
    struct Node {
        QString name;
        Layer layer = Layer::Input;
        /// Where the unit has one of its own.
        std::optional<double> bias{};
        bool operator==(const Node&) const = default;
    };
    struct Link {
        std::size_t from = 0;
        std::size_t to = 0;
        double weight = 0;
        bool operator==(const Link&) const = default;
    };
    std::vector<Node> nodes;
    std::vector<Link> links;
    bool operator==(const Network&) const = default;
};

/// A live figure.
struct Reading {
    QString name;
    QString value;
    /// For a bar, from 0 to 1.
    std::optional<double> share{};
};

/// All that the panels show of one step.
struct Frame {
    Pose pose;
    bool touching = false;
    /// Counts how often the robot was put down, so that nothing is drawn from one place to the next.
    int placings = 0;
    std::vector<Pose> crowd{};
    /// For each node of the Network.
    std::vector<float> activations{};
    std::vector<Reading> readings{};

    struct Infrared {
        khepera::Weights weights;
        std::array<float, khepera::sensorCount> distances;
    };
    std::optional<Infrared> infrared{};

    struct Camera {
        gantry::Image image;
        std::array<gantry::Field, gantry::fieldCount> fields;
        gantry::Levels levels;
        /// Angles to the left of the heading: of each field's sides, and of the image's left side.
        std::array<Range, gantry::fieldCount> bearings;
        double halfView = 0;
        std::vector<gantry::Paper> papers;
        gantry::Stage stage;
    };
    std::optional<Camera> camera{};
};

struct DriveOptions {
    bool crowd = false;
    /// Whether the gantry robot's targets swap places and vary, as they do in evolution.
    bool shuffled = false;
};

/// Drives the champion of a generation, and its population if asked. A step lasts 0.1 s and costs microseconds.
class Driver {
public:
    /// Of a population, the fittest.
    static constexpr std::size_t largestCrowd = 500;

    virtual ~Driver() = default;

    /// Takes up whatever is new, and drives on from where it is. The document has a ground.
    virtual void follow(const Document& document, const std::shared_ptr<const Snapshot>& generation,
                        const DriveOptions& options) = 0;
    virtual void step() = 0;
    /// From the arena's start.
    virtual void restart() = 0;
    [[nodiscard]] virtual Pose pose() const = 0;
    [[nodiscard]] virtual Frame frame() const = 0;
    [[nodiscard]] virtual Network network() const = 0;

protected:
    /// Sets `known`, and tells whether that changed it.
    template <class Value>
    static bool renew(Value& known, const Value& now) {
        return std::exchange(known, now) != now;
    }

    static QString number(double value, int decimals, const QString& unit = {}) {
        return QString::number(value, 'f', decimals) + unit;
    }
};

/// The robot whose Generation this is.
RobotKind robotIn(const Snapshot& generation);

/// Each needs a `follow` before anything else.
std::unique_ptr<Driver> makeKheperaDriver();
std::unique_ptr<Driver> makeGantryDriver();

} // namespace kestrel::navigation
