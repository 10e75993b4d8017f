#pragma once

#include "core/flight/inspection.h"
#include "widgets/common/job.h"

#include <QSet>
#include <QTimer>

namespace kestrel {
class Session;
} // namespace kestrel

namespace kestrel::flight {

/// A run's models at one step, with its flights.
struct Fitted {
    Inspection inspection;
    std::shared_ptr<const FlightData> data;
    std::int64_t step = 0;

    /// The whole flight of that name, or else the first for testing.
    [[nodiscard]] const Flight& flight(const std::string& name) const;
    /// The row that is nearest to a time.
    [[nodiscard]] static std::size_t rowAt(const Flight& flight, double seconds);
};

/// The flight of that name, or null.
const Flight* findFlight(std::span<const Flight> flights, const std::string& name);

/// The fit of the run that is shown. It is read in the background while any panel looks at it, and about once a second
/// during training. The flights are read once for a run.
class FitWatch : public QObject {
    Q_OBJECT

public:
    explicit FitWatch(Session& session);

    /// Null until the run has a model.
    [[nodiscard]] const std::shared_ptr<const Fitted>& fitted() const { return fitted_; }
    /// Whether training is not about to replace it.
    [[nodiscard]] bool settled() const { return settled_; }
    /// Why there is none, and what to do about it.
    [[nodiscard]] const QString& absence() const { return absence_; }

    void setLooking(const QObject* panel, bool looking);

signals:
    void changed();

private:
    void refresh();
    void read(const std::shared_ptr<const Model>& model, bool resting);
    void explain(const QString& absence);

    Session& session_;
    QSet<const QObject*> lookers_;
    std::shared_ptr<const Fitted> fitted_;
    bool settled_ = false;
    QString absence_;
    /// The step that was last handed to the job, and whether the run rested.
    std::optional<std::pair<std::int64_t, bool>> asked_;
    bool reading_ = false;
    bool unreadable_ = false;
    QTimer pacer_;
    Job job_{this};
};

} // namespace kestrel::flight
