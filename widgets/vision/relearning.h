#pragma once

#include "widgets/common/job.h"

#include <QWidget>

#include <filesystem>

class QLabel;
class QPushButton;

namespace kestrel {
class Session;
}

namespace kestrel::vision {

class LabelStore;

/// The actions that start a run from the one that is shown, and a note that says which is due.
class Relearning : public QWidget {
public:
    Relearning(Session& session, const LabelStore& store);

    /// As WorkspaceActions::run.
    [[nodiscard]] QList<QAction*> commands() const { return {rules_, venue_, colors_}; }

private:
    void relearn(const std::string& what);
    void chooseVenue();
    void refresh();

    Session& session_;
    const LabelStore& store_;
    QAction* rules_;
    QAction* venue_;
    QAction* colors_;
    QLabel* advice_;
    QPushButton* button_;
    /// What the button does.
    QAction* due_ = nullptr;
    /// The last run shown that has a model, which outlasts a child that fails to start.
    std::filesystem::path parent_;
    std::vector<std::filesystem::path> parentData_;
    /// Whether labels or colours were edited since the run that is shown was opened or begun.
    bool edited_ = false;
    Job checking_{this};
};

} // namespace kestrel::vision
