#pragma once

#include "core/engine/settings.h"
#include "core/grasp/networks/device.h"

namespace kestrel::grasp {

struct DenseSpec {
    /// A safetensors file from which both trunks start; empty for random weights.
    std::filesystem::path weights{};
    /// As ViewGeometry::crop.
    int crop = 64;
    /// Whether the trunks use bf16 on a processor that has it.
    bool bf16 = true;
};

/// Which network, and where it runs.
struct NetworkSpec {
    std::string name = "compact";
    /// How many logits it gives for each grasp.
    int outputs = 1;
    Device device = Device::Auto;
    DenseSpec dense{};
};

std::vector<SettingSpec> describeNetworkSettings();
NetworkSpec networkOf(const Settings& settings);

/// Throws InputError, which says how to set CUDA up, if `device` asks for it and there is none.
void requireDevice(Device device);

} // namespace kestrel::grasp
