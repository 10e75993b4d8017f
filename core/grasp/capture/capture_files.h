#pragma once

#include "core/engine/context.h"
#include "core/grasp/capture/capture.h"

#include <filesystem>
#include <span>

namespace kestrel::grasp {

/// The files of one capture: `color`, `depth` and `camera`, or else `cloud`. Paths that are not given are empty.
struct CaptureFiles {
    std::filesystem::path color{};
    std::filesystem::path depth{};
    /// The colour camera's calibration.
    std::filesystem::path camera{};
    std::filesystem::path cloud{};
    /// Camera to world.
    std::filesystem::path pose{};
    /// For depth that is not aligned to colour: the depth camera's calibration, and its pose in the colour camera's
    /// frame.
    std::filesystem::path depthCamera{};
    std::filesystem::path depthToColor{};
    /// Metres per stored unit; by default 0.001 for integers and 1 for floats.
    std::optional<double> depthScale{};
};

/// Throws InputError with file, place and cause, and the option that mends it.
Capture loadCapture(const CaptureFiles& files, const Context& context = {});

/// Whether its name is that of an image or a cloud, from which a capture can be guessed.
bool showsCapture(const std::filesystem::path& file);

/// Sorts files that the user picked or dropped into their roles, and proposes the missing ones from the same folder.
/// What stays unclear is left empty.
CaptureFiles guessCaptureFiles(std::span<const std::filesystem::path> picked);

} // namespace kestrel::grasp
