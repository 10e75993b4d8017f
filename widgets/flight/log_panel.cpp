#include "widgets/flight/log_panel.h"

#include "core/io/error.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"
#include "widgets/flight/flight_cursor.h"
#include "widgets/flight/health_list.h"
#include "widgets/flight/import_page.h"
#include "widgets/flight/log_plot.h"
#include "widgets/flight/plugin.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QPushButton>
#include <QSplitter>
#include <QTabWidget>
#include <QTreeWidget>

#include <algorithm>
#include <map>
#include <ranges>

namespace kestrel::flight {

namespace {

QString secondsText(std::size_t rows, double period) {
    return QString::number(static_cast<double>(rows) * period, 'f', 1) + " s";
}

QTreeWidgetItem* itemOf(const Flight& flight, int warnings) {
    const QString health = flight.usable.empty() ? "Left out"
                           : warnings == 0       ? "Sound"
                           : warnings == 1       ? "1 warning"
                                                 : QString("%1 warnings").arg(warnings);
    auto* item = new QTreeWidgetItem({qs(flight.name), secondsText(flight.states.size(), flight.period),
                                      secondsText(rowsIn(flight.usable), flight.period), health});
    item->setIcon(3, flight.usable.empty() ? severityIcon(Severity::Fault)
                     : warnings > 0        ? severityIcon(Severity::Warning)
                                           : themedIcon("accept"));
    return item;
}

QString captionOf(const LogSurvey& survey) {
    if (!survey.problem.empty()) {
        return "The logs cannot be read yet.";
    }
    const std::vector<Flight>& flights = survey.logbook.flights;
    if (survey.simulated) {
        return "Simulated flights. Add your own to replace them.";
    }
    const auto used = std::ranges::count_if(flights, [](const Flight& flight) { return !flight.usable.empty(); });
    return QString("Flights in use: %1 of %2").arg(used).arg(flights.size());
}

/// Whether all files are known to have the same columns.
bool areAlike(const LogSurvey& survey) {
    const std::vector<Flight>& flights = survey.logbook.flights;
    return survey.files.size() == 1 || (!flights.empty() && std::ranges::all_of(flights, [&](const Flight& flight) {
               return flight.controlNames == flights[0].controlNames && flight.frame == flights[0].frame;
           }));
}

} // namespace

LogsPanel::LogsPanel(Session& session, FlightCursor& cursor)
    : session_(session), cursor_(cursor), caption_(captionLabel()), remove_(new QPushButton("Remove")),
      flights_(new QTreeWidget), pages_(new QTabWidget), plot_(new LogPlot), health_(new HealthList),
      import_(new ImportPage(session.project().settings)) {
    caption_->setObjectName("caption");
    flights_->setObjectName("flights");
    flights_->setAccessibleName("Flights");
    flights_->setHeaderLabels({"Flight", "Length", "Used", "Health"});
    flights_->setRootIsDecorated(false);
    flights_->setTextElideMode(Qt::ElideMiddle);
    flights_->header()->setStretchLastSection(false);
    flights_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    flights_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    health_->setObjectName("health");
    health_->setAccessibleName("Health");
    pages_->addTab(plot_, "Plot");
    pages_->addTab(health_, "Health");
    pages_->addTab(import_, "Import");

    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(flights_);
    splitter->addWidget(pages_);
    splitter->setSizes({200, 800});
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 4, 4);
    layout->addLayout(makeButtons());
    layout->addWidget(splitter, 1);

    connect(&session, &Session::changed, this, &LogsPanel::refresh);
    connect(&cursor, &FlightCursor::moved, this, &LogsPanel::followCursor);
    connect(&job_, &Job::failed, caption_, &QLabel::setText);
    connect(flights_, &QTreeWidget::currentItemChanged, this, [this] {
        showSelected();
        moveCursor(std::nullopt);
    });
    connect(plot_, &LogPlot::timeChosen, this, &LogsPanel::moveCursor);
    connect(plot_, &LogPlot::spansChosen, this, [this](const Names& spans) { save({{"log.spans", spans}}); });
    connect(import_, &ImportPage::saveRequested, this, &LogsPanel::save);
}

QLayout* LogsPanel::makeButtons() {
    auto* files = new QPushButton("Add Files…");
    auto* folder = new QPushButton("Add Folder…");
    remove_->setObjectName("remove");
    remove_->setToolTip("Take the flight out of the project. Its file stays.");
    remove_->setEnabled(false);
    connect(files, &QPushButton::clicked, this, [this] {
        Paths paths;
        for (const QString& file : QFileDialog::getOpenFileNames(this, "Add flight logs", {}, plugin().fileFilter)) {
            paths.emplace_back(file.toStdString());
        }
        addLogs(paths);
    });
    connect(folder, &QPushButton::clicked, this, [this] {
        if (const QString path = QFileDialog::getExistingDirectory(this, "Add a folder of logs"); !path.isEmpty()) {
            addLogs({path.toStdString()});
        }
    });
    connect(remove_, &QPushButton::clicked, this, &LogsPanel::removeSelected);
    auto* row = new QHBoxLayout;
    row->addWidget(caption_, 1);
    for (QPushButton* button : {files, folder, remove_}) {
        row->addWidget(button);
    }
    return row;
}

void LogsPanel::addLogs(const Paths& paths) {
    const auto before = session_.project().settings.get<Paths>("data");
    Paths listed = before;
    for (const auto& path : paths) {
        if (!std::ranges::contains(listed, path.lexically_normal())) {
            listed.push_back(path.lexically_normal());
        }
    }
    if (listed != before) {
        save({{"data", listed}});
    }
}

void LogsPanel::removeSelected() {
    const auto gone = survey_->files.at(flights_->currentIndex().row()).path;
    auto listed = session_.project().settings.get<Paths>("data");
    if (std::erase(listed, gone) == 0) {
        // It lies in a folder, whose other files are listed from now on.
        listed = survey_->files | std::views::transform(&LogFile::path) | std::ranges::to<Paths>();
        std::erase(listed, gone);
    }
    save({{"data", listed}});
}

void LogsPanel::save(const std::vector<std::pair<std::string, SettingValue>>& changes) {
    if (!session_.hasProject()) {
        emit session_.failed("This run was opened without its project, so its logs cannot be changed.");
        return;
    }
    saving_ = true;
    try {
        for (const auto& [name, value] : changes) {
            session_.change(name, value);
        }
    } catch (const std::exception& error) {
        emit session_.failed(qs(error.what()));
    }
    saving_ = false;
    refresh();
}

void LogsPanel::showEvent(QShowEvent* /*event*/) {
    refresh();
    followCursor();
}

void LogsPanel::refresh() {
    const Project& project = session_.project();
    if (!isVisible() || saving_ ||
        (requested_ && requested_->second == project.seed && haveSameLogs(requested_->first, project.settings))) {
        return;
    }
    requested_.emplace(project.settings, project.seed);
    import_->setSaved(project.settings);
    try {
        plot_->setChosen(chosenSpans(project.settings));
    } catch (const InputError&) {
        // The survey reports it.
        plot_->setChosen({});
    }
    caption_->setText("Reading the logs…");
    job_.cancel();
    job_.start([settings = project.settings,
                seed = project.seed](const std::stop_token& stop) { return surveyProject(settings, seed, {stop}); },
               [this](const std::shared_ptr<const LogSurvey>& survey) { present(survey); });
}

void LogsPanel::present(std::shared_ptr<const LogSurvey> survey) {
    survey_ = std::move(survey);
    caption_->setText(captionOf(*survey_));
    health_->showReport(survey_->logbook);
    listFlights();
    showSelected();
    const auto isUsed = [](const Flight& flight) { return !flight.usable.empty(); };
    if (!survey_->problem.empty()) {
        health_->addLine(severityIcon(Severity::Fault), qs(survey_->problem));
        const bool ofAFile = std::ranges::any_of(
            survey_->files, [&](const LogFile& file) { return survey_->problem.starts_with(file.path.native()); });
        pages_->setCurrentWidget(ofAFile ? static_cast<QWidget*>(import_) : health_);
    } else if (std::ranges::none_of(survey_->logbook.flights, isUsed)) {
        pages_->setCurrentWidget(health_);
    }
}

/// Selects the file that a problem is in, or else the flight that was selected.
void LogsPanel::listFlights() {
    const QSignalBlocker quiet(flights_);
    QString wanted = flights_->currentItem() != nullptr ? flights_->currentItem()->text(0) : qs(cursor_.flight());
    flights_->clear();
    std::map<std::string_view, int> warnings;
    for (const Finding& finding : survey_->logbook.findings) {
        warnings[finding.flight] += finding.severity == Severity::Warning ? 1 : 0;
    }
    QList<QTreeWidgetItem*> items;
    for (const Flight& flight : survey_->logbook.flights) {
        items << itemOf(flight, warnings[flight.name]);
    }
    flights_->addTopLevelItems(items);
    for (const LogFile& file : survey_->logbook.flights.empty() ? survey_->files : std::vector<LogFile>()) {
        auto* item = new QTreeWidgetItem(flights_, {qs(file.name)});
        if (survey_->problem.starts_with(file.path.native())) {
            item->setText(3, "Cannot be read");
            item->setIcon(3, severityIcon(Severity::Fault));
            wanted = item->text(0);
        }
    }
    flights_->setCurrentItem(flights_->findItems(wanted, Qt::MatchExactly).value(0, flights_->topLevelItem(0)));
}

const Flight* LogsPanel::selectedFlight() const {
    const auto row = static_cast<std::size_t>(flights_->currentIndex().row());
    return survey_ && row < survey_->logbook.flights.size() ? &survey_->logbook.flights[row] : nullptr;
}

void LogsPanel::showSelected() {
    const auto row = static_cast<std::size_t>(flights_->currentIndex().row());
    const bool isFile = row < survey_->files.size();
    remove_->setEnabled(isFile);
    import_->showFile(isFile ? survey_->files[row].path : "", areAlike(*survey_));
    const Flight* flight = selectedFlight();
    plot_->showFlight(flight != nullptr ? std::shared_ptr<const Flight>(survey_, flight) : nullptr);
    plot_->setTimeCursor(flight != nullptr && flight->name == cursor_.flight() ? std::optional(cursor_.time())
                                                                               : std::nullopt);
    if (flight != nullptr && row > 0) {
        health_->scrollToFlight(flight->name);
    } else {
        health_->scrollToTop();
    }
}

void LogsPanel::followCursor() {
    const auto found = flights_->findItems(qs(cursor_.flight()), Qt::MatchExactly);
    if (!found.empty() && isVisible()) {
        flights_->setCurrentItem(found.front());
        plot_->setTimeCursor(cursor_.time());
    }
}

/// With no time, to where the flight begins to be used, unless the cursor is in it already.
void LogsPanel::moveCursor(std::optional<double> time) {
    const Flight* flight = selectedFlight();
    if (flight == nullptr || (!time && flight->name == cursor_.flight())) {
        return;
    }
    const double start = flight->usable.empty() ? 0 : static_cast<double>(flight->usable[0].first) * flight->period;
    cursor_.moveTo(flight->name,
                   std::clamp(time.value_or(start), 0.0, static_cast<double>(flight->states.size()) * flight->period));
}

} // namespace kestrel::flight
