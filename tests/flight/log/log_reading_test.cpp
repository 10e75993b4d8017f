#include "core/flight/log/excerpt.h"
#include "core/flight/log/preview.h"
#include "core/io/file.h"
#include "core/io/text.h"
#include "tests/flight/log/log_writer.h"
#include "tests/flight/log/reading_support.h"
#include "tests/flight/table/ulog_writer.h"

#include <numbers>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

constexpr double pi = std::numbers::pi;
constexpr double degrees = 180 / pi;

DrawnLog scalarLast() {
    return DrawnLog().each([](Row& row) { std::rotate(&row[Qw], &row[Qx], &row[Vx]); });
}

DrawnLog withNoise(DrawnLog log, double position) {
    Random random(1, "noise");
    return log.each([&](Row& row) {
        for (int cell = X; cell <= R; ++cell) {
            row[cell] += random.normal() * (cell <= Z ? position : cell <= Qz ? 0.01 : 0.15);
        }
    });
}

/// The drawn flight at PX4's rates. It is landed for 2 s, and its position is reset by 10 m at 15 s.
std::string drawnUlog(bool newTopics) {
    UlogWriter log;
    log.format("vehicle_local_position:uint64_t timestamp;float x;float y;float z;float vx;float vy;float vz;"
               "uint8_t xy_reset_counter;");
    log.format("vehicle_attitude:uint64_t timestamp;float[4] q;");
    log.format("vehicle_land_detected:uint64_t timestamp;bool landed;");
    for (const char* topic : {"vehicle_angular_velocity", "vehicle_torque_setpoint", "vehicle_thrust_setpoint"}) {
        log.format(std::format("{}:uint64_t timestamp;float[3] xyz;", topic));
    }
    log.format("actuator_controls_0:uint64_t timestamp;float[4] control;");
    const auto position = log.subscribe("vehicle_local_position");
    const auto attitude = log.subscribe("vehicle_attitude");
    const auto rates = log.subscribe("vehicle_angular_velocity");
    const auto landing = log.subscribe("vehicle_land_detected");
    const auto old = log.subscribe("actuator_controls_0");
    const auto torque = log.subscribe("vehicle_torque_setpoint");
    const auto thrust = log.subscribe("vehicle_thrust_setpoint");
    Random random(1, "controls");
    for (std::uint64_t ms = 0; ms < 30'000; ++ms) {
        const std::uint64_t stamp = 7'000'000 + 1000 * ms;
        const Row row = rowOf(0, drawnState(static_cast<double>(ms) / 1000),
                              Controls::NullaryExpr([&] { return random.uniform(); }));
        const auto at = [&](Cell cell) { return static_cast<float>(row[cell]); };
        const bool reset = ms >= 15'000;
        if (ms % 40 == 0) {
            log.data(position, stamp, at(X) + (reset ? 10.0F : 0.0F), at(Y), at(Z), at(Vx), at(Vy), at(Vz), reset);
        }
        if (ms % 20 == 7) {
            log.data(attitude, stamp, at(Qw), at(Qx), at(Qy), at(Qz));
        }
        if (ms % 10 == 3) {
            log.data(rates, stamp, at(P), at(Q), at(R));
            log.data(old, stamp, at(U1), at(U2), at(U3), at(U4));
        }
        if (ms % 10 == 3 && newTopics) {
            log.data(torque, stamp, at(U1), at(U2), at(U3));
            log.data(thrust, stamp, 0.0F, 0.0F, -at(U4));
        }
        if (ms % 1000 == 0) {
            log.data(landing, stamp, ms < 2000);
        }
    }
    return log.bytes();
}

} // namespace

class LogReadingTest : public QObject {
    Q_OBJECT

private slots:
    void knowsPoses() {
        const Eigen::Vector3d nose = Eigen::Vector3d::UnitX();
        VERIFY_BELOW((fromEuler({0, 0, pi / 2}) * nose - Eigen::Vector3d(0, 1, 0)).norm(), 1e-12);
        VERIFY_BELOW((fromEuler({0, pi / 6, 0}) * nose - Eigen::Vector3d(std::sqrt(0.75), 0, -0.5)).norm(), 1e-12);
        VERIFY_BELOW((fromEuler({pi / 2, 0, pi}) * Eigen::Vector3d::UnitY() - Eigen::Vector3d(0, 0, 1)).norm(), 1e-12);
        for (int yaw = -175; yaw < 180; yaw += 10) {
            const Eigen::Vector3d angles(0.1, -0.2, yaw / degrees);
            VERIFY_BELOW((eulerOf(Eigen::Quaterniond(-3 * fromEuler(angles).coeffs())) - angles).norm(), 1e-12);
        }
    }

    void turnsKnownEnuPosesIntoNed() {
        const Scratch scratch;
        DrawnLog log(0);
        // Level and facing east; then facing north with the nose 30 degrees down, which is a positive pitch there.
        log.named("t,x,y,z,roll,pitch,yaw,vx,vy,vz,p,q,r,u1").rows = {
            {0, 1, 2, 3, 0, 0, 0, 4, 5, 6, 7, 8, 9, 0}, {0.1, 0, 0, 0, 0.2, pi / 6, pi / 2, 0, 0, 0, 0, 0, 0, 0}};
        const Flight flight = readForPrediction(log.save(scratch / "a.csv"), logSettings(), 0.1, Frame::Enu);
        VERIFY_BELOW(distance(flight.states[0], {{2, 1, -3}, fromEuler({0, 0, pi / 2}), {5, 4, -6}, {7, -8, -9}}),
                     1e-9);
        VERIFY_BELOW((eulerOf(flight.states[1].attitude) - Eigen::Vector3d(0.2, -pi / 6, 0)).norm(), 1e-9);
        QCOMPARE(inFrame(flight.frame, flight.states[0].position), Eigen::Vector3d(1, 2, 3));
    }

    void readsOtherFormsAlike_data() {
        QTest::addColumn<DrawnLog>("log");
        QTest::addColumn<Names>("settings");
        QTest::newRow("standard") << DrawnLog() << Names{};
        QTest::newRow("enu") << DrawnLog().toEastNorthUp() << Names{};
        QTest::newRow("body velocity") << DrawnLog().toEastNorthUp().toBodyVelocity() << Names{};
        QTest::newRow("Euler radians") << DrawnLog().toEuler(1) << Names{};
        QTest::newRow("gyro beside setpoints")
            << DrawnLog()
                   .each([](Row& row) { row.insert(row.end(), {1, 2, 3, 4, 5, 6}); })
                   .named("t,est_x,est_y,est_z,qw,qx,qy,qz,vx,vy,vz,imu_gyro_x,imu_gyro_y,imu_gyro_z,u1,u2,u3,u4,"
                          "x_sp,y_sp,z_sp,ax,ay,az")
            << Names{};
        QTest::newRow("everything twice")
            << DrawnLog()
                   .each([](Row& row) {
                       const Eigen::Vector3d body = DrawnLog::attitudeOf(row).conjugate() * Eigen::Vector3d(&row[Vx]);
                       row.insert(row.end(), {body.x(), body.y(), body.z(), 1e3 * row[T], 21.5, 48.1, 11.6});
                   })
                   .named("time,x,y,z,qw,qx,qy,qz,velx,vely,velz,p,q,r,cmd_roll,cmd_pitch,cmd_yaw,throttle,u,v,w,"
                          "timestamp,T,lat,lon")
            << Names{};
        QTest::newRow("degrees and ms") << DrawnLog().toEuler(degrees).scale(P, R, degrees).scale(T, T, 1e3) << Names{};
        QTest::newRow("Unix us") << DrawnLog().each([](Row& row) { row[T] = 1.7e15 + 1e6 * row[T]; }) << Names{};
        QTest::newRow("flipped long quaternions")
            << DrawnLog().each([i = 0](Row& row) mutable { Eigen::Vector4d::Map(&row[Qw]) *= ++i % 3 ? 1.1 : -0.9; })
            << Names{};
        QTest::newRow("numbered, scalar last")
            << scalarLast().named(
                   "time,pos_0,pos_1,pos_2,q0,q1,q2,q3,vel0,vel1,vel2,gyro[0],gyro[1],gyro[2],m0,m1,m2,m3")
            << Names{};
        QTest::newRow("units in headers")
            << DrawnLog()
                   .toEuler(degrees)
                   .scale(X, Z, 1e3)
                   .scale(Vx, Vz, 100)
                   .scale(P, R, degrees)
                   .named(
                       "Time (s),North [mm],East [mm],Down [mm],Volts,Roll (°),Pitch (°),Heading (°),VN_cm_s,VE_cm_s,"
                       "VD_cm_s,RollRate_dps,PitchRate_dps,YawRate_dps,Aileron,Elevator,Rudder,Throttle")
            << Names{};
        QTest::newRow("altitude") << DrawnLog().scale(Z, Z, -1).toBodyVelocity().named(
                                         "TimeS,pos_n,pos_e,altitude,quatW,quatX,quatY,quatZ,u,v,w,p,q,r,roll_cmd,"
                                         "pitch_cmd,yaw_cmd,thrust_cmd")
                                  << Names{};
        QTest::newRow("ROS")
            << DrawnLog().toEastNorthUp().toBodyVelocity().named(
                   "%time,pose.position.x,pose.position.y,pose.position.z,pose.orientation.w,pose.orientation.x,"
                   "pose.orientation.y,pose.orientation.z,twist.linear.x,twist.linear.y,twist.linear.z,twist.angular.x,"
                   "twist.angular.y,twist.angular.z,pwm_1,pwm_2,pwm_3,pwm_4")
            << Names{};
        QTest::newRow("stated") << DrawnLog().scale(Y, Y, -1).named("Uhr [s],A,B,C,qw,qx,qy,qz,vx,vy,vz,p,q,r,d,e,f,g")
                                << Names{"log.columns.t=uhr", "log.columns.x=a",  "log.columns.y=-b",
                                         "log.columns.z=c",   "log.columns.u1=d", "log.columns.u2=e",
                                         "log.columns.u3=f",  "log.columns.u4=g", "log.frame=ned"};
    }
    void readsOtherFormsAlike() {
        QFETCH(DrawnLog, log);
        QFETCH(Names, settings);
        const Logbook logbook = readDrawn(log, settings);
        const Flight& flight = logbook.flights.at(0);
        QCOMPARE(reportOf(logbook, Severity::Warning), "");
        QCOMPARE(flight.period, 0.02);
        QCOMPARE(spelt(flight.usable), "0-1500");
        QVERIFY(flight.channels == Channels{});
        VERIFY_BELOW(errorOf(flight), 1e-9);
        QCOMPARE(flight.controls[700], Controls(&DrawnLog().rows[700][U1]));
    }

    void refusesWhatTheDataContradicts_data() {
        QTest::addColumn<DrawnLog>("log");
        QTest::addColumn<Names>("settings");
        QTest::addColumn<QString>("message");
        QTest::newRow("ned as enu") << DrawnLog() << Names{"log.frame=enu"} << "suggests log.frame: ned";
        QTest::newRow("enu as ned") << withNoise(DrawnLog().toEastNorthUp(), 0.3) << Names{"log.frame=ned"}
                                    << "suggests log.frame: enu";
        QTest::newRow("rates") << DrawnLog() << Names{"log.rate_unit=deg"} << "suggests log.rate_unit: rad";
        QTest::newRow("angles") << DrawnLog().toEuler(degrees) << Names{"log.angle_unit=rad"}
                                << "suggests log.angle_unit: deg";
        QTest::newRow("time") << DrawnLog().scale(T, T, 1e3) << Names{"log.time_unit=s"} << "log.time_unit: ms";
        QTest::newRow("body") << DrawnLog().toBodyVelocity() << Names{"log.velocity_frame=world"}
                              << "suggests log.velocity_frame: body";
        QTest::newRow("negated") << DrawnLog().scale(Vz, Vz, -1) << Names{} << R"(log.columns.vz: "-vz")";
        QTest::newRow("swapped") << DrawnLog().each([](Row& row) { std::swap(row[P], row[Q]); }) << Names{}
                                 << R"(log.columns.p: "q", log.columns.q: "p")";
        QTest::newRow("order") << scalarLast() << Names{} << R"(log.columns.qw: "qz")";
        QTest::newRow("direction") << DrawnLog().scale(Qx, Qz, -1) << Names{} << R"(log.columns.qx: "-qx")";
        QTest::newRow("millimetres") << DrawnLog().scale(X, Z, 1e3).scale(Vx, Vz, 1e3) << Names{} << "x [mm]";
        QTest::newRow("no such column") << DrawnLog() << Names{"log.columns.vx=vxx"} << "the nearest is 'vx'";
        QTest::newRow("no time") << DrawnLog().named("k,x,y,z,qw,qx,qy,qz,vx,vy,vz,p,q,r,u1,u2,u3,u4") << Names{}
                                 << "log.columns.t";
        QTest::newRow("six motors") << DrawnLog().named("t,x,y,z,qw,qx,qy,qz,vx,vy,vz,k,m1,m2,m3,m4,m5,m6") << Names{}
                                    << "log.columns.u1";
        QTest::newRow("two sets of controls")
            << DrawnLog().named("t,x,y,z,qw,qx,qy,qz,j,k,rc1,rc2,rc3,rc4,pwm1,pwm2,pwm3,pwm4") << Names{}
            << "set either log.columns.u1";
        QTest::newRow("leap") << DrawnLog().each([](Row& row) { row[T] += row[T] > 9 ? 1e9 : 0; }) << Names{}
                              << "its time leaps from 9 s to 1e+09 s";
        QTest::newRow("hours of nothing") << DrawnLog().each([](Row& row) { row[T] += row[T] > 9 ? 6e4 : 0; })
                                          << Names{} << "over the limit of 2500000 rows for 1500 samples";
        QTest::newRow("whole seconds") << DrawnLog().each([](Row& row) { row[T] = std::floor(row[T]); }) << Names{}
                                       << "line 3: most rows repeat";
        QTest::newRow("newest first") << DrawnLog().scale(T, T, -1) << Names{} << "oldest row first";
        QTest::newRow("spans") << DrawnLog() << Names{"log.spans=['log.csv: 9 to 3']"} << "the earlier time first";
    }
    void refusesWhatTheDataContradicts() {
        QFETCH(DrawnLog, log);
        QFETCH(Names, settings);
        QFETCH(QString, message);
        VERIFY_CONTAINS(refusal([&] { readDrawn(log, settings); }), message);
    }

    void checksALogWithALongGap() {
        DrawnLog log = DrawnLog().scale(Vz, Vz, -1).each([](Row& row) { row[T] += row[T] > 9 ? 2900 : 0; });
        VERIFY_CONTAINS(refusal([&] { readDrawn(log); }), R"(log.columns.vz: "-vz")");
    }

    void checksALongLogByAnExcerpt() {
        DrawnLog log = DrawnLog(100, 0.01).scale(P, R, 180 / std::numbers::pi);
        log.rows[0] = rowOf(0, {}, Controls::Zero());
        LogTable table{"long.csv", LogKind::Csv, {{}}};
        for (const auto [cell, name] : std::views::enumerate(split(log.header, ","))) {
            Column& column = table.topics[0].columns.emplace_back(std::string(name));
            // It stands still for the first half of the log.
            for (std::size_t row = 0; row < 300'000; ++row) {
                column.values.push_back(cell == T ? 0.01 * static_cast<double>(row)
                                                  : log.rows[row < 150'000 ? 0 : row % log.rows.size()][cell]);
            }
        }
        const ImportPreview preview = previewImport(table, logSettings(), {});
        QCOMPARE(preview.problem, "");
        QVERIFY(preview.reading.rates == AngleUnit::Degrees && preview.checks.rates.verdict == Verdict::Agrees);
        QCOMPARE_LT(excerptOf(table, preview.reading, {}).value().topics[0].columns[0].values.size(), 100'000U);
    }

    void acceptsNoisyLogs() {
        for (const double noise : {0.02, 0.5, 3.0}) {
            const Logbook logbook = readDrawn(withNoise(DrawnLog(), noise));
            QCOMPARE(reportOf(logbook, Severity::Warning), "");
            QCOMPARE(spelt(logbook.flights[0].usable), "0-1500");
        }
    }

    void passesSimulatedLogsThrough_data() {
        QTest::addColumn<Names>("settings");
        QTest::newRow("R-50") << Names{};
        QTest::newRow("calm") << Names{"simulator.gusts=0", "simulator.sensor_noise=0"};
        QTest::newRow("noisy") << Names{"simulator.sensor_noise=3"};
        QTest::newRow("benchmark") << Names{"simulator.type=benchmark", "simulator.flights=3"};
        QTest::newRow("short and varied") << Names{"simulator.type=benchmark", "simulator.flights=20",
                                                   "simulator.duration=30", "simulator.variation=0.5"};
    }
    void passesSimulatedLogsThrough() {
        QFETCH(Names, settings);
        const Scratch scratch;
        for (const Flight& flown : recordFlights(logSettings(settings), 1)) {
            writeAtomically(scratch / "a.csv", formatLog(flown));
            const Logbook logbook = readPaths({scratch / "a.csv"});
            const Flight& flight = logbook.flights.at(0);
            QCOMPARE(reportOf(logbook, Severity::Warning), "");
            QCOMPARE(flight.period, flown.period);
            QCOMPARE(spelt(flight.usable), spelt(flown.usable));
            for (std::size_t row = 0; row < flown.states.size(); ++row) {
                VERIFY_BELOW(distance(flight.states[row], flown.states[row]), 1e-7);
            }
        }
    }

    void derivesWhatIsMissing() {
        const Logbook logbook = readDrawn(DrawnLog().named("t,x,y,z,qw,qx,qy,qz,i,j,k,l,n,o,u1,u2,u3,u4"));
        QVERIFY(logbook.flights[0].channels == Channels{});
        QCOMPARE(spelt(logbook.flights[0].usable), "1-1500");
        VERIFY_BELOW(errorOf(logbook.flights[0]), 0.04);
    }

    void zeroesWhatIsLacking() {
        const Flight flight = readDrawn(DrawnLog().toEuler(1), {"log.columns.x=none", "log.columns.y=none",
                                                                "log.columns.z=none", "log.columns.yaw=none"})
                                  .flights.at(0);
        QVERIFY((flight.channels == Channels{.position = {}, .heading = false}));
        const Eigen::Vector3d angles = eulerOf(drawnState(10).attitude);
        VERIFY_BELOW((eulerOf(flight.states[500].attitude) - Eigen::Vector3d(angles[0], angles[1], 0)).norm(), 1e-9);
        QVERIFY(flight.states[500].position.isZero());
    }

    void carriesJitteredSamplesForward() {
        DrawnLog log;
        Random random(1, "jitter");
        log.each([&](Row& row) {
            const double time = row[T] == 0 ? 0 : row[T] + random.uniform(-0.004, 0.004);
            row = rowOf(time, drawnState(time), Controls(&row[U1]));
        });
        log.rows.erase(log.rows.begin() + 600);
        Flight flight = readDrawn(log).flights.at(0);
        QCOMPARE(flight.period, 0.02);
        QCOMPARE(flight.usable.size(), 1);
        flight.usable[0].first = 3;
        // Holding the last sample would be out by 0.07 m.
        VERIFY_BELOW(errorOf(flight), 0.006);
    }

    void choosesTheClock() {
        const DrawnLog fast(10, 0.0025);
        const Flight flight = readDrawn(fast).flights.at(0);
        QCOMPARE(flight.period, 0.01);
        VERIFY_BELOW(errorOf(flight), 1e-9);
        QCOMPARE(flight.controls[1][0],
                 (fast.rows[4][U1] + fast.rows[5][U1] + fast.rows[6][U1] + fast.rows[7][U1]) / 4);
        QCOMPARE(readDrawn(fast, {"log.rate=25"}).flights[0].period, 0.04);
        const Flight rounded = readDrawn(DrawnLog(30, 1.0 / 60).each([](Row& row) {
                                   row[T] = std::round(row[T] * 1e3) / 1e3;
                               })).flights[0];
        QCOMPARE(rounded.period, 1.0 / 60);
        VERIFY_BELOW(errorOf(rounded), 1e-9);
    }

    void leaksNothingIntoAPrediction() {
        const Scratch scratch;
        Random random(1, "tail");
        for (int trial = 0; trial < 12; ++trial) {
            DrawnLog log = DrawnLog(20).toEastNorthUp().toBodyVelocity().toEuler(degrees).scale(P, R, degrees);
            log.each([&](Row& row) { row[T] += trial % 2 == 1 && row[T] > 0 ? random.uniform(-0.002, 0.002) : 0; });
            const Names derived =
                trial % 3 == 0 ? Names{"log.columns.vx=none", "log.columns.vy=none", "log.columns.vz=none"} : Names{};
            const Logbook logbook = readPaths({log.save(scratch / "a.csv")}, derived);
            const std::size_t start = 5 + random.below(900);
            log.each([&](Row& row) {
                for (int cell = X; cell <= R && row[T] > 0.02 * static_cast<double>(start) + 1e-9; ++cell) {
                    row[cell] = trial % 4 < 2 ? NAN : 500 * random.normal();
                }
            });
            const Flight cut =
                readForPrediction(log.save(scratch / "b.csv"), logSettings(), 0.02, Frame::Ned, logbook.resolved);
            const Flight& whole = logbook.flights[0];
            QVERIFY(cut.usable.empty());
            QVERIFY(cut.controls == whole.controls);
            for (std::size_t row = 3; row <= start; ++row) {
                VERIFY_BELOW(distance(cut.states[row], whole.states[row]), 1e-12);
            }
        }
    }

    void readsUlogs() {
        const Scratch scratch;
        for (const bool newTopics : {false, true}) {
            writeAtomically(scratch / "a.ulg", drawnUlog(newTopics));
            const Logbook logbook = readPaths({scratch / "a.ulg"});
            Flight flight = logbook.flights.at(0);
            QCOMPARE(flight.period, 0.04);
            QCOMPARE(flight.controlNames[3],
                     newTopics ? "vehicle_thrust_setpoint.xyz[2]" : "actuator_controls_0.control[3]");
            QCOMPARE(spelt(flight.usable), "50-375 375-750");
            VERIFY_CONTAINS(reportOf(logbook), "vehicle_attitude at 50 Hz");
            VERIFY_CONTAINS(reportOf(logbook), "1 estimator reset, at 15.00 s");
            QCOMPARE(reportOf(logbook, Severity::Warning), "");
            flight.usable.pop_back();
            VERIFY_BELOW(errorOf(flight), 1e-3);
        }
        QCOMPARE(readPaths({scratch / "a.ulg"}, {"log.columns.u2=actuator_controls_0.control[1]"})
                     .flights[0]
                     .controlNames[0],
                 "actuator_controls_0.control[0]");
    }
};

QTEST_GUILESS_MAIN(LogReadingTest)
#include "log_reading_test.moc"
