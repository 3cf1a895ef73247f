/* Runs the jobs of a step on the peer's workers, or on the calling thread alone. */
#ifndef RETICK_JOLT_JOBS_HPP
#define RETICK_JOLT_JOBS_HPP

#include "prelude.hpp"

#include "retick/workers.h"

namespace retick::jolt {

/// Jolt makes all of a step's jobs and then waits for them, and they run only in that wait.
class Jobs final : public JPH::JobSystem {
  public:
    using Pause = void (*)(void *context);

    Jobs();
    /// Readies the next step, for up to `count` of the workers. `before_solving` is called on the calling thread, with
    /// no job running, once all contacts are found and before any is solved. A step with no awake body leaves it out.
    void prepare(const rtk_workers &workers, uint32_t count, Pause before_solving, void *context);
    /// How many jobs the step has made so far.
    uint32_t made() const { return made_; }

    int GetMaxConcurrency() const override { return static_cast<int>(count_); }
    JobHandle CreateJob(const char *name, JPH::ColorArg color, const JobFunction &work, JPH::uint32 awaited) override;
    Barrier *CreateBarrier() override { return &barrier_; }
    void DestroyBarrier(Barrier * /*barrier*/) override {}
    void WaitForJobs(Barrier *barrier) override;

  private:
    /// The most that Jolt makes use of.
    static constexpr uint32_t most_workers = 32;

    struct QueuedJob : Job {
        using Job::Job;
        QueuedJob *next = nullptr;
    };
    /// The wait is for every job, so none is tracked.
    struct WholeStep final : Barrier {
        void AddJob(const JobHandle & /*job*/) override {}
        void AddJobs(const JobHandle * /*jobs*/, JPH::uint /*count*/) override {}
        void OnJobFinished(Job * /*job*/) override {}
    };

    void QueueJob(Job *job) override { QueueJobs(&job, 1); }
    void QueueJobs(Job **jobs, JPH::uint count) override;
    void FreeJob(Job *job) override;

    template <typename Work> auto locked(const Work &work);
    void run_ready_jobs();
    void work();
    QueuedJob *take();

    const rtk_workers *workers_ = nullptr;
    uint32_t count_ = 1;
    Pause before_solving_ = nullptr;
    void *context_ = nullptr;
    JPH::FixedSizeFreeList<QueuedJob> pool_;
    JPH::StaticArray<JobHandle, most_workers> solving_; ///< Held back for `before_solving_`.
    WholeStep barrier_;

    std::mutex mutex_; ///< Over changes to all that follows.
    std::atomic<QueuedJob *> first_{nullptr};
    QueuedJob *last_ = nullptr;
    uint32_t made_ = 0, running_ = 0;
    std::atomic<bool> round_over_{false};
};

/// Jolt's jobs use scratch memory one at a time, in an order that only its own counters give. ThreadSanitizer can't see
/// those in a library that was built without it, so this shows it the order. A step makes a few dozen calls.
class SharedScratch final : public JPH::TempAllocator {
  public:
    explicit SharedScratch(JPH::TempAllocator &scratch) : scratch_(scratch) {}

    void *Allocate(JPH::uint size) override {
        const std::lock_guard<std::mutex> lock(mutex_);
        return scratch_.Allocate(size);
    }
    void Free(void *block, JPH::uint size) override {
        const std::lock_guard<std::mutex> lock(mutex_);
        scratch_.Free(block, size);
    }

  private:
    JPH::TempAllocator &scratch_;
    std::mutex mutex_;
};

} // namespace retick::jolt

#endif
