#pragma once

#include "core/flight/log/preview.h"
#include "widgets/common/job.h"

#include <QWidget>

class QPushButton;
class QTableWidget;

namespace kestrel::flight {

class HealthList;
class ImportForm;

/// Previews a file, proposes how to read it, and checks the user's changes against its data. It reads the file only
/// while it is in view.
class ImportPage : public QWidget {
    Q_OBJECT

public:
    explicit ImportPage(const Settings& settings);

    /// The project's. Unsaved changes to other settings than those that differ are kept.
    void setSaved(const Settings& settings);
    /// `typical` is whether the project's other files have the same columns, so that all of a proposal can be saved.
    void showFile(const std::filesystem::path& file, bool typical);

signals:
    /// The user wants the project to have these.
    void saveRequested(const std::vector<std::pair<std::string, kestrel::SettingValue>>& changes);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void open();
    void edit(const std::string& name, const SettingValue& value);
    void check();
    void showVerdicts();
    void showOnly(const QIcon& icon, const QString& text);
    [[nodiscard]] std::vector<std::pair<std::string, SettingValue>> unsaved() const;

    Settings saved_;
    Settings draft_;
    std::filesystem::path file_;
    bool typical_ = false;
    bool opened_ = false;
    std::shared_ptr<const LogTable> table_;
    /// Of the draft; empty while that is being checked.
    std::optional<ImportPreview> preview_;
    Job opening_{this};
    Job checking_{this};
    QTableWidget* rows_;
    ImportForm* form_;
    HealthList* verdicts_;
    QPushButton* save_;
};

} // namespace kestrel::flight
