#pragma once

#include "core/grasp/capture/capture.h"
#include "core/grasp/capture/cloud_records.h"

namespace kestrel::grasp {

/// Gives a cloud the picture and camera of a capture, whose output frame is the cloud's. Points that are an image's
/// keep their pixels, and their camera is fitted. Others are seen through `camera` if it is given, and otherwise drawn
/// from the sensor's place or, if the origin is not that, from above their main plane.
Capture pictureOf(const StoredCloud& cloud, const std::optional<Camera>& camera, const Context& context = {});

} // namespace kestrel::grasp
