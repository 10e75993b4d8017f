#pragma once

#include "core/grasp/state/q_maps.h"
#include "widgets/common/job.h"

#include <QImage>
#include <QWidget>

class QCheckBox;
class QLabel;

namespace kestrel {
class ImageView;
class Session;
} // namespace kestrel

namespace kestrel::grasp {

class RotationGrid;

/// The Q-maps of all rotations, and one of them enlarged over the height map.
class QMapPanel : public QWidget {
    Q_OBJECT

public:
    explicit QMapPanel(Session& session, QWidget* parent = nullptr);

    /// Null for none. Only a `simulated` scene can have grasps tried on it.
    void show(std::shared_ptr<const Decision> decision, bool simulated);

signals:
    void actionClicked(Action action);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Drawn {
        std::shared_ptr<const Decision> decision;
        QMaps q;
        std::vector<QImage> images;
        QRect region;
    };
    void refresh();
    void adopt(const Drawn& drawn);
    void pick(int rotation);
    void readOut();
    void drawOverlay(QPainter& painter) const;

    Session& session_;
    ImageView* view_;
    RotationGrid* grid_;
    QCheckBox* whole_;
    QLabel* readOut_;
    Job job_{this};
    std::shared_ptr<const Decision> decision_;
    bool simulated_ = true;
    Drawn drawn_;
    int rotation_ = 0;
    std::optional<cv::Point> hovered_;
};

} // namespace kestrel::grasp
