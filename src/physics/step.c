/* The physics of one tick. */
#include "base/task_filter.h"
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
static bool is_left_alone(const bodies *self, const entity *subject) {
    const record *state = subject->state;
    return state->rest_ticks == REST_IMPLIED_VELOCITY && record_body_type(state) == RTK_BODY_KINEMATIC &&
           !bodies_has_move(self, subject) && (subject->control == CONTROL_OWN || entity_body(subject)->scripted_here);
}

static void stop(rtk_world *world, entity *subject) {
    const rtk_motion *motion = &subject->state->motion;
    const rtk_motion stopped = {.position = motion->position, .rotation = motion->rotation};
    /* Contacts are found at the poses that a step starts from, so a sensor needs one more step. */
    world_set_motion(world, subject, &stopped, !subject->blueprint.def.sensor, 0);
}

static bool is_awake(const entity *subject) {
    return entity_exists(subject) && !subject->state->asleep && subject->control != CONTROL_FOLLOWER;
}

/* Runs a pass over ROSTER_AWAKE on the workers. It leaves in `subjects` those that need more than it may do. */
static entity_list *filter_awake(bodies *self, task_filter *pass) {
    self->subjects.count = tasks_filter(&self->world->workers, self->world->rosters[ROSTER_AWAKE].count, BODIES_A_TASK,
                                        pass, self, self->subjects.items, ITEM_SIZE(&self->subjects));
    return &self->subjects;
}

static uint32_t find_stopped(void *context, uint32_t begin, uint32_t end) {
    const bodies *self = context;
    entity *const *awake = self->world->rosters[ROSTER_AWAKE].items;
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        entities_fetch_ahead(awake, i, end);
        if (!is_awake(awake[i]) || is_left_alone(self, awake[i])) self->subjects.items[begin + count++] = awake[i];
    }
    return count;
}

/* Takes out of ROSTER_AWAKE what no longer belongs, and stops what is left alone. */
static void review_awake(bodies *self) {
    const entity_list *stopped = filter_awake(self, find_stopped);
    uint32_t gone = 0;
    FOR_EACH_ENTITY (subject, *stopped) {
        if (is_awake(subject))
            stop(self->world, subject);
        else
            stopped->items[gone++] = subject;
    }
    world_strike_off(self->world, ROSTER_AWAKE, stopped->items, gone);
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

static bool is_still_support(const entity *subject) {
    return record_body_type(subject->state) != RTK_BODY_DYNAMIC && motion_is_still(&subject->state->motion);
}

/* Also finds those that drift, and those that may fall asleep. */
static uint32_t count_rests(void *context, uint32_t begin, uint32_t end) {
    const bodies *self = context;
    entity *const *awake = self->world->rosters[ROSTER_AWAKE].items;
    uint32_t count = 0;
    for (uint32_t i = begin; i < end; i++) {
        entity *subject = awake[i];
        bodies_fetch_ahead(awake, i, end);
        if (!is_awake(subject)) continue;
        if (!entity_body(subject)->id || is_still_support(subject) ||
            (entity_is_awake_dynamic(subject) && sleep_count_rest(self, subject)))
            self->subjects.items[begin + count++] = subject;
    }
    return count;
}

/* The rest of the step for the awake: the backend has moved only those with a body, and puts none to sleep. */
static void settle(bodies *self) {
    entity_list *found = filter_awake(self, count_rests);
    uint32_t rested = 0;
    FOR_EACH_ENTITY (subject, *found) {
        if (!entity_body(subject)->id)
            drift(self->world, subject);
        else if (is_still_support(subject))
            world_set_motion(self->world, subject, &subject->state->motion, true, 0);
        else
            found->items[rested++] = subject;
    }
    found->count = rested;
    sleep_resting_islands(self, found);
}

static void step_backend(bodies *self) {
    rtk_error cause = {RTK_INVALID, ""};
    joints_drive(self);
    if (self->backend.step(self->backend.self, self->world->dt, self->gravity, &cause) != RTK_OK)
        self->world->failure = cause;
    bodies_read_back(self);
}

static bool make_room(bodies *self) {
    const rtk_allocator *allocator = &self->world->allocator;
    const size_t most = self->world->entities.capacity;
    if (array_reserve(allocator, &self->order, 2 * most) && array_reserve(allocator, &self->subjects, most) &&
        array_reserve(allocator, &self->verdicts, most))
        return true;
    world_fail_no_memory(self->world);
    return false;
}

void bodies_step(bodies *self) {
    rtk_world *world = self->world;
    ASSERT(world->in_tick && self->stepped_run != world->run);
    if (world->replaying && !world->authority) repeat_recorded_moves(self);
    world_sift(world, ROSTER_DRIVEN, drive, self);
    const bool has_room = make_room(self);
    if (has_room) review_awake(self);
    water_stir(self);
    bodies_sync(self);
    /* A vehicle's springs must know of its lift, and then controllers may wake more bodies. */
    water_push(self);
    controllers_step(self);
    water_push(self);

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
