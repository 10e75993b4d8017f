#include "core/vision/learning/patch_scores.h"

#include "core/vision/learning/boosting.h"
#include "core/vision/learning/recognizer.h"

namespace kestrel::vision {

using namespace detector;

namespace {

constexpr std::size_t rounds = 3;

/// Blobs are few, and can afford more and gentler trees than feet, which are thousands.
Boosting boostingOf(const ClassModel& model, std::size_t round) {
    if (round + 1 < rounds) {
        return {round == 0 ? 32 : 96, 0.25F, 1.5F};
    }
    return model.stances.empty() ? Boosting{400, 0.12F, 2.5F} : Boosting{200, 0.2F, 1.3F};
}

/// Moves `count` random items to the front, and drops the rest.
void keepSome(std::vector<Candidate>& items, std::size_t count, Random& random) {
    count = std::min(count, items.size());
    for (std::size_t i = 0; i < count; ++i) {
        std::swap(items[i], items[i + random.below(items.size() - i)]);
    }
    items.resize(count);
}

struct Harvest {
    const Frame& frame;
    const References& references;
    int fold;
    Random& random;
    PatchPool& pool;

    /// The candidates that fit each object about as well as any does, a little shaken.
    void takeObjects(const std::vector<Candidate>& candidates, std::size_t each) const {
        for (const Box& object : references.objects) {
            const auto fit = [&](const Candidate& candidate) {
                return hits(candidate.box, object) ? intersectionOverUnion(candidate.box, object) : 0;
            };
            const float best = candidates.empty() ? 0 : fit(std::ranges::max(candidates, {}, fit));
            std::vector<Candidate> good;
            std::ranges::copy_if(candidates, std::back_inserter(good), [&](const Candidate& candidate) {
                return fit(candidate) > std::max(0.25F, 0.75F * best);
            });
            for (std::size_t i = 0; i < each && !good.empty(); ++i) {
                const Box& box = good[random.below(good.size())].box;
                const auto shake = [&](double most) { return static_cast<float>(random.uniform(-most, most)); };
                const float zoom = 1 + shake(0.15);
                pool.add(
                    {frame, Box::around(box.centerX() + shake(0.075) * box.width,
                                        box.centerY() + shake(0.06) * box.height, zoom * box.width, zoom * box.height)},
                    {true, fold});
            }
        }
    }

    /// Candidates that are clearly no object, and that `trees` let through.
    void takeOthers(std::vector<Candidate> candidates, const std::vector<Tree>& trees, std::size_t most) const {
        std::erase_if(candidates, [&](Candidate& candidate) {
            return !scorePatch(frame, trees, candidate) || references.ignores(candidate.box) ||
                   std::ranges::any_of(references.objects, [&](const Box& object) {
                       return intersectionOverUnion(candidate.box, object) >
                              (hits(candidate.box, object) ? 0.15F : 0.3F);
                   });
        });
        if (!trees.empty() && candidates.size() > 2 * most) {
            std::ranges::nth_element(candidates, candidates.begin() + static_cast<std::ptrdiff_t>(2 * most),
                                     std::greater(), &Candidate::patch);
            candidates.resize(2 * most);
        }
        keepSome(candidates, most, random);
        for (const Candidate& candidate : candidates) {
            pool.add({frame, candidate.box}, {false, fold});
        }
    }
};

} // namespace

std::vector<BlindTrees> learnPatchScores(detector::Model& model, const TrainingSet& set, const Context& context) {

    constexpr std::size_t othersByRound = 12'000;
    const std::size_t classes = model.classes.size();
    const std::vector<std::size_t> indices = set.spread(600);
    const int copies = set.copies();
    const std::size_t views = indices.size() * copies;
    std::vector<PatchPool> pools(classes);
    std::vector<BlindTrees> blind(classes);
    for (std::size_t round = 0; round < rounds; ++round) {
        auto harvests = gather("collecting patches", views, context, [&](std::size_t i) {
            const std::size_t index = indices[i / copies];
            // The first two copies are left for the rules, but the picture itself is too good to pass over.
            const int copy = static_cast<int>(round * copies + i % copies);
            const TrainingSet::View view = set.view(index, copy == copies ? 0 : copy + 2);
            const Frame frame = frameOf(view.image);
            Random random(set.spec().seed, "patches", round * views + i);
            Pipeline pipeline;
            pipeline.look(frame, model.height, model.step);
            std::vector<PatchPool> found(classes);
            for (std::size_t c = 0; c < classes; ++c) {
                if (view.truth[c]) {
                    const Harvest harvest{frame, *view.truth[c], set.fold(index), random, found[c]};
                    const std::vector<Candidate>& candidates = pipeline.propose(model.classes[c]);
                    harvest.takeObjects(candidates, view.truth[c]->objects.size() < 3 ? 3 : 2);
                    harvest.takeOthers(candidates, model.classes[c].trees, othersByRound / views + 1);
                }
            }
            return found;
        });
        std::vector<cv::Mat1b> byProbe(classes);
        parallelFor(classes, [&](std::size_t c) {
            for (std::vector<PatchPool>& found : harvests) {
                context.throwIfStopped();
                pools[c].add(std::exchange(found[c], {}));
            }
            context.throwIfStopped();
            byProbe[c] = pools[c].byProbe();
        });
        // The last round also grows the trees that are blind to fold 0 and to fold 1.
        const std::size_t kinds = round + 1 < rounds ? 1 : 3;
        auto grown = gather("learning patch scores", classes * kinds, context, [&](std::size_t i) {
            Boosting boosting = boostingOf(model.classes[i / kinds], round);
            boosting.leftOut = static_cast<int>(i % kinds) - 1;
            return boostTrees(byProbe[i / kinds], pools[i / kinds].labels(), boosting,
                              Random(set.spec().seed, "trees", round * 3 + i % kinds), context);
        });
        for (std::size_t c = 0; c < classes; ++c) {
            model.classes[c].trees = grown[c * kinds];
            for (std::size_t fold = 0; fold + 1 < kinds; ++fold) {
                const std::vector<Tree>& trees = grown[c * kinds + 1 + fold];
                blind[c][fold] = trees.empty() ? model.classes[c].trees : trees;
            }
        }
    }
    return blind;
}

} // namespace kestrel::vision
