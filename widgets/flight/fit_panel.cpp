#include "widgets/flight/fit_panel.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QStackedLayout>

namespace kestrel::flight {

FitPanel::FitPanel(Viewing& viewing)
    : viewing_(viewing), bar_(new QWidget), controls_(new QHBoxLayout(bar_)), pages_(new QStackedLayout),
      message_(plainLabel()), body_(new QVBoxLayout) {
    controls_->setContentsMargins(4, 3, 4, 3);
    message_->setObjectName("message");
    message_->setAlignment(Qt::AlignCenter);
    message_->setMargin(20);
    message_->setForegroundRole(QPalette::PlaceholderText);
    message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    message_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    body_->setContentsMargins({});
    body_->setSpacing(0);
    auto* page = new QWidget;
    page->setLayout(body_);
    for (QWidget* each : {static_cast<QWidget*>(message_), page}) {
        each->setBackgroundRole(QPalette::Base);
        each->setAutoFillBackground(true);
        pages_->addWidget(each);
    }
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar_);
    layout->addLayout(pages_, 1);

    connect(&viewing, &Viewing::changed, this, &FitPanel::refresh);
    connect(&job_, &Job::failed, this, &FitPanel::showMessage);
}

FitPanel::~FitPanel() {
    viewing_.watch().setLooking(this, false);
}

bool FitPanel::upToDate() const {
    return viewing_.watch().settled() && viewing_.watch().fitted() && presented_ == narrowed(viewing_.focus()) &&
           answered_ == requested_;
}

QComboBox* FitPanel::addChoice(const QString& name, int stretch) {
    auto* box = new QComboBox;
    box->setObjectName(name.toLower());
    box->setAccessibleName(name);
    box->setToolTip(name);
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(6);
    controls_->addWidget(box, stretch);
    return box;
}

void FitPanel::addModelChoice() {
    models_ = addChoice("Model", 3);
    connect(models_, &QComboBox::activated, this,
            [this] { viewing_.chooseModel(models_->currentData().toString().toStdString()); });
}

void FitPanel::listModels(const Inspection& inspection) {
    const std::vector<ModelName>& models = inspection.models();
    if (std::cmp_not_equal(models_->count(), models.size() + 1)) {
        models_->clear();
        models_->addItem({}, QString());
        for (const ModelName& model : models) {
            models_->addItem(capitalized(qs(model.label)), qs(model.name));
        }
    }
    models_->setItemText(0, "Best: " + qs(models[inspection.best()].label));
    models_->setCurrentIndex(std::max(0, models_->findData(qs(viewing_.modelName()))));
}

void FitPanel::showEvent(QShowEvent* /*event*/) {
    viewing_.watch().setLooking(this, true);
    refresh();
}

void FitPanel::hideEvent(QHideEvent* /*event*/) {
    viewing_.watch().setLooking(this, false);
    if (answered_ != requested_) {
        job_.cancel();
        answered_ = requested_;
        presented_ = {};
    }
}

bool FitPanel::shouldWait(const Focus& focus) const {
    return costly_ && !viewing_.watch().settled() && presented_.fitted && presented_.model == focus.model &&
           (answered_ != requested_ || (clock_.isValid() && clock_.elapsed() < 8 * took_));
}

void FitPanel::refresh() {
    const FitWatch& watch = viewing_.watch();
    bar_->setEnabled(watch.fitted() != nullptr);
    if (!watch.fitted()) {
        presented_ = {};
        if (models_ != nullptr) {
            models_->clear();
        }
        showMessage(watch.absence());
        return;
    }
    if (!isVisible()) {
        return;
    }
    if (models_ != nullptr) {
        listModels(watch.fitted()->inspection);
    }
    if (const Focus focus = narrowed(viewing_.focus()); focus != presented_ && !shouldWait(focus)) {
        presented_ = focus;
        present(focus);
    }
}

int FitPanel::begin() {
    if (costly_) {
        job_.cancel();
    }
    if (answered_ == requested_ && costly_) {
        message_->setText("Predicting the test flights…");
    }
    clock_.start();
    return ++requested_;
}

void FitPanel::finish(int request) {
    answered_ = request;
    took_ = clock_.elapsed();
    pages_->setCurrentIndex(1);
}

void FitPanel::showMessage(const QString& text) {
    job_.cancel();
    answered_ = requested_;
    message_->setText(text);
    pages_->setCurrentIndex(0);
}

} // namespace kestrel::flight
