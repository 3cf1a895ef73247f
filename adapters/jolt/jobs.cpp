/* Runs the jobs of a step on the peer's workers, or on the calling thread alone.
 *
 * The workers take jobs from one queue, in rounds. One that finds none for a few microseconds ends the round: each
 * returns after the job that it is in, and the next round asks for them all again. So any longer wait is in the game's
 * own task system, which knows how to sleep, and a worker that never starts is never waited for. */
#include "jobs.hpp"

#include "base/tasks.h"

namespace retick::jolt {
namespace {

/// At once. Jolt makes under ten for each worker.
constexpr uint32_t most_jobs = 1024, jobs_a_page = 64;
constexpr int looks_before_leaving = 20000;

} // namespace

Jobs::Jobs() { pool_.Init(most_jobs, jobs_a_page); }

void Jobs::prepare(const rtk_workers &workers, uint32_t count, Pause before_solving, void *context) {
    workers_ = &workers;
    count_ = std::min(count, most_workers);
    before_solving_ = before_solving;
    context_ = context;
    made_ = 0;
}

template <typename Work> auto Jobs::locked(const Work &work) {
    if (count_ == 1) return work();
    const std::lock_guard<std::mutex> lock(mutex_);
    return work();
}

JPH::JobHandle Jobs::CreateJob(const char *name, JPH::ColorArg color, const JobFunction &work, JPH::uint32 awaited) {
    const bool solves = std::strcmp(name, "SolveVelocityConstraints") == 0;
    if (solves) awaited++;
    JobHandle job(locked([&] {
        made_++;
        return &pool_.Get(pool_.ConstructObject(name, color, this, work, awaited));
    }));
    if (solves) solving_.push_back(job);
    if (awaited == 0) QueueJob(job.GetPtr());
    return job;
}

void Jobs::FreeJob(Job *job) {
    locked([&] { pool_.DestructObject(static_cast<QueuedJob *>(job)); });
}

void Jobs::QueueJobs(Job **jobs, JPH::uint count) {
    locked([&] {
        for (JPH::uint i = 0; i < count; i++) {
            auto *job = static_cast<QueuedJob *>(jobs[i]);
            job->AddRef();
            if (first_ == nullptr)
                first_.store(job, std::memory_order_relaxed);
            else
                last_->next = job;
            last_ = job;
        }
    });
}

/// Null when the round is over.
Jobs::QueuedJob *Jobs::take() {
    for (int looks = 0; !round_over_;) {
        QueuedJob *const taken = locked([&]() -> QueuedJob * {
            QueuedJob *const job = first_;
            if (job == nullptr && (running_ == 0 || looks == looks_before_leaving))
                round_over_.store(true, std::memory_order_relaxed);
            if (round_over_ || job == nullptr) return nullptr;
            first_.store(job->next, std::memory_order_relaxed);
            running_++;
            return job;
        });
        if (taken != nullptr) return taken;
        while (looks < looks_before_leaving && first_ == nullptr && !round_over_) looks++;
    }
    return nullptr;
}

void Jobs::work() {
    while (QueuedJob *job = take()) {
        job->Execute();
        locked([&] { running_--; });
        job->Release();
    }
}

/// Those that are ready, and all that become so.
void Jobs::run_ready_jobs() {
    while (first_ != nullptr) {
        round_over_ = false;
        tasks_run(
            workers_, count_, [](void *self, uint32_t /*worker*/) { static_cast<Jobs *>(self)->work(); }, this);
    }
}

void Jobs::WaitForJobs(Barrier * /*barrier*/) {
    run_ready_jobs();
    before_solving_(context_);
    JobHandle::sRemoveDependencies(solving_);
    solving_.clear();
    run_ready_jobs();
}

} // namespace retick::jolt
