#pragma once

#include "core/flight/log/reading.h"
#include "core/flight/table/log_table.h"

#include <QWidget>

#include <map>

class QComboBox;
class QGridLayout;
class QLabel;
class QStandardItemModel;
class QToolButton;

namespace kestrel::flight {

/// A box for each column, unit and frame of a reading.
class ImportForm : public QWidget {
    Q_OBJECT

public:
    /// `settings` are for their descriptions.
    explicit ImportForm(const Settings& settings);

    void setColumns(const LogTable& table);
    /// Shows what `stated` says, in bold, and the reading's own for the rest.
    void showReading(const Reading& reading, const Settings& stated);

signals:
    /// By the user.
    void edited(const std::string& name, const kestrel::SettingValue& value);

private:
    struct Editor {
        QLabel* label = nullptr;
        QComboBox* box = nullptr;
        /// Null unless it is for a column.
        QToolButton* minus = nullptr;
    };

    Editor& addEditor(const SettingSpec& spec, const QString& label, int row, int column);
    void addColumn(const SettingSpec& spec, const QString& label, int row, int column);
    void addChoice(const SettingSpec& spec, const QString& label, int row, int column);
    void showColumn(const Editor& editor, const QString& name);

    QGridLayout* grid_;
    QStandardItemModel* columns_;
    std::map<std::string, Editor> editors_;
};

} // namespace kestrel::flight
