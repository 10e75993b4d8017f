#include "core/navigation/gantry/gantry.h"
#include "core/navigation/gantry/robot.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/navigation/driver.h"

#include <algorithm>
#include <map>
#include <ranges>

namespace kestrel::navigation {

namespace {

using Layer = Network::Layer;

/// One trial after another: the first from the arena's start, and the others from random ones.
class GantryDriver : public Driver {
public:
    void follow(const Document& document, const std::shared_ptr<const Snapshot>& generation,
                const DriveOptions& options) override {
        ground_ = document.ground();
        const bool newCrowd = renew(generation_, std::static_pointer_cast<const gantry::Generation>(generation));
        const bool newArena = renew(arena_, document.drivable());
        // A champion of the past meets the present's targets, so that only what was learnt differs.
        const auto present = std::static_pointer_cast<const gantry::Generation>(document.session().runner().snapshot());
        const bool newStage = renew(stage_, present->stage);
        const bool newOrder = renew(shuffled_, options.shuffled);
        if (renew(conditions_, ground_->trials->conditions()) || !best_) {
            best_.emplace(generation_->champion, arena_, asDrawn(), conditions_);
            crowd_.clear();
            restart();
        }
        if (best_->controller() != generation_->champion) {
            best_->setController(generation_->champion);
            outcomes_ = {};
        }
        if (newOrder && shuffled_) {
            nextTrial();
        } else if (newArena || newStage || newOrder) {
            setScene(asDrawn());
        }
        if (newArena || newStage || newOrder) {
            outcomes_ = {};
        }
        const auto crowd = generation_->population | std::views::take(options.crowd ? largestCrowd : 0);
        if (crowd_.size() != crowd.size()) {
            crowd_.clear();
            for (const gantry::Controller& controller : crowd) {
                crowd_.emplace_back(controller, arena_, best_->trial(), conditions_).place(randomTrial().start);
            }
        } else if (newCrowd) {
            for (const auto& [robot, controller] : std::views::zip(crowd_, crowd)) {
                robot.setController(controller);
            }
        }
    }

    void step() override {
        constexpr int restingSteps = 12;
        best_->step();
        if (best_->outcome() != gantry::Outcome::Driving) {
            outcomes_.at(std::to_underlying(best_->outcome())) += rested_ == 0 ? 1 : 0;
            if (++rested_ > restingSteps) {
                nextTrial();
            }
        }
        for (gantry::Robot& robot : crowd_) {
            robot.step();
            if (robot.outcome() != gantry::Outcome::Driving) {
                robot.place(randomTrial().start);
            }
        }
    }

    void restart() override { begin(asDrawn()); }

    [[nodiscard]] Pose pose() const override { return best_->pose(); }

    [[nodiscard]] Frame frame() const override {
        constexpr std::array states{"Driving", "Right target", "Wrong target", "Out of time"};
        const gantry::Result result = best_->result();
        const double trials = std::ranges::fold_left(outcomes_, 0, std::plus());
        Frame frame{
            .pose = pose(),
            .touching = std::ranges::contains(best_->bumpers(), true),
            .placings = placings_,
            .crowd = crowd_ | std::views::transform(&gantry::Robot::pose) | std::ranges::to<std::vector>(),
            .activations = best_->activations(),
            .readings = {{"Way to the goal", number(100 * std::max(result.progress, 0.0), 0, "%"), result.progress}},
            .camera = Frame::Camera{best_->image(),
                                    best_->controller().fields,
                                    best_->levels(),
                                    {},
                                    best_->bearing(0),
                                    best_->trial().papers,
                                    stage_}};
        for (std::size_t outcome = 1; outcome < states.size(); ++outcome) {
            frame.readings.push_back({states[outcome], QString("%1 of %2").arg(outcomes_[outcome]).arg(trials),
                                      outcomes_[outcome] / std::max(trials, 1.0)});
        }
        const auto [left, right] = best_->wheelSpeeds();
        frame.readings.append_range(
            std::initializer_list<Reading>{{"This trial", states.at(std::to_underlying(result.outcome))},
                                           {"Time", number(result.steps * gantry::period, 1, " s")},
                                           {"Wheels", number(100 * left, 0, ", ") + number(100 * right, 0, " cm/s")},
                                           {"Collided", result.collided ? "Yes" : "No"}});
        for (const auto& [field, sides] : std::views::zip(frame.camera->fields, frame.camera->bearings)) {
            sides = {best_->bearing(field.column + field.width), best_->bearing(field.column)};
        }
        return frame;
    }

    [[nodiscard]] Network network() const override {
        constexpr double unit = 1 << gantry::weightBits;
        const gantry::Controller& controller = best_->controller();
        Network network;
        for (int node = 0; node < controller.nodeCount(); ++node) {
            network.nodes.push_back({qs(controller.name(node))});
            if (node >= gantry::inputCount) {
                const gantry::Unit& one = controller.units[node - gantry::inputCount];
                network.nodes.back().layer =
                    controller.kind(node) == gantry::NodeKind::Motor ? Layer::Motor : Layer::Hidden;
                network.nodes.back().bias = one.bias / unit;
                // Genes may join two nodes more than once, which acts as one link.
                std::map<std::size_t, double> weights;
                for (const gantry::Link& link : one.links) {
                    weights[link.from] += link.strength();
                }
                for (const auto& [from, weight] : weights) {
                    if (weight != 0) {
                        network.links.push_back({from, static_cast<std::size_t>(node), weight});
                    }
                }
            }
        }
        return network;
    }

private:
    [[nodiscard]] gantry::Trial asDrawn() const { return gantry::trialAsDrawn(arena_, stage_); }
    gantry::Trial randomTrial() { return ground_->trials->draw(stage_, placings_, random_); }

    void setScene(const gantry::Trial& trial) {
        best_->setScene(arena_, trial);
        for (gantry::Robot& robot : crowd_) {
            robot.setScene(arena_, trial);
        }
    }

    void begin(const gantry::Trial& trial) {
        setScene(trial);
        best_->place(trial.start);
        rested_ = 0;
        ++placings_;
    }

    void nextTrial() {
        gantry::Trial trial = randomTrial();
        if (!shuffled_) {
            gantry::Trial plain = asDrawn();
            trial.papers = std::move(plain.papers);
            trial.backdrop = plain.backdrop;
        }
        begin(trial);
    }

    std::shared_ptr<const Ground> ground_;
    std::shared_ptr<const gantry::Generation> generation_;
    Arena arena_;
    gantry::Conditions conditions_;
    gantry::Stage stage_ = gantry::Stage::Large;
    bool shuffled_ = false;
    std::optional<gantry::Robot> best_;
    std::vector<gantry::Robot> crowd_;
    /// How many of this champion's trials in this scene had each Outcome.
    std::array<int, 4> outcomes_{};
    int rested_ = 0;
    int placings_ = 0;
    Random random_{0, "watching"};
};

} // namespace

RobotKind robotIn(const Snapshot& generation) {
    return dynamic_cast<const gantry::Generation*>(&generation) != nullptr ? RobotKind::Gantry : RobotKind::Khepera;
}

std::unique_ptr<Driver> makeGantryDriver() {
    return std::make_unique<GantryDriver>();
}

} // namespace kestrel::navigation
