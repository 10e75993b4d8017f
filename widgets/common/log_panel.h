#pragma once

#include <QPlainTextEdit>

namespace kestrel {

class Session;

/// The run's log, each line with its step.
class LogPanel : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit LogPanel(Session& session, QWidget* parent = nullptr);

private:
    void refresh();

    Session& session_;
    std::size_t entries_ = 0;
    int history_ = 0;
};

} // namespace kestrel
