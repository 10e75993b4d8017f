#include "core/grasp/learning/network_settings.h"

#include "core/engine/setting_specs.h"
#include "core/grasp/learning/backend.h"
#include "core/io/error.h"

namespace kestrel::grasp {

std::vector<SettingSpec> describeNetworkSettings() {
    using namespace specs;
    return {choice("network", {"compact", "densenet"},
                   "The Q-network: a small one that learns in seconds, or the paper's two DenseNet-121 trunks."),
            live(choice("device", {"auto", "cpu", "cuda"},
                        "Where the network runs; auto is cuda where there is one. A model that was trained with cuda "
                        "runs on the processor where there is none.")),
            {.name = "densenet.weights",
             .type = SettingType::Paths,
             .defaultValue = Paths{},
             .help = "A safetensors file of DenseNet-121 under torchvision's names, from which both trunks start. It "
                     "is read only as a run begins. Without it the weights are random."},
            whole("densenet.crop", DenseSpec().crop, {64, 224}, "pixels",
                  "The side of the views that it learns from, a multiple of 32. The work grows with its square."),
            flag("densenet.bf16", DenseSpec().bf16, "Use bf16 in the trunks on a processor that has it.")};
}

NetworkSpec networkOf(const Settings& settings) {
    const auto& name = settings.get<std::string>("network");
    const auto& weights = settings.get<Paths>("densenet.weights");
    const int crop = settings.integer("densenet.crop");
    if (weights.size() > 1) {
        throw InputError("densenet.weights names several files; give one, from which both trunks start");
    }
    if (!weights.empty() && name != "densenet") {
        throw InputError("densenet.weights is set, but network is " + name + "; set network to densenet");
    }
    if (crop % 32 != 0) {
        throw InputError("densenet.crop must be a multiple of 32, not " + std::to_string(crop));
    }
    return {.name = name,
            .device = deviceNamed(settings.get<std::string>("device")).value(),
            .dense = {weights.empty() ? std::filesystem::path() : weights.front(), crop,
                      settings.get<bool>("densenet.bf16")}};
}

void requireDevice(Device device) {
    if (device == Device::Cuda && !backend().findsCuda()) {
        throw InputError("device is cuda, but LibTorch finds no CUDA GPU. On a machine with an NVIDIA GPU and its "
                         "driver, start Kestrel with `KESTREL_PRESET=cuda ./run`, which installs the CUDA build of "
                         "LibTorch; otherwise set device to auto or cpu");
    }
}

} // namespace kestrel::grasp
