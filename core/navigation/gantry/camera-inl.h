// The camera, with one robot in each vector lane. Highway includes this once for each instruction set, which is why its
// guard toggles.
#if defined(KESTREL_GANTRY_CAMERA) == defined(HWY_TARGET_TOGGLE)
#ifdef KESTREL_GANTRY_CAMERA
#undef KESTREL_GANTRY_CAMERA
#else
#define KESTREL_GANTRY_CAMERA
#endif

#include "core/navigation/arena/lanes-inl.h"
#include "core/navigation/gantry/batch.h"

HWY_BEFORE_NAMESPACE();
namespace kestrel::navigation::gantry::HWY_NAMESPACE {

using namespace navigation::HWY_NAMESPACE;

/// The lanes from `offset` on that one vector holds.
struct Slice {
    std::size_t offset = 0;

    [[nodiscard]] HWY_INLINE V operator()(const Reals& lanes) const { return hn::Load(RealTag(), &lanes[offset]); }
    [[nodiscard]] HWY_INLINE W operator()(const Wholes& lanes) const { return hn::Load(WholeTag(), &lanes[offset]); }
    HWY_INLINE void put(Reals& lanes, V value) const { hn::Store(value, RealTag(), &lanes[offset]); }
    HWY_INLINE void put(Wholes& lanes, W value) const { hn::Store(value, WholeTag(), &lanes[offset]); }
};

/// Fills `batch.view`. The ray of a column is (focal length, pixels to the left). Written as a·A + b·B, with A and B
/// the ends of a base, it meets the base if neither is negative, and a + b is then the pixels to a metre there. Both
/// are linear in the column, so a column costs no division.
HWY_INLINE void aim(Batch& batch, const Room& room, const Scenes& scenes, Slice in) {
    const Pair place{in(batch.x), in(batch.y)};
    const Pair heading{in(batch.cosine), in(batch.sine)};
    auto view = batch.view.begin();
    const auto project = [&](const Pair& start, const Pair& along) HWY_ATTR {
        const Pair a = heading.sees(start - place);
        const Pair b = a + heading.sees(along);
        const V area = a.cross(b);
        const V inverse = hn::IfThenElseZero(hn::Abs(area) > real(1e-9F), real(1) / area);
        in.put((*view)[0], b.y * inverse * real(room.focalLength));
        in.put((*view)[1], hn::Neg(b.x * inverse));
        in.put((*view)[2], hn::Neg(a.y * inverse * real(room.focalLength)));
        in.put((*view)[3], a.x * inverse);
        ++view;
    };
    for (const Scenes::PaperLanes& paper : scenes.papers) {
        project({in(paper.x), in(paper.y)}, {in(paper.alongX), in(paper.alongY)});
    }
    for (const Segment& screen : room.screens) {
        project({real(screen.x), real(screen.y)}, {real(screen.alongX), real(screen.alongY)});
    }
    for (const Segment& pillar : room.pillars) {
        const Pair centre = heading.sees(Pair{real(pillar.x), real(pillar.y)} - place);
        in.put((*view)[0], centre.x);
        in.put((*view)[1], centre.y);
        ++view;
    }
}

/// The rows from `first` up to `last` are brighter than the backdrop by `contrast`. They may lie outside the image.
struct Stripe {
    V first;
    V last;
    V contrast;
};

/// What a column shows of the nearest target. A pixel takes the grey value at its centre.
HWY_INLINE Stripe stripeOf(const Batch& batch, const Room& room, const Scenes& scenes, int column, Slice in) {
    const float pixelsLeft = (imageSize - 1) / 2.F - static_cast<float>(column);
    const V left = real(pixelsLeft);
    const V zero = real(0);
    auto view = batch.view.begin();
    /// The lesser of a and b, and their sum.
    const auto meet = [&]() HWY_ATTR {
        const V a = hn::MulAdd(in((*view)[1]), left, in((*view)[0]));
        const V b = hn::MulAdd(in((*view)[3]), left, in((*view)[2]));
        ++view;
        return Pair{hn::Min(a, b), a + b};
    };
    // A thing is in front only if it is nearer by this factor, so that a wall never hides what hangs on it.
    const V clearly = real(1.001F);
    V scale = zero;
    V height = zero;
    V contrast = zero;
    for (const Scenes::PaperLanes& paper : scenes.papers) {
        const auto [edge, sum] = meet();
        const Mask nearest = hn::And(edge >= zero, sum > scale * clearly);
        height =
            hn::IfThenElse(nearest, in(paper.height) * (paper.shape == Shape::Triangle ? edge + edge : sum), height);
        contrast = hn::IfThenElse(nearest, in(paper.contrast), contrast);
        scale = hn::IfThenElse(nearest, sum, scale);
    }
    if (view != batch.view.end() && !hn::AllTrue(RealTag(), scale == zero)) {
        for (std::size_t screen = 0; screen < room.screens.size(); ++screen) {
            const auto [edge, sum] = meet();
            contrast = hn::IfThenZeroElse(hn::And(edge >= zero, sum > scale * clearly), contrast);
        }
        const Pair ray{real(room.focalLength), left};
        const float square = room.focalLength * room.focalLength + pixelsLeft * pixelsLeft;
        for (const Segment& pillar : room.pillars) {
            const Pair centre = ray.sees({in((*view)[0]), in((*view)[1])});
            ++view;
            const V inside = real(pillar.thickness * pillar.thickness * square) - centre.y * centre.y;
            const V entry = centre.x - hn::Sqrt(hn::Max(inside, zero));
            const Mask hides = hn::And(hn::And(inside > zero, centre.x > zero), entry * scale < real(square));
            contrast = hn::IfThenZeroElse(hides, contrast);
        }
    }
    const V floor = hn::MulAdd(scale, real(cameraHeight), real(imageSize / 2.F));
    return {hn::Round(floor - height), hn::Round(floor), contrast};
}

/// As Field::read, without the image.
HWY_INLINE W levelOf(const Field& field, const Batch& batch, const Room& room, const Scenes& scenes, Slice in) {
    const V top = real(static_cast<float>(field.row));
    const V bottom = real(static_cast<float>(field.row + field.height));
    const auto pixels = static_cast<float>(field.width * field.height);
    // Sums of whole numbers are exact, and the half keeps the quotient clear of a boundary between levels.
    V sum = hn::MulAdd(in(scenes.backdrop), real(pixels), real(0.5F));
    for (int column = field.column; column < field.column + field.width; ++column) {
        const auto [first, last, contrast] = stripeOf(batch, room, scenes, column, in);
        sum = hn::MulAdd(hn::Max(hn::Min(last, bottom) - hn::Max(first, top), real(0)), contrast, sum);
    }
    return hn::ConvertTo(WholeTag(), sum * real(greyLevels / (256 * pixels)));
}

} // namespace kestrel::navigation::gantry::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
