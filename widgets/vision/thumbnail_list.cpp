#include "widgets/vision/thumbnail_list.h"

#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>
#include <QTextDocument>

#include <algorithm>

namespace kestrel::vision {

namespace {

constexpr int side = 80;
constexpr int margin = 3;

} // namespace

class ThumbnailList::Items : public QAbstractListModel {
public:
    explicit Items(ThumbnailList& list) : QAbstractListModel(&list), list_(list) {}

    [[nodiscard]] const std::vector<std::size_t>& numbers() const { return numbers_; }
    void replace(std::vector<std::size_t> numbers) {
        beginResetModel();
        numbers_ = std::move(numbers);
        endResetModel();
    }

    [[nodiscard]] int rowCount(const QModelIndex& parent) const override {
        return parent.isValid() ? 0 : static_cast<int>(numbers_.size());
    }
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override {
        if (role != Qt::DisplayRole && role != Qt::ToolTipRole) {
            return {};
        }
        const Caption caption = list_.captioner_(numbers_.at(index.row()));
        return role == Qt::DisplayRole ? caption.text : Qt::convertFromPlainText(caption.toolTip);
    }

private:
    ThumbnailList& list_;
    std::vector<std::size_t> numbers_;
};

class ThumbnailList::Delegate : public QStyledItemDelegate {
public:
    explicit Delegate(ThumbnailList& list) : QStyledItemDelegate(&list), list_(list) {}

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        const int room = list_.viewport()->width() - 2;
        const int least = side + 2 * margin;
        return {std::max(least, room / std::max(1, room / least)), least + option.fontMetrics.height()};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const std::size_t item = list_.items().at(index.row());
        const bool selected = option.state.testFlag(QStyle::State_Selected);
        painter->save();
        painter->fillRect(option.rect, selected ? option.palette.highlight() : option.palette.base());
        const QRect frame(option.rect.topLeft() + QPoint(margin, margin),
                          QSize(option.rect.width() - 2 * margin, side));
        if (const QPixmap picture = list_.thumbnail(item); picture.isNull()) {
            painter->fillRect(frame, option.palette.alternateBase());
        } else {
            QRect place({}, picture.deviceIndependentSize().toSize());
            place.moveCenter(frame.center());
            painter->drawPixmap(place, picture);
        }

        const Caption caption = list_.captioner_(item);
        const QColor ink = option.palette.color(selected ? QPalette::HighlightedText : QPalette::Text);
        const QRect line(frame.left() + 12, frame.bottom() + 2, frame.width() - 10, option.fontMetrics.height());
        QFont font = option.font;
        font.setPointSizeF(font.pointSizeF() * 0.85);
        painter->setFont(font);
        painter->setPen(ink);
        painter->drawText(line, Qt::AlignVCenter,
                          painter->fontMetrics().elidedText(caption.text, list_.textElideMode(), line.width()));
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(caption.color.isValid() ? caption.color : ink);
        painter->setBrush(caption.color.isValid() ? QBrush(caption.color) : QBrush());
        painter->drawEllipse(QPointF(frame.left() + 5, line.center().y() + 1), 4, 4);
        painter->restore();
    }

private:
    ThumbnailList& list_;
};

ThumbnailList::ThumbnailList(Captioner captioner) : captioner_(std::move(captioner)), items_(new Items(*this)) {
    setModel(items_);
    setItemDelegate(new Delegate(*this));
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setUniformItemSizes(true);
    setVerticalScrollMode(ScrollPerPixel);
    verticalScrollBar()->setSingleStep(side / 3);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOn);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    // The keys belong to the canvas, which has its own for going through the pictures.
    setFocusPolicy(Qt::NoFocus);
    connect(this, &QListView::pressed, this,
            [this](const QModelIndex& index) { emit chosen(items().at(index.row())); });
}

void ThumbnailList::setMaker(Maker maker) {
    job_.cancel();
    making_ = false;
    wanted_.clear();
    cache_.clear();
    maker_ = std::move(maker);
    setItems({});
}

void ThumbnailList::setItems(std::vector<std::size_t> items) {
    items_->replace(std::move(items));
}

const std::vector<std::size_t>& ThumbnailList::items() const {
    return items_->numbers();
}

void ThumbnailList::mark(std::size_t item) {
    const QModelIndex index = items_->index(static_cast<int>(std::ranges::find(items(), item) - items().begin()));
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect);
    scrollTo(index);
}

void ThumbnailList::setPlaceholder(const QString& text) {
    placeholder_ = text;
    viewport()->update();
}

void ThumbnailList::paintEvent(QPaintEvent* event) {
    // What has scrolled out of view is no longer wanted; what is in view asks again when the next one is done.
    wanted_.clear();
    QListView::paintEvent(event);
    makeNext();
    if (items().empty()) {
        QPainter painter(viewport());
        painter.setPen(palette().placeholderText().color());
        painter.drawText(viewport()->rect().adjusted(12, 0, -12, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    }
}

QPixmap ThumbnailList::thumbnail(std::size_t item) {
    if (const QPixmap* made = cache_.object(item)) {
        return *made;
    }
    wanted_.push_back(item);
    return {};
}

void ThumbnailList::makeNext() {
    if (making_ || wanted_.empty()) {
        return;
    }
    making_ = true;
    const std::size_t item = wanted_.front();
    wanted_.pop_front();
    job_.start(
        [maker = maker_, item, ratio = devicePixelRatio()](const std::stop_token&) {
            try {
                QImage small =
                    maker(item).scaled(QSize(side, side) * ratio, Qt::KeepAspectRatio, Qt::SmoothTransformation);
                small.setDevicePixelRatio(ratio);
                return small;
            } catch (const std::exception&) {
                // The canvas says why when the picture is opened.
                return QImage();
            }
        },
        [this, item](const QImage& image) {
            making_ = false;
            cache_.insert(item, new QPixmap(QPixmap::fromImage(image)));
            viewport()->update();
        });
}

} // namespace kestrel::vision
