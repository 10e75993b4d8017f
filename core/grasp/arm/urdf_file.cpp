#include "core/grasp/arm/modelling.h"
#include "core/grasp/arm/robot_files.h"
#include "core/grasp/world/mesh_file.h"
#include "core/io/error.h"
#include "core/io/text.h"

#include <pugixml.hpp>

#include <algorithm>
#include <format>
#include <map>

namespace kestrel::grasp {

namespace {

namespace fs = std::filesystem;
using Eigen::Vector3d;
using Node = pugi::xml_node;

/// Where a mesh may lie, best first. A package is the folder of its name in or beside one that holds the URDF; in a
/// copy that was renamed, it is any of the latter.
std::vector<fs::path> placesOf(std::string_view name, const fs::path& urdf) {
    const fs::path folder = fs::absolute(urdf).lexically_normal().parent_path();
    if (constexpr std::string_view scheme = "file://"; name.starts_with(scheme)) {
        return {folder / name.substr(scheme.size())};
    }
    constexpr std::string_view scheme = "package://";
    if (!name.starts_with(scheme)) {
        return {folder / name};
    }
    name.remove_prefix(scheme.size());
    std::vector<fs::path> places;
    for (const std::string_view rest : {name, name.substr(name.find('/') + 1)}) {
        for (fs::path above = folder; above.has_relative_path(); above = above.parent_path()) {
            places.push_back(above / rest);
        }
    }
    return places;
}

class UrdfReader {
public:
    explicit UrdfReader(const RobotXml& xml) : xml_(xml), mechanism_{.file = xml.file()} {
        xml.root().find_node([&](const Node& node) {
            if (std::string_view(node.name()).starts_with("xacro:")) {
                xml.fail(node, "is a xacro macro; expand it first, with `xacro FILE > robot.urdf`");
            }
            if (node.child("color")) {
                materials_.try_emplace(node.attribute("name").value(), node);
            }
            return false;
        });
        index();
        const Node root = findRoot();
        std::vector<Node> order{root};
        addLink(root, {}, -1);
        for (std::size_t parent = 0; parent < order.size(); ++parent) {
            for (const Node& joint : jointsFrom_[order[parent].attribute("name").value()]) {
                addLink(order.emplace_back(endOf(joint, "child")), joint, static_cast<int>(parent));
            }
        }
        if (order.size() < links_.size()) {
            xml.fail(xml.root(), "some of its joints form a loop, and a URDF must be a tree");
        }
        for (const Node& joint : xml.root().children("joint")) {
            addMimic(joint);
        }
    }

    [[nodiscard]] Mechanism take() && { return std::move(mechanism_); }

private:
    /// An attribute with as many numbers as `otherwise`, which stands in if the attribute is missing.
    template <int Count>
    [[nodiscard]] Eigen::Vector<double, Count> numbers(const Node& node, const char* name,
                                                       std::optional<Eigen::Vector<double, Count>> otherwise) const {
        const pugi::xml_attribute attribute = node.attribute(name);
        if (!attribute && otherwise) {
            return *otherwise;
        }
        const auto words = split(attribute.value(), " \t\r\n");
        Eigen::Vector<double, Count> values;
        for (int i = 0; i < Count; ++i) {
            values[i] = (words.size() == Count ? parseNumber<double>(words[i]) : std::nullopt).value_or(NAN);
        }
        if (!values.allFinite()) {
            xml_.fail(node, std::format("`{}` of <{}> must be {} with a decimal point, and is '{}'", name, node.name(),
                                        Count == 1 ? "a number" : std::format("{} numbers", Count), attribute.value()));
        }
        return values;
    }

    [[nodiscard]] double number(const Node& node, const char* name, std::optional<double> otherwise = {}) const {
        return numbers<1>(node, name, otherwise.transform([](double x) { return Eigen::Vector<double, 1>(x); }))[0];
    }

    [[nodiscard]] Eigen::Isometry3d originOf(const Node& owner) const {
        const Node origin = owner.child("origin");
        const Vector3d rpy = numbers<3>(origin, "rpy", Vector3d::Zero());
        return Eigen::Translation3d(numbers<3>(origin, "xyz", Vector3d::Zero())) *
               Eigen::AngleAxisd(rpy.z(), Vector3d::UnitZ()) * Eigen::AngleAxisd(rpy.y(), Vector3d::UnitY()) *
               Eigen::AngleAxisd(rpy.x(), Vector3d::UnitX());
    }

    [[nodiscard]] Node endOf(const Node& joint, const char* end) const {
        const std::string name = joint.child(end).attribute("link").value();
        if (!links_.contains(name)) {
            xml_.fail(joint, std::format("the {} of joint '{}' is '{}', and there is no such link", end,
                                         joint.attribute("name").value(), name));
        }
        return links_.at(name);
    }

    void index() {
        std::ptrdiff_t solids = 0;
        for (const Node& link : xml_.root().children("link")) {
            solids +=
                std::ranges::distance(link.children("visual")) + std::ranges::distance(link.children("collision"));
            if (solids > mostRobotSolids) {
                xml_.fail(link, std::format("has more than {} visual and collision shapes", mostRobotSolids));
            }
            if (!links_.emplace(link.attribute("name").value(), link).second) {
                xml_.fail(link, std::format("there is already a link '{}'", link.attribute("name").value()));
            }
            if (links_.size() > mostRobotLinks) {
                xml_.fail(link, std::format("has more than {} links", mostRobotLinks));
            }
        }
        for (const Node& joint : xml_.root().children("joint")) {
            jointsFrom_[endOf(joint, "parent").attribute("name").value()].push_back(joint);
            const std::string child = endOf(joint, "child").attribute("name").value();
            if (!jointTo_.emplace(child, joint).second) {
                xml_.fail(joint, std::format("link '{}' is the child of two joints, and a URDF must be a tree", child));
            }
        }
    }

    [[nodiscard]] Node findRoot() const {
        Names roots;
        for (const auto& [name, link] : links_) {
            if (!jointTo_.contains(name)) {
                roots.push_back(name);
            }
        }
        if (roots.size() != 1) {
            xml_.fail(xml_.root(), std::format("needs one link that is no joint's child, and has {}",
                                               roots.empty() ? "none" : join(roots, ", ")));
        }
        return links_.at(roots.front());
    }

    [[nodiscard]] std::optional<Mechanism::Joint> jointOf(const Node& node) const {
        const std::string_view type = node.attribute("type").value();
        if (!node || type == "fixed") {
            return {};
        }
        Mechanism::Joint joint{.name = node.attribute("name").value(),
                               .slides = type == "prismatic",
                               .axis = numbers<3>(node.child("axis"), "xyz", Vector3d::UnitX()).normalized()};
        if (type != "revolute" && type != "continuous" && type != "prismatic") {
            xml_.fail(node, std::format("joint '{}' is of type '{}'; only revolute, continuous, prismatic and fixed "
                                        "joints are read",
                                        joint.name, type));
        }
        if (!joint.axis.isUnitary(1e-6)) {
            xml_.fail(node, std::format("the axis of joint '{}' has no length", joint.name));
        }
        const Node limit = node.child("limit");
        if (type != "continuous" && !node.child("mimic")) {
            joint.range = {number(limit, "lower", 0), number(limit, "upper", 0)};
            if (joint.range->low >= joint.range->high) {
                xml_.fail(node, std::format("joint '{}' needs a <limit> with `lower` below `upper`, or the type fixed",
                                            joint.name));
            }
        }
        // Exporters write an effort of 0 where none was given.
        if (const double effort = number(limit, "effort", 0); effort > 0) {
            joint.effort = effort;
        }
        return joint;
    }

    /// Throws InputError if it is missing or unreadable.
    [[nodiscard]] Mesh meshOf(const Node& node) {
        const std::string name = node.attribute("filename").value();
        if (!isMeshFile(name)) {
            xml_.fail(node, std::format("the collision mesh '{}' must be an STL or OBJ file", name));
        }
        const std::vector<fs::path> places = placesOf(name, xml_.file());
        const auto place = std::ranges::find_if(places, [](const fs::path& path) {
            std::error_code unreachable;
            return fs::is_regular_file(path, unreachable);
        });
        if (place == places.end()) {
            xml_.fail(node,
                      std::format("the mesh '{}' was not found; a path starts at this file, and a package must be "
                                  "in or beside a folder that holds this file",
                                  name));
        }
        budget_.spendFile(*place);
        Mesh mesh = readMesh(*place);
        budget_.spendTriangles(std::max(mesh.triangles.size(), mesh.vertices.size() / 3), xml_.file());
        modelling::transform(mesh, Eigen::Affine3d(Eigen::Scaling(numbers<3>(node, "scale", Vector3d::Ones()))));
        return mesh;
    }

    /// Of a <visual> or a <collision>; both are in the link's frame.
    [[nodiscard]] std::pair<std::optional<Collider>, Mesh> solidOf(const Node& owner) {

        const Node node = owner.child("geometry").first_child();
        const std::string_view kind = node.name();
        Collider collider{.pose = originOf(owner)};
        if (kind == "mesh") {
            Mesh mesh = meshOf(node);
            modelling::transform(mesh, collider.pose);
            return {modelling::hullOf(mesh), mesh};
        }
        if (kind == "box") {
            collider.size = numbers<3>(node, "size", {}) / 2;
        } else if (kind == "sphere") {
            collider.form = Collider::Form::Sphere;
            collider.size.setConstant(number(node, "radius"));
        } else if (kind == "cylinder" || kind == "capsule") {
            collider.form = kind == "cylinder" ? Collider::Form::Cylinder : Collider::Form::Capsule;
            collider.size = {number(node, "radius"), number(node, "length") / 2, 1};
        } else {
            xml_.fail(owner, std::format("<{}> needs a <geometry> with a box, cylinder, sphere or mesh", owner.name()));
        }
        if (collider.size.minCoeff() <= 0) {
            return {};
        }
        return {collider, modelling::surfaceOf(collider)};
    }

    /// Its material's own, or that of the first material of that name which has one.
    [[nodiscard]] Color paintOf(const Node& visual) const {
        Node material = visual.child("material");
        if (const std::string_view name = material.attribute("name").value(); material && !material.child("color")) {
            material = materials_.contains(name) ? materials_.at(name) : Node();
        }
        const Node color = material.child("color");
        return color ? colorOf(numbers<4>(color, "rgba", {}).head<3>()) : modelling::bareMetal;
    }

    void addSolids(const Node& node, Mechanism::Link& link) {
        bool drawn = !node.child("visual").empty();
        for (const Node& visual : node.children("visual")) {
            const Color color = paintOf(visual);
            try {
                paintUsersMesh(link, solidOf(visual).second, color);
            } catch (const InputError&) {
                // Visual meshes are often in formats that are not read here; the collision shapes then stand in.
                drawn = false;
            }
        }
        for (const Node& collision : node.children("collision")) {
            const auto [collider, surface] = solidOf(collision);
            if (collider) {
                link.colliders.push_back(*collider);
            }
            if (!drawn) {
                paintUsersMesh(link, surface, paintOf(node.child("visual")));
            }
        }
    }

    void addLink(const Node& node, const Node& joint, int parent) {
        Mechanism::Link link{node.attribute("name").value(), parent, originOf(joint), jointOf(joint)};
        if (const Node inertial = node.child("inertial")) {
            const Eigen::Isometry3d frame = originOf(inertial);
            const auto moment = [&](const char* name) { return number(inertial.child("inertia"), name, 0); };
            const Eigen::Matrix3d inertia{{moment("ixx"), moment("ixy"), moment("ixz")},
                                          {moment("ixy"), moment("iyy"), moment("iyz")},
                                          {moment("ixz"), moment("iyz"), moment("izz")}};
            link.mass = number(inertial.child("mass"), "value", 0);
            link.centerOfMass = frame.translation();
            link.inertia = frame.linear() * inertia * frame.linear().transpose();
        }
        addSolids(node, link);
        if (link.joint && !linkOfJoint_.emplace(link.joint->name, mechanism_.size()).second) {
            xml_.fail(joint, std::format("there is already a joint '{}'", link.joint->name));
        }
        mechanism_.links.push_back(std::move(link));
    }

    void addMimic(const Node& joint) {
        const Node mimic = joint.child("mimic");
        const auto follower = linkOfJoint_.find(joint.attribute("name").value());
        if (!mimic || follower == linkOfJoint_.end()) {
            return;
        }
        const auto leader = linkOfJoint_.find(mimic.attribute("joint").value());
        if (leader == linkOfJoint_.end()) {
            xml_.fail(mimic, std::format("joint '{}' mimics '{}', and there is no such moving joint", follower->first,
                                         mimic.attribute("joint").value()));
        }
        mechanism_.couplings.push_back(
            {{follower->second, leader->second}, {number(mimic, "offset", 0), number(mimic, "multiplier", 1)}});
    }

    const RobotXml& xml_;
    Mechanism mechanism_;
    std::map<std::string, Node> links_;
    std::map<std::string, std::vector<Node>> jointsFrom_;
    std::map<std::string, Node> jointTo_;
    std::map<std::string, int> linkOfJoint_;
    /// The first of each name that has a colour.
    std::map<std::string_view, Node> materials_;
    MeshBudget budget_;
};

} // namespace

Mechanism readUrdf(const RobotXml& xml) {
    return UrdfReader(xml).take();
}

} // namespace kestrel::grasp
