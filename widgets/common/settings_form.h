#pragma once

#include "widgets/common/setting_editor.h"

#include <QWidget>

class QFormLayout;
class QLabel;

namespace kestrel {

class Session;

/// The seed and every setting that a study describes. A finished edit is checked and saved at once.
class SettingsForm : public QWidget {
    Q_OBJECT

public:
    explicit SettingsForm(Session& session, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Row {
        QWidget* editor = nullptr;
        /// Null outside any group.
        QWidget* heading = nullptr;
        /// What a search looks through.
        QString description;
    };

    void addGroup(const QString& group);
    void showMatches(const QString& text);
    void edit(const SettingSpec& spec, const std::string& yaml);
    void refresh();

    Session& session_;
    std::vector<SettingSpec> specs_;
    std::vector<SettingEditor> editors_;
    std::vector<Row> rows_;
    QFormLayout* form_ = nullptr;
    QLabel* note_;
    QString error_;
};

/// Applies a value that is still being typed. Toolbars and menus take no focus, so they call this first.
void commitTyping();

} // namespace kestrel
