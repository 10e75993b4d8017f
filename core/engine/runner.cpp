#include "core/engine/runner.h"

#include "core/engine/run_worker.h"

namespace kestrel {

namespace {

template <class T>
std::vector<T> partOf(const std::vector<T>& items, std::size_t skip, std::size_t most) {
    const auto rest = std::span(items).subspan(std::min(skip, items.size()));
    return {std::from_range, rest.first(std::min(most, rest.size()))};
}

} // namespace

Runner::Runner(Source source, std::function<void()> changed)
    : worker_(std::make_unique<RunWorker>(std::move(source), std::move(changed))) {}

Runner::~Runner() {
    stop();
    worker_->post([&worker = *worker_] { worker.quit(); });
}

void Runner::train() {
    worker_->post([&worker = *worker_] { worker.start(RunState::Running); });
}

void Runner::pause() {
    if (const std::scoped_lock lock(worker_->mutex);
        worker_->status.state == RunState::Running && worker_->commands.empty()) {
        worker_->cancel.request_stop();
    }
    worker_->post([&worker = *worker_] { worker.pause(); });
}

void Runner::step() {
    worker_->post([&worker = *worker_] { worker.stepOnce(); });
}

void Runner::stop() {
    {
        const std::scoped_lock lock(worker_->mutex);
        worker_->cancel.request_stop();
    }
    worker_->post([&worker = *worker_] { worker.stop(); });
}

void Runner::setPace(Pace pace) {
    worker_->post([&worker = *worker_, pace] { worker.setPace(pace); });
}

void Runner::change(const std::string& name, const SettingValue& value) {
    Settings trial(worker_->study().settings);
    trial.set(name, value);
    requireLive(trial.spec(name));
    worker_->post([&worker = *worker_, name, value] { worker.change(name, value); });
}

void Runner::request(std::function<std::string()> work) {
    worker_->post([&worker = *worker_, work = std::move(work)] { worker.perform(work); });
}

bool Runner::wait(double seconds) {
    std::unique_lock lock(worker_->mutex);
    return worker_->wake.wait_for(lock, std::chrono::duration<double>(seconds),
                                  [&] { return !worker_->busy && worker_->commands.empty(); });
}

RunStatus Runner::status() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->status;
}

std::shared_ptr<const Snapshot> Runner::snapshot() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->snapshot;
}

std::shared_ptr<const Model> Runner::model() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->model;
}

std::vector<MetricRow> Runner::metrics(std::size_t skip, std::size_t most) const {
    const std::scoped_lock lock(worker_->mutex);
    return partOf(worker_->metrics, skip, most);
}

std::vector<LogEntry> Runner::log(std::size_t skip, std::size_t most) const {
    const std::scoped_lock lock(worker_->mutex);
    return partOf(worker_->log, skip, most);
}

std::size_t Runner::logLength() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->log.size();
}

std::vector<SettingChange> Runner::changes() const {
    const std::scoped_lock lock(worker_->mutex);
    return worker_->changes;
}

} // namespace kestrel
