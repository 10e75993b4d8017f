#pragma once

#include "widgets/flight/fit_watch.h"
#include "widgets/flight/flight_cursor.h"

namespace kestrel::flight {

/// What the panels of a fit share: the fit, the cursor, and the user's choice of model and horizon.
class Viewing : public QObject {
    Q_OBJECT

public:
    explicit Viewing(Session& session);

    [[nodiscard]] Session& session() { return session_; }
    [[nodiscard]] FitWatch& watch() { return watch_; }
    [[nodiscard]] FlightCursor& cursor() { return cursor_; }

    /// As ModelName::name. Empty stands for whichever is best.
    [[nodiscard]] const std::string& modelName() const { return model_; }
    void chooseModel(const std::string& name);
    /// Seconds that a prediction runs.
    [[nodiscard]] double horizon() const { return horizon_; }
    void setHorizon(double seconds);
    /// Puts the cursor early in the flight's part for testing, or else for training. Needs a fit.
    void goToFlight(const std::string& name);

    /// All of that, in the terms of one fit. Safe on any thread.
    struct Focus {
        std::shared_ptr<const Fitted> fitted;
        std::size_t model = 0;
        /// One of `fitted`'s.
        const Flight* flight = nullptr;
        std::size_t row = 0;
        std::size_t steps = 0;

        [[nodiscard]] const ModelName& modelName() const { return fitted->inspection.models()[model]; }
        [[nodiscard]] double time() const { return static_cast<double>(row) * flight->period; }
        bool operator==(const Focus&) const = default;
    };
    /// Needs a fit.
    [[nodiscard]] Focus focus() const;

signals:
    void changed();

private:
    Session& session_;
    FitWatch watch_;
    FlightCursor cursor_;
    std::string model_;
    double horizon_ = 1;
    /// The flights in which the cursor was last placed.
    std::weak_ptr<const FlightData> placedIn_;
};

/// Whether any of the spans has that row.
bool covers(std::span<const RowSpan> spans, std::size_t row);

} // namespace kestrel::flight
