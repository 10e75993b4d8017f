#pragma once

#include "widgets/navigation/parts.h"

namespace kestrel::navigation {

/// What the left button does in the arena. An edit is a draft until it is complete, and then one command.
class Tool {
public:
    virtual ~Tool() = default;

    [[nodiscard]] virtual QString hint() const = 0;
    [[nodiscard]] virtual Qt::CursorShape cursor(const Pointer& /*pointer*/) const { return Qt::CrossCursor; }
    virtual void press(const Pointer& pointer) = 0;
    /// With or without the button.
    virtual void move(const Pointer& pointer) = 0;
    virtual void release(const Pointer& pointer) = 0;
    /// Drops the work in hand.
    virtual void cancel() = 0;
    [[nodiscard]] virtual bool busy() const = 0;
};

/// Selects with a click, moves with a drag, and resizes or turns the selected part by its handles.
std::unique_ptr<Tool> makeSelectTool(Document& document);
/// A drag draws one wall, and clicks draw a chain.
std::unique_ptr<Tool> makeWallTool(Document& document);
/// Adds a target of that shape or, without one, an obstacle. A drag sizes it.
std::unique_ptr<Tool> makeAddTool(Document& document, std::optional<Shape> shape);

} // namespace kestrel::navigation
