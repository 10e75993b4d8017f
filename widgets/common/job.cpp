#include "widgets/common/job.h"

#include "widgets/common/qt_text.h"

#include <QThreadPool>

#include <mutex>
#include <utility>

namespace kestrel {

/// Where a worker finds out whether its job still exists.
struct Job::Mailbox {
    std::mutex mutex;
    Job* job = nullptr;
};

Job::Job(QObject* parent, QThreadPool* pool)
    : QObject(parent), pool_(pool != nullptr ? pool : QThreadPool::globalInstance()),
      mailbox_(std::make_shared<Mailbox>()) {
    mailbox_->job = this;
    // Jobs are few and some are long: none should wait for another's thread.
    QThreadPool::globalInstance()->setMaxThreadCount(16);
}

Job::~Job() {
    cancel();
    const std::scoped_lock lock(mailbox_->mutex);
    mailbox_->job = nullptr;
}

void Job::cancel() {
    waiting_ = nullptr;
    stop_.request_stop();
}

void Job::enqueue(Request request) {
    waiting_ = std::move(request);
    launch();
}

void Job::launch() {
    if (running_ || !waiting_) {
        return;
    }
    running_ = true;
    stop_ = {};
    pool_->start([request = std::exchange(waiting_, nullptr), stop = stop_.get_token(), mailbox = mailbox_] {
        Answer answer;
        QString problem;
        try {
            answer = request(stop);
        } catch (...) {
            problem = messageOf(std::current_exception());
        }
        const std::scoped_lock lock(mailbox->mutex);
        if (Job* job = mailbox->job) {
            const auto deliver = [job, answer, problem, stop] {
                job->running_ = false;
                if (!stop.stop_requested()) {
                    answer ? answer() : emit job->failed(problem);
                }
                job->launch();
            };
            QMetaObject::invokeMethod(job, deliver, Qt::QueuedConnection);
        }
    });
}

} // namespace kestrel
