#include "widgets/common/session.h"

#include "core/io/error.h"

#include <algorithm>

namespace kestrel {

Session::Session(Project project, const std::filesystem::path& run, QObject* parent)
    : QObject(parent), project_(std::move(project)), hasProject_(project_.folder != run) {
    throttle_.setSingleShot(true);
    throttle_.setInterval(100);
    connect(&throttle_, &QTimer::timeout, this, &Session::poll);
    run.empty() ? newRun() : openRun(run);
}

Session::~Session() = default;

bool Session::outdated() const {
    const auto model = runner_->model();
    return model &&
           (model->seed != project_.seed || std::ranges::any_of(study().settings, [&](const SettingSpec& spec) {
                return !spec.live && !spec.name.starts_with("start.") &&
                       model->settings.value(spec.name) != project_.settings.value(spec.name);
            }));
}

bool Session::reloadProject() {
    try {
        project_ = loadProject(project_.folder, std::array{project_.study});
    } catch (const InputError& error) {
        emit failed(QString::fromUtf8(error.what()));
        return false;
    }
    return true;
}

void Session::newRun(const std::map<std::string, SettingValue>& own) {
    Project project = project_;
    for (const auto& [name, value] : own) {
        project.settings.set(name, value);
    }
    start(Runner::NewRun{std::move(project)});
}

void Session::openRun(const std::filesystem::path& run) {
    start(Runner::StoredRun{project_.study, run});
}

void Session::setPace(Pace pace) {
    pace_ = pace;
    runner_->setPace(pace);
}

void Session::change(const std::string& name, const SettingValue& value) {
    if (hasProject_) {
        project_ = saveSetting(project_, name, value);
    }
    if (name != "seed" && project_.settings.spec(name).live) {
        runner_->change(name, value);
    } else if (const RunStatus now = runner_->status(); now.folder.empty()) {
        newRun();
    }
    emit changed();
}

void Session::start(Runner::Source source) {
    runner_.reset();
    runner_ = std::make_unique<Runner>(std::move(source), [this] {
        if (!pending_.exchange(true)) {
            QMetaObject::invokeMethod(this, &Session::poll, Qt::QueuedConnection);
        }
    });
    runner_->setPace(pace_);
    status_ = {};
    emit runReplaced();
    emit changed();
}

void Session::poll() {
    if (!throttle_.isActive() && pending_.exchange(false)) {
        throttle_.start();
        status_ = runner_->status();
        emit changed();
    }
}

} // namespace kestrel
