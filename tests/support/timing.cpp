#include "tests/support/timing.h"

#include "tests/support/program.h"

#include <QElapsedTimer>
#include <QTest>

#include <format>
#include <fstream>
#include <print>

namespace kestrel::test {

double memoryOf(qint64 process, const char* figure) {
    std::ifstream status(std::format("/proc/{}/status", process));
    for (std::string word; status >> word;) {
        if (double kibibytes = 0; word.starts_with(figure) && status >> kibibytes) {
            return kibibytes * 1024 / 1e9;
        }
    }
    return 0;
}

QJsonObject measureCommand(std::string_view what, const std::filesystem::path& folder, const QStringList& arguments) {
    QElapsedTimer timer;
    timer.start();
    Program program(folder, arguments + QStringList{"--json"});
    double peak = 0;
    while (!program.waitForFinished(5) && program.state() != QProcess::NotRunning) {
        peak = std::max(peak, memoryOf(program.processId(), "VmHWM"));
    }
    std::println("{:52} {:6} ms, peak memory {:.2f} GB", what, timer.elapsed(), peak);
    const Program::Result result = program.finish();
    return result.status == 0 ? result.json() : throw std::runtime_error(result.errors.toStdString());
}

void measureInWindow(std::string_view what, const std::function<void()>& start, const std::function<bool()>& done) {
    QElapsedTimer whole;
    QElapsedTimer sinceBeat;
    qint64 stall = 0;
    whole.start();
    sinceBeat.start();
    start();
    for (bool finished = false; !finished; stall = std::max(stall, sinceBeat.restart())) {
        finished = done();
        QTest::qWait(1);
    }
    std::println("{:52} {:6} ms, longest stall {} ms", what, whole.elapsed(), stall);
}

} // namespace kestrel::test
