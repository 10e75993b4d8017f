#pragma once

#include "core/vision/detector/patch.h"
#include "core/vision/detector/rules.h"

#include <string>
#include <utility>

namespace kestrel::detector {

/// All that was learnt of one class.
struct ClassModel {
    std::string name;
    ColorTable table{};
    BoxFit fit{};
    /// If there are any, candidates stand on colour edges instead of being blobs.
    std::vector<Stance> stances{};
    /// Empty without a patch score.
    std::vector<Tree> trees{};
    std::vector<Rule> rules{};
    /// The points that a candidate needs.
    int threshold = 1;
};

struct Model {
    /// The height of the training images. Frames of other sizes are measured as if scaled to it.
    int height = 1;
    /// The distance between samples at that height, in pixels.
    int step = 1;
    std::vector<ClassModel> classes{};
};

/// A candidate, and what the rules made of it.
struct Verdict {
    Box box;
    Descriptors descriptors{};
    int points = 0;
    /// Whether it has enough points, and no better candidate is the same object.
    bool accepted = false;
};

struct Detection {
    /// In Model::classes.
    std::size_t classIndex = 0;
    Box box;
    /// From 0.5, for just enough points, towards 1.
    float score = 0;
};

inline int pointsOf(const std::vector<Rule>& rules, const Descriptors& descriptors) {
    int points = 0;
    for (const Rule& rule : rules) {
        points += rule.fires(descriptors) ? rule.weight : 0;
    }
    return points;
}

/// A few rules give few different sums, so the patch score grades those that tie.
inline float scoreOf(const Verdict& verdict, int threshold) {
    const float lead = static_cast<float>(verdict.points - threshold) / 100 +
                       std::max(0.0F, verdict.descriptors[Descriptor::Patch]) / 4;
    return 1 / (1 + std::exp(-lead));
}

/// The stages, one by one. It owns their memory, so keep one for each thread.
class Pipeline {
public:
    /// The frame must outlive the calls that follow.
    void look(const Frame& frame, int trainedHeight, int trainedStep) {
        frame_ = withThreeChannels(frame, converted_);
        scale_ = static_cast<float>(frame.height) / static_cast<float>(trainedHeight);
        samples_.take(frame_, std::max(1, static_cast<int>(std::lround(static_cast<float>(trainedStep) * scale_))));
    }

    /// Every candidate that colour suggests.
    std::vector<Candidate>& propose(const ClassModel& model) {
        candidates_.clear();
        if (!model.stances.empty()) {
            proposeFeet(samples_, model.table, model.stances, candidates_);
            return candidates_;
        }
        encodeRuns(samples_, model.table, runs_);
        for (std::size_t level = 0; level < levels.size(); ++level) {
            findBlobs(runs_[level], parents_, blobs_);
            proposeBlobs(blobs_, static_cast<int>(level), model.fit, samples_.step, scale_, candidates_);
        }
        return candidates_;
    }

    /// The candidates that `trees` let through, with their descriptors.
    std::vector<Verdict> describeAll(const ClassModel& model, const std::vector<Tree>& trees) {
        propose(model);
        if (!trees.empty()) {
            keepBestPatches(frame_, trees, candidates_);
        }
        const Box whole{0, 0, static_cast<float>(frame_.width), static_cast<float>(frame_.height)};
        std::vector<Verdict> verdicts;
        verdicts.reserve(candidates_.size());
        for (const Candidate& candidate : candidates_) {
            verdicts.push_back(
                {intersection(candidate.box, whole), describe(candidate, frame_, samples_, model.table, scale_)});
        }
        return verdicts;
    }

    /// Best first.
    std::vector<Verdict> judge(const ClassModel& model) {
        std::vector<Verdict> verdicts = describeAll(model, model.trees);
        for (Verdict& verdict : verdicts) {
            verdict.points = pointsOf(model.rules, verdict.descriptors);
        }
        std::stable_sort(verdicts.begin(), verdicts.end(),
                         [](const Verdict& a, const Verdict& b) { return a.points > b.points; });
        for (auto next = verdicts.begin(); next != verdicts.end() && next->points >= model.threshold; ++next) {
            next->accepted = std::none_of(verdicts.begin(), next, [&](const Verdict& better) {
                return better.accepted && coincide(better.box, next->box);
            });
        }
        return verdicts;
    }

    /// Class by class, best first.
    std::vector<Detection> detect(const Model& model, const Frame& frame) {
        look(frame, model.height, model.step);
        std::vector<Detection> detections;
        for (std::size_t index = 0; index < model.classes.size(); ++index) {
            for (const Verdict& verdict : judge(model.classes[index])) {
                if (verdict.accepted) {
                    detections.push_back({index, verdict.box, scoreOf(verdict, model.classes[index].threshold)});
                }
            }
        }
        return detections;
    }

    [[nodiscard]] const Samples& samples() const { return samples_; }

private:
    Frame frame_;
    float scale_ = 1;
    std::vector<std::uint8_t> converted_;
    Samples samples_;
    Runs runs_;
    std::vector<std::size_t> parents_;
    std::vector<Blob> blobs_;
    std::vector<Candidate> candidates_;
};

} // namespace kestrel::detector
