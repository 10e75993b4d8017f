#pragma once

#include "core/grasp/learning/policy.h"
#include "core/grasp/learning/replay.h"

namespace kestrel::grasp {

struct LearnerSpec {
    PolicySpec policy{};
    std::size_t capacity = 4000;
    double priorityExponent = 0.6;
};

/// What may differ from one lesson to the next.
struct Lesson {
    int batches = 2;
    int batchSize = 64;
    double learningRate = 0.002;
    double weightDecay = 0;
    double discount = 0.5;
    /// See Replay::sample.
    double importanceCorrection = 1;
};

/// One grasp and what came of it, for one choice of target.
struct Experience {
    HeightMap state;
    Action action;
    float reward = 0;
    bool terminal = true;
    /// Unless it is terminal.
    HeightMap next{};
    /// Whether another block was taken away.
    bool cleared = false;
};

/// Q-learning from prioritised replay, with a QTrainer whose averaged network is the policy. The first weights are
/// drawn or read when first needed, which is never if `load` comes first: a resumed run needs no file of weights. So
/// call nothing but `load` on a learner that may be about to resume.
class Learner {
public:
    Learner(const LearnerSpec& spec, std::uint64_t seed);
    Learner(const Learner&) = delete;
    Learner& operator=(const Learner&) = delete;
    ~Learner();

    /// Changes only in `average`, `runOn` and `load`, so another thread may use it during `learn`.
    [[nodiscard]] const Policy& policy() const;
    [[nodiscard]] const Replay& replay() const;

    /// Follows the live setting `device`: call it before each step, while nothing else uses the learner. Throws as
    /// requireDevice.
    void runOn(Device device);

    /// What the replay keeps of it. A learner that clears values the next state here and now, with the target network,
    /// since that takes as long as a decision. Like the policy, this may be used during `learn`.
    [[nodiscard]] Transition digest(const Experience& experience, Outlook outlook = {}) const;
    void remember(Transition transition);
    /// Returns the mean cross-entropy, or NaN if there is nothing to replay. Throws std::runtime_error on divergence.
    double learn(const Lesson& lesson, Random& random, const Context& context = {});
    /// Takes the lesson from the geometric prior's opinion of grasps on a map that shows the target. Nothing is kept of
    /// it in the replay, so what is learnt from real attempts soon prevails.
    void imitatePrior(const HeightMap& map, const Lesson& lesson, Random& random, const Context& context = {});
    /// If `work` throws Cancelled, takes back what it has taught by `learn` and `imitatePrior`, and rethrows.
    void undoIfStopped(const Context& context, const std::function<void()>& work);
    /// Moves the policy this share of the way to the online network. Throws as `learn` does.
    void average(double share);
    void refreshTarget();

    void save(ArchiveWriter& out) const;
    void load(ArchiveReader& in);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace kestrel::grasp
