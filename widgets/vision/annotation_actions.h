#pragma once

#include <QMenu>

class QToolBar;

namespace kestrel::vision {

class Annotator;
class Canvas;
class Inspector;

/// The annotator's tools and commands with their keys, as a menu and as buttons. The canvas owns it.
class AnnotationActions : public QObject {
    Q_OBJECT

public:
    AnnotationActions(Annotator& annotator, Inspector& inspector, Canvas& canvas, QToolBar& buttons);

    [[nodiscard]] QAction* menuAction() const { return menu_.menuAction(); }
    void askForClass();
    void refreshIcons();

private:
    /// Keys that lists and text fields need too work only on the canvas.
    enum class Scope : std::uint8_t { Window, Canvas };

    /// With an icon it gets a button too.
    QAction* add(QMenu* menu, const QString& icon, const QString& text, const QList<QKeySequence>& keys,
                 const std::function<void()>& work, Scope scope = Scope::Window);
    void separate();
    void addTools();
    void addEdits();
    void addNavigation();
    void addCanvasKeys();
    void acceptProposals(bool ofClassOnly);
    void takeDigit(std::size_t index);
    void showContextMenu(QPoint position);
    void refresh();

    Annotator& annotator_;
    Inspector& inspector_;
    Canvas& canvas_;
    QToolBar& buttons_;
    QMenu menu_{"&Annotate"};
    QAction* selectTool_ = nullptr;
    QAction* undo_ = nullptr;
    QAction* redo_ = nullptr;
    QList<QAction*> forSelection_;
    QList<QAction*> forPicture_;
};

} // namespace kestrel::vision
