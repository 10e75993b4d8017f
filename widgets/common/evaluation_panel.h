#pragma once

#include "widgets/common/job.h"

#include <QTimer>
#include <QWidget>

#include <atomic>

class QPlainTextEdit;
class QProgressBar;
class QPushButton;

namespace kestrel {

class Session;

/// `kestrel eval` in the window, on the newest model.
class EvaluationPanel : public QWidget {
    Q_OBJECT

public:
    explicit EvaluationPanel(Session& session, QWidget* parent = nullptr);

private:
    void evaluate();
    void finish(const QString& text);

    Session& session_;
    QPushButton* button_;
    QProgressBar* bar_;
    QPlainTextEdit* result_;
    Job job_{this};
    QTimer ticker_;
    std::shared_ptr<std::atomic<int>> percent_;
};

} // namespace kestrel
