#include "widgets/flight/viewing.h"

#include <algorithm>
#include <cmath>

namespace kestrel::flight {

bool covers(std::span<const RowSpan> spans, std::size_t row) {
    return std::ranges::any_of(spans, [&](const RowSpan& span) { return span.first <= row && row < span.last; });
}

Viewing::Viewing(Session& session) : session_(session), watch_(session) {
    connect(&cursor_, &FlightCursor::moved, this, &Viewing::changed);
    connect(&watch_, &FitWatch::changed, this, [this] {
        if (const auto& fitted = watch_.fitted(); fitted && placedIn_.lock() != fitted->data) {
            placedIn_ = fitted->data;
            if (cursor_.time() == 0 || findFlight(fitted->data->logbook.flights, cursor_.flight()) == nullptr) {
                goToFlight(fitted->flight({}).name);
            }
        }
        emit changed();
    });
}

void Viewing::chooseModel(const std::string& name) {
    model_ = name;
    emit changed();
}

void Viewing::setHorizon(double seconds) {
    horizon_ = seconds;
    emit changed();
}

void Viewing::goToFlight(const std::string& name) {
    const FlightData& data = *watch_.fitted()->data;
    for (const auto* flights : {&data.test, &data.training}) {
        if (const Flight* part = findFlight(*flights, name); part != nullptr && !part->usable.empty()) {
            const RowSpan longest = std::ranges::max(part->usable, {}, &RowSpan::size);
            const std::size_t row = longest.first + longest.size() / 4;
            cursor_.moveTo(name, static_cast<double>(row) * part->period);
            return;
        }
    }
    cursor_.moveTo(name, 0);
}

Viewing::Focus Viewing::focus() const {
    const auto& fitted = watch_.fitted();
    const std::vector<ModelName>& models = fitted->inspection.models();
    const auto chosen = std::ranges::find(models, model_, &ModelName::name);
    const Flight& flight = fitted->flight(cursor_.flight());
    return {fitted,
            chosen != models.end() ? static_cast<std::size_t>(chosen - models.begin()) : fitted->inspection.best(),
            &flight, Fitted::rowAt(flight, cursor_.time()),
            static_cast<std::size_t>(std::max(1.0, std::round(horizon_ / flight.period)))};
}

} // namespace kestrel::flight
