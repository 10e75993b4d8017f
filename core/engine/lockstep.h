#pragma once

#include "core/engine/cluster.h"
#include "core/engine/project.h"
#include "core/engine/ranks.h"

#include <list>

namespace kestrel {

/// Keeps a copy of one study on every rank of a job, and all copies at the same step. Rank 0 trains as it would alone,
/// and the others follow. No rank recovers from an exception: it reaches rank 0, which saves what it can and aborts.
class Lockstep {
public:
    /// Joins the launcher's other ranks and sets the thread budget; `threads` of 0 shares each machine's cores.
    /// Once `interrupted` holds on any rank, the next step throws Cancelled on rank 0.
    Lockstep(int threads, std::function<bool()> interrupted);
    Lockstep(const Lockstep&) = delete;
    Lockstep& operator=(const Lockstep&) = delete;

    /// For rank 0: the same studies, made so that the other ranks repeat all that is asked of them.
    std::vector<const StudyInfo*> lead(Studies studies);
    /// For rank 0: lets the others go.
    void finish();
    /// For rank 0: ends every rank at once, and the launcher with `status`.
    void abort(int status) { ranks_->abort(status); }
    /// Whether the ranks have only repeated each other's steps, in a study that does not call evaluateOnCluster.
    [[nodiscard]] bool wasted() const { return size_ > 1 && steps_ > 0 && evaluations_ == 0; }

    /// For the other ranks: returns when rank 0 finishes.
    void follow(Studies studies);

    /// What evaluateOnCluster does within a study that is led or followed.
    std::vector<double> evaluate(const Evaluation& evaluation, const BlockFunction& function, const Context& context);

private:
    class LedStudy;
    enum class Purpose : std::uint8_t;
    struct Token;

    /// Every exchange opens with this, so that all ranks learn of a failure or a disagreement at once. Returns rank
    /// 0's token.
    Token meet(Token token, const Context& context);
    /// Brings rank 0's order to all.
    Purpose order(Purpose purpose, std::string& details, const Context& context);
    void obey(Studies studies);
    [[noreturn]] void fail(const std::exception& error);

    std::unique_ptr<Ranks> ranks_;
    std::function<bool()> interrupted_;
    std::size_t size_ = 1;
    /// A rank for each thread of the job. Blocks are dealt to these in turn.
    std::vector<int> seats_;
    std::list<StudyInfo> ledStudies_;
    std::int64_t steps_ = 0;
    std::uint64_t evaluations_ = 0;
    /// Set when rank 0 knows that the job cannot go on.
    bool broken_ = false;
    /// What went wrong on this rank, for rank 0 to report.
    std::string failure_;
};

/// While it lives, evaluateOnCluster on this thread goes through `lockstep`, or stays in this process if that is null.
class ClusterScope {
public:
    explicit ClusterScope(Lockstep* lockstep);
    ClusterScope(const ClusterScope&) = delete;
    ClusterScope& operator=(const ClusterScope&) = delete;
    ~ClusterScope();

private:
    Lockstep* outer_;
};

} // namespace kestrel
