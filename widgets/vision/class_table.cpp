#include "widgets/vision/class_table.h"

#include "widgets/common/qt_text.h"
#include "widgets/vision/annotator.h"

#include <QHeaderView>
#include <QPainter>

namespace kestrel::vision {

namespace {

/// The class's colour, with the digit that chooses it.
QIcon swatch(const QColor& color, int row) {
    QPixmap pixmap(64, 64);
    pixmap.fill(color);
    QPainter painter(&pixmap);
    QFont font = painter.font();
    font.setPixelSize(50);
    font.setBold(true);
    painter.setFont(font);
    painter.setPen(Qt::black);
    painter.drawText(pixmap.rect(), Qt::AlignCenter, row < 10 ? QString::number((row + 1) % 10) : "");
    QIcon icon(pixmap);
    icon.addPixmap(pixmap, QIcon::Selected);
    return icon;
}

} // namespace

ClassTable::ClassTable(Annotator& annotator) : annotator_(annotator) {
    setObjectName("classTable");
    setHeaderLabels({"Class", "Marked", "Empty", "To do"});
    setRootIsDecorated(false);
    setFocusPolicy(Qt::NoFocus);
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    connect(this, &QTreeWidget::itemPressed, this, [this](QTreeWidgetItem* item) {
        annotator_.chooseClass(annotator_.store().classes().at(indexOfTopLevelItem(item)));
    });
    const LabelStore* store = &annotator.store();
    connect(store, &LabelStore::replaced, this, &ClassTable::relist);
    connect(store, &LabelStore::labelsWritten, this, &ClassTable::recount);
    connect(store, &LabelStore::classesChanged, this, &ClassTable::relist);
    connect(&annotator, &Annotator::classChanged, this, &ClassTable::markCurrent);
    relist();
}

void ClassTable::relist() {
    const LabelStore& store = annotator_.store();
    clear();
    // Rows past the digits share the swatches of their colours.
    std::map<std::pair<QRgb, int>, QIcon> swatches;
    for (const std::string& name : store.classes()) {
        const QColor color = store.colorOf(name);
        const int row = std::min(topLevelItemCount(), 10);
        QIcon& icon = swatches[{color.rgb(), row}];
        if (icon.isNull()) {
            icon = swatch(color, row);
        }
        auto* item = new QTreeWidgetItem(this, {qs(name)});
        item->setIcon(0, icon);
        for (int column = 1; column < columnCount(); ++column) {
            item->setTextAlignment(column, Qt::AlignRight | Qt::AlignVCenter);
        }
    }
    const int row = std::max(sizeHintForRow(0), fontMetrics().height());
    setFixedHeight(header()->sizeHint().height() + std::clamp(topLevelItemCount(), 1, 6) * row + 2 * frameWidth());
    recount();
    markCurrent();
}

void ClassTable::recount() {
    const LabelStore& store = annotator_.store();
    for (int row = 0; row < topLevelItemCount(); ++row) {
        for (int column = 1;
             const LabelState state : {LabelState::Labelled, LabelState::Empty, LabelState::Unlabelled}) {
            topLevelItem(row)->setText(column++, QString::number(store.count(store.classes().at(row), state)));
        }
    }
}

void ClassTable::markCurrent() {
    const std::vector<std::string>& classes = annotator_.store().classes();
    setCurrentItem(
        topLevelItem(static_cast<int>(std::ranges::find(classes, annotator_.className()) - classes.begin())));
}

} // namespace kestrel::vision
