#include "core/io/file.h"
#include "core/vision/export_cpp.h"
#include "core/vision/labels/drawn_field.h"
#include "tests/support/support.h"
#include "tests/vision/detector/fixtures.h"

#include <QProcess>

using namespace kestrel;
using namespace kestrel::detector;
using namespace std::string_literals;

namespace {

/// Prints the classes' names, and then what test::exactly would for each frame on standard input.
constexpr std::string_view mainUnit = R"(
#include "detector.h"
#include "detector.h"
#include <cstring>
#include <iostream>
using namespace kestrel::detector;
const Model& modelOfOtherUnit();
int main() {
    for (const ClassModel& model : trainedModel().classes) {
        std::cout << model.name << '\n';
    }
    Pipeline pipeline;
    Frame frame;
    for (int format = 0; std::cin >> format >> frame.width >> frame.height >> frame.stride;) {
        std::vector<char> bytes(frame.stride * frame.height);
        std::cin.ignore().read(bytes.data(), bytes.size());
        frame.data = reinterpret_cast<const std::uint8_t*>(bytes.data());
        frame.format = static_cast<PixelFormat>(format);
        for (const auto& [classIndex, box, score] : pipeline.detect(modelOfOtherUnit(), frame)) {
            std::cout << classIndex;
            for (const float value : {box.x, box.y, box.width, box.height, score}) {
                std::uint32_t bits = 0;
                std::memcpy(&bits, &value, sizeof bits);
                std::cout << ' ' << bits;
            }
            std::cout << '\n';
        }
    }
    return &modelOfOtherUnit() == &trainedModel() ? 0 : 1;
}
)";

constexpr std::string_view otherUnit = R"(
#include "detector.h"
const kestrel::detector::Model& modelOfOtherUnit() { return kestrel::detector::trainedModel(); }
)";

/// Its output and its errors, and a remark if it failed.
std::string outputOf(const std::filesystem::path& program, const QStringList& arguments,
                     const std::filesystem::path& folder, const std::string& input = "") {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setWorkingDirectory(QString::fromStdString(folder));
    process.start(QString::fromStdString(program), arguments);
    process.write(QByteArray::fromStdString(input));
    process.closeWriteChannel();
    const bool succeeded =
        process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit && process.exitCode() == 0;
    return process.readAll().toStdString() + (succeeded ? "" : "(failed)");
}

} // namespace

class ExportCppTest : public QObject {
    Q_OBJECT

private slots:
    void compilesAndDetectsTheSameInEveryFormat() {
        vision::Recognizer recognizer = test::arbitraryRecognizer();
        const std::string hostile = "*/ \"); )\" ?\?/\n#error é\xFF\0"s + "7 {} %s \\";
        recognizer.model.classes[1].name = hostile;
        recognizer.notes[0][0].sentence = hostile;
        recognizer.model.classes.push_back({.name = "", .table = test::warmColors()});
        std::vector<Rule>& rules = recognizer.model.classes[0].rules;
        rules.push_back(
            {rules[0].condition, std::numeric_limits<float>::denorm_min(), std::numeric_limits<float>::infinity(), 3});

        const test::Scratch scratch;
        writeAtomically(scratch / "detector.h", vision::exportCpp(recognizer));
        writeAtomically(scratch / "main.cpp", mainUnit);
        writeAtomically(scratch / "other.cpp", otherUnit);
        const std::string complaints = outputOf(
            KESTREL_COMPILER,
            {"-std=c++17", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "main.cpp", "other.cpp", "-o", "robot"},
            scratch / ".");
        QVERIFY2(complaints.empty(), complaints.c_str());

        std::string input;
        std::string expected;
        for (const ClassModel& model : recognizer.model.classes) {
            expected += model.name + '\n';
        }
        std::set<std::size_t> classesFound;
        for (std::uint64_t index = 0; index < 8; ++index) {
            const cv::Mat3b image = vision::drawField(Random(1, "export", index)).image;
            for (const PixelFormat format : {PixelFormat::Rgb, PixelFormat::Bgr, PixelFormat::Yuyv}) {
                const test::PackedFrame packed(image, format, static_cast<int>(index));
                const Frame& frame = packed.frame();
                input +=
                    std::format("{} {} {} {}\n", static_cast<int>(format), frame.width, frame.height, frame.stride);
                input.append(frame.data, frame.data + frame.height * frame.stride);
                const std::vector<Detection> detections = Pipeline().detect(recognizer.model, frame);
                expected += test::exactly(detections);
                for (const Detection& detection : detections) {
                    classesFound.insert(detection.classIndex);
                }
            }
        }
        QCOMPARE(classesFound.size(), 4U);
        QCOMPARE(outputOf(scratch / "robot", {}, scratch / ".", input), expected);
    }

    void statesItsLicenceAndItsRules() {
        const vision::Recognizer recognizer = test::arbitraryRecognizer();
        const std::string code = vision::exportCpp(recognizer);
        QCOMPARE_LT(code.find("under terms of your choice"), code.find('#'));
        QVERIFY(!code.contains("#include \""));
        for (const vision::RuleNote& note : recognizer.notes.back()) {
            QVERIFY2(code.contains('"' + note.sentence + '"'), note.sentence.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(ExportCppTest)
#include "export_cpp_test.moc"
