#include "core/engine/random.h"
#include "core/flight/table/log_table.h"
#include "core/io/file.h"
#include "core/io/text.h"
#include "tests/flight/table/ulog_writer.h"
#include "tests/support/support.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <fstream>

using namespace kestrel;
using namespace kestrel::flight;
using namespace kestrel::test;

namespace {

LogTable readBytes(std::string_view bytes, const std::string& name = "log.csv") {
    const Scratch scratch;
    std::ofstream(scratch / name, std::ios::binary) << bytes;
    return readLogTable(scratch / name);
}

/// Such as `t=0 1; x=5 nan`.
QString spelt(const Topic& topic) {
    std::vector<std::string> columns;
    for (const Column& column : topic.columns) {
        std::vector<std::string> values(column.values.size());
        std::ranges::transform(column.values, values.begin(), [](double value) { return std::format("{}", value); });
        columns.push_back(column.name + "=" + join(values, " "));
    }
    return QString::fromStdString(join(columns, "; "));
}

QString remarksOf(const LogTable& table) {
    return QString::fromStdString(join(table.remarks, "\n"));
}

const std::vector<double>& valuesOf(const LogTable& table, std::string_view topic, std::string_view column) {
    const auto& columns =
        table.topics.at(std::ranges::find(table.topics, topic, &Topic::name) - table.topics.begin()).columns;
    return columns.at(std::ranges::find(columns, column, &Column::name) - columns.begin()).values;
}

constexpr int ulogRows = 200;

/// Row n has the timestamp 1000 n and the value n / 2. `ends` is where each row's message ends.
struct CountingUlog {
    CountingUlog() {
        UlogWriter log;
        log.format("vehicle_a:uint64_t timestamp;float x;");
        log.format("cpuload:uint64_t timestamp;float load;float ram;");
        const auto wanted = log.subscribe("vehicle_a");
        const auto other = log.subscribe("cpuload");
        for (std::uint64_t row = 0; row < ulogRows; ++row) {
            log.data(wanted, 1000 * row, static_cast<float>(row) / 2);
            ends.push_back(log.bytes().size());
            log.data(other, 1000 * row, 0.5F, 0.25F);
            if (row % 50 == 25) {
                log.sync();
            }
        }
        bytes = log.bytes();
    }

    std::string bytes;
    std::vector<std::size_t> ends;
};

} // namespace

class LogTableTest : public QObject {
    Q_OBJECT

private slots:
    void knowsLogsByName() {
        QVERIFY(isLogFile("a/b.CSV") && isLogFile("b.tsv") && isLogFile("b.txt") && isLogFile("b.Ulg"));
        QVERIFY(!isLogFile("LICENSE") && !isLogFile("csv") && !isLogFile("b.csv.bak"));
    }

    void readsCsvAsSaved_data() {
        QTest::addColumn<QByteArray>("text");
        const auto row = [](const char* name, const char* text) { QTest::newRow(name) << QByteArray(text); };
        row("clean", "t,x,u\n0,-1.5,1200\n0.5,2e-3,7\n");
        row("no final break", "t,x,u\n0,-1.5,1200\n0.5,0.002,7");
        row("semicolons", "t;x;u\n0;-1,5;1200\n0,5;2,0e-3;7\n");
        row("semicolons and points", "t;x;u\n0;-1.5;1200\n0.5;0.002;7\n");
        row("exponent left as it was", "t;x;u\n0;-1,5;1200\n0,5;2.0e-3;7\n");
        row("a column left as text", "t;x;u\n0;-1.5;1200\n0,5;0.002;7\n");
        row("tabs", "t\tx\tu\n0\t-1,5\t1200\n0,5\t0,002\t7\n");
        row("aligned", "  t     x      u\n  0  -1.5\t1200\n0.5 0.002     +7  \n");
        row("spaces and decimal commas", "t x u\n0 -1,5 1200\n0,5 0,002 7\n");
        row("quotes", "\"t\",\"x\",\"u\"\n\"0\",\"-1,5\",1200\n\"0,5\", \"0,002\" ,\"7\"\n");
        row("thousands", "t,x,u\n0,-1.5,\"1,200\"\n0.5,0.002,7\n");
        row("typeset", "t;x;u\n0;\u22121,5;1.200\n0,5;0,002\u00A0;7\n");
        row("Windows", "\uFEFFt,x,u\r\n0,-1.5,1200\r\r\n0.5,0.002,7\r\n\x1A");
        row("carriage returns", "t,x,u\r0,-1.5,1200\r0.5,0.002,7\r");
        row("titles", "Flight 3, hover, windy\nrate,100\nmass,2.5\n\nt,x,u\n# armed\n0,-1.5,1200\n\n0.5,0.002,7\n");
        row("padded titles", "Flight;;\nrate;100;\n;;\nt;x;u\n0;-1,5;1200\n;;\n0,5;0,002;7\n");
        row("sep line", "sep=:\nt:x:u\n0:-1.5:1200\n0.5:0.002:7\n");
        row("commented header", "# by me, on Monday, at noon\n# t,x,u\n0,-1.5,1200\n0.5,0.002,7\n");
        row("comment under header", "t x u\n% motors now armed\n0 -1.5 1200\n0.5 0.002 7\n");
        row("no units", "t,x,u\n-,-,\n0,-1.5,1200\n0.5,0.002,7\n");
        row("trailing separators", "t,x,u,\n0,-1.5,1200,\n0.5,0.002,7,,\n");
        row("padded", "t , x , u\n 0, -1.5,\t1200\n0.5 , 0.002 , 7\n");
        row("joined files", "Log\nt,x,u\n0,-1.5,1200\n\uFEFFLog\nt,x,u\n0.5,0.002,7\n");
        row("text", "mode,t,x,note,u\nhover,0,-1.5,\"a, \"\"b\"\"\nc\",1200\nland,0.5,0.002,,7\n");
        row("text with numbers in it", "t\tx\tu\tlap\n0\t-1.5\t1200\tlap 1\n0.5\t0.002\t7\tlap 2\n");
    }

    void readsCsvAsSaved() {
        QFETCH(QByteArray, text);
        const LogTable table = readBytes(text);
        QCOMPARE(spelt(table.topics.at(0)), "t=0 0.5; x=-1.5 0.002; u=1200 7");
        QVERIFY(!remarksOf(table).contains("cut off"));
    }

    void keepsUnitsGapsAndLines() {
        const LogTable table = readBytes("Log\n,t,v,q,p\n,s,[m/s],1,(deg/s)\n0,0,,NaN,inf\n\n1,1,#N/A,2,3\n");
        QCOMPARE(spelt(table.topics.at(0)), "column 1=0 1; t [s]=0 1; v [m/s]=nan nan; q=nan 2; p [deg/s]=nan 3");
        QCOMPARE(table.topics[0].lines, (std::vector<std::uint32_t>{4, 6}));
        QCOMPARE(spelt(readBytes("t [s] x (m)\n0 1\n").topics.at(0)), "t [s]=0; x (m)=1");
        QCOMPARE(spelt(readBytes("t,x,y,z\n0,,,\n1,2,3,4\n2,3,4,5\n").topics.at(0)),
                 "t=0 1 2; x=nan 2 3; y=nan 3 4; z=nan 4 5");
        VERIFY_CONTAINS(remarksOf(readBytes("t,x,mode\n0,1,hover\n")), "'mode' (line 2: 'hover')");
    }

    void refusesCsv_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const QByteArray& text, const char* message) {
            QTest::newRow(name) << text << QString(message);
        };
        row("stray", "t,x,u\n0,1,2\n1,oops,3\n2,3,4\n", "line 3: 'oops' in column 'x' is not a number");
        row("stray at once", "t,x\n0,1.2.3\n1,2\n2,3\n", "line 2: '1.2.3' in column 'x'");
        row("spreadsheet error", "t,x\n0,1\n#REF!,2\n2,3\n", "line 3: '#REF!'");
        row("short row", "t,x,u\n0,1,2\n1,2\n2,3,4\n", "line 3: has 2 cells, but the header on line 1 names 3");
        row("bare decimal commas", "t,x\n0,5,1,5\n1,5,2,5\n", "log.csv, line 2");
        row("long row", "t,x\n0,1\n1,2,3\n2,3\n3,4\n", "line 3: has 3 cells");
        row("duplicate", "t,x,x\n0,1,2\n", "line 1: two columns are named 'x'");
        row("no header", "# my flight\n0,1,2\n1,2,3\n", "line 2: the numbers begin with no header");
        row("ambiguous comma", "t;u\n0;1,500\n1;1,250\n", "line 2: '1,500' could be 1500 or 1.5");
        row("ambiguous point", "t;u\n0;1.500\n1;1.250\n", "line 2: '1.500' could be 1.5 or 1500");
        row("two marks", "t;x\n0,5;1,5\n1,5;0.25\n", "line 3: '0.25' in column 'x' has another decimal mark");
        row("two marks and a doubt", "t;x;u\n0,5;0.5;1.500\n1,5;0.25;1.250\n", "line 2: '1.500' could be");
        QByteArray wide = "t";
        for (int column = 1; column < 10'000; ++column) {
            wide += ",c" + QByteArray::number(column);
        }
        row("more cells promised than there are", wide + "\n" + QByteArray("1,2\n").repeated(24'000),
            "line 2: has 2 cells");
        row("too many columns", wide + ",x\n1,2\n", "line 1: names more than the limit of 10000 columns");
        row("long name", "t," + QByteArray(1001, 'x') + "\n1,2\n", "line 1: the name");
        row("long line", "t,x\n" + QByteArray(500'000, ' ') + QByteArray(",\"\"").repeated(200'000),
            "line 2: is longer than the limit");
        row("empty", "", "has no rows of numbers");
        row("header alone", "t,x\n", "has no rows of numbers");
        row("UTF-16", QByteArray("\xFF\xFEt\0,\0x\0", 8), "is not UTF-8 text");
    }

    void refusesCsv() {
        QFETCH(QByteArray, text);
        QFETCH(QString, message);
        VERIFY_CONTAINS(refusal([&] { readBytes(text); }), message);
    }

    void refusesWhatIsTooLarge() {
        const Scratch scratch;
        for (const char* name : {"big.csv", "big.ulg"}) {
            writeAtomically(scratch / name, "");
            std::filesystem::resize_file(scratch / name, 4001 * mebibyte);
            VERIFY_CONTAINS(refusal([&] { readLogTable(scratch / name); }), "limit of 4000 MiB");
        }
    }

    void stopsWhenAsked() {
        const Scratch scratch;
        writeAtomically(scratch / "a.csv", "t,x\n0,1\n");
        writeAtomically(scratch / "a.ulg", CountingUlog().bytes);
        std::stop_source source;
        source.request_stop();
        for (const char* name : {"a.csv", "a.ulg"}) {
            QVERIFY_THROWS_EXCEPTION(Cancelled, readLogTable(scratch / name, {source.get_token()}));
        }
    }

    void readsEveryChunkExactly() {
        Random random(1, "csv", 0);
        std::vector<double> values(5000);
        std::string text = "t;x\n";
        for (std::size_t row = 0; row < values.size(); ++row) {
            values[row] = random.normal() * std::exp(10 * random.normal());
            text += std::format("{};{}\n", row, values[row]);
        }
        QCOMPARE(valuesOf(readBytes(text), "", "x"), values);
        std::ranges::replace(text, '.', ',');
        QCOMPARE(valuesOf(readBytes(text), "", "x"), values);
        VERIFY_CONTAINS(refusal([&] { readBytes(text + "1;?\n2;!\n"); }), "line 5002: '?'");
    }

    void dropsALastLineCutAnywhere() {
        const std::string intact = "t,x,u\n0.00,1.250,-3.500\n0.01,1.500,-3.125\n";
        const std::string last = "0.02,1.750,-3.875";
        for (std::size_t length = 1; length < last.size(); ++length) {
            const LogTable table = readBytes(intact + last.substr(0, length) + std::string(length % 3, '\0'));
            QCOMPARE(spelt(table.topics.at(0)), "t=0 0.01; x=1.25 1.5; u=-3.5 -3.125");
            VERIFY_CONTAINS(remarksOf(table), "The last line, 4, is cut off");
        }
        QCOMPARE(valuesOf(readBytes(intact + last), "", "u").back(), -3.875);
    }

    void readsUlogTypes() {
        UlogWriter log;
        log.format("esc_status:uint64_t timestamp;motor[2] esc;char[3] tag;bool on;int8_t a;uint8_t[3] _padding0;");
        log.format("motor:int16_t rpm;uint8_t[2] _padding0;double[2] v;");
        log.format("vehicle_b:int64_t big;uint16_t timestamp;");
        log.format("cpuload:uint64_t timestamp;");
        log.format("vehicle_circle:uint64_t timestamp;vehicle_circle inner;");
        const auto second = log.subscribe("esc_status", 1);
        const auto narrow = log.subscribe("vehicle_b");
        log.subscribe("esc_status");
        log.data(log.subscribe("cpuload"), std::uint64_t{1});
        log.data(log.subscribe("vehicle_circle"), std::uint64_t{1});
        const std::string row =
            UlogWriter::pack(second, std::uint64_t{7}, std::int16_t{-5}, std::uint16_t{}, 0.5, 1.5, std::int16_t{6},
                             std::uint16_t{}, 2.5, 3.5, std::array{'a', 'b', 'c'}, true, std::int8_t{-2});
        log.message('D', row);
        log.message('Z', "a type of the future");
        log.message('D', row + "pad");
        log.dropout(30);
        log.data(narrow, std::int64_t{-9}, std::uint16_t{65000});
        log.dropout(12);
        log.data(narrow, std::int64_t{9}, std::uint16_t{4});

        const LogTable table = readBytes(log.bytes(), "log.ULG");
        QCOMPARE(table.kind, LogKind::Ulog);
        QCOMPARE(table.topics.size(), 2U);
        QCOMPARE(table.topics[0].name, "esc_status.1");
        QCOMPARE(spelt(table.topics[0]), "timestamp=7 7; esc[0].rpm=-5 -5; esc[0].v[0]=0.5 0.5; esc[0].v[1]=1.5 1.5; "
                                         "esc[1].rpm=6 6; esc[1].v[0]=2.5 2.5; esc[1].v[1]=3.5 3.5; on=1 1; a=-2 -2");
        QCOMPARE(spelt(table.topics[1]), "big=-9 9; timestamp=65000 65540");
        VERIFY_CONTAINS(remarksOf(table), "lost 42 ms of data, in 2 dropouts");
    }

    void readsDataAppendedToAnUnfinishedMessage() {
        UlogWriter log;
        log.format("vehicle_a:uint64_t timestamp;");
        const auto id = log.subscribe("vehicle_a");
        log.data(id, std::uint64_t{1});
        log.data(id, std::uint64_t{2});
        log.bytes().resize(log.bytes().size() - 4);
        log.startAppendedData();
        log.data(id, std::uint64_t{3});
        QCOMPARE(spelt(readBytes(log.bytes(), "log.ulg").topics.at(0)), "timestamp=1 3");
    }

    void refusesUlog() {
        VERIFY_CONTAINS(refusal([] { readBytes("t,x\n0,1\n1,2\n2,3\n3,4\n", "log.ulg"); }), "header of a PX4 ULog");
        VERIFY_CONTAINS(refusal([] { readBytes(UlogWriter().bytes(), "log.ulg"); }), "has no data");
        for (const std::size_t byte : {0, 7}) {
            std::string bytes = CountingUlog().bytes;
            bytes[UlogWriter::incompatibleFlags + byte] = 2;
            VERIFY_CONTAINS(refusal([&] { readBytes(bytes, "log.ulg"); }), "newer ULog format");
        }
    }

    void namesWhatIsWrongWithAFormat() {
        const auto refusalOf = [](const std::string& field) {
            UlogWriter log;
            log.format("vehicle_a:uint64_t timestamp;" + field);
            log.format("ring:vehicle_a again;");
            log.format("wide:uint8_t[60000] cell;");
            log.format("twice:wide one;");
            log.format("thrice:twice one;");
            for (int depth = 0; depth < 40; ++depth) {
                log.format(std::format("n{}:n{} a;", depth, depth + 1));
            }
            log.data(log.subscribe("vehicle_a"), std::uint64_t{1});
            return refusal([&] { readBytes(log.bytes(), "log.ulg"); });
        };
        VERIFY_CONTAINS(refusalOf("ring x;"), "log.ulg: the format of vehicle_a, which is subscribed to at byte ");
        VERIFY_CONTAINS(refusalOf("ring x;"), "contains itself");
        VERIFY_CONTAINS(refusalOf("n0 x;"), "deeper than the limit of 16");
        VERIFY_CONTAINS(refusalOf("wide[60000] x;"), "claims more than the 65535 bytes");
        VERIFY_CONTAINS(refusalOf("thrice x;"), "the limit of 200000 fields");
        VERIFY_CONTAINS(refusalOf("float[4294967296] x;"), "malformed field");
        VERIFY_CONTAINS(refusalOf("flot x;"), "undefined type 'flot'");
        // Every byte of this looks like the start of a format.
        VERIFY_CONTAINS(refusal([] { readBytes(UlogWriter().bytes() + std::string(mebibyte, 'F'), "log.ulg"); }),
                        "formats pass the limit");
    }

    void keepsEveryWholeMessageOfACutUlog() {
        const CountingUlog log;
        for (std::size_t size = 16; size < log.ends[8]; ++size) {
            const auto read = [&] { return readBytes(log.bytes.substr(0, size), "log.ulg"); };
            const auto intact = std::ranges::upper_bound(log.ends, size) - log.ends.begin();
            if (intact == 0) {
                VERIFY_CONTAINS(refusal(read), "log.ulg");
                continue;
            }
            const LogTable table = read();
            QCOMPARE(std::ssize(valuesOf(table, "vehicle_a", "x")), intact);
            const std::size_t after = size - log.ends[intact - 1];
            QCOMPARE(remarksOf(table).contains("cut off"), after != 0 && after != 21);
        }
    }

    void recoversFromLostAndOverwrittenBytes() {
        const CountingUlog log;
        for (int trial = 0; trial < 500; ++trial) {
            Random random(3, "damage", trial);
            std::string noise(trial % 3 == 0 ? 0 : 30 + random.below(60), '\0');
            if (trial % 3 == 1) {
                std::ranges::generate(noise, [&] { return static_cast<char>(random.below(256)); });
            }
            // A loss of whole rows, 38 bytes each, leaves nothing to notice.
            const std::size_t lost = noise.empty() ? 22 + random.below(10) : noise.size();
            const std::size_t start = log.ends[30] + random.below(log.ends[70] - log.ends[30]);
            const LogTable table = readBytes(std::string(log.bytes).replace(start, lost, noise), "log.ulg");
            const auto& times = valuesOf(table, "vehicle_a", "timestamp");
            const auto& values = valuesOf(table, "vehicle_a", "x");
            QVERIFY(times.size() >= ulogRows - 5);
            QVERIFY(std::ranges::is_sorted(times));
            QVERIFY(std::ranges::equal(times, values, [](double time, double value) { return time == 2000 * value; }));
            VERIFY_CONTAINS(remarksOf(table), "is damaged");
        }
    }

    void readsRealLogs() {
        REQUIRE_REAL_DATA();
        for (const char* name : {"sample_log_small.ulg", "sample_px4_events.ulg"}) {
            const LogTable table = readLogTable(dataFolder() / "flight/px4" / name);
            QVERIFY(!remarksOf(table).contains("damaged") && !remarksOf(table).contains("cut off"));
            const auto& times = valuesOf(table, "vehicle_attitude", "timestamp");
            QVERIFY(times.size() > 100 && std::ranges::is_sorted(times));
            for (std::size_t row = 0; row < times.size(); ++row) {
                double norm = 0;
                for (const char* part : {"q[0]", "q[1]", "q[2]", "q[3]"}) {
                    norm += std::pow(valuesOf(table, "vehicle_attitude", part)[row], 2);
                }
                QVERIFY(std::abs(norm - 1) < 1e-4);
            }
        }
        const LogTable table = readLogTable(dataFolder() / "flight/trex550/trex550_flight.csv");
        QCOMPARE(table.topics.at(0).columns.size(), 13U);
        QCOMPARE(valuesOf(table, "", "lon").size(), 8590U);
        QCOMPARE(valuesOf(table, "", "lon").front(), 2.0105e-06);
    }
};

QTEST_GUILESS_MAIN(LogTableTest)
#include "log_table_test.moc"
