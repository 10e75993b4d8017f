#include "core/io/archive.h"
#include "core/io/file.h"
#include "core/io/image_file.h"
#include "core/io/module.h"
#include "core/io/number_table.h"
#include "core/io/yaml_file.h"
#include "tests/support/support.h"

#include <opencv2/imgcodecs.hpp>

#include <future>

using namespace kestrel;
using test::refusal;

class IoTest : public QObject {
    Q_OBJECT

private slots:
    void replacesFilesWithoutLeftovers() {
        const test::Scratch scratch;
        writeAtomically(scratch / "file", "old");
        writeAtomically(scratch / "file", "new");
        QCOMPARE(readFile(scratch / "file", 10), "new");
        QCOMPARE(std::distance(std::filesystem::directory_iterator(scratch / ""), {}), 1);
    }

    void aMissingModuleIsNamed() {
        try {
            loadModule("absent");
            QFAIL("It was loaded");
        } catch (const std::runtime_error& error) {
            VERIFY_CONTAINS(QString::fromUtf8(error.what()), "lib/libkestrel_absent.so");
        }
    }

    void writersOfOneFileDoNotMix() {
        const test::Scratch scratch;
        const auto write = [&](char letter) {
            for (int i = 0; i < 20; ++i) {
                writeAtomically(scratch / "file", std::string(100'000, letter));
            }
        };
        auto other = std::async(std::launch::async, write, 'a');
        write('b');
        other.get();
        const std::string text = readFile(scratch / "file", mebibyte);
        QCOMPARE(std::ranges::count(text, text.front()), 100'000);
    }

    void refusesImagesThatClaimMoreThanTheyHold() {
        const test::Scratch scratch;
        writeAtomically(scratch / "vast.ppm", "P6\n30000 30000\n255\n123");
        VERIFY_CONTAINS(refusal([&] { readImage(scratch / "vast.ppm", cv::IMREAD_COLOR); }), "40 million pixels");
        cv::Mat3b noise(64, 64);
        cv::randu(noise, 0, 255);
        for (const char* extension : {".jpg", ".png", ".tiff"}) {
            std::vector<unsigned char> bytes;
            cv::imencode(extension, noise, bytes);
            writeAtomically(scratch / "cut", std::string(bytes.begin(), bytes.end() - std::ssize(bytes) / 3));
            VERIFY_CONTAINS(refusal([&] { readImage(scratch / "cut", cv::IMREAD_COLOR); }), "not a whole image");
        }
    }

    void namesFilesThatCannotBeRead() {
        const test::Scratch scratch;
        VERIFY_CONTAINS(refusal([&] { readFile(scratch / "absent", 10); }), "absent: cannot be read");
        writeAtomically(scratch / "large", std::string(mebibyte + 1, 'x'));
        VERIFY_CONTAINS(refusal([&] { readFile(scratch / "large", mebibyte); }), "limit of 1 MiB");
    }

    void archivesNoticeEveryFlippedByteAndEveryCut() {
        const test::Scratch scratch;
        const Format format{"sample"};
        ArchiveWriter out;
        out.put(2.5);
        out.putBytes("text");
        writeArchive(scratch / "archive", format, std::move(out).take());
        const std::string payload = readArchive(scratch / "archive", format);
        ArchiveReader in(payload, "archive");
        QCOMPARE(in.get<double>(), 2.5);
        QCOMPARE(in.getBytes(), "text");
        VERIFY_CONTAINS(refusal([&] { in.get<int>(); }), "damaged");

        const std::string whole = readFile(scratch / "archive", mebibyte);
        for (std::size_t i = 0; i < whole.size(); ++i) {
            std::string flipped = whole;
            flipped[i] = static_cast<char>(~flipped[i]);
            for (const std::string& damaged : {flipped, whole.substr(0, i)}) {
                writeAtomically(scratch / "damaged", damaged);
                QVERIFY_THROWS_EXCEPTION(InputError, readArchive(scratch / "damaged", format));
            }
        }
    }

    void refusesANewerFormatByName() {
        const test::Scratch scratch;
        writeArchive(scratch / "archive", {"sample", 2}, "");
        VERIFY_CONTAINS(refusal([&] { readArchive(scratch / "archive", {"sample", 1}); }), "has sample format 2");
    }

    void refusesYamlThatMultiplies() {
        std::string text = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1, 1]\n";
        for (int level = 1; level < 12; ++level) {
            text += QString("a%1: &a%1 [" + QString("*a%2, ").repeated(9) + "*a%2]\n")
                        .arg(level)
                        .arg(level - 1)
                        .toStdString();
        }
        VERIFY_CONTAINS(refusal([&] { parseYaml(text, "file"); }), "past the limit");
        text = "long: &long " + std::string(100'000, 'x') + "\nmany: [" +
               QString("*long, ").repeated(50).toStdString() + "]";
        VERIFY_CONTAINS(refusal([&] { parseYaml(text, "file"); }), "past the limit");
        VERIFY_CONTAINS(refusal([] { parseYaml("a: &a [*a]", "file"); }), "past the limit");
        VERIFY_CONTAINS(refusal([] { parseYaml(std::string(10'000, '['), "file"); }), "past the limit");
        VERIFY_CONTAINS(refusal([] { parseYaml("a: 1\n---\n,b", "file"); }), "line 3: has a stray character");
        VERIFY_CONTAINS(refusal([] { parseYaml("a: 1\nb: 2\na: 3\n", "file"); }), "line 3: 'a' is given twice");
    }

    void readsNumbersAsPeopleSaveThem_data() {
        QTest::addColumn<QString>("text");
        QTest::newRow("spaces") << "1.5 0 2\n0 -3 4e1\n";
        QTest::newRow("tabs, CRLF") << "1.5\t0\t2\t\r\n\r\n0\t-3\t40\r\n";
        QTest::newRow("commas") << "1.5,0,2\n0,-3,40";
        QTest::newRow("commas and spaces") << "1.5, 0, 2,\n0, -3, +40";
        QTest::newRow("decimal commas") << "1,5;0;2\n0;-3,0;40";
        QTest::newRow("quoted decimal commas") << "\"1,5\",\"0\",\"2\"\n\"0\",\"-3\",\"40\"";
        QTest::newRow("title and comment") << "Camera 1 of 2\n# x y z\n1.5 0 2 # first\n;;\n0 -3 40\n";
        QTest::newRow("NumPy") << "[[ 1.5  0.   2. ]\n [ 0.  -3.  40. ]]";
        QTest::newRow("MATLAB") << "K = [1.5,0,2; 0,-3,40];";
    }
    void readsNumbersAsPeopleSaveThem() {
        QFETCH(QString, text);
        QCOMPARE(parseNumberTable(text.toStdString(), "file"), (std::vector<double>{1.5, 0, 2, 0, -3, 40}));
    }

    void namesTheLineOfABadNumber() {
        VERIFY_CONTAINS(refusal([] { parseNumberTable("1 2\n\n3 x4\n", "file"); }), "file, line 3: 'x4'");
    }
};

QTEST_APPLESS_MAIN(IoTest)
#include "io_test.moc"
