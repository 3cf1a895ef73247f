/* Keeping the backend in step with the world, and taking both back to an earlier tick. */
#include "physics/bodies.h"

#include "base/assert.h"
#include "base/holds.h"
#include "base/task_filter.h"
#include "base/vector.h"
#include "physics/warm_starts.h"
#include "world/history.h"

static rtk_physics whole_table(const rtk_physics *physics) {
    rtk_physics whole = {.size = sizeof whole};
    (void)sized_read(&whole, physics);
    return whole;
}

static bool can_be_held(const rtk_physics *physics) {
    return whole_table(physics).destroy && physics->size >= offsetof(rtk_physics, holds) + sizeof(uint32_t);
}

rtk_physics *backend_hold(rtk_physics *physics) {
    if (!can_be_held(physics)) return NULL;
    holds_take(&physics->holds);
    return physics;
}

void backend_release(rtk_physics *held) {
    if (held && holds_drop(&held->holds)) held->destroy(held->self);
}

void rtk_physics_destroy(rtk_physics *physics) {
    const rtk_physics whole = whole_table(physics);
    if (whole.destroy && (!can_be_held(physics) || holds_give_up(&physics->holds))) whole.destroy(whole.self);
}

void bodies_configure(bodies *self, const bodies_def *def) {
    self->gravity = def->gravity;
    self->sleep_speed = def->sleep_speed;
    self->sleep_ticks = (uint16_t)float_clamp(def->sleep_seconds * (float)self->world->tick_rate + 0.5f, 2, UINT16_MAX);
}

rtk_result bodies_create(rtk_world *world, const bodies_def *def, bodies **created, rtk_error *error) {
    ASSERT(world->entity_bytes >= sizeof(physics_entity));
    rtk_physics backend = {.size = sizeof backend};
    if (def->backend && (!sized_read(&backend, def->backend) || !backend.create_body || !backend.destroy_body ||
                         !backend.set_body_mode || !backend.write_bodies || !backend.step || !backend.read_bodies))
        return error_set(error, RTK_INVALID, "physics needs its size, and its first six functions");
    bodies *self = memory_new(&world->allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the bodies");
    self->world = world;
    self->backend = backend;
    if (backend.use_workers && world->workers.count > 1) backend.use_workers(backend.self, &world->workers);
    bodies_configure(self, def);
    self->history.length = def->replays ? world->history_ticks + 1 : 0;
    ((physics_world *)world)->bodies = *created = self;
    world->lists_body_changes = true;
    return RTK_OK;
}

void bodies_destroy(bodies *self) {
    if (!self) return;
    const rtk_allocator *allocator = &self->world->allocator;
    if (self->backend.step) backend_destroy_all(self);
    if (self->backend.restore_solver) self->backend.restore_solver(self->backend.self, NULL, 0);
    if (self->backend.use_workers) self->backend.use_workers(self->backend.self, NULL);
    contacts_free(&self->contacts, allocator);
    memory_free(allocator, self->history.slots);
    array_free(allocator, &self->writes);
    array_free(allocator, &self->broken);
    array_free(allocator, &self->colliders);
    array_free(allocator, &self->ids);
    array_free(allocator, &self->order);
    array_free(allocator, &self->subjects);
    array_free(allocator, &self->verdicts);
    array_free(allocator, &self->found);
    array_free(allocator, &self->wet_parts);
    self->world->lists_body_changes = false;
    memory_free(allocator, self);
}

bool bodies_has_move(const bodies *self, const entity *subject) {
    const body_slot *slot = entity_body(subject);
    const rtk_world *world = self->world;
    if (slot->type != RTK_BODY_KINEMATIC || !slot->id) return false;
    if (!bodies_before_step(self)) return slot->moved_tick == world->tick + 1 && !world->replaying;
    return slot->moved_run == world->run || slot->moved_tick == world->tick;
}

void bodies_note_move(bodies *self, entity *subject) {
    body_slot *slot = entity_body(subject);
    if (slot->type != RTK_BODY_KINEMATIC || slot->role == RTK_ROLE_GHOST || bodies_has_move(self, subject)) return;
    slot->moved_from = (pose_state){subject->state->motion.position, subject->state->motion.rotation};
    slot->moved_run = bodies_before_step(self) ? self->world->run : 0;
    slot->moved_tick = bodies_before_step(self) ? 0 : self->world->tick + 1;
    world_enlist(self->world, ROSTER_DRIVEN, subject);
}

rtk_motion bodies_motion_of_move(const bodies *self, const entity *subject) {
    const body_slot *slot = entity_body(subject);
    const pose_state *from = &slot->moved_from;
    const rtk_motion *to = &subject->state->motion;
    const rtk_vec3 start = vec3_add(from->position, quat_rotate(from->rotation, slot->inertia.centre));
    const rtk_vec3 end = vec3_add(to->position, quat_rotate(to->rotation, slot->inertia.centre));
    const rtk_vec3 turn =
        quat_equal(from->rotation, to->rotation) ? vec3_zero() : quat_difference(to->rotation, from->rotation);
    const float rate = (float)self->world->tick_rate;
    return (rtk_motion){from->position, from->rotation, vec3_scale(vec3_sub(end, start), rate), vec3_scale(turn, rate)};
}

static void fill_state(const bodies *self, const entity *subject, rtk_body_state *state) {
    const body_slot *slot = entity_body(subject);
    state->id = slot->id;
    state->awake = !subject->state->asleep;
    state->motion = subject->state->motion;
    state->force = state->torque = vec3_zero();
    if (bodies_has_move(self, subject)) {
        state->motion = bodies_motion_of_move(self, subject);
        state->awake = true;
    } else if (slot->type != record_body_type(subject->state) || subject->control == CONTROL_FOLLOWER ||
               slot->type == RTK_BODY_STATIC) {
        state->motion.velocity = state->motion.angular_velocity = vec3_zero();
        state->awake = false;
    } else if (slot->pushed_run == self->world->run && bodies_before_step(self)) {
        state->force = slot->force;
        state->torque = slot->torque;
    }
}

static uint32_t fill_writes(void *context, uint32_t begin, uint32_t end) {
    const bodies *self = context;
    entity *const *changed = self->world->changed[CHANGES_PHYSICS].items;
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        entity *subject = changed[i];
        bodies_fetch_ahead(changed, i, end);
        if (entity_body(subject)->id && subject->changes[CHANGES_PHYSICS] & (CHANGED_MOTION | CHANGED_BODY))
            fill_state(self, subject, &self->writes.items[begin + count++]);
        subject->changes[CHANGES_PHYSICS] = 0;
    }
    return count;
}

void bodies_sync(bodies *self) {
    rtk_world *world = self->world;
    const entity_list *changed = &world->changed[CHANGES_PHYSICS];
    if (changed->count == 0) return;
    bodies_wake_unsupported(self);
    if (!self->backend.step) {
        world_clear_changes(world, CHANGES_PHYSICS);
        return;
    }
    backend_reconcile(self);
    if (!array_reserve(&world->allocator, &self->writes, changed->capacity)) {
        world_fail_no_memory(world);
        return;
    }
    const uint32_t count = tasks_filter(&world->workers, changed->count, BODIES_A_TASK, fill_writes, self,
                                        self->writes.items, ITEM_SIZE(&self->writes));
    world_empty_changes(world, CHANGES_PHYSICS);
    if (count) self->backend.write_bodies(self->backend.self, self->writes.items, count);
}

static bool is_local_body(void *context, entity *subject) {
    return entity_exists(subject) && subject->control != CONTROL_FOLLOWER && !world_rolls_back(context, subject) &&
           record_body_type(subject->state) == RTK_BODY_DYNAMIC;
}

/* Local bodies change their mode when a replay begins and ends. */
static void switch_local_bodies(bodies *self) {
    FOR_EACH_ENTITY (subject, self->world->rosters[ROSTER_LOCAL])
        world_mark_in(self->world, CHANGES_PHYSICS, subject, CHANGED_BODY);
    bodies_sync(self);
}

void bodies_begin_replay(bodies *self, rtk_tick tick) {
    rtk_world *world = self->world;
    world_sift(world, ROSTER_LOCAL, is_local_body, world);
    self->ids.count = 0;
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_LOCAL])
        if (entity_body(subject)->id && !array_push(&world->allocator, &self->ids, entity_body(subject)->id))
            world_fail_no_memory(world);
    if (self->backend.begin_replay) self->backend.begin_replay(self->backend.self, self->ids.items, self->ids.count);
    contacts_hold(self);
    world_rewind(world, tick);
    switch_local_bodies(self);
    solver_history_restore(self, tick);
    warm_starts_apply(self);
}

void bodies_end_replay(bodies *self) {
    world_end_replay(self->world);
    switch_local_bodies(self);
    if (self->backend.end_replay) self->backend.end_replay(self->backend.self);
    contacts_release(self);
}
