#pragma once

#include "widgets/navigation/document.h"

/// Finding and editing one part of an arena.
namespace kestrel::navigation {

/// The mouse over the arena, in metres.
struct Pointer {
    Point at;
    /// How far a few pixels of the screen are.
    double reach = 0;
    /// With Shift, nothing snaps.
    bool free = false;
    /// Where the robot is driving.
    std::optional<Pose> robot{};
};

/// To the nearest centimetre.
Point onGrid(Point point, const Pointer& pointer);
/// The end of a wall, if one is in reach.
std::optional<Point> cornerAt(const Arena& arena, const Pointer& pointer);
/// To a corner, or else to the grid.
Point snapped(const Arena& arena, const Pointer& pointer);
/// The topmost. The robot is found both where it drives and at its start.
std::optional<Part> partAt(const Document& document, const Pointer& pointer);

QString nameOf(Part::Kind kind);
/// Walls that meet stay joined, and a target stays on a wall.
Arena moved(Arena arena, Part part, Point by);
/// With one of the part's handles under the pointer.
Arena reshaped(Arena arena, Part part, std::size_t handle, const Pointer& pointer);

/// A target folded down flat, behind its wall as seen from `inside`. Its base's ends come first.
std::vector<Point> outlineOf(Shape shape, const Wall& base, double height, Point inside);
std::vector<Point> outlineOf(const Arena& arena, const Target& target);

/// The selected part's handles, and its measures in words. Empty without a selection.
std::vector<Point> handlesOf(const Document& document);
QString describeSelection(const Document& document);

void deleteSelection(Document& document);
/// By steps of the grid.
void nudgeSelection(Document& document, Point steps);
/// Turns the robot clockwise, or enlarges an obstacle or a target, by `steps` small steps.
void adjustSelection(Document& document, int steps);
/// Leaves a rectangle of walls around what there was, and the targets.
void clearArena(Document& document);

} // namespace kestrel::navigation
