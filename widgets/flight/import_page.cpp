#include "widgets/flight/import_page.h"

#include "core/flight/log/health.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/flight/freeing.h"
#include "widgets/flight/health_list.h"
#include "widgets/flight/import_form.h"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QTableWidget>

#include <algorithm>
#include <ranges>

namespace kestrel::flight {

namespace {

constexpr std::size_t previewRows = 30;
constexpr std::size_t previewColumns = 200;

/// What the top of the page shows: a CSV file's first rows, or a ULog's topics.
struct Sheet {
    QStringList columnNames;
    QStringList rowNames;
    QList<QStringList> cells;
};

Sheet sheetOf(const LogTable& table) {
    Sheet sheet;
    if (table.kind == LogKind::Ulog) {
        sheet.columnNames = {"Rate (Hz)", "Samples", "Fields"};
        for (const Topic& topic : table.topics) {
            const double rate = rateOf(topic);
            sheet.rowNames << qs(topic.name);
            sheet.cells << QStringList{rate > 0 ? QString::number(rate, 'f', 1) : QString(),
                                       QString::number(topic.columns.front().values.size()),
                                       QString::number(topic.columns.size())};
        }
        return sheet;
    }
    const Topic& topic = table.topics.front();
    for (const auto line : topic.lines | std::views::take(previewRows)) {
        sheet.rowNames << QString::number(line);
    }
    sheet.cells.resize(sheet.rowNames.size());
    for (const Column& column : topic.columns | std::views::take(previewColumns)) {
        sheet.columnNames << qs(column.name);
        for (qsizetype row = 0; row < sheet.cells.size(); ++row) {
            const double value = column.values[row];
            sheet.cells[row] << (std::abs(value) < 1e5 ? QString::number(value) : QString::number(value, 'g', 16));
        }
    }
    return sheet;
}

void fill(QTableWidget& widget, const Sheet& sheet) {
    widget.clear();
    widget.setColumnCount(static_cast<int>(sheet.columnNames.size()));
    widget.setRowCount(static_cast<int>(sheet.rowNames.size()));
    widget.setHorizontalHeaderLabels(sheet.columnNames);
    widget.setVerticalHeaderLabels(sheet.rowNames);
    for (int row = 0; row < widget.rowCount(); ++row) {
        for (int column = 0; column < widget.columnCount(); ++column) {
            widget.setItem(row, column, new QTableWidgetItem(sheet.cells[row][column]));
        }
    }
    widget.resizeColumnsToContents();
}

QIcon iconOf(Verdict verdict) {
    switch (verdict) {
    case Verdict::Agrees:
        return themedIcon("accept");
    case Verdict::Doubtful:
        return severityIcon(Severity::Warning);
    case Verdict::Contradicts:
        return severityIcon(Severity::Fault);
    case Verdict::Undecided:
        break;
    }
    return severityIcon(Severity::Note);
}

/// The names of the settings that the page edits.
Names editedSettings() {
    return settingsOf({}) | std::views::keys | std::ranges::to<Names>();
}

} // namespace

ImportPage::ImportPage(const Settings& settings)
    : saved_(settings), draft_(settings), rows_(new QTableWidget), form_(new ImportForm(settings)),
      verdicts_(new HealthList), save_(new QPushButton("Save to Project")) {
    rows_->setObjectName("rows");
    rows_->setAccessibleName("The file");
    rows_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    rows_->verticalHeader()->setMinimumSectionSize(0);
    rows_->verticalHeader()->setDefaultSectionSize(fontMetrics().height() + 6);
    verdicts_->setObjectName("verdicts");
    verdicts_->setAccessibleName("Checks");
    for (QWidget* view : std::array<QWidget*, 2>{rows_, verdicts_}) {
        view->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
        view->setMinimumHeight(3 * fontMetrics().height());
    }
    save_->setObjectName("save");
    auto* reset = new QPushButton("Propose Again");
    reset->setObjectName("propose");
    reset->setToolTip("Leave every column, unit and frame to the headers and the data");
    QLabel* hint = captionLabel();
    hint->setText("Bold is stated; the rest is proposed.");

    auto* buttons = new QHBoxLayout;
    buttons->addWidget(hint, 1);
    buttons->addWidget(reset);
    buttons->addWidget(save_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 4, 4);
    layout->addWidget(rows_, 1);
    layout->addWidget(form_);
    layout->addWidget(verdicts_, 1);
    layout->addLayout(buttons);

    connect(form_, &ImportForm::edited, this, &ImportPage::edit);
    connect(save_, &QPushButton::clicked, this, [this] { emit saveRequested(unsaved()); });
    connect(reset, &QPushButton::clicked, this, [this] {
        for (const std::string& name : editedSettings()) {
            draft_.set(name, draft_.spec(name).defaultValue);
        }
        check();
    });
    for (Job* job : {&opening_, &checking_}) {
        connect(job, &Job::failed, this,
                [this](const QString& text) { showOnly(severityIcon(Severity::Fault), text); });
    }
}

void ImportPage::setSaved(const Settings& settings) {
    const Settings before = draft_;
    const Names edited = editedSettings();
    for (const SettingSpec& spec : settings.specs()) {
        if (settings.value(spec.name) != saved_.value(spec.name) &&
            (std::ranges::contains(edited, spec.name) || spec.name == "log.ground_height")) {
            draft_.set(spec.name, settings.value(spec.name));
        }
    }
    saved_ = settings;
    draft_ == before ? save_->setEnabled(!unsaved().empty()) : check();
}

void ImportPage::showFile(const std::filesystem::path& file, bool typical) {
    typical_ = typical;
    if (file != file_ || !table_) {
        file_ = file;
        opened_ = false;
        open();
    }
    save_->setEnabled(!unsaved().empty());
}

void ImportPage::showEvent(QShowEvent* /*event*/) {
    open();
}

void ImportPage::open() {
    if (opened_) {
        return;
    }
    opening_.cancel();
    table_.reset();
    check();
    fill(*rows_, {});
    if (file_.empty()) {
        showOnly(severityIcon(Severity::Note), "Add logs of your own, and choose one above to see how it is read.");
    } else if (isVisible()) {
        opened_ = true;
        showOnly({}, "Reading the file…");
        opening_.start(
            [file = file_](const std::stop_token& stop) {
                auto table = freedInBackground(std::make_shared<const LogTable>(openLog(file, {stop})));
                return std::pair(table, sheetOf(*table));
            },
            [this](const std::pair<std::shared_ptr<const LogTable>, Sheet>& result) {
                table_ = result.first;
                fill(*rows_, result.second);
                form_->setColumns(*table_);
                check();
            });
    }
}

void ImportPage::edit(const std::string& name, const SettingValue& value) {
    draft_.set(name, value);
    // The attitude is a quaternion or Euler angles, whichever the user chose last.
    for (const auto& [own, other] : {std::pair(quaternionFields, eulerFields), {eulerFields, quaternionFields}}) {
        if (std::ranges::contains(std::views::iota(own.first, own.first + own.size), name, columnSetting) &&
            value != SettingValue(Text{std::string(noColumn)})) {
            for (std::size_t field = other.first; field < other.first + other.size; ++field) {
                draft_.set(columnSetting(field), {});
            }
        }
    }
    check();
}

void ImportPage::check() {
    checking_.cancel();
    preview_.reset();
    save_->setEnabled(false);
    form_->setEnabled(table_ != nullptr);
    if (!table_) {
        return;
    }
    showOnly({}, "Checking against the data…");
    checking_.start(
        [table = table_, draft = draft_](const std::stop_token& stop) { return previewImport(*table, draft, {stop}); },
        [this](const ImportPreview& preview) {
            preview_ = preview;
            form_->showReading(preview.reading, draft_);
            showVerdicts();
            save_->setEnabled(!unsaved().empty());
        });
}

void ImportPage::showVerdicts() {
    verdicts_->clear();
    if (!preview_->problem.empty() && preview_->checks.contradiction() == nullptr) {
        verdicts_->addLine(severityIcon(Severity::Fault), qs(asSentence(preview_->problem)));
    }
    auto checks = preview_->checks.all();
    std::ranges::stable_partition(checks, [](const Check* check) { return check->verdict == Verdict::Contradicts; });
    for (const Check* check : checks) {
        if (!check->text.empty()) {
            verdicts_->addLine(iconOf(check->verdict), qs(asSentence(check->text)));
        }
    }
}

void ImportPage::showOnly(const QIcon& icon, const QString& text) {
    verdicts_->clear();
    verdicts_->addLine(icon, text);
}

std::vector<std::pair<std::string, SettingValue>> ImportPage::unsaved() const {
    std::vector<std::pair<std::string, SettingValue>> changes;
    if (!preview_) {
        return changes;
    }
    for (const auto& [name, proposed] : settingsOf(preview_->reading)) {
        const bool open = draft_.value(name) == draft_.spec(name).defaultValue;
        const bool confirmed =
            typical_ && preview_->problem.empty() && proposed != SettingValue(Text{std::string(noColumn)});
        const SettingValue& wanted = open && confirmed ? proposed : draft_.value(name);
        if (wanted != saved_.value(name)) {
            changes.emplace_back(name, wanted);
        }
    }
    return changes;
}

} // namespace kestrel::flight
