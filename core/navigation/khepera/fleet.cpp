#include "core/navigation/khepera/fleet.h"

#include "core/engine/random.h"
#include "core/navigation/khepera/batch.h"

#include <algorithm>

namespace kestrel::navigation::khepera {

namespace {

/// From the island, as a share of a turn from -0.5 to 0.5.
double bearing(const Layout& layout, const Batch& batch, std::size_t lane) {
    return layout.island ? std::atan2(batch.y[lane] - static_cast<float>(layout.island->y),
                                      batch.x[lane] - static_cast<float>(layout.island->x)) /
                               (2 * std::numbers::pi)
                         : 0;
}

template <std::size_t Size>
std::array<float, Size> across(const std::array<Lane, Size>& lanes, std::size_t lane) {
    std::array<float, Size> values{};
    std::ranges::transform(lanes, values.begin(), [&](const Lane& one) { return one[lane]; });
    return values;
}

Terms termsOf(const std::array<Lane, 3>& lanes, std::size_t lane, float steps) {
    return {lanes[0][lane] / steps, lanes[1][lane] / steps, lanes[2][lane] / steps};
}

} // namespace

Wall Robot::ray(std::size_t sensor) const {
    const Point axis = direction(pose.heading + sensorAngles[sensor]);
    return {pose.position + axis * radius, pose.position + axis * (radius + distances[sensor])};
}

Fleet::Fleet(const Arena& arena, const Conditions& conditions, std::optional<Point> island)
    : layout_(std::make_shared<const Layout>(arena, island)), conditions_(conditions) {}

Fleet::Fleet(const Fleet& other) = default;
Fleet::Fleet(Fleet&& other) noexcept = default;
Fleet& Fleet::operator=(const Fleet& other) = default;
Fleet& Fleet::operator=(Fleet&& other) noexcept = default;
Fleet::~Fleet() = default;

void Fleet::add(const Weights& weights, const Pose& pose, std::uint64_t seed) {
    const std::size_t index = size_++;
    batches_.resize(index / laneCount + 1);
    Batch& batch = batches_.back();
    const std::size_t lane = index % laneCount;
    if (lane == 0) {
        // Unused lanes wait where they have nothing to look at.
        batch.x.fill(1e3F);
    }
    Random random(seed, "khepera");
    batch.noiseKey[lane] = static_cast<std::uint32_t>(random.bits());
    for (Lane& shortSight : batch.shortSight) {
        const double reach = 1 + conditions_.noise.spread * std::numbers::sqrt3 * random.uniform(-1, 1);
        shortSight[lane] = static_cast<float>(1 / reach);
    }
    setWeights(index, weights);
    place(index, pose);
}

Robot Fleet::robot(std::size_t index) const {
    const Batch& batch = batches_[index / laneCount];
    const std::size_t lane = index % laneCount;
    constexpr auto top = static_cast<float>(topSpeed);
    return {.pose = {{batch.x[lane], batch.y[lane]}, std::atan2(batch.sine[lane], batch.cosine[lane])},
            .readings = across(batch.readings, lane),
            .distances = across(batch.distances, lane),
            .activations = across(batch.activations, lane),
            .wheelSpeeds = {batch.speeds[0][lane] * top, batch.speeds[1][lane] * top},
            .terms = termsOf(batch.terms, lane, 1),
            .fitness = batch.fitness[lane],
            .touching = batch.touching[lane] > 0,
            .score = score(index)};
}

Score Fleet::score(std::size_t index) const {
    const Batch& batch = batches_[index / laneCount];
    const std::size_t lane = index % laneCount;
    const float steps = std::max(batch.steps[lane], 1.F);
    return {.fitness = batch.fitnessSum[lane] / steps,
            .terms = termsOf(batch.termSums, lane, steps),
            .cleanFitness = batch.cleanSum[lane] / steps,
            .collisions = static_cast<int>(batch.collisions[lane]),
            .distance = batch.travel[lane] * topSpeed * period,
            .forwardDistance = batch.forwardTravel[lane] * topSpeed * period,
            .laps = batch.winding[lane] + bearing(*layout_, batch, lane)};
}

void Fleet::step(int steps) {
    for (Batch& batch : batches_) {
        drive(*layout_, conditions_, batch, steps);
    }
}

void Fleet::setArena(const Arena& arena, std::optional<Point> island) {
    auto layout = std::make_shared<const Layout>(arena, island);
    for (Batch& batch : batches_) {
        for (std::size_t lane = 0; lane < laneCount; ++lane) {
            batch.winding[lane] += static_cast<float>(bearing(*layout_, batch, lane) - bearing(*layout, batch, lane));
        }
        look(*layout, conditions_, batch);
    }
    layout_ = std::move(layout);
}

void Fleet::setWeights(std::size_t index, const Weights& weights) {
    for (std::size_t wheel = 0; wheel < weights.size(); ++wheel) {
        for (std::size_t from = 0; from < input::count; ++from) {
            batches_[index / laneCount].weights[wheel][from][index % laneCount] = weights[wheel][from];
        }
    }
}

void Fleet::place(std::size_t index, const Pose& pose) {
    Batch& batch = batches_[index / laneCount];
    const std::size_t lane = index % laneCount;
    for (const std::span<Lane> lanes :
         std::initializer_list<std::span<Lane>>{batch.activations, batch.speeds, batch.terms, batch.termSums}) {
        std::ranges::for_each(lanes, [&](Lane& one) { one[lane] = 0; });
    }
    for (Lane* one : {&batch.touching, &batch.fitness, &batch.steps, &batch.fitnessSum, &batch.cleanSum,
                      &batch.collisions, &batch.travel, &batch.forwardTravel}) {
        (*one)[lane] = 0;
    }
    const Point heading = direction(pose.heading);
    batch.x[lane] = static_cast<float>(pose.position.x);
    batch.y[lane] = static_cast<float>(pose.position.y);
    batch.cosine[lane] = static_cast<float>(heading.x);
    batch.sine[lane] = static_cast<float>(heading.y);
    batch.winding[lane] = static_cast<float>(-bearing(*layout_, batch, lane));
    look(*layout_, conditions_, batch);
}

} // namespace kestrel::navigation::khepera
