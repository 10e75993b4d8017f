#include "core/engine/run_store.h"
#include "core/engine/statistics.h"
#include "core/grasp/study.h"
#include "tests/pictures/pictures.h"
#include "tests/pictures/studio.h"
#include "widgets/common/plot.h"
#include "widgets/common/theme.h"

#include <QLabel>
#include <QProcess>

namespace kestrel::pictures {

namespace {

QImage workbench() {
    Studio studio("grasp-blocks");
    studio.window().resize(1600, 940);
    studio.open(MainWindow::Start::Training);
    const auto& caption = studio.find<QLabel>("Scene", "caption");
    waitFor("a lifted target", [&] { return studio.session().status().step > 250 && caption.text().contains("✓"); });
    return studio.shootWindow();
}

QImage arms() {
    Studio studio("grasp-blocks");
    studio.train({"--set", "steps=100"});
    studio.open();
    const auto with = [&](const char* robot) {
        studio.replayGrasp(robot);
        return Studio::shoot(studio.panel("Scene"), {450, 370});
    };
    return sideBySide({with("UR5e"), with("Panda")});
}

QImage rewound() {
    Studio studio("grasp-blocks");
    studio.train({"--set", "steps=200", "--set", "guidance.imitation=0"});
    studio.open();
    studio.session().rewind(40);
    waitFor("the past", [&] { return studio.session().rewound(); });
    studio.replayGrasp("UR5e");
    QTest::qWait(3000);
    return studio.shootWindow();
}

QImage runs() {
    Studio studio("khepera-maze");
    Paths folders;
    for (const char* setting : {"evolution.population=12", "evolution.population=60"}) {
        for (const char* seed : {"1", "2", "3"}) {
            folders.push_back(studio.train({"--seed", seed, "--set", setting, "--set", "steps=30"}));
        }
    }
    studio.open();
    for (const char* title : {"Network", "Robot"}) {
        studio.panel(title).parentWidget()->close();
    }
    studio.panel("Runs").setFixedWidth(760);
    studio.session().setCompared(folders);
    QTest::qWait(5000);
    return studio.shootWindow();
}

QImage drawn(Plot& plot, QSize size) {
    applyTheme(Theme::Light);
    plot.show();
    plot.redraw();
    return Studio::shoot(plot, size);
}

QImage densenetCurves() {
    Studio studio("grasp-densenet");
    const std::vector<MetricRow> rows = RunReader(studio.train(), std::array{&grasp::study()}).metrics();
    const auto add = [&](Plot& plot, const QString& label, const std::string& name, int window) {
        const std::vector<MetricSpec>& metrics = grasp::study().metrics;
        const auto metric = std::ranges::find(metrics, name, &MetricSpec::name);
        const int curve = plot.addCurve(label, seriesColor(plot.curveCount()), Plot::Style::Line);
        MovingMean mean(window);
        for (const MetricRow& row : rows) {
            plot.append(curve, static_cast<double>(row.step),
                        mean.add(row.values.at(metric - metrics.begin())) * (metric->fraction ? 100 : 1));
        }
    };
    Plot success("Attempts", "Success (%)");
    add(success, "Training, last 50", "success", 50);
    add(success, "Validation", "validation", 1);
    Plot loss("Attempts", "Loss (nats)");
    add(loss, "Last 50", "loss", 50);
    return sideBySide({drawn(success, {450, 320}), drawn(loss, {450, 320})});
}

/// From the table that the benchmark prints: variant, attempts, three seeds and their mean.
QImage ablation() {
    QProcess benchmark;
    benchmark.start(QCoreApplication::applicationDirPath() + "/ablation_bench", QStringList());
    if (!benchmark.waitForFinished(-1) || benchmark.exitStatus() != QProcess::NormalExit || benchmark.exitCode() != 0) {
        throw std::runtime_error("The ablation benchmark failed: " + benchmark.readAllStandardError().toStdString());
    }
    Plot plot("Attempts", "Success on unseen scenes (%)");
    QHash<QString, int> curves;
    for (const QString& line : QString(benchmark.readAllStandardOutput()).split('\n').mid(1)) {
        // The figures beside the picture come from the same run.
        qInfo().noquote() << line;
        if (const QStringList cells = line.split('\t'); cells.size() > 2) {
            if (!curves.contains(cells[0])) {
                curves[cells[0]] = plot.addCurve(cells[0], seriesColor(plot.curveCount()), Plot::Style::Line);
            }
            plot.append(curves[cells[0]], cells[1].toDouble(), 100 * cells.back().toDouble());
        }
    }
    return drawn(plot, {900, 360});
}

} // namespace

std::vector<Picture> manualPictures() {
    return {{"docs/workbench.png", workbench},
            {"docs/arms.png", arms},
            {"docs/rewind.png", rewound},
            {"docs/runs.png", runs},
            {"docs/grasp-densenet.png", densenetCurves},
            {"docs/ablation.png", ablation}};
}

} // namespace kestrel::pictures
