#include "core/flight/log/spans.h"
#include "core/io/file.h"
#include "tests/flight/log/reading_support.h"

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

DrawnLog changed(const std::function<void(std::vector<Row>&)>& change) {
    DrawnLog log;
    change(log.rows);
    return log;
}

/// Stands at idle for 4 s at a height, goes straight up by 2 m and down again in 8 s, and stands for 4 s more.
DrawnLog hop(double height) {
    Random random(1, "vibration");
    return DrawnLog(16).each([&](Row& row) {
        const double phase = std::clamp(row[T] - 4, 0.0, 8.0) * M_PI / 4;
        State state{.position = {0, 0, std::cos(phase) - 1 - height}, .velocity = {0, 0, -std::sin(phase) * M_PI / 4}};
        state.rates = 0.05 * Eigen::Vector3d::NullaryExpr([&] { return random.normal(); });
        row = rowOf(row[T], state, row[T] > 4 && row[T] < 12 ? Controls(&row[U1]) : Controls::Zero());
    });
}

} // namespace

class LogHealthTest : public QObject {
    Q_OBJECT

private slots:
    void worksAroundFlaws_data() {
        QTest::addColumn<DrawnLog>("log");
        QTest::addColumn<QString>("usable");
        QTest::addColumn<QString>("finding");
        using Rows = std::vector<Row>;
        QTest::newRow("gap") << changed([](Rows& rows) { rows.erase(rows.begin() + 500, rows.begin() + 550); })
                             << "0-500 550-1500" << "1.00 s in 1 gap, at 10.00 s";
        QTest::newRow("NaN") << changed([](Rows& rows) { rows[100][Vy] = NAN; }) << "0-1500"
                             << "NaN or blank values: 1, first at line 102";
        QTest::newRow("no controls") << DrawnLog().each([](Row& r) { r[U2] = r[T] > 9.99 && r[T] < 11 ? NAN : r[U2]; })
                                     << "0-500 550-1500" << "1 gap";
        QTest::newRow("zero quaternion") << changed([](Rows& rows) { std::fill_n(&rows[9][Qw], 4, 0); }) << "0-1500"
                                         << "line 11";
        QTest::newRow("spikes") << changed([](Rows& rows) {
            rows[200][X] += 3;
            rows[400][R] = 30;
            rows[600][Qy] = -0.9;
            rows[800][U1] = 65535;
        }) << "0-1500" << "4 spikes, the first at 4.00 s";
        QTest::newRow("wide spike") << changed([](Rows& rows) { rows[200][Vx] = rows[201][Vx] = rows[202][Vx] = 99; })
                                    << "0-200 203-1500" << "3 spikes";
        QTest::newRow("swapped rows") << changed([](Rows& rows) { std::swap(rows[300], rows[301]); }) << "0-1500"
                                      << "Time runs backwards in 1 place, first at line 302";
        QTest::newRow("stray time") << changed([](Rows& rows) { rows[300][T] = 1e7; }) << "0-1500" << "line 302";
        QTest::newRow("zero time") << changed([](Rows& rows) { rows[300][T] = 0; }) << "0-1500" << "line 302";
        QTest::newRow("repeated row") << changed([](Rows& rows) { rows.insert(rows.begin() + 5, Row(rows[5])); })
                                      << "0-1500" << "repeat a time";
    }
    void worksAroundFlaws() {
        QFETCH(DrawnLog, log);
        QFETCH(QString, finding);
        const Logbook logbook = readDrawn(log);
        VERIFY_CONTAINS(reportOf(logbook), finding);
        QTEST(spelt(logbook.flights[0].usable), "usable");
        VERIFY_BELOW(errorOf(logbook.flights[0]), 0.004);
    }

    void splitsWhereTheStateOrTheClockJumps() {
        const Logbook moved = readDrawn(DrawnLog().each([](Row& row) { row[Y] += row[T] > 9.99 ? 2 : 0; }));
        QCOMPARE(spelt(moved.flights[0].usable), "0-500 500-1500");
        VERIFY_CONTAINS(reportOf(moved), "1 jump, at 10.00 s");
        const Logbook restarted = readDrawn(DrawnLog().each([](Row& row) { row[T] -= row[T] > 19.99 ? 20 : 0; }));
        QCOMPARE(spelt(restarted.flights[0].usable), "0-1000 1049-1549");
        VERIFY_CONTAINS(reportOf(restarted), "backwards in 1 place, first at line 1002");
    }

    void findsTheGroundAtAnyHeight() {
        for (const double height : {0.0, 0.05, 420.0, -7.0}) {
            // It is 0.25 m up 0.92 s after it lifts off.
            QCOMPARE(spelt(readDrawn(hop(height)).flights[0].usable), "247-554");
        }
        QCOMPARE(spelt(readDrawn(hop(0), {"log.ground_height=1.001"}).flights[0].usable), "301-500");
        QCOMPARE(spelt(readDrawn(hop(0), {"log.ground_height=-9"}).flights[0].usable), "0-800");
        const Flight blind = readDrawn(hop(0), {"log.columns.z=none"}).flights[0];
        QVERIFY(blind.usable.size() == 1 && blind.usable[0].first > 200 && blind.usable[0].last < 600);
        QVERIFY(blind.usable[0].size() > 250);
    }

    void tellsTheFrameByTheGround() {
        QCOMPARE(readDrawn(hop(0)).flights[0].frame, Frame::Ned);
        QCOMPARE(readDrawn(hop(0).toEastNorthUp()).flights[0].frame, Frame::Enu);
        VERIFY_CONTAINS(refusal([] { readDrawn(hop(0), {"log.frame=enu"}); }), "suggests log.frame: ned");
    }

    void refusesALogThatNeverFlies() {
        DrawnLog log = hop(0);
        log.rows.resize(190);
        VERIFY_CONTAINS(refusal([&] { readDrawn(log); }), "log.csv: Left out: it never leaves the ground");
    }

    void judgesTheControls() {
        const auto report = [](const std::function<void(Row&)>& change) {
            return reportOf(readDrawn(DrawnLog().each(change)), Severity::Warning);
        };
        VERIFY_CONTAINS(report([](Row& row) { row[U3] = 0.1; }),
                        "never move, so the logs cannot show what they do: 'u3'");
        VERIFY_CONTAINS(report([](Row& row) { row[U2] = 1 - 2 * row[U1]; }), "on its own: 'u1', 'u2'");
        VERIFY_CONTAINS(report([](Row& row) { row[U1] = 0.3 * row[P] - row[Qx] * (row[Qw] < 0 ? -1 : 1); }),
                        "noise to them: 'u1'");
    }

    void leavesOutBadFlightsAmongGoodOnes() {
        const Scratch scratch;
        DrawnLog().save(scratch / "a.csv");
        DrawnLog(30, 0.02, 40).save(scratch / "more/a.csv");
        DrawnLog(30, 0.02, 80).save(scratch / "more/b.txt");
        DrawnLog(12).save(scratch / "x copy.csv");
        DrawnLog(30, 0.02, 120).scale(Vy, Vy, -1).save(scratch / "x mirrored.csv");
        DrawnLog(30, 0.02, 160).toEastNorthUp().save(scratch / "x other frame.csv");
        DrawnLog(30, 0.02, 200).scale(U1, U4, 1000).save(scratch / "x other units.csv");
        for (const char* other : {"README.txt", "LICENSE.txt", ".hidden.csv", "notes.md"}) {
            writeAtomically(scratch / other, "Not a log");
        }
        const Logbook logbook = readPaths({scratch / "", scratch / "a.csv"});
        QCOMPARE(logbook.flights.size(), 7);
        QCOMPARE(logbook.flights[1].name, "more/a.csv");
        for (const Flight& flight : logbook.flights) {
            QCOMPARE(flight.usable.empty(), flight.name.starts_with('x'));
        }
        const QString faults = reportOf(logbook, Severity::Fault);
        VERIFY_CONTAINS(faults, "x copy.csv: Left out: it is a duplicate of a.csv");
        VERIFY_CONTAINS(faults, "x mirrored.csv: Left out: 'vy' has the opposite sign");
        VERIFY_CONTAINS(faults, "x other frame.csv: Left out: its frame is not ned");
        VERIFY_CONTAINS(faults, "as if in other units");
        VERIFY_CONTAINS(refusal([&] { readPaths({scratch / "absent"}); }), "no such file or folder");
    }

    void keepsTheChosenSpans() {
        const Names spans =
            formatSpans({{"log.csv", {20, 99}}, {"log.csv", {2, 5}}, {"log.csv", {1, 3}}, {"b", {0, 1}}});
        QCOMPARE(spans, (Names{"b: 0 to 1", "log.csv: 1 to 5", "log.csv: 20 to 99"}));
        const Logbook logbook = readDrawn(DrawnLog(), {"log.spans=" + toYaml(spans)});
        QCOMPARE(spelt(logbook.flights[0].usable), "50-251 1000-1500");
        VERIFY_CONTAINS(reportOf(logbook), "in b, which is not among the logs");
    }

    void readsRealQuadrotorLogs() {
        REQUIRE_REAL_DATA();
        const auto folder = dataFolder() / "flight/nanobench";
        const Logbook logbook = readPaths({folder / "train", folder / "faulty"});
        for (const Flight& flight : logbook.flights) {
            QCOMPARE(flight.frame, Frame::Enu);
            QCOMPARE(flight.period, 0.01);
            const auto high =
                std::ranges::count_if(flight.states, [](const State& s) { return s.position.z() < -0.3; });
            const auto expected = flight.name.starts_with("faulty/") ? 0 : high;
            VERIFY_BELOW(std::abs(static_cast<double>(rowsIn(flight.usable)) - static_cast<double>(expected)), 10);
        }
        QVERIFY(std::ranges::contains(logbook.resolved, R"(log.columns.p="wx_vicon")"));
        QVERIFY(!reportOf(logbook, Severity::Warning).contains("train/"));
        VERIFY_CONTAINS(refusal([&] { readPaths({folder / "train"}, {"log.frame=ned"}); }), "log.frame: enu");
    }

    void readsARealPartialLog() {
        REQUIRE_REAL_DATA();
        const Logbook logbook = readPaths({dataFolder() / "flight/trex550"});
        const Flight& flight = logbook.flights.at(0);
        QVERIFY((flight.channels == Channels{.position = {}, .velocity = {true, true, false}, .heading = false}));
        QCOMPARE(flight.controlNames, (std::array<std::string, 4>{"lat", "lon", "ped", "col"}));
        QCOMPARE(spelt(flight.usable), "0-8590");
        VERIFY_CONTAINS(reportOf(logbook, Severity::Warning), "clock may be off");
    }

    void readsRealUlogs() {
        REQUIRE_REAL_DATA();
        const auto folder = dataFolder() / "flight/px4";
        const Logbook landed = surveyLogs({folder / "sample_log_small.ulg"}, logSettings(), std::nullopt, {});
        QCOMPARE(landed.flights.at(0).controlNames[0], "actuator_controls_0.control[0]");
        QVERIFY(landed.flights[0].usable.empty());
        QVERIFY(std::ranges::contains(landed.resolved, R"(log.columns.p="vehicle_angular_velocity.xyz[0]")"));
        VERIFY_CONTAINS(refusal([&] { readPaths({folder / "sample_log_small.ulg"}, {"log.frame=enu"}); }),
                        "log.frame: ned");
        const Logbook flown = readPaths({folder / "sample_px4_events.ulg"});
        QCOMPARE(flown.flights.at(0).controlNames[0], "vehicle_torque_setpoint.xyz[0]");
        VERIFY_CONTAINS(reportOf(flown), "vehicle_local_position at 10 Hz");
    }
};

QTEST_GUILESS_MAIN(LogHealthTest)
#include "log_health_test.moc"
