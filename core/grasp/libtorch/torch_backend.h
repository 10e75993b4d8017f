#pragma once

#include "core/grasp/learning/backend.h"

namespace kestrel::grasp {

const Backend& torchBackend();

} // namespace kestrel::grasp
