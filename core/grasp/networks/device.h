#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace kestrel::grasp {

/// Where a network is asked to run. `Auto` is CUDA where there is one.
enum class Device : std::uint8_t { Auto, Cpu, Cuda };

/// `auto`, `cpu` or `cuda`.
inline std::optional<Device> deviceNamed(std::string_view name) {
    if (name == "auto") {
        return Device::Auto;
    }
    if (name == "cpu") {
        return Device::Cpu;
    }
    return name == "cuda" ? std::optional(Device::Cuda) : std::nullopt;
}

} // namespace kestrel::grasp
