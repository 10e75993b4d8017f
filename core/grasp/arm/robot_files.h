#pragma once

#include "core/grasp/arm/mechanism.h"

#include <pugixml.hpp>

namespace kestrel::grasp {

constexpr int mostRobotLinks = 500;
constexpr int mostRobotSolids = 2000;

/// Reads an MJCF or URDF description, which is told by its contents. Nothing is executed or written. Throws InputError.
Mechanism readMechanism(const std::filesystem::path& file);

/// For the readers of the two formats: an XML file that can say where in it a fault lies.
class RobotXml {
public:
    /// Throws InputError if it is not XML, or is larger than 16 MiB.
    explicit RobotXml(std::filesystem::path file);
    ~RobotXml();

    [[nodiscard]] const std::filesystem::path& file() const { return file_; }
    [[nodiscard]] pugi::xml_node root() const;
    [[noreturn]] void fail(const pugi::xml_node& at, const std::string& cause) const;

private:
    [[nodiscard]] std::size_t lineAt(std::ptrdiff_t offset) const;

    std::filesystem::path file_;
    std::string text_;
    std::unique_ptr<pugi::xml_document> document_;
};

/// Bounds the work of reading one robot's meshes, however often it names them. Both throw InputError past the limit.
class MeshBudget {
public:
    /// Before the file is read.
    void spendFile(const std::filesystem::path& mesh);
    /// Before they are worked on.
    void spendTriangles(std::size_t count, const std::filesystem::path& robot);

private:
    std::uintmax_t bytes_ = 0;
    std::size_t triangles_ = 0;
};

Mechanism readMjcf(const RobotXml& xml);
Mechanism readUrdf(const RobotXml& xml);

/// Adds a mesh of the user's to a link's looks, with no more triangles than draw quickly.
void paintUsersMesh(Mechanism::Link& link, const Mesh& mesh, Color color);

/// From red, green and blue between 0 and 1. Black becomes dark grey, which shows its form on a dark theme.
Color colorOf(const Eigen::Vector3d& shares);

} // namespace kestrel::grasp
