#pragma once

#include "core/engine/study.h"
#include "core/flight/log/logbook.h"

namespace kestrel::flight {

/// What errors are measured in: metres, metres per second, radians, and radians per second.
enum class Quantity : std::uint8_t { Position, Velocity, Attitude, Rate };
constexpr std::size_t quantityCount = 4;

/// A state as it is plotted: north, east and down; their velocities; roll, pitch and yaw; p, q and r. Channel `c` is of
/// Quantity `c / 3`.
constexpr int channelCount = 12;
using Trace = Eigen::Matrix<double, Eigen::Dynamic, channelCount>;

struct ModelName {
    /// As in `eval`.
    std::string name;
    /// For people.
    std::string label;
    /// False for holding the state and for constant velocity, which have no coefficients, noise or bands.
    bool fitted = true;
};

/// Open-loop errors from every usable start of the test flights, or from a sample of very long ones. Entry `i` is
/// `i + 1` periods ahead. NaN if the logs lack the quantity, and from where a prediction diverges.
struct HorizonErrors {
    std::array<std::vector<double>, quantityCount> meanSquared;
    std::array<std::vector<double>, quantityCount> meanDistance;
    /// The share of the truth inside the bands of two standard deviations. Empty unless the model is fitted.
    std::array<std::vector<double>, quantityCount> inside;
    /// The same, pooled over all channels.
    std::vector<double> insideAll;
};

/// An open-loop prediction. Row 0 is the start, and rows are NaN from where it diverges.
struct Forecast {
    std::vector<State> states;
    /// The same as channels, and the standard deviation of each, which is zero unless the model is fitted. Yaw is
    /// continuous, and starts where `traceOf` has it.
    Trace mean;
    Trace deviation;
};

/// One-step errors on the test flights, or on a sample of very long ones, of the six accelerations.
struct Residuals {
    std::array<std::string, 6> labels;
    std::array<std::string, 6> units;
    /// Empty for what the logs lack.
    std::array<std::vector<float>, 6> values;
    /// From lag 0, in periods: as measured, and as the noise model has it.
    std::array<std::vector<double>, 6> autocorrelation;
    std::array<std::vector<double>, 6> modelledAutocorrelation;
    std::array<double, 6> modelledDeviation{};
};

enum class Prior : std::uint8_t { Free, Zero, Fixed };

/// The model's rates of change as a linear function, around one state.
struct CoefficientTable {
    /// Short names, as `model.structure` takes them, and what they mean.
    std::vector<std::string> rows;
    std::vector<std::string> rowMeanings;
    std::vector<std::string> columns;
    std::vector<std::string> columnMeanings;
    Eigen::MatrixXd values;
    /// Each value times the spread of its column over that of its row, so that all can share a colour scale.
    Eigen::MatrixXd effects;
    /// By row, then column.
    std::vector<std::vector<Prior>> priors;
};

/// `structure` with one coefficient changed, for the setting `model.structure`. `value` counts only if it is fixed.
Names withPrior(Names structure, const std::string& row, const std::string& column, Prior prior, double value);

/// The logged states of a whole flight. Yaw is continuous.
Trace traceOf(const Flight& flight, const Context& context);
/// Whether logs with these channels have that channel of a Trace.
bool hasChannel(const Channels& channels, int channel);

/// The flights of a run, as they were split.
struct FlightData {
    Logbook logbook;
    /// Of the logbook's flights, with `usable` cut to each part. A single log is in both.
    std::vector<Flight> training;
    std::vector<Flight> test;
    bool simulated = false;
};

/// Reads or records the flights of a run. With Model::otherData all of them are for testing. Throws InputError.
std::shared_ptr<const FlightData> dataOf(const Model& model, const Context& context);

struct Learnt;

/// A run's fitted models, applied to flights. Immutable, cheap to make and to copy, and safe on any thread.
class Inspection {
public:
    explicit Inspection(const Model& model);

    [[nodiscard]] const std::vector<ModelName>& models() const { return names_; }
    /// The index of the one that was chosen on validation data.
    [[nodiscard]] std::size_t best() const;
    [[nodiscard]] double period() const;
    [[nodiscard]] const Channels& channels() const;
    /// What the fit found, a line each: the trim, the bandwidth, the time constants and the noise.
    [[nodiscard]] std::vector<std::string> summary() const;
    /// How many periods ahead the bands are calibrated, and errors are plotted.
    [[nodiscard]] std::size_t reach() const;

    /// Up to `steps` periods ahead. `bands` asks for the share inside them too, which takes longer.
    [[nodiscard]] HorizonErrors errors(std::size_t model, std::span<const Flight> flights, std::size_t steps,
                                       bool bands, const Context& context) const;
    /// From any row with a state. It ends early where the controls do, and is empty if the row has no state.
    [[nodiscard]] Forecast forecast(std::size_t model, const Flight& flight, std::size_t row, std::size_t steps) const;
    /// Of a fitted model.
    [[nodiscard]] Residuals residuals(std::size_t model, std::span<const Flight> flights) const;
    /// Of a fitted model, around the state in a row, or around the trim if that has none.
    [[nodiscard]] CoefficientTable coefficients(std::size_t model, const Flight& flight, std::size_t row) const;

private:
    std::shared_ptr<const Learnt> learnt_;
    std::vector<ModelName> names_;
};

} // namespace kestrel::flight
