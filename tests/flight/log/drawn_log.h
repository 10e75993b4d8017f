#pragma once

#include "core/engine/random.h"
#include "core/flight/log/attitude.h"
#include "core/flight/log/flight.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>

namespace kestrel::test {

/// A rotorcraft that weaves about 2 m up and turns through more than a full circle, tilted as its path demands.
inline flight::State drawnState(double time) {
    const Eigen::Array3d size(2, 1.5, 0.6);
    const Eigen::Array3d pace(0.9, 1.27, 0.71);
    const auto attitude = [&](double t) {
        const Eigen::Vector3d down =
            Eigen::Vector3d(0, 0, flight::gravity) + (size * pace * pace * (pace * t).sin()).matrix();
        // From z to `down`. Eigen's FromTwoVectors takes a quarter of a minute to compile.
        return Eigen::Quaterniond(down.norm() + down.z(), -down.y(), down.x(), 0).normalized() *
               Eigen::AngleAxisd(0.3 * t + 0.5 * std::sin(0.53 * t), Eigen::Vector3d::UnitZ());
    };
    constexpr double instant = 1e-5;
    return {(size * (pace * time).sin()).matrix() - Eigen::Vector3d(0, 0, 2), attitude(time),
            (size * pace * (pace * time).cos()).matrix(),
            flight::rotationVectorOf(attitude(time - instant).conjugate() * attitude(time + instant)) / (2 * instant)};
}

/// The columns of a standard log.
enum Cell : std::uint8_t { T, X, Y, Z, Qw, Qx, Qy, Qz, Vx, Vy, Vz, P, Q, R, U1, U2, U3, U4 };
using Row = std::vector<double>;

inline Row rowOf(double time, const flight::State& state, const flight::Controls& controls) {
    Row row{time};
    row.append_range(state.position);
    row.push_back(state.attitude.w());
    row.append_range(state.attitude.vec());
    row.append_range(state.velocity);
    row.append_range(state.rates);
    row.append_range(controls);
    return row;
}

/// A CSV file in the making, which begins as a standard log of the drawn flight with random controls.
struct DrawnLog {
    /// `start` is how far into the drawn flight it begins.
    explicit DrawnLog(double seconds = 30, double period = 0.02, double start = 0) {
        Random random(static_cast<std::uint64_t>(start), "controls");
        for (int i = 0; i * period < seconds - 1e-9; ++i) {
            const flight::Controls noise = flight::Controls::NullaryExpr([&] { return 0.05 * random.normal(); });
            rows.push_back(rowOf(i * period, drawnState(start + i * period), flight::Controls(0, 0, 0, 0.5) + noise));
        }
    }

    DrawnLog& named(std::string text) {
        header = std::move(text);
        return *this;
    }

    DrawnLog& each(const std::function<void(Row&)>& change) {
        std::ranges::for_each(rows, change);
        return *this;
    }

    DrawnLog& scale(Cell first, Cell last, double factor) {
        return each([=](Row& row) {
            for (int cell = first; cell <= last; ++cell) {
                row[cell] *= factor;
            }
        });
    }

    static Eigen::Quaterniond attitudeOf(const Row& row) { return {row[Qw], row[Qx], row[Qy], row[Qz]}; }

    DrawnLog& toEastNorthUp() {
        return each([](Row& row) {
            Eigen::Matrix3d world;
            world << 0, 1, 0, 1, 0, 0, 0, 0, -1;
            const Eigen::Vector3d body(1, -1, -1);
            row = rowOf(row[T],
                        {world * Eigen::Vector3d(&row[X]),
                         Eigen::Quaterniond(Eigen::Matrix3d(world * attitudeOf(row).matrix() * body.asDiagonal())),
                         world * Eigen::Vector3d(&row[Vx]), body.cwiseProduct(Eigen::Vector3d(&row[P]))},
                        flight::Controls(&row[U1]));
        });
    }

    DrawnLog& toBodyVelocity() {
        return each(
            [](Row& row) { Eigen::Vector3d::Map(&row[Vx]) = attitudeOf(row).conjugate() * Eigen::Vector3d(&row[Vx]); });
    }

    /// Puts roll, pitch and yaw, times `factor`, in the place of the quaternion's x, y and z.
    DrawnLog& toEuler(double factor) {
        header.replace(header.find("qw,qx,qy,qz"), 11, "spare,roll,pitch,yaw");
        return each([=](Row& row) { Eigen::Vector3d::Map(&row[Qx]) = factor * flight::eulerOf(attitudeOf(row)); });
    }

    std::filesystem::path save(const std::filesystem::path& file) const {
        std::filesystem::create_directories(file.parent_path());
        std::string text = header;
        for (const Row& row : rows) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                text += std::format("{}{}", i == 0 ? '\n' : ',', row[i]);
            }
        }
        std::ofstream(file) << text << '\n';
        return file;
    }

    std::string header = "t,x,y,z,qw,qx,qy,qz,vx,vy,vz,p,q,r,u1,u2,u3,u4";
    std::vector<Row> rows;
};

} // namespace kestrel::test
