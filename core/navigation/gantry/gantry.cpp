#include "core/navigation/gantry/gantry.h"

#include "core/engine/statistics.h"
#include "core/io/error.h"
#include "core/navigation/gantry/evolution.h"
#include "core/navigation/gantry/export_c.h"

#include <nlohmann/json.hpp>

#include <utility>

namespace kestrel::navigation::gantry {

namespace {

Champion championOf(const Model& model) {
    ArchiveReader in(model.parameters, "the run's model");
    return loadChampion(in);
}

Report reportOf(const Tally& tally, double trials) {
    const auto [low, high] = wilsonInterval(std::round(tally.reached * trials), trials);
    return {{"fitness", tally.fitness},
            {"success_rate", tally.reached},
            {"interval", {low, high}},
            {"wrong_target_rate", tally.mistaken},
            {"collision_free_rate", tally.collisionFree},
            {"seconds_to_target", tally.reached > 0 ? Report(tally.seconds) : Report()}};
}

} // namespace

std::vector<MetricSpec> describeMetrics() {
    return {{.name = "fitness_best", .label = "Best", .plot = "Fitness"},
            {.name = "fitness_mean", .label = "Mean", .plot = "Fitness"},
            {.name = "fitness_spread", .label = "Spread", .plot = "Fitness"},
            {.name = "success_rate", .label = "Right target", .plot = "Trials", .fraction = true},
            {.name = "wrong_target_rate", .label = "Wrong target", .plot = "Trials", .fraction = true},
            {.name = "hidden_units", .label = "Hidden units", .plot = "Network"},
            {.name = "links", .label = "Links", .plot = "Network"}};
}

Controller controllerOf(const Model& model) {
    return express(championOf(model).genotype);
}

Stage stageOf(const Model& model) {
    return championOf(model).stage;
}

std::unique_ptr<Study> create(const Settings& settings, std::uint64_t seed, const Context& /*context*/) {
    return std::make_unique<Evolution>(settings, seed);
}

std::shared_ptr<const Snapshot> preview(const Model& model) {
    auto generation = std::make_shared<Generation>();
    generation->stage = stageOf(model);
    generation->champion = controllerOf(model);
    return generation;
}

Report evaluate(const Model& model, const Context& context) {
    if (model.settings.get<std::string>("eval.arena") != "own") {
        throw InputError("eval.arena is for the Khepera. To score the gantry robot elsewhere, set arena.walls, "
                         "arena.obstacles or arena.targets");
    }
    if (model.settings.value("eval.duration") != model.settings.spec("eval.duration").defaultValue) {
        throw InputError("eval.duration is for the Khepera. The gantry robot's trials last gantry.seconds");
    }
    const int starts = model.settings.integer("eval.starts");
    const Exam exam(Trials(arenaOf(model.settings), conditionsOf(model.settings)), Stage::Shapes, starts,
                    model.settings.integer("gantry.worst_of"), Random(model.seed, "evaluation"), context);
    const Controller controller = controllerOf(model);
    Report report{{"steps", model.step},
                  {"stage_reached", stageNames.at(std::to_underlying(stageOf(model)))},
                  {"starts", starts}};
    report.update(reportOf(exam.sit(controller, context), starts));
    report["hidden_units"] = controller.hiddenCount();
    report["links"] = controller.linkCount();
    report["baselines"]["hand_wired"] = reportOf(exam.sit(handWired(), context), starts);
    return report;
}

std::string exportC(const Model& model) {
    return headerOf(controllerOf(model), conditionsOf(model.settings));
}

} // namespace kestrel::navigation::gantry
