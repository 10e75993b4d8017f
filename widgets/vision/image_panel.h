#pragma once

#include <QWidget>

class QComboBox;
class QLabel;

namespace kestrel::vision {

class AnnotationActions;
class Annotator;
class Canvas;
class Inspector;

/// The canvas, with its tools beside it, the stage above it and a line of help below.
class ImagePanel : public QWidget {
    Q_OBJECT

public:
    ImagePanel(Annotator& annotator, Inspector& inspector);

    [[nodiscard]] Canvas& canvas() const { return *canvas_; }
    [[nodiscard]] AnnotationActions& commands() const { return *commands_; }

protected:
    void changeEvent(QEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    [[nodiscard]] QString caption() const;

    Annotator& annotator_;
    Inspector& inspector_;
    Canvas* canvas_;
    QComboBox* stages_;
    QLabel* caption_;
    QLabel* help_;
    /// Stands in for the help until the next change.
    QString remark_;
    AnnotationActions* commands_ = nullptr;
};

} // namespace kestrel::vision
