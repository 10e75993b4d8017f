#include "core/vision/survey.h"

#include "core/io/error.h"
#include "core/vision/learning/recognizer.h"
#include "core/vision/learning/training_set.h"

#include <ranges>

namespace kestrel::vision {

using namespace detector;

namespace {

struct Seen {
    Labels labels{};
    /// By class, best first.
    std::vector<std::vector<Box>> found{};
    float doubt = 0;
};

/// High if a few more or fewer points, or a slightly different patch score, would turn the decision.
float doubtOf(const Verdict& verdict, const ClassModel& model) {
    constexpr int steps = 40;
    const float byPoints = std::exp(-std::abs(static_cast<float>(verdict.points - model.threshold) + 0.5F) / 15);
    for (int step = 1; step < steps && !model.trees.empty(); ++step) {
        for (const float nudge : {0.1F, -0.1F}) {
            Descriptors nudged = verdict.descriptors;
            nudged[Descriptor::Patch] += nudge * static_cast<float>(step);
            if ((pointsOf(model.rules, nudged) >= model.threshold) != (verdict.points >= model.threshold)) {
                return std::max(byPoints, 1 - static_cast<float>(step) / steps);
            }
        }
    }
    return byPoints;
}

Seen see(const detector::Model& model, const Example& example) {
    Seen seen{example.labels};
    std::erase_if(seen.labels.complete, [&](const std::string& name) {
        return !std::ranges::contains(model.classes, name, &ClassModel::name);
    });
    Pipeline pipeline;
    pipeline.look(frameOf(example.image), model.height, model.step);
    for (const ClassModel& ofClass : model.classes) {
        std::vector<Box>& found = seen.found.emplace_back();
        for (const Verdict& verdict : pipeline.judge(ofClass)) {
            seen.doubt = std::max(seen.doubt, doubtOf(verdict, ofClass));
            if (verdict.accepted) {
                found.push_back(verdict.box);
            }
        }
    }
    return seen;
}

} // namespace

Survey survey(const detector::Model& model, const Dataset& dataset, std::span<const std::size_t> pictures,
              const Context& context) {
    Survey result;
    for (const ClassModel& ofClass : model.classes) {
        result.classes.push_back({ofClass.name});
    }
    const auto all = gather("detecting", pictures.size(), context, [&](std::size_t i) {
        try {
            return see(model, dataset.example(pictures[i]));
        } catch (const InputError&) {
            // A damaged image that nobody labelled takes nothing from the scores.
            if (const LabelSummary summary = dataset.summary(pictures[i]);
                !summary.labelled() && summary.problem.empty()) {
                return Seen{};
            }
            throw;
        }
    });
    for (const auto& [picture, seen] : std::views::zip(pictures, all)) {
        result.doubts[picture] = seen.doubt;
        bool labelled = false;
        for (auto&& [score, found] : std::views::zip(result.classes, seen.found)) {
            if (!seen.labels.complete.contains(score.name)) {
                continue;
            }
            labelled = true;
            const References references = referencesOf(seen.labels, score.name);
            const Matching matching = match(found, references, Criterion::Center);
            if (seen.labels.accepted.contains(score.name)) {
                ++score.acceptedImages;
                score.accepted.add(matching);
                continue;
            }
            ++score.images;
            score.centered.add(matching);
            score.iou50.add(match(found, references, Criterion::Iou50));
            for (const auto* boxes : {&matching.misses, &matching.falseAlarms}) {
                for (const Box& box : *boxes) {
                    result.mistakes.push_back({picture, score.name, box, boxes == &matching.falseAlarms});
                }
            }
        }
        result.images += labelled ? 1 : 0;
    }
    return result;
}

} // namespace kestrel::vision
