#include "widgets/vision/relearning.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/settings_form.h"
#include "widgets/common/theme.h"
#include "widgets/vision/label_store.h"

#include <QAction>
#include <QFileDialog>
#include <QLabel>
#include <QPushButton>
#include <QVBoxLayout>

namespace kestrel::vision {

Relearning::Relearning(Session& session, const LabelStore& store)
    : session_(session), store_(store), rules_(new QAction("Relearn Rules", this)),
      venue_(new QAction("New Venue…", this)), colors_(new QAction("Relearn Colours", this)), advice_(plainLabel()),
      button_(new QPushButton) {
    rules_->setObjectName("relearn");
    rules_->setShortcut(Qt::CTRL | Qt::Key_R);
    rules_->setToolTip("Start a run from this one, with the labels as they are now (Ctrl+R)");
    venue_->setObjectName("open");
    venue_->setToolTip("Make another folder of images the project's data");
    colors_->setObjectName("colors");
    colors_->setToolTip("Start a run from this one, with colours learnt from the present data");
    connect(rules_, &QAction::triggered, this, [this] { relearn("rules"); });
    connect(colors_, &QAction::triggered, this, [this] { relearn("colors"); });
    connect(venue_, &QAction::triggered, this, &Relearning::chooseVenue);

    setBackgroundRole(QPalette::AlternateBase);
    setAutoFillBackground(true);
    advice_->setObjectName("advice");
    button_->setFocusPolicy(Qt::TabFocus);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(6, 6, 6, 6);
    layout->addWidget(advice_);
    layout->addWidget(button_);
    connect(button_, &QPushButton::clicked, this, [this] { due_->trigger(); });

    const auto noteEdit = [this] {
        edited_ = session_.status().state != RunState::Idle || !session_.status().folder.empty();
        refresh();
    };
    connect(&store, &LabelStore::labelsWritten, this, noteEdit);
    connect(&store, &LabelStore::correctionsWritten, this, noteEdit);
    connect(&store, &LabelStore::replaced, this, &Relearning::refresh);
    connect(&store, &LabelStore::classesChanged, this, &Relearning::refresh);
    connect(&session, &Session::runReplaced, this, [this] { edited_ = false; });
    connect(&session, &Session::changed, this, &Relearning::refresh);
    connect(&checking_, &Job::failed, &session, &Session::failed);
}

void Relearning::relearn(const std::string& what) {
    commitTyping();
    if (session_.reloadProject()) {
        session_.newRun({{"start.from", Paths{parent_}}, {"start.relearn", what}});
        session_.runner().train();
    }
}

void Relearning::chooseVenue() {
    const Paths venue{QFileDialog::getExistingDirectory(this, "Choose the Images of the New Venue").toStdString()};
    if (venue.front().empty()) {
        return;
    }
    checking_.start(
        [venue](const std::stop_token& stop) {
            return Dataset({.roots = venue, .importsLabels = false}, {stop}).pictures().size();
        },
        [this, venue](std::size_t) {
            try {
                session_.change("data", venue);
            } catch (const std::exception& error) {
                emit session_.failed(qs(error.what()));
            }
        });
}

void Relearning::refresh() {
    const RunStatus& status = session_.status();
    const auto model = session_.runner().model();
    // A branch that was stopped while it loaded has nothing to start from yet.
    if (std::error_code unreadable;
        model && !status.folder.empty() && std::filesystem::exists(RunFiles{status.folder}.checkpoint, unreadable)) {
        parent_ = status.folder;
        parentData_ = model->settings.get<Paths>("data");
    }
    const bool loading = status.state == RunState::Loading;
    const bool possible = session_.hasProject() && !parent_.empty() && !loading;
    rules_->setEnabled(possible);
    colors_->setEnabled(possible);
    venue_->setEnabled(possible);

    QString advice;
    due_ = nullptr;
    if (store_.dataset() != nullptr && store_.classes().empty()) {
        advice = "Add a class, such as ball, and drag a box around each one.";
    } else if (possible && parentData_ != session_.project().settings.get<Paths>("data")) {
        advice = "This run learnt from other pictures. Mark about 20 of these, then relearn its colours.";
        due_ = colors_;
    } else if (possible && edited_) {
        advice = "This run has not seen your latest edits.";
        due_ = rules_;
    } else if (parent_.empty() && !loading && status.state != RunState::Running) {
        advice = "Mark the objects in 20 pictures or more, or press N where there are none. Then press Train.";
    }
    advice_->setText(advice);
    button_->setText(due_ != nullptr ? due_->text() : "");
    button_->setVisible(due_ != nullptr);
    setHidden(advice.isEmpty());
}

} // namespace kestrel::vision
