#pragma once

#include "widgets/flight/fit_panel.h"

class QSlider;
class QToolButton;

namespace kestrel::flight {

class FlightScene;
struct Scenery;

/// The logged flight in 3D at the cursor, which it can play. The ghost is where the model, one horizon earlier,
/// predicted the helicopter to be.
class ReplayPanel : public FitPanel {
    Q_OBJECT

public:
    explicit ReplayPanel(Viewing& viewing);

protected:
    void present(const Focus& focus) override;
    void hideEvent(QHideEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void setPlaying(bool playing);
    void advance();

    QToolButton* play_;
    QSlider* slider_;
    QLabel* time_;
    FlightScene* scene_;
    QLabel* caption_;
    QTimer ticker_;
    QElapsedTimer sinceTick_;
    /// The scenery is that of this one's flight.
    Focus staged_;
    std::shared_ptr<const Scenery> scenery_;
};

} // namespace kestrel::flight
