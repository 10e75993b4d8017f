#include "core/grasp/learning/learner.h"

#include "core/grasp/learning/q_network.h"

#include <opencv2/imgproc.hpp>
#include <torch/optim/adamw.h>

#include <map>

namespace kestrel::grasp {

namespace {

/// Keeps Q from saturating, where the best grasps would tie.
constexpr float labelSmoothing = 0.04F;

/// The smallest view of the executed cell, mirrored and jittered within what leaves the outcome much the same.
View augmentedView(const Transition& transition, const ViewGeometry& geometry, const GripperSpec& gripper,
                   Random& random) {
    const auto offset = [&] { return geometry.margin + static_cast<int>(random.below(geometry.stride)); };
    const auto mirror = [&] { return random.chance(0.5) ? 1 : -1; };
    const auto jitter = [&](double most) { return random.uniform(-most, most); };
    HeightMap map = transition.state.unpack();
    const cv::Point center(map.height.cols / 2, map.height.rows / 2);
    const cv::Point pixel{offset(), offset()};
    const cv::Point2d cell{center.x + jitter(1), center.y + jitter(1)};
    const double angle = transition.angle + jitter(0.08);
    const double scale = geometry.scale * (1 + jitter(0.02));
    const cv::Point flips{mirror(), mirror()};
    const float tip = std::max(0.002F, tipHeight(map.height, center, gripper) + static_cast<float>(jitter(0.002)));
    const int side = 2 * geometry.margin + geometry.stride;
    return {std::move(map), viewTransform(pixel, cell, angle, scale, flips), {side, side}, {pixel}, {tip}};
}

void blend(const QNetwork& into, const QNetwork& from, double share) {
    const torch::NoGradGuard noGradients;
    torch::_foreach_lerp_(into.parameters(), from.parameters(), share);
}

} // namespace

struct Learner::State {
    explicit State(const LearnerSpec& learnerSpec)
        : spec(learnerSpec.policy), replay(learnerSpec.capacity, learnerSpec.priorityExponent) {
        for (const torch::Tensor& parameter : online->parameters()) {
            auto moments = std::make_unique<torch::optim::AdamWParamState>();
            moments->exp_avg(torch::zeros_like(parameter)).exp_avg_sq(torch::zeros_like(parameter));
            adamStates.push_back(moments.get());
            optimizer.state()[parameter.unsafeGetTensorImpl()] = std::move(moments);
        }
    }

    /// The reward, plus the discounted best Q of the next state under the target network.
    float targetValue(std::size_t index, double discount) {
        const Transition& transition = replay[index];
        if (transition.terminal) {
            return transition.reward;
        }
        if (!nextValues.contains(index)) {
            const QMaps q = Policy(spec, target).qMaps(transition.next.unpack());
            nextValues[index] = q.best().transform([&](Action best) { return q.at(best); }).value_or(0);
        }
        return std::min(1.0F, transition.reward + static_cast<float>(discount) * nextValues[index]);
    }

    [[nodiscard]] std::vector<torch::Tensor> tensors() const {
        std::vector<torch::Tensor> all;
        for (const auto& network : {online, averaged, target}) {
            all.append_range(network->parameters());
        }
        for (const auto* moments : adamStates) {
            all.append_range(std::array{moments->exp_avg(), moments->exp_avg_sq()});
        }
        return all;
    }

    PolicySpec spec;
    Replay replay;
    std::shared_ptr<QNetwork> online = makeNetwork(spec);
    std::shared_ptr<QNetwork> averaged = makeNetwork(spec);
    std::shared_ptr<QNetwork> target = makeNetwork(spec);
    Policy policy{spec, averaged};
    torch::optim::AdamW optimizer{online->parameters()};
    std::vector<torch::optim::AdamWParamState*> adamStates;
    /// By index in the replay; good until the target network changes.
    std::map<std::size_t, float> nextValues;
};

Learner::Learner(const LearnerSpec& spec, std::uint64_t seed) : state_(std::make_unique<State>(spec)) {
    Random random(seed, "weights");
    state_->online->initialize(random);
    average(1);
    refreshTarget();
}

Learner::~Learner() = default;

const Policy& Learner::policy() const {
    return state_->policy;
}

const Replay& Learner::replay() const {
    return state_->replay;
}

void Learner::remember(const Experience& experience) {
    const int reach = state_->online->geometry().reach();
    const auto pack = [&](const HeightMap& map, cv::Rect core) {
        return PackedMap(map, core - cv::Point(reach, reach) + cv::Size(2 * reach, 2 * reach),
                         state_->online->readsColor());
    };
    const bool follows = !experience.next.height.empty();
    state_->nextValues.erase(state_->replay.add(
        {.state = pack(experience.state, {experience.action.cell, cv::Size(1, 1)}),
         .angle = rotationAngle(experience.action.rotation, state_->spec.rotations),
         .reward = experience.reward,
         .terminal = experience.terminal || !follows,
         .next = follows ? pack(experience.next, cv::boundingRect(experience.next.target)) : PackedMap()}));
}

double Learner::learn(const Lesson& lesson, Random& random) {
    State& state = *state_;
    if (state.replay.size() == 0) {
        return std::nan("");
    }
    useOneTorchThread();
    static_cast<torch::optim::AdamWOptions&>(state.optimizer.param_groups().front().options())
        .lr(lesson.learningRate)
        .weight_decay(lesson.weightDecay);
    double meanLoss = 0;
    for (int batch = 0; batch < lesson.batches; ++batch) {
        const auto draws = state.replay.sample(lesson.batchSize, lesson.importanceCorrection, random);
        std::vector<View> views;
        std::vector<float> targets;
        std::vector<float> weights;
        for (const Replay::Draw& draw : draws) {
            views.push_back(
                augmentedView(state.replay[draw.index], state.online->geometry(), state.spec.gripper, random));
            targets.push_back(std::lerp(state.targetValue(draw.index, lesson.discount), 0.5F, labelSmoothing));
            weights.push_back(draw.weight);
        }
        const torch::Tensor logits = state.online->logits(views);
        const torch::Tensor loss =
            torch::binary_cross_entropy_with_logits(logits, torch::tensor(targets), torch::tensor(weights));
        meanLoss += loss.item<double>() / lesson.batches;
        if (!std::isfinite(meanLoss)) {
            throw std::runtime_error(
                "Learning diverged: the loss is not a number. Lower learning.rate and train again");
        }
        state.optimizer.zero_grad();
        loss.backward();
        state.optimizer.step();

        const torch::Tensor q = logits.detach().sigmoid();
        for (std::size_t i = 0; i < draws.size(); ++i) {
            state.replay.setError(draws[i].index, q.data_ptr<float>()[i] - targets[i]);
        }
    }
    return meanLoss;
}

void Learner::average(double share) {
    blend(*state_->averaged, *state_->online, share);
}

void Learner::refreshTarget() {
    blend(*state_->target, *state_->averaged, 1);
    state_->nextValues.clear();
}

void Learner::save(ArchiveWriter& out) const {
    saveTensors(state_->tensors(), out);
    out.put(state_->adamStates.front()->step());
    state_->replay.save(out);
}

void Learner::load(ArchiveReader& in) {
    loadTensors(state_->tensors(), in);
    const auto updates = in.get<std::int64_t>();
    for (auto* moments : state_->adamStates) {
        moments->step(updates);
    }
    state_->replay.load(in);
}

} // namespace kestrel::grasp
