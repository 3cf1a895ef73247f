/* Retick's bodies inside an engine's own Jolt system, on several threads. */
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/StateRecorderImpl.h>
#include <Jolt/RegisterTypes.h>

#include "retick/jolt.hpp"
#include "rig.h"

namespace {

enum : JPH::ObjectLayer { SCENERY, MOVERS, DECOR };
enum : uint32_t { FIRST_BODY = 4, BODY_COUNT = 100, DECOR_LAYER = 9 };

class Layers final : public JPH::BroadPhaseLayerInterface,
                     public JPH::ObjectVsBroadPhaseLayerFilter,
                     public JPH::ObjectLayerPairFilter {
  public:
    JPH::uint GetNumBroadPhaseLayers() const override { return 2; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override {
        return JPH::BroadPhaseLayer(layer == SCENERY ? 0 : 1);
    }
    bool ShouldCollide(JPH::ObjectLayer /*a*/, JPH::BroadPhaseLayer /*b*/) const override { return true; }
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override { return a != DECOR && b != DECOR; }
};

struct Listener final : JPH::ContactListener {
    std::atomic<int> calls{0};
    void OnContactPersisted(const JPH::Body & /*a*/, const JPH::Body & /*b*/, const JPH::ContactManifold & /*manifold*/,
                            JPH::ContactSettings & /*settings*/) override {
        calls++;
    }
};

/// It has a floor of its own.
struct Engine {
    JPH::JobSystemThreadPool jobs;
    Layers layers;
    Listener listener;
    JPH::TempAllocatorImpl scratch{8U << 20U};
    JPH::PhysicsSystem system;
    rtk_jolt_adopt_def def{};

    explicit Engine(int threads) : jobs(JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, threads) {
        system.Init(256, 0, 1024, 1024, layers, layers, layers);
        system.SetContactListener(&listener);
        add_box({50, 0.5F, 50}, {0, -0.5F, 0}, JPH::EMotionType::Static);
        rtk_jolt_adopt_def_init(&def, sizeof def);
        def.system = &system;
        def.temp_allocator = &scratch;
        def.job_system = &jobs;
        def.first_body = FIRST_BODY;
        def.body_count = BODY_COUNT;
        def.object_layer = [](void *, rtk_body_type, rtk_body_role, uint32_t layer) -> uint32_t {
            return layer == DECOR_LAYER ? DECOR : MOVERS;
        };
    }

    JPH::Body &add_box(JPH::Vec3Arg half_size, JPH::RVec3Arg position, JPH::EMotionType motion) {
        JPH::Body *body =
            system.GetBodyInterface().CreateBody({new JPH::BoxShape(half_size), position, JPH::Quat::sIdentity(),
                                                  motion, motion == JPH::EMotionType::Static ? SCENERY : MOVERS});
        system.GetBodyInterface().AddBody(body->GetID(), JPH::EActivation::Activate);
        return *body;
    }
    JPH::Body &add_crate(float x, float y, float z) {
        return add_box(JPH::Vec3::sReplicate(0.25F), {x, y, z}, JPH::EMotionType::Dynamic);
    }

    rig *adopt() const {
        rtk_physics *physics = nullptr;
        assert_int_equal(rtk_jolt_adopt(&def, &physics, nullptr), RTK_OK);
        return rig_open_on(physics);
    }

    std::string whole_state() const {
        JPH::StateRecorderImpl recorder;
        system.SaveState(recorder);
        return recorder.GetData();
    }
};

void both_kinds_of_body_share_the_system(void ** /*state*/) {
    Engine engine(2);
    const JPH::Factory *factory = JPH::Factory::sInstance;
    rig *world = engine.adopt();
    rig_add_awake(world, cube(2, 0, 0.3F, 0));
    rig_body decor = cube(3, 2, 0.3F, 0), ghost = cube(4, 5, 0.25F, 0);
    decor.def.layer = DECOR_LAYER;
    ghost.def.type = RTK_BODY_KINEMATIC;
    ghost.def.role = RTK_ROLE_GHOST;
    rig_add_awake(world, decor);
    rig_add(world, ghost);
    const JPH::Body &crate = engine.add_crate(5, 1, 0);
    rig_run(world, 128);

    assert_true(world->bodies[2].awake && rig_touching(world, 2, RTK_NO_BODY, nullptr));
    assert_at_most(world->bodies[3].motion.position.y, -5);
    assert_false(crate.IsActive());
    assert_near(crate.GetPosition().GetY(), 0.25, 0.021);
    assert_at_least(engine.listener.calls.load(), 100);
    const rtk_body_query down = ray(9, 1, 0, 0, -2, 0);
    rtk_body_hit hit;
    assert_true(world->physics->cast(world->self, &down, &hit));
    assert_int_equal(hit.id, RTK_NO_BODY);

    rig_close(world);
    assert_int_equal(engine.system.GetNumBodies(), 2);
    assert_ptr_equal(engine.system.GetContactListener(), &engine.listener);
    assert_ptr_equal(JPH::Factory::sInstance, factory);
}

void the_range_of_ids_is_reserved(void ** /*state*/) {
    Engine engine(0);
    rtk_physics *physics = nullptr;
    rtk_error error;
    engine.def.first_body = 0;
    assert_int_equal(rtk_jolt_adopt(&engine.def, &physics, &error), RTK_INVALID);
    assert_non_null(strstr(error.message, "a body at index 0"));
    engine.def.first_body = 200;
    assert_int_equal(rtk_jolt_adopt(&engine.def, &physics, &error), RTK_INVALID);
    assert_non_null(strstr(error.message, "PhysicsSystem::Init"));

    engine.def.first_body = FIRST_BODY;
    rig *world = engine.adopt();
    rig_add(world, cube(7, 0, 0, 0));
    rig_remove(world, 7);
    for (int i = 0; i < 20; i++)
        assert_not_in_range(engine.add_crate(0, 0, 0).GetID().GetIndex(), FIRST_BODY, FIRST_BODY + BODY_COUNT - 1);
    assert_int_equal(rig_try(world, cube(BODY_COUNT, 0, 0, 0), &error), RTK_LIMIT);
    assert_non_null(strstr(error.message, "body_count"));
    rig_close(world);
}

/// The engine has a settling stack and a pendulum; Retick has a pile that a ball knocks over.
rig *populate(Engine &engine) {
    rig *world = engine.adopt();
    for (int i = 0; i < 3; i++) engine.add_crate(10, 0.3F + 0.6F * static_cast<float>(i), 10);
    JPH::PointConstraintSettings pivot;
    pivot.mPoint1 = pivot.mPoint2 = JPH::RVec3(-11, 5, 10);
    engine.system.AddConstraint(pivot.Create(JPH::Body::sFixedToWorld, engine.add_crate(-10, 5, 10)));
    for (rtk_body_id i = 0; i < 48; i++)
        rig_add(world, cube(2 + i, 0.51F * static_cast<float>(i & 3U), 0.25F + 0.5F * static_cast<float>(i >> 4U),
                            0.51F * static_cast<float>(i >> 2U & 3U)));
    rig_add(world, ball(60, -2, 0.7F, 0.6F));
    rig_launch(world, 60, 15, 0, 0);
    return world;
}

void the_engines_bodies_come_through_replays_untouched(void ** /*state*/) {
    Engine engine(3), straight(0);
    rig *world = populate(engine), *other = populate(straight);
    for (int round = 0; round < 8; round++) {
        rig_save *save = rig_record(world);
        rig_run(world, 10);
        const int calls = engine.listener.calls;
        world->physics->begin_replay(world->self, nullptr, 0);
        rig_restore(world, save);
        rig_run(world, 10);
        world->physics->end_replay(world->self);
        free(save);

        rig_run(other, 10);
        assert_int_equal(engine.listener.calls.load(), calls);
        assert_true(same_bodies(world->bodies, other->bodies));
        assert_true(engine.whole_state() == straight.whole_state());
    }
    assert_true(world->bodies[2].awake);
    rig_close(world);
    rig_close(other);
}

void a_restore_outside_a_replay_keeps_the_engines_contacts(void ** /*state*/) {
    Engine engine(0);
    rig *world = engine.adopt();
    const JPH::BodyID lower = engine.add_crate(5, 0.25F, 0).GetID(), upper = engine.add_crate(5, 0.75F, 0).GetID();
    rig_add_awake(world, cube(2, 0, 0.25F, 0));
    rig_save *save = rig_record(world);
    rig_run(world, 3);
    rig_restore(world, save);
    assert_true(engine.system.WereBodiesInContact(lower, upper));
    world->physics->restore_solver(world->self, nullptr, 0);
    assert_true(engine.system.WereBodiesInContact(lower, upper));
    free(save);
    rig_close(world);
}

void an_engines_body_wakes_a_sleeper_that_a_local_one_rests_on(void ** /*state*/) {
    Engine engine(0);
    rig *world = engine.adopt();
    rig_body debris = cube(3, 0, 0.75F, 0);
    debris.def.role = RTK_ROLE_LOCAL;
    rig_add(world, cube(2, 0, 0.25F, 0));
    rig_add_awake(world, debris);
    engine.add_crate(-1.5F, 0.25F, 0).SetLinearVelocity({6, 0, 0});
    rig_run(world, 5);
    assert_false(world->bodies[2].awake);
    rig_run(world, 20);
    assert_at_least(world->bodies[2].motion.position.x, 0.2);
    rig_close(world);
}

} // namespace

int main() {
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory();
    JPH::RegisterTypes();
    const CMUnitTest tests[] = {
        cmocka_unit_test(both_kinds_of_body_share_the_system),
        cmocka_unit_test(the_range_of_ids_is_reserved),
        cmocka_unit_test(the_engines_bodies_come_through_replays_untouched),
        cmocka_unit_test(a_restore_outside_a_replay_keeps_the_engines_contacts),
        cmocka_unit_test(an_engines_body_wakes_a_sleeper_that_a_local_one_rests_on),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
