#include "core/flight/log/logbook.h"
#include "core/flight/log/preview.h"
#include "core/flight/log/proposal.h"
#include "tests/flight/log/log_writer.h"
#include "tests/flight/long_logs.h"
#include "tests/support/fuzz.h"
#include "tests/support/support.h"

#include <fstream>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

/// Just long enough for the checks against the data.
Flight shortFlight() {
    Flight flight{.name = {}, .period = 0.1};
    const Flight whole = recordFlights(flightSettings({"simulator.flights=1", "simulator.duration=20"}), 1).front();
    for (std::size_t row = 500; row < 750; row += 5) {
        flight.states.push_back(whole.states[row]);
        flight.controls.push_back(whole.controls[row]);
    }
    return flight;
}

std::string replaced(std::string text, char letter, char by) {
    std::ranges::replace(text, letter, by);
    return text;
}

void checkSpans(const Flight& flight, std::span<const RowSpan> spans) {
    std::size_t next = 0;
    for (const RowSpan& span : spans) {
        QVERIFY(next <= span.first && span.first < span.last && span.last <= flight.states.size());
        next = span.last;
        for (std::size_t row = span.first; row < span.last; ++row) {
            const auto& [position, attitude, velocity, rates] = flight.states[row];
            QVERIFY(position.allFinite() && velocity.allFinite() && rates.allFinite() &&
                    flight.controls[row].allFinite());
            QVERIFY(std::abs(attitude.norm() - 1) < 1e-6);
        }
    }
}

void checkFlight(const Flight& flight) {
    QVERIFY(flight.period > 1e-4 && flight.period <= 3600);
    QCOMPARE(flight.states.size(), flight.controls.size());
    QCOMPARE_LE(flight.states.size(), 2'500'001U);
    checkSpans(flight, flight.unbroken);
    checkSpans(flight, flight.usable);
}

/// As the import page, training and predicting do. Every refusal must name the file.
void readInEveryWay(const std::string& bytes, const std::filesystem::path& file) {
    static const Settings settings = flightSettings({});
    std::ofstream(file, std::ios::binary) << bytes;
    try {
        const LogTable table = openLog(file, {});
        for (const Topic& topic : table.topics) {
            for (const Column& column : topic.columns) {
                QCOMPARE(column.values.size(),
                         table.kind == LogKind::Csv ? topic.lines.size() : topic.columns[0].values.size());
            }
        }
        previewImport(table, settings, {});
        checkFlight(readForPrediction(file, settings, 0.1, Frame::Enu));
        checkFlight(surveyLogs({file}, settings, std::nullopt, {}).flights.at(0));
    } catch (const InputError& error) {
        QVERIFY2(std::string_view(error.what()).starts_with(file.native()), error.what());
        throw;
    }
}

} // namespace

class FlightFuzzTest : public QObject {
    Q_OBJECT

    Scratch scratch_;

private slots:
    void tables() {
        const std::string standard = formatLog(shortFlight());
        const std::string rows = standard.substr(standard.find('\n'));
        fuzz({standard, "sep=;\nFlight 3;;\n" + replaced(replaced(standard, ',', ';'), '.', ','),
              "# \"time\",north,east,altitude,k,roll,pitch,yaw,u,v,w,gyro_x,gyro_y,gyro_z,lat,lon,ped,col\r\n"
              "s,[cm],[cm],[m],-,deg,deg,deg,m/s,m/s,m/s,rad/s,rad/s,rad/s,,,," +
                  rows,
              replaced("t,px,py,pz,q0,q1,q2,q3,a,b,c,d,e,f,m1,m2,m3,m4" + rows, ',', ' '),
              "t,p,u1,note\n0,1,2,\"a\nb\"\n0.1,2,3,c\n0.2,1,1,d\n0.3,0,2,\n"},
             80, [&](const std::string& bytes) { readInEveryWay(bytes, scratch_ / "vol d'été.csv"); });
    }

    void ulogs() {
        UlogWriter log;
        log.format("vehicle_attitude:uint64_t timestamp;float[4] q;uint8_t[3] _padding0;");
        log.format("motor:int16_t rpm;double[2] v;");
        log.format("actuator_outputs:uint32_t timestamp;float[4] output;motor[2] esc;");
        log.format("vehicle_land_detected:uint64_t timestamp;bool landed;");
        const std::array ids{log.subscribe("vehicle_attitude"), log.subscribe("actuator_outputs"),
                             log.subscribe("vehicle_land_detected")};
        for (std::uint32_t row = 0; row < 20; ++row) {
            const float angle = 0.02F * static_cast<float>(row * row);
            log.data(ids[0], std::uint64_t{50'000 * row}, std::array{std::cos(angle), 0.F, 0.F, std::sin(angle)});
            log.data(ids[1], 50'000 * row, std::array{angle, 1.F, 2.F, -angle}, std::array<char, 36>{});
            log.data(ids[2], std::uint64_t{50'000 * row}, row < 3);
            if (row == 9) {
                log.sync();
                log.dropout(20);
                log.startAppendedData();
            }
        }
        fuzz({ulogOf(shortFlight()), log.bytes()}, 150,
             [&](const std::string& bytes) { readInEveryWay(bytes, scratch_ / "vol d'été.ulg"); });
    }
};

QTEST_GUILESS_MAIN(FlightFuzzTest)
#include "flight_fuzz_test.moc"
