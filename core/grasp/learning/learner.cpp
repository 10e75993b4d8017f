#include "core/grasp/learning/learner.h"

#include "core/grasp/learning/backend.h"
#include "core/grasp/learning/guidance.h"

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
        trainer->moveTo(spec.network.device);
    }

    /// Once the networks have weights.
    State& started() {
        const std::scoped_lock lock(starting);
        if (!hasWeights) {
            Random random(seed, "weights");
            trainer->start(random);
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
    std::unique_ptr<QTrainer> trainer = backend().makeTrainer(spec);
    std::shared_ptr<QNetwork> target = trainer->target();
    ViewGeometry geometry = target->geometry();
    Policy policy{spec, trainer->averaged()};
    std::mutex starting;
    bool hasWeights = false;
    /// By index in the replay; good until the target network changes.
    std::map<std::size_t, float> nextValues;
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
        state.trainer->moveTo(device);
        state.policy = {state.spec, state.trainer->averaged()};
    }
}

Transition Learner::digest(const Experience& experience, Outlook outlook) const {
    const State& state = state_->started();
    const int reach = state.geometry.reach;
    const auto pack = [&](const HeightMap& map, cv::Rect core) {
        return PackedMap(map, core - cv::Point(reach, reach) + cv::Size(2 * reach, 2 * reach),
                         state.target->readsColor());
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
        Examples examples;
        auto& [views, targets, weights] = examples;
        for (const auto [index, weight] : draws) {
            context.throwIfStopped();
            views.push_back(augmentedView(state.replay[index], state.geometry, state.spec.gripper, random));
            auto lessons = lessonsOf(state.replay[index]);
            if (!state.spec.clearing) {
                lessons[0] = std::lerp(state.targetValue(index, lesson.discount), 0.5F, labelSmoothing);
            }
            for (int output = 0; output < outputs; ++output) {
                targets.push_back(lessons[output].value_or(0));
                weights.push_back(lessons[output] ? weight : 0);
            }
        }
        const auto [loss, q] = state.trainer->fit(examples, lesson.learningRate, lesson.weightDecay, context);
        meanLoss += loss / lesson.batches;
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
        Examples examples;
        for (const auto& [action, chance] : priorAdvice(map, lesson.batchSize, spec.rotations, spec.gripper, random)) {
            examples.views.push_back(augmentedView(digest({map, action}), state.geometry, spec.gripper, random));
            for (int output = 0; output < spec.network.outputs; ++output) {
                examples.targets.push_back(output == LiftsTarget ? chance : 0);
                examples.weights.push_back(output == LiftsTarget ? 1 : 0);
            }
        }
        state.trainer->fit(examples, lesson.learningRate, lesson.weightDecay, context);
    }
}

void Learner::undoIfStopped(const Context& context, const std::function<void()>& work) {
    if (!context.stop.stop_possible()) {
        work();
        return;
    }
    State& state = state_->started();
    state.trainer->mark();
    const std::vector<double> priorities(std::from_range, state.replay.priorities());
    try {
        work();
    } catch (const Cancelled&) {
        state.trainer->rollBack();
        for (std::size_t index = 0; index < priorities.size(); ++index) {
            state.replay.setPriority(index, priorities[index]);
        }
        // A cancelled parallel loop may have left one of these half done.
        state.nextValues.clear();
        throw;
    }
}

void Learner::average(double share) {
    state_->started().trainer->average(share);
}

void Learner::refreshTarget() {
    state_->started().trainer->refreshTarget();
    state_->nextValues.clear();
}

void Learner::save(ArchiveWriter& out) const {
    state_->started().trainer->save(out);
    state_->replay.save(out);
}

void Learner::load(ArchiveReader& in) {
    state_->trainer->load(in);
    state_->hasWeights = true;
    state_->replay.load(in);
}

} // namespace kestrel::grasp
