/* Makes and destroys bodies, and moves their states in and out of Jolt. */
#include "paths.hpp"

namespace retick::jolt {
namespace {

constexpr uint32_t all_locks = 63, move_locks = RTK_LOCK_X | RTK_LOCK_Y | RTK_LOCK_Z;
/// Jolt's default of 47 would make a 10 cm ball skid above 5 m/s.
constexpr float max_radians_a_second = 250;
/// The fastest that Retick's grid holds.
constexpr float max_metres_a_second = 100000;
/// Jolt takes a very small inertia for none, so it is worked out for a heavy body and then scaled.
constexpr float reference_mass = 4096;
/// Enough to be worth a worker, to write or to read.
constexpr uint32_t bodies_a_range = 1024;
constexpr uint32_t fetch_distance = 8;

bool has_shape(const rtk_body_def &def, rtk_shape_kind kind) {
    return std::any_of(def.colliders, def.colliders + def.collider_count,
                       [kind](const rtk_collider &collider) { return collider.shape.kind == kind; });
}

bool has_triangles(const rtk_body_def &def) {
    return has_shape(def, RTK_SHAPE_MESH) || has_shape(def, RTK_SHAPE_HEIGHT_FIELD);
}

const char *def_fault(const rtk_body_def &def) {
    const bool dynamic = def.type == RTK_BODY_DYNAMIC;
    if (def.type != RTK_BODY_STATIC && def.type != RTK_BODY_KINEMATIC && !dynamic)
        return "its type must be static, kinematic or dynamic";
    if (def.colliders == nullptr || def.collider_count == 0) return "it has no collider; give it one";
    if (!is_finite(def.position) || !is_rotation(def.rotation))
        return "its pose needs a finite position and a unit quaternion";
    if (dynamic && !is_positive(def.mass)) return "a dynamic body's mass must be finite and above 0";
    if (dynamic && (def.locks & all_locks) == all_locks) return "all six axes are locked; make it kinematic or static";
    if (!is_non_negative(def.friction) || !is_non_negative(def.restitution) || !is_non_negative(def.linear_damping) ||
        !is_non_negative(def.angular_damping))
        return "its friction, restitution and damping must be finite, and 0 or more";
    if (!std::isfinite(def.gravity_scale)) return "its gravity_scale must be finite";
    if (def.center_of_mass != nullptr && !is_finite(*def.center_of_mass)) return "its center_of_mass must be finite";
    return def.layer < RTK_LAYERS ? nullptr : "its layer must be 0 to 31";
}

JPH::BodyCreationSettings settings_for(const World &world, const rtk_body_def &def, const JPH::Shape *shape) {
    const bool has_mesh = has_triangles(def);
    const JPH::EMotionType motion = def.type == RTK_BODY_STATIC ? JPH::EMotionType::Static : JPH::EMotionType::Dynamic;
    JPH::BodyCreationSettings settings(shape, to_position(def.position), to_jolt(def.rotation), motion, 0);
    settings.mCollisionGroup = JPH::CollisionGroup(&world.filter, JPH::CollisionGroup::cInvalidGroup, def.id);
    settings.mFriction = def.friction;
    settings.mRestitution = def.restitution;
    settings.mLinearDamping = def.linear_damping;
    settings.mAngularDamping = def.angular_damping;
    settings.mGravityFactor = def.gravity_scale;
    settings.mMaxLinearVelocity = max_metres_a_second;
    settings.mMaxAngularVelocity = max_radians_a_second;
    settings.mAllowSleeping = false;
    settings.mIsSensor = def.sensor;
    // rtk_lock has Jolt's order of bits.
    if (const uint32_t free = ~def.locks & all_locks) settings.mAllowedDOFs = static_cast<JPH::EAllowedDOFs>(free);
    // Merged manifolds would lose the contacts of all colliders but one.
    settings.mUseManifoldReduction = def.collider_count == 1;
    // Either body of a pair turns this on, so only what has inner edges pays for it.
    settings.mEnhancedInternalEdgeRemoval = has_mesh || (def.collider_count > 1 && def.type != RTK_BODY_DYNAMIC);

    settings.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
    if (has_mesh)
        settings.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(JPH::Vec3::sOne(), 1);
    else
        settings.mMassPropertiesOverride = shape->GetMassProperties();
    settings.mMassPropertiesOverride.ScaleToMass(reference_mass);
    return settings;
}

/// Kinematic bodies get a mass too, for when they turn dynamic.
void set_mass(JPH::Body &body, BodyInfo &info, const rtk_body_def &def) {
    const float mass = is_positive(def.mass) ? def.mass : 1;
    JPH::MotionProperties &motion = *body.GetMotionProperties();
    const JPH::Vec3 inverse_inertia = motion.GetInverseInertiaDiagonal() * (reference_mass / mass);
    motion.SetInverseInertia(inverse_inertia, motion.GetInertiaRotation());
    if ((def.locks & move_locks) != move_locks) motion.SetInverseMass(1 / mass);
    info.inverse_inertia = from_jolt(inverse_inertia);
}

BodyInfo *describe(World &world, const rtk_body_def &def) {
    BodyInfo *info = world.infos.take();
    info->written.id = def.id;
    info->written.motion.position = def.position;
    info->written.motion.rotation = def.rotation;
    info->is_static = def.type == RTK_BODY_STATIC;
    info->gravity_scale = def.gravity_scale;
    info->continuous = def.continuous;
    info->has_triangles = has_triangles(def);
    info->role = def.role;
    info->layer = def.layer;
    info->layers = def.explicit_layers ? def.layers : 1U << def.layer;
    info->one_way_mask = def.one_way_mask;
    info->collides_with = def.collides_with;
    info->sensor = def.sensor;
    info->can_be_dynamic = !info->has_triangles && (def.locks & all_locks) != all_locks;
    info->uses_meshes = info->has_triangles || has_shape(def, RTK_SHAPE_HULL);
    info->meets = def.meets;
    info->meets_user = def.meets_user;
    return info;
}

rtk_result add_body(World &world, const rtk_body_def &def, rtk_error *error) {
    ShapeRef unshared;
    ShapeRef *shared = world.recent_shapes.place_for(def);
    ShapeRef &shape = shared != nullptr ? *shared : unshared;
    if (const rtk_result result = shape == nullptr ? build_shape(world.meshes, def, shape, error) : RTK_OK;
        result != RTK_OK)
        return result;
    extend_slots(world, def.id + 1);
    BodyInfo *info = describe(world, def);

    JPH::Body *body = world.bodies().CreateBodyWithoutID(settings_for(world, def, shape));
    if (def.type != RTK_BODY_STATIC) set_mass(*body, *info, def);
    if (def.type == RTK_BODY_KINEMATIC) body->SetMotionType(JPH::EMotionType::Kinematic);
    info->start = body->GetCenterOfMassPosition();
    info->reach = body->GetWorldSpaceBounds();
    info->inner_radius = shape->GetInnerRadius();
    info->turning_radius = is_ball(*body) ? 0 : outer_radius(*body);
    fill_slot(world, def.id, body);
    world.slots[def.id].info = info;
    world.stale_id_reused = world.stale_id_reused || world.slots[def.id].stale;
    mark_misplaced(world, def.id);
    return RTK_OK;
}

/// An engine may query its system between any two of Retick's calls.
void place_if_adopted(World &world) {
    if (!world.own) place_bodies(world);
}

void set_pose(JPH::Body &body, const rtk_motion &motion) {
    body.SetPositionAndRotationInternal(to_position(motion.position), to_jolt(motion.rotation), false);
}

/// All but the pose, and whether Jolt has it awake.
void set_motion(JPH::Body &body, BodyInfo &info, const rtk_body_state &state) {
    info.written = state;
    info.start = body.GetCenterOfMassPosition();
    info.stepped = false;
    // The listener hides it for the rest of a step in which the body bounces.
    body.GetMotionProperties()->SetGravityFactor(info.gravity_scale);
    info.awake = state.awake;
    info.woken_by_engine.store(false, std::memory_order_relaxed);
    info.pressed.store(false, std::memory_order_relaxed);
    body.SetLinearVelocityClamped(to_jolt(state.motion.velocity));
    body.SetAngularVelocityClamped(to_jolt(state.motion.angular_velocity));
    if (!body.IsDynamic()) return;

    body.ResetForce();
    body.ResetTorque();
    // Jolt would keep a sleeper's force until it woke.
    if (!state.awake) return;
    body.AddForce(to_jolt(state.force));
    body.AddTorque(to_jolt(state.torque));
}

/// Writes a body that stays awake, and touches nothing else. False if `write_body` is still needed.
bool rewrite(const World &world, const rtk_body_state &state) {
    if (world.info(state.id) == nullptr) return true;
    const Slot &slot = world.slots[state.id];
    if (!state.awake || !slot.restless || !slot.body->IsActive()) return false;
    set_pose(*slot.body, state.motion);
    set_motion(*slot.body, *slot.info, state);
    return is_in_reach(slot);
}

/// In place, since a copy of what was just stored in small pieces would stall.
void read_motion(const JPH::Body &body, rtk_motion &motion) {
    motion.position = from_position(body.GetPosition());
    motion.rotation = from_jolt(body.GetRotation());
    motion.velocity = from_jolt(body.GetLinearVelocity());
    motion.angular_velocity = from_jolt(body.GetAngularVelocity());
}

void read_state(const World &world, rtk_body_id id, rtk_body_state &state) {
    state.id = id;
    state.awake = true;
    read_motion(*world.slots[id].body, state.motion);
    state.force = state.torque = {};
}

/// Asks for the memory of a body that a loop will soon come to. Jolt keeps a body's motion just after it.
[[gnu::always_inline]] inline void fetch_body(const World &world, rtk_body_id id) {
    constexpr size_t bytes = sizeof(JPH::Body) + sizeof(JPH::MotionProperties) * 2 / 3;
    for (size_t at = 0; id < world.slots.size() && at < bytes; at += JPH_CACHE_LINE_SIZE)
        __builtin_prefetch(reinterpret_cast<const char *>(world.slots[id].body) + at);
}

[[gnu::always_inline]] inline void fetch_info(const World &world, rtk_body_id id) {
    for (size_t at = 0; world.info(id) != nullptr && at < offsetof(BodyInfo, role); at += JPH_CACHE_LINE_SIZE)
        __builtin_prefetch(reinterpret_cast<const char *>(world.info(id)) + at);
}

} // namespace

rtk_result create_body(World &world, const rtk_body_def *def, rtk_error *error) {
    // A caller that was built with an older header gives fewer members.
    rtk_body_def whole{};
    std::memcpy(&whole, def, std::clamp<size_t>(def->size, offsetof(rtk_body_def, meets), sizeof whole));
    def = &whole;
    if (def->id == RTK_NO_BODY) return error_set(error, RTK_INVALID, "body 0: ids count from 1");
    if (def->id >= world.host.body_count)
        return error_set(error, RTK_LIMIT, "body %u: ids must stay below %u; raise %s", def->id, world.host.body_count,
                         world.own ? "rtk_jolt_def.max_bodies" : "rtk_jolt_adopt_def.body_count");
    const char *fault = world.info(def->id) != nullptr ? "its id is in use" : def_fault(*def);
    if (fault != nullptr) return error_set(error, RTK_INVALID, "body %u: %s", def->id, fault);

    rtk_result result = RTK_OK;
    try {
        result = add_body(world, *def, error);
    } catch (const std::bad_alloc &) {
        result = error_set(error, RTK_NO_MEMORY, "body %u: out of memory", def->id);
    }
    if (result != RTK_OK) world.meshes.forget_unused();
    place_if_adopted(world);
    return result;
}

void destroy_body(World &world, rtk_body_id id) {
    if (world.info(id) == nullptr) return;
    Slot &slot = world.slots[id];
    fill_slot(world, id, nullptr);
    if (slot.info->uses_meshes) world.meshes.forget_unused();
    world.infos.give_back(std::exchange(slot.info, nullptr));
    if (!std::exchange(slot.stale, true)) world.stale.push_back(id);
}

void set_body_mode(World &world, rtk_body_id id, rtk_body_type type, rtk_body_role role) {
    BodyInfo *info = world.info(id);
    if (info == nullptr) return;
    JPH::Body &body = *world.slots[id].body;
    const bool dynamic = type == RTK_BODY_DYNAMIC && info->can_be_dynamic;
    if (!body.IsStatic()) body.SetMotionType(dynamic ? JPH::EMotionType::Dynamic : JPH::EMotionType::Kinematic);
    info->role = role;
    mark_misplaced(world, id);
    place_if_adopted(world);
}

/* This goes round BodyInterface, whose setters lock, wake the body and tell the broad phase one at a time. Nothing
 * here touches the contact cache. */
void write_body(World &world, const rtk_body_state &state) {
    BodyInfo *info = world.info(state.id);
    if (info == nullptr) return;
    JPH::Body &body = *world.slots[state.id].body;
    const JPH::AABox bounds = body.GetWorldSpaceBounds();
    set_pose(body, state.motion);
    const Slot &slot = world.slots[state.id];
    if (body.IsInBroadPhase() && (bounds != body.GetWorldSpaceBounds() || (slot.restless && !is_in_reach(slot))))
        mark_moved(world, state.id);
    if (body.IsStatic()) return;
    // A body that is not placed yet wakes when it is.
    if (state.awake && !body.IsActive() && body.IsInBroadPhase()) world.bodies().ActivateBody(body.GetID());
    if (!state.awake && body.IsActive()) world.bodies().DeactivateBody(body.GetID());
    set_motion(body, *info, state);
}

void write_bodies(World &world, const rtk_body_state *states, uint32_t count) {
    const auto rewrite_at = [&](uint32_t i) {
        if (i + fetch_distance < count) {
            fetch_body(world, states[i + fetch_distance].id);
            fetch_info(world, states[i + fetch_distance].id);
        }
        return rewrite(world, states[i]);
    };
    if (world.own && world.workers.count > 1 && count <= world.slots.size()) {
        world.flagged.clear();
        share(world, count, bodies_a_range, [&](uint32_t i) {
            if (!rewrite_at(i)) world.flagged.add(i);
        });
        std::sort(world.flagged.begin(), world.flagged.end());
        for (const uint32_t i : world.flagged) write_body(world, states[i]);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!rewrite_at(i)) write_body(world, states[i]);
    place_if_adopted(world);
}

rtk_motion motion_of(const JPH::Body &body) {
    rtk_motion motion;
    read_motion(body, motion);
    return motion;
}

uint32_t read_bodies(World &world, const rtk_body_state **states) {
    place_bodies(world);
    if (world.own) {
        world.states.resize(world.awake_count());
        share(world, world.awake_count(), bodies_a_range, [&, awake = world.awake_ids()](uint32_t i) {
            if (i + fetch_distance < world.states.size()) fetch_body(world, world.retick_id(awake[i + fetch_distance]));
            read_state(world, world.retick_id(awake[i]), world.states[i]);
        });
    } else {
        world.states.clear();
        world.each_awake([&](rtk_body_id id) { read_state(world, id, world.states.emplace_back()); });
    }
    *states = world.states.data();
    return static_cast<uint32_t>(world.states.size());
}

void read_mass(World &world, rtk_body_id id, rtk_mass_properties *properties) {
    *properties = {{}, {}, {0, 0, 0, 1}};
    if (world.info(id) == nullptr) return;
    const JPH::Body &body = *world.slots[id].body;
    properties->centre = from_jolt(body.GetShape()->GetCenterOfMass());
    if (body.IsStatic()) return;
    properties->inverse_inertia = world.info(id)->inverse_inertia;
    properties->principal_axes = from_jolt(body.GetMotionProperties()->GetInertiaRotation());
}

} // namespace retick::jolt
