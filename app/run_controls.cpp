#include "app/run_controls.h"

#include "core/engine/run_notes.h"
#include "core/engine/run_store.h"
#include "core/io/error.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/settings_form.h"
#include "widgets/common/theme.h"

#include <QActionGroup>
#include <QComboBox>
#include <QEvent>

namespace kestrel {

namespace {

QString titleOf(const std::filesystem::path& run) {
    try {
        return qs(runTitle(run, loadNotes(run)));
    } catch (const InputError&) {
        // The Runs panel says what is wrong.
        return qs(runTitle(run, {}));
    }
}

} // namespace

RunControls::RunControls(Session& session, QWidget* parent)
    : QToolBar("Run", parent), session_(session), runs_(new QComboBox) {
    setObjectName("run");
    setMovable(false);
    setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    setIconSize({18, 18});
    toggleViewAction()->setVisible(false);
    const auto add = [&](const QString& icon, const QString& text, const QString& keys, const QString& help,
                         const auto& slot) {
        QAction* action = addAction(themedIcon(icon), text, QKeySequence(keys), this, [slot] {
            commitTyping();
            slot();
        });
        action->setObjectName(icon);
        action->setToolTip(QString("%1 (%2)").arg(help, keys));
        commands_ << action;
        return action;
    };
    train_ = add("train", "Train", "F5", "Start or carry on", [this] {
        session_.showPresent();
        session_.runner().train();
    });
    pause_ = add("pause", "Pause", "F6", "Hold between steps", [this] { session_.runner().pause(); });
    step_ = add("step", "Step", "F7", "Take one step", [this] {
        session_.showPresent();
        session_.runner().step();
    });
    stop_ = add("stop", "Stop", "F8", "Save a checkpoint and release the run", [this] { session_.runner().stop(); });
    addSeparator();
    auto* pace = new QActionGroup(this);
    pace->addAction(add("watch", "Watching Speed", "F9", "Play every step in real time",
                        [this] { session_.setPace(Pace::Watching); }))
        ->setCheckable(true);
    pace->addAction(add("fast", "Full Speed", "F10", "Train flat out, and show some of the steps",
                        [this] { session_.setPace(Pace::Full); }))
        ->setCheckable(true);
    pace->actions().back()->setChecked(true);
    addSeparator();
    newRun_ = add("new", "New Run", "Ctrl+N", "Train afresh with the project's settings; this run is kept", [this] {
        if (session_.reloadProject()) {
            session_.newRun();
            session_.runner().train();
        }
    });
    runs_->setToolTip("The project's runs");
    runs_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    addWidget(runs_)->setVisible(session.hasProject());
    connect(runs_, &QComboBox::activated, this, [this] {
        if (const QString folder = runs_->currentData().toString(); folder != listedFor_) {
            session_.openRun(folder.toStdString());
        }
    });
    connect(&session, &Session::changed, this, &RunControls::refresh);
    connect(&session, &Session::runAnnotated, this, &RunControls::listRuns);
    refresh();
}

void RunControls::addCommands(const QList<QAction*>& actions) {
    if (!actions.empty()) {
        addSeparator();
    }
    for (QAction* action : actions) {
        action->setIcon(themedIcon(action->objectName()));
        addAction(action);
        commands_ << action;
    }
}

void RunControls::changeEvent(QEvent* event) {
    QToolBar::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        for (QAction* action : commands_) {
            action->setIcon(themedIcon(action->objectName()));
        }
    }
}

void RunControls::refresh() {
    using enum RunState;
    const RunState state = session_.status().state;
    train_->setEnabled(state == Idle || state == Paused || state == Failed);
    step_->setEnabled(train_->isEnabled());
    pause_->setEnabled(state == Running);
    stop_->setEnabled(state == Running || state == Paused || state == Loading);
    newRun_->setEnabled(session_.hasProject());
    // Hundreds of runs take a moment to list, so that waits until it is known which one is shown.
    const bool known = state != Loading || session_.status().budget > 0;
    if (const QString folder = qs(session_.status().folder.string());
        known && (folder != listedFor_ || runs_->count() == 0)) {
        listedFor_ = folder;
        listRuns();
    }
}

void RunControls::listRuns() {
    runs_->clear();
    Paths runs = kestrel::listRuns(session_.project().folder);
    if (const std::filesystem::path& shown = session_.status().folder;
        !shown.empty() && !std::ranges::contains(runs, shown)) {
        runs.push_back(shown);
    }
    for (const std::filesystem::path& run : runs) {
        runs_->addItem(fontMetrics().elidedText(titleOf(run), Qt::ElideMiddle, 12 * fontMetrics().height()),
                       qs(run.string()));
    }
    if (listedFor_.isEmpty()) {
        runs_->addItem("Not started", listedFor_);
    }
    runs_->setCurrentIndex(runs_->findData(listedFor_));
}

} // namespace kestrel
