#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <stop_token>
#include <string>

namespace kestrel {

/// Thrown by long work that was asked to stop.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

struct Progress {
    std::string phase;
    std::int64_t done = 0;
    /// 0 if unknown.
    std::int64_t total = 0;
};

/// What long, blocking work knows of its caller.
struct Context {
    std::stop_token stop{};
    /// Called from any thread, one call at a time.
    std::function<void(const Progress&)> report = [](const Progress&) {};

    void throwIfStopped() const {
        if (stop.stop_requested()) {
            throw Cancelled();
        }
    }
};

} // namespace kestrel
