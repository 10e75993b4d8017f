#include "widgets/navigation/document.h"

#include "core/io/error.h"
#include "core/navigation/gantry/gantry.h"
#include "core/navigation/khepera/settings.h"
#include "widgets/common/qt_text.h"
#include "widgets/common/session.h"

#include <QScopedValueRollback>

#include <algorithm>
#include <ranges>
#include <utility>

namespace kestrel::navigation {

namespace {

/// The preset, then the parts.
constexpr std::array<std::string_view, 5> arenaSettings{"arena.preset", "arena.walls", "arena.obstacles",
                                                        "arena.targets", "arena.start"};

SettingChanges valuesIn(const Settings& settings, std::span<const std::string_view> names) {
    SettingChanges values;
    for (const std::string_view name : names) {
        values.emplace_back(name, settings.value(name));
    }
    return values;
}

} // namespace

Ground::Ground(const Arena& drawing, const Settings& settings) {
    if (robotOf(settings) == RobotKind::Khepera) {
        space = khepera::freeSpaceOf(drawing);
    } else {
        trials.emplace(drawing, gantry::conditionsOf(settings));
    }
}

/// One that cannot be saved leaves the history.
class Document::Command : public QUndoCommand {
public:
    Command(Document& document, const QString& text, std::vector<Value> before, std::vector<Value> after, int mergeKey)
        : QUndoCommand(text), document_(document), before_(std::move(before)), after_(std::move(after)),
          mergeKey_(mergeKey) {}

    void redo() override { setObsolete(!document_.store(after_)); }
    void undo() override { setObsolete(!document_.store(before_)); }
    [[nodiscard]] int id() const override { return isObsolete() ? -1 : mergeKey_; }
    bool mergeWith(const QUndoCommand* next) override {
        after_ = static_cast<const Command*>(next)->after_;
        return true;
    }

private:
    Document& document_;
    std::vector<Value> before_;
    std::vector<Value> after_;
    int mergeKey_;
};

Document::Document(Session& session) : session_(session), settings_(session.project().settings), seen_(settings_) {
    connect(&session, &Session::runReplaced, this, [this] { awaitingRun_ = true; });
    connect(&session, &Session::changed, this, &Document::followSession);
    retry_.setInterval(1000);
    connect(&retry_, &QTimer::timeout, this, [this] {
        if (!drafting()) {
            store({});
        }
    });

    // Weights set by hand would hide what evolves, so a new run or a further generation drops them.
    const auto dropWeights = [this] {
        setWeights(std::nullopt);
        emit remarked("Evolution has taken over from the weights set by hand. Undo brings them back.");
    };
    // The generation at which the run was first seen to hold them.
    const auto since = std::make_shared<std::optional<std::int64_t>>();
    connect(&session, &Session::runReplaced, this, [this, since, dropWeights] {
        since->reset();
        // New Run trains at once, so this cannot wait for `changed`. Loading takes milliseconds.
        if (!projectSettings().get<Names>(khepera::weightsSetting).empty() && session_.runner().wait(5) &&
            session_.runner().status().folder.empty()) {
            followSession();
            if (handSet_) {
                dropWeights();
            }
        }
    });
    connect(&session, &Session::changed, this, [this, since, dropWeights] {
        const auto model = session_.runner().model();
        if (storing_ || awaitingRun_ || !model) {
            return;
        }
        if (!handSet_ || model->settings.get<Names>(khepera::weightsSetting).empty()) {
            since->reset();
        } else if (model->step > since->value_or(model->step)) {
            since->reset();
            dropWeights();
        } else {
            *since = model->step;
        }
    });
    read();
}

void Document::followSession() {
    const auto model = session_.runner().model();
    if (storing_ || (awaitingRun_ && !model && session_.status().state == RunState::Loading)) {
        return;
    }
    // The run takes up a change only between generations, so its own settings lag behind the user's edits.
    const Settings& ofRun = model ? model->settings : session_.project().settings;
    const Settings& source = session_.hasProject() ? session_.project().settings : ofRun;
    edited_ = edited_ && !awaitingRun_;
    Settings now = edited_ ? settings_ : ofRun;
    for (const SettingSpec& spec : source.specs()) {
        if (!awaitingRun_ && spec.live && source.value(spec.name) != seen_.value(spec.name)) {
            now.set(spec.name, source.value(spec.name));
            edited_ = true;
        }
    }
    for (const Value& value : waiting_) {
        now.set(value.name, value.inRun);
        edited_ = true;
    }
    seen_ = source;
    awaitingRun_ = false;
    if (now == settings_) {
        return;
    }
    // Undoing across another's edit would take that back too.
    if (session_.hasProject() &&
        (robotOf(now) != robot() || valuesIn(now, arenaSettings) != valuesIn(settings_, arenaSettings))) {
        history_.clear();
    }
    settings_ = std::move(now);
    read();
}

void Document::read() {
    draft_.reset();
    ground_.reset();
    handSet_.reset();
    problem_.clear();
    try {
        saved_ = arenaOf(settings_);
        handSet_ = robot() == RobotKind::Khepera ? khepera::handSetWeights(settings_) : std::nullopt;
        ground_ = std::make_shared<const Ground>(saved_, settings_);
    } catch (const InputError& error) {
        problem_ = capitalized(qs(error.what()));
    }
    announce();
}

void Document::announce() {
    const std::array counts{1UZ, arena().obstacles.size(), arena().targets.size(), arena().walls.size()};
    if (selection_ && selection_->index >= counts.at(std::to_underlying(selection_->kind))) {
        selection_.reset();
    }
    emit changed();
}

double Document::robotRadius() const {
    return robot() == RobotKind::Khepera ? khepera::radius : gantry::radius;
}

std::span<const Wall> Document::fence() const {
    return ground_ ? std::span(ground_->arena().walls).subspan(saved_.walls.size()) : std::span<const Wall>();
}

Arena Document::drivable() const {
    if (ground_ && !draft_) {
        return ground_->arena();
    }
    Arena fenced = arena();
    fenced.walls.append_range(fence());
    return fenced;
}

void Document::select(std::optional<Part> part) {
    selection_ = part;
    announce();
}

void Document::draft(Arena arena) {
    draft_ = std::move(arena);
    announce();
}

void Document::dropDraft() {
    if (std::exchange(draft_, std::nullopt)) {
        announce();
    }
}

bool Document::commit(const QString& text) {
    // Parts that were not touched stay the preset's.
    // Other walls would move a start that is left to its default.
    const bool pinStart = arena().walls != saved_.walls || !settings_.get<Names>("arena.walls").empty();
    Settings wanted = settings_;
    for (const auto& [before, after] : std::views::zip(settingsOf(saved_), settingsOf(arena()))) {
        if (before != after || (pinStart && after.first == "arena.start")) {
            wanted.set(after.first, after.second);
        }
    }
    return performOnArena(text, wanted);
}

void Document::choosePreset(const std::string& name) {
    Settings wanted = settings_;
    wanted.set(arenaSettings.front(), name);
    for (const std::string_view part : arenaSettings | std::views::drop(1)) {
        wanted.set(part, Names());
    }
    selection_.reset();
    performOnArena("Choose Arena", wanted);
}

bool Document::performOnArena(const QString& text, const Settings& wanted) {
    try {
        const Ground usable(arenaOf(wanted), wanted);
    } catch (const InputError& error) {
        draft_.reset();
        announce();
        emit remarked("Not changed. " + capitalized(qs(error.what())) + ".");
        return false;
    }
    perform(text, wanted, arenaSettings, -1);
    dropDraft();
    return settings_ == wanted;
}

std::optional<khepera::Weights> Document::handSetWeights() const {
    if (!session_.rewound() || robot() != RobotKind::Khepera) {
        return handSet_;
    }
    try {
        return khepera::handSetWeights(session_.model()->settings);
    } catch (const InputError&) {
        // What was mistyped then drove nothing.
        return std::nullopt;
    }
}

void Document::setWeights(const std::optional<khepera::Weights>& weights, int mergeKey) {
    Settings wanted = settings_;
    wanted.set(khepera::weightsSetting, weights ? khepera::settingOf(*weights) : Names());
    perform("Set Weights", wanted, {&khepera::weightsSetting, 1}, mergeKey);
}

void Document::perform(const QString& text, const Settings& wanted, std::span<const std::string_view> names,
                       int mergeKey) {
    if (wanted == settings_) {
        return;
    }
    std::vector<Value> before;
    std::vector<Value> after;
    for (const std::string_view name : names) {
        before.emplace_back(std::string(name), settings_.value(name), inProject(name));
        after.emplace_back(std::string(name), wanted.value(name), wanted.value(name));
    }
    history_.push(new Command(*this, text, std::move(before), std::move(after), mergeKey));
}

const Settings& Document::projectSettings() const {
    return session_.hasProject() ? session_.project().settings : settings_;
}

const SettingValue& Document::inProject(std::string_view name) const {
    const auto waiting = std::ranges::find(waiting_, name, &Value::name);
    return waiting != waiting_.end() ? waiting->inProject : projectSettings().value(name);
}

bool Document::differsFromProject() const {
    return valuesIn(settings_, arenaSettings) != valuesIn(projectSettings(), arenaSettings);
}

void Document::save(const Value& value) {
    const auto& [name, ofRun, ofProject] = value;
    session_.change(name, ofProject);
    if (ofRun != ofProject) {
        session_.runner().change(name, ofRun);
    }
    if (session_.hasProject()) {
        seen_.set(name, ofProject);
    }
}

bool Document::store(std::vector<Value> values) {
    const bool waited = !waiting_.empty();
    for (Value& earlier : std::exchange(waiting_, {})) {
        if (!std::ranges::contains(values, earlier.name, &Value::name)) {
            values.push_back(std::move(earlier));
        }
    }
    std::erase_if(values, [&](const Value& one) {
        return one.inRun == settings_.value(one.name) && one.inProject == projectSettings().value(one.name);
    });
    // No generation may see half of an edit.
    const bool interrupt = values.size() > 1 && session_.runner().status().state == RunState::Running;
    // The next generation would drop weights set by hand.
    const bool takeOver = std::ranges::any_of(values, [](const Value& one) {
        return one.name == khepera::weightsSetting && !std::get<Names>(one.inRun).empty();
    });
    if (interrupt || takeOver) {
        session_.runner().pause();
    }
    edited_ = true;
    const Arena before = saved_;
    QString failure;
    try {
        const QScopedValueRollback guard(storing_, true);
        for (const Value& value : values) {
            try {
                save(value);
            } catch (const std::system_error& error) {
                unsaved_ = qs(error.what());
                waiting_.push_back(value);
            }
            settings_.set(value.name, value.inRun);
        }
    } catch (const std::exception& error) {
        failure = qs(error.what());
    }
    if (waiting_.empty()) {
        unsaved_.clear();
        retry_.stop();
    } else {
        retry_.start();
    }
    if (interrupt) {
        session_.runner().train();
    }
    read();
    if (!failure.isEmpty()) {
        emit session_.failed(failure);
    } else if (waiting_.empty() && (saved_ != before || waited)) {
        extendFinishedRun();
    }
    return failure.isEmpty();
}

void Document::extendFinishedRun() {
    const RunStatus status = session_.runner().status();
    const double most = settings_.spec("steps").limits.high;
    const std::int64_t budget =
        std::min(status.step + session_.project().settings.integer("steps"), static_cast<std::int64_t>(most));
    if (status.state == RunState::Finished && budget > status.step) {
        session_.runner().change("steps", budget);
        emit remarked(QString("Train evolves on in this arena, for %1 more generations. New Run starts afresh in it.")
                          .arg(budget - status.step));
    }
}

} // namespace kestrel::navigation
