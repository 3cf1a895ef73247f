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

static bool is_awake(void *context, entity *subject) {
    (void)context;
    return entity_exists(subject) && !subject->state->asleep && subject->control != CONTROL_FOLLOWER;
}

static bool is_sound(const rtk_motion *motion) {
    return grid_holds_position(motion->position) && quat_is_usable(motion->rotation) &&
           grid_holds_velocity(motion->velocity) && grid_holds_velocity(motion->angular_velocity);
}

/* Copies the awake bodies from the backend into their records. One whose motion is unsound is stopped instead. */
static void read_back(bodies *self) {
    rtk_world *world = self->world;
    const rtk_body_state *states = NULL;
    const uint32_t count = self->backend.read_bodies(self->backend.self, &states);
    for (uint32_t i = 0; i < count; i++) {
        entity *subject = world_by_body(world, states[i].id);
        if (!subject || entity_body(subject)->id != states[i].id) continue;
        const record *state = subject->state;
        if (subject->control == CONTROL_FOLLOWER || entity_body(subject)->type != record_body_type(state) ||
            bodies_has_move(self, subject)) {
            /* The world knows exactly where it ends up; the backend is told again before it is next asked. */
            world_mark_in(world, CHANGES_PHYSICS, subject, CHANGED_MOTION);
        } else if (is_sound(&states[i].motion)) {
            world_set_motion(world, subject, &states[i].motion, false, state->rest_ticks);
        } else {
            const rtk_motion stopped = {.position = state->motion.position, .rotation = state->motion.rotation};
            world_set_motion(world, subject, &stopped, true, 0);
            log_line(&world->logger, RTK_LOG_WARNING,
                     "%s: physics left its motion out of range or not finite, so it was stopped",
                     entity_label(subject));
        }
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

static bool is_awake_dynamic(const entity *subject) {
    return subject && !subject->state->asleep && entity_body(subject)->id &&
           entity_body(subject)->type == RTK_BODY_DYNAMIC;
}

static bool is_moving_support(const entity *subject) {
    return subject && entity_body(subject)->type == RTK_BODY_KINEMATIC && !motion_is_still(&subject->state->motion);
}

/* For two bodies that touch or are jointed: they sleep together, and nothing rests on a platform that moves. */
static void link_island(bodies *self, entity *a, entity *b) {
    if (is_awake_dynamic(a) && is_awake_dynamic(b)) {
        if (entity_body(a)->role == entity_body(b)->role) groups_join(self, GROUP_ISLAND, a, b);
    } else if (is_awake_dynamic(a) && is_moving_support(b)) {
        a->state->rest_ticks = 0;
    } else if (is_awake_dynamic(b) && is_moving_support(a)) {
        b->state->rest_ticks = 0;
    }
}

static void count_rest(const bodies *self, entity *subject) {
    record *state = subject->state;
    const float reach = float_clamp(blueprint_radius(&subject->blueprint), 0.1f, 10);
    const bool slow = vec3_length(state->motion.velocity) < self->sleep_speed &&
                      vec3_length(state->motion.angular_velocity) * reach < self->sleep_speed;
    state->rest_ticks = !slow ? 0 : state->rest_ticks < self->sleep_ticks ? state->rest_ticks + 1 : self->sleep_ticks;
}

/* The count of resting ticks is part of a body's state, so a client's bodies fall asleep on the server's tick. */
static void sleep_resting_islands(bodies *self) {
    rtk_world *world = self->world;
    const entity_list *awake = &world->rosters[ROSTER_AWAKE];
    FOR_EACH_ENTITY (subject, *awake)
        if (is_awake_dynamic(subject)) count_rest(self, subject);

    groups_reset(self, GROUP_ISLAND);
    for (uint32_t i = 0; i < self->contacts.reported.count; i++) {
        const rtk_contact *contact = &self->contacts.reported.items[i];
        if (!contact->sensor && contact->phase != RTK_CONTACT_END)
            link_island(self, world_entity(world, contact->a), world_entity(world, contact->b));
    }
    FOR_EACH_ENTITY (holder, world->rosters[ROSTER_JOINTS]) {
        const body_slot *slot = entity_body(holder);
        if (slot->joint_id) link_island(self, world_by_body(world, slot->joint_a), world_by_body(world, slot->joint_b));
    }

    FOR_EACH_ENTITY (subject, *awake)
        if (is_awake_dynamic(subject) && subject->state->rest_ticks < self->sleep_ticks)
            group_of(self, GROUP_ISLAND, subject)->flagged = true;
    FOR_EACH_ENTITY (subject, *awake) {
        if (!is_awake_dynamic(subject) || group_of(self, GROUP_ISLAND, subject)->flagged) continue;
        const rtk_motion still = {.position = subject->state->motion.position,
                                  .rotation = subject->state->motion.rotation};
        world_set_motion(world, subject, &still, true, 0);
    }
}

void bodies_step(bodies *self) {
    rtk_world *world = self->world;
    ASSERT(world->in_tick && self->stepped_run != world->run);
    if (world->replaying && !world->authority) repeat_recorded_moves(self);
    world_sift(world, ROSTER_DRIVEN, drive, self);
    world_sift(world, ROSTER_AWAKE, is_awake, NULL);
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_AWAKE]) stop_if_left_alone(self, subject);
    water_stir(self);
    bodies_sync(self);
    /* A vehicle's springs must know of its lift, and then controllers may wake more bodies. */
    water_push(self);
    controllers_step(self);
    water_push(self);

    if (self->backend.step) {
        rtk_error cause = {RTK_INVALID, ""};
        joints_drive(self);
        if (self->backend.step(self->backend.self, world->dt, self->gravity, &cause) != RTK_OK) world->failure = cause;
        read_back(self);
    }
    controllers_finish(self);
    self->stepped_run = world->run;
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_AWAKE])
        if (is_awake(NULL, subject) && !entity_body(subject)->id) drift(world, subject);
    contacts_update(self);
    /* Only now: a pair of sleepers never ends, and a sensor that has just stopped may have left one behind. */
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_AWAKE]) {
        const record *state = subject->state;
        if (is_awake(NULL, subject) && entity_body(subject)->id && record_body_type(state) != RTK_BODY_DYNAMIC &&
            motion_is_still(&state->motion))
            world_set_motion(world, subject, &state->motion, true, 0);
    }
    joints_break(self);
    joints_keep_awake(self);
    sleep_resting_islands(self);
}
