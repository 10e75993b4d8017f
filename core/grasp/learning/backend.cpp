#include "core/grasp/learning/backend.h"

#include "core/io/module.h"

namespace kestrel::grasp {

const Backend& backend() {
    static const Backend& loaded = *callModule<const Backend>("torch", "kestrelTorchBackend");
    return loaded;
}

} // namespace kestrel::grasp
