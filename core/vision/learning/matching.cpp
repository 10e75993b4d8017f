#include "core/vision/learning/matching.h"

#include <ranges>

namespace kestrel::vision {

using detector::Box;

namespace {

double share(std::size_t part, std::size_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

} // namespace

bool References::ignores(const Box& box) const {
    return std::ranges::any_of(ignored,
                               [&](const Box& region) { return region.contains(box.centerX(), box.centerY()); });
}

References referencesOf(const Labels& labels, const std::string& className) {
    References references;
    for (const Region& region : labels.regions) {
        if (const cv::Rect2f bounds = region.bounds(); region.className == className && !bounds.empty()) {
            (region.ignore ? references.ignored : references.objects)
                .push_back({bounds.x, bounds.y, bounds.width, bounds.height});
        }
    }
    return references;
}

bool hits(const Box& found, const Box& reference) {
    return reference.contains(found.centerX(), found.centerY()) && found.area() <= 9 * reference.area() &&
           reference.area() <= 9 * found.area();
}

Matching match(std::span<const Box> found, const References& references, Criterion criterion) {
    Matching matching{.misses = references.objects};
    for (const Box& box : found) {
        const auto quality = [&](const Box& reference) {
            const float overlap = intersectionOverUnion(box, reference);
            return (criterion == Criterion::Center ? hits(box, reference) : overlap >= 0.5F) ? overlap : -1;
        };
        if (const auto best = std::ranges::max_element(matching.misses, {}, quality);
            best != matching.misses.end() && quality(*best) >= 0) {
            matching.misses.erase(best);
            ++matching.hits;
        } else if (!references.ignores(box)) {
            matching.falseAlarms.push_back(box);
        }
    }
    return matching;
}

void Tally::add(const Matching& matching) {
    hits += matching.hits;
    misses += matching.misses.size();
    falseAlarms += matching.falseAlarms.size();
}

double Tally::precision() const {
    return share(hits, hits + falseAlarms);
}

double Tally::recall() const {
    return share(hits, hits + misses);
}

double Tally::f1() const {
    return share(2 * hits, 2 * hits + misses + falseAlarms);
}

} // namespace kestrel::vision
