#include "widgets/vision/label_store.h"

#include "core/io/error.h"
#include "core/vision/labels/label_file.h"
#include "widgets/common/qt_text.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>

namespace kestrel::vision {

namespace {

auto fieldsOf(const DatasetSpec& spec) {
    return std::tie(spec.roots, spec.annotations, spec.videoStep, spec.drawn);
}

LoadedPicture decode(const Dataset& dataset, std::size_t index) {
    LoadedPicture picture{index};
    try {
        picture.image = dataset.image(index);
        picture.shown = toQImage(picture.image);
        picture.labels = dataset.labels(index, picture.image.size());
    } catch (const std::exception& error) {
        picture.problem = qs(error.what());
    }
    return picture;
}

} // namespace

QImage toQImage(const cv::Mat3b& image) {
    return QImage(image.data, image.cols, image.rows, static_cast<qsizetype>(image.step), QImage::Format_RGB888)
        .convertToFormat(QImage::Format_RGB32);
}

QString nameOf(LabelState state) {
    return state == LabelState::Labelled ? "marked" : state == LabelState::Empty ? "empty" : "unlabelled";
}

LabelStore::LabelStore(std::filesystem::path home) : home_(std::move(home)) {
    retry_.setSingleShot(true);
    retry_.setInterval(1000);
    connect(&retry_, &QTimer::timeout, this, &LabelStore::saveWaiting);
    connect(&listing_, &Job::failed, this, [this](const QString& message) {
        problem_ = message;
        emit replaced();
    });
}

LabelStore::~LabelStore() {
    blockSignals(true);
    saveWaiting();
}

void LabelStore::Contents::tally(const LabelSummary& summary, int change) {
    if (summary.complete) {
        for (const std::string& name : *summary.complete) {
            counts[name]
                  [std::to_underlying(summary.marked.contains(name) ? LabelState::Labelled : LabelState::Empty)] +=
                change;
        }
    }
}

LabelStore::Contents LabelStore::read(const DatasetSpec& spec, const Context& context) {
    const Dataset dataset(spec, context);
    Contents contents{dataset, dataset.classes()};
    for (std::size_t i = 0; i < dataset.pictures().size(); ++i) {
        context.throwIfStopped();
        contents.tally(contents.summaries.emplace_back(dataset.summary(i)), 1);
    }
    if (spec.annotations.empty()) {
        contents.correctionsProblem = "The setting annotations names no folder, so colours cannot be saved";
        return contents;
    }
    try {
        contents.corrections = loadColorCorrections(spec.annotations);
    } catch (const InputError& error) {
        contents.correctionsProblem = error.what();
    }
    return contents;
}

void LabelStore::open(const DatasetSpec& spec) {
    if (spec_ && fieldsOf(*spec_) == fieldsOf(spec)) {
        return;
    }
    // Edits that wait for the disk belong to these pictures.
    if (!unsaved_.isEmpty()) {
        return;
    }
    spec_ = spec;
    listing_.cancel();
    decoder_.cancel();
    contents_ = {};
    problem_.clear();
    kept_.clear();
    loaded_.clear();
    decoding_.reset();
    emit replaced();
    listing_.start([spec](const std::stop_token& stop) { return std::make_shared<Contents>(read(spec, {stop})); },
                   [this](const std::shared_ptr<Contents>& contents) {
                       contents_ = std::move(*contents);
                       emit replaced();
                   });
}

void LabelStore::offerClasses(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        if (dataset() != nullptr && !std::ranges::contains(classes(), name)) {
            contents_.classes.push_back(name);
            emit classesChanged();
        }
    }
}

void LabelStore::storeClasses() {
    if (classes() != contents_.dataset->classes()) {
        for (const std::string& name : classes()) {
            contents_.dataset->addClass(name);
        }
    }
}

void LabelStore::requireOwnFolder() const {
    const std::filesystem::path& folder = spec_->annotations;
    std::error_code error;
    const auto real = [&](const std::filesystem::path& path) { return std::filesystem::weakly_canonical(path, error); };
    if (const auto home = real(home_); !folder.empty() && (error || !isWithin(real(folder), home))) {
        throw InputError(folder, "lies outside " + home_.string() +
                                     ", so nothing is written there. Open the project that holds these annotations, or "
                                     "copy them into this one");
    }
}

bool LabelStore::stored(const std::function<void()>& save) {
    requireOwnFolder();
    try {
        save();
        return true;
    } catch (const std::system_error& error) {
        unsaved_ = qs(error.what());
        retry_.start();
        emit unsavedChanged();
        return false;
    }
}

void LabelStore::saveWaiting() {
    if (unsaved_.isEmpty()) {
        return;
    }
    const auto saveAll = [this] {
        for (; !waiting_.empty(); waiting_.erase(waiting_.begin())) {
            const auto& [picture, edit] = *waiting_.begin();
            storeClasses();
            contents_.dataset->annotate(picture, edit.first, edit.second);
        }
        if (colorsWaiting_) {
            saveColorCorrections(corrections(), spec_->annotations);
        }
        colorsWaiting_ = false;
    };
    try {
        if ((waiting_.empty() && !colorsWaiting_) || stored(saveAll)) {
            unsaved_.clear();
        }
    } catch (const InputError& error) {
        unsaved_ = qs(error.what());
        retry_.start();
    }
    emit unsavedChanged();
}

QColor LabelStore::colorOf(const std::string& className) const {
    // Okabe and Ito's lighter colours first: the dark ones of the plots are lost on a photograph of a green field.
    constexpr std::array<QRgb, 8> colors{0xE69F00, 0x56B4E9, 0xCC79A7, 0xD55E00,
                                         0xF0E442, 0xB9A5FF, 0x7DFFC8, 0xC8A882};
    const auto index = static_cast<std::size_t>(std::ranges::find(classes(), className) - classes().begin());
    return colors[index % colors.size()];
}

LabelState LabelStore::state(std::size_t picture, const std::string& className) const {
    return contents_.summaries[picture].state(className);
}

std::size_t LabelStore::count(const std::string& className, LabelState wanted) const {
    if (wanted == LabelState::Unlabelled) {
        return size() - count(className, LabelState::Labelled) - count(className, LabelState::Empty);
    }
    const auto counts = contents_.counts.find(className);
    return counts == contents_.counts.end() ? 0 : counts->second[std::to_underlying(wanted)];
}

void LabelStore::keep(std::vector<std::size_t> pictures) {
    kept_ = std::move(pictures);
    std::erase_if(loaded_, [&](const auto& entry) { return !std::ranges::contains(kept_, entry.first); });
    decodeNext();
}

const LoadedPicture* LabelStore::loaded(std::size_t picture) const {
    const auto found = loaded_.find(picture);
    return found == loaded_.end() ? nullptr : &found->second;
}

void LabelStore::decodeNext() {
    const auto next = std::ranges::find_if(kept_, [&](std::size_t picture) { return !loaded_.contains(picture); });
    if (decoding_ || next == kept_.end()) {
        return;
    }
    decoding_ = *next;
    overtaken_ = waiting_.contains(*next) ? std::optional(waiting_.at(*next).first) : std::nullopt;
    decoder_.start([data = *dataset(), index = *next](const std::stop_token&) { return decode(data, index); },
                   [this](const LoadedPicture& picture) {
                       decoding_.reset();
                       loaded_[picture.index] = picture;
                       loaded_[picture.index].labels = overtaken_.value_or(picture.labels);
                       decodeNext();
                       emit decoded(picture.index);
                   });
}

void LabelStore::write(std::size_t picture, const Labels& labels, cv::Size size) {
    const auto save = [&] {
        storeClasses();
        contents_.dataset->annotate(picture, labels, size);
    };
    if (stored(save)) {
        waiting_.erase(picture);
        saveWaiting();
    } else {
        waiting_[picture] = {labels, size};
    }
    contents_.tally(std::exchange(contents_.summaries[picture], summaryOf(labels)), -1);
    contents_.tally(contents_.summaries[picture], 1);
    if (loaded_.contains(picture)) {
        loaded_[picture].labels = labels;
    } else if (decoding_ == picture) {
        overtaken_ = labels;
    }
    emit labelsWritten(picture);
}

void LabelStore::write(const ColorCorrections& corrections) {
    if (!contents_.correctionsProblem.empty()) {
        throw InputError(contents_.correctionsProblem);
    }
    colorsWaiting_ = !stored([&] { saveColorCorrections(corrections, spec_->annotations); });
    contents_.corrections = corrections;
    emit correctionsWritten();
}

void LabelStore::addClass(const std::string& name) {
    requireOwnFolder();
    storeClasses();
    contents_.dataset->addClass(name);
    contents_.classes = contents_.dataset->classes();
    emit classesChanged();
}

void LabelStore::removeClass(const std::string& name) {
    requireOwnFolder();
    contents_.dataset->removeClass(name);
    std::erase(contents_.classes, name);
    emit classesChanged();
}

} // namespace kestrel::vision
