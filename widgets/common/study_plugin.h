#pragma once

#include "core/engine/study.h"

#include <QObject>

namespace kestrel {

class Session;

struct Panel {
    QString title;
    /// The window takes it over.
    QWidget* widget = nullptr;
    /// Its place from the left in the default layout's upper row. Panels of one column are tabs.
    int column = 0;
};

/// A study's own panels for one session, and what joins them. The window adds the generic ones.
class Workspace : public QObject {
    Q_OBJECT

public:
    [[nodiscard]] virtual std::vector<Panel> panels() const = 0;
    /// Takes files that StudyPlugin::accepts.
    virtual void openData(const Paths& files) = 0;

signals:
    /// Asks the window to bring a panel into view.
    void reveal(QWidget* panel);
};

/// A study as the window knows it.
struct StudyPlugin {
    const StudyInfo* study = nullptr;
    /// The sample from which a project for the user's data is made.
    std::string sample;
    /// That data, as in "Open an RGB-D capture", and its filter for a file dialog.
    QString dataName;
    QString fileFilter;
    std::function<bool(const Paths&)> accepts;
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
