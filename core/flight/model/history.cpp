#include "core/flight/model/history.h"

#include "core/engine/parallel.h"

#include <algorithm>
#include <map>

namespace kestrel::flight {

namespace {

/// Seconds after which nothing is left of a row in the hidden variables or the running means.
constexpr double longestMemory = 25;
/// Strange controls that last this many seconds are forgotten, with all before them.
constexpr double strangeSeconds = 0.5;

} // namespace

History::History(const Basis& basis, const Flight& flight) : basis_(&basis), now_{.flight = &flight} {
    std::ranges::transform(memorySpans, paces_.begin(), [&](double span) { return basis.pace(span); });
}

const Start& History::at(std::size_t row) {
    const std::vector<RowSpan>& spans = now_.flight->unbroken;
    const auto span = std::ranges::upper_bound(spans, row, {}, &RowSpan::last);
    const std::size_t since = span != spans.end() && span->first <= row ? span->first : row;
    const std::size_t first = std::max(since, row - std::min(row, basis_->stepsIn(longestMemory)));
    if (now_.features.size() == 0 || now_.row < first || now_.row > row) {
        strange_ = 0;
        restart(first);
    }
    while (now_.row < row) {
        advance();
    }
    return now_;
}

void History::restart(std::size_t row) {
    now_.row = row;
    now_.features = basis_->settled(now_.flight->states[row], now_.flight->controls[row]);
    now_.pastFeatures.setZero(basis_->width(), memoryCount);
    now_.pastAccelerations.setZero();
}

void History::advance() {
    const Flight& flight = *now_.flight;
    const std::size_t next = now_.row + 1;
    strange_ = now_.features.segment<4>(feature::controls).cwiseAbs().maxCoeff() > strangeControls ? strange_ + 1 : 0;
    if (strange_ > std::min(basis_->stepsIn(strangeSeconds), now_.row)) {
        restart(next);
        return;
    }
    const Outputs outputs = basis_->outputsBetween(flight.states[now_.row], flight.states[next]);
    for (int memory = 0; memory < memoryCount; ++memory) {
        const float pace = paces_[memory];
        auto features = now_.pastFeatures.col(memory);
        auto accelerations = now_.pastAccelerations.col(memory);
        features += pace * (now_.features - features);
        accelerations += pace * (outputs.head<output::dynamic>() - accelerations);
    }
    basis_->delay(now_.features);
    basis_->observe(flight.states[next], flight.controls[next], now_.features);
    now_.row = next;
}

std::vector<Piece> piecesOf(std::span<const Flight> flights) {
    std::vector<Piece> pieces;
    for (const Flight& flight : flights) {
        for (const RowSpan& rows : flight.usable) {
            if (rows.size() > 1) {
                pieces.push_back({&flight, rows});
            }
        }
    }
    return pieces;
}

std::vector<Piece> sampleOf(std::span<const Piece> pieces, std::size_t mostRows, std::size_t stretch) {
    std::size_t total = 0;
    for (const Piece& piece : pieces) {
        total += piece.rows.size();
    }
    if (total <= mostRows) {
        return {pieces.begin(), pieces.end()};
    }
    std::vector<Piece> sample;
    // By fold: how many rows the sample is behind its share.
    std::map<std::size_t, double> owed;
    for (const auto& [flight, rows, fold] : pieces) {
        const std::size_t parts = std::max(1UZ, rows.size() / stretch);
        for (std::size_t part = 0; part < parts; ++part) {
            const RowSpan own{rows.first + rows.size() * part / parts, rows.first + rows.size() * (part + 1) / parts};
            if (owed[fold] >= 0) {
                sample.push_back({flight, own, fold});
                owed[fold] -= static_cast<double>(own.size());
            }
            owed[fold] += static_cast<double>(own.size() * mostRows) / static_cast<double>(total);
        }
    }
    return sample;
}

std::vector<Start> startsIn(const Basis& basis, std::span<const Piece> pieces, std::size_t steps, std::size_t most) {
    std::size_t total = 0;
    for (const Piece& piece : pieces) {
        total += piece.rows.size() - std::min(steps, piece.rows.size());
    }
    std::vector<Start> starts;
    std::size_t seen = 0;
    for (const Piece& piece : pieces) {
        History history(basis, *piece.flight);
        for (std::size_t row = piece.rows.first; row + steps < piece.rows.last; ++row) {
            if (seen++ * most >= starts.size() * total) {
                starts.emplace_back(history.at(row)).reach = piece.rows.last - 1 - row;
            }
        }
    }
    return starts;
}

Transitions::Transitions(Basis given, std::span<const Piece> pieces) : basis(std::move(given)) {
    Eigen::Index rows = 0;
    for (const Piece& piece : pieces) {
        rows += runs.emplace_back(rows, static_cast<Eigen::Index>(piece.rows.size()) - 1, piece.fold).count;
        folds = std::max(folds, piece.fold + 1);
    }
    table.resize(rows, basis.width() + output::count);
    parallelFor(pieces.size(), [&](std::size_t index) {
        const Flight& flight = *pieces[index].flight;
        History history(basis, flight);
        for (Eigen::Index step = 0; step < runs[index].count; ++step) {
            const std::size_t row = pieces[index].rows.first + static_cast<std::size_t>(step);
            table.row(runs[index].first + step) << history.at(row).features.transpose(),
                basis.outputsBetween(flight.states[row], flight.states[row + 1]).transpose();
        }
    });
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(table.cols());
    Eigen::ArrayXd squares = sums;
    for (const auto& row : table.rowwise()) {
        sums += row.transpose().cast<double>().array();
        squares += row.transpose().cast<double>().array().square();
    }
    const auto count = static_cast<double>(std::max<Eigen::Index>(rows, 1));
    mean = (sums / count).cast<float>();
    spread = (squares / count - (sums / count).square()).max(0).sqrt().cast<float>();
}

} // namespace kestrel::flight
