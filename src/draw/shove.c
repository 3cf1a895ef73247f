/* Keeps late bodies out of the players that push them. */
#include "draw/shove.h"

#include "base/vector.h"
#include "physics/extrapolate.h"
#include "physics/masks.h"
#include "world/recipe.h"

static const float RAMP_SECONDS = 0.5f;
/* Bodies in contact sink this far into each other. */
static const float SLACK_METRES = 0.02f;
/* A body is put at most this many times as far from a shover's axis, so one that crosses the axis doesn't jump. */
static const float MOST_SPREAD = 2.5f;

bool shove_begin(shovers *self, const rtk_world *world, bool is_rationed, float elapsed) {
    self->strength = float_clamp(self->strength + (is_rationed ? elapsed : -elapsed) / RAMP_SECONDS, 0, 1);
    self->up = bodies_up(world_bodies(world));
    self->count = 0;
    return self->strength > 0;
}

/* The ball about the origin of a mesh or a hull need not lie inside it. */
static bool is_solid_primitive(const entity *subject) {
    return entity_exists(subject) && record_is_moving_body(subject->state) && !subject->blueprint.def.sensor &&
           !subject->blueprint.def.shape.mesh && blueprint_radius(&subject->blueprint) > 0;
}

static bool is_avatar(const entity *subject) { return record_core_bits(subject->state) & CORE_AVATAR; }

bool shove_wants(const shovers *self, const entity *subject) {
    return self->count < MOST_SHOVERS && is_avatar(subject) && !entity_is_unconfirmed(subject) &&
           is_solid_primitive(subject);
}

void shove_add(shovers *self, const rtk_world *world, const entity *avatar, const rtk_ease_sample *drawn) {
    const float upright = fabsf(vec3_dot(quat_rotate(drawn->transform.rotation, vec3(0, 1, 0)), self->up));
    const rtk_shape *shape = &avatar->blueprint.def.shape;
    /* A cylinder shoves as the capsule inside it. */
    const float cap = shape->kind == RTK_SHAPE_CYLINDER ? shape->radius : 0;
    self->items[self->count++] =
        (shover){avatar->handle, drawn->transform.position, drawn->velocity, entity_inner_radius(world, avatar),
                 upright > 0.99f ? float_max(shape->half_height - cap, 0) : 0};
}

static bool is_loose(const entity *subject) {
    return subject->received.newest && record_body_type(subject->state) == RTK_BODY_DYNAMIC && !is_avatar(subject) &&
           !subject->first_child && !record_has(subject->state, SLOT_JOINT) && is_solid_primitive(subject);
}

static bool gives_way(const rtk_world *world, const entity *subject, const entity *avatar) {
    return avatar && !record_has(avatar->state, SLOT_JOINT) &&
           subject->blueprint.def.mass <= avatar->blueprint.def.mass && layers_stop(world, avatar, subject);
}

void shove_aside(const shovers *self, const rtk_world *world, const entity *subject, rtk_ease_sample *drawn) {
    if (self->count == 0 || !is_loose(subject)) return;
    const float radius = entity_inner_radius(world, subject) - SLACK_METRES;
    for (const shover *each = self->items; each < self->items + self->count; each++) {
        const rtk_vec3 apart = vec3_sub(drawn->transform.position, each->position), out = level(apart, self->up);
        const float above = float_max(fabsf(vec3_dot(apart, self->up)) - each->half_height, 0);
        const float reach = radius + each->radius, clear_square = reach * reach - above * above;
        const float square = vec3_dot(out, out);
        if (square >= clear_square || square == 0 || !gives_way(world, subject, world_entity(world, each->handle)))
            continue;

        const float spread = float_min(sqrtf(clear_square / square), MOST_SPREAD);
        const rtk_vec3 passing = level(vec3_sub(drawn->velocity, each->velocity), self->up);
        rtk_vec3 sliding = vec3_scale(passing, spread - 1);
        if (spread < MOST_SPREAD) sliding = vec3_add_scaled(sliding, out, -spread * vec3_dot(passing, out) / square);
        drawn->transform.position = vec3_add_scaled(drawn->transform.position, out, self->strength * (spread - 1));
        drawn->velocity = vec3_add_scaled(drawn->velocity, sliding, self->strength);
    }
}
