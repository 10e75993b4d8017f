#pragma once

#include "core/flight/model/basis.h"

namespace kestrel::flight {

/// Time constants in seconds over which a start remembers the steps before it. The first keeps the last step alone.
constexpr std::array memorySpans{1e-3, 0.1, 0.5, 2.5};
constexpr int memoryCount = memorySpans.size();

/// Controls this many spreads from their mean are not those of flight.
constexpr float strangeControls = 5;

/// All that a prediction may know of a log's states: those up to its first row.
struct Start {
    const Flight* flight = nullptr;
    std::size_t row = 0;
    /// How many steps ahead it can be compared with the log.
    std::size_t reach = 0;
    Features features{};
    /// Running means of the earlier steps, a column for each of `memorySpans`. A model's recent errors follow from
    /// them.
    Eigen::Matrix<float, Eigen::Dynamic, memoryCount> pastFeatures{};
    Eigen::Matrix<float, output::dynamic, memoryCount> pastAccelerations{};
};

/// Follows a log from row to row, to know its hidden variables.
class History {
public:
    /// Both must outlive it.
    History(const Basis& basis, const Flight& flight);

    /// The start in a row with a state. It is quick for rows in ascending order, and valid until the next call.
    const Start& at(std::size_t row);

private:
    void restart(std::size_t row);
    void advance();

    const Basis* basis_;
    /// Of `memorySpans`.
    std::array<float, memoryCount> paces_{};
    Start now_;
    /// How many steps the controls have been far from any that were flown, as they are on the ground.
    std::size_t strange_ = 0;
};

/// A stretch of usable rows.
struct Piece {
    const Flight* flight = nullptr;
    RowSpan rows;
    /// The part of the training data that it is validated with.
    std::size_t fold = 0;
};

/// All usable stretches, in fold 0.
std::vector<Piece> piecesOf(std::span<const Flight> flights);

/// About `mostRows` of the rows, in stretches of about `stretch` from all over each fold. All, if there are no more.
std::vector<Piece> sampleOf(std::span<const Piece> pieces, std::size_t mostRows, std::size_t stretch);

/// At most `most` starts, evenly spread over the rows that can be followed for `steps`.
std::vector<Start> startsIn(const Basis& basis, std::span<const Piece> pieces, std::size_t steps, std::size_t most);

/// Every step of some pieces, for regression.
struct Transitions {
    using Table = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    struct Run {
        Eigen::Index first = 0;
        Eigen::Index count = 0;
        std::size_t fold = 0;
    };

    Transitions(Basis given, std::span<const Piece> pieces);

    Basis basis;
    /// A row for each step: its features, then its outputs.
    Table table;
    /// The rows of each piece.
    std::vector<Run> runs;
    std::size_t folds = 1;
    /// Of each column.
    Eigen::VectorXf mean;
    Eigen::VectorXf spread;
};

} // namespace kestrel::flight
