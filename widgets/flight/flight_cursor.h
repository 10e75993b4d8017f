#pragma once

#include <QObject>

#include <string>

namespace kestrel::flight {

/// The moment that all panels show.
class FlightCursor : public QObject {
    Q_OBJECT

public:
    using QObject::QObject;

    /// As Flight::name; empty until a panel chooses one.
    [[nodiscard]] const std::string& flight() const { return flight_; }
    /// Seconds from that flight's first row.
    [[nodiscard]] double time() const { return time_; }

    void moveTo(const std::string& flight, double time);

signals:
    /// The flight or the time is another.
    void moved();

private:
    std::string flight_;
    double time_ = 0;
};

} // namespace kestrel::flight
