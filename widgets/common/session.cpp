#include "widgets/common/session.h"

#include "core/io/error.h"

#include <algorithm>
#include <utility>

namespace kestrel {

Session::Session(Project project, const std::filesystem::path& run, QObject* parent)
    : QObject(parent), project_(std::move(project)), hasProject_(project_.folder != run) {
    throttle_.setSingleShot(true);
    throttle_.setInterval(100);
    connect(&throttle_, &QTimer::timeout, this, &Session::poll);
    connect(&rewinding_, &Job::failed, this, &Session::failed);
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

bool Session::resting() const {
    using enum RunState;
    const RunState state = runner_->status().state;
    return past_ || (state != Running && state != Loading && state != Following);
}

void Session::rewind(std::int64_t step) {
    if (status_.folder.empty()) {
        return;
    }
    rewinding_.start(
        [step, study = project_.study, folder = status_.folder](const std::stop_token& stop) {
            auto model = std::make_shared<const Model>(RunReader(folder, std::array{study}).model(step));
            return Moment{model, study->preview ? study->preview(*model, {stop}) : nullptr};
        },
        [this](const Moment& moment) {
            if (!past_ || past_->model->step != moment.model->step) {
                past_ = moment;
                emit changed();
            }
        });
}

void Session::showPresent() {
    rewinding_.cancel();
    if (std::exchange(past_, std::nullopt)) {
        emit changed();
    }
}

void Session::setCompared(Paths runs) {
    if (runs != compared_) {
        compared_ = std::move(runs);
        emit comparedChanged();
    }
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
    if (!hasProject_ && run != project_.folder) {
        try {
            project_ = RunReader(run, std::array{project_.study}).project();
        } catch (const InputError& error) {
            emit failed(QString::fromUtf8(error.what()));
            return;
        }
    }
    start(Runner::StoredRun{project_.study, run});
}

void Session::branch(std::int64_t step, const std::map<std::string, SettingValue>& settings) {
    // The run in view stays there if its data no longer allows a branch.
    rewinding_.start(
        [branch = Branch{project_.study, status_.folder, step, settings}](const std::stop_token& stop) {
            RunReader(branch.parent, std::array{branch.study}).checkData({stop});
            return branch;
        },
        [this](const Branch& branch) {
            start(branch);
            runner_->train();
            if (!std::ranges::contains(compared_, branch.parent)) {
                compared_.push_back(branch.parent);
                emit comparedChanged();
            }
        });
}

void Session::setPace(Pace pace) {
    pace_ = pace;
    runner_->setPace(pace);
}

void Session::change(const std::string& name, const SettingValue& value) {
    if (status_.state == RunState::Following && name != "seed" && project_.settings.spec(name).live) {
        throw InputError("Another Kestrel is training this run, so it cannot be changed from here. Press Branch to try "
                         "other settings.");
    }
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
    rewinding_.cancel();
    past_.reset();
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
