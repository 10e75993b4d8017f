#include "widgets/vision/plugin.h"

#include "core/vision/study.h"
#include "widgets/common/session.h"
#include "widgets/vision/annotation_actions.h"
#include "widgets/vision/annotator.h"
#include "widgets/vision/canvas.h"
#include "widgets/vision/detector_watch.h"
#include "widgets/vision/export_dialog.h"
#include "widgets/vision/image_panel.h"
#include "widgets/vision/inspector.h"
#include "widgets/vision/pictures_panel.h"
#include "widgets/vision/relearning.h"
#include "widgets/vision/results_panel.h"
#include "widgets/vision/rules_panel.h"

#include <ranges>

namespace kestrel::vision {

namespace {

/// The project's pictures and labels, with the detector of the run that is shown.
class VisionWorkspace : public Workspace {
public:
    explicit VisionWorkspace(Session& session)
        : session_(session), watch_(session), relearning_(new Relearning(session, store_)) {
        connect(&annotator_, &Annotator::failed, &session, &Session::failed);
        connect(&inspector_, &Inspector::candidateChosen, this, [this] { emit reveal(rules_.get()); });
        connect(pictures_.get(), &PicturesPanel::used, this, [this] { image_->canvas().setFocus(); });
        connect(pictures_.get(), &PicturesPanel::classWanted, &image_->commands(), &AnnotationActions::askForClass);
        connect(results_.get(), &ResultsPanel::mistakeChosen, this, &VisionWorkspace::showMistake);
        connect(export_, &QAction::triggered, this, &VisionWorkspace::exportLabels);
        connect(&store_, &LabelStore::unsavedChanged, this, &VisionWorkspace::followProject, Qt::QueuedConnection);
        connect(&store_, &LabelStore::replaced, this, [this] {
            export_->setEnabled(store_.dataset() != nullptr);
            image_->canvas().resetZoom();
            offerClasses();
            const auto& trained = session_.project().settings.get<Names>("classes");
            if (!trained.empty() && std::ranges::contains(store_.classes(), trained.front())) {
                annotator_.chooseClass(trained.front());
            }
        });
        connect(&watch_, &DetectorWatch::changed, this, &VisionWorkspace::offerClasses);
        connect(&session, &Session::changed, this, &VisionWorkspace::followProject);
        followProject();
    }

    [[nodiscard]] std::vector<Panel> panels() const override {
        return {{"Pictures", pictures_.get(), 0, 22},
                {"Image", image_.get(), 1, 45},
                {"Results", results_.get(), 2, 33},
                {"Rules", rules_.get(), 2}};
    }

    [[nodiscard]] WorkspaceActions actions() const override {
        return {.run = relearning_->commands(), .exports = {export_}, .menus = {image_->commands().menuAction()}};
    }

    [[nodiscard]] QString unsaved() const override { return store_.unsaved(); }

private:
    void followProject() {
        const Settings& settings = session_.project().settings;
        store_.open(datasetOf(settings));
        pictures_->setSplit(settings);
    }

    void exportLabels() {
        if (unsaved().isEmpty()) {
            (new ExportDialog(*store_.dataset(), session_.project().folder, image_.get()))->open();
        } else {
            emit session_.failed("The export would lack your latest edits, which are not saved yet. " + unsaved());
        }
    }

    void offerClasses() {
        if (const auto& recognizer = watch_.recognizer()) {
            store_.offerClasses(recognizer->model.classes | std::views::transform(&detector::ClassModel::name) |
                                std::ranges::to<Names>());
        }
    }

    void showMistake(const Mistake& mistake) {
        emit reveal(image_.get());
        annotator_.chooseClass(mistake.className);
        annotator_.goTo(mistake.picture);
        inspector_.setStage(Stage::Overlap);
        image_->canvas().resetZoom();
        image_->canvas().setFocus();
    }

    Session& session_;
    LabelStore store_{session_.project().folder};
    Annotator annotator_{store_};
    DetectorWatch watch_;
    Inspector inspector_{annotator_, watch_};
    QAction* export_ = new QAction("Export Labels…", this);
    Relearning* relearning_;
    // The panels refer to all of the above, so they leave their docks before that goes.
    std::unique_ptr<PicturesPanel> pictures_ = std::make_unique<PicturesPanel>(annotator_, watch_, relearning_);
    std::unique_ptr<ImagePanel> image_ = std::make_unique<ImagePanel>(annotator_, inspector_);
    std::unique_ptr<ResultsPanel> results_ = std::make_unique<ResultsPanel>(store_, watch_);
    std::unique_ptr<RulesPanel> rules_ = std::make_unique<RulesPanel>(watch_, inspector_);
};

bool arePictures(const Paths& paths) {
    return std::ranges::all_of(paths, [](const std::filesystem::path& path) {
        std::error_code unreadable;
        return std::filesystem::is_directory(path, unreadable) || isVideoFile(path);
    });
}

bool haveLabels(const Paths& paths, const Context& context) {
    const Dataset dataset({paths}, context);
    return std::ranges::any_of(std::views::iota(std::size_t{0}, dataset.pictures().size()),
                               [&](std::size_t picture) { return !dataset.summary(picture).marked.empty(); });
}

} // namespace

StudyPlugin plugin() {
    return {.study = &study(),
            .sample = "robocup-field",
            .dataName = "a video",
            .fileFilter = "Videos (*.mp4 *.m4v *.avi *.mkv *.mov *.webm *.mpg *.mpeg);;All files (*)",
            .folderName = "a folder of images",
            .accepts = arePictures,
            .trainable = haveLabels,
            .arrangement = Arrangement::OneRow,
            .makeWorkspace = [](Session& session) { return std::make_unique<VisionWorkspace>(session); }};
}

} // namespace kestrel::vision
