#include "core/vision/study.h"

#include "core/io/error.h"
#include "core/vision/export_cpp.h"
#include "core/vision/labels/convert.h"
#include "core/vision/rule_evolution.h"
#include "core/vision/split.h"
#include "core/vision/survey.h"

#include <nlohmann/json.hpp>

#include <ranges>

namespace kestrel::vision {

namespace {

Report reportOf(const Survey& survey) {
    const auto rates = [](const Tally& tally) {
        return Report{{"precision", tally.precision()}, {"recall", tally.recall()}, {"f1", tally.f1()}};
    };
    Report classes = Report::object();
    for (const ClassScore& score : survey.classes) {
        Report& entry = classes[score.name] = rates(score.centered);
        entry["f1_iou50"] = score.iou50.f1();
        entry["images"] = score.images;
        entry["objects"] = score.centered.hits + score.centered.misses;
        if (score.acceptedImages > 0) {
            entry["accepted_proposals"] = rates(score.accepted);
            entry["accepted_proposals"]["images"] = score.acceptedImages;
        }
    }
    return classes;
}

Report evaluate(const Model& model, const Context& context) {
    const Recognizer recognizer = recognizerOf(model);
    const Dataset dataset(datasetOf(model.settings), context);
    auto pictures = model.otherData
                        ? std::views::iota(0UZ, dataset.pictures().size()) | std::ranges::to<std::vector>()
                        : unseenBy(recognizer, dataset.pictures(), splitOf(dataset.pictures(), model.settings));
    std::erase_if(pictures, [&](std::size_t index) {
        const LabelSummary summary = dataset.summary(index);
        return !summary.labelled() && summary.problem.empty();
    });
    const Survey result = survey(recognizer.model, dataset, pictures, context);
    if (result.images == 0) {
        throw InputError(model.otherData ? "--data has no image that is labelled for a class of this run"
                                         : "No held-out image is labelled. Label the last images of a folder, or give "
                                           "other labelled images with --data");
    }
    Report report{{"steps", model.step}, {"images", result.images}, {"classes", reportOf(result)}};
    if (recognizer.before) {
        report["before"] = reportOf(survey(*recognizer.before, dataset, pictures, context));
    }
    return report;
}

Report predict(const Model& model, const PredictArguments& arguments, const Context& context) {
    if (arguments.files.empty()) {
        throw InputError("A vision run needs images, videos or folders: kestrel predict RUN IMAGE...");
    }
    const detector::Model trained = recognizerOf(model).model;
    std::vector<Source> sources;
    for (const std::filesystem::path& path : arguments.files) {
        const Dataset dataset(
            {.roots = {path}, .videoStep = model.settings.integer("video_step"), .importsLabels = false}, context);
        for (std::size_t index = 0; index < dataset.pictures().size(); ++index) {
            sources.push_back({dataset, index});
        }
    }
    Report report;
    report["images"] = gather("detecting", sources.size(), context, [&](std::size_t i) {
        // Taken, so that a video's decoders are closed after its last frame.
        const Source source = std::move(sources[i]);
        Report entry{{"file", source.picture().file.string()}};
        if (source.picture().frame >= 0) {
            entry["frame"] = source.picture().frame;
        }
        Report& detections = entry["detections"] = Report::array();
        for (const auto& [classIndex, box, score] :
             detector::Pipeline().detect(trained, frameOf(source.dataset.image(source.index)))) {
            detections.push_back({{"class", trained.classes[classIndex].name},
                                  {"box", {box.x, box.y, box.width, box.height}},
                                  {"score", score}});
        }
        return entry;
    });
    return report;
}

} // namespace

const StudyInfo& study() {
    static const StudyInfo info{
        .name = "vision",
        .stepName = "generations",
        .settings = describeSettings(),
        .metrics = RuleEvolution::describeMetrics(),
        .headlines = {"classes.*.f1"},
        .modelPeriod = 2,
        .create = [](const Settings& settings, std::uint64_t seed,
                     const Context& context) { return std::make_unique<RuleEvolution>(settings, seed, context); },
        .evaluate = evaluate,
        .predict = predict,
        .exports = {{"cpp", "detector.h", [](const Model& model) { return exportCpp(recognizerOf(model)); }}},
        .convertLabels =
            [](const Settings& settings, const std::string& format, const std::filesystem::path& out,
               const Context& context) {
                return convertLabels(Dataset(datasetOf(settings), context), format, out, context);
            },
        .modules = {"video"},
    };
    return info;
}

DatasetSpec datasetOf(const Settings& settings) {
    const auto& annotations = settings.get<Paths>("annotations");
    return {settings.get<Paths>("data"), annotations.empty() ? "" : annotations.front(), settings.integer("video_step"),
            settings.integer("drawn")};
}

Recognizer recognizerOf(const Model& model) {
    ArchiveReader in(model.parameters, "the run's model");
    return loadRecognizer(in);
}

} // namespace kestrel::vision
