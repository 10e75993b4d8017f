#include "widgets/vision/annotation_actions.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/vision/annotator.h"
#include "widgets/vision/canvas.h"
#include "widgets/vision/inspector.h"

#include <QActionGroup>
#include <QInputDialog>
#include <QToolBar>

namespace kestrel::vision {

AnnotationActions::AnnotationActions(Annotator& annotator, Inspector& inspector, Canvas& canvas, QToolBar& buttons)
    : QObject(&canvas), annotator_(annotator), inspector_(inspector), canvas_(canvas), buttons_(buttons) {
    addTools();
    separate();
    addEdits();
    separate();
    addNavigation();
    addCanvasKeys();
    canvas.setContextMenuPolicy(Qt::CustomContextMenu);
    connect(&canvas, &QWidget::customContextMenuRequested, this, &AnnotationActions::showContextMenu);
    connect(&canvas, &Canvas::classWanted, this, &AnnotationActions::askForClass);
    connect(&annotator, &Annotator::changed, this, &AnnotationActions::refresh);
    refreshIcons();
    refresh();
}

QAction* AnnotationActions::add(QMenu* menu, const QString& icon, const QString& text, const QList<QKeySequence>& keys,
                                const std::function<void()>& work, Scope scope) {
    auto* action = new QAction(text, this);
    action->setShortcuts(keys);
    action->setShortcutContext(scope == Scope::Canvas ? Qt::WidgetShortcut : Qt::WindowShortcut);
    connect(action, &QAction::triggered, this, [this, work] {
        canvas_.setFocus();
        work();
        canvas_.update();
    });
    canvas_.addAction(action);
    if (menu != nullptr) {
        menu->addAction(action);
    }
    if (!icon.isEmpty()) {
        action->setObjectName(icon);
        action->setIconVisibleInMenu(false);
        action->setToolTip(text + " (" + keys.front().toString(QKeySequence::NativeText) + ")");
        buttons_.addAction(action);
    }
    return action;
}

void AnnotationActions::separate() {
    menu_.addSeparator();
    buttons_.addSeparator();
}

void AnnotationActions::addTools() {
    auto* group = new QActionGroup(this);
    const auto addTool = [&](const QString& icon, const QString& text, Qt::Key key, const std::shared_ptr<Tool>& tool) {
        QAction* action = add(&menu_, icon, text, {key}, [this, tool] { canvas_.setTool(tool); });
        action->setCheckable(true);
        return group->addAction(action);
    };
    selectTool_ = addTool("select", "Select and Move", Qt::Key_V, makeDragTool(annotator_, std::nullopt));
    QAction* box = addTool("box", "Box", Qt::Key_R, makeDragTool(annotator_, Shape::Box));
    box->setChecked(true);
    QAction* ellipse = addTool("ellipse", "Ellipse", Qt::Key_E, makeDragTool(annotator_, Shape::Ellipse));
    addTool("polygon", "Polygon", Qt::Key_P, makePolygonTool(annotator_));
    addTool("wand", "Colour Blob", Qt::Key_W, makeBlobTool(annotator_, [this] { canvas_.update(); }));
    connect(addTool("brush", "Colour Brush", Qt::Key_B, makeBrushTool(annotator_)), &QAction::triggered, this, [this] {
        if (inspector_.stage() == Stage::Labels) {
            inspector_.setStage(Stage::Segmentation);
        }
    });
    // Candidates invite a click, with which the other tools would make an edit.
    connect(&inspector_, &Inspector::stageChosen, this, [this, box, ellipse] {
        if (inspector_.stage() >= Stage::Candidates && !box->isChecked() && !ellipse->isChecked()) {
            selectTool_->trigger();
        }
    });
}

void AnnotationActions::addEdits() {
    const auto finishOrAccept = [this] {
        if (!canvas_.tool().finish()) {
            acceptProposals(false);
        }
    };
    // An edit changes the regions under a drag, so it ends the drag first.
    const auto edit = [this](void (Annotator::*work)()) {
        return [this, work] {
            canvas_.tool().cancel();
            (annotator_.*work)();
        };
    };
    const auto retractOr = [this](const std::function<void()>& work) {
        return [this, work] {
            if (!canvas_.tool().retract()) {
                work();
            }
        };
    };
    forPicture_ = {
        add(&menu_, "accept", "Accept Proposals", {Qt::Key_Return, Qt::Key_Enter}, finishOrAccept, Scope::Canvas),
        add(
            &menu_, {}, "Accept Proposals of This Class", {Qt::SHIFT | Qt::Key_Return, Qt::SHIFT | Qt::Key_Enter},
            [this] { acceptProposals(true); }, Scope::Canvas),
        add(&menu_, "empty", "Confirm Empty", {Qt::Key_N}, edit(&Annotator::confirmEmpty)),
        add(&menu_, "copy", "Copy from Previous", {Qt::Key_C}, edit(&Annotator::copyPrevious))};
    forSelection_ = {
        add(&menu_, "ignore", "Ignore Region", {Qt::Key_I}, edit(&Annotator::toggleIgnore)),
        add(&menu_, "delete", "Delete Region", {Qt::Key_Delete}, edit(&Annotator::deleteSelected), Scope::Canvas)};
    forSelection_.front()->setCheckable(true);
    add(nullptr, {}, {}, {Qt::Key_Backspace}, retractOr(edit(&Annotator::deleteSelected)), Scope::Canvas);
    add(&menu_, {}, "Add Class…", {}, [this] { askForClass(); });
    separate();
    undo_ = add(&menu_, "undo", "Undo", {Qt::CTRL | Qt::Key_Z}, retractOr(edit(&Annotator::undo)));
    redo_ =
        add(&menu_, "redo", "Redo", {Qt::CTRL | Qt::SHIFT | Qt::Key_Z, Qt::CTRL | Qt::Key_Y}, edit(&Annotator::redo));
}

void AnnotationActions::addNavigation() {
    add(&menu_, "previous", "Previous Picture", {Qt::Key_A}, [this] { annotator_.step(-1); });
    add(&menu_, "next", "Next Picture", {Qt::Key_D}, [this] { annotator_.step(1); });
    add(&menu_, "skip", "Next Unlabelled", {Qt::Key_PageDown}, [this] { annotator_.skipToUnlabelled(); });
    menu_.addSeparator();
    const auto zoom = [this](double factor) {
        return [this, factor] {
            const QPoint mouse = canvas_.mapFromGlobal(QCursor::pos());
            canvas_.zoomBy(factor, canvas_.rect().contains(mouse) ? mouse : canvas_.rect().center());
        };
    };
    add(&menu_, {}, "Zoom In", {Qt::Key_Plus, Qt::Key_Equal}, zoom(1.5));
    add(&menu_, {}, "Zoom Out", {Qt::Key_Minus}, zoom(1 / 1.5));
    add(&menu_, {}, "Fit Picture", {Qt::Key_Home}, [this] { canvas_.resetZoom(); }, Scope::Canvas);
}

void AnnotationActions::addCanvasKeys() {
    for (int index = 0; index < 10; ++index) {
        add(nullptr, {}, {}, {Qt::Key_0 + (index + 1) % 10}, [this, index] { takeDigit(index); });
    }
    for (const auto& [key, way] : {std::pair(Qt::Key_Left, cv::Point2d(-1, 0)),
                                   {Qt::Key_Right, {1, 0}},
                                   {Qt::Key_Up, {0, -1}},
                                   {Qt::Key_Down, {0, 1}}}) {
        add(nullptr, {}, {}, {key}, [this, way] { annotator_.nudgeSelected(way); }, Scope::Canvas);
        add(nullptr, {}, {}, {Qt::SHIFT | key}, [this, way] { annotator_.nudgeSelected(10 * way); }, Scope::Canvas);
    }
    const auto escape = [this] {
        if (!canvas_.tool().cancel()) {
            annotator_.select(std::nullopt);
        }
    };
    add(nullptr, {}, {}, {Qt::Key_Escape}, escape, Scope::Canvas);
}

void AnnotationActions::acceptProposals(bool ofClassOnly) {
    // What is accepted must have been seen.
    if (inspector_.stage() != Stage::Labels) {
        inspector_.setStage(Stage::Labels);
        return;
    }
    std::vector<Region> regions;
    for (const StageView::Proposal& proposal : inspector_.proposals()) {
        if (!ofClassOnly || proposal.region.className == annotator_.className()) {
            regions.push_back(proposal.region);
        }
    }
    regions.empty() ? emit annotator_.remarked("There is no proposal to accept. N confirms that a class is absent.")
                    : annotator_.accept(regions);
}

void AnnotationActions::takeDigit(std::size_t index) {
    const std::vector<std::string>& classes = annotator_.store().classes();
    if (index >= classes.size()) {
        return;
    }
    // A region that was just drawn is selected, and must keep its class when the next one's is chosen.
    selectTool_->isChecked() ? annotator_.relabelSelected(classes[index]) : annotator_.select(std::nullopt);
    annotator_.chooseClass(classes[index]);
}

void AnnotationActions::askForClass() {
    auto* dialog = new QInputDialog(&canvas_);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Add a Class");
    dialog->setLabelText("The name of the class, such as ball:");
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this](const QString& name) { annotator_.addClass(name.trimmed().toStdString()); });
    dialog->open();
}

void AnnotationActions::showContextMenu(QPoint position) {
    auto* menu = new QMenu(&canvas_);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (annotator_.selected() != nullptr) {
        QMenu* relabel = menu->addMenu("Relabel As");
        for (const std::string& name : annotator_.store().classes()) {
            relabel->addAction(qs(name).replace('&', "&&"), this, [this, name] { annotator_.relabelSelected(name); });
        }
    }
    menu->addActions(annotator_.selected() != nullptr ? forSelection_ : forPicture_);
    menu->popup(canvas_.mapToGlobal(position));
}

void AnnotationActions::refreshIcons() {
    for (QAction* action : buttons_.actions()) {
        if (!action->isSeparator()) {
            action->setIcon(themedIcon(action->objectName()));
        }
    }
}

void AnnotationActions::refresh() {
    const Region* selected = annotator_.selected();
    for (QAction* action : forSelection_) {
        action->setEnabled(selected != nullptr);
    }
    forSelection_.front()->setChecked(selected != nullptr && selected->ignore);
    for (QAction* action : forPicture_) {
        action->setEnabled(annotator_.editable());
    }
    const History& history = annotator_.history();
    undo_->setText(("Undo " + history.undoText()).trimmed());
    undo_->setEnabled(!history.undoText().isEmpty());
    redo_->setText(("Redo " + history.redoText()).trimmed());
    redo_->setEnabled(!history.redoText().isEmpty());
}

} // namespace kestrel::vision
