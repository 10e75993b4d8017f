#include "widgets/common/settings_form.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"

#include <QApplication>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QTextDocument>

namespace kestrel {

namespace {

QString groupOf(const SettingSpec& spec) {
    return qs(spec.name).section('.', 0, -2);
}

QString wordsOf(QString name) {
    return capitalized(name.replace('_', ' ').replace('.', ' '));
}

} // namespace

SettingsForm::SettingsForm(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), specs_(session.study().settings), note_(plainLabel()) {
    specs_.insert(specs_.begin(), {.name = "seed",
                                   .type = SettingType::Integer,
                                   .defaultValue = std::int64_t{1},
                                   .limits = {0, 1e15},
                                   .help = "The same seed and settings give the same run."});
    auto* page = new QWidget;
    form_ = new QFormLayout(page);
    form_->setVerticalSpacing(3);
    editors_.resize(specs_.size());
    QStringList groups;
    for (const SettingSpec& spec : specs_) {
        groups << groupOf(spec);
    }
    groups.removeDuplicates();
    for (const QString& group : groups) {
        addGroup(group);
    }
    auto* filter = new QLineEdit;
    filter->setObjectName("filter");
    filter->setPlaceholderText("Find a setting");
    filter->setClearButtonEnabled(true);
    connect(filter, &QLineEdit::textChanged, this, &SettingsForm::showMatches);

    auto* scroll = new QScrollArea;
    scroll->setWidget(page);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    note_->setObjectName("note");
    note_->setMargin(6);
    note_->setBackgroundRole(QPalette::AlternateBase);
    note_->setAutoFillBackground(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(filter);
    layout->addWidget(note_);
    layout->addWidget(scroll);
    connect(&session, &Session::changed, this, &SettingsForm::refresh);
}

void SettingsForm::addGroup(const QString& group) {
    QLabel* heading = nullptr;
    if (!group.isEmpty()) {
        heading = new QLabel("<b>" + wordsOf(group) + "</b>");
        heading->setContentsMargins(0, 6, 0, 0);
        form_->addRow(heading);
    }
    for (std::size_t i = 0; i < specs_.size(); ++i) {
        const SettingSpec& spec = specs_[i];
        if (groupOf(spec) != group) {
            continue;
        }
        editors_[i] = makeSettingEditor(spec, [this, &spec](const std::string& yaml) { edit(spec, yaml); });
        QWidget* editor = editors_[i].widget;
        const QString name = qs(spec.name);
        auto* label =
            new QLabel(wordsOf(name.section('.', -1)) + (spec.unit.empty() ? "" : " (" + qs(spec.unit) + ")"));
        const QString help =
            QString("%1\n%2\nIt is %3, and takes effect %4.")
                .arg(name, qs(spec.help), qs(spec.expectation()), spec.live ? "at once" : "in a new run");
        for (QWidget* widget : {static_cast<QWidget*>(label), editor}) {
            widget->setToolTip(Qt::convertFromPlainText(help, Qt::WhiteSpaceNormal));
        }
        editor->setObjectName(name);
        editor->setEnabled(spec.live || session_.hasProject());
        label->setBuddy(editor);
        form_->addRow(label, editor);
        rows_.push_back({editor, heading, name + " " + wordsOf(name) + " " + qs(spec.help)});
    }
}

void SettingsForm::showMatches(const QString& text) {
    QSet<QWidget*> headings;
    for (const Row& row : rows_) {
        const bool matches = row.description.contains(text.trimmed(), Qt::CaseInsensitive);
        form_->setRowVisible(row.editor, matches);
        if (row.heading != nullptr) {
            if (matches) {
                headings << row.heading;
            }
            form_->setRowVisible(row.heading, headings.contains(row.heading));
        }
    }
}

void SettingsForm::showEvent(QShowEvent* /*event*/) {
    refresh();
}

void SettingsForm::edit(const SettingSpec& spec, const std::string& yaml) {
    error_.clear();
    try {
        Settings checked(specs_);
        checked.assign(spec.name + "=" + yaml);
        session_.change(spec.name, checked.value(spec.name));
    } catch (const std::exception& error) {
        error_ = qs(error.what());
        refresh();
    }
}

void SettingsForm::refresh() {
    if (!isVisible()) {
        return;
    }
    const Project& project = session_.project();
    const auto model = session_.runner().model();
    editors_.front().show(static_cast<std::int64_t>(project.seed));
    for (std::size_t i = 1; i < specs_.size(); ++i) {
        editors_[i].show((specs_[i].live && model && !session_.outdated() ? model->settings : project.settings)
                             .value(specs_[i].name));
    }
    note_->setText(error_.isEmpty() && session_.outdated()
                       ? "This run began with other settings. Press New Run to train with these."
                       : error_);
    note_->setVisible(!note_->text().isEmpty());
}

void commitTyping() {
    if (auto* line = qobject_cast<QLineEdit*>(QApplication::focusWidget())) {
        emit line->editingFinished();
    }
}

} // namespace kestrel
