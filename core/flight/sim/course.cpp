#include "core/flight/sim/course.h"

#include "core/engine/setting_specs.h"
#include "core/flight/sim/course_builder.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace kestrel::flight {

namespace {

constexpr double farthestMetres = 1000;
constexpr double mostDegrees = 36'000;

struct Waypoint {
    double north = 0;
    double east = 0;
    double up = 0;
    double degrees = 0;
};

/// In the plane across the nose, on a base of `side`, with legs at 45°.
std::vector<Waypoint> triangle(double side) {
    const double half = side / 2;
    return {{0, half, 0, 0},    {0, half, 0, 180},  {0, 0, half, 180},
            {0, -half, 0, 180}, {0, -half, 0, 360}, {0, 0, 0, 360}};
}

/// In the plane across the nose. The pirouettes are half-way up and half-way down, in opposite directions.
std::vector<Waypoint> rectangle(double side) {
    const double half = side / 2;
    return {{0, half, 0, 0},      {0, half, half, 0},    {0, half, half, 360},
            {0, half, side, 360}, {0, -half, side, 360}, {0, -half, half, 360},
            {0, -half, half, 0},  {0, -half, 0, 0},      {0, 0, 0, 0}};
}

/// `number` counts from 1.
Waypoint parseWaypoint(const std::string& text, std::size_t number) {
    const auto refusal = [&](const std::string& cause) {
        return InputError(std::format("course.waypoints, waypoint {} ('{:.80}'): {}", number, text, cause));
    };
    const std::vector<std::string_view> words = split(text, " \t");
    if (words.size() != 4) {
        throw refusal(R"(write north, east and up in metres and the heading in degrees as one text, with spaces )"
                      R"(between them, such as "10 0 2.5 90")");
    }
    const auto numberAt = [&](std::size_t place, std::string_view ending, double limit) {
        std::string_view word = words[place];
        word.remove_suffix(word.ends_with(ending) ? ending.size() : 0);
        const auto value = parseNumber<double>(word);
        if (!value || !(std::abs(*value) <= limit)) {
            throw refusal(std::format("'{:.40}' must be a number from {} to {}, with a point before any decimals", word,
                                      -limit, limit));
        }
        return *value;
    };
    return {numberAt(0, ",", farthestMetres), numberAt(1, ",", farthestMetres), numberAt(2, ",", farthestMetres),
            numberAt(3, "°", mostDegrees)};
}

std::vector<Waypoint> usersWaypoints(const Settings& settings) {
    std::vector<Waypoint> waypoints;
    for (const std::string& text : settings.get<Names>("course.waypoints")) {
        waypoints.push_back(parseWaypoint(text, waypoints.size() + 1));
    }
    return waypoints;
}

Course courseNamed(const std::string& name, const Settings& settings, double period) {
    const Pace pace{.speed = settings.real("course.speed"),
                    .turnRate = settings.real("course.turn_rate") * degree,
                    .acceleration = settings.real("course.acceleration")};
    CourseBuilder builder(name, period);
    const auto visit = [&](const std::vector<Waypoint>& waypoints) {
        for (const Waypoint& next : waypoints) {
            builder.move(Eigen::Vector3d(next.north, next.east, -next.up) - builder.end().position,
                         next.degrees * degree - builder.end().heading, pace);
        }
    };
    if (name == "triangle") {
        visit(triangle(settings.real("course.side")));
    } else if (name == "circle") {
        builder.orbit(settings.real("course.radius"), 360 * degree, pace);
    } else if (name == "rectangle") {
        visit(rectangle(settings.real("course.side")));
    } else if (name == "waypoints") {
        visit(usersWaypoints(settings));
        if (builder.course().points.size() == 1) {
            throw InputError(R"(course.waypoints must hold a waypoint away from the start, such as "10 0 2.5 90")");
        }
    } else {
        throw InputError(
            std::format("course.maneuvers may hold triangle, circle, rectangle and waypoints, not '{:.80}'", name));
    }
    return builder.course();
}

} // namespace

std::vector<SettingSpec> describeCourseSettings() {
    using namespace specs;
    return {names("course.maneuvers", {"triangle", "circle", "rectangle"},
                  "The manoeuvres to fly: any of triangle, circle, rectangle and waypoints."),
            real("course.side", 10.0, {1, 100}, "m", "The triangle's base, and the rectangle's width and height."),
            real("course.radius", 5.0, {1, 50}, "m", "The radius of the nose-in circle."),
            real("course.speed", 1.5, {0.1, 10}, "m/s", "The top speed along a course."),
            real("course.turn_rate", 45.0, {5, 180}, "°/s", "The top rate of a pirouette or any other turn."),
            real("course.acceleration", 1.0, {0.1, 5}, "m/s²",
                 "How hard a leg starts and stops, and the most that the circle pulls towards its centre."),
            names("course.waypoints", {},
                  R"(A course of your own, flown in place of the default manoeuvres. Each waypoint is a text of )"
                  R"(north, east and up in metres from the start, and the heading in degrees: "10 0 2.5 90".)")};
}

std::vector<Course> coursesOf(const Settings& settings, double period) {
    Names names = settings.get<Names>("course.maneuvers");
    const bool unchosen = names.empty() || names == std::get<Names>(settings.spec("course.maneuvers").defaultValue);
    if (unchosen && !settings.get<Names>("course.waypoints").empty()) {
        names = {"waypoints"};
    }
    if (names.empty()) {
        throw InputError("course.maneuvers is empty; name triangle, circle or rectangle, or give course.waypoints");
    }
    std::vector<Course> courses;
    for (const std::string& written : names) {
        const std::string name = lowerCase(written);
        if (std::ranges::contains(courses, name, &Course::name)) {
            throw InputError(std::format("course.maneuvers names '{}' twice", name));
        }
        courses.push_back(courseNamed(name, settings, period));
    }
    return courses;
}

} // namespace kestrel::flight
