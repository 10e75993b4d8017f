#pragma once

#include <QWidget>

#include <memory>

class QComboBox;

namespace kestrel {
class ColorBar;
class View3D;
} // namespace kestrel

namespace kestrel::grasp {

struct Decision;

/// The point cloud in 3D, with the camera, the workspace and the chosen grasp.
class CloudPanel : public QWidget {
    Q_OBJECT

public:
    explicit CloudPanel(QWidget* parent = nullptr);

    /// Null for none.
    void show(std::shared_ptr<const Decision> decision);

private:
    struct Actors;
    void refresh();

    View3D* view_;
    QComboBox* coloring_;
    ColorBar* bar_;
    std::shared_ptr<Actors> actors_;
    std::shared_ptr<const Decision> decision_;
};

} // namespace kestrel::grasp
