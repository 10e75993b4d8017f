// What a policy that was trained with the free gripper loses on each arm, on the same unseen scenes, through the
// command line. Without arguments it trains one; `arms_bench RUN [SCENES]` takes that run instead.

#include "tests/support/program.h"
#include "tests/support/support.h"

#include <QElapsedTimer>
#include <QFileInfo>

#include <print>

using namespace kestrel::test;

int main(int argc, char** argv) try {
    const QCoreApplication application(argc, argv);
    const Scratch scratch;
    const auto kestrel = [&](const QStringList& arguments) { return resultOf(scratch / "", arguments); };
    const QStringList given = QCoreApplication::arguments();
    const QString run = given.size() > 1 ? QFileInfo(given[1]).absoluteFilePath()
                                         : kestrel({"train", "grasp-blocks", "--out", "run"})["run"].toString();
    const QString scenes = given.value(2, "1000");

    std::vector<std::pair<std::string, QStringList>> arms{
        {"free gripper", {}}, {"UR5e", {"arm.model=ur5e"}}, {"Panda", {"arm.model=panda"}}};
    if (!dataFolder().empty()) {
        const QString robots = QString::fromStdString(std::filesystem::absolute(dataFolder()) / "robots");
        const QString ur5e = "arm.file=" + robots + "/ur5e/ur5e.xml";
        arms.push_back({"ur5e.xml with the built-in gripper", {ur5e}});
        arms.push_back({"ur5e.xml with 2f85.xml", {ur5e, "arm.gripper_file=" + robots + "/robotiq-2f85/2f85.xml"}});
        arms.push_back({"panda.xml with its own hand", {"arm.file=" + robots + "/panda/panda.xml"}});
    }
    std::optional<double> free;
    for (const auto& [name, settings] : arms) {
        QStringList arguments{"eval", run, "--set", "eval.scenes=" + scenes};
        for (const QString& setting : settings) {
            arguments << "--set" << setting;
        }
        QElapsedTimer timer;
        timer.start();
        const double percent = 100 * kestrel(arguments)["success_rate"].toDouble();
        free = free.value_or(percent);
        std::println("{}: {:.1f}% of {} unseen scenes, {:+.1f} points; evaluated in {:.0f} s", name, percent,
                     scenes.toStdString(), percent - *free, static_cast<double>(timer.elapsed()) / 1e3);
    }
} catch (const std::exception& error) {
    qFatal("%s", error.what());
}
