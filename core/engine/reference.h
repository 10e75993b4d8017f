#pragma once

#include "core/engine/study.h"

namespace kestrel {

/// Every study's settings as a Markdown page.
std::string settingsReference(Studies studies);

} // namespace kestrel
