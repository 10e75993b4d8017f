#include "core/vision/groundwork.h"

#include "core/engine/run_store.h"
#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/learning/proposer.h"
#include "core/vision/learning/records.h"
#include "core/vision/split.h"
#include "core/vision/study.h"

#include <format>
#include <ranges>

namespace kestrel::vision {

using detector::ClassModel;

namespace {

/// Of the present venue, and of the earlier ones. Colours and trees take far fewer, and the rules have a hundred
/// values.
constexpr std::size_t mostLessons = 5000;

struct Labelled {
    Source source;
    LabelSummary summary;
};

/// Throws InputError for the first picture whose labels are faulty.
std::vector<Labelled> trainingPictures(const Dataset& dataset, const Settings& settings) {
    std::vector<Labelled> pictures;
    for (const auto [index, role] : splitOf(dataset.pictures(), settings) | std::views::enumerate) {
        LabelSummary summary = dataset.summary(index);
        if (!summary.problem.empty()) {
            throw InputError(summary.problem);
        }
        if (role == Role::Training) {
            pictures.push_back({{dataset, static_cast<std::size_t>(index)}, std::move(summary)});
        }
    }
    return pictures;
}

/// `all` are the classes that the data has.
Names classesToLearn(const Names& all, const std::vector<Labelled>& pictures, const Settings& settings) {
    const auto hasObjects = [&](const std::string& name) {
        return std::ranges::any_of(
            pictures, [&](const Labelled& picture) { return picture.summary.state(name) == LabelState::Labelled; });
    };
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

/// That of the run in `start.from`, whose data is an earlier venue's if this is a new one.
Groundwork inherited(const Settings& settings) {
    const RunReader run(settings.get<Paths>("start.from").front(), std::array{&study()});
    const auto checkpoint = run.checkpoint();
    if (!checkpoint) {
        throw InputError(run.files().checkpoint, "is missing, so no run can start from this one");
    }
    ArchiveReader in(checkpoint->state, run.files().checkpoint);
    Groundwork groundwork = loadGroundwork(in);
    groundwork.recognizer.before = recognizerOf(run.latestModel()).model;
    if (settings.get<std::string>("start.relearn") == "colors") {
        groundwork.earlier.push_back(datasetOf(checkpoint->settings));
        groundwork.groundedOn = 0;
    }
    // Drawn pictures teach nothing of a real hall.
    std::erase_if(groundwork.earlier, [&](const DatasetSpec& spec) {
        return spec.roots.empty() || spec.roots == settings.get<Paths>("data");
    });
    return groundwork;
}

/// The pictures that are labelled for any of the classes.
std::vector<Labelled> labelledFor(const Names& classes, std::span<const Labelled> pictures) {
    return pictures | std::views::filter([&](const Labelled& picture) {
               return std::ranges::any_of(classes, [&](const std::string& name) {
                   return picture.summary.state(name) != LabelState::Unlabelled;
               });
           }) |
           std::ranges::to<std::vector>();
}

/// All of the pictures, or a sample of `mostLessons` in their order. Half of it is kept for the classes' objects, so
/// that a rare class is not lost. A picture's lot depends on its key alone, so the sample stays put as labels arrive.
std::vector<Source> sourcesOf(const std::vector<Labelled>& pictures, const Names& classes) {
    std::vector<std::pair<std::uint64_t, std::size_t>> lots;
    lots.reserve(pictures.size());
    for (std::size_t i = 0; i < pictures.size(); ++i) {
        lots.emplace_back(Random(0, pictures[i].source.picture().key).bits(), i);
    }
    std::ranges::sort(lots);
    std::set<std::size_t> chosen;
    for (const std::string& name : classes) {
        const auto hasObject = [&](std::size_t i) { return pictures[i].summary.state(name) == LabelState::Labelled; };
        chosen.insert_range(lots | std::views::values | std::views::filter(hasObject) |
                            std::views::take(mostLessons / (2 * classes.size()) + 1));
    }
    for (auto lot = lots.begin(); lot != lots.end() && chosen.size() < mostLessons; ++lot) {
        chosen.insert(lot->second);
    }
    return chosen | std::views::transform([&](std::size_t i) { return pictures[i].source; }) |
           std::ranges::to<std::vector>();
}

struct Lessons {
    Names classes;
    std::vector<Source> sources;
    /// How many different pictures are of the present venue.
    std::size_t present = 0;
};

/// The present venue's few pictures are repeated until they weigh about half as much as the earlier ones.
Lessons lessonsOf(const Settings& settings, const std::vector<DatasetSpec>& earlier, const Context& context) {
    const Dataset dataset(datasetOf(settings), context);
    std::vector<Labelled> pictures = trainingPictures(dataset, settings);
    const std::size_t present = pictures.size();
    Names all = dataset.classes();
    for (const DatasetSpec& spec : earlier) {
        const Dataset venue(spec, context);
        pictures.append_range(trainingPictures(venue, settings));
        addNames(all, venue.classes());
    }
    Lessons lessons{classesToLearn(all, pictures, settings), {}};
    lessons.sources = sourcesOf(labelledFor(lessons.classes, std::span(pictures).subspan(present)), lessons.classes);
    const std::vector<Labelled> labelled = labelledFor(lessons.classes, std::span(pictures).first(present));
    const std::vector<Source> here = sourcesOf(labelled, lessons.classes);
    if (here.empty()) {
        throw InputError("No training image of the new venue is labelled yet; mark about 20 of them first");
    }
    const std::size_t repeats = std::clamp(lessons.sources.size() / (2 * here.size()), 1UZ, 8UZ);
    for (const Source& source : here) {
        lessons.sources.insert(lessons.sources.end(), repeats, source);
    }
    lessons.present = labelled.size();
    return lessons;
}

/// Whether any table changed.
bool correctTables(Groundwork& groundwork, const Settings& settings) {
    const ColorCorrections corrections = loadColorCorrections(datasetOf(settings).annotations);
    bool changed = false;
    for (auto&& [ofClass, learnt] : std::views::zip(groundwork.recognizer.model.classes, groundwork.learntTables)) {
        const detector::ColorTable before = std::exchange(ofClass.table, learnt);
        applyCorrections(corrections, ofClass);
        changed = changed || ofClass.table != before;
    }
    return changed;
}

} // namespace

Groundwork layGroundwork(const Settings& settings, std::uint64_t seed, const Context& context) {
    context.report({"reading labels"});
    Groundwork groundwork = settings.get<Paths>("start.from").empty() ? Groundwork{} : inherited(settings);
    detector::Model& model = groundwork.recognizer.model;
    const auto [classes, sources, present] = lessonsOf(settings, groundwork.earlier, context);
    const bool patch = settings.get<bool>("patch_score");

    // What an earlier run knows is of no use to a class that it never met, nor once the labels have far outgrown it.
    const bool afresh =
        !std::ranges::equal(classes, model.classes, {}, {}, &ClassModel::name) ||
        2 * present > 3 * groundwork.groundedOn ||
        patch == std::ranges::all_of(model.classes, [](const ClassModel& ofClass) { return ofClass.trees.empty(); });
    const TrainingSet set({sources, classes, seed, settings.real("relighting"), afresh ? 0 : model.height});
    std::vector<std::uint64_t>& learntFrom = groundwork.recognizer.learntFrom;
    if (afresh) {
        model = learnProposer(set, learnColors(set, context), patch, context);
        groundwork.groundedOn = present;
        groundwork.learntTables =
            model.classes | std::views::transform(&ClassModel::table) | std::ranges::to<std::vector>();
        correctTables(groundwork, settings);
        groundwork.blind = patch ? learnPatchScores(model, set, context) : std::vector<BlindTrees>(classes.size());
        groundwork.sightings.clear();
        learntFrom.clear();
    }
    const bool reuse = !correctTables(groundwork, settings);
    groundwork.sightings = sightAll(model, groundwork.blind, set, groundwork.sightings, reuse, context);
    for (std::size_t c = 0; c < classes.size(); ++c) {
        if (std::ranges::none_of(groundwork.sightings,
                                 [&](const Sighting& one) { return one.truth[c] && !one.truth[c]->objects.empty(); })) {
            throw InputError(std::format(
                "Every training region of '{}' has no width or no height; mend them, or leave it out of classes",
                classes[c]));
        }
    }
    learntFrom.append_range(groundwork.sightings | std::views::transform(&Sighting::identity));
    std::ranges::sort(learntFrom);
    learntFrom.erase(std::ranges::unique(learntFrom).begin(), learntFrom.end());
    return groundwork;
}

void save(const Groundwork& groundwork, ArchiveWriter& out) {
    save(groundwork.recognizer, out);
    out.put<std::uint64_t>(groundwork.groundedOn);
    for (const auto& [table, blind] : std::views::zip(groundwork.learntTables, groundwork.blind)) {
        putRecords(table, out);
        saveTrees(blind[0], out);
        saveTrees(blind[1], out);
    }
    putEach(groundwork.sightings, out, [&](const Sighting& sighting) { save(sighting, out); });
    putEach(groundwork.earlier, out, [&](const DatasetSpec& spec) {
        putEach(spec.roots, out, [&](const std::filesystem::path& root) { out.putBytes(root.native()); });
        out.putBytes(spec.annotations.native());
        out.put(spec.videoStep);
    });
}

Groundwork loadGroundwork(ArchiveReader& in) {
    Groundwork groundwork{loadRecognizer(in), in.get<std::uint64_t>()};
    const std::size_t classes = groundwork.recognizer.model.classes.size();
    for (std::size_t c = 0; c < classes; ++c) {
        in.require(groundwork.learntTables.emplace_back(getRecords<std::uint8_t>(in)).size() == detector::colorCodes);
        groundwork.blind.push_back({loadTrees(in), loadTrees(in)});
    }
    groundwork.sightings = getEach(in, [&] { return loadSighting(in, classes); });
    const auto getPath = [&] { return std::filesystem::path(in.getBytes()); };
    groundwork.earlier = getEach(in, [&] { return DatasetSpec{getEach(in, getPath), getPath(), in.get<int>()}; });
    return groundwork;
}

} // namespace kestrel::vision
