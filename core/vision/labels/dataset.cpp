#include "core/vision/labels/dataset.h"

#include "core/engine/parallel.h"
#include "core/io/error.h"
#include "core/io/image_file.h"
#include "core/vision/labels/annotation_store.h"
#include "core/vision/labels/class_names.h"
#include "core/vision/labels/drawn_field.h"
#include "core/vision/labels/import.h"
#include "core/vision/labels/root_names.h"
#include "core/vision/labels/video.h"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <format>
#include <ranges>

namespace kestrel::vision {

namespace {

Example draw(const Picture& picture) {
    std::string purpose = picture.sequence;
    std::ranges::replace(purpose, '/', ' ');
    return drawField(Random(0, purpose, picture.frame));
}

} // namespace

struct Dataset::State {
    State(const DatasetSpec& spec, const Context& context)
        : videos(context.stop), store(spec.annotations), rootNames(spec.annotations) {
        spec.roots.empty() ? listDrawn(spec.drawn, context) : listFiles(spec, context);
        addNames(classes, store.loadClasses());
        loadAnnotations(context);
        if (classes.size() > mostClasses) {
            throw InputError(
                std::format("The labels have {} classes, which is past the limit of {}.", classes.size(), mostClasses));
        }
    }

    void listDrawn(int count, const Context& context) {
        for (const std::string sequence : {"drawn/training", "drawn/unseen"}) {
            for (int index = 0; index < count; ++index) {
                pictures.push_back({std::format("{}/{:06}", sequence, index), sequence, {}, index});
            }
        }
        found.resize(pictures.size());
        parallelFor(pictures.size(), [&](std::size_t i) {
            context.throwIfStopped();
            const Example example = draw(pictures[i]);
            found[i].file = {pictures[i].key, example.labels, example.image.size()};
        });
        classes = drawnClasses();
    }

    void listFiles(const DatasetSpec& spec, const Context& context) {
        std::vector<std::pair<Picture, FoundLabels>> all;
        for (Listing& listing : listPictures(spec.roots, spec.videoStep, context)) {
            std::ranges::sort(listing.pictures, comesBefore);
            Import imported = spec.importsLabels ? importLabels(listing, context)
                                                 : Import{std::vector<FoundLabels>(listing.pictures.size())};
            addNames(classes, imported.classes);
            rootNames.distinguish(listing);
            for (auto [picture, labels] : std::views::zip(listing.pictures, imported.labels)) {
                all.emplace_back(std::move(picture), std::move(labels));
            }
        }
        if (spec.roots.size() > 1) {
            std::ranges::sort(all, comesBefore, &decltype(all)::value_type::first);
        }
        for (auto& [picture, labels] : all) {
            pictures.push_back(std::move(picture));
            found.push_back(std::move(labels));
        }
    }

    void loadAnnotations(const Context& context) {
        std::vector<std::uint8_t> annotated(pictures.size());
        parallelFor(pictures.size(), [&](std::size_t i) {
            context.throwIfStopped();
            try {
                if (auto annotation = store.load(pictures[i].key)) {
                    annotated[i] = 1;
                    found[i] = {std::move(annotation)};
                }
            } catch (const InputError& error) {
                found[i] = {.problem = error.what()};
            }
        });
        std::set<std::string> known(classes.begin(), classes.end());
        for (std::size_t i = 0; i < pictures.size(); ++i) {
            if (annotated[i] != 0) {
                std::ranges::copy_if(classesIn(found[i].file->labels), std::back_inserter(classes),
                                     [&](const std::string& name) { return known.insert(name).second; });
            }
        }
    }

    /// Nothing if the picture has no label file. Throws InputError if it has a faulty one.
    std::optional<LabelFile> fileOf(std::size_t picture) {
        const std::scoped_lock lock(mutex);
        if (!found.at(picture).problem.empty()) {
            throw InputError(found[picture].problem);
        }
        return found[picture].file;
    }

    std::vector<Picture> pictures;
    VideoFrames videos;

    /// Held while `store` writes, so that readers need not wait for the disk.
    std::mutex writing;
    AnnotationStore store;
    RootNames rootNames;

    /// Guards what follows.
    std::mutex mutex;
    std::vector<FoundLabels> found;
    std::vector<std::string> classes;
};

LabelState LabelSummary::state(const std::string& className) const {
    if (!complete || !complete->contains(className)) {
        return LabelState::Unlabelled;
    }
    return marked.contains(className) ? LabelState::Labelled : LabelState::Empty;
}

LabelSummary summaryOf(const Labels& labels) {
    LabelSummary summary{std::make_shared<const std::set<std::string>>(labels.complete)};
    for (const Region& region : labels.regions) {
        if (!region.ignore) {
            summary.marked.insert(region.className);
        }
    }
    return summary;
}

Dataset::Dataset(const DatasetSpec& spec, const Context& context) : state_(std::make_shared<State>(spec, context)) {}

const std::vector<Picture>& Dataset::pictures() const {
    return state_->pictures;
}

std::vector<std::string> Dataset::classes() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->classes;
}

LabelSummary Dataset::summary(std::size_t picture) const {
    const std::scoped_lock lock(state_->mutex);
    const FoundLabels& found = state_->found.at(picture);
    if (!found.file) {
        return {.problem = found.problem};
    }
    LabelSummary summary = summaryOf(found.file->labels);
    if (found.file->classesOfSet) {
        summary.complete = found.file->classesOfSet;
    }
    return summary;
}

cv::Mat3b Dataset::image(std::size_t picture) const {
    const Picture& shown = pictures().at(picture);
    if (shown.file.empty()) {
        return draw(shown).image;
    }
    cv::Mat3b image = shown.frame < 0 ? cv::Mat3b(readImage(shown.file, cv::IMREAD_COLOR))
                                      : state_->videos.read(shown.file, shown.frame);
    cv::cvtColor(image, image, cv::COLOR_BGR2RGB);
    return image;
}

Labels Dataset::labels(std::size_t picture, cv::Size size) const {
    if (const auto file = state_->fileOf(picture)) {
        return file->fittedTo(size);
    }
    return {};
}

Example Dataset::example(std::size_t picture) const {

    const cv::Mat3b decoded = image(picture);
    return {decoded, labels(picture, decoded.size())};
}

void Dataset::annotate(std::size_t picture, const Labels& labels, cv::Size size) {
    const std::scoped_lock writing(state_->writing);
    if (const auto present = state_->fileOf(picture)) {
        // Labels that do not fit the image were never shown, so they must not be replaced.
        std::ignore = present->fittedTo(size);
    }

    LabelFile annotation = state_->store.prepare(pictures()[picture].key, labels, size);
    // First, so that no annotation is left under a name that another root could be given.
    state_->rootNames.remember(pictures()[picture]);
    state_->store.save(annotation);
    const std::scoped_lock lock(state_->mutex);
    state_->found[picture] = {std::move(annotation)};
    addNames(state_->classes, classesIn(labels));
}

void Dataset::addClass(const std::string& name) {
    if (!isClassName(name)) {
        throw InputError(std::format("A class name must be {}.", classNameRule));
    }
    const std::scoped_lock writing(state_->writing);
    if (!std::ranges::contains(classes(), name)) {
        state_->store.addClasses({name});
        const std::scoped_lock lock(state_->mutex);
        state_->classes.push_back(name);
    }
}

void Dataset::removeClass(const std::string& name) {
    const std::scoped_lock writing(state_->writing);
    state_->store.removeClass(name);
    const std::scoped_lock lock(state_->mutex);
    std::erase(state_->classes, name);
}

} // namespace kestrel::vision
