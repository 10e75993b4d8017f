#include "core/grasp/arm/geom_types.h"
#include "core/grasp/arm/mjcf_screening.h"
#include "core/grasp/arm/modelling.h"
#include "core/grasp/arm/robot_files.h"
#include "core/io/error.h"
#include "core/io/file.h"
#include "core/io/text.h"

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::grasp {

namespace {

namespace fs = std::filesystem;
using Eigen::Vector3d;
using OwnedModel = std::unique_ptr<mjModel, void (*)(mjModel*)>;

/// MuJoCo's viewer shows the groups before this one.
constexpr int firstHiddenGroup = 3;

std::vector<mjsElement*> elementsOf(mjSpec& spec, mjtObj type) {
    std::vector<mjsElement*> all;
    for (mjsElement* each = mjs_firstElement(&spec, type); each != nullptr; each = mjs_nextElement(&spec, each)) {
        all.push_back(each);
    }
    return all;
}

/// Leaves out what is not used here, and would only cost time or memory, or need files.
void strip(mjSpec& spec) {
    for (mjsElement* material : elementsOf(spec, mjOBJ_MATERIAL)) {
        for (int role = 0; role < mjNTEXROLE; ++role) {
            mjs_setInStringVec(mjs_asMaterial(material)->textures, role, "");
        }
    }
    for (const mjtObj type : {mjOBJ_SENSOR, mjOBJ_LIGHT, mjOBJ_TEXTURE, mjOBJ_SKIN, mjOBJ_NUMERIC, mjOBJ_KEY}) {
        for (mjsElement* element : elementsOf(spec, type)) {
            mjs_delete(&spec, element);
        }
    }
    for (mjsElement* element : elementsOf(spec, mjOBJ_HFIELD)) {
        mjsHField& field = *mjs_asHField(element);
        // One without a name goes by its file's.
        if (*mjs_getString(mjs_getName(element)) == '\0') {
            mjs_setName(element, fs::path(mjs_getString(field.file)).stem().c_str());
        }
        mjs_setString(field.file, "");
        field.nrow = field.ncol = 2;
        mjs_setFloat(field.userdata, std::array<float, 4>{}.data(), 4);
    }
    spec.memory = 16 * mebibyte;
    spec.nstack = spec.njmax = spec.nconmax = -1;
    spec.nkey = spec.nuserdata = 0;
    spec.compiler.usethread = spec.compiler.fusestatic = spec.compiler.discardvisual = false;
    spec.compiler.LRopt.mode = mjLRMODE_NONE;
}

OwnedModel compile(const RobotXml& xml) {
    takeOverMujocoErrors();
    ScreenedFiles files(xml);
    const fs::path& file = xml.file();
    const auto refuse = [&](std::string_view message) {
        files.throwIfRefused();
        const auto lines = split(message, "\n") | std::ranges::to<std::vector<std::string>>();
        return InputError(file, "MuJoCo cannot read it: " + join(lines, "; "));
    };
    std::array<char, 1000> error{};
    const OwnedSpec spec(
        mj_parseXML(fs::canonical(fs::absolute(file).parent_path()).append(file.filename().native()).c_str(),
                    files.vfs(), error.data(), error.size()),
        mj_deleteSpec);
    if (!spec) {
        throw refuse(error.data());
    }
    files.admitMeshes();
    strip(*spec);
    // MuJoCo keeps meshes by name and time, and would miss an edit within the same second.
    mj_clearCache(mj_getCache());
    OwnedModel model(mj_compile(spec.get(), files.vfs()), mj_deleteModel);
    if (!model) {
        throw refuse(mjs_getError(spec.get()));
    }
    files.throwIfRefused();
    return model;
}

Eigen::Isometry3d poseAt(const mjtNum* positions, const mjtNum* quaternions, int index) {
    const mjtNum* q = quaternions + 4 * index;
    return Eigen::Translation3d(Vector3d(positions + 3 * index)) * Eigen::Quaterniond(q[0], q[1], q[2], q[3]);
}

/// Turns a compiled model into a Mechanism.
class Converter {
public:
    Converter(const mjModel& model, const fs::path& file)
        : model_(model), mechanism_{.file = file, .links = {{}}}, linkOfBody_(model.nbody, -1),
          linkOfJoint_(model.njnt, -1) {
        checkSolids();
        linkOfBody_[0] = 0;
        for (int body = 1; body < model.nbody; ++body) {
            // What has no joint to turn or slide is scenery: a loose object, a target, a table.
            if (articulated(model.body_rootid[body])) {
                addBody(body);
            }
        }
        for (int site = 0; site < model.nsite; ++site) {
            if (const int parent = linkOfBody_[model.site_bodyid[site]]; parent > 0) {
                mechanism_.links.push_back(
                    {nameOf(mjOBJ_SITE, site), parent, poseAt(model.site_pos, model.site_quat, site)});
            }
        }
        for (int actuator = 0; actuator < model.nactuator; ++actuator) {
            addActuator(actuator);
        }
        for (int equality = 0; equality < model.neq; ++equality) {
            if (model.eq_active0[equality]) {
                addEquality(equality);
            }
        }
    }

    [[nodiscard]] Mechanism take() && { return std::move(mechanism_); }

private:
    [[nodiscard]] std::string nameOf(mjtObj type, int id) const {
        const char* name = mj_id2name(&model_, type, id);
        return name != nullptr ? name : std::format("{} {}", mju_type2Str(type), id);
    }

    [[nodiscard]] bool articulated(int root) const {
        return std::ranges::any_of(std::views::iota(0, static_cast<int>(model_.njnt)), [&](int joint) {
            return model_.body_rootid[model_.jnt_bodyid[joint]] == root && model_.jnt_type[joint] != mjJNT_FREE;
        });
    }

    void checkSolids() const {
        MeshBudget budget;
        int solids = 0;
        for (int body = 1; body < model_.nbody; ++body) {
            if (!articulated(model_.body_rootid[body])) {
                continue;
            }
            if (solids += model_.body_geomnum[body]; solids > mostRobotSolids) {
                throw InputError(mechanism_.file, std::format("has more than {} geoms", mostRobotSolids));
            }
            for (int geom = model_.body_geomadr[body]; geom < model_.body_geomadr[body] + model_.body_geomnum[body];
                 ++geom) {
                if (const int mesh = model_.geom_dataid[geom]; model_.geom_type[geom] == mjGEOM_MESH) {
                    budget.spendTriangles(std::max(model_.mesh_facenum[mesh], model_.mesh_vertnum[mesh]),
                                          mechanism_.file);
                }
            }
        }
    }

    [[nodiscard]] Mechanism::Joint jointAt(int id) const {
        if (model_.jnt_type[id] == mjJNT_BALL) {
            throw InputError(mechanism_.file, std::format("joint '{}' is a ball joint; only hinges and slides are read",
                                                          nameOf(mjOBJ_JOINT, id)));
        }
        const int dof = model_.jnt_dofadr[id];
        Mechanism::Joint joint{.name = nameOf(mjOBJ_JOINT, id),
                               .slides = model_.jnt_type[id] == mjJNT_SLIDE,
                               .axis = Vector3d(model_.jnt_axis + 3 * id),
                               .anchor = Vector3d(model_.jnt_pos + 3 * id),
                               .rest = model_.qpos0[model_.jnt_qposadr[id]],
                               .armature = model_.dof_armature[dof],
                               .damping = model_.dof_damping[dof],
                               .stiffness = model_.jnt_stiffness[id],
                               .springRest = model_.qpos_spring[model_.jnt_qposadr[id]]};
        if (model_.jnt_limited[id]) {
            joint.range = {model_.jnt_range[2 * id], model_.jnt_range[2 * id + 1]};
        }
        if (model_.jnt_actfrclimited[id]) {
            joint.effort = model_.jnt_actfrcrange[2 * id + 1];
        }
        return joint;
    }

    /// A body with several joints becomes a link for each.
    void addBody(int body) {
        auto& links = mechanism_.links;
        if (mechanism_.size() > mostRobotLinks) {
            throw InputError(mechanism_.file, std::format("has more than {} bodies", mostRobotLinks));
        }
        links.push_back({nameOf(mjOBJ_BODY, body), linkOfBody_[model_.body_parentid[body]],
                         poseAt(model_.body_pos, model_.body_quat, body)});
        for (int i = 0; i < model_.body_jntnum[body]; ++i) {
            if (const int joint = model_.body_jntadr[body] + i; model_.jnt_type[joint] != mjJNT_FREE) {
                if (links.back().joint) {
                    links.push_back({std::exchange(links.back().name, {}), mechanism_.size() - 1});
                }
                links.back().joint = jointAt(joint);
                linkOfJoint_[joint] = mechanism_.size() - 1;
            }
        }
        linkOfBody_[body] = mechanism_.size() - 1;
        Mechanism::Link& link = links.back();
        const Eigen::Isometry3d principal = poseAt(model_.body_ipos, model_.body_iquat, body);
        link.mass = model_.body_mass[body];
        link.centerOfMass = principal.translation();
        link.inertia =
            principal.linear() * Vector3d(model_.body_inertia + 3 * body).asDiagonal() * principal.linear().transpose();
        addGeoms(body, link);
    }

    void addGeoms(int body, Mechanism::Link& link) const {
        const auto geoms = std::views::iota(model_.body_geomadr[body]) | std::views::take(model_.body_geomnum[body]);
        const auto opaque = [&](int geom) { return rgbaOf(geom)[3] > 0; };
        const auto visible = [&](int geom) { return model_.geom_group[geom] < firstHiddenGroup && opaque(geom); };
        const bool anyVisible = std::ranges::any_of(geoms, visible);
        for (const int geom : geoms) {
            const bool collides = model_.geom_contype[geom] != 0 || model_.geom_conaffinity[geom] != 0;
            const auto [collider, surface] = solidAt(geom);
            if (collides && collider) {
                link.colliders.push_back(*collider);
            }
            if (anyVisible ? visible(geom) : collides) {
                const Eigen::Vector4f rgba = rgbaOf(geom);
                const bool unpainted = !anyVisible || rgba == Eigen::Vector4f(0.5, 0.5, 0.5, 1);
                paintUsersMesh(link, surface,
                               unpainted ? modelling::bareMetal : colorOf(rgba.head<3>().cast<double>()));
            }
        }
    }

    /// A geom's own colour prevails over its material's, unless it is the default.
    [[nodiscard]] Eigen::Vector4f rgbaOf(int geom) const {
        const Eigen::Vector4f own(model_.geom_rgba + 4 * geom);
        const int material = model_.geom_matid[geom];
        return material >= 0 && own == Eigen::Vector4f(0.5, 0.5, 0.5, 1)
                   ? Eigen::Vector4f(model_.mat_rgba + 4 * material)
                   : own;
    }

    /// Both are in the body's frame.
    [[nodiscard]] std::pair<std::optional<Collider>, Mesh> solidAt(int geom) const {
        const Eigen::Isometry3d pose = poseAt(model_.geom_pos, model_.geom_quat, geom);
        const auto form = std::ranges::find(geomTypes, model_.geom_type[geom]);
        if (form == geomTypes.end()) {
            return {};
        }
        if (*form != mjGEOM_MESH) {
            const Collider collider{static_cast<Collider::Form>(form - geomTypes.begin()),
                                    Vector3d(model_.geom_size + 3 * geom), pose};
            return {collider, modelling::surfaceOf(collider)};
        }
        const int id = model_.geom_dataid[geom];
        Mesh mesh;
        for (int i = 0; i < model_.mesh_vertnum[id]; ++i) {
            mesh.vertices.emplace_back(model_.mesh_vert + 3 * (model_.mesh_vertadr[id] + i));
        }
        for (int i = 0; i < model_.mesh_facenum[id]; ++i) {
            mesh.triangles.emplace_back(model_.mesh_face + 3 * (model_.mesh_faceadr[id] + i));
        }
        modelling::transform(mesh, pose);
        return {modelling::hullOf(mesh), mesh};
    }

    Mechanism::Joint* drive(int joint) {
        if (linkOfJoint_[joint] < 0) {
            return nullptr;
        }
        Mechanism::Joint& driven = *mechanism_.links[linkOfJoint_[joint]].joint;
        driven.driven = true;
        return &driven;
    }

    void addActuator(int id) {
        const int target = model_.actuator_trnid[2 * id];
        if (model_.actuator_trntype[id] == mjTRN_TENDON) {
            for (int i = 0; i < model_.tendon_num[target]; ++i) {
                if (const int wrap = model_.tendon_adr[target] + i; model_.wrap_type[wrap] == mjWRAP_JOINT) {
                    drive(model_.wrap_objid[wrap]);
                }
            }
        } else if (model_.actuator_trntype[id] == mjTRN_JOINT) {
            Mechanism::Joint* joint = drive(target);
            if (const auto effort = effortOf(id); joint != nullptr && effort) {
                joint->effort = std::min(*effort, joint->effort.value_or(*effort));
            }
        }
    }

    [[nodiscard]] std::optional<double> effortOf(int actuator) const {
        const double gear = std::abs(model_.actuator_gear[6 * model_.actuator_outadr[actuator]]);
        if (model_.actuator_forcelimited[actuator]) {
            return gear * model_.actuator_forcerange[2 * actuator + 1];
        }
        // A plain motor's control is its force.
        if (const int control = model_.actuator_ctrladr[actuator];
            model_.actuator_biastype[actuator] == mjBIAS_NONE && control >= 0 && model_.actuator_ctrllimited[control]) {
            return gear * std::abs(model_.actuator_gainprm[mjNGAIN * actuator]) *
                   model_.actuator_ctrlrange[2 * control + 1];
        }
        return {};
    }

    void addEquality(int id) {
        const std::array ends{model_.eq_obj1id[id], model_.eq_obj2id[id]};
        const mjtNum* data = model_.eq_data + mjNEQDATA * id;
        if (model_.eq_type[id] == mjEQ_JOINT && ends[1] >= 0) {
            if (const std::array links{linkOfJoint_[ends[0]], linkOfJoint_[ends[1]]}; std::ranges::min(links) > 0) {
                mechanism_.couplings.push_back({links, {data[0], data[1], data[2], data[3], data[4]}});
            }
            return;
        }
        const bool joinsBodies = model_.eq_type[id] == mjEQ_CONNECT || model_.eq_type[id] == mjEQ_WELD;
        Mechanism::Pin pin;
        for (int end = 0; end < 2 && joinsBodies; ++end) {
            const bool site = model_.eq_objtype[id] == mjOBJ_SITE;
            pin.links[end] = linkOfBody_[site ? model_.site_bodyid[ends[end]] : ends[end]];
            pin.points[end] = Vector3d(site ? model_.site_pos + 3 * ends[end] : data + 3 * end);
        }
        if (joinsBodies && std::ranges::min(pin.links) <= 0) {
            return;
        }
        if (model_.eq_type[id] != mjEQ_CONNECT) {
            throw InputError(mechanism_.file, std::format("'{}' is an equality of a kind that is not read; only those "
                                                          "between two joints, and connect, are",
                                                          nameOf(mjOBJ_EQUALITY, id)));
        }
        mechanism_.pins.push_back(pin);
    }

    const mjModel& model_;
    Mechanism mechanism_;
    std::vector<int> linkOfBody_;
    std::vector<int> linkOfJoint_;
};

} // namespace

Mechanism readMjcf(const RobotXml& xml) {
    return Converter(*compile(xml), xml.file()).take();
}

} // namespace kestrel::grasp
