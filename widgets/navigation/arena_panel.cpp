#include "widgets/navigation/arena_panel.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/navigation/arena_view.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QLabel>
#include <QPainter>
#include <QToolBar>
#include <QToolButton>

#include <algorithm>
#include <ranges>

namespace kestrel::navigation {

namespace {

/// A frame's readings: those with bars on the left, and the others on the right.
class Meters : public QWidget {
public:
    explicit Meters(LiveDrive& drive) : drive_(drive) {
        setFixedHeight(rows * rowHeight() + 8);
        setAttribute(Qt::WA_OpaquePaintEvent);
        connect(&drive, &LiveDrive::stepped, this, qOverload<>(&QWidget::update));
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.fillRect(rect(), palette().base());
        if (!drive_.frame()) {
            return;
        }
        const double nameWidth = fontMetrics().horizontalAdvance("Straightness, 1 − √Δv  ");
        const double valueWidth = fontMetrics().horizontalAdvance("  0.00, mean 0.00");
        const double split = std::max(0.64 * width(), nameWidth + valueWidth + 16);
        for (const auto& [index, reading] : drive_.frame()->readings | std::views::enumerate) {
            const double top = 4.0 + static_cast<double>(index % rows * rowHeight());
            const QRectF row = index < rows ? QRectF(10, top, split - 10, rowHeight())
                                            : QRectF(split + 24, top, width() - split - 34, rowHeight());
            const double left = row.width() - fontMetrics().horizontalAdvance(reading.value) - 6;
            painter.setPen(palette().placeholderText().color());
            painter.drawText(row, Qt::AlignVCenter,
                             fontMetrics().elidedText(reading.name, Qt::ElideRight, qRound(left)));
            painter.setPen(palette().text().color());
            painter.drawText(row, Qt::AlignVCenter | Qt::AlignRight, reading.value);
            if (QRectF bar = row.adjusted(nameWidth, 6, -valueWidth, -6); reading.share) {
                painter.fillRect(bar, palette().alternateBase());
                bar.setWidth(bar.width() * std::clamp(*reading.share, 0.0, 1.0));
                painter.fillRect(bar, palette().accent());
            }
        }
    }

private:
    static constexpr int rows = 4;
    [[nodiscard]] int rowHeight() const { return fontMetrics().height() + 5; }

    LiveDrive& drive_;
};

} // namespace

ArenaPanel::ArenaPanel(LiveDrive& drive)
    : drive_(drive), document_(drive.document()), view_(new ArenaView(drive)), buttons_(new QToolBar),
      presets_(new QComboBox), shuffled_(new QCheckBox("Vary targets")), help_(plainLabel()) {
    buttons_->setOrientation(Qt::Vertical);
    buttons_->setIconSize({20, 20});
    help_->setObjectName("help");
    help_->setContentsMargins(6, 0, 6, 0);
    help_->setFixedHeight(2 * fontMetrics().height() + 4);
    addTools();
    addEdits();
    addKeys();

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(0);
    grid->addLayout(makeDrivingRow(), 0, 0, 1, 2);
    grid->addWidget(buttons_, 1, 0);
    grid->addWidget(view_, 1, 1);
    grid->addWidget(help_, 2, 0, 1, 2);
    grid->addWidget(new Meters(drive), 3, 0, 1, 2);
    grid->setRowStretch(1, 1);
    grid->setColumnStretch(1, 1);

    connect(&document_, &Document::changed, this, &ArenaPanel::refresh);
    connect(&document_, &Document::remarked, this, [this](const QString& text) {
        help_->setForegroundRole(QPalette::WindowText);
        help_->setText(text);
    });
    refreshIcons();
    refresh();
}

QAction* ArenaPanel::add(const QString& icon, const QString& text, const QList<QKeySequence>& keys,
                         Qt::ShortcutContext scope, const std::function<void()>& work) {
    QAction* action = view_->addAction(text, this, [this, work] {
        view_->setFocus();
        view_->tool().cancel();
        work();
    });
    action->setShortcuts(keys);
    action->setShortcutContext(scope);
    if (!text.isEmpty()) {
        menu_.addAction(action);
    }
    if (!icon.isEmpty()) {
        action->setObjectName(icon);
        action->setIconVisibleInMenu(false);
        action->setToolTip(QString("%1 (%2)").arg(text, keys.front().toString(QKeySequence::NativeText)));
        buttons_->addAction(action);
    }
    return action;
}

void ArenaPanel::addTools() {
    auto* group = new QActionGroup(this);
    const auto addTool = [&](const QString& icon, const QString& text, Qt::Key key, const std::shared_ptr<Tool>& tool) {
        QAction* action = group->addAction(add(icon, text, {key}, Qt::WindowShortcut, [this, tool] {
            view_->setTool(tool);
            document_.select({});
        }));
        action->setCheckable(true);
        return action;
    };
    select_ = addTool("select", "Select and Move", Qt::Key_V, makeSelectTool(document_));
    select_->setChecked(true);
    addTool("wall", "Wall", Qt::Key_W, makeWallTool(document_));
    addTool("obstacle", "Obstacle", Qt::Key_O, makeAddTool(document_, std::nullopt));
    targetTools_ = {addTool("triangle", "Triangle", Qt::Key_T, makeAddTool(document_, Shape::Triangle)),
                    addTool("box", "Rectangle", Qt::Key_R, makeAddTool(document_, Shape::Rectangle))};
    menu_.addSeparator();
    buttons_->addSeparator();
}

void ArenaPanel::addEdits() {
    QUndoStack* history = &document_.history();
    QAction* undo = add("undo", "Undo", {QKeySequence::Undo}, Qt::WindowShortcut, [history] { history->undo(); });
    QAction* redo = add("redo", "Redo", {QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")}, Qt::WindowShortcut,
                        [history] { history->redo(); });
    const auto name = [history, undo, redo] {
        undo->setEnabled(history->canUndo());
        undo->setText(("Undo " + history->undoText()).trimmed());
        redo->setEnabled(history->canRedo());
        redo->setText(("Redo " + history->redoText()).trimmed());
    };
    connect(history, &QUndoStack::indexChanged, this, name);
    name();
    delete_ = add("delete", "Delete", {Qt::Key_Delete, Qt::Key_Backspace}, Qt::WidgetShortcut,
                  [this] { deleteSelection(document_); });
    add({}, "Clear Arena", {}, Qt::WidgetShortcut, [this] { clearArena(document_); });
    menu_.addSeparator();
    add({}, "Show Whole Arena", {Qt::Key_Home}, Qt::WidgetShortcut, [this] { view_->resetZoom(); });
}

void ArenaPanel::addKeys() {
    const auto onKey = [&](Qt::Key key, const std::function<void()>& work) {
        add({}, {}, {key}, Qt::WidgetShortcut, work);
    };
    onKey(Qt::Key_Escape, [this] { document_.select({}); });
    onKey(Qt::Key_BracketLeft, [this] { adjustSelection(document_, -1); });
    onKey(Qt::Key_BracketRight, [this] { adjustSelection(document_, 1); });
    for (const auto& [key, steps] : {std::pair(Qt::Key_Left, Point{-1, 0}),
                                     {Qt::Key_Right, {1, 0}},
                                     {Qt::Key_Down, {0, -1}},
                                     {Qt::Key_Up, {0, 1}}}) {
        onKey(key, [this, steps] { nudgeSelection(document_, steps); });
    }
}

QLayout* ArenaPanel::makeDrivingRow() {
    presets_->setObjectName("preset");
    presets_->setToolTip("Replace the arena with a preset");
    presets_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    presets_->setMinimumContentsLength(9);
    connect(presets_, &QComboBox::activated, this, [this] {
        const std::string name = presets_->currentData().toString().toStdString();
        view_->tool().cancel();
        document_.choosePreset(name);
        view_->resetZoom();
        view_->setFocus();
    });

    auto* speeds = new QComboBox;
    speeds->setObjectName("drivingSpeed");
    speeds->setToolTip("How fast time passes in the arena");
    for (const int speed : {1, 3, 10}) {
        speeds->addItem(speed == 1 ? "Real time" : QString("%1 × real time").arg(speed), speed);
    }
    menu_.addSeparator();
    QAction* hold = add({}, "Hold Robot", {Qt::Key_Space}, Qt::WidgetShortcut, [] {});
    hold->setCheckable(true);
    hold->setIconText("Hold");
    hold->setToolTip("Stop time in the arena; evolution goes on (Space)");
    const auto setSpeed = [this, hold, speeds] {
        drive_.setSpeed(hold->isChecked() ? 0 : speeds->currentData().toInt());
    };
    connect(hold, &QAction::toggled, this, setSpeed);
    connect(speeds, &QComboBox::currentIndexChanged, this, setSpeed);
    QAction* restart = add({}, "Restart Robot", {Qt::Key_S}, Qt::WindowShortcut, [this] { drive_.restart(); });
    restart->setIconText("Restart");
    restart->setToolTip("Put the robot back on its start (S)");

    auto* crowd = new QCheckBox("Population");
    crowd->setObjectName("population");
    crowd->setToolTip("Also drive the rest of the generation. The robots do not see each other.");
    shuffled_->setObjectName("varyTargets");
    shuffled_->setToolTip("Swap, resize and relight the targets for each trial, as evolution does");
    for (const QCheckBox* box : {crowd, shuffled_}) {
        connect(box, &QCheckBox::toggled, this,
                [this, crowd] { drive_.setOptions({crowd->isChecked(), shuffled_->isChecked()}); });
    }

    auto* row = new QHBoxLayout;
    row->setContentsMargins(4, 2, 4, 3);
    row->setSpacing(6);
    row->addWidget(presets_);
    row->addWidget(crowd);
    row->addWidget(shuffled_);
    row->addStretch();
    for (QAction* action : {hold, restart}) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        row->addWidget(button);
    }
    row->addWidget(speeds);
    return row;
}

void ArenaPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) {
        refreshIcons();
    }
}

void ArenaPanel::showEvent(QShowEvent* /*event*/) {
    view_->setFocus();
}

void ArenaPanel::refreshIcons() {
    for (QAction* action : buttons_->actions()) {
        if (!action->isSeparator()) {
            action->setIcon(themedIcon(action->objectName()));
        }
    }
}

void ArenaPanel::refresh() {
    const QString selected = describeSelection(document_);
    help_->setForegroundRole(QPalette::PlaceholderText);
    const QString caution = document_.differsFromProject()
                                ? "\nThis is the run's arena. Editing it replaces the project's, which differs."
                                : "";
    help_->setText((selected.isEmpty() ? view_->tool().hint() : selected) + caution);
    if (!document_.unsaved().isEmpty()) {
        help_->setForegroundRole(QPalette::WindowText);
        help_->setText("NOT SAVED yet, and kept while this project is open. " + document_.unsaved());
    }
    delete_->setEnabled(document_.selection() && document_.selection()->kind != Part::Kind::Robot);
    if (document_.drafting()) {
        return;
    }
    const bool sees = document_.robot() == RobotKind::Gantry;
    shuffled_->setHidden(!sees);
    presets_->clear();
    for (const std::string& name : presetNames()) {
        if (!sees || !presetArena(name).targets.empty()) {
            presets_->addItem(capitalized(qs(name)), qs(name));
        }
    }
    const Settings& settings = document_.settings();
    presets_->setPlaceholderText(isDrawn(settings) ? "Edited arena" : "Choose one");
    presets_->setCurrentIndex(isDrawn(settings) ? -1
                                                : presets_->findData(qs(settings.get<std::string>("arena.preset"))));
    for (QAction* tool : targetTools_) {
        if (!sees && tool->isChecked()) {
            select_->trigger();
        }
        tool->setVisible(sees);
    }
}

} // namespace kestrel::navigation
