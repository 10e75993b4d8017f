#pragma once

#include "widgets/vision/history.h"
#include "widgets/vision/label_store.h"

namespace kestrel::vision {

/// What one stroke of the brush says of colours, as in ColorCorrections.
using Stroke = ColorCorrections::mapped_type;

/// Where the user is among the pictures, classes and regions, and every edit that can be made there. An edit is saved
/// at once and can be undone; one that is not possible does nothing.
class Annotator : public QObject {
    Q_OBJECT

public:
    explicit Annotator(LabelStore& store);

    [[nodiscard]] LabelStore& store() const { return store_; }
    [[nodiscard]] const History& history() const { return history_; }
    [[nodiscard]] std::size_t index() const { return index_; }
    /// Null until it is decoded. Do not keep it.
    [[nodiscard]] const LoadedPicture* picture() const { return store_.loaded(index_); }
    [[nodiscard]] bool editable() const { return picture() != nullptr && picture()->problem.isEmpty(); }
    /// Empty while there is no class.
    [[nodiscard]] const std::string& className() const { return className_; }
    /// Null if no region is selected. Do not keep it.
    [[nodiscard]] const Region* selected() const;
    /// The stored ones, with the stroke that is being made.
    [[nodiscard]] ColorCorrections corrections() const;

    /// The pictures through which `step` and `skipToUnlabelled` go.
    void setOrder(std::vector<std::size_t> order);
    void goTo(std::size_t picture);
    void step(int by);
    void skipToUnlabelled();
    void chooseClass(const std::string& name);
    void select(std::optional<std::size_t> region);

    /// Of the current class. The new region is selected.
    void add(Shape shape, std::vector<cv::Point2d> points);
    void replaceSelected(const QString& text, const Region& region, const QString& mergeKey = {});
    void nudgeSelected(cv::Point2d shift);
    void relabelSelected(const std::string& name);
    void toggleIgnore();
    void deleteSelected();
    void confirmEmpty();
    /// The regions of the picture before this one in time, for the classes that have none here.
    void copyPrevious();
    /// Takes the detector's regions as the complete labels of their classes.
    void accept(const std::vector<Region>& proposals);
    void previewStroke(Stroke stroke);
    void commitStroke();
    void addClass(const std::string& name);
    void undo();
    void redo();

signals:
    /// Another picture is the current one, or it has been decoded.
    void pictureChanged();
    void classChanged();
    void colorsChanged();
    /// Follows each of those, and any change to the labels, the selection or the history.
    void changed();
    /// Why something was not done, where a dialog would be too much.
    void remarked(const QString& text);
    void failed(const QString& message);

private:
    void restart();
    void prefetch();
    /// `by` places on in the order; empty past its ends.
    [[nodiscard]] std::optional<std::size_t> neighbour(int by) const;
    /// False if nothing was stored.
    bool edit(const QString& text, const Labels& labels, const QString& mergeKey = {});
    bool editRegions(const QString& text, std::vector<Region> regions, const QString& mergeKey = {});
    /// False, after `failed`, if `work` threw.
    bool attempt(const std::function<void()>& work);

    LabelStore& store_;
    History history_;
    std::vector<std::size_t> order_;
    std::size_t index_ = 0;
    std::string className_;
    std::optional<std::size_t> selected_;
    Stroke stroke_;
    /// Whether `copyPrevious` waits for a picture to be decoded.
    bool copying_ = false;
};

} // namespace kestrel::vision
