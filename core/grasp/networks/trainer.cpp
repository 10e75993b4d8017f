#include "core/grasp/networks/trainer.h"

#include <torch/optim/adamw.h>

#include <cmath>

namespace kestrel::grasp {

namespace {

/// In nats. Guessing costs 0.7, and a loss this far above that comes a step or two before one that overflows.
constexpr double largestLoss = 1e6;

[[noreturn]] void reportDivergence(const std::string& sign) {
    throw std::runtime_error("Learning diverged: " + sign + ". Lower learning.rate and train again");
}

void copyState(const Network& into, const Network& from) {
    const torch::NoGradGuard noGradients;
    torch::_foreach_copy_(into.state(), from.state());
}

} // namespace

Trainer::Trainer(std::shared_ptr<Network> online, std::shared_ptr<Network> averaged, std::shared_ptr<Network> target)
    : online_(std::move(online)), averaged_(std::move(averaged)), target_(std::move(target)) {
    std::vector<torch::optim::OptimizerParamGroup> groups;
    for (const ParameterGroup& group : online_->groups()) {
        groups.emplace_back(group.parameters);
        rateShares_.push_back(group.rateShare);
    }
    optimizer_ = std::make_unique<torch::optim::AdamW>(groups);
    for (const torch::Tensor& parameter : online_->parameters()) {
        auto moments = std::make_unique<torch::optim::AdamWParamState>();
        moments->exp_avg(torch::zeros_like(parameter)).exp_avg_sq(torch::zeros_like(parameter));
        moments_.push_back(moments.get());
        optimizer_->state()[parameter.unsafeGetTensorImpl()] = std::move(moments);
    }
}

Trainer::~Trainer() = default;

void Trainer::start() {
    copyState(*averaged_, *online_);
    refreshTarget();
}

void Trainer::moveTo(Device device) {
    for (const auto& network : {online_, averaged_, target_}) {
        network->moveTo(device);
    }
    for (auto* moments : moments_) {
        moments->exp_avg(moments->exp_avg().to(online_->device()));
        moments->exp_avg_sq(moments->exp_avg_sq().to(online_->device()));
    }
}

Fit Trainer::fit(const Batch& batch, const torch::Tensor& targets, const torch::Tensor& weights, StepSize step,
                 const std::function<void()>& poll) {
    for (std::size_t group = 0; group < rateShares_.size(); ++group) {
        static_cast<torch::optim::AdamWOptions&>(optimizer_->param_groups()[group].options())
            .lr(step.learningRate * rateShares_[group])
            .weight_decay(step.weightDecay);
    }
    const torch::Device device = online_->device();
    Batch polled = batch.to(device);
    polled.poll = poll;
    const torch::Tensor logits = online_->logits(polled);
    const torch::Tensor loss = torch::binary_cross_entropy_with_logits(logits, targets.to(device), weights.to(device));
    Fit fit{loss.item<double>(), logits.detach().sigmoid().cpu()};
    if (!(fit.loss < largestLoss)) {
        reportDivergence(std::isnan(fit.loss) ? "the loss is not a number" : "the loss is over a million");
    }
    poll();
    optimizer_->zero_grad();
    loss.backward();
    poll();
    optimizer_->step();
    return fit;
}

std::vector<torch::Tensor> Trainer::fitted() const {
    std::vector<torch::Tensor> all;
    for (const torch::Tensor& parameter : online_->parameters()) {
        all.push_back(parameter.detach());
    }
    for (const auto* moments : moments_) {
        all.insert(all.end(), {moments->exp_avg(), moments->exp_avg_sq()});
    }
    return all;
}

void Trainer::average(double share) {
    // A finite loss may still have had a gradient that was not.
    std::vector<torch::Tensor> sums = fitted();
    for (torch::Tensor& sum : sums) {
        sum = sum.sum();
    }
    if (!std::isfinite(torch::stack(sums).sum().item<float>())) {
        reportDivergence("a weight is no longer a number");
    }
    const torch::NoGradGuard noGradients;
    torch::_foreach_lerp_(averaged_->parameters(), online_->parameters(), share);
}

void Trainer::refreshTarget() {
    copyState(*target_, *averaged_);
}

std::vector<torch::Tensor> Trainer::tensors() const {
    std::vector<torch::Tensor> all;
    for (const auto& network : {online_, averaged_, target_}) {
        std::ranges::copy(network->state(), std::back_inserter(all));
    }
    for (const auto* moments : moments_) {
        all.insert(all.end(), {moments->exp_avg(), moments->exp_avg_sq()});
    }
    return all;
}

std::int64_t Trainer::updates() const {
    return moments_.front()->step();
}

void Trainer::setUpdates(std::int64_t updates) {
    for (auto* moments : moments_) {
        moments->step(updates);
    }
}

} // namespace kestrel::grasp
