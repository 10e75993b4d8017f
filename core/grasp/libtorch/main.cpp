#include "core/grasp/libtorch/torch_backend.h"

extern "C" const kestrel::grasp::Backend* kestrelTorchBackend() {
    return &kestrel::grasp::torchBackend();
}
