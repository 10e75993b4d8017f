#include "core/grasp/learning/policy.h"

#include "core/engine/parallel.h"
#include "core/grasp/learning/backend.h"
#include "core/grasp/state/regions.h"
#include "core/io/error.h"

#include <opencv2/geometry/2d.hpp>
#include <opencv2/imgproc.hpp>

#include <map>
#include <ranges>

namespace kestrel::grasp {

namespace {

/// Begins a model that was trained with `device: cuda`. Its settings say so too, but must not bar other machines.
constexpr std::string_view trainedOnCuda = "cuda";

struct Tile {
    std::vector<cv::Point> cells;
    std::vector<float> tips;
};

std::vector<Tile> tilesOf(const HeightMap& map, const cv::Mat1b& wanted, const GripperSpec& gripper, int tileCells) {
    std::vector<cv::Point> cells;
    cv::findNonZero(wanted, cells);
    const cv::Point origin = cv::boundingRect(wanted).tl();
    std::map<std::pair<int, int>, Tile> tiles;
    for (const cv::Point cell : cells) {
        if (const float tip = tipHeight(map.height, cell, gripper); !std::isnan(tip)) {
            Tile& tile = tiles[{(cell.y - origin.y) / tileCells, (cell.x - origin.x) / tileCells}];
            tile.cells.push_back(cell);
            tile.tips.push_back(tip);
        }
    }
    return tiles | std::views::values | std::ranges::to<std::vector>();
}

/// The view at that angle which holds the tile.
View viewOf(const HeightMap& map, const Tile& tile, double angle, const cv::Vec2d& scale,
            const ViewGeometry& geometry) {
    const cv::Point anchor = tile.cells.front();
    const cv::Matx22f toPixel = viewTransform({}, {}, angle, scale).get_minor<2, 2>(0, 0).inv();
    std::vector<cv::Point> pixels;
    pixels.reserve(tile.cells.size());
    for (const cv::Point cell : tile.cells) {
        pixels.emplace_back(toPixel * cv::Point2f(cell - anchor));
    }
    const cv::Rect bounds = cv::boundingRect(pixels);
    const cv::Point corner = geometry.side > 0
                                 ? cv::Point(geometry.side - bounds.width, geometry.side - bounds.height) / 2
                                 : cv::Point(geometry.margin, geometry.margin);
    const cv::Point shift = corner - bounds.tl();
    for (cv::Point& pixel : pixels) {
        pixel += shift;
    }
    const auto side = [&](int inner) {
        return geometry.side > 0
                   ? geometry.side
                   : (inner + geometry.stride - 1) / geometry.stride * geometry.stride + 2 * geometry.margin;
    };
    return {map,
            viewTransform(shift, anchor, angle, scale),
            {side(bounds.width), side(bounds.height)},
            std::move(pixels),
            tile.tips};
}

/// Gives the cells of `region` that thinning left out the values of those that it kept.
QMaps filledIn(QMaps q, const cv::Mat1b& region) {
    std::vector<cv::Point> cells;
    cv::findNonZero(region, cells);
    for (int rotation = 0; rotation < distinctRotations(q.rotations()); ++rotation) {
        for (const cv::Point cell : cells) {
            if (const cv::Point kept(cell.x / 2 * 2, cell.y / 2 * 2); std::isnan(q.values[rotation](cell))) {
                q.values[rotation](cell) = q.values[rotation](kept);
                q.narrowings[rotation](cell) = q.narrowings[rotation](kept);
            }
        }
    }
    return q;
}

auto withOutlook(const HeightMap& map, Outlook outlook) {
    return [near = nearTarget(map), outlook](const float* outputs, cv::Point cell) {
        return valueOf(std::span<const float, OutputCount>(outputs, OutputCount), near(cell) != 0, outlook);
    };
}

} // namespace

Policy::Policy(PolicySpec spec, std::shared_ptr<QNetwork> network)
    : spec_(std::move(spec)), network_(std::move(network)) {}

Policy::Policy(PolicySpec spec, ArchiveReader& in) : spec_(std::move(spec)), network_(backend().makeNetwork(spec_)) {
    if (ArchiveReader(in).getBytes() == trainedOnCuda) {
        in.getBytes();
    } else {
        requireDevice(spec_.network.device);
    }
    try {
        network_->load(in, spec_.network.device);
    } catch (const InputError&) {
        throw InputError(
            "The run's model does not fit the settings network and clearing.enabled. They are fixed when a "
            "run is trained; leave them as they were, or train a new run");
    }
}

QMaps Policy::qMaps(const HeightMap& map, Coverage coverage, const Context& context) const {
    const auto first = [](const float* outputs, cv::Point) { return outputs[LiftsTarget]; };
    if (coverage == Coverage::Workspace) {
        return evaluate(map, cv::Mat1b(map.target.size(), 255), spec_.gripper.openings, first, context);
    }
    const cv::Mat1b sparse = beyondGuidance(map);
    return filledIn(evaluate(map, nearTarget(map) | thinned(sparse), spec_.gripper.openings, first, context), sparse);
}

QMaps Policy::lookAhead(const HeightMap& map, Outlook outlook, const Context& context) const {
    const cv::Mat1b sparse = beyondGuidance(map) | obstacles(map);
    return filledIn(
        evaluate(map, nearTarget(map) | thinned(sparse), spec_.gripper.openings, withOutlook(map, outlook), context),
        sparse);
}

float Policy::value(const HeightMap& map, Outlook outlook) const {
    const cv::Mat1b wanted = thinned(nearTarget(map) | obstacles(map));
    return std::max(0.0F, evaluate(map, wanted, 1, withOutlook(map, outlook), {}).bestValue());
}

cv::Mat1b Policy::beyondGuidance(const HeightMap& map) const {
    return {map.target.size(), static_cast<std::uint8_t>(spec_.guided ? 0 : 255)};
}

QMaps Policy::evaluate(const HeightMap& map, const cv::Mat1b& wanted, int openings,
                       const std::function<float(const float*, cv::Point)>& value, const Context& context) const {
    const ViewGeometry geometry = network_->geometry();
    const std::vector<Tile> tiles = tilesOf(map, wanted, spec_.gripper, geometry.tileFor(spec_.gripper, openings));
    const int distinct = distinctRotations(spec_.rotations);
    QMaps q;
    for (const Tile& tile : tiles) {
        q.cells.append_range(tile.cells);
    }
    for (int rotation = 0; rotation < spec_.rotations; ++rotation) {
        const bool own = rotation < distinct;
        q.values.push_back(own ? cv::Mat1f(map.height.size(), unmeasured) : q.values[rotation - distinct]);
        q.narrowings.push_back(own ? cv::Mat1b(map.height.size(), 0) : q.narrowings[rotation - distinct]);
    }
    parallelFor(distinct, [&](std::size_t rotation) {
        const double angle = rotationAngle(static_cast<int>(rotation), spec_.rotations);
        for (const auto& [narrowing, tile] : std::views::cartesian_product(std::views::iota(0, openings), tiles)) {
            context.throwIfStopped();
            const std::vector<float> outputs =
                network_->values(viewOf(map, tile, angle, geometry.scaleFor(spec_.gripper, narrowing), geometry));
            const float* next = outputs.data();
            for (const cv::Point cell : tile.cells) {
                if (const float found = value(next, cell); !(q.values[rotation](cell) >= found)) {
                    q.values[rotation](cell) = found;
                    q.narrowings[rotation](cell) = static_cast<std::uint8_t>(narrowing);
                }
                next += spec_.network.outputs;
            }
        }
    });
    return q;
}

void Policy::save(ArchiveWriter& out) const {
    if (spec_.network.device == Device::Cuda) {
        out.putBytes(trainedOnCuda);
    }
    network_->save(out);
}

} // namespace kestrel::grasp
