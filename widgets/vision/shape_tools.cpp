#include "widgets/vision/annotator.h"
#include "widgets/vision/drawing.h"
#include "widgets/vision/label_edits.h"
#include "widgets/vision/tools.h"

#include <QPolygonF>

#include <utility>

namespace kestrel::vision {

namespace {

/// The region as it is with the mouse at a point.
using Reshape = std::function<Region(cv::Point2d)>;

struct Handle {
    cv::Point2d at;
    Reshape reshape;
    /// Whether it lies on a side, and not on a corner.
    bool side = false;
};

Region spanning(Region region, cv::Point2d one, cv::Point2d other) {
    region.points = {{std::min(one.x, other.x), std::min(one.y, other.y)},
                     {std::max(one.x, other.x), std::max(one.y, other.y)}};
    return region;
}

/// The corners, and the middles of those sides that have room. Dragging the middle of a polygon's side adds a corner.
std::vector<Handle> handlesOf(const Region& region, double reach) {
    const cv::Rect2d box = region.bounds();
    const bool polygon = region.shape == Shape::Polygon;
    const std::vector<cv::Point2d> corners =
        polygon ? region.points
                : std::vector<cv::Point2d>{box.tl(), {box.br().x, box.y}, box.br(), {box.x, box.br().y}};
    std::vector<Handle> handles;
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const cv::Point2d from = corners[i];
        const cv::Point2d to = corners[(i + 1) % corners.size()];
        const cv::Point2d opposite = corners[(i + 2) % corners.size()];
        const auto reshape = [&](bool side) -> Reshape {
            return [region, polygon, side, i, from, opposite](cv::Point2d at) {
                if (!polygon) {
                    const cv::Point2d alongSide = i % 2 == 0 ? cv::Point2d(from.x, at.y) : cv::Point2d(at.x, from.y);
                    return spanning(region, side ? alongSide : at, opposite);
                }
                Region changed = region;
                if (side) {
                    changed.points.insert(changed.points.begin() + static_cast<std::ptrdiff_t>(i) + 1, at);
                } else {
                    changed.points[i] = at;
                }
                return changed;
            };
        };
        handles.push_back({from, reshape(false)});
        if (cv::norm(to - from) > 5 * reach) {
            handles.push_back({(from + to) / 2, reshape(true), true});
        }
    }
    return handles;
}

bool hasArea(const Region& region) {
    return region.bounds().width >= 1 && region.bounds().height >= 1;
}

class DragTool : public Tool {
public:
    DragTool(Annotator& annotator, std::optional<Shape> shape) : annotator_(annotator), shape_(shape) {}

    [[nodiscard]] QString hint() const override {
        return shape_ ? "Drag from corner to corner. A click selects, and a digit chooses the class."
                      : "Drag a region to move it, or a handle to resize it. A digit relabels it.";
    }

    void press(const Pointer& pointer) override {
        start_ = pointer.at;
        draft_.reset();
        reshape_ = nullptr;
        pressed_ = true;
        if (const auto handle = handleAt(pointer)) {
            verb_ = "Resize";
            reshape_ = handle->reshape;
            onHandle_ = handle->at;
            return;
        }
        onHandle_.reset();
        verb_ = shape_ ? "" : "Move";
        annotator_.select(shape_ ? std::nullopt : under(pointer));
        if (shape_) {
            reshape_ = [blank = Region{annotator_.className(), *shape_}, start = start_](cv::Point2d at) {
                return spanning(blank, start, at);
            };
        } else if (const Region* region = annotator_.selected()) {
            reshape_ = [held = *region, start = start_, size = annotator_.picture()->image.size()](cv::Point2d at) {
                return moved(held, at - start, size);
            };
        }
    }

    void drag(const Pointer& pointer) override {
        if (reshape_ && (draft_ || cv::norm(pointer.at - start_) > pointer.reach / 2)) {
            draft_ = reshape_(pointer.at);
        }
    }

    bool release(const Pointer& pointer) override {
        drag(pointer);
        const std::optional<Region> draft = draft_;
        if (!cancel()) {
            return false;
        }
        if (draft && hasArea(*draft)) {
            verb_.isEmpty() ? annotator_.add(draft->shape, draft->points) : annotator_.replaceSelected(verb_, *draft);
        } else if (!draft && onHandle_ && pointer.shift) {
            removeCorner(*onHandle_);
        } else if (!draft && !onHandle_) {
            annotator_.select(under(pointer));
        }
        return !draft;
    }

    void paint(QPainter& painter, const Pointer& pointer) const override {
        if (draft_) {
            drawRegion(painter, *draft_, annotator_.store().colorOf(draft_->className), true);
        } else if (const Region* region = annotator_.selected()) {
            for (const Handle& handle : handlesOf(*region, pointer.reach)) {
                drawHandle(painter, handle.at, handle.side ? 4 : 6);
            }
        }
    }

    [[nodiscard]] bool holdsSelection() const override { return draft_.has_value(); }

    bool cancel() override {
        draft_.reset();
        reshape_ = nullptr;
        return std::exchange(pressed_, false);
    }

private:
    [[nodiscard]] std::optional<std::size_t> under(const Pointer& pointer) const {
        return regionAt(annotator_.picture()->labels.regions, pointer.at, pointer.reach / 2);
    }

    [[nodiscard]] std::optional<Handle> handleAt(const Pointer& pointer) const {
        const Region* region = annotator_.selected();
        if (region == nullptr) {
            return std::nullopt;
        }
        // The middle of a small region is for moving it, however near the handles are.
        double nearest =
            std::min(pointer.reach, cv::norm((region->bounds().tl() + region->bounds().br()) / 2 - pointer.at));
        std::optional<Handle> found;
        for (const Handle& handle : handlesOf(*region, pointer.reach)) {
            if (const double distance = cv::norm(handle.at - pointer.at); distance < nearest) {
                nearest = distance;
                found = handle;
            }
        }
        return found;
    }

    void removeCorner(cv::Point2d corner) {
        if (const Region* region = annotator_.selected(); region != nullptr && region->shape == Shape::Polygon) {
            Region fewer = *region;
            std::erase(fewer.points, corner);
            if (fewer.points.size() >= 3) {
                annotator_.replaceSelected("Remove Corner", fewer);
            }
        }
    }

    Annotator& annotator_;
    std::optional<Shape> shape_;
    bool pressed_ = false;
    cv::Point2d start_;
    std::optional<cv::Point2d> onHandle_;
    /// What the drag does to the selected region; empty if it draws a new one.
    QString verb_;
    Reshape reshape_;
    std::optional<Region> draft_;
};

class PolygonTool : public Tool {
public:
    explicit PolygonTool(Annotator& annotator) : annotator_(annotator) {}

    [[nodiscard]] QString hint() const override {
        return "Click each corner. Enter or a double click closes the polygon, and Escape drops it.";
    }

    void press(const Pointer& pointer) override {
        annotator_.select(std::nullopt);
        const auto near = [&](cv::Point2d corner) { return cv::norm(corner - pointer.at) < pointer.reach * 0.7; };
        if (corners_.empty() || (!near(corners_.front()) && !near(corners_.back()))) {
            corners_.push_back(pointer.at);
        } else {
            finish();
        }
    }

    void paint(QPainter& painter, const Pointer& pointer) const override {
        QPolygonF line;
        for (const cv::Point2d& corner : corners_) {
            line << toQt(corner);
        }
        drawOutline(painter, line << toQt(pointer.at), annotator_.store().colorOf(annotator_.className()), 1.5);
        for (const cv::Point2d& corner : corners_) {
            drawHandle(painter, corner, 6);
        }
    }

    bool finish() override {
        if (corners_.size() < 3 || !hasArea({{}, Shape::Polygon, corners_})) {
            return !corners_.empty();
        }
        annotator_.add(Shape::Polygon, std::exchange(corners_, {}));
        return true;
    }

    bool retract() override {
        const bool any = !corners_.empty();
        corners_.resize(corners_.size() - (any ? 1 : 0));
        return any;
    }

    bool cancel() override { return !std::exchange(corners_, {}).empty(); }

private:
    Annotator& annotator_;
    std::vector<cv::Point2d> corners_;
};

} // namespace

std::unique_ptr<Tool> makeDragTool(Annotator& annotator, std::optional<Shape> shape) {
    return std::make_unique<DragTool>(annotator, shape);
}

std::unique_ptr<Tool> makePolygonTool(Annotator& annotator) {
    return std::make_unique<PolygonTool>(annotator);
}

} // namespace kestrel::vision
