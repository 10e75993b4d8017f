#include "widgets/vision/image_panel.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/vision/annotation_actions.h"
#include "widgets/vision/annotator.h"
#include "widgets/vision/canvas.h"
#include "widgets/vision/inspector.h"

#include <QComboBox>
#include <QEvent>
#include <QGridLayout>
#include <QLabel>
#include <QToolBar>

namespace kestrel::vision {

ImagePanel::ImagePanel(Annotator& annotator, Inspector& inspector)
    : annotator_(annotator), inspector_(inspector), canvas_(new Canvas(annotator, inspector)), stages_(new QComboBox),
      caption_(captionLabel()), help_(captionLabel()) {
    auto* buttons = new QToolBar;
    buttons->setOrientation(Qt::Vertical);
    buttons->setIconSize({20, 20});
    commands_ = new AnnotationActions(annotator, inspector, *canvas_, *buttons);
    stages_->setObjectName("stage");
    stages_->setToolTip("What is shown over the picture, for the current class");
    stages_->addItems({"Labels", "Segmentation", "Runs", "Blobs", "Candidates", "Detections", "Against reference"});
    caption_->setObjectName("pictureCaption");
    help_->setObjectName("help");

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(1);
    grid->addWidget(buttons, 0, 0, 2, 1);
    grid->addWidget(stages_, 0, 1);
    grid->addWidget(caption_, 0, 2);
    grid->addWidget(canvas_, 1, 1, 1, 2);
    grid->addWidget(help_, 2, 0, 1, 3);
    grid->setColumnStretch(2, 1);

    connect(stages_, &QComboBox::activated, this, [this](int index) {
        inspector_.setStage(static_cast<Stage>(index));
        canvas_->setFocus();
    });
    const auto remark = [this](const QString& text) {
        remark_ = text;
        refresh();
    };
    connect(&annotator, &Annotator::remarked, this, remark);
    connect(&annotator, &Annotator::changed, this, [remark] { remark({}); });
    connect(canvas_, &Canvas::toolChanged, this, [remark] { remark({}); });
    connect(&inspector, &Inspector::changed, this, &ImagePanel::refresh);
    refresh();
}

void ImagePanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange && commands_ != nullptr) {
        commands_->refreshIcons();
    }
}

void ImagePanel::showEvent(QShowEvent* /*event*/) {
    canvas_->setFocus();
}

QString ImagePanel::caption() const {
    const LabelStore& store = annotator_.store();
    if (store.size() == 0) {
        return {};
    }
    const std::string& name = annotator_.className();
    const QString key = qs(store.dataset()->pictures()[annotator_.index()].key);
    const LabelState state =
        annotator_.editable() ? annotator_.picture()->labels.state(name) : store.state(annotator_.index(), name);
    return name.empty() || store.faulty(annotator_.index()) ? key : qs(name) + ": " + nameOf(state) + "  ·  " + key;
}

void ImagePanel::refresh() {
    stages_->setCurrentIndex(static_cast<int>(inspector_.stage()));
    caption_->setText(caption());
    QString help = remark_;
    if (help.isEmpty() && inspector_.stage() == Stage::Labels && !inspector_.proposals().empty()) {
        help = "Dotted boxes are proposals. Enter accepts them, and Shift+Enter those of this class.";
    }
    help_->setForegroundRole(help.isEmpty() ? QPalette::PlaceholderText : QPalette::WindowText);
    help_->setText(help.isEmpty() && annotator_.editable() ? canvas_->tool().hint() : help);
}

} // namespace kestrel::vision
