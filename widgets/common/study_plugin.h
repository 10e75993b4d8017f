#pragma once

#include "core/engine/study.h"

#include <QObject>

class QAction;

namespace kestrel {

class Session;

struct Panel {
    QString title;
    /// The window takes it over.
    QWidget* widget = nullptr;
    /// Its place from the left in the default layout's upper row. Panels of one column are tabs.
    int column = 0;
    /// The first panel of a column gives that column's width, relative to the others.
    int share = 1;
};

/// What a study adds to the window's toolbar and menus. The workspace keeps them.
struct WorkspaceActions {
    /// For the toolbar and the Run menu. The object name of each is that of its icon.
    QList<QAction*> run{};
    /// For File → Export.
    QList<QAction*> exports{};
    /// Of whole menus, for the menu bar.
    QList<QAction*> menus{};
};

/// A study's own panels for one session, and what joins them. The window adds the generic ones.
class Workspace : public QObject {
    Q_OBJECT

public:
    [[nodiscard]] virtual std::vector<Panel> panels() const = 0;
    [[nodiscard]] virtual WorkspaceActions actions() const { return {}; }
    /// Why some of the user's edits could not be stored yet; empty if all are.
    [[nodiscard]] virtual QString unsaved() const { return {}; }
    /// Takes files that StudyPlugin::accepts. If they get a project of their own, it is told of them only when that
    /// does not start training.
    virtual void openData(const Paths& /*files*/) {}

signals:
    /// Asks the window to bring a panel into view.
    void reveal(QWidget* panel);
};

enum class Arrangement : std::uint8_t {
    /// The study's panels above, and the generic ones below.
    TwoRows,
    /// The study's panels have the window's full height, and the generic ones are tabs of its last column.
    OneRow,
    /// The generic panels lie under the last column, and the other columns have the full height.
    Corner,
};

/// A study as the window knows it.
struct StudyPlugin {
    const StudyInfo* study = nullptr;
    /// The sample from which a project for the user's data is made.
    std::string sample;
    /// That data, as in "Open an RGB-D capture", and its filter for a file dialog.
    QString dataName;
    QString fileFilter;
    /// That data as a folder, as in "Open a folder of images"; empty if it never is one.
    QString folderName{};
    std::function<bool(const Paths&)> accepts;
    /// With this, the user's data becomes the `data` of a project of its own. Tells whether there is something to learn
    /// from it yet, or throws InputError. Called off the GUI thread.
    std::function<bool(const Paths&, const Context&)> trainable{};
    Arrangement arrangement = Arrangement::TwoRows;
    std::function<std::unique_ptr<Workspace>(Session&)> makeWorkspace;
};

using Plugins = std::span<const StudyPlugin>;

inline std::vector<const StudyInfo*> studiesOf(Plugins plugins) {
    std::vector<const StudyInfo*> studies;
    for (const StudyPlugin& plugin : plugins) {
        studies.push_back(plugin.study);
    }
    return studies;
}

} // namespace kestrel
