#pragma once

#include "widgets/flight/control_panel.h"

#include <QElapsedTimer>

class QToolButton;

namespace kestrel::flight {

class LiveFlight;
class LiveScene;

/// The helicopter in flight, in real time, under the newest policy or another flyer.
class LivePanel : public ControlPanel {
    Q_OBJECT

public:
    explicit LivePanel(PolicyWatch& watch);
    ~LivePanel() override;

protected:
    void present() override;
    void forget() override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void listChoices();
    /// `leg` counts if the courses are flown in turn.
    void takeOff(std::size_t leg);
    void setPlaying(bool playing);
    /// Flies on for the user, to the end of the flight or of the round of courses.
    void attend();
    void advance();
    void display();
    [[nodiscard]] Flyer flyer() const;

    QToolButton* play_;
    QComboBox* course_;
    QComboBox* flyer_;
    QComboBox* world_;
    LiveScene* scene_;
    QLabel* reading_;
    QLabel* alert_;

    std::unique_ptr<LiveFlight> flight_;
    std::size_t flights_ = 0;
    /// Whether the policy last presented was of the past.
    bool rewound_ = false;
    int gusts_ = 0;
    bool playing_ = true;
    /// A flight that nobody asked for holds soon after the newest policy came, so that an idle window draws nothing.
    enum class Interest : std::uint8_t { None, Attended, Dozing };
    Interest interest_ = Interest::None;
    double secondsSinceNews_ = 0;
    QTimer ticker_;
    QElapsedTimer sinceTick_;
};

} // namespace kestrel::flight
