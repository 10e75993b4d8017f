#pragma once

#include "widgets/common/job.h"
#include "widgets/common/study_plugin.h"

#include <QMainWindow>

class QStackedWidget;

namespace kestrel {

class ProjectWindow;

/// The menus, and under them the start page or one open project.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    explicit MainWindow(Plugins plugins);
    ~MainWindow() override;

    enum class Start : std::uint8_t { Viewing, Training };
    /// Opens a run, a project or, failing those, the user's copy of a sample. A project shows its latest run when
    /// viewing, and gets a new one when training. Throws InputError, and then changes nothing.
    void open(const std::string& subject, Start start);
    /// Opens a project or run, or hands data files to the study that takes them. Throws InputError. Data that gets
    /// a project of its own opens a moment later, once it has been looked through.
    void openFiles(const Paths& files);
    /// Null on the start page.
    [[nodiscard]] ProjectWindow* project() const { return project_; }

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void addMenus();
    /// Asks the user if leaving the project would lose edits.
    [[nodiscard]] bool mayLeave();
    /// `leaving` goes from the screen before the run's last checkpoint is written.
    void closeProject(QWidget* leaving = nullptr);
    void browse();
    void browseData(const StudyPlugin* plugin);
    void browseDataFolder(const StudyPlugin* plugin);
    void openAsProject(const StudyPlugin& plugin, const Paths& files);

    void showError(const QString& message);
    /// The one boundary at which an error becomes a dialog.
    void guarded(const std::function<void()>& work);

    Plugins plugins_;
    QStackedWidget* pages_;
    ProjectWindow* project_ = nullptr;
    QMenu* exportMenu_ = nullptr;
    QMenu* runMenu_ = nullptr;
    QMenu* viewMenu_ = nullptr;
    QList<QAction*> projectActions_;
    Job opening_{this};
};

} // namespace kestrel
