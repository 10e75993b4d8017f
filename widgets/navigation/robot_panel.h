#pragma once

#include <QStackedWidget>

namespace kestrel::navigation {

class LiveDrive;

/// What belongs to one robot: a Khepera's weights, to set by hand, or the gantry robot's camera. It titles its dock
/// after which it is.
class RobotPanel : public QStackedWidget {
    Q_OBJECT

public:
    explicit RobotPanel(LiveDrive& drive);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();

    LiveDrive& drive_;
};

} // namespace kestrel::navigation
