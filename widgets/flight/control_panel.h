#pragma once

#include "widgets/flight/policy_watch.h"

#include <QStackedWidget>
#include <QTimer>

class QComboBox;
class QLabel;
class QVBoxLayout;

namespace kestrel::flight {

/// A panel that shows a policy, or else says why there is none. It computes nothing while it is hidden.
class ControlPanel : public QStackedWidget {
    Q_OBJECT

public:
    /// Whether it shows the last policy of a run that rests, and waits for nothing.
    [[nodiscard]] bool upToDate() const;

protected:
    /// During training at full speed it takes up a new policy at most every `pace` milliseconds.
    ControlPanel(PolicyWatch& watch, int pace);

    /// `trained` or `settled` has changed. Ends in `compute` or `showBody`.
    virtual void present() = 0;
    /// There is no policy any more, and the next one may be of another run.
    virtual void forget() {}

    /// As Job::start, and stops earlier work. The body shows once `done` has run.
    template <class Work, class Done>
    void compute(Work work, Done done) {
        job_.cancel();
        waiting_ = true;
        job_.start(std::move(work), [this, done = std::move(done)](const auto& result) {
            waiting_ = false;
            done(result);
            showBody();
            refresh();
        });
    }
    void showBody() { setCurrentIndex(1); }

    [[nodiscard]] const std::shared_ptr<const Trained>& trained() const { return trained_; }
    [[nodiscard]] bool settled() const { return settled_; }
    [[nodiscard]] Session& session() const { return watch_.session(); }
    [[nodiscard]] QVBoxLayout& body() const { return *body_; }

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void refresh();
    void showMessage(const QString& text);

    PolicyWatch& watch_;
    QLabel* message_;
    QVBoxLayout* body_;
    std::shared_ptr<const Trained> trained_;
    bool settled_ = false;
    bool waiting_ = false;
    QTimer pacer_;
    Job job_{this};
};

/// A list of choices that stays narrow. `name` is its object name and its tip.
QComboBox* makeChoice(const QString& name);
/// Keeps the choice if the items are the same. A box with one item or none is hidden.
void offer(QComboBox& box, const QStringList& items);

QColor colorOf(Flyer flyer);
/// To three digits, with a true minus sign and no exponent unless it is tiny or vast.
QString briefNumber(double value);

} // namespace kestrel::flight
