#include "widgets/flight/import_form.h"

#include "core/flight/log/headers.h"
#include "widgets/common/qt_text.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QGridLayout>
#include <QLabel>
#include <QStandardItemModel>
#include <QStylePainter>
#include <QToolButton>

namespace kestrel::flight {

namespace {

/// A quantity's columns, and the choice that goes with them.
struct Line {
    Fields fields;
    const char* choice = nullptr;
    const char* label = nullptr;
};

constexpr std::array lines{Line{timeField, "log.time_unit", "in"},
                           Line{positionFields, "log.frame", "frame"},
                           Line{velocityFields, "log.velocity_frame", "frame"},
                           Line{quaternionFields},
                           Line{eulerFields, "log.angle_unit", "in"},
                           Line{rateFields, "log.rate_unit", "in"},
                           Line{controlFields}};

/// Cuts a long name short at its start, since columns differ at their ends.
class NameBox : public QComboBox {
protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QStylePainter painter(this);
        QStyleOptionComboBox option;
        initStyleOption(&option);
        const QRect field = style()->subControlRect(QStyle::CC_ComboBox, &option, QStyle::SC_ComboBoxEditField, this);
        option.currentText = fontMetrics().elidedText(currentIndex() < 0 ? placeholderText() : currentText(),
                                                      Qt::ElideLeft, field.width() - 2);
        painter.drawComplexControl(QStyle::CC_ComboBox, option);
        painter.drawControl(QStyle::CE_ComboBoxLabel, option);
    }
};

QString asToolTip(const QString& text) {
    return "<p>" + text.toHtmlEscaped() + "</p>";
}

} // namespace

ImportForm::ImportForm(const Settings& settings)
    : grid_(new QGridLayout(this)), columns_(new QStandardItemModel(this)) {
    grid_->setContentsMargins({});
    grid_->setSpacing(3);
    for (int row = 0; const Line& line : lines) {
        for (std::size_t i = 0; i < line.fields.size; ++i) {
            const std::size_t field = line.fields.first + i;
            addColumn(settings.spec(columnSetting(field)), qs(fieldNames[field]), row, static_cast<int>(i));
        }
        if (line.choice != nullptr) {
            addChoice(settings.spec(line.choice), line.label, row, 3);
        }
        ++row;
    }
}

ImportForm::Editor& ImportForm::addEditor(const SettingSpec& spec, const QString& label, int row, int column) {
    Editor& editor = editors_[spec.name] = {new QLabel(label), new NameBox};
    editor.label->setToolTip(asToolTip(qs(spec.name + ": " + spec.help)));
    editor.label->setIndent(2);
    editor.label->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    editor.box->setObjectName(qs(spec.name));
    editor.box->setAccessibleName(qs(spec.name));
    editor.box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    editor.box->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    editor.box->setMinimumWidth(3 * fontMetrics().height());
    grid_->addWidget(editor.label, row, 3 * column);
    grid_->addWidget(editor.box, row, 3 * column + 1, 1, spec.type == SettingType::Choice ? 2 : 1);
    grid_->setColumnStretch(3 * column + 1, 1);
    return editor;
}

void ImportForm::addColumn(const SettingSpec& spec, const QString& label, int row, int column) {
    Editor& editor = addEditor(spec, label, row, column);
    editor.box->setModel(columns_);
    editor.minus = new QToolButton;
    editor.minus->setObjectName(qs("negate " + spec.name));
    editor.minus->setAccessibleName("Negate " + label);
    editor.minus->setText("±");
    editor.minus->setToolTip("Negate this column");
    editor.minus->setCheckable(true);
    editor.minus->setAutoRaise(true);
    editor.minus->setFixedWidth(fontMetrics().height() + 2);
    grid_->addWidget(editor.minus, row, 3 * column + 2);
    if (spec.name == columnSetting(timeField.first)) {
        editor.minus->hide();
    }
    const auto announce = [this, &editor, name = spec.name] {
        const std::string header = editor.box->currentText().toStdString();
        emit edited(name, Text{editor.minus->isChecked() && header != noColumn ? negated(header) : header});
    };
    connect(editor.box, &QComboBox::activated, this, announce);
    connect(editor.minus, &QToolButton::clicked, this, announce);
}

void ImportForm::addChoice(const SettingSpec& spec, const QString& label, int row, int column) {
    QComboBox* box = addEditor(spec, label, row, column).box;
    for (const std::string& choice : spec.choices) {
        box->addItem(qs(choice));
    }
    box->setToolTip(asToolTip(qs(spec.help)));
    connect(box, &QComboBox::textActivated, this,
            [this, name = spec.name](const QString& word) { emit edited(name, word.toStdString()); });
}

void ImportForm::setColumns(const LogTable& table) {
    QList<QStandardItem*> items{new QStandardItem(qs(noColumn))};
    int width = 0;
    for (const Topic& topic : table.topics) {
        for (const Column& column : topic.columns) {
            items.push_back(new QStandardItem(qs(nameOf(topic, column))));
            width = std::max(width, static_cast<int>(items.back()->text().size()) * fontMetrics().averageCharWidth());
        }
    }
    columns_->clear();
    columns_->appendColumn(items);
    for (const auto& [name, editor] : editors_) {
        if (editor.minus != nullptr) {
            editor.box->view()->setMinimumWidth(std::min(width + 50, 500));
        }
    }
}

void ImportForm::showColumn(const Editor& editor, const QString& name) {
    const bool minus = name.startsWith('-') && editor.box->findText(name) < 0;
    editor.box->setPlaceholderText(name);
    editor.box->setCurrentIndex(editor.box->findText(name.mid(minus ? 1 : 0), Qt::MatchFixedString));
    editor.box->setToolTip(asToolTip(name));
    editor.minus->setChecked(minus);
    editor.minus->setEnabled(editor.box->currentIndex() > 0);
}

void ImportForm::showReading(const Reading& reading, const Settings& stated) {
    for (const auto& [name, proposed] : settingsOf(reading)) {
        const Editor& editor = editors_.at(name);
        const bool isStated = stated.value(name) != stated.spec(name).defaultValue;
        const SettingValue& value = isStated ? stated.value(name) : proposed;
        QFont weighted = font();
        weighted.setBold(isStated);
        editor.label->setFont(weighted);
        if (editor.minus != nullptr) {
            showColumn(editor, qs(std::get<Text>(value).text));
        } else {
            editor.box->setCurrentText(qs(std::get<std::string>(value)));
        }
    }
}

} // namespace kestrel::flight
