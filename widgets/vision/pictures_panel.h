#pragma once

#include "core/vision/split.h"
#include "widgets/vision/thumbnail_list.h"

#include <map>
#include <optional>

class QComboBox;
class QLineEdit;
class QProgressBar;

namespace kestrel::vision {

class Annotator;
class DetectorWatch;

/// The classes and their progress, and the pictures that pass a filter, in the order in which the annotator steps
/// through them. A picture that is edited keeps its place until the list is next filtered, so that one can step back to
/// it.
class PicturesPanel : public QWidget {
    Q_OBJECT

public:
    /// It takes over `footer`.
    PicturesPanel(Annotator& annotator, const DetectorWatch& watch, QWidget* footer);

    /// The settings that decide which pictures are held out.
    void setSplit(const Settings& settings);

signals:
    /// The user chose something here, and the keys should go back to the canvas.
    void used();
    void classWanted();

private:
    void restart();
    void relist();
    void refilter();
    void rank();
    void showProgress();
    [[nodiscard]] bool passes(std::size_t picture, std::span<const Role> roles) const;
    [[nodiscard]] ThumbnailList::Caption captionOf(std::size_t picture) const;

    Annotator& annotator_;
    const DetectorWatch& watch_;
    QProgressBar* progress_;
    QComboBox* filter_;
    QComboBox* order_;
    QLineEdit* search_;
    ThumbnailList* list_;
    std::optional<Settings> split_;
    /// As Survey::doubts.
    std::map<std::size_t, float> doubts_;
    /// Whether to go to the head of the list once it is ranked.
    bool awaitingRanks_ = false;
    Job ranking_{this};
};

} // namespace kestrel::vision
