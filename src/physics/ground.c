/* What a controller stands on. It floats above that, so no contact carries it or passes its weight on. */
#include "physics/ground.h"

#include "physics/masks.h"
#include "physics/room_filter.h"
#include "world/grid.h"
#include "world/recipe.h"

/* Light ground is pressed by no more than these multiples of its own mass. A force is not a contact: beyond them, it
 * would shoot a pebble out from under a giant. */
static const float HEAVIEST_WEIGHT = 4, HEAVIEST_REACTION = 0.25f;
/* How many times one probe is cast, when it meets bodies that ignore the subject's layers. */
enum { MOST_PASSED = 5 };

typedef struct bearing {
    const rtk_world *world;
    const entity *rider;
} bearing;

static bool can_bear(const void *context, const entity *collider) {
    const bearing *self = context;
    while (collider->parent) collider = collider->parent;
    return layers_stop(self->world, collider, self->rider);
}

bool ground_find(const bodies *self, const entity *subject, const ground_probe *probe, ground *found) {
    rtk_body_query query = {
        .size = sizeof query,
        .shape = {.kind = probe->radius > 0 ? RTK_SHAPE_SPHERE : RTK_SHAPE_NONE, .radius = probe->radius},
        .origin = probe->origin,
        .rotation = quat_identity(),
        .translation = vec3_scale(probe->direction, probe->length),
        .layers = entity_layers(self->world, subject).collides_with,
        .ignore = entity_body(subject)->id,
        .solid_only = true};
    query_filter filter;
    room_filter_query(self, subject, &filter, &query);
    if (probe->half_height > 0) {
        query.shape.kind = RTK_SHAPE_CAPSULE;
        query.shape.half_height = probe->half_height;
        query.rotation = subject->state->motion.rotation;
    }
    const bearing wanted = {self->world, subject};
    rtk_body_hit hit;
    for (int i = 0; i < MOST_PASSED && self->backend.cast && self->backend.cast(self->backend.self, &query, &hit);
         i++) {
        entity *body = world_by_body(self->world, hit.id);
        if (!body || layers_stop(self->world, body, subject)) {
            *found = (ground){body, hit.fraction * probe->length, hit.point, hit.normal};
            return true;
        }
        /* Such a body is rare, so only now is each one asked. A backend that ignores the filter skips its layers. */
        if (filter.is_target) query.layers &= ~entity_layers(self->world, body).layers;
        filter.is_target = can_bear;
        filter.context = &wanted;
    }
    return false;
}

static pose_state pose_after_step(const bodies *self, const entity *body) {
    const rtk_motion *motion = &body->state->motion;
    const float dt = self->world->dt;
    const rtk_vec3 centre = entity_body(body)->inertia.centre;
    const rtk_quat rotation = vec3_is_zero(motion->angular_velocity)
                                  ? motion->rotation
                                  : quat_turn(motion->rotation, vec3_scale(motion->angular_velocity, dt));
    const rtk_vec3 swing = vec3_sub(quat_rotate(motion->rotation, centre), quat_rotate(rotation, centre));
    return (pose_state){vec3_add(motion->position, vec3_add_scaled(swing, motion->velocity, dt)), rotation};
}

bool ground_travel(const bodies *self, const ground *under, rtk_vec3 point, rtk_vec3 *travel, rtk_quat *turn) {
    const entity *body = under->body;
    *travel = vec3_zero();
    *turn = quat_identity();
    if (!body) return false;
    const rtk_motion *motion = &body->state->motion;
    pose_state from = {motion->position, motion->rotation}, to = from;
    if (bodies_has_move(self, body))
        from = entity_body(body)->moved_from;
    else if (body->control != CONTROL_FOLLOWER && !motion_is_still(motion))
        to = pose_after_step(self, body);
    else
        return false;

    /* A rider follows where the platform really ends up, or the rounding would add up. */
    if (entity_is_on_grid(body) && body->control != CONTROL_FOLLOWER && !ground_is_dynamic(under)) {
        const rtk_motion snapped = grid_snap(&(rtk_motion){.position = to.position, .rotation = to.rotation});
        to = (pose_state){snapped.position, snapped.rotation};
    }
    if (!quat_equal(from.rotation, to.rotation))
        *turn = quat_normalize(quat_mul(to.rotation, quat_inverse(from.rotation)));
    const rtk_vec3 arm = vec3_sub(point, from.position);
    *travel = vec3_add(vec3_sub(to.position, from.position), vec3_sub(quat_rotate(*turn, arm), arm));
    return true;
}

void ground_press(bodies *self, const entity *subject, const ground *under, const ground_load *load) {
    entity *body = under->body;
    if (!ground_is_dynamic(under) || (body->state->asleep && !load->wakes)) return;
    /* What only this client has must not move what the server has too. */
    if (world_rolls_back(self->world, body) && !world_rolls_back(self->world, subject)) return;
    const body_slot *slot = entity_body(body);
    const float mass = entity_body(subject)->mass;
    const rtk_vec3 force = vec3_add(vec3_scale(load->weight, float_min(mass, HEAVIEST_WEIGHT * slot->mass)),
                                    vec3_scale(load->reaction, float_min(mass, HEAVIEST_REACTION * slot->mass)));
    bodies_add_force(self, body, force, vec3_cross(vec3_sub(under->point, pose_centre(body)), force));
    /* Unlike the game's forces, a steady weight lets the ground fall asleep. */
    world_set_motion(self->world, body, &body->state->motion, false, load->wakes ? 0 : body->state->rest_ticks);
}
