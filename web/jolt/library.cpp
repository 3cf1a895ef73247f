/* Starts Jolt's npm build, and makes and steps its systems. It takes the place of adapters/jolt/library.cpp. */
#include "library.hpp"

#include "bound.hpp"

#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/PhysicsUpdateContext.h>

namespace retick::jolt {
namespace {

using Step = JPH::PhysicsUpdateContext::Step;

// As the module's code has them. tests/web/backend/test_layout.cpp compares more, with its getters.
static_assert(sizeof(Step) == 5932 && offsetof(JPH::PhysicsSystem, mPreviousStepDeltaTime) == 672 &&
                  offsetof(JPH::Body, mMotionType) == 110,
              "Jolt's headers or libc++ lay classes out otherwise than jolt-physics 1.0.0; use Jolt 5.5.0's headers");

/// Where the module keeps CollisionDispatch::sCastShape, which no binding gives. prepare.py pins the module.
constexpr uintptr_t cast_functions_address = 80880;

/// The binding drops the result of a step, which is its context's `mErrors`. The context is found through the first
/// block of scratch memory, which holds the Step, and is the last to be freed.
class WatchedScratch final : public JPH::TempAllocator {
  public:
    explicit WatchedScratch(JPH::TempAllocator &scratch) : scratch_(scratch) {}

    void *Allocate(JPH::uint size) override {
        void *block = scratch_.Allocate(size);
        if (step_ == nullptr && size == sizeof(Step)) step_ = static_cast<const Step *>(block);
        return block;
    }
    void Free(void *block, JPH::uint size) override {
        if (block != nullptr && block == step_) lost_contacts_ = step_->mContext->mErrors != 0;
        scratch_.Free(block, size);
    }
    bool lost_contacts() const { return lost_contacts_; }

  private:
    JPH::TempAllocator &scratch_;
    const Step *step_ = nullptr;
    bool lost_contacts_ = false;
};

} // namespace

/// The module is that of jolt-physics 1.0.0, which prepare.py has checked, so only the headers can differ.
bool library_matches() { return JPH_VERSION_MAJOR == 5 && JPH_VERSION_MINOR == 5 && JPH_VERSION_PATCH == 0; }

void register_library() {
    static bool registered = false;
    if (std::exchange(registered, true)) return;
    copy_vtables();
    JPH::Body::sFixedToWorld.mShape = new JPH::SphereShape(FLT_EPSILON);
}

void SystemDeleter::operator()(JPH::PhysicsSystem *system) const { bound::PhysicsSystem___destroy___0(system); }

OwnSystem make_system(uint32_t max_bodies, uint32_t max_contacts, const Trees &trees) {
    bound::Settings *settings = bound::JoltSettings_JoltSettings_0();
    bound::JoltSettings_set_mMaxBodies_1(settings, max_bodies);
    bound::JoltSettings_set_mMaxBodyPairs_1(settings, max_contacts);
    bound::JoltSettings_set_mMaxContactConstraints_1(settings, max_contacts);
    bound::JoltSettings_set_mBroadPhaseLayerInterface_1(settings, &trees);
    bound::JoltSettings_set_mObjectVsBroadPhaseLayerFilter_1(settings, &trees);
    bound::JoltSettings_set_mObjectLayerPairFilter_1(settings, &trees);
    bound::Interface *maker = bound::JoltInterface_JoltInterface_1(settings);
    bound::JoltSettings___destroy___0(settings);

    // The maker deletes whatever it still points to. The types that it registered stay in the dispatch tables.
    OwnSystem system(std::exchange(maker->system, nullptr));
    std::fill(std::begin(maker->filters), std::end(maker->filters), nullptr);
    bound::JoltInterface___destroy___0(maker);
    auto &casts = JPH::CollisionDispatch::sCastShape;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is in another module.
    std::memcpy(casts, reinterpret_cast<const void *>(cast_functions_address), sizeof casts);
    return system;
}

bool update_system(JPH::PhysicsSystem &system, float dt, JPH::TempAllocator &scratch, JPH::JobSystem &jobs) {
    WatchedScratch watched(scratch);
    bound::Interface stepper = {&watched, &jobs, {}, &system};
    bound::JoltInterface_Step_2(&stepper, dt, 1);
    return !watched.lost_contacts();
}

} // namespace retick::jolt
