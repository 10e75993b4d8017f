#pragma once

#include "widgets/common/job.h"
#include "widgets/flight/log_survey.h"

#include <QWidget>

class QLabel;
class QPushButton;
class QTabWidget;
class QTreeWidget;

namespace kestrel {
class Session;
}

namespace kestrel::flight {

class FlightCursor;
class HealthList;
class ImportPage;
class LogPlot;

/// The project's flights, with their plot, their health and how they are read. It reads them only while it is in view.
class LogsPanel : public QWidget {
    Q_OBJECT

public:
    LogsPanel(Session& session, FlightCursor& cursor);

    /// Adds files or folders to the project's data.
    void addLogs(const Paths& paths);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeButtons();
    void refresh();
    void present(std::shared_ptr<const LogSurvey> survey);
    void listFlights();
    void showSelected();
    void followCursor();
    void moveCursor(std::optional<double> time);
    void removeSelected();
    void save(const std::vector<std::pair<std::string, SettingValue>>& changes);
    /// Null if the logs could not be read.
    [[nodiscard]] const Flight* selectedFlight() const;

    Session& session_;
    FlightCursor& cursor_;
    /// What the last survey was asked for.
    std::optional<std::pair<Settings, std::uint64_t>> requested_;
    bool saving_ = false;
    std::shared_ptr<const LogSurvey> survey_;
    Job job_{this};
    QLabel* caption_;
    QPushButton* remove_;
    QTreeWidget* flights_;
    QTabWidget* pages_;
    LogPlot* plot_;
    HealthList* health_;
    ImportPage* import_;
};

} // namespace kestrel::flight
