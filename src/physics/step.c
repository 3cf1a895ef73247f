/* The physics of one tick. */
#include "physics/controller.h"
#include "physics/joints.h"
#include "physics/water.h"
#include "world/grid.h"

/* A replay doesn't simulate local bodies: it moves them along the path that they took. */
static void repeat_recorded_moves(bodies *self) {
    rtk_world *world = self->world;
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_RECENT]) {
        if (world_rolls_back(world, subject) || !entity_exists(subject) || !record_is_moving_body(subject->state))
            continue;
        const record *then = timeline_at(&subject->history, world->tick);
        const bool dynamic = record_body_type(subject->state) == RTK_BODY_DYNAMIC;
        if (!then || (!dynamic && (then->rest_ticks != REST_IMPLIED_VELOCITY || bodies_has_move(self, subject))))
            continue;
        if (motion_equal(&then->motion, &subject->state->motion)) continue;
        bodies_note_move(self, subject);
        world_set_motion(world, subject, &then->motion, then->asleep, then->rest_ticks);
    }
}

static void apply_transform_edit(bodies *self, entity *subject) {
    const body_slot *slot = entity_body(subject);
    if (slot->edited_run != self->world->run) return;
    rtk_motion motion = subject->state->motion;
    motion.position = slot->edit.position;
    motion.rotation = slot->edit.rotation;
    if (!motion_equal(&motion, &subject->state->motion))
        world_set_motion(self->world, subject, &motion, subject->state->asleep, 0);
}

/* Readies a body that the game has moved for the physics step. Returns whether it stays in ROSTER_DRIVEN. */
static bool drive(void *context, entity *subject) {
    bodies *self = context;
    if (!entity_exists(subject)) return false;
    apply_transform_edit(self, subject);
    if (!bodies_has_move(self, subject)) return false;
    world_mark_in(self->world, CHANGES_PHYSICS, subject, CHANGED_MOTION);
    if (subject->control != CONTROL_FOLLOWER && record_body_type(subject->state) == RTK_BODY_KINEMATIC) {
        const rtk_motion move = bodies_motion_of_move(self, subject);
        rtk_motion motion = subject->state->motion;
        motion.velocity = vec3_limit(move.velocity, GRID_MAX_SPEED);
        motion.angular_velocity = move.angular_velocity;
        world_set_motion(self->world, subject, &motion, false, REST_IMPLIED_VELOCITY);
    }
    /* A move from outside a tick must be found again by a replay of this tick. */
    return entity_body(subject)->moved_tick == self->world->tick;
}

/* A kinematic body that was being moved stops once it is left alone. Where only the server's game moves it, going on
 * is the client's best guess. */
static void stop_if_left_alone(bodies *self, entity *subject) {
    const record *state = subject->state;
    if (record_body_type(state) != RTK_BODY_KINEMATIC || state->rest_ticks != REST_IMPLIED_VELOCITY ||
        bodies_has_move(self, subject) || (subject->control != CONTROL_OWN && !entity_body(subject)->scripted_here))
        return;
    const rtk_motion stopped = {.position = state->motion.position, .rotation = state->motion.rotation};
    /* Contacts are found at the poses that a step starts from, so a sensor needs one more step. */
    world_set_motion(self->world, subject, &stopped, !subject->blueprint.def.sensor, 0);
}

static bool is_awake(const entity *subject) {
    return entity_exists(subject) && !subject->state->asleep && subject->control != CONTROL_FOLLOWER;
}

/* Readies an awake body for the physics step. Returns whether it stays in ROSTER_AWAKE. */
static bool ready(void *context, entity *subject) {
    if (!is_awake(subject)) return false;
    stop_if_left_alone(context, subject);
    return true;
}

static bool is_sound(const rtk_motion *motion) {
    return grid_holds_position(motion->position) && quat_is_usable(motion->rotation) &&
           grid_holds_velocity(motion->velocity) && grid_holds_velocity(motion->angular_velocity);
}

/* One whose motion is unsound is stopped instead. */
static void take_state(bodies *self, entity *subject, const rtk_body_state *read) {
    rtk_world *world = self->world;
    const record *state = subject->state;
    const body_slot *slot = entity_body(subject);
    if (slot->id != read->id) return;
    if (subject->control == CONTROL_FOLLOWER || slot->type != record_body_type(state) ||
        (slot->type == RTK_BODY_KINEMATIC && bodies_has_move(self, subject))) {
        /* The world knows exactly where it ends up; the backend is told again before it is next asked. */
        world_mark_in(world, CHANGES_PHYSICS, subject, CHANGED_MOTION);
    } else if (is_sound(&read->motion)) {
        world_set_motion(world, subject, &read->motion, false, state->rest_ticks);
    } else {
        const rtk_motion stopped = {.position = state->motion.position, .rotation = state->motion.rotation};
        world_set_motion(world, subject, &stopped, true, 0);
        log_line(&world->logger, RTK_LOG_WARNING,
                 "%s: physics left its motion out of range or not finite, so it was stopped", entity_label(subject));
    }
}

/* Copies the awake bodies from the backend into their records. It goes by id, since the backend's order may differ from
 * run to run, and the change lists and rosters take theirs from this. */
static void read_back(bodies *self) {
    rtk_world *world = self->world;
    const rtk_body_state *states = NULL;
    const uint32_t read = self->backend.read_bodies(self->backend.self, &states);
    uint32_t count = 0;
    for (uint32_t i = 0; i < read && count < world->entities.count; i++)
        if (world_by_body(world, states[i].id)) self->order.items[count++] = (keyed){states[i].id, i};
    const keyed *order = sort_long_list(self->order.items, count);
    entity **subjects = self->subjects.items;
    for (uint32_t i = 0; i < count; i++) subjects[i] = world_by_body(world, (rtk_body_id)order[i].key);
    for (uint32_t i = 0; i < count; i++) {
        bodies_fetch_ahead(subjects, i, count);
        take_state(self, subjects[i], &states[order[i].index]);
    }
}

/* What has no body in the backend moves at its own velocities. */
static void drift(rtk_world *world, entity *subject) {
    const record *state = subject->state;
    if (record_core_bits(state) & CORE_DISABLED) return;
    rtk_motion motion = state->motion;
    motion.position = vec3_add_scaled(motion.position, motion.velocity, world->dt);
    if (!vec3_is_zero(motion.angular_velocity))
        motion.rotation = quat_turn(motion.rotation, vec3_scale(motion.angular_velocity, world->dt));
    if (!grid_holds_position(motion.position))
        motion = (rtk_motion){.position = state->motion.position, .rotation = motion.rotation};
    world_set_motion(world, subject, &motion, motion_is_still(&motion), 0);
}

/* The rest of the step for the awake: the backend has moved only those with a body, and puts none to sleep. */
static void settle(bodies *self) {
    rtk_world *world = self->world;
    const entity_list *awake = &world->rosters[ROSTER_AWAKE];
    entity_list *rested = &self->subjects;
    rested->count = 0;
    for (uint32_t i = 0; i < awake->count; i++) {
        entity *subject = awake->items[i];
        bodies_fetch_ahead(awake->items, i, awake->count);
        const record *state = subject->state;
        if (!is_awake(subject)) continue;
        if (!entity_body(subject)->id)
            drift(world, subject);
        else if (record_body_type(state) != RTK_BODY_DYNAMIC && motion_is_still(&state->motion))
            world_set_motion(world, subject, &state->motion, true, 0);
        else if (entity_is_awake_dynamic(subject) && sleep_count_rest(self, subject))
            rested->items[rested->count++] = subject;
    }
    sleep_resting_islands(self, rested);
}

static void step_backend(bodies *self) {
    rtk_error cause = {RTK_INVALID, ""};
    joints_drive(self);
    if (self->backend.step(self->backend.self, self->world->dt, self->gravity, &cause) != RTK_OK)
        self->world->failure = cause;
    read_back(self);
}

static bool make_room(bodies *self) {
    const rtk_allocator *allocator = &self->world->allocator;
    const size_t most = self->world->entities.capacity;
    if (array_reserve(allocator, &self->order, 2 * most) && array_reserve(allocator, &self->subjects, most))
        return true;
    world_fail_no_memory(self->world);
    return false;
}

void bodies_step(bodies *self) {
    rtk_world *world = self->world;
    ASSERT(world->in_tick && self->stepped_run != world->run);
    if (world->replaying && !world->authority) repeat_recorded_moves(self);
    world_sift(world, ROSTER_DRIVEN, drive, self);
    world_sift(world, ROSTER_AWAKE, ready, self);
    water_stir(self);
    bodies_sync(self);
    /* A vehicle's springs must know of its lift, and then controllers may wake more bodies. */
    water_push(self);
    controllers_step(self);
    water_push(self);

    const bool has_room = make_room(self);
    if (has_room && self->backend.step) step_backend(self);
    controllers_finish(self);
    self->stepped_run = world->run;
    /* Before anything falls asleep: a pair of sleepers never ends, and a sensor that has just stopped may have left one
     * behind. */
    contacts_update(self);
    joints_break(self);
    joints_keep_awake(self);
    if (has_room) settle(self);
}
