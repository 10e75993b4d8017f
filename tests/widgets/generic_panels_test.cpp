#include "core/io/file.h"
#include "tests/support/support.h"
#include "tests/support/walk_study.h"
#include "widgets/common/dashboard.h"
#include "widgets/common/evaluation_panel.h"
#include "widgets/common/plot.h"
#include "widgets/common/session.h"
#include "widgets/common/settings_form.h"

#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSemaphore>

using namespace kestrel;

namespace {

Project projectIn(const test::Scratch& scratch) {
    writeAtomically(scratch / "project.yaml", "format: 1\nstudy: walk\n");
    return loadProject(scratch / "", test::onlyWalkStudy());
}

void type(const QWidget& form, const QString& setting, const QString& text) {
    auto* line = form.findChild<QLineEdit*>(setting);
    line->selectAll();
    QTest::keyClicks(line, text);
    QTest::keyClick(line, Qt::Key_Return);
}

} // namespace

/// The panels that any study gets, on a study that they have never heard of.
class GenericPanelsTest : public QObject {
    Q_OBJECT

private slots:
    void theFormChecksSavesAndSteers() {
        const test::Scratch scratch;
        Session session(projectIn(scratch), {});
        SettingsForm form(session);
        form.show();
        const auto* note = form.findChild<QLabel*>("note");
        type(form, "walk.stride", "99");
        VERIFY_CONTAINS(note->text(), "from 0 to 10 m");
        type(form, "walk.color", "#0000ff");
        type(form, "steps", "8");
        QVERIFY(!note->isVisible());
        session.runner().train();
        QTRY_COMPARE(session.status().state, RunState::Finished);
        QCOMPARE(session.status().step, 8);
        QVERIFY(session.runner().model()->settings == loadProject(scratch / "", test::onlyWalkStudy()).settings);

        type(form, "steps", "9");
        QTRY_COMPARE(session.status().state, RunState::Idle);
        type(form, "seed", "4");
        VERIFY_CONTAINS(note->text(), "New Run");
    }

    void theDashboardFollowsTheRunAndExports() {
        const test::Scratch scratch;
        Session session(projectIn(scratch), {});
        Dashboard dashboard(session, Qt::Horizontal);
        dashboard.show();
        session.runner().train();
        const Plot& plot = *dashboard.findChild<Plot*>();
        QTRY_COMPARE(plot.pointCount(1), 20);
        double mean = 0;
        for (const MetricRow& row : session.runner().metrics(15)) {
            mean += row.values[0] / 5;
        }
        QCOMPARE(dashboard.findChild<QLabel*>("place")->text(), "Place " + QString::number(mean, 'f', 2));

        for (const auto& [name, start] : {std::pair("a.csv", "curve,\"Strides\",\"Place (m)\"\n\"raw\",1,"),
                                          {"a.png", "\x89PNG"},
                                          {"a.pdf", "%PDF"}}) {
            plot.exportTo(QString::fromStdString(scratch / name));
            QVERIFY2(readFile(scratch / name, mebibyte).starts_with(start), name);
        }
        session.newRun();
        QCOMPARE(plot.pointCount(1), 0);
    }

    void evaluationShowsTheStudysReport() {
        const test::Scratch scratch;
        Session session(projectIn(scratch), {});
        const EvaluationPanel panel(session);
        session.runner().train();
        QTRY_COMPARE(session.status().state, RunState::Finished);
        panel.findChild<QPushButton*>()->click();
        QTRY_COMPARE(panel.findChild<QPlainTextEdit*>()->toPlainText(), "walked  20\n");
    }

    void aJobDropsWhatWasReplacedOrCancelled() {
        Job job(nullptr);
        const auto gate = std::make_shared<QSemaphore>();
        QList<int> answers;
        const auto ask = [&](int number) {
            job.start([gate, number](const std::stop_token&) { return gate->tryAcquire(1, 60'000) ? number : -1; },
                      [&](int answer) { answers << answer; });
        };
        ask(1);
        job.cancel();
        ask(2);
        ask(3);
        gate->release(3);
        QTRY_COMPARE(answers, QList{3});
    }
};

QTEST_MAIN(GenericPanelsTest)
#include "generic_panels_test.moc"
