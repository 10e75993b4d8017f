#include "widgets/flight/flight_cursor.h"

namespace kestrel::flight {

void FlightCursor::moveTo(const std::string& flight, double time) {
    if (flight != flight_ || time != time_) {
        flight_ = flight;
        time_ = time;
        emit moved();
    }
}

} // namespace kestrel::flight
