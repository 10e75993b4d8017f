#pragma once

#include "core/vision/labels/labels.h"

#include <QString>

#include <functional>
#include <memory>
#include <optional>

class QPainter;

namespace kestrel::vision {

class Annotator;

/// The mouse over a picture, in the coordinates of a Region.
struct Pointer {
    /// Never outside the picture.
    cv::Point2d at;
    /// How far a few pixels of the screen are.
    double reach = 1;
    bool shift = false;
    /// Whether the mouse is over the canvas.
    bool inside = false;
};

/// What the left button does on a picture that can be edited. The canvas cancels it before another picture is shown.
class Tool {
public:
    virtual ~Tool() = default;

    [[nodiscard]] virtual QString hint() const = 0;
    virtual void press(const Pointer& pointer) = 0;
    virtual void drag(const Pointer& /*pointer*/) {}
    /// True if it was a plain click, which asks about what lies there.
    virtual bool release(const Pointer& /*pointer*/) { return false; }
    /// `pointer` is where the mouse was last.
    virtual void paint(QPainter& painter, const Pointer& pointer) const = 0;
    /// Whether it draws the selected region itself, where a drag has taken it.
    [[nodiscard]] virtual bool holdsSelection() const { return false; }

    /// Complete the work in hand, take back its last part, or drop it. False if there is none.
    virtual bool finish() { return false; }
    virtual bool retract() { return false; }
    virtual bool cancel() = 0;
};

/// Selects with a click, and resizes the selected region by its handles. Any other drag draws `shape` or, without one,
/// moves a region.
std::unique_ptr<Tool> makeDragTool(Annotator& annotator, std::optional<Shape> shape);
std::unique_ptr<Tool> makePolygonTool(Annotator& annotator);
/// Takes a patch of like colour as a polygon. It works in the background, and calls `repaint` when it has more to show.
std::unique_ptr<Tool> makeBlobTool(Annotator& annotator, std::function<void()> repaint);
/// Says of every colour under it that it is, or with Shift that it is not, of the current class.
std::unique_ptr<Tool> makeBrushTool(Annotator& annotator);

} // namespace kestrel::vision
