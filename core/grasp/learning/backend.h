#pragma once

// All that learning asks of LibTorch. The folder libtorch/ implements it, in a module.

#include "core/engine/random.h"
#include "core/grasp/learning/policy.h"
#include "core/grasp/learning/safetensors.h"
#include "core/grasp/learning/view.h"

namespace kestrel::grasp {

/// A network, with the way in which it reads views.
class QNetwork {
public:
    virtual ~QNetwork() = default;

    [[nodiscard]] virtual ViewGeometry geometry() const = 0;
    [[nodiscard]] virtual bool readsColor() const = 0;
    /// Wanted pixels × outputs, from 0 to 1. Any number of threads may call it while the weights stay as they are.
    [[nodiscard]] virtual std::vector<float> values(const View& view) const = 0;
    /// Parameters and buffers, under PyTorch's names.
    [[nodiscard]] virtual std::map<std::string, FloatTensor> weights() const = 0;

    virtual void save(ArchiveWriter& out) const = 0;
    /// Reads what `save` wrote, and moves to the device.
    virtual void load(ArchiveReader& in, Device device) = 0;
};

/// Views, and what each output should be at their wanted pixels.
struct Examples {
    std::vector<View> views{};
    /// Both are wanted pixels × outputs. A weight of 0 masks an output.
    std::vector<float> targets{};
    std::vector<float> weights{};
};

/// A Trainer and its three networks, which start on the processor with weights of 0.
class QTrainer {
public:
    virtual ~QTrainer() = default;

    [[nodiscard]] virtual std::shared_ptr<QNetwork> averaged() const = 0;
    [[nodiscard]] virtual std::shared_ptr<QNetwork> target() const = 0;

    /// Draws or reads the first weights. Throws InputError.
    virtual void start(Random& random) = 0;
    virtual void moveTo(Device device) = 0;

    struct Fitted {
        double loss = 0;
        /// As Examples::targets, from before the step.
        std::vector<float> predictions;
    };
    /// One gradient step of the online network. Throws Cancelled, and std::runtime_error on divergence.
    virtual Fitted fit(const Examples& examples, double learningRate, double weightDecay, const Context& context) = 0;
    /// Copies all that `fit` changes, for `rollBack` to restore.
    virtual void mark() = 0;
    virtual void rollBack() = 0;
    /// Moves the averaged network this share of the way to the online one. Throws on divergence.
    virtual void average(double share) = 0;
    virtual void refreshTarget() = 0;

    virtual void save(ArchiveWriter& out) const = 0;
    virtual void load(ArchiveReader& in) = 0;
};

class Backend {
public:
    virtual ~Backend() = default;

    [[nodiscard]] virtual bool findsCuda() const = 0;
    /// Its weights are all 0, on the processor.
    [[nodiscard]] virtual std::shared_ptr<QNetwork> makeNetwork(const PolicySpec& spec) const = 0;
    [[nodiscard]] virtual std::unique_ptr<QTrainer> makeTrainer(const PolicySpec& spec) const = 0;
};

/// The first call loads LibTorch.
const Backend& backend();

} // namespace kestrel::grasp
