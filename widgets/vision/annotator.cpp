#include "widgets/vision/annotator.h"

#include "widgets/common/qt_text.h"
#include "widgets/vision/label_edits.h"

#include <algorithm>
#include <utility>

namespace kestrel::vision {

Annotator::Annotator(LabelStore& store) : store_(store) {
    connect(&store, &LabelStore::replaced, this, &Annotator::restart);
    connect(&store, &LabelStore::classesChanged, this, [this] {
        if (className_.empty() && !store_.classes().empty()) {
            chooseClass(store_.classes().front());
        }
    });
    connect(&store, &LabelStore::correctionsWritten, this, &Annotator::colorsChanged);
    connect(&store, &LabelStore::decoded, this, [this](std::size_t picture) {
        if (picture == index_) {
            emit pictureChanged();
            emit changed();
        }
        if (std::exchange(copying_, false)) {
            copyPrevious();
        }
    });
}

void Annotator::restart() {
    history_ = {};
    order_.clear();
    stroke_.clear();
    selected_.reset();
    index_ = 0;
    copying_ = false;
    if (store_.dataset() != nullptr && !std::ranges::contains(store_.classes(), className_)) {
        className_ = store_.classes().empty() ? "" : store_.classes().front();
    }
    prefetch();
    emit pictureChanged();
    emit changed();
}

const Region* Annotator::selected() const {
    return selected_ && editable() && *selected_ < picture()->labels.regions.size()
               ? &picture()->labels.regions[*selected_]
               : nullptr;
}

ColorCorrections Annotator::corrections() const {
    ColorCorrections all = store_.corrections();
    for (const auto& [code, belongs] : stroke_) {
        all[className_][code] = belongs;
    }
    return all;
}

void Annotator::setOrder(std::vector<std::size_t> order) {
    order_ = std::move(order);
    prefetch();
}

std::optional<std::size_t> Annotator::neighbour(int by) const {
    auto place = std::ranges::find(order_, index_);
    if (place == order_.end()) {
        // The filter hides this picture, so it stands between two that are listed.
        place = std::ranges::find_if(order_, [&](std::size_t picture) { return picture > index_; });
        by -= by > 0 ? 1 : 0;
    }
    const std::ptrdiff_t target = place - order_.begin() + by;
    return target >= 0 && target < std::ssize(order_) ? std::optional(order_[target]) : std::nullopt;
}

void Annotator::prefetch() {
    if (store_.size() == 0) {
        return;
    }
    std::vector<std::size_t> wanted{index_};
    for (const int by : {1, -1, 2, 3, -2}) {
        wanted.push_back(neighbour(by).value_or(index_));
    }
    wanted.push_back(index_ > 0 ? index_ - 1 : 0);
    store_.keep(std::move(wanted));
}

void Annotator::goTo(std::size_t picture) {
    if (picture == index_ || picture >= store_.size()) {
        return;
    }
    index_ = picture;
    selected_.reset();
    copying_ = false;
    prefetch();
    emit pictureChanged();
    emit changed();
}

void Annotator::step(int by) {
    if (const auto target = neighbour(by)) {
        goTo(*target);
    } else {
        emit remarked(by > 0 ? "This is the last picture in the list." : "This is the first picture in the list.");
    }
}

void Annotator::skipToUnlabelled() {
    std::vector<std::size_t> ahead = order_;
    if (const auto next = neighbour(1)) {
        std::ranges::rotate(ahead, std::ranges::find(ahead, *next));
    }
    const auto found = std::ranges::find_if(ahead, [&](std::size_t picture) {
        return picture != index_ && !store_.faulty(picture) &&
               store_.state(picture, className_) == LabelState::Unlabelled;
    });
    if (found != ahead.end()) {
        goTo(*found);
    } else {
        emit remarked("No other picture in the list is unlabelled for " + qs(className_) + ".");
    }
}

void Annotator::chooseClass(const std::string& name) {
    if (std::exchange(className_, name) != name) {
        emit classChanged();
        emit changed();
    }
}

void Annotator::select(std::optional<std::size_t> region) {
    selected_ = region;
    emit changed();
}

bool Annotator::attempt(const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        emit failed(qs(error.what()));
        return false;
    }
    emit changed();
    return true;
}

bool Annotator::edit(const QString& text, const Labels& labels, const QString& mergeKey) {
    const LoadedPicture& now = *picture();
    // Undo and redo show the picture that they change.
    const auto writer = [&](const Labels& state) {
        return [this, state, index = index_, size = now.image.size()] {
            const LoadedPicture* old = store_.loaded(index);
            const bool sameRegions = old != nullptr && old->labels.regions.size() == state.regions.size();
            store_.write(index, state, size);
            selected_ = sameRegions ? selected_ : std::nullopt;
            goTo(index);
        };
    };
    return labels != now.labels &&
           attempt([&] { history_.perform({text, writer(labels), writer(now.labels), mergeKey}); });
}

bool Annotator::editRegions(const QString& text, std::vector<Region> regions, const QString& mergeKey) {
    return edit(text, withRegions(picture()->labels, std::move(regions)), mergeKey);
}

void Annotator::add(Shape shape, std::vector<cv::Point2d> points) {
    if (!editable() || className_.empty()) {
        return;
    }
    std::vector<Region> regions = picture()->labels.regions;
    regions.push_back({className_, shape, std::move(points)});
    if (const std::size_t last = regions.size() - 1; editRegions("Draw", std::move(regions))) {
        select(last);
    }
}

void Annotator::replaceSelected(const QString& text, const Region& region, const QString& mergeKey) {
    if (selected() != nullptr) {
        std::vector<Region> regions = picture()->labels.regions;
        regions[*selected_] = region;
        editRegions(text, std::move(regions), mergeKey);
    }
}

void Annotator::nudgeSelected(cv::Point2d shift) {
    if (const Region* region = selected()) {
        replaceSelected("Nudge", moved(*region, shift, picture()->image.size()),
                        QString("nudge %1 %2").arg(index_).arg(*selected_));
    }
}

void Annotator::relabelSelected(const std::string& name) {
    if (const Region* region = selected()) {
        replaceSelected("Relabel", {name, region->shape, region->points, region->ignore});
    }
}

void Annotator::toggleIgnore() {
    if (const Region* region = selected()) {
        replaceSelected("Ignore", {region->className, region->shape, region->points, !region->ignore});
    }
}

void Annotator::deleteSelected() {
    if (selected() != nullptr) {
        std::vector<Region> regions = picture()->labels.regions;
        regions.erase(regions.begin() + static_cast<std::ptrdiff_t>(*selected_));
        editRegions("Delete", std::move(regions));
    }
}

void Annotator::confirmEmpty() {
    if (!editable() || className_.empty()) {
        return;
    }
    Labels labels = picture()->labels;
    labels.complete.insert(className_);
    if (labels.state(className_) == LabelState::Empty) {
        edit("Confirm Empty", labels);
    } else {
        emit remarked("This picture has regions of " + qs(className_) + ". Delete them first if it has none.");
    }
}

void Annotator::copyPrevious() {
    if (index_ == 0) {
        emit remarked("No picture comes before this one.");
        return;
    }
    const LoadedPicture* previous = store_.loaded(index_ - 1);
    copying_ = previous == nullptr || picture() == nullptr;
    if (copying_ || !editable()) {
        return;
    }
    const std::vector<Region>& own = picture()->labels.regions;
    std::vector<Region> regions = own;
    for (Region region : previous->labels.regions) {
        for (cv::Point2d& point : region.points) {
            point.x *= static_cast<double>(picture()->image.cols) / previous->image.cols;
            point.y *= static_cast<double>(picture()->image.rows) / previous->image.rows;
        }
        if (!std::ranges::contains(own, region.className, &Region::className)) {
            regions.push_back(std::move(region));
        }
    }
    if (regions.size() > own.size()) {
        editRegions("Copy from Previous", std::move(regions));
    } else {
        emit remarked("The previous picture has no regions of a class that has none here.");
    }
}

void Annotator::accept(const std::vector<Region>& proposals) {
    if (!editable()) {
        return;
    }
    Labels labels = picture()->labels;
    for (const Region& region : proposals) {
        labels.regions.push_back(region);
        labels.complete.insert(region.className);
        labels.accepted.insert(region.className);
    }
    edit("Accept Proposals", labels);
}

void Annotator::previewStroke(Stroke stroke) {
    stroke_ = std::move(stroke);
    emit colorsChanged();
}

void Annotator::commitStroke() {
    const auto writer = [&](const ColorCorrections& state) {
        return [this, state, name = className_] {
            store_.write(state);
            chooseClass(name);
        };
    };
    if (const ColorCorrections after = corrections(); after != store_.corrections()) {
        stroke_.clear();
        attempt([&] { history_.perform({"Brush", writer(after), writer(store_.corrections())}); });
    }
    previewStroke({});
}

void Annotator::addClass(const std::string& name) {
    if (std::ranges::contains(store_.classes(), name)) {
        chooseClass(name);
    } else if (store_.dataset() != nullptr) {
        const auto add = [this, name] {
            store_.addClass(name);
            chooseClass(name);
        };
        const auto remove = [this, name, before = className_] {
            className_ = before;
            store_.removeClass(name);
            emit classChanged();
        };
        attempt([&] { history_.perform({"Add Class", add, remove}); });
    }
}

void Annotator::undo() {
    attempt([&] { history_.undo(); });
}

void Annotator::redo() {
    attempt([&] { history_.redo(); });
}

} // namespace kestrel::vision
