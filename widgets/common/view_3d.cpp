#include "widgets/common/view_3d.h"

#include <QCoreApplication>
#include <QMouseEvent>
#include <QPainter>
#include <QPointer>
#include <QThreadPool>
#include <sys/resource.h>
#include <unistd.h>
#include <vtkAutoInit.h>
#include <vtkCamera.h>
#include <vtkLight.h>
#include <vtkNew.h>
#include <vtkRenderWindow.h>
#include <vtkRenderer.h>
#include <vtkUnsignedCharArray.h>

#include <cmath>

VTK_MODULE_INIT(vtkRenderingOpenGL2)

namespace kestrel {

namespace {

/// VTK is not safe across threads, so all views share one. It lives as long as the application, so that closing a view
/// never waits for a frame.
QThreadPool* drawingThread() {
    static QPointer<QThreadPool> pool;
    if (!pool) {
        pool = new QThreadPool;
        // A last frame must not outlive Qt's own threads, which convert it.
        qAddPostRoutine([] { delete pool.data(); });
        pool->setMaxThreadCount(1);
        pool->setExpiryTimeout(-1);
        // Software rendering then yields to training. The driver's own threads inherit the priority.
        pool->start([] { setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), 7); });
    }
    return pool;
}

QVector3D towardsCamera(const Orbit& orbit) {
    const float azimuth = qDegreesToRadians(orbit.azimuth);
    const float elevation = qDegreesToRadians(orbit.elevation);
    return {std::cos(elevation) * std::cos(azimuth), std::cos(elevation) * std::sin(azimuth), std::sin(elevation)};
}

} // namespace

/// Used on the drawing thread only.
struct View3D::Canvas {
    vtkSmartPointer<vtkRenderWindow> window;
    vtkSmartPointer<vtkRenderer> renderer;

    void open() {
        renderer = vtkSmartPointer<vtkRenderer>::New();
        const vtkNew<vtkLight> key;
        key->SetLightTypeToCameraLight();
        key->SetDirectionAngle(35, 25);
        renderer->AddLight(key);
        window = vtkSmartPointer<vtkRenderWindow>::New();
        window->SetOffScreenRendering(1);
        window->SetMultiSamples(0);
        window->SwapBuffersOff();
        window->AddRenderer(renderer);
    }

    QImage draw(const Stage& stage, const Orbit& orbit, QSize size, const QColor& background) {
        if (!window) {
            open();
        }
        stage(*renderer);
        const QVector3D eye = orbit.focus + orbit.distance * towardsCamera(orbit);
        vtkCamera* camera = renderer->GetActiveCamera();
        camera->SetFocalPoint(orbit.focus.x(), orbit.focus.y(), orbit.focus.z());
        camera->SetPosition(eye.x(), eye.y(), eye.z());
        camera->SetViewUp(0, 0, 1);
        camera->SetUseHorizontalViewAngle(static_cast<vtkTypeBool>(size.width() < size.height()));
        camera->SetClippingRange(0.02 * orbit.distance, 50 * orbit.distance);
        renderer->SetBackground(background.redF(), background.greenF(), background.blueF());
        window->SetSize(size.width(), size.height());
        window->Render();

        const vtkNew<vtkUnsignedCharArray> pixels;
        if (window->GetRGBACharPixelData(0, 0, size.width() - 1, size.height() - 1, 0, pixels) != VTK_OK) {
            throw std::runtime_error(
                "This view needs OpenGL 3.2. Install your graphics driver, or Mesa for drawing in software.");
        }
        return QImage(pixels->GetPointer(0), size.width(), size.height(), QImage::Format_RGBX8888)
            .flipped()
            .convertToFormat(QImage::Format_RGB32);
    }
};

View3D::View3D(const Orbit& home, QWidget* parent)
    : QWidget(parent), canvas_(std::make_shared<Canvas>()), job_(this, drawingThread()), home_(home), orbit_(home) {
    setMinimumSize(160, 120);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&job_, &Job::failed, this, &View3D::setPlaceholder);
}

View3D::~View3D() {
    job_.cancel();
    drawingThread()->start([canvas = canvas_, stage = std::move(stage_)] { *canvas = {}; });
}

void View3D::setStage(Stage stage) {
    stage_ = std::move(stage);
    if (!stage_) {
        job_.cancel();
        frame_ = {};
        update();
    }
    draw();
}

void View3D::setPlaceholder(const QString& text) {
    placeholder_ = text;
    update();
}

void View3D::draw() {
    if (!stage_ || !isVisible()) {
        return;
    }
    job_.start([canvas = canvas_, stage = stage_, orbit = orbit_, size = size() * devicePixelRatio(),
                background = palette().base().color()](
                   const std::stop_token&) { return canvas->draw(stage, orbit, size, background); },
               [this](const QImage& frame) {
                   frame_ = frame;
                   update();
               });
}

bool View3D::event(QEvent* event) {
    if (const auto type = event->type(); type == QEvent::Show || type == QEvent::Resize ||
                                         type == QEvent::PaletteChange || type == QEvent::DevicePixelRatioChange) {
        draw();
    }
    return QWidget::event(event);
}

void View3D::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    if (frame_.isNull()) {
        painter.fillRect(rect(), palette().base());
        painter.setPen(palette().placeholderText().color());
        painter.drawText(rect().adjusted(20, 0, -20, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    } else {
        painter.drawImage(rect(), frame_);
    }
}

void View3D::mousePressEvent(QMouseEvent* event) {
    lastPosition_ = event->position();
}

void View3D::mouseMoveEvent(QMouseEvent* event) {
    const QVector2D moved(event->position() - lastPosition_);
    lastPosition_ = event->position();
    if (event->buttons().testFlag(Qt::LeftButton)) {
        orbit_.azimuth -= 0.4F * moved.x();
        orbit_.elevation = std::clamp(orbit_.elevation + 0.4F * moved.y(), -10.0F, 89.0F);
    } else {
        const QVector3D right = QVector3D::normal({0, 0, 1}, towardsCamera(orbit_));
        const QVector3D up = QVector3D::normal(towardsCamera(orbit_), right);
        orbit_.focus += (moved.y() * up - moved.x() * right) * 0.55F * orbit_.distance / static_cast<float>(height());
    }
    draw();
}

void View3D::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    orbit_ = home_;
    draw();
}

void View3D::wheelEvent(QWheelEvent* event) {
    const auto factor = static_cast<float>(std::pow(0.999, event->angleDelta().y()));
    orbit_.distance = std::clamp(orbit_.distance * factor, home_.distance / 20, home_.distance * 10);
    draw();
}

} // namespace kestrel
