#pragma once

#include "core/engine/metrics.h"
#include "core/engine/statistics.h"

#include <QTimer>
#include <QWidget>

#include <optional>

class QLabel;
class QScrollArea;

namespace kestrel {

class Legend;
class Overlays;
class Plot;
class Session;
class Timeline;

/// Live figures, and raw and smoothed curves, for the metrics that a study describes and for its rate, above the
/// timeline. While runs are compared, a colour is a run, and each plot has its first two metrics, the second dashed.
class Dashboard : public QWidget {
    Q_OBJECT

public:
    /// `orientation` is the direction in which the plots follow each other.
    Dashboard(Session& session, Qt::Orientation orientation, QWidget* parent = nullptr);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Trace {
        /// Its place among the study's metrics, after which comes the rate.
        std::size_t metric;
        Plot* plot;
        QLabel* figure;
        int window;
        double factor;
        QString suffix;
        /// The rate is smoothed as the time of a step.
        bool inverted = false;
        /// Among the metrics of its plot.
        int rank = 0;
        /// Its curves, if it has them.
        std::optional<int> raw{};
        std::optional<int> smoothed{};
        /// The first of those of the overlays, each of which has a band and a line.
        std::optional<int> overlaid{};
        std::optional<double> latest{};
        MovingMean mean{window};
    };
    /// Has plots for the metrics that apply to the run.
    void arrange();
    void addPlots(const std::vector<std::size_t>& shown);
    void addCurves(Trace& trace, const MetricSpec& metric, bool alone);
    void showOverlays();
    void refresh();
    /// Takes up rows of the run, but not so many that the window would stall. True if there may be more.
    bool addRows();
    void showFigure(const Trace& trace);
    void restart();

    Session& session_;
    Qt::Orientation orientation_;
    QScrollArea* scroll_;
    Timeline* timeline_;
    Overlays* overlays_;
    Legend* legend_;
    /// What the plots were made for.
    QStringList compared_;
    std::vector<Trace> traces_;
    QTimer pacer_;
    /// How many are in the curves.
    std::size_t rows_ = 0;
    double seconds_ = 0;
    int history_ = 0;
};

} // namespace kestrel
