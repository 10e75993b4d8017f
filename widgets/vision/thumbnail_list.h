#pragma once

#include "widgets/common/job.h"

#include <QCache>
#include <QListView>

#include <deque>

namespace kestrel::vision {

/// A grid of small pictures, each made in the background when it first comes into view.
class ThumbnailList : public QListView {
    Q_OBJECT

public:
    struct Caption {
        QString text;
        /// Of a dot before the text; invalid for a ring.
        QColor color{};
        QString toolTip{};
    };
    /// Both take an item's number. `Maker` is called off the GUI thread, so it captures values only, and may throw.
    using Maker = std::function<QImage(std::size_t)>;
    using Captioner = std::function<Caption(std::size_t)>;

    explicit ThumbnailList(Captioner captioner);

    /// Forgets the items and their pictures.
    void setMaker(Maker maker);
    void setItems(std::vector<std::size_t> items);
    [[nodiscard]] const std::vector<std::size_t>& items() const;
    /// Highlights it and scrolls to it, if it is listed.
    void mark(std::size_t item);
    /// Shown while there are no items.
    void setPlaceholder(const QString& text);

signals:
    void chosen(std::size_t item);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    class Items;
    class Delegate;

    /// Null until it has been made, and if it cannot be.
    QPixmap thumbnail(std::size_t item);
    void makeNext();

    Captioner captioner_;
    Items* items_;
    Maker maker_;
    QString placeholder_;
    QCache<std::size_t, QPixmap> cache_{1500};
    std::deque<std::size_t> wanted_;
    bool making_ = false;
    Job job_{this};
};

} // namespace kestrel::vision
