#include "core/engine/lockstep.h"

#include "core/io/error.h"
#include "core/io/file.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel {

enum class Lockstep::Purpose : std::uint8_t {
    // Rank 0's orders, which the others await.
    Create,
    Load,
    Change,
    Step,
    Finish,
    Await,

    Evaluate,
    BadInput,
    Fail,
};

struct Lockstep::Token {
    Purpose purpose = Purpose::Await;
    /// Of what follows the meeting.
    std::uint64_t size = 0;
    /// Of an evaluation, and the same on all ranks.
    std::uint64_t fingerprint = 0;
};

namespace {

std::string describe(const StudyInfo& study, const Settings& settings, std::uint64_t seed) {
    return formatProject({&study, seed, settings, {}});
}

template <class T>
std::uint32_t checksumOf(std::span<const T> values, std::uint32_t previous = 0) {
    return checksum({reinterpret_cast<const char*>(values.data()), values.size_bytes()}, previous);
}

std::string hostName() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

} // namespace

/// Rank 0's study, which announces whatever changes it.
class Lockstep::LedStudy : public Study {
public:
    LedStudy(Lockstep& lockstep, const StudyInfo& info, Settings settings, std::uint64_t seed, const Context& context)
        : lockstep_(lockstep), info_(info), settings_(std::move(settings)), seed_(seed) {
        announce(Purpose::Create, describe(info_, settings_, seed_), context);
        const ClusterScope scope(&lockstep_);
        study_ = info_.create(settings_, seed_, context);
    }

    StepResult step(std::int64_t index, const Settings& settings, const Context& context) override {
        if (settings != settings_) {
            settings_ = settings;
            announce(Purpose::Change, describe(info_, settings_, seed_), context);
        }
        ArchiveWriter out;
        out.put(index);
        announce(Purpose::Step, std::move(out).take(), context);
        ++lockstep_.steps_;
        const ClusterScope scope(&lockstep_);
        return study_->step(index, settings, context);
    }

    void loadCheckpoint(ArchiveReader& in) override {
        study_->loadCheckpoint(in);
        ArchiveWriter out;
        study_->saveCheckpoint(out);
        announce(Purpose::Load, std::move(out).take(), {});
    }

    void saveCheckpoint(ArchiveWriter& out) const override { study_->saveCheckpoint(out); }
    void saveModel(ArchiveWriter& out) const override { study_->saveModel(out); }

private:
    void announce(Purpose purpose, std::string details, const Context& context) {
        lockstep_.order(purpose, details, context);
    }

    Lockstep& lockstep_;
    const StudyInfo& info_;
    Settings settings_;
    std::uint64_t seed_;
    std::unique_ptr<Study> study_;
};

Lockstep::Lockstep(int threads, std::function<bool()> interrupted)
    : ranks_(joinRanks()), interrupted_(std::move(interrupted)) {
    threads = claimCores(threads, ranks_->neighbours());
    setThreadBudget(threads);
    const auto counts = ranks_->gather(std::array{static_cast<std::uint64_t>(threads)}, [] {});
    size_ = counts.size();
    for (std::uint64_t seat = 0; seat < std::ranges::max(counts); ++seat) {
        for (const auto [rank, count] : std::views::enumerate(counts)) {
            if (seat < count) {
                seats_.push_back(static_cast<int>(rank));
            }
        }
    }
}

std::vector<const StudyInfo*> Lockstep::lead(Studies studies) {
    std::vector<const StudyInfo*> led;
    for (const StudyInfo* study : studies) {
        ledStudies_.emplace_back(*study).create = [this, study](const Settings& settings, std::uint64_t seed,
                                                                const Context& context) {
            return std::make_unique<LedStudy>(*this, *study, settings, seed, context);
        };
        led.push_back(&ledStudies_.back());
    }
    return led;
}

void Lockstep::finish() {
    std::string nothing;
    order(Purpose::Finish, nothing, {});
}

Lockstep::Token Lockstep::meet(Token token, const Context& context) {
    if (broken_) {
        throw std::runtime_error("the ranks cannot go on after an error");
    }
    broken_ = true;
    const std::array<std::uint64_t, 4> own{std::to_underlying(token.purpose), token.size, token.fingerprint,
                                           interrupted_() ? 1U : 0U};
    const auto words = ranks_->gather(own, [&] { context.throwIfStopped(); });
    std::vector<Token> tokens;
    bool interrupted = false;
    for (const auto theirs : words | std::views::chunk(own.size())) {
        tokens.push_back({static_cast<Purpose>(theirs[0]), theirs[1], theirs[2]});
        interrupted = interrupted || theirs[3] != 0;
    }

    const auto failed =
        std::ranges::find_if(tokens, [](const Token& other) { return other.purpose >= Purpose::BadInput; });
    if (failed != tokens.end()) {
        const auto rank = static_cast<int>(failed - tokens.begin());
        std::string message = rank == ranks_->rank() ? failure_ : std::string(failed->size, ' ');
        ranks_->broadcast(message, rank);
        if (failed->purpose == Purpose::BadInput) {
            throw InputError(message);
        }
        throw std::runtime_error(message);
    }
    const Token leader = tokens.front();
    for (const auto [rank, other] : tokens | std::views::enumerate | std::views::drop(1)) {
        const bool agrees = leader.purpose == Purpose::Evaluate
                                ? other.purpose == leader.purpose && other.size == leader.size &&
                                      other.fingerprint == leader.fingerprint
                                : other.purpose == Purpose::Await;
        if (!agrees) {
            throw std::runtime_error(std::format("rank {} computes other numbers than rank 0; give every machine the "
                                                 "same build of Kestrel, the same data and the same kind of processor",
                                                 rank));
        }
    }
    if (interrupted && leader.purpose == Purpose::Step) {
        throw Cancelled();
    }
    broken_ = false;
    return leader;
}

Lockstep::Purpose Lockstep::order(Purpose purpose, std::string& details, const Context& context) {
    const Token token = meet({purpose, details.size()}, context);
    details.resize(token.size);
    ranks_->broadcast(details, 0);
    return token.purpose;
}

void Lockstep::follow(Studies studies) {
    try {
        obey(studies);
    } catch (const std::exception& error) {
        fail(error);
    }
}

void Lockstep::obey(Studies studies) {
    const ClusterScope scope(this);
    const std::filesystem::path origin = "the orders of rank 0";
    std::optional<Project> project;
    std::unique_ptr<Study> study;
    for (std::string details;;) {
        const Purpose purpose = order(Purpose::Await, details, {});
        if (purpose == Purpose::Finish) {
            return;
        }
        if (purpose == Purpose::Create || purpose == Purpose::Change) {
            project = parseProject(details, origin, studies);
        }
        ArchiveReader in(details, origin);
        if (purpose == Purpose::Create) {
            study = project->study->create(project->settings, project->seed, {});
            // Work that a study puts off until its first use is done now, beside rank 0 and not after it.
            ArchiveWriter first;
            study->saveModel(first);
        } else if (purpose == Purpose::Load) {
            study->loadCheckpoint(in);
        } else if (purpose == Purpose::Step) {
            study->step(in.get<std::int64_t>(), project->settings, {});
        }
    }
}

void Lockstep::fail(const std::exception& error) {
    failure_ = std::format("on rank {} ({}): {}", ranks_->rank(), hostName(), error.what());
    const bool badInput = dynamic_cast<const InputError*>(&error) != nullptr;
    try {
        meet({badInput ? Purpose::BadInput : Purpose::Fail, failure_.size()}, {});
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): rank 0 has now thrown the same, and reports it.
    }
    // Leaving would make the launcher kill rank 0 before it has done so.
    for (;;) {
        pause();
    }
}

std::vector<double> Lockstep::evaluate(const Evaluation& evaluation, const BlockFunction& function,
                                       const Context& context) {
    const auto& [phase, count, blockSize, width] = evaluation;
    std::vector<std::size_t> firsts;
    for (std::size_t block = 0; block * blockSize < count; ++block) {
        if (seats_[block % seats_.size()] == ranks_->rank()) {
            firsts.push_back(block * blockSize);
        }
    }
    // Now and then all ranks take the first block, which shows whether their studies are truly the same.
    const bool comparing = std::has_single_bit(++evaluations_) && count > 0;
    const bool extra = comparing && ranks_->rank() != seats_.front();
    if (extra) {
        firsts.push_back(0);
    }

    std::vector<double> results(count * width);
    const auto rowsFrom = [&](std::size_t first) {
        return std::span(results).subspan(first * width, std::min(blockSize, count - first) * width);
    };
    const auto work = [&](std::size_t index, std::size_t /*last*/, std::span<double> /*none*/) {
        function(firsts[index], std::min(count, firsts[index] + blockSize), rowsFrom(firsts[index]));
    };
    evaluateInBlocks({phase, firsts.size(), 1, 0}, work, context);

    std::uint32_t fingerprint = checksumOf<std::size_t>(std::array{count, blockSize, width});
    if (comparing) {
        fingerprint = checksumOf<double>(rowsFrom(0), fingerprint);
    }
    if (extra) {
        std::ranges::fill(rowsFrom(0), 0.0);
    }
    meet({Purpose::Evaluate, results.size(), fingerprint}, context);
    ranks_->merge(results);
    return results;
}

} // namespace kestrel
