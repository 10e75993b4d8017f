#include "core/io/file.h"
#include "tests/support/support.h"
#include "widgets/common/heat_map.h"
#include "widgets/common/plot.h"

#include <QSignalSpy>

#include <algorithm>
#include <cmath>
#include <random>

using namespace kestrel;

namespace {

/// A flat line from 0 to 100, with one spike, in a window of its own.
void showSpike(Plot& plot, std::size_t count) {
    std::vector<double> y(count, 0.0);
    y[count / 4] = 1;
    plot.setScaling(Plot::Scaling::Timeline);
    plot.setData(plot.addCurve("<b>spike", Qt::red, Plot::Style::Line),
                 {0, 100 / static_cast<double>(count - 1), std::move(y)});
    plot.redraw();
    plot.resize(600, 300);
    plot.show();
    QVERIFY(QTest::qWaitForWindowExposed(&plot));
}

void drag(Plot& plot, double from, double to, Qt::MouseButton button = Qt::LeftButton) {
    const QPoint end = plot.pixelOf({to, 0.5}).toPoint();
    QTest::mousePress(&plot, button, {}, plot.pixelOf({from, 0.5}).toPoint());
    QTest::mouseMove(&plot, end);
    QTest::mouseRelease(&plot, button, {}, end);
}

bool reddishNear(Plot& plot, QPointF point) {
    const QImage image = plot.grab().toImage();
    return std::ranges::any_of(std::array{-2, -1, 0, 1, 2}, [&](int shift) {
        const QColor color = image.pixelColor(plot.pixelOf(point).toPoint() + QPoint(shift, 0));
        return color.red() > color.blue() + 30;
    });
}

} // namespace

class PlotTest : public QObject {
    Q_OBJECT

private slots:
    void outlinesKeepTheExtremesOfAnyWindow() {
        std::seed_seq seed{1};
        std::mt19937 random(seed);
        std::uniform_real_distribution<double> uniform(-1, 1);
        Series series;
        for (int i = 0; i < 5000; ++i) {
            series.append(i, i % 700 < 90 ? std::nan("") : uniform(random) * i);
        }
        for (int trial = 0; trial < 300; ++trial) {
            const double middle = 2500 + 2600 * uniform(random);
            const double half = 3000 * std::pow(uniform(random), 4);
            const Extent window{middle - half, middle + half};
            Extent wanted;
            Extent drawn;
            const auto take = [&](Extent& extent, QPointF point) {
                extent.add(point.x() >= window.low && point.x() <= window.high ? point.y() : std::nan(""));
            };
            for (std::size_t i = 0; i < series.size(); ++i) {
                take(wanted, series[i]);
            }
            const auto outline = series.outline(window, 40);
            for (const QPointF& point : outline) {
                take(drawn, point);
            }
            QVERIFY(series.extent(window) == wanted);
            QVERIFY(drawn == wanted);
            QVERIFY(outline.size() <= 82);
            QVERIFY(std::ranges::is_sorted(outline, {}, &QPointF::x));
        }
    }

    void oneSampleInAMillionIsDrawnAndAllAreExported() {
        Plot plot("Time", "Height");
        showSpike(plot, 1'000'001);
        QTRY_VERIFY(reddishNear(plot, {25, 0.8}));
        QVERIFY(!reddishNear(plot, {50, 0.8}));
        plot.setXRange({60, 61});
        const test::Scratch scratch;
        plot.exportTo(QString::fromStdString(scratch / "all.csv"));
        QCOMPARE(std::ranges::count(readFile(scratch / "all.csv", 100 * mebibyte), '\n'), 1'000'002);
    }

    void bandsBarsAndSpansAreShaded() {
        Plot plot("Time", "Height");
        showSpike(plot, 101);
        plot.setBand(plot.addCurve("band", Qt::red, Plot::Style::Band), {40, 10, {0.4, 0.4}}, {40, 10, {0.6, 0.6}});
        plot.setData(plot.addCurve("bars", Qt::red, Plot::Style::Bars), {60, 10, {0.3, 0.9}});
        plot.setSpans({{85, 95, QColor(255, 0, 0, 80)}});
        plot.redraw();
        for (const QPointF shaded : {QPointF(45, 0.5), {60, 0.2}, {70, 0.8}, {90, 0.5}}) {
            QTRY_VERIFY(reddishNear(plot, shaded));
        }
        for (const QPointF clear : {QPointF(45, 0.7), {45, 0.3}, {60, 0.4}, {80, 0.5}}) {
            QVERIFY(!reddishNear(plot, clear));
        }
    }

    void dragsPanLinkedPlotsMoveTheCursorAndSelect() {
        Plot follower("Time", "Other");
        Plot plot("Time", "Height");
        Plot::linkX({&plot, &follower});
        showSpike(plot, 101);
        QTRY_VERIFY(reddishNear(plot, {25, 0.9}));
        const auto near = [](double value, double wanted) { return std::abs(value - wanted) < 0.5; };
        drag(plot, 50, 40);
        QVERIFY(near(plot.xRange().low, 10) && near(plot.xRange().high, 110));
        QVERIFY(follower.xRange() == plot.xRange());
        QTest::mouseDClick(&plot, Qt::LeftButton);
        QVERIFY(plot.xRange() == (Extent{0, 100}));
        QVERIFY(follower.xRange() == (Extent{0, 1}));

        const QSignalSpy moves(&plot, &Plot::cursorMoved);
        plot.setTimeCursor(30);
        drag(plot, 30, 70);
        QVERIFY(near(moves.back()[0].toDouble(), 70));
        QVERIFY(plot.xRange() == (Extent{0, 100}));

        const QSignalSpy spans(&plot, &Plot::spanDragged);
        plot.setDrag(Plot::Drag::Span);
        drag(plot, 80, 50);
        QCOMPARE(spans.size(), 1);
        QVERIFY(near(spans[0][0].toDouble(), 50) && near(spans[0][1].toDouble(), 80));
        drag(plot, 50, 60, Qt::MiddleButton);
        QVERIFY(near(plot.xRange().low, -10));
    }

    void aHeatMapShowsSignsTakesClicksAndExports() {
        HeatMap map;
        map.setTable({.rows = {"a", "b, \"c\""},
                      .columns = {"x", "y"},
                      .blankTitle = "zero",
                      .cells = {{1, 1}, {-2, -1}, {0, 0, HeatMap::Mark::Blank}, {4, 0.5, HeatMap::Mark::Framed}}});
        map.resize(400, 300);
        map.show();
        const auto colorIn = [&](QPoint cell) {
            return map.grab().toImage().pixelColor(map.placeOf(cell).topLeft().toPoint() + QPoint(9, 9));
        };
        QVERIFY(colorIn({0, 0}).red() > colorIn({0, 0}).blue() + 80);
        QVERIFY(colorIn({1, 0}).blue() > colorIn({1, 0}).red() + 80);
        QCOMPARE(colorIn({0, 1}), map.palette().base().color());

        QTest::mouseClick(&map, Qt::LeftButton, {}, map.placeOf({1, 0}).center().toPoint());
        QCOMPARE(map.chosen(), QPoint(1, 0));
        QTest::keyClick(&map, Qt::Key_Down);
        QTest::keyClick(&map, Qt::Key_Right);
        QCOMPARE(map.chosen(), QPoint(1, 1));

        const test::Scratch scratch;
        for (const auto& [name, part] :
             {std::pair("a.csv", "\n\"b, \"\"c\"\"\",\"x\",0,0,\"zero\"\n"), {"a.png", "\x89PNG"}, {"a.pdf", "%PDF"}}) {
            map.exportTo(QString::fromStdString(scratch / name));
            QVERIFY2(readFile(scratch / name, mebibyte).contains(part), name);
        }
    }
};

QTEST_MAIN(PlotTest)
#include "plot_test.moc"
