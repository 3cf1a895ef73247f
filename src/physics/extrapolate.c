/* Extrapolates a body's state. For collisions the body is a ball about its centre of mass, and the static
 * world is the few planes that this ball meets on the straight way to where the path would end. */
#include "physics/extrapolate.h"

#include "base/vector.h"
#include "physics/masks.h"
#include "physics/room_filter.h"
#include "physics/water.h"
#include "world/recipe.h"

/* The ball that is cast is this much of the body's, so that it clears what the body rests on. */
static const float PROBE_SHARE = 0.8f;
static const float SLOWEST_BOUNCE = 1;
/* Friction stops a solid ball's slip by taking this much of it from the velocity, and the rest from the spin. */
static const float ROLLING_SHARE = 2.0f / 7;

float entity_inner_radius(const rtk_world *world, const entity *subject) {
    const rtk_shape *shape = &subject->blueprint.def.shape;
    const rtk_vec3 scale = record_scale(subject->state, world->schema), size = vec3_mul(shape->size, scale);
    if (shape->kind == RTK_SHAPE_BOX) return 0.5f * float_min(size.x, float_min(size.y, size.z));
    if (shape->kind == RTK_SHAPE_CYLINDER)
        return float_min(shape->radius * float_max(scale.x, scale.z), shape->half_height * scale.y);
    const float radius = shape->mesh ? 0.25f * blueprint_radius(&subject->blueprint) : shape->radius;
    return float_max(radius * vec3_largest(scale), 0.01f);
}

static void rebound(const trajectory *self, const trajectory_plane *wall, trajectory_ball *body) {
    const float closing = -vec3_dot(body->velocity, wall->normal);
    const float room = float_max(vec3_dot(body->centre, wall->normal) - wall->offset, 0);
    if (closing * self->dt <= room) return;
    const float push = closing > SLOWEST_BOUNCE && wall->restitution > 0 ? closing * (1 + wall->restitution)
                                                                         : closing - room / self->dt;
    const bool rolls =
        self->made_of->def.shape.kind == RTK_SHAPE_SPHERE && !(self->made_of->def.locks & RTK_LOCK_TURNING);
    const rtk_vec3 arm = vec3_scale(wall->normal, -self->radius);
    rtk_vec3 slip = vec3_add_scaled(body->velocity, wall->normal, closing);
    if (rolls) slip = vec3_scale(vec3_add(slip, vec3_cross(body->spin, arm)), ROLLING_SHARE);
    const rtk_vec3 drag = vec3_limit(slip, wall->friction * push);
    body->velocity = vec3_sub(vec3_add_scaled(body->velocity, wall->normal, push), drag);
    body->spin = rolls ? vec3_add_scaled(body->spin, vec3_cross(drag, arm), 2.5f / (self->radius * self->radius))
                       : vec3_scale(body->spin, float_max(1 - self->forces.contact_angular_damping * self->dt, 0));
}

trajectory_ball trajectory_advance(const trajectory *self, trajectory_ball body, uint32_t ticks) {
    const float keep = float_max(1 - self->forces.damping * self->dt, 0);
    const float keep_spin = float_max(1 - self->forces.angular_damping * self->dt, 0);
    for (uint32_t tick = 0; tick < ticks; tick++) {
        const float pull = vec3_dot(body.velocity, self->forces.gravity) > 0 ? self->forces.fall_scale : 1;
        body.velocity = vec3_scale(vec3_add_scaled(body.velocity, self->forces.gravity, pull * self->dt), keep);
        body.spin = vec3_scale(body.spin, keep_spin);
        for (uint32_t i = 0; i < self->plane_count; i++) rebound(self, &self->planes[i], &body);
        body.velocity = unlocked(body.velocity, self->made_of->def.locks);
        body.centre = vec3_add_scaled(body.centre, body.velocity, self->dt);
        body.turned = vec3_add_scaled(body.turned, body.spin, self->dt);
    }
    return body;
}

bool trajectory_find_plane(trajectory *self, rtk_world *world, const entity *subject, rtk_vec3 start, rtk_vec3 end) {
    const rtk_physics *backend = &world_bodies(world)->backend;
    const rtk_vec3 way = vec3_sub(end, start);
    if (!backend->cast || self->made_of->def.sensor || self->plane_count == TRAJECTORY_MOST_PLANES || vec3_is_zero(way))
        return false;
    rtk_body_query query = {.size = sizeof query,
                            .shape = {.kind = RTK_SHAPE_SPHERE, .radius = PROBE_SHARE * self->radius},
                            .origin = start,
                            .rotation = quat_identity(),
                            .translation = vec3_add(way, vec3_scale(vec3_normalize_or(way, way), self->radius)),
                            .layers = entity_layers(world, subject).collides_with,
                            .ignore = entity_body(subject)->id,
                            .solid_only = true,
                            .static_only = true};
    query_filter filter;
    room_filter_query(world_bodies(world), subject, &filter, &query);
    rtk_body_hit hit;
    if (!backend->cast(backend->self, &query, &hit)) return false;
    const entity *other = world_by_body(world, hit.id);
    if (other && (record_body_type(other->state) != RTK_BODY_STATIC || !layers_stop(world, other, subject)))
        return false;
    for (uint32_t i = 0; i < self->plane_count; i++)
        if (vec3_dot(self->planes[i].normal, hit.normal) > 0.999f) return false;
    const blueprint *surface = other ? &other->blueprint : self->made_of;
    self->planes[self->plane_count++] =
        (trajectory_plane){hit.normal, vec3_dot(hit.point, hit.normal) + self->radius,
                           sqrtf(surface->def.friction * self->forces.friction),
                           float_max(surface->def.restitution, self->made_of->def.restitution)};
    return true;
}

trajectory trajectory_begin(const rtk_world *world, const entity *subject, trajectory_forces forces) {
    return (trajectory){&subject->blueprint, forces, world->dt, .radius = entity_inner_radius(world, subject)};
}

trajectory_ball trajectory_look_ahead(trajectory *self, rtk_world *world, const entity *subject, trajectory_ball body,
                                      uint32_t ticks) {
    trajectory_ball end = trajectory_advance(self, body, ticks);
    while (trajectory_find_plane(self, world, subject, body.centre, end.centre))
        end = trajectory_advance(self, body, ticks);
    return end;
}

rtk_motion extrapolate_motion(rtk_world *world, const entity *subject, const rtk_motion *from, uint32_t ticks,
                              rtk_vec3 gravity) {
    if (ticks == 0) return *from;
    gravity = vec3_scale(gravity, water_weight_share(world_bodies(world), subject));
    const rtk_vec3 own_centre = entity_body(subject)->id ? entity_body(subject)->inertia.centre : vec3_zero();
    const trajectory_ball start = {vec3_add(from->position, quat_rotate(from->rotation, own_centre)), from->velocity,
                                   from->angular_velocity, vec3_zero()};
    const blueprint *made_of = &subject->blueprint;
    trajectory path = trajectory_begin(world, subject,
                                       (trajectory_forces){gravity, 1, made_of->def.linear_damping,
                                                           made_of->def.angular_damping, 0, made_of->def.friction});
    const trajectory_ball end = trajectory_look_ahead(&path, world, subject, start, ticks);
    const rtk_quat rotation = quat_turn(from->rotation, end.turned);
    return (rtk_motion){vec3_sub(end.centre, quat_rotate(rotation, own_centre)), rotation, end.velocity, end.spin};
}
