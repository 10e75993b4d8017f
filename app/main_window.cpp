#include "app/main_window.h"

#include "app/export_menu.h"
#include "app/manual.h"
#include "app/project_window.h"
#include "app/report_export.h"
#include "app/start_page.h"
#include "app/user_projects.h"
#include "core/engine/run_store.h"
#include "core/io/error.h"
#include "core/io/file.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/settings_form.h"
#include "widgets/common/theme.h"

#include <QActionGroup>
#include <QApplication>
#include <QDropEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMessageBox>
#include <QMimeData>
#include <QScopeGuard>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>

#include <algorithm>
#include <utility>

namespace kestrel {

namespace fs = std::filesystem;

MainWindow::MainWindow(Plugins plugins) : plugins_(plugins), pages_(new QStackedWidget) {
    applyTheme(static_cast<Theme>(QSettings().value("theme").toInt()));
    setWindowIcon(themedIcon("kestrel"));
    setAcceptDrops(true);
    setCentralWidget(pages_);
    auto* start = new StartPage(plugins);
    pages_->addWidget(start);
    connect(start, &StartPage::sampleChosen, this,
            [this](const std::string& name) { guarded([&] { open(workingCopy(name), Start::Training); }); });
    connect(start, &StartPage::folderChosen, this,
            [this](const std::string& folder) { guarded([&] { open(folder, Start::Viewing); }); });
    connect(start, &StartPage::dataWanted, this, &MainWindow::browseData);
    connect(start, &StartPage::dataFolderWanted, this, &MainWindow::browseDataFolder);
    connect(start, &StartPage::browseWanted, this, &MainWindow::browse);
    connect(&opening_, &Job::failed, this, [this](const QString& message) {
        unsetCursor();
        showError(message);
    });

    addMenus();
    closeProject();
    if (!restoreGeometry(QSettings().value("geometry").toByteArray())) {
        const QSize roomy(1600, 940);
        resize(roomy.boundedTo(screen()->availableSize()));
        // Only the window manager knows how much its frame takes of a small screen.
        setWindowState(size() == roomy ? Qt::WindowNoState : Qt::WindowMaximized);
    }
}

MainWindow::~MainWindow() {
    delete project_;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (!mayLeave()) {
        event->ignore();
        return;
    }
    QSettings().setValue("geometry", saveGeometry());
    closeProject(this);
}

void MainWindow::addMenus() {
    QMenu* file = menuBar()->addMenu("&File");
    file->addAction("&Open Project or Run…", QKeySequence::Open, this, &MainWindow::browse);
    for (const StudyPlugin& plugin : plugins_) {
        if (!plugin.folderName.isEmpty()) {
            file->addAction("Open " + plugin.folderName + "…", this, [this, &plugin] { browseDataFolder(&plugin); });
        }
        if (!plugin.dataName.isEmpty()) {
            file->addAction("Open " + plugin.dataName + "…", this, [this, &plugin] { browseData(&plugin); });
        }
    }
    exportMenu_ = file->addMenu("&Export");
    projectActions_ << file->addAction("Export &Report…", this, [this] { exportReport(*project_); });
    projectActions_ << file->addAction("&Close Project", QKeySequence("Ctrl+W"), this, [this] {
        if (mayLeave()) {
            closeProject();
        }
    });
    file->addSeparator();
    file->addAction("&Quit", QKeySequence("Ctrl+Q"), this, &QWidget::close);

    runMenu_ = menuBar()->addMenu("&Run");
    viewMenu_ = menuBar()->addMenu("&View");
    viewMenu_->addSeparator();
    projectActions_ << runMenu_->menuAction()
                    << viewMenu_->addAction("&Reset Layout", this, [this] { project_->resetLayout(); });
    QMenu* themes = viewMenu_->addMenu("&Theme");
    auto* group = new QActionGroup(this);
    for (const auto& [theme, name] :
         {std::pair(Theme::System, "&System"), {Theme::Light, "&Light"}, {Theme::Dark, "&Dark"}}) {
        QAction* action = group->addAction(themes->addAction(name, this, [theme] {
            QSettings().setValue("theme", static_cast<int>(theme));
            applyTheme(theme);
        }));
        action->setCheckable(true);
        action->setChecked(QSettings().value("theme").toInt() == static_cast<int>(theme));
    }
    QMenu* help = menuBar()->addMenu("&Help");
    help->addAction("&Manual", QKeySequence::HelpContents, this,
                    [this] { showManual(project_ != nullptr ? &project_->session().study() : nullptr, this); });
    help->addAction("&About Kestrel", this, [this] {
        QMessageBox::about(this, "About Kestrel",
                           "Kestrel " + QApplication::applicationVersion() +
                               ", a workbench for robot learning.\nFree software under the GNU GPL, version 3 or "
                               "later. What you make with it is yours.");
    });
}

void MainWindow::open(const std::string& subject, Start start) {
    QApplication::setOverrideCursor(Qt::WaitCursor);
    const auto restoring = qScopeGuard(QApplication::restoreOverrideCursor);
    const auto studies = studiesOf(plugins_);
    const bool loneRun = isRun(subject);
    const Project project = loneRun
                                ? RunReader(subject, studies).project()
                                : loadProject(isProject(subject) ? fs::path(subject) : workingCopy(subject), studies);
    const auto runs = loneRun ? Paths{project.folder} : start == Start::Viewing ? listRuns(project.folder) : Paths{};

    closeProject();
    project_ = new ProjectWindow(*std::ranges::find(plugins_, project.study, &StudyPlugin::study), project,
                                 runs.empty() ? "" : runs.back());
    pages_->setCurrentIndex(pages_->addWidget(project_));
    fillExportMenu(*exportMenu_, *project_);
    menuBar()->insertActions(runMenu_->menuAction(), project_->workspace().actions().menus);
    runMenu_->addActions(project_->runActions());
    viewMenu_->insertActions(viewMenu_->actions().front(), project_->panelActions());
    for (QAction* action : projectActions_) {
        action->setEnabled(true);
    }
    setWindowTitle(qs(project.folder.filename().string()) + " – Kestrel");
    StartPage::remember(project.folder);

    Session& session = project_->session();
    connect(&session, &Session::failed, this, &MainWindow::showError);
    connect(&session, &Session::changed, this, [this, &session, shown = std::exception_ptr()]() mutable {
        if (const auto error = session.status().error; std::exchange(shown, error) != error && error) {
            showError(messageOf(error));
        }
    });
    if (start == Start::Training) {
        session.runner().train();
    }
}

void MainWindow::openFiles(const Paths& files) {
    const fs::path first =
        files.front().extension() == ".yaml" && files.size() == 1 ? files.front().parent_path() : files.front();
    if (isProject(first) || isRun(first)) {
        open(first, Start::Viewing);
        return;
    }
    const auto plugin =
        std::ranges::find_if(plugins_, [&](const StudyPlugin& candidate) { return candidate.accepts(files); });
    if (plugin == plugins_.end()) {
        QStringList kinds{"a project", "a run"};
        for (const StudyPlugin& candidate : plugins_) {
            if (!candidate.dataName.isEmpty()) {
                kinds << (candidate.folderName.isEmpty() ? "the files of " : candidate.folderName + ", or ") +
                             candidate.dataName;
            }
        }
        throw InputError(files.front(),
                         "is not something that Kestrel opens; give it " + kinds.join(", or ").toStdString());
    }
    if (plugin->trainable) {
        openAsProject(*plugin, files);
        return;
    }
    if (project_ == nullptr || &project_->session().study() != plugin->study) {
        open(workingCopy(plugin->sample), Start::Viewing);
        project_->session().runner().train();
    }
    project_->workspace().openData(files);
}

void MainWindow::openAsProject(const StudyPlugin& plugin, const Paths& files) {
    setCursor(Qt::BusyCursor);
    opening_.start([plugin, files](const std::stop_token& stop) { return projectForData(plugin, files, {stop}); },
                   [this, files](const DataProject& project) {
                       unsetCursor();
                       guarded([&] {
                           open(project.folder, project.train ? Start::Training : Start::Viewing);
                           if (!project.train) {
                               project_->workspace().openData(files);
                           }
                       });
                   });
}

bool MainWindow::mayLeave() {
    if (project_ == nullptr || project_->workspace().unsaved().isEmpty()) {
        return true;
    }
    QMessageBox box(QMessageBox::Warning, "Kestrel",
                    "Your latest edits are not saved. " + project_->workspace().unsaved() +
                        ".\n\nCancel keeps them, and they are saved as soon as that is mended.",
                    QMessageBox::Discard | QMessageBox::Cancel, this);
    box.setTextFormat(Qt::PlainText);
    box.setDefaultButton(QMessageBox::Cancel);
    return box.exec() == QMessageBox::Discard;
}

void MainWindow::closeProject(QWidget* leaving) {
    opening_.cancel();
    unsetCursor();
    exportMenu_->setEnabled(false);
    if (project_ != nullptr) {
        commitTyping();
        project_->rememberLayout();
    }
    if (leaving != nullptr) {
        leaving->hide();
    }
    delete std::exchange(project_, nullptr);
    for (QAction* action : projectActions_) {
        action->setEnabled(false);
    }
    setWindowTitle("Kestrel");
}

void MainWindow::browse() {
    if (const QString folder = QFileDialog::getExistingDirectory(this, "Open a Project or Run");
        !folder.isEmpty() && mayLeave()) {
        guarded([&] { openFiles({folder.toStdString()}); });
    }
}

void MainWindow::browseDataFolder(const StudyPlugin* plugin) {
    if (const QString folder = QFileDialog::getExistingDirectory(this, "Open " + plugin->folderName);
        !folder.isEmpty() && mayLeave()) {
        // The user has said what it holds, so no other study is asked.
        const Paths files{folder.toStdString()};
        guarded([&] {
            isProject(files.front()) || isRun(files.front()) ? openFiles(files) : openAsProject(*plugin, files);
        });
    }
}

void MainWindow::browseData(const StudyPlugin* plugin) {
    Paths files;
    for (const QString& file :
         QFileDialog::getOpenFileNames(this, "Open " + plugin->dataName, {}, plugin->fileFilter)) {
        files.emplace_back(file.toStdString());
    }
    if (!files.empty() && mayLeave()) {
        guarded([&] { openFiles(files); });
    }
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    const QList<QUrl> urls = event->mimeData()->urls();
    event->setAccepted(!urls.empty() && std::ranges::all_of(urls, &QUrl::isLocalFile));
}

void MainWindow::dropEvent(QDropEvent* event) {
    Paths files;
    for (const QUrl& url : event->mimeData()->urls()) {
        files.emplace_back(url.toLocalFile().toStdString());
    }
    // Never a move, after which a file manager would delete the files.
    event->setDropAction(Qt::CopyAction);
    event->accept();
    if (mayLeave()) {
        guarded([&] { openFiles(files); });
    }
}

void MainWindow::showError(const QString& message) {
    auto* box = new QMessageBox(QMessageBox::Warning, "Kestrel", message, QMessageBox::Ok, this);
    box->setTextFormat(Qt::PlainText);
    box->setAttribute(Qt::WA_DeleteOnClose);
    box->open();
}

void MainWindow::guarded(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        showError(qs(error.what()));
    }
}

} // namespace kestrel
