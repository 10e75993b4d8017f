#pragma once

#include "core/grasp/arm/robot_files.h"

#include <mujoco/mujoco.h>

#include <exception>
#include <set>

namespace kestrel::grasp {

/// The only way in which MuJoCo reads a user's description. On its own it would open any file that is named, wait on a
/// pipe for ever, and take as much memory as a few lines ask for.
class ScreenedFiles {
public:
    /// Throws InputError if the file, or one that it includes, would run code or grow past the limits.
    explicit ScreenedFiles(const RobotXml& xml);
    ScreenedFiles(const ScreenedFiles&) = delete;
    ScreenedFiles& operator=(const ScreenedFiles&) = delete;
    ~ScreenedFiles();

    /// For mj_parseXML and mj_compile. Until `admitMeshes` it reads only the files that were screened.
    [[nodiscard]] const mjVFS* vfs() const { return &vfs_; }
    void admitMeshes() { meshes_.emplace(); }
    /// Throws the InputError for which a file was kept from MuJoCo, if one was.
    void throwIfRefused() const;

private:
    /// Empty if the file is refused.
    std::string read(const std::filesystem::path& file) noexcept;

    std::set<std::filesystem::path> screened_;
    std::optional<MeshBudget> meshes_;
    std::exception_ptr refusal_;
    mjpResourceProvider provider_{};
    mjVFS vfs_{};
};

} // namespace kestrel::grasp
