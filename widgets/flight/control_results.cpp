#include "widgets/flight/control_results.h"

#include "widgets/common/qt_text.h"
#include "widgets/common/theme.h"
#include "widgets/flight/control_costs.h"

#include <QHeaderView>
#include <QLabel>
#include <QScrollArea>
#include <QTableWidget>
#include <QVBoxLayout>

#include <algorithm>
#include <ranges>

namespace kestrel::flight {

namespace {

/// Of each course. Training leaves time for few.
constexpr std::size_t flightsAtRest = 24;
constexpr std::size_t flightsInTraining = 2;

constexpr std::array<const char*, 4> worldMeanings{
    "The learned policy in the simulator that recorded the logs, which the search never saw",
    "The learned policy in the model in which it was found",
    "The learned policy in models fitted to other parts of the logs",
    "The learned policy in the refitted models, with search.delay more delay"};

QStringList figuresOf(const Outcome& outcome) {
    const bool flew = outcome.steps > 0;
    return {briefNumber(outcome.meanReturn()), flew ? QString::number(outcome.rmsDistance(), 'f', 3) : "–",
            QString("%1/%2").arg(outcome.crashes).arg(outcome.flights),
            QString("%1/%2").arg(outcome.completed).arg(outcome.flights),
            flew ? QString::number(100 * outcome.outside / outcome.steps, 'f', 1) + "%" : "–"};
}

} // namespace

ResultsPanel::ResultsPanel(PolicyWatch& watch)
    : ControlPanel(watch, 1500), table_(new QTableWidget(0, 6)), bars_(new CostBars), caption_(captionLabel()) {
    table_->setAccessibleName("Results");
    table_->setHorizontalHeaderLabels({"", "Return", "RMS (m)", "Crashes", "Completed", "Outside"});
    constexpr std::array tips{"Who flew, or where the learned policy did",
                              "The mean sum of a flight's rewards",
                              "The root mean square distance from the course",
                              "Flights that crashed, of those flown",
                              "Flights that came to the end of their course in time",
                              "The share of the steps with a velocity, rate or tilt beyond those in the logs"};
    for (const auto& [column, tip] : std::views::enumerate(tips)) {
        table_->horizontalHeaderItem(static_cast<int>(column))->setToolTip(tip);
    }
    QFont small = font();
    small.setPointSizeF(0.9 * fontInfo().pointSizeF());
    table_->setFont(small);
    table_->setFrameShape(QFrame::NoFrame);
    table_->setShowGrid(false);
    table_->setWordWrap(false);
    table_->setEditTriggers(QAbstractItemView::NoEditTriggers);
    table_->setSelectionMode(QAbstractItemView::NoSelection);
    table_->setFocusPolicy(Qt::NoFocus);
    table_->setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    table_->verticalHeader()->hide();
    table_->verticalHeader()->setMinimumSectionSize(1);
    table_->verticalHeader()->setDefaultSectionSize(QFontMetrics(small).height() + 2);
    table_->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    table_->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
    caption_->setObjectName("caption");

    auto* page = new QWidget;
    page->setBackgroundRole(QPalette::Base);
    auto* stack = new QVBoxLayout(page);
    stack->setContentsMargins({});
    stack->setSpacing(0);
    stack->addWidget(table_);
    stack->addWidget(bars_, 1);
    auto* view = new QScrollArea;
    view->setWidget(page);
    view->setFrameShape(QFrame::NoFrame);
    view->setWidgetResizable(true);
    body().addWidget(view, 1);
    body().addWidget(caption_);
}

void ResultsPanel::present() {
    const std::size_t count = settled() ? flightsAtRest : flightsInTraining;
    compute(
        [trained = trained(), count](const std::stop_token& stop) {
            const std::vector<World> worlds = trained->worlds();
            std::vector<Row> rows;
            for (const Flyer flyer : trained->flyers()) {
                for (const World world : worlds | std::views::take(flyer == Flyer::Policy ? worlds.size() : 1)) {
                    rows.emplace_back(flyer, world, totalOf(trained->trials.fly(flyer, world, count, {stop})));
                }
            }
            return rows;
        },
        [this, trained = trained(), count](const std::vector<Row>& rows) {
            tabulate(*trained, rows);
            caption_->setText(QString("Iteration %1, %2 simulated flights%3")
                                  .arg(trained->model->step)
                                  .arg(count)
                                  .arg(trained->trials.courses().size() > 1 ? " of each course" : ""));
        });
}

void ResultsPanel::tabulate(const Trained& trained, const std::vector<Row>& rows) {
    const World judge = rows.front().world;
    std::vector<CostBars::Column> columns;
    table_->setRowCount(static_cast<int>(rows.size()));
    for (const auto& [index, row] : std::views::enumerate(rows)) {
        const bool own = row.flyer == Flyer::Policy;
        const QString flyer = trained.nameOf(row.flyer);
        const QString world = "In " + Trained::nameOf(row.world);
        const QStringList texts =
            QStringList{own ? capitalized(Trained::nameOf(row.world)) : flyer} + figuresOf(row.outcome);
        for (int column = 0; column < texts.size(); ++column) {
            auto* item = new QTableWidgetItem(texts[column]);
            item->setTextAlignment((column == 0 ? Qt::AlignLeft : Qt::AlignRight) | Qt::AlignVCenter);
            item->setToolTip(own ? worldMeanings.at(std::to_underlying(row.world)) : flyer + ", " + world.toLower());
            if ((column == 3 && row.outcome.crashes > 0) ||
                (column == 4 && row.outcome.completed < row.outcome.flights)) {
                item->setBackground(seriesColor(1));
                item->setForeground(Qt::black);
            } else if (!own) {
                item->setBackground(QColor(128, 134, 144, 36));
            }
            table_->setItem(static_cast<int>(index), column, item);
        }
        if (row.world == judge) {
            CostBars::Column& bars = columns.emplace_back(flyer, colorOf(row.flyer));
            std::ranges::transform(row.outcome.terms, bars.costs.begin(),
                                   [&](double cost) { return cost / row.outcome.flights; });
        }
    }
    table_->setFixedHeight(table_->horizontalHeader()->sizeHint().height() + table_->verticalHeader()->length());
    bars_->setColumns(std::move(columns));
}

} // namespace kestrel::flight
