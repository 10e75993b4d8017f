#pragma once

#include <QScopeGuard>
#include <sys/resource.h>

#include <csignal>

namespace kestrel::test {

/// No file can grow past `bytes` while the result lives, as on a disk that is full.
inline auto fillDisk(rlim_t bytes) {
    std::signal(SIGXFSZ, SIG_IGN);
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit full{bytes, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &full);
    return qScopeGuard([before] { setrlimit(RLIMIT_FSIZE, &before); });
}

} // namespace kestrel::test
