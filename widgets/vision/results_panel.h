#pragma once

#include "core/vision/survey.h"
#include "widgets/vision/thumbnail_list.h"

#include <QTimer>

class QComboBox;
class QLabel;
class QTreeWidget;

namespace kestrel::vision {

class DetectorWatch;
class LabelStore;

/// How the detector does on the held-out pictures, and a gallery of its mistakes there. It follows the labels.
class ResultsPanel : public QWidget {
    Q_OBJECT

public:
    ResultsPanel(const LabelStore& store, const DetectorWatch& watch);

signals:
    void mistakeChosen(const Mistake& mistake);

private:
    struct Assessment;

    void restart();
    void assess();
    /// Null for none.
    void present(std::shared_ptr<const Assessment> assessment, const QString& summary);
    void listScores();
    void listMistakes();
    [[nodiscard]] ThumbnailList::Caption captionOf(std::size_t index) const;

    const LabelStore& store_;
    const DetectorWatch& watch_;
    QLabel* summary_;
    QTreeWidget* scores_;
    QComboBox* kinds_;
    QComboBox* classes_;
    ThumbnailList* gallery_;
    std::shared_ptr<const Assessment> assessment_;
    /// Waits for a pause in the editing.
    QTimer lull_;
    Job job_{this};
};

} // namespace kestrel::vision
