#include "app/project_window.h"

#include "app/run_controls.h"
#include "app/run_status_bar.h"
#include "widgets/common/dashboard.h"
#include "widgets/common/evaluation_panel.h"
#include "widgets/common/log_panel.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/settings_form.h"

#include <QDockWidget>
#include <QSettings>
#include <QVBoxLayout>

#include <algorithm>
#include <ranges>
#include <utility>

namespace kestrel {

ProjectWindow::ProjectWindow(const StudyPlugin& plugin, Project project, const std::filesystem::path& run,
                             QWidget* parent)
    : QMainWindow(parent), session_(std::move(project), run), workspace_(plugin.makeWorkspace(session_)),
      controls_(new RunControls(session_)) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowNestedDocks | AllowTabbedDocks);
    setTabPosition(Qt::AllDockWidgetAreas, QTabWidget::North);
    addToolBar(controls_);
    setStatusBar(new RunStatusBar(session_));
    for (const Panel& panel : workspace_->panels()) {
        upper_[panel.column] << addPanel(panel.title, panel.widget);
    }
    dashboard_ = addPanel("Dashboard", new Dashboard(session_));
    side_ = {addPanel("Log", new LogPanel(session_)), addPanel("Settings", new SettingsForm(session_)),
             addPanel("Evaluation", new EvaluationPanel(session_))};
    connect(workspace_.get(), &Workspace::reveal, this, [](QWidget* panel) {
        QWidget* dock = panel->parentWidget()->parentWidget();
        dock->show();
        dock->raise();
    });
}

void ProjectWindow::rememberLayout() const {
    if (arranged_) {
        QSettings().setValue(layoutKey(), saveState());
    }
}

ProjectWindow::~ProjectWindow() {
    // The panels refer to the session, so they go first.
    workspace_.reset();
    qDeleteAll(findChildren<QDockWidget*>());
}

QList<QAction*> ProjectWindow::runActions() const {
    return controls_->commands();
}

QList<QAction*> ProjectWindow::panelActions() const {
    QList<QAction*> actions;
    for (const QDockWidget* dock : findChildren<QDockWidget*>()) {
        actions << dock->toggleViewAction();
    }
    return actions;
}

QDockWidget* ProjectWindow::addPanel(const QString& title, QWidget* widget) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(title);
    // Qt keeps a dock behind another tab shown, off screen. Hiding the panel inside a frame tells it to stop drawing,
    // and leaves the dock its size.
    auto* frame = new QWidget;
    auto* layout = new QVBoxLayout(frame);
    layout->setContentsMargins({});
    layout->addWidget(widget);
    dock->setWidget(frame);
    connect(dock, &QDockWidget::visibilityChanged, widget, &QWidget::setVisible);
    return dock;
}

QString ProjectWindow::layoutKey() const {
    return "layout/" + qs(session_.study().name);
}

void ProjectWindow::showEvent(QShowEvent* /*event*/) {
    if (!std::exchange(arranged_, true)) {
        resetLayout();
        restoreState(QSettings().value(layoutKey()).toByteArray());
    }
}

void ProjectWindow::resetLayout() {
    for (QDockWidget* dock : findChildren<QDockWidget*>()) {
        dock->setFloating(false);
        removeDockWidget(dock);
    }
    // Qt sizes only docks that stand alone, so the tabs are added last.
    const auto place = [&](Qt::DockWidgetArea area, QDockWidget* dock) {
        addDockWidget(area, dock, Qt::Horizontal);
        dock->show();
        return dock;
    };
    QList<QDockWidget*> row;
    for (const auto& column : upper_ | std::views::values) {
        row << place(Qt::TopDockWidgetArea, column.front());
    }
    const QList<QDockWidget*> lower{place(Qt::BottomDockWidgetArea, dashboard_),
                                    place(Qt::BottomDockWidgetArea, side_.front())};
    resizeDocks(row, QList<int>(row.size(), width() / static_cast<int>(row.size())), Qt::Horizontal);
    resizeDocks(lower, {width() * 3 / 4, width() / 4}, Qt::Horizontal);
    resizeDocks({row.back(), dashboard_}, {height() * 56 / 100, height() * 35 / 100}, Qt::Vertical);
    layout()->activate();
    const auto addTabs = [&](const QList<QDockWidget*>& tabs) {
        for (QDockWidget* dock : tabs.mid(1)) {
            tabifyDockWidget(tabs.front(), dock);
            dock->show();
        }
        tabs.front()->raise();
    };
    std::ranges::for_each(upper_ | std::views::values, addTabs);
    addTabs(side_);
}

} // namespace kestrel
