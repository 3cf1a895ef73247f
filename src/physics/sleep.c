/* When bodies fall asleep. The count of resting ticks is part of a body's state, so a client's bodies fall asleep on
 * the server's tick. */
#include "physics/state.h"

/* An island's `mark`. */
enum { ISLAND_UNJUDGED, ISLAND_RESTLESS, ISLAND_RESTED };

static bool is_slow(const bodies *self, const entity *subject) {
    const rtk_motion *motion = &subject->state->motion;
    return vec3_length(motion->velocity) < self->sleep_speed &&
           vec3_length(motion->angular_velocity) * float_clamp(blueprint_radius(&subject->blueprint), 0.1f, 10) <
               self->sleep_speed;
}

bool sleep_count_rest(const bodies *self, entity *subject) {
    record *state = subject->state;
    if (!is_slow(self, subject))
        state->rest_ticks = 0;
    else
        state->rest_ticks = state->rest_ticks < self->sleep_ticks ? state->rest_ticks + 1 : self->sleep_ticks;
    return state->rest_ticks == self->sleep_ticks;
}

static bool is_moving_support(const entity *subject) {
    return entity_body(subject)->type == RTK_BODY_KINEMATIC && !motion_is_still(&subject->state->motion);
}

/* For two bodies that touch or are jointed: they sleep together, and nothing rests on a platform that moves. */
static void link_island(bodies *self, entity *a, entity *b) {
    if (!a || !b) return;
    const bool a_is_awake = entity_is_awake_dynamic(a), b_is_awake = entity_is_awake_dynamic(b);
    if (a_is_awake && b_is_awake) {
        if (entity_body(a)->role == entity_body(b)->role) groups_join(self, GROUP_ISLAND, a, b);
    } else if (a_is_awake && is_moving_support(b)) {
        a->state->rest_ticks = 0;
    } else if (b_is_awake && is_moving_support(a)) {
        b->state->rest_ticks = 0;
    }
}

static void find_islands(bodies *self) {
    const rtk_world *world = self->world;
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
}

static bool has_all_rested(const bodies *self, entity *first) {
    entity *at = first;
    do {
        if (at->state->rest_ticks < self->sleep_ticks) return false;
        at = group_next(self, GROUP_ISLAND, at);
    } while (at != first);
    return true;
}

void sleep_resting_islands(bodies *self, const entity_list *rested) {
    find_islands(self);
    FOR_EACH_ENTITY (subject, *rested) {
        group *island = group_of(self, GROUP_ISLAND, subject);
        if (island->mark == ISLAND_UNJUDGED)
            island->mark = has_all_rested(self, subject) ? ISLAND_RESTED : ISLAND_RESTLESS;
        if (island->mark == ISLAND_RESTLESS) continue;
        const rtk_motion still = {.position = subject->state->motion.position,
                                  .rotation = subject->state->motion.rotation};
        world_set_motion(self->world, subject, &still, true, 0);
    }
}
