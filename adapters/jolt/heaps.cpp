/* Shares the solving of large islands among the workers by place.
 *
 * Jolt splits such an island into groups of contacts that share no body, and solves one group after another. Its jobs
 * take 16 contacts of a group at a time, as they come, so every body and contact moves from core to core in each
 * iteration. Between cores that share no cache, that costs more than a second core gives. Here each worker keeps to
 * one slab of the island. The groups, their order and the functions that solve them are Jolt's, so the bits are too.
 *
 * This reads Jolt's private members. Where the build can't, Jolt's jobs solve these islands as they do the others. */
#include "world.hpp"

#if defined(RETICK_JOLT_INTERNALS) && JPH_VERSION_MINOR == 5

#include <Jolt/Physics/Constraints/CalculateSolverSteps.h>

namespace retick::jolt {
namespace {

using Splitter = JPH::LargeIslandSplitter;

/// A slab has at least so many contacts and joints.
constexpr uint32_t items_a_slab = 256;
/// About 0.1 ms. A longer wait means that the other thread has lost its core.
constexpr int looks_before_leaving = 100000;

/// Jolt's state in the middle of a step.
struct Solver {
    explicit Solver(JPH::PhysicsSystem &of)
        : system(of), contacts(of.mContactManager), splitter(of.mLargeIslandSplitter),
          context(*contacts.mUpdateContext) {}

    JPH::PhysicsSystem &system;
    JPH::ContactConstraintManager &contacts;
    Splitter &splitter;
    JPH::PhysicsUpdateContext &context;
};

void split_island(const Solver &solver, uint32_t island) {
    const JPH::IslandBuilder &islands = solver.system.mIslandBuilder;
    uint32_t *first = nullptr, *end = nullptr;
    islands.GetConstraintsInIsland(island, first, end);
    JPH::ConstraintManager::sSortConstraints(solver.context.mActiveConstraints, first, end);
    islands.GetContactsInIsland(island, first, end);
    solver.contacts.SortContacts(first, end);
    JPH::CalculateSolverSteps steps(solver.system.GetPhysicsSettings());
    solver.splitter.SplitIsland(island, islands, solver.system.mBodyManager, solver.contacts,
                                solver.context.mActiveConstraints, steps);
}

/// A range of Jolt's indices of contacts or of joints.
struct Items {
    uint32_t *first, *end;

    Items part(uint32_t index, uint32_t parts) const {
        return {first + (end - first) * index / parts, first + (end - first) * (index + 1) / parts};
    }
};

/// One island. A phase is one group in one iteration, and all slabs must end a phase before any begins the next.
class Heap {
  public:
    Heap(const Solver &solver, Splitter::Splits &splits)
        : solver_(solver), splits_(splits), groups_(splits.mNumSplits + 1) {}

    uint32_t size() const {
        uint32_t count = 0;
        for (uint32_t i = 0; i < groups_; i++) count += group(i).GetNumItems();
        return count;
    }

    void solve_alone() {
        for (uint32_t iteration = 0; iteration < iterations(); iteration++)
            for (uint32_t index = 0; index < groups_; index++) solve(iteration, index, 0, 1);
        mark_solved();
    }

    void solve_in_slabs(const rtk_workers &workers, uint32_t slabs, std::vector<uint64_t> &scratch) {
        slabs_ = slabs;
        order_by_place(scratch);
        tasks_run(
            &workers, slabs, [](void *self, uint32_t worker) { static_cast<Heap *>(self)->work(worker); }, this);
        mark_solved();
    }

  private:
    /// In phases. Each has a line of the cache to itself, and the next one, which a processor may fetch with it.
    struct alignas(2 * JPH_CACHE_LINE_SIZE) Progress {
        std::atomic<uint32_t> begun{0}, ended{0};
    };

    uint32_t iterations() const { return static_cast<uint32_t>(splits_.mNumIterations); }
    /// The last holds what is left over. Its items may share bodies.
    const Splitter::Split &group(uint32_t index) const {
        return splits_.mSplits[index < splits_.mNumSplits ? index : Splitter::cNonParallelSplitIdx];
    }
    Items items(uint32_t first, uint32_t end) const {
        return {solver_.splitter.mContactAndConstraintIndices + first,
                solver_.splitter.mContactAndConstraintIndices + end};
    }
    Items contacts_of(uint32_t index) const {
        return items(group(index).mContactBufferBegin, group(index).mContactBufferEnd);
    }
    Items joints_of(uint32_t index) const {
        return items(group(index).mConstraintBufferBegin, group(index).mConstraintBufferEnd);
    }

    /// Its first body is a dynamic one.
    JPH::Vec3 place_of(uint32_t contact) const {
        return JPH::Vec3(solver_.contacts.mConstraints[contact].mBody1->GetCenterOfMassPosition());
    }

    /// Parts each group's contacts into slabs, across the island's longest side.
    void order_by_place(std::vector<uint64_t> &keys) const {
        JPH::AABox bounds;
        std::for_each(contacts_of(0).first, contacts_of(0).end,
                      [&](uint32_t contact) { bounds.Encapsulate(place_of(contact)); });
        const auto axis = static_cast<JPH::uint>(bounds.GetSize().GetHighestComponentIndex());
        for (uint32_t i = 0; i < splits_.mNumSplits; i++) {
            const Items all = contacts_of(i);
            keys.clear();
            // The bits of a number that isn't negative are in its order.
            for (const uint32_t *contact = all.first; contact != all.end; contact++)
                keys.push_back(
                    uint64_t{JPH::BitCast<uint32_t>(std::max(0.0F, place_of(*contact)[axis] - bounds.mMin[axis]))}
                        << 32U |
                    *contact);
            for (uint32_t slab = 0; slab + 1 < slabs_; slab++) {
                const Items part = all.part(slab, slabs_);
                std::nth_element(keys.begin() + (part.first - all.first), keys.begin() + (part.end - all.first),
                                 keys.end());
            }
            std::transform(keys.begin(), keys.end(), all.first,
                           [](uint64_t key) { return static_cast<uint32_t>(key); });
        }
    }

    /// Those on the slab's edge may be in another core's cache. Asked for together, they come together.
    [[gnu::always_inline]] void fetch_velocities(Items contacts) const {
        for (const uint32_t *index = contacts.first; index != contacts.end; index++) {
            const auto &contact = solver_.contacts.mConstraints[*index];
            for (const JPH::Body *body : {contact.mBody1, contact.mBody2})
                if (body->IsDynamic()) __builtin_prefetch(body->GetMotionPropertiesUnchecked(), 1);
        }
    }

    /// The first iteration is the warm start.
    void solve(uint32_t iteration, uint32_t index, uint32_t slab, uint32_t slabs) const {
        if (index == splits_.mNumSplits) {
            if (slab > 0) return;
            slabs = 1;
        }
        const Items joints = joints_of(index).part(slab, slabs), contacts = contacts_of(index).part(slab, slabs);
        const JPH::PhysicsUpdateContext &context = solver_.context;
        if (slabs > 1) fetch_velocities(contacts);
        if (iteration == 0) {
            JPH::DummyCalculateSolverSteps unused;
            JPH::ConstraintManager::sWarmStartVelocityConstraints(context.mActiveConstraints, joints.first, joints.end,
                                                                  context.mWarmStartImpulseRatio, unused);
            solver_.contacts.WarmStartVelocityConstraints(contacts.first, contacts.end, context.mWarmStartImpulseRatio,
                                                          unused);
            return;
        }
        JPH::ConstraintManager::sSolveVelocityConstraints(context.mActiveConstraints, joints.first, joints.end,
                                                          context.mStepDeltaTime);
        solver_.contacts.SolveVelocityConstraints(contacts.first, contacts.end);
        if (iteration + 1 == iterations()) solver_.contacts.StoreAppliedImpulses(contacts.first, contacts.end);
    }

    /// A worker does its own slab, and then any that no other has begun. One that is kept waiting leaves the rest to
    /// the one that it waits for.
    void work(uint32_t worker) {
        for (uint32_t phase = 0; phase < iterations() * groups_; phase++) {
            for (uint32_t i = 0; i < slabs_; i++) {
                const uint32_t slab = (worker + i) % slabs_;
                Progress &progress = progress_[slab];
                if (uint32_t begun = phase;
                    progress.begun != phase || !progress.begun.compare_exchange_strong(begun, phase + 1))
                    continue;
                solve(phase / groups_, phase % groups_, slab, slabs_);
                progress.ended.store(phase + 1, std::memory_order_release);
            }
            int looks = 0;
            for (uint32_t slab = 0; slab < slabs_; slab++)
                while (progress_[slab].ended <= phase)
                    if (++looks == looks_before_leaving) return;
        }
    }

    void mark_solved() {
        splits_.mStatus = static_cast<uint64_t>(splits_.mNumIterations) << Splitter::Splits::StatusIterationShift;
    }

    const Solver &solver_;
    Splitter::Splits &splits_;
    uint32_t groups_, slabs_ = 1;
    Progress progress_[JPH::PhysicsUpdateContext::cMaxConcurrency];
};

} // namespace

void solve_heaps(World &world) {
    const auto workers = static_cast<uint32_t>(world.own->jobs.GetMaxConcurrency());
    const Solver solver(world.system());
    // Jolt lists the largest islands first.
    const uint32_t count = solver.splitter.mNumSplitIslands;
    if (workers == 1 || count == 0) return;
    share(world, count, 1, [&](uint32_t island) { split_island(solver, island); });
    solver.context.mSteps[0].mSolveVelocityConstraintsNextIsland = count;

    // An island that is no more than one worker's share of them all stays whole.
    const auto heap_at = [&](uint32_t index) { return Heap(solver, solver.splitter.mSplitIslands[index]); };
    const auto slabs_for = [&](const Heap &heap) {
        if (heap.size() * workers <= solver.splitter.mContactAndConstraintsSize) return 1U;
        return std::clamp(heap.size() / tasks_grain(&world.workers, items_a_slab), 1U, workers);
    };
    share(world, count, 1, [&](uint32_t index) {
        if (Heap heap = heap_at(index); slabs_for(heap) == 1) heap.solve_alone();
    });
    for (uint32_t index = 0; index < count; index++)
        if (Heap heap = heap_at(index); slabs_for(heap) > 1)
            heap.solve_in_slabs(world.workers, slabs_for(heap), world.own->places);
}

} // namespace retick::jolt

#else

void retick::jolt::solve_heaps(World & /*world*/) {}

#endif
