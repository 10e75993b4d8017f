#pragma once

#include "core/flight/log/spans.h"
#include "widgets/common/job.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;

namespace kestrel {
class Legend;
class Plot;
} // namespace kestrel

namespace kestrel::flight {

/// One flight's state and controls, on which the user drags out the spans to use.
class LogPlot : public QWidget {
    Q_OBJECT

public:
    LogPlot();

    /// Null empties it. The zoom stays if the flight has the same name as the last.
    void showFlight(std::shared_ptr<const Flight> flight);
    /// Of all flights.
    void setChosen(std::vector<ChosenSpan> spans);
    void setTimeCursor(std::optional<double> time);

signals:
    /// The user wants this value for `log.spans`.
    void spansChosen(const kestrel::Names& spans);
    void timeChosen(double time);

private:
    Plot* addPlot(const QString& name);
    void draw();
    void shade();
    void choose(Range seconds, bool keep);
    /// Asks for these spans in place of the flight's.
    void request(const std::vector<Range>& spans);
    [[nodiscard]] std::vector<Range> ownSpans() const;

    std::shared_ptr<const Flight> flight_;
    std::vector<ChosenSpan> chosen_;
    std::string drawnName_;
    Job job_{this};
    QComboBox* quantity_;
    QPushButton* clear_;
    Legend* legend_;
    QLabel* hint_;
    Plot* state_;
    Plot* controls_;
};

} // namespace kestrel::flight
