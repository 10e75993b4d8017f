#include "core/flight/log/attitude.h"
#include "core/flight/sim/course_builder.h"
#include "core/flight/sim/path_error.h"
#include "core/flight/sim/r50_pilot.h"
#include "tests/support/support.h"

#include <format>
#include <ranges>

using namespace kestrel;
using namespace kestrel::flight;

namespace {

constexpr double period = 0.02;

std::vector<Course> coursesWith(std::initializer_list<std::string_view> assignments) {
    static const std::vector<SettingSpec> specs = describeCourseSettings();
    Settings settings(specs);
    for (const std::string_view assignment : assignments) {
        settings.assign(assignment);
    }
    return coursesOf(settings, period);
}

State stateAt(const SetPoint& point, const Eigen::Vector3d& offset = Eigen::Vector3d::Zero(), double turn = 0) {
    return {.position = point.position + offset, .attitude = fromEuler({0.05, 0, point.heading + turn})};
}

/// Where the course is at rest, as north, east, up and degrees.
QStringList stopsOf(const Course& course) {
    QStringList stops;
    for (const SetPoint& point : course.points) {
        if (point.velocity.isZero() && point.turnRate == 0) {
            stops << QString::fromStdString(
                std::format("{} {} {} {}", std::lround(point.position.x()), std::lround(point.position.y()),
                            std::lround(-point.position.z()), std::lround(point.heading / degree)));
        }
    }
    return stops;
}

void verifySmooth(const Course& course, const Pace& pace) {
    constexpr double slack = 1 + 1e-6;
    for (const auto& [from, to] : course.points | std::views::pairwise) {
        QVERIFY(to.velocity.norm() <= slack * pace.speed);
        QVERIFY(std::abs(to.turnRate) <= slack * pace.turnRate);
        QVERIFY(std::abs(to.velocity.norm() - from.velocity.norm()) <= slack * pace.acceleration * period);
        QVERIFY((to.velocity - from.velocity).norm() <= 1.5 * pace.acceleration * period);
        QVERIFY(std::abs(to.turnRate - from.turnRate) <= slack * pace.acceleration * 45 * degree * period);
        const double tolerance = pace.acceleration * period * period / 3;
        QVERIFY((to.position - from.position - (from.velocity + to.velocity) * period / 2).norm() < tolerance);
        QVERIFY(std::abs(to.heading - from.heading - (from.turnRate + to.turnRate) * period / 2) < tolerance);
        QVERIFY(to.position != from.position || to.heading != from.heading);
    }
    QVERIFY(course.points.back().velocity.isZero() && course.points.back().turnRate == 0);
}

/// A flight that is exactly on the course has no error, and finishes only near the end.
void verifyJudgedInOrder(const Course& course) {
    std::size_t progress = 0;
    PathError error;
    for (std::size_t step = 0; step < course.points.size(); ++step) {
        error = distanceFrom(course, stateAt(course.points[step]), progress);
        QCOMPARE(progress, step);
        QVERIFY(error.distance < 1e-6 && std::abs(error.heading) < 1e-6);
        QVERIFY(!error.finished || step + 200 > course.points.size());
    }
    QVERIFY(error.finished);
}

} // namespace

class CourseTest : public QObject {
    Q_OBJECT

private slots:
    void theManeuversHaveTheirShapes() {
        const std::vector<Course> courses = coursesWith({});
        QCOMPARE(courses.size(), 3U);
        QCOMPARE(stopsOf(courses[0]).join(", "),
                 "0 0 0 0, 0 5 0 0, 0 5 0 180, 0 0 5 180, 0 -5 0 180, 0 -5 0 360, 0 0 0 360");
        QCOMPARE(stopsOf(courses[1]).join(", "), "0 0 0 0, 0 0 0 360");
        QCOMPARE(stopsOf(courses[2]).join(", "), "0 0 0 0, 0 5 0 0, 0 5 5 0, 0 5 5 360, 0 5 10 360, 0 -5 10 360, "
                                                 "0 -5 5 360, 0 -5 5 0, 0 -5 0 0, 0 0 0 0");
        for (const SetPoint& point : courses[1].points) {
            const Eigen::Vector3d nose = fromEuler({0, 0, point.heading}) * Eigen::Vector3d::UnitX();
            QVERIFY((point.position + 5 * nose).isApprox(Eigen::Vector3d(5, 0, 0)));
        }
        QVERIFY(std::abs(courses[1].at(500).velocity.norm() - 1.5) < 0.01);
        QCOMPARE(courses[1].at(1'000'000).heading, 360 * degree);
    }

    void anyCourseIsSmoothAndJudgedInOrder() {
        Random random(1, "courses");
        for (int trial = 0; trial < 20; ++trial) {
            const Pace pace{random.uniform(0.5, 5), random.uniform(20, 180) * degree, random.uniform(0.3, 4)};
            Names waypoints;
            for (int i = 0; i < 4; ++i) {
                const double size = random.chance(0.3) ? 0.1 : 8;
                waypoints.push_back(std::format("{} {} {} {}", size * random.normal(), size * random.normal(),
                                                size * random.normal(), 200 * random.normal()));
            }
            for (const Course& course : coursesWith({"course.maneuvers=[triangle, circle, rectangle, waypoints]",
                                                     "course.waypoints=" + toYaml(waypoints),
                                                     std::format("course.side={}", random.uniform(2, 20)),
                                                     std::format("course.radius={}", random.uniform(1, 10)),
                                                     std::format("course.speed={}", pace.speed),
                                                     std::format("course.turn_rate={}", pace.turnRate / degree),
                                                     std::format("course.acceleration={}", pace.acceleration)})) {
                verifySmooth(course, pace);
                verifyJudgedInOrder(course);
            }
        }
    }

    void waypointsReplaceOnlyTheDefaultManeuvers() {
        const char* waypoints = R"(course.waypoints=[0 0 0 0, "4, -2, +3, 90°", 4  -2 3 90, 4 -2 3 -270])";
        const std::vector<Course> own = coursesWith({waypoints});
        QCOMPARE(own.size(), 1U);
        QCOMPARE(own[0].name, "waypoints");
        QCOMPARE(stopsOf(own[0]).join(", "), "0 0 0 0, 4 -2 3 90, 4 -2 3 -270");
        QCOMPARE(coursesWith({waypoints, "course.maneuvers=Circle"}).at(0).name, "circle");
    }

    void badCoursesAreRefused_data() {
        QTest::addColumn<QString>("assignment");
        QTest::addColumn<QString>("message");
        QTest::newRow("unknown") << "course.maneuvers=loop" << "not 'loop'";
        QTest::newRow("twice") << "course.maneuvers=[circle, circle]" << "'circle' twice";
        QTest::newRow("none") << "course.maneuvers=[]" << "is empty";
        QTest::newRow("no waypoints") << "course.maneuvers=waypoints" << "must hold a waypoint";
        QTest::newRow("only the start") << "course.waypoints=0 0 0 0" << "must hold a waypoint";
        QTest::newRow("short") << "course.waypoints=[1 0 0 0, 1 2 3]" << "waypoint 2 ('1 2 3')";
        QTest::newRow("one list") << "course.waypoints=[1, 2, 3, 4]" << "as one text";
        QTest::newRow("decimal comma") << "course.waypoints=1,5 0 0 0" << "'1,5' must be a number";
        QTest::newRow("nan") << "course.waypoints=1 0 0 nan" << "'nan' must be a number";
        QTest::newRow("far") << "course.waypoints=1e9 0 0 0" << "from -1000 to 1000";
        QTest::newRow("endless") << "course.waypoints=[999 0 0 0, -999 0 0 0]" << "more than 1800 s";
    }

    void badCoursesAreRefused() {
        QFETCH(QString, assignment);
        QFETCH(QString, message);
        VERIFY_CONTAINS(test::refusal([&] { coursesWith({assignment.toStdString()}); }), message);
    }

    void anOffsetAcrossTheCourseIsTheDistance() {
        for (const Course& course : coursesWith({})) {
            const Eigen::Vector3d across = 0.2 * Eigen::Vector3d::Unit(course.name == "circle" ? 2 : 0);
            std::size_t progress = 0;
            PathError error;
            for (const SetPoint& point : course.points) {
                error = distanceFrom(course, stateAt(point, across), progress);
                QVERIFY(std::abs(error.distance - 0.2) < 1e-6 && std::abs(error.heading) < 1e-6);
            }
            QVERIFY(error.finished);
        }
    }

    void aHeadingErrorOnTheCircleIsNotExplainedAway() {
        const Course circle = coursesWith({"course.maneuvers=circle"}).front();
        std::size_t progress = 0;
        for (const SetPoint& point : circle.points) {
            const PathError error = distanceFrom(circle, stateAt(point, Eigen::Vector3d::Zero(), -0.1), progress);
            QVERIFY(error.distance < 1e-6 && std::abs(error.heading + 0.1) < 1e-6);
        }
    }

    void shortCutsDoNotFinish() {
        for (const Course& course : coursesWith({})) {
            std::size_t staying = 0;
            std::size_t neverTurning = 0;
            for (const SetPoint& point : course.points) {
                QVERIFY(!distanceFrom(course, {.position = {0, -0.3, 0}}, staying).finished);
                QVERIFY(!distanceFrom(course, {.position = point.position}, neverTurning).finished);
            }
        }
    }

    void aCourseMayRetraceItself() {
        const Course course = coursesWith({"course.waypoints=[6 0 0 0, 0 0 0 0]"}).front();
        std::size_t progress = 0;
        PathError error;
        for (SetPoint point : course.points) {
            point.position.x() *= 0.95;
            error = distanceFrom(course, stateAt(point, {0, 0.1, 0}), progress);
            QVERIFY(std::abs(error.distance - 0.1) < 0.02);
        }
        QVERIFY(error.finished);
    }

    void aHoverIsJudgedByItsOnePoint() {
        std::size_t progress = 0;
        const PathError error = distanceFrom({}, stateAt({}, {3, 0, 4}, -3), progress);
        QCOMPARE(error.distance, 5.0);
        QCOMPARE(error.heading, -3.0);
        QVERIFY(!error.finished);
    }

    void thePilotFliesEveryManeuver() {
        for (const Course& course : coursesWith({})) {
            for (std::uint64_t seed = 0; seed < 30; ++seed) {
                r50::Helicopter helicopter(1, 1, Random(seed, "helicopter"));
                r50::HumanPilot pilot(Random(seed, "pilot"));
                std::size_t progress = 0;
                PathError error;
                for (std::size_t step = 0; step < course.points.size() + 250 && !error.finished; ++step) {
                    helicopter.step(pilot.steer(helicopter.measured(), course.at(step)));
                    error = distanceFrom(course, helicopter.state(), progress);
                    QCOMPARE_LT(error.distance, 0.8);
                }
                QVERIFY(error.finished);
            }
        }
    }
};

QTEST_APPLESS_MAIN(CourseTest)
#include "course_test.moc"
