#include "widgets/flight/coefficients_panel.h"

#include "core/io/text.h"
#include "widgets/common/heat_map.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/common/theme.h"

#include <QBoxLayout>
#include <QButtonGroup>
#include <QLabel>
#include <QLineEdit>
#include <QRadioButton>
#include <QScrollArea>

#include <cmath>

namespace kestrel::flight {

namespace {

constexpr const char* structureSetting = "model.structure";

QStringList listOf(const std::vector<std::string>& names) {
    QStringList list;
    for (const std::string& name : names) {
        list << qs(name);
    }
    return list;
}

/// A round limit for the colours, beyond which lie at most a tenth of the effects that are not zero.
double limitFor(const Eigen::MatrixXd& effects) {
    const auto sizes = effects.array().abs();
    for (const double limit : {1, 2, 4, 10, 20, 40}) {
        if (10 * (sizes > limit).count() <= (sizes > 0).count()) {
            return limit;
        }
    }
    return 100;
}

} // namespace

CoefficientsPanel::CoefficientsPanel(Viewing& viewing)
    : FitPanel(viewing), map_(new HeatMap), chosen_(captionLabel()), priors_(new QButtonGroup(this)),
      value_(new QLineEdit), note_(captionLabel()), summary_(plainLabel()) {
    addModelChoice();
    controls().addWidget(note_, 4);
    note_->setObjectName("note");
    chosen_->setObjectName("chosen");
    summary_->setObjectName("summary");
    summary_->setMargin(6);
    summary_->setAlignment(Qt::AlignTop);
    summary_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    auto* scroll = new QScrollArea;
    scroll->setWidget(summary_);
    scroll->setWidgetResizable(true);
    scroll->setFrameShape(QFrame::NoFrame);
    scroll->setFixedHeight(5 * fontMetrics().lineSpacing() + 12);
    body().addWidget(map_, 1);
    body().addLayout(makeEditor());
    body().addWidget(scroll);

    Session& session = viewing.session();
    connect(map_, &HeatMap::chosenChanged, this, &CoefficientsPanel::showChosen);
    connect(&session, &Session::runReplaced, this, [this] { edits_.clear(); });
    connect(&session, &Session::changed, this,
            [this, &session] { note_->setText(session.outdated() ? "Press New Run to fit with your changes." : ""); });
    showChosen();
}

QLayout* CoefficientsPanel::makeEditor() {
    auto* row = new QHBoxLayout;
    row->setContentsMargins(0, 2, 6, 4);
    row->setSpacing(6);
    row->addWidget(chosen_, 1);
    for (const auto& [prior, name] : {std::pair(Prior::Free, "Free"), {Prior::Zero, "Zero"}, {Prior::Fixed, "Fixed"}}) {
        auto* button = new QRadioButton(name);
        button->setObjectName(name);
        priors_->addButton(button, std::to_underlying(prior));
        row->addWidget(button);
    }
    value_->setObjectName("value");
    value_->setAccessibleName("Fixed value");
    value_->setFixedWidth(5 * fontMetrics().height());
    row->addWidget(value_);
    connect(priors_, &QButtonGroup::idClicked, this, [this](int id) { edit(static_cast<Prior>(id)); });
    connect(value_, &QLineEdit::editingFinished, this, [this] {
        if (value_->isModified()) {
            edit(Prior::Fixed);
        }
    });
    return row;
}

Viewing::Focus CoefficientsPanel::narrowed(Focus focus) const {
    focus.steps = 0;
    return focus;
}

void CoefficientsPanel::present(const Focus& focus) {
    if (!focus.modelName().fitted) {
        showMessage(capitalized(qs(focus.modelName().label)) + " has no coefficients. Choose a fitted model above.");
        return;
    }
    compute(
        [focus](const std::stop_token&) {
            const Inspection& inspection = focus.fitted->inspection;
            return std::pair(inspection.coefficients(focus.model, *focus.flight, focus.row), inspection.summary());
        },
        [this, time = focus.time()](const std::pair<CoefficientTable, std::vector<std::string>>& result) {
            table_ = result.first;
            time_ = time;
            summary_->setText(listOf(result.second).join('\n'));
            drawMap();
        });
}

CoefficientsPanel::Belief CoefficientsPanel::beliefAt(QPoint cell) const {
    const auto edited = edits_.find({table_.rows[cell.x()], table_.columns[cell.y()]});
    return edited != edits_.end() ? edited->second
                                  : Belief{table_.priors[cell.x()][cell.y()], table_.values(cell.x(), cell.y())};
}

QString CoefficientsPanel::describe(QPoint cell) const {
    const auto words = [](const Belief& belief) {
        const QString value = QString::number(belief.value, 'g', 4);
        return belief.prior == Prior::Zero ? "zero" : belief.prior == Prior::Fixed ? "fixed at " + value : value;
    };
    const Belief fitted{table_.priors[cell.x()][cell.y()], table_.values(cell.x(), cell.y())};
    const Belief wanted = beliefAt(cell);
    QString text = qs(table_.columns[cell.y()]) + " → " + qs(table_.rows[cell.x()]) + ": " + words(fitted);
    if (wanted.prior != fitted.prior || (wanted.prior == Prior::Fixed && wanted.value != fitted.value)) {
        text += ", " + (wanted.prior == Prior::Free ? "free" : words(wanted)) + " in the next fit";
    }
    return text;
}

void CoefficientsPanel::drawMap() {
    HeatMap::Table map{.rows = listOf(table_.columns),
                       .columns = listOf(table_.rows),
                       .rowTitle = "Input",
                       .columnTitle = "Rate of change, around the state at " + QString::number(time_, 'f', 2) + " s",
                       .shadeTitle = "Effect (standard deviations)",
                       .blankTitle = "Zero",
                       .framedTitle = "Fixed",
                       .limit = limitFor(table_.effects)};
    for (int input = 0; input < map.rows.size(); ++input) {
        for (int output = 0; output < map.columns.size(); ++output) {
            const Belief belief = beliefAt({output, input});
            const double effect = table_.effects(output, input);
            map.cells.push_back({belief.value, effect,
                                 belief.prior == Prior::Zero    ? HeatMap::Mark::Blank
                                 : belief.prior == Prior::Fixed ? HeatMap::Mark::Framed
                                                                : HeatMap::Mark::None,
                                 describe({output, input}) + "\nFrom " + qs(table_.columnMeanings[input]) + "\nTo " +
                                     qs(table_.rowMeanings[output]) + "\nEffect " + QString::number(effect, 'g', 2)});
        }
    }
    map_->setTable(std::move(map));
    if (!value_->isModified()) {
        showChosen();
    }
}

void CoefficientsPanel::showChosen() {
    const auto cell = map_->chosen();
    const bool editable = cell && viewing().session().hasProject();
    for (QAbstractButton* button : priors_->buttons()) {
        button->setEnabled(editable);
    }
    value_->setEnabled(editable);
    chosen_->setText(cell ? describe(*cell) : "Click a coefficient to make it");
    value_->setText(cell ? QString::number(beliefAt(*cell).value, 'g', 5) : "");
    if (cell) {
        priors_->button(std::to_underlying(beliefAt(*cell).prior))->setChecked(true);
    }
}

void CoefficientsPanel::edit(Prior prior) {
    const auto cell = map_->chosen();
    if (!cell) {
        return;
    }
    value_->setModified(false);
    const std::string& row = table_.rows[cell->x()];
    const std::string& column = table_.columns[cell->y()];
    const double typed = parseNumber<double>(value_->text().trimmed().toStdString()).value_or(std::nan(""));
    if (prior == Prior::Fixed && !std::isfinite(typed)) {
        showChosen();
        chosen_->setText("A fixed value is a number, such as -9.81");
        return;
    }
    Session& session = viewing().session();
    try {
        const double value = prior == Prior::Fixed ? typed : table_.values(cell->x(), cell->y());
        session.change(structureSetting,
                       withPrior(session.project().settings.get<Names>(structureSetting), row, column, prior, value));
        edits_[{row, column}] = {prior, prior == Prior::Zero ? 0 : value};
    } catch (const std::exception& error) {
        emit session.failed(qs(error.what()));
    }
    drawMap();
}

} // namespace kestrel::flight
