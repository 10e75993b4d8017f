#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kestrel::navigation::gantry {

constexpr int imageSize = 64;
constexpr int fieldCount = 3;
constexpr int greyLevels = 16;
constexpr int bumperCount = 4;
constexpr int inputCount = fieldCount + bumperCount;
constexpr int motorCount = 4;

/// A network computes in whole numbers, so that every processor and the exported C agree to the bit.
constexpr std::int32_t fullActivation = 4095;
/// Weights count in steps of 2^-weightBits.
constexpr int weightBits = 5;
/// Paces count in steps of 2^-paceBits.
constexpr int paceBits = 6;
/// No sum over this many links into one unit overflows.
constexpr std::size_t mostLinksIntoUnit = 1000;

/// Grey values from 0 (black) to 255, row by row from the top left.
using Image = std::array<std::uint8_t, static_cast<std::size_t>(imageSize) * imageSize>;
/// What each field reads, from 0 to greyLevels - 1.
using Levels = std::array<int, fieldCount>;
/// Front, left, back, right; each covers a quarter of the rim.
using Bumpers = std::array<bool, bumperCount>;

/// A receptive field: a block of pixels inside the image.
struct Field {
    int column = 0;
    int row = 0;
    int width = 1;
    int height = 1;
    bool operator==(const Field&) const = default;

    /// The mean grey value of its pixels, cut to 4 bits.
    [[nodiscard]] int read(const Image& image) const;
};

enum class NodeKind : std::uint8_t { Field, Bumper, Hidden, Motor };

struct Link {
    /// A node, as Controller numbers them.
    int from = 0;
    /// Excitatory if positive, inhibitory if negative.
    std::int32_t weight = 0;
    bool operator==(const Link&) const = default;

    /// The weight as a plain factor, at most 16 either way.
    [[nodiscard]] double strength() const { return weight / static_cast<double>(1 << weightBits); }
};

/// A hidden unit or a motor output. Each step its activation moves towards its bias plus the weighted sum of its
/// sources, limited to [0, fullActivation].
struct Unit {
    /// The weight of a source that is always fully active.
    std::int32_t bias = 0;
    /// The share of the way that it moves in a step.
    std::int32_t pace = 1 << paceBits;
    /// Those that lead into it.
    std::vector<Link> links{};
    bool operator==(const Unit&) const = default;
};

/// Eyes and brain. Nodes are numbered: the fields, the bumpers, the hidden units, then the motor outputs left forward,
/// left back, right forward and right back. Units update in that order, so a link from the same or a later node
/// carries the last step's activation. A wheel turns at its forward output less its back output.
struct Controller {
    std::array<Field, fieldCount> fields{};
    /// Unit `i` is node `inputCount + i`.
    std::vector<Unit> units = std::vector<Unit>(motorCount);
    bool operator==(const Controller&) const = default;

    [[nodiscard]] int nodeCount() const { return inputCount + static_cast<int>(units.size()); }
    [[nodiscard]] int hiddenCount() const { return static_cast<int>(units.size()) - motorCount; }
    [[nodiscard]] int linkCount() const;
    [[nodiscard]] NodeKind kind(int node) const;
    /// Such as "Field 1", "Front bumper", "Hidden 2" or "Left forward".
    [[nodiscard]] std::string name(int node) const;
};

/// A light seeker wired by hand: it turns on the spot until it sees something bright, and steers for that.
Controller handWired();

} // namespace kestrel::navigation::gantry
