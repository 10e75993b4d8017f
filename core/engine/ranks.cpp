#include "core/engine/ranks.h"

#include "core/io/module.h"
#include "core/io/text.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace kestrel {

std::optional<int> launcherRank() {
    const char* rank = std::getenv("PMIX_RANK");
    return rank != nullptr ? parseNumber<int>(rank) : std::nullopt;
}

std::unique_ptr<Ranks> joinRanks() {
    return std::unique_ptr<Ranks>(callModule<Ranks>("mpi", "kestrelJoinRanks"));
}

int claimCores(int threads, int neighbours) {
    cpu_set_t own{};
    cpu_set_t launchers{};
    sched_getaffinity(0, sizeof own, &own);
    sched_getaffinity(getppid(), sizeof launchers, &launchers);
    CPU_OR(&launchers, &launchers, &own);
    threads = threads > 0 ? threads : std::max(1, CPU_COUNT(&launchers) / neighbours);
    if (CPU_COUNT(&own) < threads) {
        sched_setaffinity(0, sizeof launchers, &launchers);
    }
    return threads;
}

} // namespace kestrel
