#include "core/grasp/libtorch/torch_backend.h"

#include "core/grasp/libtorch/torch_network.h"
#include "core/grasp/networks/trainer.h"

#include <ranges>

namespace kestrel::grasp {

namespace {

class TorchTrainer : public QTrainer {
public:
    explicit TorchTrainer(const PolicySpec& spec)
        : outputs_(spec.network.outputs), online_(makeTorchNetwork(spec)), averaged_(makeTorchNetwork(spec)),
          target_(makeTorchNetwork(spec)) {}

    [[nodiscard]] std::shared_ptr<QNetwork> averaged() const override { return averaged_; }
    [[nodiscard]] std::shared_ptr<QNetwork> target() const override { return target_; }

    void start(Random& random) override {
        useOneTorchThread();
        online_->initialize(random);
        trainer_.start();
    }

    void moveTo(Device device) override {
        useOneTorchThread();
        trainer_.moveTo(device);
    }

    Fitted fit(const Examples& examples, double learningRate, double weightDecay, const Context& context) override {
        useOneTorchThread();
        const Fit fit =
            trainer_.fit(online_->encode(examples.views), torch::tensor(examples.targets).view({-1, outputs_}),
                         torch::tensor(examples.weights).view({-1, outputs_}), {learningRate, weightDecay},
                         [&] { context.throwIfStopped(); });
        return {fit.loss, floatsOf(fit.predictions)};
    }

    void mark() override {
        useOneTorchThread();
        const std::vector<torch::Tensor> fitted = trainer_.fitted();
        marked_.resize(fitted.size());
        for (const auto& [copy, tensor] : std::views::zip(marked_, fitted)) {
            copy = copy.defined() ? copy.copy_(tensor) : tensor.clone();
        }
        markedUpdates_ = trainer_.updates();
    }

    void rollBack() override {
        useOneTorchThread();
        for (const auto& [copy, tensor] : std::views::zip(marked_, trainer_.fitted())) {
            tensor.copy_(copy);
        }
        trainer_.setUpdates(markedUpdates_);
    }

    void average(double share) override {
        useOneTorchThread();
        trainer_.average(share);
    }

    void refreshTarget() override {
        useOneTorchThread();
        trainer_.refreshTarget();
    }

    void save(ArchiveWriter& out) const override {
        saveTensors(trainer_.tensors(), out);
        out.put(trainer_.updates());
    }

    void load(ArchiveReader& in) override {
        loadTensors(trainer_.tensors(), in);
        trainer_.setUpdates(in.get<std::int64_t>());
    }

private:
    std::int64_t outputs_;
    std::shared_ptr<TorchNetwork> online_;
    std::shared_ptr<TorchNetwork> averaged_;
    std::shared_ptr<TorchNetwork> target_;
    Trainer trainer_{online_->network(), averaged_->network(), target_->network()};
    /// Its memory is kept, since new pages cost more than the copy.
    std::vector<torch::Tensor> marked_;
    std::int64_t markedUpdates_ = 0;
};

class TorchBackend : public Backend {
public:
    [[nodiscard]] bool findsCuda() const override { return hasCuda(); }
    [[nodiscard]] std::shared_ptr<QNetwork> makeNetwork(const PolicySpec& spec) const override {
        return makeTorchNetwork(spec);
    }
    [[nodiscard]] std::unique_ptr<QTrainer> makeTrainer(const PolicySpec& spec) const override {
        return std::make_unique<TorchTrainer>(spec);
    }
};

} // namespace

const Backend& torchBackend() {
    static const TorchBackend instance;
    return instance;
}

} // namespace kestrel::grasp
