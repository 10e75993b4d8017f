#pragma once

#include "core/flight/log/logbook.h"

#include <QListWidget>

namespace kestrel::flight {

QIcon severityIcon(Severity severity);

/// Lines of plain text that wrap, each with a sign of how grave it is.
class HealthList : public QListWidget {
    Q_OBJECT

public:
    HealthList();

    void addLine(const QIcon& icon, const QString& text);
    /// What concerns all flights, then each flight's findings under its name.
    void showReport(const Logbook& logbook);
    void scrollToFlight(const std::string& name);
};

} // namespace kestrel::flight
