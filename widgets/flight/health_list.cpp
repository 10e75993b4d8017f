#include "widgets/flight/health_list.h"

#include "widgets/common/qt_text.h"

#include <QApplication>
#include <QStyle>

#include <map>
#include <ranges>

namespace kestrel::flight {

QIcon severityIcon(Severity severity) {
    constexpr std::array icons{QStyle::SP_MessageBoxInformation, QStyle::SP_MessageBoxWarning,
                               QStyle::SP_MessageBoxCritical};
    return QApplication::style()->standardIcon(icons[std::to_underlying(severity)]);
}

HealthList::HealthList() {
    setWordWrap(true);
    setTextElideMode(Qt::ElideNone);
    setResizeMode(Adjust);
    setSelectionMode(NoSelection);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    setSpacing(2);
    setIconSize({fontMetrics().height(), fontMetrics().height()});
}

void HealthList::addLine(const QIcon& icon, const QString& text) {
    addItem(new QListWidgetItem(icon, text));
}

void HealthList::showReport(const Logbook& logbook) {
    clear();
    std::map<std::string, std::vector<const Finding*>> byFlight;
    for (const Finding& finding : logbook.findings) {
        byFlight[finding.flight].push_back(&finding);
    }
    QFont bold = font();
    bold.setBold(true);
    Names flights{""};
    flights.append_range(logbook.flights | std::views::transform(&Flight::name));
    for (const std::string& flight : flights) {
        const std::vector<const Finding*>& findings = byFlight[flight];
        if (findings.empty()) {
            continue;
        }
        addItem(flight.empty() ? "All flights" : qs(flight));
        item(count() - 1)->setFont(bold);
        for (const Finding* finding : findings) {
            addLine(severityIcon(finding->severity), qs(finding->text));
        }
    }
}

void HealthList::scrollToFlight(const std::string& name) {
    if (const auto found = findItems(qs(name), Qt::MatchExactly); !found.empty()) {
        scrollToItem(found.front(), PositionAtTop);
    }
}

} // namespace kestrel::flight
