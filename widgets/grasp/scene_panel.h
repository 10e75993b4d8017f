#pragma once

#include "core/grasp/attempt.h"

#include <QElapsedTimer>
#include <QTimer>
#include <QWidget>

class QLabel;

namespace kestrel {
class View3D;
}

namespace kestrel::grasp {

/// Replays an attempt's recorded motion in 3D.
class ScenePanel : public QWidget {
    Q_OBJECT

public:
    explicit ScenePanel(QWidget* parent = nullptr);

    /// Brisk is faster than life, and has fewer frames, which leaves the processor to training.
    enum class Tempo : std::uint8_t { Real, Brisk };
    void play(std::shared_ptr<const Attempt> attempt, Tempo tempo);
    [[nodiscard]] bool playing() const { return ticker_.isActive(); }

signals:
    void finished();

private:
    struct Actors;
    void advance();

    View3D* view_;
    QLabel* caption_;
    std::shared_ptr<Actors> actors_;
    std::shared_ptr<const Attempt> attempt_;
    QTimer ticker_;
    QElapsedTimer clock_;
    double speed_ = 1;
    std::optional<std::size_t> frame_;
};

} // namespace kestrel::grasp
