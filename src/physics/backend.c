/* Making the backend's bodies and joints from entities. */
#include "physics/state.h"

#include "base/hash.h"
#include "physics/body_features.h"
#include "physics/room_filter.h"
#include "world/recipe.h"

/* On a client, a body that this peer isn't simulating just now is kinematic, and a ghost if its pose is stale. */
static void choose_mode(const rtk_world *world, const entity *subject, rtk_body_def *def) {
    const record *state = subject->state;
    const bool dynamic = record_body_type(state) == RTK_BODY_DYNAMIC;
    def->type = record_body_type(state);
    def->role = RTK_ROLE_SOLID;
    if (subject->control == CONTROL_FOLLOWER) {
        const bool stale = dynamic || subject->server_died != TICK_NEVER;
        if (stale && record_view(state) <= RTK_VIEW_PREDICTED) def->role = RTK_ROLE_GHOST;
        if (dynamic) def->type = RTK_BODY_KINEMATIC;
    } else if (dynamic && !world_rolls_back(world, subject)) {
        if (!subject->networked && !subject->from_scene) def->role = world->replaying ? RTK_ROLE_GHOST : RTK_ROLE_LOCAL;
        if (world->replaying) def->type = RTK_BODY_KINEMATIC;
    }
}

static void warn_of_unused(rtk_world *world, const entity *root, const entity *child) {
    if (child->blueprint.def.shape.kind == RTK_SHAPE_NONE || !backend_child_collides(world, child)) return;
    const bool has_body = record_body_type(child->state) != RTK_BODY_NONE;
    unused_warn(&world->told_of_unused, &world->logger, unused_in_child(&child->blueprint, has_body, &root->blueprint),
                subject_name(child->blueprint.name));
}

/* False when the entity should have no body. */
static bool describe_body(bodies *self, const entity *root, rtk_body_def *def) {
    const record *state = root->state;
    if (!entity_exists(root) || entity_is_unconfirmed(root) || !root->ref || record_body_type(state) == RTK_BODY_NONE ||
        record_has(state, SLOT_PARENT) || (record_core_bits(state) & CORE_DISABLED))
        return false;
    const blueprint *made_of = &root->blueprint;
    const collision_layers layers = record_layers(state, self->world->schema);
    *def = (rtk_body_def){.size = sizeof *def,
                          .id = ref_body_id(root->ref),
                          .position = state->motion.position,
                          .rotation = state->motion.rotation,
                          .mass = made_of->def.mass,
                          .friction = made_of->def.friction,
                          .restitution = made_of->def.restitution,
                          .linear_damping = made_of->def.linear_damping,
                          .angular_damping = made_of->def.angular_damping,
                          .gravity_scale = made_of->def.character ? 0 : made_of->def.gravity_scale,
                          .locks = made_of->def.locks,
                          .layer = lowest_layer(layers.layers),
                          .collides_with = layers.collides_with,
                          .layers = layers.layers,
                          .explicit_layers = !is_one_layer(layers.layers),
                          .one_way_mask = made_of->def.one_way_mask,
                          .sensor = made_of->def.sensor,
                          .continuous = made_of->def.continuous,
                          .scenery = record_body_type(state) != RTK_BODY_DYNAMIC};
    if (made_of->def.explicit_center_of_mass && !made_of->def.character && record_body_type(state) != RTK_BODY_STATIC) {
        self->center_of_mass = vec3_mul(made_of->def.center_of_mass, record_scale(state, self->world->schema));
        def->center_of_mass = &self->center_of_mass;
    }
    choose_mode(self->world, root, def);
    room_filter_body(self, root, def);
    self->colliders.count = 0;
    for (const entity *part = root; part; part = entity_next_in_tree(root, part)) {
        if (part != root) warn_of_unused(self->world, root, part);
        if (!backend_is_collider(self, root, part)) continue;
        const rtk_collider collider =
            capsule_stretch((rtk_collider){part->blueprint.def.shape, world_place_in_root(self->world, root, part)});
        if (!array_push(&self->world->allocator, &self->colliders, collider)) world_fail_no_memory(self->world);
        if (part != root && record_body_type(part->state) == RTK_BODY_DYNAMIC) def->mass += part->blueprint.def.mass;
    }
    def->colliders = self->colliders.items;
    def->collider_count = self->colliders.count;
    return def->collider_count > 0;
}

/* Covers all that set_body_mode and write_bodies can't change. Never 0, which stands for no body. */
static uint64_t signature_of(const rtk_body_def *def) {
    const float numbers[] = {def->mass,           def->friction,        def->restitution,
                             def->linear_damping, def->angular_damping, def->gravity_scale};
    const uint32_t settings[] = {def->id,
                                 def->type == RTK_BODY_STATIC ? 1U + def->role : 0,
                                 def->locks,
                                 def->layers,
                                 def->one_way_mask,
                                 def->collides_with,
                                 def->scenery,
                                 def->sensor,
                                 def->meets != NULL,
                                 def->continuous};
    uint64_t hash = hash_bytes(hash_bytes(0, numbers, sizeof numbers), settings, sizeof settings);
    if (def->center_of_mass) hash = hash_bytes(hash, def->center_of_mass, sizeof(rtk_vec3));
    for (uint32_t i = 0; i < def->collider_count; i++) {
        const rtk_shape *shape = &def->colliders[i].shape;
        const float sizes[] = {(float)shape->kind, shape->size.x, shape->size.y,
                               shape->size.z,      shape->radius, shape->half_height};
        hash = hash_bytes(hash_mix(hash, (uintptr_t)shape->mesh), sizes, sizeof sizes);
        hash = hash_bytes(hash, &def->colliders[i].offset, sizeof(rtk_transform));
    }
    return hash | 1;
}

static void destroy_joint(bodies *self, body_slot *slot) {
    if (slot->joint_id) self->backend.destroy_joint(self->backend.self, slot->joint_id);
    slot->joint_id = 0;
    slot->joint_signature = 0;
}

static void destroy_body(bodies *self, body_slot *slot) {
    slot->signature = 0;
    if (!slot->id) return;
    FOR_EACH_ENTITY (holder, self->world->rosters[ROSTER_JOINTS]) {
        body_slot *held = entity_body(holder);
        if (held->joint_a == slot->id || held->joint_b == slot->id) destroy_joint(self, held);
    }
    self->backend.destroy_body(self->backend.self, slot->id);
    slot->id = RTK_NO_BODY;
}

static void report(bodies *self, const entity *subject, const char *what, const rtk_error *cause) {
    error_write(&self->world->failure, cause->code, "%s: the physics backend can't make its %s: %.300s",
                entity_label(subject), what, cause->message);
}

/* Bodies are continuous by default, so a backend that can't sweep is asked again without. */
static rtk_result offer_body(const bodies *self, const rtk_body_def *def, rtk_error *cause) {
    if (body_check_features(&self->backend, def, cause)) return RTK_UNSUPPORTED;
    const rtk_result result = self->backend.create_body(self->backend.self, def, cause);
    if (result != RTK_UNSUPPORTED || !def->continuous) return result;
    rtk_body_def plain = *def;
    plain.continuous = false;
    return self->backend.create_body(self->backend.self, &plain, cause);
}

static void create_body(bodies *self, entity *subject, const rtk_body_def *def) {
    body_slot *slot = entity_body(subject);
    ASSERT(!slot->id && world_by_body(self->world, def->id) == subject);
    rtk_error cause = {RTK_INVALID, ""};
    /* A body that was refused keeps its signature, so that it is tried again only when it changes. */
    slot->signature = signature_of(def);
    if (subject->blueprint.def.water && !self->backend.submerge) {
        report(self, subject, "water", &(rtk_error){RTK_UNSUPPORTED, "it has no submerge function"});
        return;
    }
    if (offer_body(self, def, &cause) != RTK_OK) {
        report(self, subject, "body", &cause);
        return;
    }
    slot->id = def->id;
    slot->type = (uint8_t)def->type;
    slot->role = (uint8_t)def->role;
    slot->is_sensor = def->sensor;
    slot->mass = def->mass;
    const float radius = float_max(blueprint_radius(&subject->blueprint), 0.01f),
                ball = 2.5f / (def->mass * radius * radius);
    slot->inertia = (rtk_mass_properties){vec3_zero(), vec3(ball, ball, ball), quat_identity()};
    if (self->backend.read_mass && def->type != RTK_BODY_STATIC)
        self->backend.read_mass(self->backend.self, def->id, &slot->inertia);
}

/* Moves an end's frame from the entity to the body that carries it. False when there is no such body. */
static bool place_end(const rtk_world *world, entity *end, rtk_body_id *id, rtk_vec3 *anchor, rtk_quat *frame) {
    if (!end) return true;
    *id = entity_body(entity_root(end))->id;
    if (end->parent) {
        const rtk_transform offset = world_place_in_root(world, entity_root(end), end);
        *anchor = vec3_add(offset.position, quat_rotate(offset.rotation, *anchor));
        *frame = quat_normalize(quat_mul(offset.rotation, *frame));
    }
    return *id != RTK_NO_BODY;
}

static bool describe_joint(const rtk_world *world, const entity *holder, rtk_body_joint *def) {
    joint_state joint;
    entity *a, *b;
    if (!entity_exists(holder) || !holder->ref || entity_is_unconfirmed(holder) ||
        (record_core_bits(holder->state) & CORE_DISABLED) || !joint_ends(world, holder, &joint, &a, &b))
        return false;
    joint_drive_state drive = {0};
    record_read(holder->state, world->schema, SLOT_JOINT_DRIVE, &drive);
    *def = (rtk_body_joint){sizeof *def,
                            ref_body_id(holder->ref),
                            (rtk_joint_kind)joint.kind,
                            RTK_NO_BODY,
                            RTK_NO_BODY,
                            joint.anchor_a,
                            joint.anchor_b,
                            joint.frame_a,
                            joint.frame_b,
                            joint.low,
                            joint.high,
                            joint.collide,
                            drive.swing,
                            drive.break_force > 0};
    return place_end(world, a, &def->a, &def->anchor_a, &def->frame_a) &&
           place_end(world, b, &def->b, &def->anchor_b, &def->frame_b) && def->a != def->b;
}

static uint64_t joint_signature(const rtk_body_joint *def) {
    uint8_t bytes[offsetof(rtk_body_joint, collide)];
    memcpy(bytes, def, sizeof bytes);
    return hash_bytes((uint64_t)float_bits(def->swing) << 2 | (uint64_t)def->breaks << 1 | def->collide, bytes,
                      sizeof bytes) |
           1;
}

/* A backend from before sliders and cones might take one for another kind, so it isn't asked. */
static rtk_result offer_joint(const rtk_physics *backend, const rtk_body_joint *def, rtk_error *cause) {
    if (!backend->create_joint || !backend->destroy_joint) return error_set(cause, RTK_UNSUPPORTED, "it has no joints");
    if (def->kind >= RTK_JOINT_SLIDER && !backend->drive_joint)
        return error_set(cause, RTK_UNSUPPORTED, "it has no drive_joint, which a %s needs",
                         def->kind == RTK_JOINT_SLIDER ? "slider" : "cone");
    return backend->create_joint(backend->self, def, cause);
}

static bool keep_joint_holder(void *context, entity *holder) {
    bodies *self = context;
    rtk_body_joint def;
    body_slot *slot = entity_body(holder);
    if (!describe_joint(self->world, holder, &def) || joint_signature(&def) != slot->joint_signature)
        destroy_joint(self, slot);
    return entity_exists(holder) && record_has(holder->state, SLOT_JOINT);
}

static void reconcile_joints(bodies *self) {
    world_sift(self->world, ROSTER_JOINTS, keep_joint_holder, self);
    FOR_EACH_ENTITY (holder, self->world->rosters[ROSTER_JOINTS]) {
        body_slot *slot = entity_body(holder);
        rtk_body_joint def;
        if (slot->joint_signature || !describe_joint(self->world, holder, &def)) continue;
        ASSERT(!slot->joint_id);
        slot->joint_signature = joint_signature(&def);
        rtk_error cause = {RTK_UNSUPPORTED, ""};
        if (offer_joint(&self->backend, &def, &cause) != RTK_OK) {
            report(self, holder, "joint", &cause);
            continue;
        }
        slot->joint_id = def.id;
        slot->joint_a = def.a;
        slot->joint_b = def.b;
    }
}

void backend_reconcile(bodies *self) {
    const entity_list *changed = &self->world->changed[CHANGES_PHYSICS];
    if (!(self->world->any_changes[CHANGES_PHYSICS] & CHANGED_BODY)) return;
    rtk_body_def def;
    /* All that goes, goes first: a new body may take an old one's id. */
    FOR_EACH_ENTITY (subject, *changed) {
        if (!(subject->changes[CHANGES_PHYSICS] & CHANGED_BODY)) continue;
        body_slot *slot = entity_body(subject);
        if (!slot->signature) continue;
        if (!describe_body(self, subject, &def) || signature_of(&def) != slot->signature) {
            destroy_body(self, slot);
        } else if (slot->id && (slot->type != def.type || slot->role != def.role)) {
            self->backend.set_body_mode(self->backend.self, slot->id, def.type, def.role);
            slot->type = (uint8_t)def.type;
            slot->role = (uint8_t)def.role;
        }
    }
    FOR_EACH_ENTITY (subject, *changed)
        if ((subject->changes[CHANGES_PHYSICS] & CHANGED_BODY) && !entity_body(subject)->signature &&
            describe_body(self, subject, &def))
            create_body(self, subject, &def);
    reconcile_joints(self);
}

void backend_destroy_all(bodies *self) {
    FOR_EACH_ENTITY (holder, self->world->rosters[ROSTER_JOINTS]) destroy_joint(self, entity_body(holder));
    self->world->rosters[ROSTER_JOINTS].count = 0;
    FOR_EACH_ENTITY (subject, self->world->entities) destroy_body(self, entity_body(subject));
}
