#pragma once

#include "widgets/common/study_plugin.h"

#include <QScrollArea>

class QListWidget;

namespace kestrel {

/// The samples, a way in for the user's own data, and recent projects.
class StartPage : public QScrollArea {
    Q_OBJECT

public:
    explicit StartPage(Plugins plugins, QWidget* parent = nullptr);

    /// Puts a project or run at the head of the recent ones.
    static void remember(const std::filesystem::path& folder);

signals:
    void sampleChosen(const std::string& name);
    void folderChosen(const std::string& folder);
    void dataWanted(const StudyPlugin* plugin);
    void dataFolderWanted(const StudyPlugin* plugin);
    void browseWanted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    QListWidget* recent_;
};

} // namespace kestrel
