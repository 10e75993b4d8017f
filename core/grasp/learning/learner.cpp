#include "core/grasp/learning/learner.h"

#include "core/grasp/learning/guidance.h"
#include "core/grasp/learning/q_network.h"
#include "core/grasp/networks/trainer.h"

#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

#include <map>
#include <mutex>
#include <ranges>

namespace kestrel::grasp {

namespace {

/// Keeps Q from saturating, where the best grasps would tie.
constexpr float labelSmoothing = 0.04F;

/// A crop around the executed cell, mirrored and jittered within what leaves the outcome much the same.
View augmentedView(const Transition& transition, const ViewGeometry& geometry, const GripperSpec& gripper,
                   Random& random) {
    const auto offset = [&] {
        return (geometry.crop - geometry.stride) / 2 + static_cast<int>(random.below(geometry.stride));
    };
    const auto mirror = [&] { return random.chance(0.5) ? 1 : -1; };
    const auto jitter = [&](double most) { return random.uniform(-most, most); };
    HeightMap map = transition.state.unpack();
    const cv::Point center(map.height.cols / 2, map.height.rows / 2);
    const cv::Point pixel{offset(), offset()};
    const cv::Point2d cell{center.x + jitter(1), center.y + jitter(1)};
    const double angle = transition.angle + jitter(0.08);
    const cv::Vec2d scale = geometry.scaleFor(gripper, transition.narrowing) * (1 + jitter(0.02));
    const cv::Point flips{mirror(), mirror()};
    const float tip = std::max(0.002F, tipHeight(map.height, center, gripper) + static_cast<float>(jitter(0.002)));
    const int side = geometry.crop;
    return {std::move(map), viewTransform(pixel, cell, angle, scale, flips), {side, side}, {pixel}, {tip}};
}

/// What a transition tells of each Output; nothing of those whose condition it did not meet.
std::array<std::optional<float>, OutputCount> lessonsOf(const Transition& transition) {
    std::array<std::optional<float>, OutputCount> lessons{};
    lessons[LiftsTarget] = std::lerp(transition.reward, 0.5F, labelSmoothing);
    if (transition.reward == 0) {
        lessons[LosesTarget] = transition.terminal ? 1 : 0;
    }
    if (!transition.terminal) {
        lessons[LiftsAnother] = std::lerp(transition.cleared ? 1.0F : 0.0F, 0.5F, labelSmoothing);
        lessons[transition.cleared ? ValueAfterClearing : ValueAfterMiss] = transition.nextValue;
    }
    return lessons;
}

} // namespace

struct Learner::State {
    State(const LearnerSpec& learnerSpec, std::uint64_t runSeed)
        : spec(learnerSpec.policy), seed(runSeed), replay(learnerSpec.capacity, learnerSpec.priorityExponent) {
        trainer.moveTo(spec.network.device);
    }

    /// Once the networks have weights.
    State& started() {
        useOneTorchThread();
        const std::scoped_lock lock(starting);
        if (!hasWeights) {
            Random random(seed, "weights");
            online->initialize(random);
            trainer.start();
            hasWeights = true;
        }
        return *this;
    }

    /// The reward, plus the discounted best Q of the next state under the target network.
    float targetValue(std::size_t index, double discount) {
        const Transition& transition = replay[index];
        if (transition.terminal) {
            return transition.reward;
        }
        if (!nextValues.contains(index)) {
            nextValues[index] = Policy(spec, target).qMaps(transition.next.unpack()).bestValue();
        }
        return std::min(1.0F, transition.reward + static_cast<float>(discount) * nextValues[index]);
    }

    PolicySpec spec;
    std::uint64_t seed;
    Replay replay;
    std::shared_ptr<QNetwork> online = makeNetwork(spec);
    std::shared_ptr<QNetwork> averaged = makeNetwork(spec);
    std::shared_ptr<QNetwork> target = makeNetwork(spec);
    Policy policy{spec, averaged};
    Trainer trainer{online->network(), averaged->network(), target->network()};
    std::mutex starting;
    bool hasWeights = false;
    /// By index in the replay; good until the target network changes.
    std::map<std::size_t, float> nextValues;
    /// Trainer::fitted before the present lessons. Its memory is kept, since new pages cost more than the copy.
    std::vector<torch::Tensor> before;
};

Learner::Learner(const LearnerSpec& spec, std::uint64_t seed) : state_(std::make_unique<State>(spec, seed)) {}

Learner::~Learner() = default;

const Policy& Learner::policy() const {
    return state_->started().policy;
}

const Replay& Learner::replay() const {
    return state_->replay;
}

void Learner::runOn(Device device) {
    requireDevice(device);
    if (State& state = *state_; std::exchange(state.spec.network.device, device) != device) {
        state.trainer.moveTo(device);
        state.policy = {state.spec, state.averaged};
    }
}

Transition Learner::digest(const Experience& experience, Outlook outlook) const {
    const State& state = state_->started();
    const int reach = state.online->geometry().reach;
    const auto pack = [&](const HeightMap& map, cv::Rect core) {
        return PackedMap(map, core - cv::Point(reach, reach) + cv::Size(2 * reach, 2 * reach),
                         state.online->readsColor());
    };
    Transition transition{.state = pack(experience.state, {experience.action.cell, cv::Size(1, 1)}),
                          .angle = rotationAngle(experience.action.rotation, state.spec.rotations),
                          .reward = experience.reward,
                          .terminal = experience.terminal,
                          .narrowing = experience.action.narrowing,
                          .cleared = experience.cleared};
    if (!experience.terminal && state.spec.clearing) {
        transition.nextValue = Policy(state.spec, state.target).value(experience.next, outlook);
    } else if (!experience.terminal) {
        transition.next = pack(experience.next, cv::boundingRect(experience.next.target));
    }
    return transition;
}

void Learner::remember(Transition transition) {
    state_->nextValues.erase(state_->replay.add(std::move(transition)));
}

double Learner::learn(const Lesson& lesson, Random& random, const Context& context) {
    State& state = state_->started();
    requireDevice(state.spec.network.device);
    if (state.replay.size() == 0) {
        return std::nan("");
    }
    const int outputs = state.spec.network.outputs;
    double meanLoss = 0;
    for (int batch = 0; batch < lesson.batches; ++batch) {
        const auto draws = state.replay.sample(lesson.batchSize, lesson.importanceCorrection, random);
        std::vector<View> views;
        std::vector<float> targets(draws.size() * outputs);
        std::vector<float> weights(targets.size());
        for (std::size_t i = 0; i < draws.size(); ++i) {
            context.throwIfStopped();
            const std::size_t index = draws[i].index;
            views.push_back(augmentedView(state.replay[index], state.online->geometry(), state.spec.gripper, random));
            auto lessons = lessonsOf(state.replay[index]);
            if (!state.spec.clearing) {
                lessons[0] = std::lerp(state.targetValue(index, lesson.discount), 0.5F, labelSmoothing);
            }
            for (int output = 0; output < outputs; ++output) {
                targets[i * outputs + output] = lessons[output].value_or(0);
                weights[i * outputs + output] = lessons[output] ? draws[i].weight : 0;
            }
        }
        const Fit fit = state.trainer.fit(state.online->encode(views), torch::tensor(targets).view({-1, outputs}),
                                          torch::tensor(weights).view({-1, outputs}),
                                          {lesson.learningRate, lesson.weightDecay}, [&] { context.throwIfStopped(); });
        meanLoss += fit.loss / lesson.batches;
        const float* q = fit.predictions.data_ptr<float>();
        for (std::size_t i = 0; i < draws.size(); ++i) {
            float error = 0;
            for (std::size_t at = i * outputs; at < (i + 1) * outputs; ++at) {
                error = std::max(error, weights[at] > 0 ? std::abs(q[at] - targets[at]) : 0);
            }
            state.replay.setError(draws[i].index, error);
        }
    }
    return meanLoss;
}

void Learner::imitatePrior(const HeightMap& map, const Lesson& lesson, Random& random, const Context& context) {
    State& state = state_->started();
    const PolicySpec& spec = state.spec;
    for (int batch = 0; batch < lesson.batches; ++batch) {
        std::vector<View> views;
        std::vector<float> chances;
        for (const auto& [action, chance] : priorAdvice(map, lesson.batchSize, spec.rotations, spec.gripper, random)) {
            views.push_back(augmentedView(digest({map, action}), state.online->geometry(), spec.gripper, random));
            chances.push_back(chance);
        }
        const torch::Tensor weights = torch::eye(1, spec.network.outputs).expand({lesson.batchSize, -1});
        state.trainer.fit(state.online->encode(views), torch::tensor(chances).unsqueeze(1) * weights, weights,
                          {lesson.learningRate, lesson.weightDecay}, [&] { context.throwIfStopped(); });
    }
}

void Learner::undoIfStopped(const Context& context, const std::function<void()>& work) {
    if (!context.stop.stop_possible()) {
        work();
        return;
    }
    State& state = state_->started();
    const std::vector<torch::Tensor> fitted = state.trainer.fitted();
    state.before.resize(fitted.size());
    for (const auto& [copy, tensor] : std::views::zip(state.before, fitted)) {
        copy = copy.defined() ? copy.copy_(tensor) : tensor.clone();
    }
    const std::int64_t updates = state.trainer.updates();
    const std::vector<double> priorities(std::from_range, state.replay.priorities());
    try {
        work();
    } catch (const Cancelled&) {
        for (const auto& [copy, tensor] : std::views::zip(state.before, fitted)) {
            tensor.copy_(copy);
        }
        state.trainer.setUpdates(updates);
        for (std::size_t index = 0; index < priorities.size(); ++index) {
            state.replay.setPriority(index, priorities[index]);
        }
        // A cancelled parallel loop may have left one of these half done.
        state.nextValues.clear();
        throw;
    }
}

void Learner::average(double share) {
    state_->started().trainer.average(share);
}

void Learner::refreshTarget() {
    state_->started().trainer.refreshTarget();
    state_->nextValues.clear();
}

void Learner::save(ArchiveWriter& out) const {
    saveTensors(state_->started().trainer.tensors(), out);
    out.put(state_->trainer.updates());
    state_->replay.save(out);
}

void Learner::load(ArchiveReader& in) {
    loadTensors(state_->trainer.tensors(), in);
    state_->trainer.setUpdates(in.get<std::int64_t>());
    state_->hasWeights = true;
    state_->replay.load(in);
}

} // namespace kestrel::grasp
