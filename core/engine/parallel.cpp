#include "core/engine/parallel.h"

#include <opencv2/core/utility.hpp>
#include <tbb/global_control.h>
#include <tbb/parallel_for.h>

#include <mutex>
#include <optional>

namespace kestrel {

void setThreadBudget(int threads) {
    static std::optional<tbb::global_control> limit;
    limit.reset();
    if (threads > 0) {
        limit.emplace(tbb::global_control::max_allowed_parallelism, threads);
    }
    cv::setNumThreads(0);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)>& work) {
    tbb::parallel_for(std::size_t{0}, count, work, tbb::simple_partitioner());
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
