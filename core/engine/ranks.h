#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

namespace kestrel {

/// The processes of one job. A call that involves them all must be made by all, in the same order, and by one thread
/// at a time. A fault in the network ends the job.
class Ranks {
public:
    /// Waits for the others to do likewise.
    virtual ~Ranks() = default;

    [[nodiscard]] virtual int rank() const = 0;
    /// How many ranks run on this machine.
    [[nodiscard]] virtual int neighbours() const = 0;

    /// Everyone's `words`, of one length, by rank. It calls `poll` while it waits, and does not keep a core busy for
    /// long. If `poll` throws, only `abort` may follow.
    virtual std::span<const std::uint64_t> gather(std::span<const std::uint64_t> words,
                                                  const std::function<void()>& poll) = 0;
    /// Copies the bytes of rank `from` over the others'.
    virtual void broadcast(std::span<char> bytes, int from) = 0;
    /// Gives everyone each number, bit for bit, of the one rank that does not hold +0 there.
    virtual void merge(std::span<double> numbers) = 0;
    /// Ends all ranks, and the launcher with `status`.
    virtual void abort(int status) = 0;
};

/// This process's rank, if a launcher such as `mpirun` started it. Does not touch MPI.
std::optional<int> launcherRank();

/// Loads and starts MPI, which takes too long to do in every process. Once, and only under a launcher.
std::unique_ptr<Ranks> joinRanks();

/// This rank's share of the cores that the launcher may use, unless `threads` is above 0. Frees the process from a
/// binding to fewer cores than that, so it must come before any threads start.
int claimCores(int threads, int neighbours);

} // namespace kestrel
