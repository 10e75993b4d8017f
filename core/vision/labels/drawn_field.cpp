#include "core/vision/labels/drawn_field.h"

#include "core/vision/labels/camera_faults.h"
#include "core/vision/labels/scene_painter.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace kestrel::vision {

namespace {

// Metres from the centre spot. The yellow goal is at positive x.
constexpr double halfLength = 2.1;
constexpr double halfWidth = 1.35;
constexpr double borderHeight = 0.1;
constexpr double goalHalfWidth = 0.3;
constexpr double goalHeight = 0.3;
constexpr double goalDepth = 0.35;
constexpr double beaconRadius = 0.05;
constexpr double beaconBand = 0.1;
constexpr double ballRadius = 0.042;
constexpr double pi = std::numbers::pi;
constexpr std::array sides{-1.0, 1.0};

// Arrays, since OpenCV's vectors cannot be constant expressions.
using Rgb = std::array<double, 3>;
constexpr Rgb orange{250, 115, 28};
constexpr Rgb yellow{232, 208, 48};
constexpr Rgb skyBlue{72, 165, 222};
constexpr Rgb pink{238, 104, 164};
constexpr Rgb green{48, 128, 66};
constexpr Rgb white{222, 222, 218};
constexpr Rgb teamRed{188, 36, 42};
constexpr Rgb teamBlue{30, 48, 122};
constexpr Rgb skin{205, 150, 120};

/// Each coordinate is drawn in turn, which the arguments of one call would not be.
cv::Vec3d uniformIn(const cv::Vec3d& reach, Random& random) {
    cv::Vec3d point;
    for (int axis = 0; axis < 3; ++axis) {
        point[axis] = random.uniform(-reach[axis], reach[axis]);
    }
    return point;
}

cv::Vec3d towards(double heading) {
    return {std::cos(heading), std::sin(heading), 0};
}

cv::Vec3d upBy(double height) {
    return {0, 0, height};
}

cv::Vec3d beaconBase(double end, double side) {
    return {end * (halfLength + 0.15), side * (halfWidth + 0.15), 0};
}

Face wall(const cv::Vec3d& from, const cv::Vec3d& to, double height) {
    return {from, to, to + upBy(height), from + upBy(height)};
}

Face ground(double x, double y) {
    return {{-x, -y, 0}, {x, -y, 0}, {x, y, 0}, {-x, y, 0}};
}

Face disc(const cv::Vec3d& center, double radius) {
    Face face;
    face.reserve(12);
    for (int corner = 0; corner < 12; ++corner) {
        face.push_back(center + towards(corner * pi / 6) * radius);
    }
    return face;
}

/// A robot looks at a goal or a beacon more often than chance would have it.
Viewpoint chooseViewpoint(Random& random) {
    Viewpoint view{.position = uniformIn({halfLength - 0.5, halfWidth - 0.25, 0}, random), .focalLength = 291};
    view.position[2] = random.uniform(0.14, 0.2);
    const double end = sides[random.below(2)];
    const double side = sides[random.below(2)];
    const cv::Vec3d aim =
        (random.chance(0.5) ? cv::Vec3d(end * halfLength, 0, 0) : beaconBase(end, side)) - view.position;
    view.heading =
        random.chance(0.85) ? std::atan2(aim[1], aim[0]) + random.uniform(-0.5, 0.5) : random.uniform(-pi, pi);
    view.pitch = random.chance(0.85) ? random.uniform(-0.24, 0.06) : random.uniform(-0.5, -0.24);
    view.roll = 0.09 * random.normal();
    return view;
}

class Scene {
public:
    explicit Scene(Random& random)
        : random_(random), view_(chooseViewpoint(random)), painter_({320, 240}, view_, dull(70, 190)) {
        paintCrowd();
        paintCarpet();
        for (const double end : sides) {
            for (const double side : sides) {
                paintBeacon(end, side);
            }
            paintGoal(end);
        }
        paintBorder();
        paintPlay();
    }

    [[nodiscard]] const cv::Mat3b& image() const { return painter_.image(); }

    [[nodiscard]] std::vector<Region> regions() const {
        std::vector<cv::Rect> boxes(objects_.size());
        std::vector<double> pixels(objects_.size());
        const cv::Mat1b& ids = painter_.ids();
        for (int row = 0; row < ids.rows; ++row) {
            const std::uint8_t* end = ids[row] + ids.cols;
            for (const std::uint8_t* first = ids[row]; first != end;) {
                const std::uint8_t* last = std::find_if(first, end, [&](std::uint8_t id) { return id != *first; });
                if (*first != 0) {
                    const cv::Rect run(static_cast<int>(first - ids[row]), row, static_cast<int>(last - first), 1);
                    boxes[*first - 1] |= run;
                    pixels[*first - 1] += run.width;
                }
                first = last;
            }
        }
        std::vector<Region> regions;
        for (std::size_t i = 0; i < objects_.size(); ++i) {
            if (pixels[i] > 0) {
                const bool tiny = pixels[i] < 24 || std::min(boxes[i].width, boxes[i].height) < 5;
                // A large part of a near object is plain to see, however much more there is of it.
                const bool hidden = pixels[i] < std::min(0.45 * objects_[i].wholeArea, 1500.0);
                regions.push_back({objects_[i].className, Shape::Box, {boxes[i].tl(), boxes[i].br()}, tiny || hidden});
            }
        }
        return regions;
    }

private:
    struct Object {
        const char* className;
        /// In pixels, with nothing in front and no frame around.
        double wholeArea;
    };

    /// Its id.
    std::uint8_t add(const Object& object) {
        objects_.push_back(object);
        return static_cast<std::uint8_t>(objects_.size());
    }

    Paint varied(const Rgb& color, double spread = 8) {
        const Paint paint = Paint(color.data()) + uniformIn(Paint::all(spread), random_);
        return paint * random_.uniform(0.88, 1.04);
    }

    Paint dull(double darkest, double lightest) {
        const double gray = random_.uniform(darkest, lightest);
        return varied({gray, gray, gray}, 14);
    }

    Paint clothes() {
        constexpr std::array lookAlikes{orange, yellow, skyBlue, pink, teamRed, teamBlue};
        return random_.chance(0.25) ? varied(lookAlikes[random_.below(lookAlikes.size())], 36) : dull(25, 200);
    }

    [[nodiscard]] double distanceTo(const cv::Vec3d& point) const { return cv::norm(point - view_.position); }

    /// People who sit or stand around the field, with bags and the odd balloon, the back row first.
    void paintCrowd() {
        painter_.paintFace(ground(halfLength + 3.5, halfWidth + 3.5), dull(60, 140));
        const double presence = random_.uniform(0.2, 0.9);
        for (const double gap : {2.8, 1.9, 1.1}) {
            for (int place = -7; place <= 7; ++place) {
                if (!random_.chance(presence)) {
                    continue;
                }
                const cv::Vec3d way = towards(view_.heading + 0.1 * (place + random_.uniform(-0.5, 0.5)));
                const auto reach = [&](int axis, double half) {
                    return (half + gap - std::copysign(1.0, way[axis]) * view_.position[axis]) /
                           std::max(std::abs(way[axis]), 1e-6);
                };
                const cv::Vec3d base =
                    view_.position.mul({1, 1, 0}) + way * std::min(reach(0, halfLength), reach(1, halfWidth));
                const double legs = random_.chance(0.5) ? random_.uniform(0.15, 0.35) : random_.uniform(0.6, 0.85);
                const double girth = random_.uniform(0.11, 0.2);
                const double trunk = random_.uniform(0.3, 0.5);
                painter_.paintColumn(base, 0.8 * girth, legs, dull(20, 110));
                painter_.paintColumn(base + upBy(legs), girth, trunk, clothes());
                painter_.paintSphere(base + upBy(legs + trunk + 0.08), 0.09, varied(skin, 20), 0);
                const cv::Vec3d held = base + upBy(legs + 0.15) + uniformIn({0.2, 0.2, 0.1}, random_);
                const double size = random_.uniform(0.04, 0.11);
                if (random_.chance(0.2)) {
                    painter_.paintSphere(held, size, clothes(), 0.3);
                } else if (random_.chance(0.25)) {
                    painter_.paintFace(painter_.billboard(held, 3 * size, 2 * size), clothes());
                }
            }
        }
    }

    void paintCarpet() {
        painter_.paintFace(ground(halfLength + goalDepth, halfWidth), varied(green, 14));
        const Paint chalk = varied(white, 4);
        const auto line = [&](const cv::Vec3d& from, const cv::Vec3d& to) {
            const cv::Vec3d side = cv::normalize(upBy(1).cross(to - from)) * 0.0125;
            painter_.paintFace({from - side, to - side, to + side, from + side}, chalk);
        };
        line({0, -halfWidth, 0}, {0, halfWidth, 0});
        for (int arc = 0; arc < 20; ++arc) {
            line(towards(arc * pi / 10) * 0.18, towards((arc + 1) * pi / 10) * 0.18);
        }
        for (const double end : sides) {
            const double front = end * (halfLength - 0.5);
            line({front, -0.6, 0}, {front, 0.6, 0});
            line({end * halfLength, -goalHalfWidth, 0}, {end * halfLength, goalHalfWidth, 0});
            for (const double side : sides) {
                line({front, side * 0.6, 0}, {end * halfLength, side * 0.6, 0});
            }
        }
    }

    /// Pink is on top along one touchline and underneath along the other. Only the two bands are labelled.
    void paintBeacon(double end, double side) {
        const cv::Vec3d base = beaconBase(end, side);
        const cv::Vec3d bands = base + upBy(0.2);
        const std::uint8_t id =
            add({"beacon", painter_.areaOf(painter_.billboard(bands, 2 * beaconRadius, 2 * beaconBand))});
        const Rgb& other = end > 0 ? yellow : skyBlue;
        painter_.paintColumn(base, beaconRadius, bands[2], varied(white, 4));
        painter_.paintColumn(bands, beaconRadius, beaconBand, varied(side > 0 ? other : pink), id);
        painter_.paintColumn(bands + upBy(beaconBand), beaconRadius, beaconBand, varied(side > 0 ? pink : other), id);
    }

    /// Three walls, coloured inside and white outside.
    void paintGoal(double end) {
        const auto corner = [&](double side, double depth) {
            return cv::Vec3d(end * (halfLength + depth), side * goalHalfWidth, 0);
        };
        const std::uint8_t id = add({"goal", painter_.areaOf(wall(corner(-1, 0), corner(1, 0), goalHeight))});
        const Paint paint = varied(end > 0 ? yellow : skyBlue);
        painter_.paintFace(wall(corner(-1, goalDepth), corner(1, goalDepth), goalHeight), paint, id);
        const double near = std::copysign(1.0, view_.position[1]);
        for (const double side : {-near, near}) {
            const bool inside = side * view_.position[1] < goalHalfWidth;
            painter_.paintFace(wall(corner(side, 0), corner(side, goalDepth), goalHeight),
                               inside ? paint * random_.uniform(0.75, 0.95) : varied(white, 4) * 0.85, inside ? id : 0);
        }
    }

    void paintBorder() {
        for (const double side : sides) {
            const double y = side * halfWidth;
            painter_.paintFace(wall({-halfLength, y, 0}, {halfLength, y, 0}, borderHeight), varied(white, 4));
            for (const double x : {-halfLength, halfLength}) {
                painter_.paintFace(wall({x, y, 0}, {x, side * goalHalfWidth, 0}, borderHeight), varied(white, 4));
            }
        }
    }

    /// A place on the carpet in or just out of view, with as many near as far on a scale of ratios.
    cv::Vec3d placeAhead(double nearest, double margin) {
        const double distance = nearest * std::pow(3.5 / nearest, random_.uniform());
        const cv::Vec3d place = view_.position + towards(view_.heading + random_.uniform(-0.55, 0.55)) * distance;
        return {std::clamp(place[0], margin - halfLength, halfLength - margin),
                std::clamp(place[1], margin - halfWidth, halfWidth - margin), 0};
    }

    /// The robots and the ball, the farthest first.
    void paintPlay() {
        struct Piece {
            cv::Vec3d place;
            bool ball = false;
        };
        std::vector<Piece> pieces;
        const auto put = [&](const cv::Vec3d& place, bool ball) {
            if (std::ranges::none_of(pieces, [&](const Piece& other) { return cv::norm(other.place - place) < 0.2; }) &&
                (ball || distanceTo(place) > 0.45)) {
                pieces.push_back({place, ball});
            }
        };
        if (random_.chance(0.8)) {
            put(placeAhead(0.3, ballRadius), true);
        }
        for (const double end : sides) {
            if (random_.chance(0.5)) {
                put({end * (halfLength - 0.16), random_.uniform(-0.35, 0.35), 0}, false);
            }
        }
        for (std::size_t robots = random_.below(4); robots > 0; --robots) {
            put(placeAhead(0.6, 0.16), false);
        }
        std::ranges::stable_sort(pieces, std::greater(), [&](const Piece& piece) { return distanceTo(piece.place); });
        for (const auto& [place, ball] : pieces) {
            painter_.darken(disc(place, ball ? ballRadius : 0.13), random_.uniform(0.55, 0.8));
        }
        for (const auto& [place, ball] : pieces) {
            if (ball) {
                paintBall(place + upBy(ballRadius));
            } else {
                paintRobot(place);
            }
        }
    }

    void paintBall(const cv::Vec3d& center) {
        const double gloss = random_.uniform(0.2, 0.8);
        const std::uint8_t id = add({"ball", painter_.areaOfSphere(center, ballRadius)});
        painter_.paintSphere(center, ballRadius, varied(orange), gloss, id);
    }

    /// A dog of spheres and columns, with its team's patches on its legs, back and head.
    void paintRobot(const cv::Vec3d& place) {
        struct Part {
            cv::Vec3d place;
            double radius;
            /// 0 for a sphere.
            double height;
            Paint paint;
        };
        const cv::Vec3d ahead = towards(random_.uniform(-pi, pi));
        const cv::Vec3d left = upBy(1).cross(ahead);
        const Paint shell = random_.chance(0.5) ? dull(45, 90) : dull(170, 215);
        const Paint team = varied(random_.chance(0.5) ? teamRed : teamBlue);
        std::vector<Part> parts{{place + ahead * 0.11 + upBy(0.19), 0.042, 0, shell},
                                {place + ahead * 0.155 + upBy(0.18), 0.024, 0, shell * 0.4},
                                {place + ahead * 0.095 + upBy(0.215), 0.026, 0, team},
                                {place + upBy(0.12), 0.052, 0, team}};
        for (const double end : sides) {
            parts.push_back({place + ahead * (0.06 * end) + upBy(0.12), 0.052, 0, shell});
            for (const double side : sides) {
                const cv::Vec3d foot = place + ahead * (0.08 * end) + left * (0.06 * side);
                parts.push_back({foot, 0.016, 0.065, shell});
                parts.push_back({foot + upBy(0.065), 0.021, 0.06, team});
            }
        }
        std::ranges::stable_sort(parts, std::greater(), [&](const Part& part) { return distanceTo(part.place); });
        for (const Part& part : parts) {
            if (part.height > 0) {
                painter_.paintColumn(part.place, part.radius, part.height, part.paint);
            } else {
                painter_.paintSphere(part.place, part.radius, part.paint, 0.3);
            }
        }
    }

    Random& random_;
    Viewpoint view_;
    ScenePainter painter_;
    std::vector<Object> objects_;
};

} // namespace

std::vector<std::string> drawnClasses() {
    return {"ball", "goal", "beacon"};
}

Example drawField(Random random) {
    const Scene scene(random);
    const std::vector<std::string> classes = drawnClasses();
    return {withCameraFaults(scene.image(), random), {scene.regions(), {classes.begin(), classes.end()}}};
}

} // namespace kestrel::vision
