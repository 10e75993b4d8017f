#include "core/vision/detector/segmentation.h"
#include "widgets/vision/annotator.h"
#include "widgets/vision/drawing.h"
#include "widgets/vision/label_edits.h"
#include "widgets/vision/tools.h"

#include <utility>

namespace kestrel::vision {

namespace {

cv::Point pixelOf(cv::Point2d at, const cv::Mat3b& image) {
    return {std::clamp(cvFloor(at.x), 0, image.cols - 1), std::clamp(cvFloor(at.y), 0, image.rows - 1)};
}

class BlobTool : public Tool {
public:
    BlobTool(Annotator& annotator, std::function<void()> repaint)
        : annotator_(annotator), repaint_(std::move(repaint)) {
        QObject::connect(&job_, &Job::failed, &annotator, &Annotator::failed);
    }

    [[nodiscard]] QString hint() const override {
        return "Click an object to take its colour blob. Drag right for more, or left for less.";
    }

    void press(const Pointer& pointer) override {
        annotator_.select(std::nullopt);
        seed_ = pointer.at;
        drag(pointer);
    }

    void drag(const Pointer& pointer) override {
        grow(pointer, [this](const std::vector<cv::Point2d>& outline) {
            draft_ = outline;
            repaint_();
        });
    }

    bool release(const Pointer& pointer) override {
        grow(pointer, [this](const std::vector<cv::Point2d>& outline) {
            draft_.clear();
            annotator_.add(Shape::Polygon, outline);
        });
        seed_.reset();
        return false;
    }

    void paint(QPainter& painter, const Pointer& /*pointer*/) const override {
        if (!draft_.empty()) {
            drawRegion(painter, {{}, Shape::Polygon, draft_}, annotator_.store().colorOf(annotator_.className()), true);
        }
    }

    bool cancel() override {
        job_.cancel();
        draft_.clear();
        return std::exchange(seed_, std::nullopt).has_value();
    }

private:
    void grow(const Pointer& pointer, const std::function<void(const std::vector<cv::Point2d>&)>& done) {
        if (seed_) {
            const cv::Mat3b image = annotator_.picture()->image;
            const double tolerance = std::exp2((pointer.at.x - seed_->x) / pointer.reach / 12);
            job_.start([image, pixel = pixelOf(*seed_, image),
                        tolerance](const std::stop_token&) { return colorBlobAt(image, pixel, tolerance); },
                       done);
        }
    }

    Annotator& annotator_;
    std::function<void()> repaint_;
    std::optional<cv::Point2d> seed_;
    std::vector<cv::Point2d> draft_;
    Job job_{nullptr};
};

class BrushTool : public Tool {
public:
    explicit BrushTool(Annotator& annotator) : annotator_(annotator) {}

    [[nodiscard]] QString hint() const override {
        return "Brush colours into the class, or with Shift out of it. Zoom in for a finer brush.";
    }

    void press(const Pointer& pointer) override {
        last_ = pointer.at;
        adding_ = !pointer.shift;
        drag(pointer);
    }

    void drag(const Pointer& pointer) override {
        if (!last_) {
            return;
        }
        const int dabs = cvCeil(cv::norm(pointer.at - *last_) / pointer.reach * 2) + 1;
        for (int i = 1; i <= dabs; ++i) {
            dab(*last_ + (pointer.at - *last_) * i / dabs, pointer.reach);
        }
        last_ = pointer.at;
        annotator_.previewStroke(stroke_);
    }

    bool release(const Pointer& /*pointer*/) override {
        annotator_.commitStroke();
        cancel();
        return false;
    }

    void paint(QPainter& painter, const Pointer& pointer) const override {
        const cv::Point2d radius(pointer.reach, pointer.reach);
        if (pointer.inside) {
            drawRegion(painter, {{}, Shape::Ellipse, {pointer.at - radius, pointer.at + radius}}, Qt::white, false);
        }
    }

    bool cancel() override {
        if (!std::exchange(stroke_, {}).empty()) {
            annotator_.previewStroke({});
        }
        return std::exchange(last_, std::nullopt).has_value();
    }

private:
    void dab(cv::Point2d at, double radius) {
        const cv::Mat3b& image = annotator_.picture()->image;
        const cv::Point center = pixelOf(at, image);
        const cv::Point first = pixelOf(at - cv::Point2d(radius, radius), image);
        const cv::Point last = pixelOf(at + cv::Point2d(radius, radius), image);
        for (int y = first.y; y <= last.y; ++y) {
            for (int x = first.x; x <= last.x; ++x) {
                if (const cv::Vec3b& color = image(y, x); std::hypot(x - center.x, y - center.y) <= radius) {
                    stroke_[detector::colorCode(color[0], color[1], color[2])] = adding_;
                }
            }
        }
    }

    Annotator& annotator_;
    std::optional<cv::Point2d> last_;
    bool adding_ = true;
    Stroke stroke_;
};

} // namespace

std::unique_ptr<Tool> makeBlobTool(Annotator& annotator, std::function<void()> repaint) {
    return std::make_unique<BlobTool>(annotator, std::move(repaint));
}

std::unique_ptr<Tool> makeBrushTool(Annotator& annotator) {
    return std::make_unique<BrushTool>(annotator);
}

} // namespace kestrel::vision
