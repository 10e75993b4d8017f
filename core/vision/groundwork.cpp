#include "core/vision/groundwork.h"

#include "core/engine/run_store.h"
#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/learning/proposer.h"
#include "core/vision/learning/records.h"
#include "core/vision/split.h"
#include "core/vision/study.h"

#include <format>
#include <ranges>

namespace kestrel::vision {

using detector::ClassModel;

namespace {

/// The training pictures, with their summaries. Throws InputError for the first whose labels are faulty.
std::map<std::size_t, LabelSummary> trainingPictures(const Dataset& dataset, const Settings& settings) {
    std::map<std::size_t, LabelSummary> pictures;
    for (const auto [index, role] : splitOf(dataset.pictures(), settings) | std::views::enumerate) {
        LabelSummary summary = dataset.summary(index);
        if (!summary.problem.empty()) {
            throw InputError(summary.problem);
        }
        if (role == Role::Training) {
            pictures[index] = std::move(summary);
        }
    }
    return pictures;
}

LabelState stateOf(const LabelSummary& summary, const std::string& name) {
    const auto found = summary.states.find(name);
    return found == summary.states.end() ? LabelState::Unlabelled : found->second;
}

Names classesToLearn(const Dataset& dataset, const std::map<std::size_t, LabelSummary>& pictures,
                     const Settings& settings) {
    const auto hasObjects = [&](const std::string& name) {
        return std::ranges::any_of(pictures | std::views::values, [&](const LabelSummary& summary) {
            return stateOf(summary, name) == LabelState::Labelled;
        });
    };
    const Names all = dataset.classes();
    Names chosen;
    for (const std::string& wanted : settings.get<Names>("classes")) {
        auto found = std::ranges::find(all, wanted);
        found = found != all.end() ? found : std::ranges::find(all, lowerCase(wanted), lowerCase);
        if (found == all.end()) {
            throw InputError(std::format("classes: the data has no class '{}'; it has: {}", wanted, join(all, ", ")));
        }
        if (!hasObjects(*found)) {
            throw InputError(std::format("classes: no training image has a labelled '{}'; mark some first", wanted));
        }
        if (!std::ranges::contains(chosen, *found)) {
            chosen.push_back(*found);
        }
    }
    if (chosen.empty()) {
        std::ranges::copy_if(all, std::back_inserter(chosen), hasObjects);
    }
    if (chosen.empty()) {
        throw InputError("No training image has a labelled object yet. Mark some in the window; the last images of "
                         "each folder are held out for scores");
    }
    return chosen;
}

Groundwork groundworkOf(const std::filesystem::path& folder) {
    const RunReader run(folder, std::array{&study()});
    const auto checkpoint = run.checkpoint();
    if (!checkpoint) {
        throw InputError(run.checkpointFile(), "is missing, so no run can start from this one");
    }
    ArchiveReader in(checkpoint->state, run.checkpointFile());
    Groundwork groundwork = loadGroundwork(in);
    groundwork.before = recognizerOf(run.latestModel()).model;
    return groundwork;
}

Names namesOf(const detector::Model& model) {
    return model.classes | std::views::transform(&ClassModel::name) | std::ranges::to<Names>();
}

/// The new venue's tables, in which a third of the old lives on, since a few frames show only some of an object's
/// looks.
void relearnColors(Groundwork& groundwork, const TrainingSet& set, const Names& labelled, const Context& context) {
    for (const auto& [c, colors] : learnColors(set, context) | std::views::enumerate) {
        const ClassModel& ofClass = groundwork.model.classes[c];
        if (std::ranges::contains(labelled, ofClass.name)) {
            detector::ColorTable& table = groundwork.learntTables[c];
            std::ranges::transform(table, ofClass.stances.empty() ? colors.againstAll : colors.againstGround,
                                   table.begin(), [](int old, int fresh) { return (old + 2 * fresh + 1) / 3; });
        }
    }
}

/// Whether any table changed.
bool correctTables(Groundwork& groundwork, const Settings& settings) {
    const ColorCorrections corrections = loadColorCorrections(datasetOf(settings).annotations);
    bool changed = false;
    for (auto&& [ofClass, learnt] : std::views::zip(groundwork.model.classes, groundwork.learntTables)) {
        const detector::ColorTable before = std::exchange(ofClass.table, learnt);
        applyCorrections(corrections, ofClass);
        changed = changed || ofClass.table != before;
    }
    return changed;
}

} // namespace

Groundwork layGroundwork(const Settings& settings, std::uint64_t seed, const Context& context) {
    context.report({"reading labels"});
    const Dataset dataset(datasetOf(settings));
    const auto pictures = trainingPictures(dataset, settings);
    const Names labelled = classesToLearn(dataset, pictures, settings);
    const Paths& parent = settings.get<Paths>("start.from");
    const bool newVenue = !parent.empty() && settings.get<std::string>("start.relearn") == "colors";
    Groundwork groundwork = parent.empty() ? Groundwork{} : groundworkOf(parent.front());

    // What an earlier run knows is of no use to a class that it never met, nor once the labels have far outgrown it.
    const Names known = namesOf(groundwork.model);
    const auto picturesOf = [&](const Names& classes) {
        return pictures | std::views::filter([&](const auto& entry) {
                   return std::ranges::any_of(classes, [&](const std::string& name) {
                       return stateOf(entry.second, name) != LabelState::Unlabelled;
                   });
               }) |
               std::views::keys | std::ranges::to<std::vector>();
    };
    const bool afresh = newVenue ? std::ranges::find_first_of(labelled, known) == labelled.end()
                                 : labelled != known || 2 * picturesOf(labelled).size() > 3 * groundwork.groundedOn;
    const Names& classes = afresh ? labelled : known;
    const TrainingSet set(dataset, {picturesOf(classes), classes, seed, settings.real("relighting"),
                                    afresh ? 0 : groundwork.model.height});

    if (afresh) {
        const bool patch = settings.get<bool>("patch_score");
        groundwork = {.model = learnProposer(set, learnColors(set, context), patch, context),
                      .groundedOn = set.size(),
                      .before = std::move(groundwork.before)};
        groundwork.learntTables =
            groundwork.model.classes | std::views::transform(&ClassModel::table) | std::ranges::to<std::vector>();
        correctTables(groundwork, settings);
        groundwork.blind =
            patch ? learnPatchScores(groundwork.model, set, context) : std::vector<BlindTrees>(classes.size());
    } else if (newVenue) {
        relearnColors(groundwork, set, labelled, context);
    }
    const bool reuse = !correctTables(groundwork, settings);
    std::vector<Sighting> sightings =
        sightAll(groundwork.model, groundwork.blind, set, groundwork.sightings, reuse, context);
    // A few frames are too few for rules, so those of earlier venues stay.
    for (Sighting& earlier : groundwork.sightings) {
        earlier.bygone =
            (earlier.bygone || newVenue) && !std::ranges::contains(sightings, earlier.stamp, &Sighting::stamp);
        if (earlier.bygone) {
            sightings.push_back(std::move(earlier));
        }
    }
    groundwork.sightings = std::move(sightings);
    return groundwork;
}

void save(const Groundwork& groundwork, ArchiveWriter& out) {
    save(Recognizer{.model = groundwork.model, .before = groundwork.before}, out);
    out.put<std::uint64_t>(groundwork.groundedOn);
    for (const auto& [table, blind] : std::views::zip(groundwork.learntTables, groundwork.blind)) {
        putRecords(table, out);
        saveTrees(blind[0], out);
        saveTrees(blind[1], out);
    }
    putEach(groundwork.sightings, out, [&](const Sighting& sighting) { save(sighting, out); });
}

Groundwork loadGroundwork(ArchiveReader& in) {
    Recognizer recognizer = loadRecognizer(in);
    Groundwork groundwork{.model = std::move(recognizer.model),
                          .groundedOn = in.get<std::uint64_t>(),
                          .before = std::move(recognizer.before)};
    const std::size_t classes = groundwork.model.classes.size();
    for (std::size_t c = 0; c < classes; ++c) {
        in.require(groundwork.learntTables.emplace_back(getRecords<std::uint8_t>(in)).size() == detector::colorCodes);
        groundwork.blind.push_back({loadTrees(in), loadTrees(in)});
    }
    groundwork.sightings = getEach(in, [&] { return loadSighting(in, classes); });
    return groundwork;
}

} // namespace kestrel::vision
