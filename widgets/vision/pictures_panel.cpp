#include "widgets/vision/pictures_panel.h"

#include "core/vision/learning/recognizer.h"
#include "core/vision/survey.h"
#include "widgets/common/qt_text.h"
#include "widgets/vision/annotator.h"
#include "widgets/vision/class_table.h"
#include "widgets/vision/detector_watch.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>

#include <ranges>

namespace kestrel::vision {

namespace {

enum class Filter : std::uint8_t { All, Unlabelled, Labelled, Empty, Faulty, Training, HeldOut };
constexpr int leastSureFirst = 1;

std::vector<std::size_t> allOf(const LabelStore& store) {
    return std::views::iota(std::size_t{0}, store.size()) | std::ranges::to<std::vector>();
}

} // namespace

PicturesPanel::PicturesPanel(Annotator& annotator, const DetectorWatch& watch, QWidget* footer)
    : annotator_(annotator), watch_(watch), progress_(new QProgressBar), filter_(new QComboBox), order_(new QComboBox),
      search_(new QLineEdit), list_(new ThumbnailList([this](std::size_t picture) { return captionOf(picture); })) {
    auto* classes = new ClassTable(annotator);
    auto* addClass = new QPushButton("Add Class…");
    addClass->setFocusPolicy(Qt::TabFocus);
    progress_->setFormat("%v of %m done");
    filter_->setObjectName("filter");
    filter_->addItems({"All pictures", "Unlabelled", "Marked", "Empty", "Faulty labels", "For training", "Held out"});
    filter_->setToolTip("Which pictures are listed: by their state for the current class, or by their use");
    order_->setObjectName("order");
    order_->setToolTip(
        "Least sure first: the unlabelled pictures, by how close the detector's closest call is, then the others");
    order_->addItems({"By name", "Least sure first"});
    search_->setObjectName("pictureSearch");
    search_->setPlaceholderText("Filter by folder or name");
    search_->setClearButtonEnabled(true);
    list_->setObjectName("pictures");
    list_->setTextElideMode(Qt::ElideLeft);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(3, 2, 1, 2);
    grid->setSpacing(4);
    grid->addWidget(classes, 0, 0, 1, 2);
    grid->addWidget(progress_, 1, 0);
    grid->addWidget(addClass, 1, 1);
    grid->addWidget(filter_, 2, 0);
    grid->addWidget(order_, 2, 1);
    grid->addWidget(search_, 3, 0, 1, 2);
    grid->addWidget(list_, 4, 0, 1, 2);
    grid->addWidget(footer, 5, 0, 1, 2);
    grid->setRowStretch(4, 1);

    connect(addClass, &QPushButton::clicked, this, &PicturesPanel::classWanted);
    connect(classes, &QTreeWidget::itemPressed, this, &PicturesPanel::used);
    connect(search_, &QLineEdit::textChanged, this, &PicturesPanel::refilter);
    connect(search_, &QLineEdit::returnPressed, this, &PicturesPanel::used);
    connect(filter_, &QComboBox::activated, this, [this] {
        refilter();
        emit used();
    });
    connect(order_, &QComboBox::activated, this, [this] {
        awaitingRanks_ = true;
        rank();
        emit used();
    });
    connect(list_, &ThumbnailList::chosen, this, [this](std::size_t picture) {
        annotator_.goTo(picture);
        emit used();
    });
    connect(&ranking_, &Job::failed, &annotator, &Annotator::remarked);
    connect(&watch, &DetectorWatch::changed, this, [this] {
        if (order_->currentIndex() == leastSureFirst && watch_.settled()) {
            rank();
        }
    });
    connect(&annotator.store(), &LabelStore::replaced, this, &PicturesPanel::restart);
    connect(&annotator.store(), &LabelStore::labelsWritten, this, &PicturesPanel::showProgress);
    connect(&annotator, &Annotator::classChanged, this, &PicturesPanel::relist);
    connect(&annotator, &Annotator::pictureChanged, this, [this] { list_->mark(annotator_.index()); });
}

void PicturesPanel::restart() {
    const Dataset* dataset = annotator_.store().dataset();
    list_->setMaker(dataset == nullptr ? ThumbnailList::Maker() : [source = *dataset](std::size_t picture) {
        return toQImage(source.image(picture));
    });
    list_->setPlaceholder(dataset == nullptr ? "" : "No picture passes the filter.");
    doubts_.clear();
    rank();
}

void PicturesPanel::setSplit(const Settings& settings) {
    if (std::exchange(split_, settings) != settings &&
        static_cast<Filter>(filter_->currentIndex()) >= Filter::Training) {
        relist();
    }
}

bool PicturesPanel::passes(std::size_t picture, std::span<const Role> roles) const {
    const LabelStore& store = annotator_.store();
    if (const QString search = search_->text();
        !search.isEmpty() && !qs(store.dataset()->pictures()[picture].key).contains(search, Qt::CaseInsensitive)) {
        return false;
    }
    const auto filter = static_cast<Filter>(filter_->currentIndex());
    if (filter >= Filter::Training) {
        return roles[picture] == (filter == Filter::Training ? Role::Training : Role::HeldOut);
    }
    const LabelState state = store.state(picture, annotator_.className());
    const Filter kind = store.faulty(picture)           ? Filter::Faulty
                        : state == LabelState::Labelled ? Filter::Labelled
                        : state == LabelState::Empty    ? Filter::Empty
                                                        : Filter::Unlabelled;
    return filter == Filter::All || filter == kind;
}

void PicturesPanel::relist() {
    std::vector<std::size_t> pictures = allOf(annotator_.store());
    const bool byRole = !pictures.empty() && static_cast<Filter>(filter_->currentIndex()) >= Filter::Training;
    const auto roles = byRole ? splitOf(annotator_.store().dataset()->pictures(), *split_) : std::vector<Role>();
    std::erase_if(pictures, [&](std::size_t picture) { return !passes(picture, roles); });
    if (!doubts_.empty()) {
        std::vector<std::pair<bool, float>> ranks(annotator_.store().size());
        for (const auto& [picture, doubt] : doubts_) {
            ranks[picture] = {annotator_.store().state(picture, annotator_.className()) == LabelState::Unlabelled,
                              doubt};
        }
        std::ranges::stable_sort(pictures, std::greater(), [&](std::size_t picture) { return ranks[picture]; });
    }
    list_->setItems(pictures);
    list_->mark(annotator_.index());
    annotator_.setOrder(std::move(pictures));
    showProgress();
}

void PicturesPanel::refilter() {
    relist();
    if (!list_->items().empty() && !std::ranges::contains(list_->items(), annotator_.index())) {
        annotator_.goTo(list_->items().front());
    }
}

void PicturesPanel::rank() {
    ranking_.cancel();
    const LabelStore& store = annotator_.store();
    if (order_->currentIndex() != leastSureFirst || store.dataset() == nullptr) {
        doubts_.clear();
        relist();
        return;
    }
    if (!watch_.settled()) {
        relist();
        emit annotator_.remarked("The pictures will be put in that order when training has ended.");
        return;
    }
    if (doubts_.empty()) {
        relist();
        emit annotator_.remarked("Running the detector on every picture, to put them in order…");
    }
    ranking_.start(
        [recognizer = watch_.recognizer(), source = *store.dataset(), all = allOf(store)](const std::stop_token& stop) {
            std::vector<std::size_t> sound = all;
            std::erase_if(sound, [&](std::size_t picture) { return !source.summary(picture).problem.empty(); });
            return survey(recognizer->model, source, sound, {stop}).doubts;
        },
        [this](const std::map<std::size_t, float>& doubts) {
            doubts_ = doubts;
            relist();
            emit annotator_.remarked({});
            if (std::exchange(awaitingRanks_, false) && !list_->items().empty()) {
                annotator_.goTo(list_->items().front());
            }
        });
}

void PicturesPanel::showProgress() {
    const LabelStore& store = annotator_.store();
    progress_->setMaximum(std::max(1, static_cast<int>(store.size())));
    progress_->setValue(static_cast<int>(store.size() - store.count(annotator_.className(), LabelState::Unlabelled)));
    progress_->setTextVisible(store.size() > 0);
    list_->viewport()->update();
}

ThumbnailList::Caption PicturesPanel::captionOf(std::size_t picture) const {
    const LabelStore& store = annotator_.store();
    const std::string& name = annotator_.className();
    const QString key = qs(store.dataset()->pictures()[picture].key);
    if (store.faulty(picture)) {
        return {"faulty", Qt::red, key + "\nIts labels cannot be read"};
    }
    const LabelState state = store.state(picture, name);
    const QColor color = state == LabelState::Labelled ? store.colorOf(name)
                         : state == LabelState::Empty  ? QColor(Qt::gray)
                                                       : QColor();
    const QString file = key.section('/', -1);
    return {file.contains('.') ? file.section('.', 0, -2) : file, color, key + "\n" + qs(name) + ": " + nameOf(state)};
}

} // namespace kestrel::vision
