/* The job system for one thread, which the npm build leaves out. A job runs as soon as it waits for no other. The
 * module's thread pool would also do without threads, but it would run the jobs in another order than a server's. */
#include "prelude.hpp"

namespace JPH {

using Jobs = JobSystemSingleThreaded;

void Jobs::Init(uint most_jobs) { mJobs.Init(most_jobs, most_jobs); }

JobHandle Jobs::CreateJob(const char *name, ColorArg color, const JobFunction &work, uint32 awaited) {
    JobHandle job(&mJobs.Get(mJobs.ConstructObject(name, color, this, work, awaited)));
    if (awaited == 0) job.GetPtr()->Execute();
    return job;
}

void Jobs::QueueJob(Job *job) { job->Execute(); }

void Jobs::QueueJobs(Job **jobs, uint count) {
    for (uint i = 0; i < count; i++) jobs[i]->Execute();
}

void Jobs::FreeJob(Job *job) { mJobs.DestructObject(job); }

/* By the time that anything waits, every job has run. */
JobSystem::Barrier *Jobs::CreateBarrier() { return &mDummyBarrier; }
void Jobs::DestroyBarrier(Barrier * /*barrier*/) {}
void Jobs::WaitForJobs(Barrier * /*barrier*/) {}

} // namespace JPH
