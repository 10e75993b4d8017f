#pragma once

#include "core/flight/log/logbook.h"
#include "core/flight/sim/simulator.h"
#include "tests/flight/log/drawn_log.h"
#include "tests/support/support.h"

namespace kestrel::test {

inline Settings logSettings(const Names& assignments = {}) {
    static const std::vector<SettingSpec> specs = [] {
        auto all = flight::describeLogSettings();
        all.append_range(flight::describeSimulatorSettings());
        return all;
    }();
    Settings settings(specs);
    for (const std::string& assignment : assignments) {
        settings.assign(assignment);
    }
    return settings;
}

inline flight::Logbook readPaths(const Paths& paths, const Names& assignments = {}) {
    return flight::readLogbook(paths, logSettings(assignments), std::nullopt, {});
}

inline flight::Logbook readDrawn(const DrawnLog& log, const Names& assignments = {}) {
    const Scratch scratch;
    return readPaths({log.save(scratch / "log.csv")}, assignments);
}

/// The findings of at least that severity, a line each.
inline QString reportOf(const flight::Logbook& logbook, flight::Severity least = flight::Severity::Note) {
    std::string text;
    for (const flight::Finding& finding : logbook.findings) {
        text += finding.severity >= least ? std::format("{}: {}\n", finding.flight, finding.text) : "";
    }
    return QString::fromStdString(text);
}

/// The largest difference in any quantity, each in its own unit. NaN if either has no state.
inline double distance(const flight::State& a, const flight::State& b) {
    return Eigen::Vector4d((a.position - b.position).norm(), a.attitude.angularDistance(b.attitude),
                           (a.velocity - b.velocity).norm(), (a.rates - b.rates).norm())
        .maxCoeff<Eigen::PropagateNaN>();
}

/// How far the usable rows are from the drawn flight, at worst.
inline double errorOf(const flight::Flight& flight) {
    double worst = flight.usable.empty() ? NAN : 0;
    for (const flight::RowSpan& span : flight.usable) {
        for (std::size_t row = span.first; row < span.last; ++row) {
            const double error = distance(flight.states[row], drawnState(static_cast<double>(row) * flight.period));
            worst = std::isnan(error) ? error : std::max(worst, error);
        }
    }
    return worst;
}

/// Such as `0-10 12-30`.
inline QString spelt(const std::vector<flight::RowSpan>& spans) {
    QStringList parts;
    for (const flight::RowSpan& span : spans) {
        parts << QString("%1-%2").arg(span.first).arg(span.last);
    }
    return parts.join(' ');
}

} // namespace kestrel::test

#define VERIFY_BELOW(value, limit)                                                                                     \
    do {                                                                                                               \
        const double measured = (value);                                                                               \
        QVERIFY2(measured < (limit), qPrintable(QString::number(measured)));                                           \
    } while (false)
