#include "core/engine/parallel.h"

#include <opencv2/core/utility.hpp>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <future>
#include <mutex>
#include <optional>

namespace kestrel {

namespace {

/// TBB counts the cores as the program loads, when a launcher may have bound it to one. More threads need an arena.
std::optional<tbb::task_arena> widerArena;

} // namespace

void setThreadBudget(int threads) {
    static std::optional<tbb::global_control> limit;
    widerArena.reset();
    limit.reset();
    if (threads > 0) {
        limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
    if (threads > tbb::info::default_concurrency()) {
        widerArena.emplace(threads);
    }
    cv::setNumThreads(0);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
#ifdef __SANITIZE_THREAD__
    // The sanitizer cannot see into TBB, and would take each of its hand-overs for a race.
    const auto everyOther = [&](std::size_t first) {
        for (std::size_t index = first; index < count; index += 2) {
            work(index);
        }
    };
    auto odd = std::async(count > 1 ? std::launch::async : std::launch::deferred, everyOther, 1);
    everyOther(0);
    odd.get();
#else
    const auto loop = [&] { tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner()); };
    widerArena ? widerArena->execute(loop) : loop();
#endif
}

std::vector<double> evaluateInBlocks(const Evaluation& evaluation, const BlockFunction& function,
                                     const Context& context) {
    const auto& [phase, count, blockSize, width] = evaluation;
    std::vector<double> results(count * width);
    std::mutex reporting;
    Progress progress{phase, 0, static_cast<std::int64_t>(count)};
    parallelFor((count + blockSize - 1) / blockSize, [&](std::size_t block) {
        context.throwIfStopped();
        const std::size_t first = block * blockSize;
        const std::size_t last = std::min(count, first + blockSize);
        function(first, last, std::span(results).subspan(first * width, (last - first) * width));
        const std::scoped_lock lock(reporting);
        progress.done += static_cast<std::int64_t>(last - first);
        context.report(progress);
    });
    return results;
}

} // namespace kestrel
