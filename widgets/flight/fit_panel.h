#pragma once

#include "widgets/flight/viewing.h"

#include <QElapsedTimer>
#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QLabel;
class QStackedLayout;
class QVBoxLayout;

namespace kestrel::flight {

/// A panel that shows a fit: a row of controls over a body, whose place a message takes while there is nothing to show.
/// It computes nothing while it is hidden.
class FitPanel : public QWidget {
    Q_OBJECT

public:
    ~FitPanel() override;

    /// Whether it shows the newest fit, and waits for nothing.
    [[nodiscard]] bool upToDate() const;

protected:
    using Focus = Viewing::Focus;

    explicit FitPanel(Viewing& viewing);

    /// Leaves what the panel depends on, and resets the rest.
    [[nodiscard]] virtual Focus narrowed(Focus focus) const { return focus; }
    /// That has changed. Ends in `compute` or `showMessage`.
    virtual void present(const Focus& focus) = 0;

    /// As Job::start. The body shows once `done` has run, unless that shows a message.
    template <class Work, class Done>
    void compute(Work work, Done done) {
        const int request = begin();
        job_.start(std::move(work), [this, request, done = std::move(done)](const auto& result) {
            finish(request);
            done(result);
        });
    }
    /// For work that takes long: during training it takes a small share of the time, and it is stopped once it is
    /// out of date.
    void setCostly() { costly_ = true; }
    void showMessage(const QString& text);

    [[nodiscard]] Viewing& viewing() const { return viewing_; }
    [[nodiscard]] QHBoxLayout& controls() const { return *controls_; }
    [[nodiscard]] QVBoxLayout& body() const { return *body_; }
    /// A choice among the controls, which is cut off instead of widening the panel.
    QComboBox* addChoice(const QString& name, int stretch);
    void addModelChoice();

    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void refresh();
    void listModels(const Inspection& inspection);
    [[nodiscard]] bool shouldWait(const Focus& focus) const;
    int begin();
    void finish(int request);

    Viewing& viewing_;
    QWidget* bar_;
    QHBoxLayout* controls_;
    QStackedLayout* pages_;
    QLabel* message_;
    QVBoxLayout* body_;
    QComboBox* models_ = nullptr;

    Focus presented_;
    bool costly_ = false;
    int requested_ = 0;
    int answered_ = 0;
    /// Since the last work began, and how many milliseconds it took.
    QElapsedTimer clock_;
    qint64 took_ = 0;
    Job job_{this};
};

} // namespace kestrel::flight
