#include "core/navigation/khepera/evaluation.h"

#include "core/engine/statistics.h"
#include "core/navigation/khepera/model.h"
#include "core/navigation/khepera/settings.h"
#include "core/navigation/khepera/trials.h"

#include <nlohmann/json.hpp>

namespace kestrel::navigation::khepera {

namespace {

Report reportOf(const Outcome& outcome, int starts, bool hasIsland) {
    const Range interval = wilsonInterval(outcome.collisionFree * starts, starts);
    return {{"fitness", outcome.fitness},
            {"collision_free_rate", outcome.collisionFree},
            {"interval", {interval.low, interval.high}},
            {"stalled_rate", outcome.stalled},
            {"laps", hasIsland ? Report(outcome.laps) : Report()},
            {"distance_before_collision", outcome.distance},
            {"forward_share", outcome.forwardShare()},
            {"terms",
             {{"speed", outcome.speed}, {"straightness", outcome.straightness}, {"clearance", outcome.clearance}}}};
}

} // namespace

Report evaluate(const Model& model, const Context& context) {
    const Settings& settings = model.settings;
    const auto& name = settings.get<std::string>("eval.arena");
    const bool own = name == "own";
    const FreeSpace space = freeSpaceOf(own ? arenaOf(settings) : presetArena(name));
    const int starts = settings.integer("eval.starts");
    const double seconds = settings.real("eval.duration");
    const std::vector<Outcome> outcomes =
        Trials(space, conditionsOf(settings), starts, seconds, Random(model.seed, "evaluation starts"), 0, context)
            .run(std::array{weightsOf(model), handWired()}, context);

    const std::string& ownName = isDrawn(settings) ? "drawn" : settings.get<std::string>("arena.preset");
    Report report{{"steps", model.step},
                  {"controller", handSetWeights(settings) ? "set by hand" : "evolved"},
                  {"arena", own ? ownName : name},
                  {"starts", starts},
                  {"duration", seconds}};
    report.update(reportOf(outcomes[0], starts, space.island().has_value()));
    report["baselines"]["hand_wired"] = reportOf(outcomes[1], starts, space.island().has_value());
    return report;
}

} // namespace kestrel::navigation::khepera
