#include "core/vision/learning/proposer.h"

#include "core/vision/learning/recognizer.h"

#include <ranges>

namespace kestrel::vision {

using namespace detector;

namespace {

/// 0 if there are no items.
template <class Items, class Value>
float quantile(const Items& items, double share, const Value& value) {
    auto values = items | std::views::transform(value) | std::ranges::to<std::vector<float>>();
    std::ranges::sort(values);
    return values.empty() ? 0 : values[std::lround(share * static_cast<double>(values.size() - 1))];
}

/// An object, and the candidate that overlaps it most.
struct Pairing {
    Box object;
    Box found{};

    [[nodiscard]] float overlap() const { return intersectionOverUnion(object, found); }
};

/// By class.
std::vector<std::vector<Pairing>> pairUp(const detector::Model& model, const TrainingSet& set, const Context& context) {
    const std::vector<std::size_t> indices = set.spread(200);
    const auto byImage = gather("fitting boxes", indices.size(), context, [&](std::size_t i) {
        const TrainingSet::View view = set.view(indices[i], 0);
        Pipeline pipeline;
        pipeline.look(frameOf(view.image), model.height, model.step);
        std::vector<std::vector<Pairing>> pairings(model.classes.size());
        for (std::size_t c = 0; c < pairings.size(); ++c) {
            const std::vector<Candidate>& candidates = pipeline.propose(model.classes[c]);
            for (const Box& object : view.truth[c].value_or(References{}).objects) {
                const auto best = std::ranges::max_element(candidates, {}, [&](const Candidate& candidate) {
                    return intersectionOverUnion(candidate.box, object);
                });
                pairings[c].push_back({object, best != candidates.end() ? best->box : Box{}});
            }
        }
        return pairings;
    });
    std::vector<std::vector<Pairing>> byClass(model.classes.size());
    for (const auto& pairings : byImage) {
        for (std::size_t c = 0; c < byClass.size(); ++c) {
            byClass[c].append_range(pairings[c]);
        }
    }
    return byClass;
}

double recallOf(const std::vector<Pairing>& pairings) {
    return static_cast<double>(
               std::ranges::count_if(pairings, [](const Pairing& pairing) { return pairing.overlap() > 0.4F; })) /
           static_cast<double>(std::max<std::size_t>(1, pairings.size()));
}

/// People pad small objects more than large ones, so the padding comes from the small and the stretch from the large.
BoxFit fitBoxes(std::vector<Pairing> pairings) {
    std::erase_if(pairings, [](const Pairing& pairing) { return pairing.overlap() < 0.08F; });
    std::ranges::sort(pairings, {}, [](const Pairing& pairing) { return pairing.object.area(); });
    if (pairings.empty()) {
        return {};
    }
    const auto along = [&](float Box::* start, float Box::* side) {
        const auto median = [](const auto& items, const auto& value) { return quantile(items, 0.5, value); };
        const float pad = std::max(0.0F, median(pairings | std::views::take(pairings.size() / 2 + 1),
                                                [&](const Pairing& p) { return p.object.*side - p.found.*side; }));
        const float stretch = median(pairings | std::views::drop(2 * pairings.size() / 3),
                                     [&](const Pairing& p) { return (p.object.*side - pad) / p.found.*side; });
        const float shift = median(pairings, [&](const Pairing& p) {
            return (p.object.*start - p.found.*start + (p.object.*side - p.found.*side) / 2) / p.object.*side;
        });
        return std::tuple(std::max(0.5F, stretch), pad, shift);
    };
    BoxFit fit;
    std::tie(fit.stretchX, fit.padX, fit.shiftX) = along(&Box::x, &Box::width);
    std::tie(fit.stretchY, fit.padY, fit.shiftY) = along(&Box::y, &Box::height);
    return fit;
}

/// A ladder of sizes, each allowed in the rows where objects of about that size were seen to stand, and a little more.
std::vector<Stance> stancesOf(const std::vector<Box>& objects, float imageHeight) {
    constexpr float rung = 1.4F;
    constexpr float slack = 0.035F;
    const auto size = [](const Box& box) { return std::sqrt(box.area()); };
    std::vector<Stance> stances;
    const float largest = quantile(objects, 0.99, size);
    const float smallest = std::max(4.0F, quantile(objects, 0.05, size));
    for (int i = 0; smallest * std::pow(rung, i - 0.5) < largest; ++i) {
        const auto side = static_cast<float>(smallest * std::pow(rung, i));
        const auto alike =
            objects |
            std::views::filter([&](const Box& box) { return size(box) > side / rung && size(box) < side * rung; }) |
            std::ranges::to<std::vector>();
        if (!alike.empty()) {
            const float slimness =
                std::sqrt(quantile(alike, 0.5, [](const Box& box) { return box.height / box.width; }));
            const float reach = slack + 0.3F * side / imageHeight;
            stances.push_back({.width = side / slimness / imageHeight,
                               .height = side * slimness / imageHeight,
                               .firstRow = quantile(alike, 0.01, &Box::bottom) / imageHeight - reach,
                               .lastRow = quantile(alike, 0.99, &Box::bottom) / imageHeight + reach,
                               .margin = 0.06F * side * slimness / imageHeight});
        }
    }
    return stances;
}

} // namespace

detector::Model learnProposer(const TrainingSet& set, const std::vector<ClassColors>& colors, bool feet,
                              const Context& context) {
    constexpr int coarsest = 6;
    detector::Model model{set.spec().height, coarsest};
    std::vector<std::vector<Box>> objects(colors.size());
    const std::vector<std::size_t> indices = set.spread(1000);
    for (const Truth& truth : gather("measuring objects", indices.size(), context,
                                     [&](std::size_t i) { return set.view(indices[i], 0).truth; })) {
        for (const auto& [c, references] : truth | std::views::enumerate) {
            objects[c].append_range(references.value_or(References{}).objects);
        }
    }
    for (std::size_t c = 0; c < colors.size(); ++c) {
        model.classes.push_back({set.spec().classes[c], colors[c].againstAll});
        // The small objects of every class must span about four samples.
        const float small = quantile(objects[c], 0.1, [](const Box& box) { return std::sqrt(box.area()); });
        model.step = std::clamp(static_cast<int>(small / 4.5F), 1, model.step);
    }
    for (const auto& [c, pairings] : pairUp(model, set, context) | std::views::enumerate) {
        model.classes[c].fit = fitBoxes(pairings);
    }
    if (!feet) {
        return model;
    }
    const auto byBlobs = pairUp(model, set, context);
    detector::Model standing = model;
    for (std::size_t c = 0; c < colors.size(); ++c) {
        if (recallOf(byBlobs[c]) < 0.85) {
            standing.classes[c].table = colors[c].againstGround;
            standing.classes[c].stances = stancesOf(objects[c], static_cast<float>(model.height));
        }
    }
    // Feet are many more candidates, so they must find clearly more.
    for (const auto& [c, pairings] : pairUp(standing, set, context) | std::views::enumerate) {
        if (!standing.classes[c].stances.empty() && recallOf(pairings) > recallOf(byBlobs[c]) + 0.12) {
            model.classes[c] = standing.classes[c];
        }
    }
    return model;
}

} // namespace kestrel::vision
