#include "core/navigation/gantry/batch.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/navigation/gantry/driving.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include "core/navigation/gantry/camera-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kestrel::navigation::gantry::HWY_NAMESPACE {

HWY_INLINE W choose(Mask mask, W yes, W no) {
    return hn::IfThenElse(hn::RebindMask(WholeTag(), mask), yes, no);
}

HWY_INLINE W codeOf(Outcome outcome) {
    return whole(static_cast<std::int32_t>(outcome));
}

HWY_INLINE Mask stillDriving(const Batch& batch, Slice in) {
    return hn::RebindMask(RealTag(), in(batch.outcome) == codeOf(Outcome::Driving));
}

HWY_INLINE void see(Batch& batch, const Controller& controller, const Room& room, const Scenes& scenes, Slice in) {
    aim(batch, room, scenes, in);
    for (int field = 0; field < fieldCount; ++field) {
        in.put(batch.activations[field],
               levelOf(controller.fields[field], batch, room, scenes, in) * whole(fullActivation / (greyLevels - 1)));
    }
}

HWY_INLINE void think(Batch& batch, const Controller& controller, Slice in) {
    Wholes* const nodes = batch.activations.data();
    Wholes* own = nodes + inputCount;
    for (const Unit& unit : controller.units) {
        W sum = whole(unit.bias * fullActivation);
        for (const Link& link : unit.links) {
            sum += in(nodes[link.from]) * whole(link.weight);
        }
        const W aimed = hn::Clamp(hn::ShiftRight<weightBits>(sum), whole(0), whole(fullActivation));
        in.put(*own,
               hn::ShiftRight<paceBits>(in(*own) * whole((1 << paceBits) - unit.pace) + aimed * whole(unit.pace)));
        ++own;
    }
}

/// Left and right, in m/s, with the motors' noise; 0 once a trial has ended.
HWY_INLINE Pair wheelSpeeds(Batch& batch, const Room& room, Mask driving, Slice in) {
    const hn::RebindToUnsigned<WholeTag> bits;
    auto state = hn::BitCast(bits, in(batch.noise));
    state = hn::Xor(state, hn::ShiftLeft<13>(state));
    state = hn::Xor(state, hn::ShiftRight<17>(state));
    state = hn::Xor(state, hn::ShiftLeft<5>(state));
    const W noise = hn::BitCast(WholeTag(), state);
    in.put(batch.noise, noise);

    const auto speed = [&](const Wholes* pair, W uniform) HWY_ATTR {
        constexpr float perCount = topSpeed / fullActivation;
        const V gain =
            hn::MulAdd(hn::ConvertTo(RealTag(), uniform),
                       real(perCount * room.motorNoise * std::numbers::sqrt3_v<float> / 0x1p31F), real(perCount));
        return hn::IfThenElseZero(driving, hn::ConvertTo(RealTag(), in(pair[0]) - in(pair[1])) * gain);
    };
    const Wholes* motors = &batch.activations[batch.activations.size() - motorCount];
    const Pair wheels{speed(motors, noise), speed(motors + 2, hn::ShiftLeft<16>(noise))};
    in.put(batch.wheels[0], wheels.x);
    in.put(batch.wheels[1], wheels.y);
    return wheels;
}

/// A robot that would run into something stays where it is, though it still turns, and that presses a bumper.
HWY_INLINE void move(Batch& batch, const Room& room, Mask driving, Slice in) {
    const Pair wheels = wheelSpeeds(batch, room, driving, in);
    const Pair heading{in(batch.cosine), in(batch.sine)};
    const V half = (wheels.y - wheels.x) * real(period / wheelBase / 2);
    const Pair halfTurnBack{real(1) - half * half * real(0.5F), half * (half * half * real(1.F / 6) - real(1))};
    const Pair midway = halfTurnBack.sees(heading);
    Pair turned = halfTurnBack.sees(midway);
    turned = turned * (real(1.5F) - real(0.5F) * turned.dot(turned));
    const Pair stride = midway * ((wheels.x + wheels.y) * real(period / 2));
    const Pair place{in(batch.x), in(batch.y)};
    const Pair next = place + stride;

    Mask blocked = hn::MaskFalse(RealTag());
    std::array<W, bumperCount> bumpers{whole(0), whole(0), whole(0), whole(0)};
    for (const Segment& solid : room.solids) {
        const Pair contact =
            towards(Pair::of(solid.x, solid.y) - next, Pair::of(solid.alongX, solid.alongY), real(solid.inverseSquare));
        const float reach = static_cast<float>(radius) + solid.thickness;
        const Mask hit = hn::And(contact.dot(contact) < real(reach * reach), contact.dot(stride) > real(0));
        if (hn::AllFalse(RealTag(), hit)) {
            continue;
        }
        blocked = hn::Or(blocked, hit);
        const auto [ahead, left] = turned.sees(contact);
        const std::array sides{ahead >= hn::Abs(left), left > hn::Abs(ahead), hn::Neg(ahead) >= hn::Abs(left),
                               hn::Neg(left) > hn::Abs(ahead)};
        for (int side = 0; side < bumperCount; ++side) {
            bumpers[side] = choose(hn::And(hit, sides[side]), whole(fullActivation), bumpers[side]);
        }
    }
    for (int side = 0; side < bumperCount; ++side) {
        in.put(batch.activations[fieldCount + side], bumpers[side]);
    }
    in.put(batch.collided, choose(blocked, whole(1), in(batch.collided)));
    in.put(batch.x, hn::IfThenElse(blocked, place.x, next.x));
    in.put(batch.y, hn::IfThenElse(blocked, place.y, next.y));
    in.put(batch.cosine, hn::IfThenElse(driving, turned.x, heading.x));
    in.put(batch.sine, hn::IfThenElse(driving, turned.y, heading.y));
}

/// Sets the gap to the goal, and returns the outcome that the robot's place alone would give.
HWY_INLINE W measure(Batch& batch, const Scenes& scenes, Slice in) {
    const Pair place{in(batch.x), in(batch.y)};
    V toGoal = real(1e6F);
    V toOther = toGoal;
    for (const Scenes::PaperLanes& paper : scenes.papers) {
        const Pair way = towards(Pair{in(paper.x), in(paper.y)} - place, {in(paper.alongX), in(paper.alongY)},
                                 in(paper.inverseSquare));
        V& nearest = paper.goal ? toGoal : toOther;
        nearest = hn::Min(nearest, way.dot(way));
    }
    in.put(batch.gap, toGoal);
    return choose(hn::Min(toGoal, toOther) < real((radius + reachMargin) * (radius + reachMargin)),
                  choose(toGoal < toOther, codeOf(Outcome::Reached), codeOf(Outcome::Mistaken)),
                  codeOf(Outcome::Driving));
}

inline void lookAll(Batch& batch, const Controller& controller, const Room& room, const Scenes& scenes) {
    for (Slice in; in.offset < laneCount; in.offset += hn::Lanes(RealTag())) {
        see(batch, controller, room, scenes, in);
        measure(batch, scenes, in);
    }
}

inline void driveAll(Batch& batch, const Controller& controller, const Room& room, const Scenes& scenes, int count) {
    for (Slice in; in.offset < scenes.count; in.offset += hn::Lanes(RealTag())) {
        for (int step = 0; step < count; ++step) {
            const Mask driving = stillDriving(batch, in);
            if (hn::AllFalse(RealTag(), driving)) {
                break;
            }
            think(batch, controller, in);
            move(batch, room, driving, in);
            see(batch, controller, room, scenes, in);

            const W steps = in(batch.steps) + choose(driving, whole(1), whole(0));
            const W outcome = measure(batch, scenes, in);
            const auto late = hn::And(outcome == codeOf(Outcome::Driving), steps >= whole(room.steps));
            in.put(batch.steps, steps);
            in.put(batch.outcome,
                   choose(driving, hn::IfThenElse(late, codeOf(Outcome::TimedOut), outcome), in(batch.outcome)));
        }
    }
}

inline void paintFirst(const Batch& batch, const Room& room, const Scenes& scenes, Image& image) {
    const float backdrop = scenes.backdrop[0];
    image.fill(static_cast<std::uint8_t>(backdrop));
    const auto rowOf = [](V row)
                           HWY_ATTR { return static_cast<int>(std::clamp(hn::GetLane(row), 0.F, 1.F * imageSize)); };
    for (int column = 0; column < imageSize; ++column) {
        const auto [first, last, contrast] = stripeOf(batch, room, scenes, column, {});
        for (int row = rowOf(first); row < rowOf(last); ++row) {
            image[row * imageSize + column] = static_cast<std::uint8_t>(backdrop + hn::GetLane(contrast));
        }
    }
}

} // namespace kestrel::navigation::gantry::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kestrel::navigation::gantry {

HWY_EXPORT(lookAll);
HWY_EXPORT(driveAll);
HWY_EXPORT(paintFirst);

void Batch::look(const Controller& controller, const Room& room, const Scenes& scenes) {
    view.resize(scenes.papers.size() + room.screens.size() + room.pillars.size());
    HWY_DYNAMIC_DISPATCH(lookAll)(*this, controller, room, scenes);
}

void Batch::drive(const Controller& controller, const Room& room, const Scenes& scenes, int count) {
    HWY_DYNAMIC_DISPATCH(driveAll)(*this, controller, room, scenes, count);
}

Image Batch::image(const Room& room, const Scenes& scenes) const {
    Image picture;
    HWY_DYNAMIC_DISPATCH(paintFirst)(*this, room, scenes, picture);
    return picture;
}

} // namespace kestrel::navigation::gantry
#endif
