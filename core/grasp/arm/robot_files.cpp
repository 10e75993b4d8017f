#include "core/grasp/arm/robot_files.h"

#include "core/grasp/arm/modelling.h"
#include "core/grasp/world/mesh.h"
#include "core/io/error.h"
#include "core/io/file.h"

#include <pugixml.hpp>

#include <algorithm>
#include <format>

namespace kestrel::grasp {

namespace {

constexpr std::size_t mostDrawnTriangles = 5000;
/// In metres, from its parent or across; a larger one was surely written in other units.
constexpr double largestLink = 5;

void checkSizes(const Mechanism& mechanism) {
    for (int i = 0; i < mechanism.size(); ++i) {
        const Mechanism::Link& link = mechanism.links[i];
        bool sane = link.pose.translation().norm() <= largestLink;
        for (const Collider& collider : link.colliders) {
            sane = sane && boundsOf(modelling::surfaceOf(collider)).sizes().norm() <= largestLink;
        }
        for (const Block& solid : link.looks) {
            sane = sane && solid.size.norm() <= largestLink;
        }
        if (!sane) {
            throw InputError(mechanism.file, std::format("link {} measures more than {} m; lengths must be in metres, "
                                                         "and a mesh in millimetres needs a scale of 0.001",
                                                         mechanism.namesOf({i}, false), largestLink));
        }
    }
}

} // namespace

RobotXml::RobotXml(std::filesystem::path file)
    : file_(std::move(file)), text_(readFile(file_, 16 * mebibyte)), document_(std::make_unique<pugi::xml_document>()) {
    if (const pugi::xml_parse_result result = document_->load_buffer(text_.data(), text_.size()); !result) {
        throw InputError(file_, lineAt(result.offset),
                         std::format("is not the XML of an MJCF or URDF file: {}", result.description()));
    }
}

RobotXml::~RobotXml() = default;

pugi::xml_node RobotXml::root() const {
    return document_->document_element();
}

void RobotXml::fail(const pugi::xml_node& at, const std::string& cause) const {
    throw InputError(file_, lineAt(at.offset_debug()), cause);
}

std::size_t RobotXml::lineAt(std::ptrdiff_t offset) const {
    return 1 + std::ranges::count(std::string_view(text_).substr(0, std::max<std::ptrdiff_t>(offset, 0)), '\n');
}

void MeshBudget::spendFile(const std::filesystem::path& mesh) {
    std::error_code unreadable;
    const std::uintmax_t size = std::filesystem::file_size(mesh, unreadable);
    if (bytes_ += unreadable ? 0 : size; bytes_ > 512 * mebibyte) {
        throw InputError(mesh, "takes the robot's meshes past the limit of 512 MiB in all; simplify them");
    }
}

void MeshBudget::spendTriangles(std::size_t count, const std::filesystem::path& robot) {
    if (triangles_ += count; triangles_ > 5'000'000) {
        throw InputError(robot, "its shapes are past the limit of 5 million triangles in all; simplify its meshes");
    }
}

void paintUsersMesh(Mechanism::Link& link, const Mesh& mesh, Color color) {
    const Mesh whole = welded(mesh);
    modelling::paint(link, whole.triangles.size() > mostDrawnTriangles ? simplified(whole, mostDrawnTriangles) : whole,
                     color);
}

Color colorOf(const Eigen::Vector3d& shares) {
    const auto channel = [&](int i) {
        return static_cast<std::uint8_t>(std::lerp(50, 255, std::clamp(shares[i], 0.0, 1.0)));
    };
    return {channel(0), channel(1), channel(2)};
}

Mechanism readMechanism(const std::filesystem::path& file) {
    const RobotXml xml(file);
    const std::string_view kind = xml.root().name();
    if (kind != "mujoco" && kind != "robot") {
        xml.fail(xml.root(), std::format("begins with <{}>, where MJCF has <mujoco> and URDF has <robot>", kind));
    }
    Mechanism mechanism = kind == "robot" ? readUrdf(xml) : readMjcf(xml);
    checkSizes(mechanism);
    return mechanism;
}

} // namespace kestrel::grasp
