#include "core/navigation/khepera/fleet.h"
#include "core/navigation/khepera/model.h"
#include "core/navigation/khepera/settings.h"
#include "widgets/common/qt_text.h"
#include "widgets/navigation/driver.h"

#include <ranges>

namespace kestrel::navigation {

namespace {

using Layer = Network::Layer;

class KheperaDriver : public Driver {
public:
    void follow(const Document& document, const std::shared_ptr<const Snapshot>& generation,
                const DriveOptions& options) override {
        const bool newGround = renew(ground_, document.ground());
        const bool newArena = renew(arena_, document.drivable());
        const bool newCrowd = renew(generation_, std::static_pointer_cast<const khepera::Generation>(generation));
        const bool newWeights = renew(weights_, document.handSetWeights().value_or(generation_->champion));
        if (renew(conditions_, khepera::conditionsOf(document.settings())) || !best_) {
            const Pose from = best_ ? pose() : arena_.start;
            best_.emplace(arena_, conditions_, ground_->space->island());
            best_->add(weights_, from);
            crowd_.reset();
        }
        if (newArena || newGround) {
            best_->setArena(arena_, ground_->space->island());
        }
        if (newWeights) {
            best_->setWeights(0, weights_);
            rescore_ = true;
        }
        const auto crowd = generation_->population | std::views::take(options.crowd ? largestCrowd : 0);
        if (!crowd_ || crowd_->size() != crowd.size() || newGround) {
            crowd_.emplace(arena_, conditions_);
            for (const khepera::Weights& weights : crowd) {
                crowd_->add(weights, ground_->space->randomPose(random_), random_.bits());
            }
            crowdStuck_.assign(crowd.size(), 0);
        } else if (newArena || newCrowd) {
            crowd_->setArena(arena_);
            for (const auto& [index, weights] : crowd | std::views::enumerate) {
                crowd_->setWeights(index, weights);
            }
        }
    }

    void step() override {
        if (std::exchange(rescore_, false)) {
            best_->place(0, pose());
        }
        best_->step();
        if (isStuck(best_->robot(0), stuck_)) {
            restart();
        }
        crowd_->step();
        for (std::size_t index = 0; index < crowd_->size(); ++index) {
            if (isStuck(crowd_->robot(index), crowdStuck_[index])) {
                crowd_->place(index, ground_->space->randomPose(random_));
            }
        }
    }

    void restart() override {
        best_->place(0, arena_.start);
        ++placings_;
    }

    [[nodiscard]] Pose pose() const override { return best_->robot(0).pose; }

    [[nodiscard]] Frame frame() const override {
        const khepera::Robot robot = best_->robot(0);
        const khepera::Score& score = robot.score;
        const auto term = [](const QString& name, double now, double mean) {
            return Reading{name, number(now, 2) + ", mean " + number(mean, 2), now};
        };
        Frame frame{
            .pose = robot.pose,
            .touching = robot.touching,
            .placings = placings_,
            .activations = robot.readings | std::ranges::to<std::vector>(),
            .readings = {term("Speed, V", robot.terms.speed, score.terms.speed),
                         term("Straightness, 1 − √Δv", robot.terms.straightness, score.terms.straightness),
                         term("Clearance, 1 − i", robot.terms.clearance, score.terms.clearance),
                         term("Fitness", robot.fitness, score.fitness),
                         {"Before a collision", number(score.distance, 2, " m")},
                         {"Of that, forwards",
                          score.distance > 0 ? number(100 * score.forwardDistance / score.distance, 0, "%") : "–"},
                         {"Collisions", number(score.collisions, 0)},
                         {"Laps", ground_->space->island() ? number(std::abs(score.laps), 1) : "–"}},
            .infrared = Frame::Infrared{weights_, robot.distances}};
        frame.activations.push_back(1);
        frame.activations.append_range(robot.activations);
        for (std::size_t index = 0; index < crowd_->size(); ++index) {
            frame.crowd.push_back(crowd_->robot(index).pose);
        }
        return frame;
    }

    /// A motor neuron's node is the input that feeds it back.
    [[nodiscard]] Network network() const override {
        Network network;
        for (const auto& [from, name] : khepera::input::names | std::views::enumerate) {
            const bool motor = std::cmp_greater_equal(from, khepera::input::feedback);
            network.nodes.push_back({capitalized(qs(name)), motor ? Layer::Motor : Layer::Input});
            for (std::size_t wheel = 0; wheel < weights_.size(); ++wheel) {
                if (const float weight = weights_[wheel][from]; weight != 0) {
                    network.links.push_back({static_cast<std::size_t>(from), khepera::input::feedback + wheel, weight});
                }
            }
        }
        return network;
    }

private:
    /// Whether it has now pushed against something for 3 s.
    static bool isStuck(const khepera::Robot& robot, int& steps) {
        constexpr int patience = 30;
        steps = robot.touching ? steps % patience + 1 : 0;
        return steps == patience;
    }

    std::shared_ptr<const Ground> ground_;
    std::shared_ptr<const khepera::Generation> generation_;
    Arena arena_;
    khepera::Conditions conditions_;
    khepera::Weights weights_{};
    std::optional<khepera::Fleet> best_;
    std::optional<khepera::Fleet> crowd_;
    /// New weights get a score of their own, from their first step on.
    bool rescore_ = false;
    int stuck_ = 0;
    std::vector<int> crowdStuck_;
    int placings_ = 0;
    Random random_{0, "watching"};
};

} // namespace

std::unique_ptr<Driver> makeKheperaDriver() {
    return std::make_unique<KheperaDriver>();
}

} // namespace kestrel::navigation
