/* Jolt's headers, as they are compiled here, describe the objects of its npm build; and the two share one heap. */
#include "getters.hpp"
#include "heap.hpp"
#include "library.hpp"

#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/HeightFieldShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Constraints/HingeConstraint.h>
#include <Jolt/Physics/Constraints/SliderConstraint.h>
#include <Jolt/Physics/Constraints/SwingTwistConstraint.h>

// Last, since cmocka defines `fail`.
#include "jolt/rig.h"

namespace {

using namespace bound;
using namespace retick::jolt;

void systems_and_bodies_have_their_members_where_the_headers_say(void ** /*state*/) {
    const Trees trees;
    const OwnSystem owner = make_system(123, 64, trees);
    PhysicsSystem *system = owner.get();
    ContactListener listener;
    system->SetContactListener(&listener);
    system->SetGravity({1, 2, 3});
    assert_ptr_equal(PhysicsSystem_GetBodyInterfaceNoLock_0(system), &system->GetBodyInterfaceNoLock());
    assert_ptr_equal(PhysicsSystem_GetBodyLockInterfaceNoLock_0(system), &system->GetBodyLockInterfaceNoLock());
    assert_ptr_equal(PhysicsSystem_GetBroadPhaseQuery_0(system), &system->GetBroadPhaseQuery());
    assert_ptr_equal(PhysicsSystem_GetContactListener_0(system), &listener);
    assert_ptr_equal(PhysicsSystem_GetNarrowPhaseQueryNoLock_0(system), &system->GetNarrowPhaseQueryNoLock());
    assert_ptr_equal(PhysicsSystem_GetPhysicsSettings_0(system), &system->GetPhysicsSettings());
    assert_true(PhysicsSystem_GetGravity_0(system) == Vec3(1, 2, 3));
    assert_int_equal(PhysicsSystem_GetMaxBodies_0(system), 123);
    assert_int_equal(system->GetMaxBodies(), 123);

    BodyCreationSettings settings(new SphereShape(1), Vec3::sZero(), Quat::sIdentity(), EMotionType::Kinematic, 70000);
    settings.mGravityFactor = 0.25F;
    assert_ptr_equal(BodyCreationSettings_get_mMassPropertiesOverride_0(&settings), &settings.mMassPropertiesOverride);
    Body *body = system->GetBodyInterfaceNoLock().CreateBodyWithoutID(settings);
    assert_ptr_equal(Body_GetCollisionGroup_0(body), &body->GetCollisionGroup());
    assert_ptr_equal(Body_GetID_0(body), &body->GetID());
    assert_ptr_equal(Body_GetMotionProperties_0(body), body->GetMotionProperties());
    assert_true(Body_GetObjectLayer_0(body) == 70000 && body->GetObjectLayer() == 70000);
    assert_true(Body_GetMotionType_0(body) == static_cast<int>(EMotionType::Kinematic) && body->IsKinematic());
    assert_true(MotionProperties_GetGravityFactor_0(body->GetMotionProperties()) == 0.25F);
    assert_true(body->GetMotionProperties()->GetGravityFactor() == 0.25F);
    system->GetBodyInterfaceNoLock().DestroyBodyWithoutID(body);
}

void so_do_settings_and_results(void ** /*state*/) {
    PhysicsSettings solver;
    solver.mMinVelocityForRestitution = 7;
    assert_true(PhysicsSettings_get_mMinVelocityForRestitution_0(&solver) == 7);
    const ContactManifold manifold{};
    assert_ptr_equal(ContactManifold_get_mRelativeContactPointsOn2_0(&manifold), &manifold.mRelativeContactPointsOn2);
    const CollideShapeResult hit{};
    assert_ptr_equal(CollideShapeResult_get_mShape2Face_0(&hit), &hit.mShape2Face);
    const ConvexHullShapeSettings hull;
    assert_ptr_equal(ConvexHullShapeSettings_get_mPoints_0(&hull), &hull.mPoints);
    const HeightFieldShapeSettings field;
    assert_ptr_equal(HeightFieldShapeSettings_get_mHeightSamples_0(&field), &field.mHeightSamples);
    const MeshShapeSettings mesh;
    assert_ptr_equal(MeshShapeSettings_get_mIndexedTriangles_0(&mesh), &mesh.mIndexedTriangles);
    const HingeConstraintSettings hinge{};
    assert_ptr_equal(HingeConstraintSettings_get_mMotorSettings_0(&hinge), &hinge.mMotorSettings);
}

template <typename Joint, typename Settings> Ref<Joint> make_joint() {
    return static_cast<Joint *>(Settings().Create(Body::sFixedToWorld, Body::sFixedToWorld));
}

void so_do_joints(void ** /*state*/) {
    const auto hinge = make_joint<HingeConstraint, HingeConstraintSettings>();
    assert_ptr_equal(HingeConstraint_GetMotorSettings_0(hinge), &hinge->GetMotorSettings());
    const auto slider = make_joint<SliderConstraint, SliderConstraintSettings>();
    assert_ptr_equal(SliderConstraint_GetMotorSettings_0(slider), &slider->GetMotorSettings());
    const auto cone = make_joint<SwingTwistConstraint, SwingTwistConstraintSettings>();
    assert_ptr_equal(SwingTwistConstraint_GetTwistMotorSettings_0(cone), &cone->GetTwistMotorSettings());
}

/// A string has one layout in both modules.
void errors_keep_their_text(void ** /*state*/) {
    assert_string_equal(SphereShapeSettings(-1).Create().GetError().c_str(), "Invalid radius");
}

void backends_give_back_all_that_they_took(void ** /*state*/) {
    const auto use_backend = [] {
        rig *world = rig_open();
        rig_add_floor(world);
        rig_add_awake(world, cube(2, 0, 1, 0));
        rig_join(world, joint_of(1, RTK_JOINT_HINGE, 2, RTK_NO_BODY));
        rig_run(world, 3);
        rig_close(world);
    };
    use_backend();
    const size_t before = bytes_in_blocks_over(0);
    assert_true(before > 0);
    for (int i = 0; i < 5; i++) use_backend();
    assert_int_equal(bytes_in_blocks_over(0), before);
}

void a_block_keeps_its_bytes_as_it_grows_and_shrinks(void ** /*state*/) {
    uint8_t *block = nullptr;
    size_t held = 0;
    for (const size_t size : {1, 12, 13, 100, 70000, 69999, 40, 3}) {
        block = static_cast<uint8_t *>(realloc(block, size));
        for (size_t i = 0; i < std::min(held, size); i++) assert_int_equal(block[i], i % 251);
        for (size_t i = 0; i < size; i++) block[i] = static_cast<uint8_t>(i % 251);
        held = size;
    }
    free(block);
}

} // namespace

int main() {
    register_library();
    const CMUnitTest tests[] = {
        cmocka_unit_test(systems_and_bodies_have_their_members_where_the_headers_say),
        cmocka_unit_test(so_do_settings_and_results),
        cmocka_unit_test(so_do_joints),
        cmocka_unit_test(errors_keep_their_text),
        cmocka_unit_test(backends_give_back_all_that_they_took),
        cmocka_unit_test(a_block_keeps_its_bytes_as_it_grows_and_shrinks),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
