#include "widgets/navigation/tools.h"

#include <ranges>
#include <utility>

namespace kestrel::navigation {

namespace {

using Kind = Part::Kind;

/// A tool whose work begins at one point.
class AnchoredTool : public Tool {
public:
    explicit AnchoredTool(Document& edited) : document(edited) {}

    void cancel() override {
        anchor.reset();
        document.dropDraft();
    }
    [[nodiscard]] bool busy() const override { return anchor.has_value(); }

protected:
    [[nodiscard]] bool leftAnchor(const Pointer& pointer) const {
        return anchor && (pointer.at - *anchor).length() > pointer.reach / 2;
    }

    Document& document;
    std::optional<Point> anchor;
};

class SelectTool : public AnchoredTool {
public:
    using AnchoredTool::AnchoredTool;

    [[nodiscard]] QString hint() const override {
        return "Drag the robot, an obstacle, a target or a wall. Click one for its handles.";
    }

    [[nodiscard]] Qt::CursorShape cursor(const Pointer& pointer) const override {
        if (busy()) {
            return Qt::ClosedHandCursor;
        }
        return handleAt(pointer) ? Qt::SizeAllCursor : partAt(document, pointer) ? Qt::OpenHandCursor : Qt::ArrowCursor;
    }

    void press(const Pointer& pointer) override {
        handle_ = handleAt(pointer);
        if (!handle_) {
            document.select(partAt(document, pointer));
        }
        anchor = pointer.at;
        const bool onRobot = pointer.robot && (pointer.robot->position - pointer.at).length() <= document.robotRadius();
        caught_ = onRobot && !handle_ ? pointer.robot : std::nullopt;
    }

    void move(const Pointer& pointer) override {
        const auto part = document.selection();
        if (!anchor || !part || (!document.drafting() && !leftAnchor(pointer))) {
            return;
        }
        Arena arena = document.saved();
        arena.start = caught_.value_or(arena.start);
        const Point by = pointer.at - *anchor;
        document.draft(handle_ ? reshaped(std::move(arena), *part, *handle_, pointer)
                               : moved(std::move(arena), *part, part->kind == Kind::Wall ? onGrid(by, pointer) : by));
    }

    void release(const Pointer& /*pointer*/) override {
        anchor.reset();
        if (const auto part = document.selection(); part && document.drafting()) {
            document.commit((!handle_                    ? "Move "
                             : part->kind == Kind::Robot ? "Turn "
                                                         : "Resize ") +
                            nameOf(part->kind));
        }
    }

private:
    [[nodiscard]] std::optional<std::size_t> handleAt(const Pointer& pointer) const {
        for (const auto& [index, handle] : handlesOf(document) | std::views::enumerate) {
            if ((handle - pointer.at).length() <= pointer.reach) {
                return index;
            }
        }
        return std::nullopt;
    }

    std::optional<std::size_t> handle_;
    /// Where the driving robot was picked up.
    std::optional<Pose> caught_;
};

class WallTool : public AnchoredTool {
public:
    using AnchoredTool::AnchoredTool;

    [[nodiscard]] QString hint() const override {
        return "Drag for one wall, or click corner after corner and end with Esc. Shift stops the snapping.";
    }

    void press(const Pointer& pointer) override {
        chained_ = busy();
        anchor = anchor.value_or(snapped(document.saved(), pointer));
        document.select({});
    }

    void move(const Pointer& pointer) override {
        if (anchor) {
            Arena arena = document.saved();
            arena.walls.push_back({*anchor, snapped(arena, pointer)});
            document.draft(std::move(arena));
        }
    }

    void release(const Pointer& pointer) override {
        const Point end = snapped(document.saved(), pointer);
        if (anchor && (end - *anchor).length() > pointer.reach / 2) {
            move(pointer);
            const bool goesOn = chained_ && !cornerAt(document.saved(), pointer);
            anchor = goesOn ? std::optional(end) : std::nullopt;
            if (!document.commit("Draw Wall")) {
                cancel();
            }
        } else if (chained_) {
            cancel();
        }
    }

private:
    bool chained_ = false;
};

class AddTool : public AnchoredTool {
public:
    AddTool(Document& edited, std::optional<Shape> shape) : AnchoredTool(edited), shape_(shape) {}

    [[nodiscard]] QString hint() const override {
        return shape_ ? "Click a wall to hang the shape on it, or drag from there to size it."
                      : "Click to add a cylinder, or drag from its centre to size it.";
    }

    void press(const Pointer& pointer) override {
        anchor = pointer.at;
        move(pointer);
    }

    void move(const Pointer& pointer) override {
        if (!anchor) {
            return;
        }
        Arena arena = document.saved();
        const Part part =
            shape_ ? Part{Kind::Target, arena.targets.size()} : Part{Kind::Obstacle, arena.obstacles.size()};
        if (shape_) {
            Target like = presetArena("gantry").targets.front();
            like.shape = *shape_;
            like.place = *anchor;
            arena.targets.push_back(like);
        } else {
            arena.obstacles.push_back({*anchor, 0.8 * document.robotRadius()});
        }
        arena = moved(std::move(arena), part, {});
        document.draft(leftAnchor(pointer) ? reshaped(std::move(arena), part, 0, pointer) : std::move(arena));
        document.select(part);
    }

    void release(const Pointer& /*pointer*/) override {
        if (std::exchange(anchor, std::nullopt)) {
            document.commit(shape_ ? "Add Target" : "Add Obstacle");
        }
    }

private:
    std::optional<Shape> shape_;
};

} // namespace

std::unique_ptr<Tool> makeSelectTool(Document& document) {
    return std::make_unique<SelectTool>(document);
}

std::unique_ptr<Tool> makeWallTool(Document& document) {
    return std::make_unique<WallTool>(document);
}

std::unique_ptr<Tool> makeAddTool(Document& document, std::optional<Shape> shape) {
    return std::make_unique<AddTool>(document, shape);
}

} // namespace kestrel::navigation
