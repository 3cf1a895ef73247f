/* What a step in JavaScript does with bodies: forces, controllers and rays. */
#include "host.h"

WEB_EXPORT(rtk_result, web_set_angular_velocity, rtk_world *world, rtk_entity entity, float x, float y, float z) {
    return rtk_set_angular_velocity(world, entity, (rtk_vec3){x, y, z});
}

WEB_EXPORT(rtk_result, web_add_torque, rtk_world *world, rtk_entity entity, float x, float y, float z) {
    return rtk_body_add_torque(world, entity, (rtk_vec3){x, y, z});
}

/* In these, `vectors` holds the amount and then, with `at_point`, the point. */
WEB_EXPORT(rtk_result, web_add_force, rtk_world *world, rtk_entity entity, const rtk_vec3 *vectors, bool at_point) {
    return at_point ? rtk_body_add_force_at(world, entity, vectors[0], vectors[1])
                    : rtk_body_add_force(world, entity, vectors[0]);
}

WEB_EXPORT(rtk_result, web_add_impulse, rtk_world *world, rtk_entity entity, const rtk_vec3 *vectors, bool at_point) {
    return at_point ? rtk_body_add_impulse_at(world, entity, vectors[0], vectors[1])
                    : rtk_body_add_impulse(world, entity, vectors[0]);
}

/* `vectors` holds the direction, and where to face. */
WEB_EXPORT(rtk_result, web_move_character, rtk_world *world, rtk_entity entity, const rtk_vec3 *vectors, bool jump,
           bool run, bool crouch) {
    const rtk_character_input input = {
        .direction = vectors[0], .forward = vectors[1], .jump = jump, .run = run, .crouch = crouch};
    return rtk_character_move(world, entity, &input);
}

WEB_EXPORT(bool, web_is_on_ground, rtk_world *world, rtk_entity entity) {
    rtk_character_state character;
    rtk_vehicle_state vehicle;
    if (rtk_character_get_sync_state(world, entity, &character) == RTK_OK) return character.on_ground;
    return rtk_vehicle_get_sync_state(world, entity, &vehicle) == RTK_OK && vehicle.wheels_on_ground != 0;
}

WEB_EXPORT(rtk_result, web_drive_vehicle, rtk_world *world, rtk_entity entity, float throttle, float steer, float brake,
           bool handbrake) {
    const rtk_vehicle_input input = {.throttle = throttle, .steer = steer, .brake = brake, .handbrake = handbrake};
    return rtk_vehicle_drive(world, entity, &input);
}

WEB_EXPORT(bool, web_touching, const rtk_world *world, rtk_entity a, rtk_entity b) { return rtk_touching(world, a, b); }

/* `vectors` holds the origin and the translation. It notes nothing for a miss. */
WEB_EXPORT(rtk_result, web_cast_ray, rtk_world *world, const rtk_vec3 *vectors, uint32_t layers, rtk_entity ignore) {
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.origin = vectors[0];
    query.translation = vectors[1];
    query.layers = layers;
    query.ignore = ignore;
    rtk_hit hit;
    const rtk_result result = rtk_cast(world, &query, &hit);
    if (result != RTK_OK || !hit.hit) return result;
    note_entity("entity", hit.entity);
    note_float("fraction", hit.fraction);
    note_vec3("point", hit.point);
    note_vec3("normal", hit.normal);
    return RTK_OK;
}
