#include "core/navigation/arena/free_space.h"
#include "tests/support/support.h"

#include <numbers>

using namespace kestrel;
using namespace kestrel::navigation;

namespace {

constexpr double robotRadius = 0.0275;
constexpr double margin = 0.01;

Settings settingsWith(const QStringList& assignments) {
    static const std::vector<SettingSpec> specs = describeArena();
    Settings settings(specs);
    for (const QString& assignment : assignments) {
        settings.assign(assignment.toStdString());
    }
    return settings;
}

FreeSpace spaceOf(const QStringList& assignments) {
    return {arenaOf(settingsWith(assignments)), robotRadius, margin};
}

/// By the parity of the walls that a ray from the point crosses.
bool isInside(const std::vector<Wall>& walls, Point point) {
    return std::ranges::count_if(walls,
                                 [&](const Wall& wall) {
                                     const Point span = wall.to - wall.from;
                                     return (wall.from.y > point.y) != (wall.to.y > point.y) &&
                                            wall.from.x + span.x * (point.y - wall.from.y) / span.y > point.x;
                                 }) %
               2 ==
           1;
}

/// Around a thousand random starts, all of which must leave the robot this much room.
std::optional<Bounds> startsOf(const FreeSpace& space, double room) {
    Random random(1, "starts");
    Arena starts{.start = space.randomPose(random)};
    for (int start = 0; start < 1000; ++start) {
        starts.obstacles.push_back({space.randomPose(random).position, 0});
        if (space.arena().clearance(starts.obstacles.back().center) < robotRadius + room) {
            return std::nullopt;
        }
    }
    return starts.bounds();
}

} // namespace

class ArenaTest : public QObject {
    Q_OBJECT

private slots:
    void readsEachPartInPlaceOfThePresets() {
        const Settings settings =
            settingsWith({"arena.preset=open", "arena.walls=['0 0, 1 0, 1 1', '0,1,0,0']",
                          "arena.targets='Triangle: 0.5 0.02 0.2 0.3'", "arena.start=[0.1, 0.2, 90]"});
        const Arena arena = arenaOf(settings);
        QVERIFY(arena.walls == (std::vector<Wall>{{{0, 0}, {1, 0}}, {{1, 0}, {1, 1}}, {{0, 1}, {0, 0}}}));
        QVERIFY(arena.obstacles == presetArena("open").obstacles);
        QVERIFY(arena.targets == (std::vector<Target>{{Shape::Triangle, {0.5, 0.02}, 0.2, 0.3}}));
        QVERIFY(arena.start.position == (Point{0.1, 0.2}));
        QCOMPARE(arena.start.heading, std::numbers::pi / 2);
        QVERIFY((arena.baseOf(arena.targets[0]).from - Point{0.4, 0}).length() < 1e-12);
        QVERIFY(isDrawn(settings) && !isDrawn(settingsWith({"arena.preset=open"})));
    }

    void keepsAnyArenaInSettingsUnderAnyPreset() {
        for (const std::string& drawn : presetNames()) {
            for (const std::string& preset : presetNames()) {
                Settings settings = settingsWith({QString::fromStdString("arena.preset=" + preset)});
                for (const auto& [name, value] : settingsOf(presetArena(drawn))) {
                    settings.assign(name + "=" + toYaml(value));
                }
                QVERIFY(arenaOf(settings) == presetArena(drawn));
            }
        }
    }

    void refusesABadDrawing_data() {
        QTest::addColumn<QStringList>("assignments");
        QTest::addColumn<QString>("message");
        const auto row = [](const char* name, const QStringList& assignments, const char* message) {
            QTest::newRow(name) << assignments << message;
        };
        row("half a point", {"arena.walls=['0 0 1 0', '0 0 1']"},
            "arena.walls, entry 2 ('0 0 1'): expected two or more");
        row("millimetres", {"arena.walls=0 0 800 0"}, "coordinates in metres");
        row("a unit", {"arena.obstacles=0.1 0.1 3cm"}, "a number in place of '3cm'");
        row("not a number", {"arena.obstacles=0.1 nan 0.1"}, "a number in place of 'nan'");
        row("decimal commas", {"arena.walls=0 0 1 0 1 0,4 0 0,4 0 0"}, "'0,4' with a decimal point");
        row("no size", {"arena.obstacles=0.1 0.1 0"}, "sizes in metres");
        row("unknown shape", {"arena.targets=circle 0 0 0.1 0.1"}, "rectangle or triangle");
        row("no heading", {"arena.start=0.1 0.1"}, "x, y and heading");
        row("too many", {"arena.walls=" + QString("0 0 1 1 ").repeated(251)}, "more than 500");
        row("tiny", {"arena.walls=0 0 0.05 0 0.05 0.05 0 0.05 0 0", "arena.start=0.02 0.02 0"}, "has no room");
        row("buried", {"arena.obstacles=0.3 0.07 0.4"}, "has no room");
    }

    void refusesABadDrawing() {
        QFETCH(QStringList, assignments);
        QFETCH(QString, message);
        VERIFY_CONTAINS(test::refusal([&] { spaceOf(assignments); }), message);
    }

    void startsAllRoundTheLoopAndNeverOnItsIsland() {
        const FreeSpace space = spaceOf({});
        QVERIFY(space.fence().empty() && space.arena() == presetArena("loop"));
        const auto starts = startsOf(space, margin);
        QVERIFY(starts && starts->low.x < 0.05 && starts->high.x > 0.75 && starts->high.y > 0.45);
        Random random(2, "starts");
        for (int start = 0; start < 1000; ++start) {
            QVERIFY(isInside(space.arena().walls, space.randomPose(random).position));
        }
        QVERIFY(space.island() && (space.island()->x > 0.1 && space.island()->x < 0.7));
        QVERIFY(!spaceOf({"arena.preset=gantry"}).island());
    }

    void startsOnlyWhereTheRobotCanGet() {
        const auto furthest = [](const QString& gap) {
            return startsOf(spaceOf({"arena.walls=['0 0 1 0 1 0.4 0 0.4 0 0', '0.5 0.4 0.5 " + gap + "']"}), margin)
                .value()
                .high.x;
        };
        QVERIFY(furthest("0.05") < 0.5);
        QVERIFY(furthest("0.07") > 0.9);
    }

    void startsInTheLargestRegionOfOwnWalls() {
        const FreeSpace space = spaceOf({"arena.walls=['0.1 0.1 0.9 0.1 0.9 0.6 0.1 0.6 0.1 0.1', '0.4 0.1 0.4 0.6']"});
        const auto starts = startsOf(space, margin);
        QVERIFY(space.fence().empty() && starts && starts->low.x > 0.4 && starts->high.x < 0.9);
        QVERIFY(spaceOf({"arena.walls=0 0 1 0 1 1 0 1 0 0"}).arena().start == presetArena("loop").start);
    }

    void fencesInAnOpenDrawing() {
        for (const char* walls : {"arena.walls=none", "arena.walls=0 0.5 0 0 0.8 0 0.8 0.5"}) {
            const FreeSpace space = spaceOf({walls});
            QCOMPARE(space.fence().size(), 4U);
            const auto starts = startsOf(space, margin);
            QVERIFY(starts && starts->high.y - starts->low.y > 0.3);
            const std::vector<Wall> fence(space.fence().begin(), space.fence().end());
            QVERIFY(isInside(fence, starts->low) && isInside(fence, starts->high));
        }
    }

    void movesAStartThatDoesNotFitButNotThroughAWall() {
        const FreeSpace space = spaceOf({"arena.start=0.3 0.001 0"});
        const Point start = space.arena().start.position;
        QVERIFY(space.fence().empty() && start.y > robotRadius && start.y < robotRadius + 0.005);
    }

    void makesDoWithLessMarginInATightArena() {
        const auto starts =
            startsOf(spaceOf({"arena.walls=0 0 1 0 1 0.065 0 0.065 0 0", "arena.start=0.5 0.03 0"}), 1e-4);
        QVERIFY(starts && starts->low.y > 0 && starts->high.y < 0.065 && starts->high.x - starts->low.x > 0.9);
    }
};

QTEST_GUILESS_MAIN(ArenaTest)
#include "arena_test.moc"
