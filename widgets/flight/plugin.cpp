#include "widgets/flight/plugin.h"

#include "core/engine/run_store.h"
#include "core/flight/study.h"
#include "core/flight/table/log_table.h"
#include "core/io/error.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"
#include "widgets/flight/coefficients_panel.h"
#include "widgets/flight/control_docks.h"
#include "widgets/flight/horizon_panel.h"
#include "widgets/flight/log_panel.h"
#include "widgets/flight/prediction_panel.h"
#include "widgets/flight/replay_panel.h"
#include "widgets/flight/residuals_panel.h"

#include <QMimeDatabase>

#include <algorithm>

namespace kestrel::flight {

namespace fs = std::filesystem;

namespace {

/// The project's logs, and the fit of the run that is shown.
class FlightWorkspace : public Workspace {
public:
    explicit FlightWorkspace(Session& session) : viewing_(session), control_(session) {}

    [[nodiscard]] std::vector<Panel> panels() const override {
        return control_.among({{"Prediction", prediction_.get(), 0, 45},
                               {"Residuals", residuals_.get(), 0},
                               {"Coefficients", coefficients_.get(), 0},
                               {"Logs", logs_.get(), 0},
                               {"Horizon", horizon_.get(), 1, 30},
                               {"Replay", replay_.get(), 2, 25}});
    }

    /// Logs that have never been fitted, and do not start training, need a decision.
    void openData(const Paths& /*files*/) override {
        if (listRuns(viewing_.session().project().folder).empty()) {
            emit reveal(logs_.get());
        }
    }

private:
    Viewing viewing_;
    ControlDocks control_;
    // The panels refer to the above, so they leave their docks before that goes.
    std::unique_ptr<PredictionPanel> prediction_ = std::make_unique<PredictionPanel>(viewing_);
    std::unique_ptr<ResidualsPanel> residuals_ = std::make_unique<ResidualsPanel>(viewing_);
    std::unique_ptr<CoefficientsPanel> coefficients_ = std::make_unique<CoefficientsPanel>(viewing_);
    std::unique_ptr<LogsPanel> logs_ = std::make_unique<LogsPanel>(viewing_.session(), viewing_.cursor());
    std::unique_ptr<HorizonPanel> horizon_ = std::make_unique<HorizonPanel>(viewing_);
    std::unique_ptr<ReplayPanel> replay_ = std::make_unique<ReplayPanel>(viewing_);
};

/// Labels of pictures are text files too.
bool holdsOnlyLogs(const fs::path& folder) {
    // The window waits for this, so the first entries of a vast folder decide.
    int budget = 5000;
    bool logs = false;
    std::error_code unreadable;
    for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, unreadable), end;
         entry != end && budget-- > 0; entry.increment(unreadable)) {
        const QString type =
            QMimeDatabase().mimeTypeForFile(qs(entry->path().string()), QMimeDatabase::MatchExtension).name();
        if (type.startsWith("image/") || type.startsWith("video/")) {
            return false;
        }
        logs = logs || isLogFile(entry->path());
    }
    return logs;
}

bool areLogs(const Paths& paths) {
    return std::ranges::all_of(paths, [](const fs::path& path) {
        std::error_code unreadable;
        return fs::is_directory(path, unreadable) ? holdsOnlyLogs(path) : isLogFile(path);
    });
}

bool needNoDecision(const Paths& paths, const Context& context) {
    try {
        return !readLogbook(paths, Settings(study().settings), std::nullopt, context).flights.empty();
    } catch (const InputError&) {
        return false;
    }
}

} // namespace

StudyPlugin plugin() {
    return {.study = &study(),
            .sample = "heli-model",
            .dataName = "flight logs",
            .fileFilter = "Flight logs (*.csv *.tsv *.txt *.ulg);;All files (*)",
            .folderName = "a folder of flight logs",
            .accepts = areLogs,
            .trainable = needNoDecision,
            .arrangement = Arrangement::Corner,
            .makeWorkspace = [](Session& session) { return std::make_unique<FlightWorkspace>(session); }};
}

} // namespace kestrel::flight
