/* Copies the awake bodies from the backend into their records. It goes by id, since the backend's order may differ from
 * run to run, and the change lists and rosters take theirs from this. */
#include "base/tasks.h"
#include "physics/bodies.h"
#include "world/grid.h"

/* A body's verdict is this, or else what world_begin_mark returned. */
enum { NOT_TAKEN = 1 << CHANGE_LISTS };

typedef struct reading {
    bodies *physics;
    const rtk_body_state *states;
    const keyed *order; /* Ids, with their places in `states`. */
} reading;

static inline bool is_sound(const rtk_motion *motion) {
    return grid_holds_position(motion->position) && quat_is_usable(motion->rotation) &&
           grid_holds_velocity(motion->velocity) && grid_holds_velocity(motion->angular_velocity);
}

/* Whether the world knows exactly where the body ends up, whatever the backend says. */
static inline bool is_placed_by_world(const bodies *self, const entity *subject) {
    const body_slot *slot = entity_body(subject);
    return subject->control == CONTROL_FOLLOWER || slot->type != record_body_type(subject->state) ||
           (slot->type == RTK_BODY_KINEMATIC && bodies_has_move(self, subject));
}

static void take_state(bodies *self, entity *subject, const rtk_body_state *read) {
    rtk_world *world = self->world;
    const record *state = subject->state;
    if (entity_body(subject)->id != read->id) return;
    if (is_placed_by_world(self, subject)) {
        /* The backend is told again before it is next asked. */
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

/* What take_state does for a body that was awake and has simply moved, short of adding it to the lists. */
static void take_usual_states(void *context, uint32_t begin, uint32_t end, uint32_t worker) {
    (void)worker;
    const reading run = *(const reading *)context;
    const rtk_world *world = run.physics->world;
    entity **subjects = run.physics->subjects.items;
    uint8_t *verdicts = run.physics->verdicts.items;
    for (uint32_t i = begin; i < end; i++) subjects[i] = world_by_body(world, (rtk_body_id)run.order[i].key);
    for (uint32_t i = begin; i < end; i++) {
        entity *subject = subjects[i];
        const rtk_body_state *read = &run.states[run.order[i].index];
        bodies_fetch_ahead(subjects, i, end);
        if (entity_body(subject)->id != read->id || subject->state->asleep || !(subject->rosters >> ROSTER_AWAKE & 1) ||
            is_placed_by_world(run.physics, subject) || !is_sound(&read->motion)) {
            verdicts[i] = NOT_TAKEN;
            continue;
        }
        subject->state->motion = read->motion;
        verdicts[i] = (uint8_t)world_begin_mark(world, subject, CHANGED_MOTION);
    }
}

void bodies_read_back(bodies *self) {
    rtk_world *world = self->world;
    reading run = {.physics = self};
    const uint32_t given = self->backend.read_bodies(self->backend.self, &run.states);
    uint32_t count = 0;
    for (uint32_t i = 0; i < given && count < world->entities.count; i++)
        if (world_by_body(world, run.states[i].id)) self->order.items[count++] = (keyed){run.states[i].id, i};
    run.order = sort_long_list(self->order.items, count);
    tasks_for_ranges(&world->workers, count, BODIES_A_TASK, take_usual_states, &run);
    for (uint32_t i = 0; i < count; i++) {
        if (self->verdicts.items[i] == NOT_TAKEN)
            take_state(self, self->subjects.items[i], &run.states[run.order[i].index]);
        else
            world_finish_mark(world, self->subjects.items[i], CHANGED_MOTION, self->verdicts.items[i]);
    }
}
