#include "core/engine/ranks.h"

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

namespace kestrel {

namespace {

using namespace std::chrono_literals;

/// MPI counts with an int.
template <class T, class Send>
void inPieces(std::span<T> items, const Send& send) {
    constexpr std::size_t largest = std::size_t{1} << 27U;
    for (std::size_t first = 0; first < items.size(); first += largest) {
        send(&items[first], static_cast<int>(std::min(largest, items.size() - first)));
    }
}

class MpiRanks : public Ranks {
public:
    MpiRanks() {
        int provided = 0;
        MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
        MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
        MPI_Comm_size(MPI_COMM_WORLD, &size_);
        MPI_Comm machine = MPI_COMM_NULL;
        MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
        MPI_Comm_size(machine, &neighbours_);
        MPI_Comm_free(&machine);
    }
    MpiRanks(const MpiRanks&) = delete;
    MpiRanks& operator=(const MpiRanks&) = delete;
    ~MpiRanks() override { MPI_Finalize(); }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int neighbours() const override { return neighbours_; }

    std::span<const std::uint64_t> gather(std::span<const std::uint64_t> words,
                                          const std::function<void()>& poll) override {
        gathered_.resize(words.size() * size_);
        std::ranges::copy(words, &gathered_[words.size() * rank_]);
        MPI_Iallgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, gathered_.data(), static_cast<int>(words.size()),
                       MPI_UINT64_T, MPI_COMM_WORLD, &request_);
        const auto start = std::chrono::steady_clock::now();
        while (!finished()) {
            poll();
            if (std::chrono::steady_clock::now() - start < 20ms) {
                std::this_thread::yield();
            } else {
                std::this_thread::sleep_for(100us);
            }
        }
        return gathered_;
    }

    void broadcast(std::span<char> bytes, int from) override {
        inPieces(bytes, [&](char* piece, int count) { MPI_Bcast(piece, count, MPI_BYTE, from, MPI_COMM_WORLD); });
    }

    void merge(std::span<double> numbers) override {
        inPieces(numbers, [](double* piece, int count) {
            MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
        });
    }

    void abort(int status) override { MPI_Abort(MPI_COMM_WORLD, status); }

private:
    bool finished() {
        int done = 0;
        MPI_Test(&request_, &done, MPI_STATUS_IGNORE);
        return done != 0;
    }

    int rank_ = 0;
    int size_ = 1;
    int neighbours_ = 1;
    // A gather that is given up stays pending, so these must outlive the call.
    MPI_Request request_ = MPI_REQUEST_NULL;
    std::vector<std::uint64_t> gathered_;
};

} // namespace

extern "C" Ranks* kestrelJoinRanks() {
    return new MpiRanks;
}

} // namespace kestrel
