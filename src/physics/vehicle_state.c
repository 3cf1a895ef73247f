/* The public calls on a vehicle, its state as words, and where its wheels are. */
#include "physics/controller.h"

#include <float.h>

static const float LONGEST_SHIFT_SECONDS = 60;

rtk_vehicle_state vehicle_load(const rtk_world *world, const entity *subject) {
    vehicle_words words = {0};
    record_read(subject->state, world->schema, SLOT_VEHICLE, &words);
    /* The words may be another peer's, and the gear is an index. */
    const int32_t top = (int32_t)subject->blueprint.def.vehicle->gear_count;
    rtk_vehicle_state state = {.motion = subject->state->motion,
                               .steering = float_clamp(from_steps(words.steering, STEERING_STEPS), -1, 1),
                               .gear = words.gear < 0     ? -1
                                       : words.gear == 0  ? 1
                                       : words.gear > top ? top
                                                          : words.gear,
                               .shift_remaining = (float)words.shift_ticks * world->dt,
                               .wheels_on_ground = (uint32_t)words.wheels_on_ground,
                               .asleep = subject->state->asleep,
                               .rest_ticks = subject->state->rest_ticks};
    for (int i = 0; i < RTK_MAX_WHEELS; i++) state.wheel_speeds[i] = from_steps(words.wheel_speeds[i], TREAD_STEPS);
    return state;
}

vehicle_words vehicle_pack(const rtk_world *world, const rtk_vehicle_state *state) {
    vehicle_words words = {.steering = to_steps(state->steering, STEERING_STEPS),
                           .gear = state->gear,
                           .shift_ticks = to_steps(state->shift_remaining, (float)world->tick_rate),
                           .wheels_on_ground = (int32_t)(state->wheels_on_ground & ((1U << RTK_MAX_WHEELS) - 1))};
    for (int i = 0; i < RTK_MAX_WHEELS; i++) words.wheel_speeds[i] = to_steps(state->wheel_speeds[i], TREAD_STEPS);
    return words;
}

float vehicle_steer_angle(const bodies *physics, const entity *subject, float steering, float speed) {
    const rtk_vehicle_def *def = subject->blueprint.def.vehicle;
    float front = def->wheels[0].position.z, rear = front;
    for (uint32_t i = 1; i < def->wheel_count; i++) {
        front = float_min(front, def->wheels[i].position.z);
        rear = float_max(rear, def->wheels[i].position.z);
    }
    /* A turn of wheelbase / angle metres takes all the grip; more lock than that only scrubs the tyres. */
    const float wheelbase = (rear - front) * controller_scale(physics->world, subject);
    const float grip = def->grip * vec3_length(physics->gravity) * fabsf(subject->blueprint.def.gravity_scale);
    const float useful = wheelbase * grip / float_max(speed * speed, 0.01f);
    return steering * float_min(def->max_steer_deg * RADIANS_PER_DEGREE, float_max(useful, RADIANS_PER_DEGREE));
}

bool vehicle_find_ground(const bodies *physics, const entity *subject, uint32_t wheel, ground *found, float *drop) {
    const rtk_vehicle_def *def = subject->blueprint.def.vehicle;
    const rtk_motion *motion = &subject->state->motion;
    const rtk_transform chassis = {motion->position, motion->rotation,
                                   record_scale(subject->state, physics->world->schema)};
    const float scale = controller_scale(physics->world, subject);
    const ground_probe probe = {transform_point(&chassis, def->wheels[wheel].position),
                                quat_rotate(motion->rotation, vec3(0, -1, 0)),
                                (def->suspension_length + def->wheel_radius) * scale, 0, 0};
    /* A ray that starts inside a wall, or grazes one, has found nothing to roll on. */
    const bool hit = ground_find(physics, subject, &probe, found) && found->distance > 0 &&
                     vec3_dot(found->normal, probe.direction) < -0.3f;
    *drop = (hit ? found->distance : probe.length) - def->wheel_radius * scale;
    return hit;
}

uint32_t rtk_vehicle_wheels(rtk_world *world, rtk_entity handle, rtk_wheel wheels[RTK_MAX_WHEELS]) {
    const entity *subject = world_entity(world, handle);
    if (!subject || !subject->blueprint.def.vehicle) return 0;
    bodies_place_ghosts(world_bodies(world));
    bodies_sync(world_bodies(world));
    const rtk_vehicle_def *def = subject->blueprint.def.vehicle;
    const rtk_vehicle_state state = vehicle_load(world, subject);
    const rtk_vec3 stretch = record_scale(subject->state, world->schema);
    const float scale = controller_scale(world, subject), radius = def->wheel_radius * scale;
    const float angle = vehicle_steer_angle(world_bodies(world), subject, state.steering, state.wheel_speeds[0]);
    for (uint32_t i = 0; i < def->wheel_count; i++) {
        ground under;
        float drop = def->suspension_length * scale;
        const bool on_ground = !subject->parent && vehicle_find_ground(world_bodies(world), subject, i, &under, &drop);
        wheels[i] = (rtk_wheel){.position = vec3_sub(vec3_mul(def->wheels[i].position, stretch), vec3(0, drop, 0)),
                                .rotation = rtk_quat_from_vector(vec3(0, -angle * def->wheels[i].steer, 0)),
                                .radius = radius,
                                .spin = state.wheel_speeds[i] / radius,
                                .on_ground = on_ground};
    }
    return def->wheel_count;
}

rtk_result rtk_vehicle_drive(rtk_world *world, rtk_entity handle, const rtk_vehicle_input *input) {
    entity *subject;
    if (controller_find(world, handle, SLOT_VEHICLE, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const char *name = entity_label(subject);
    if (check_number(name, "throttle", input->throttle, -FLT_MAX, FLT_MAX, &world->error) ||
        check_number(name, "steer", input->steer, -FLT_MAX, FLT_MAX, &world->error) ||
        check_number(name, "brake", input->brake, -FLT_MAX, FLT_MAX, &world->error))
        return RTK_INVALID;
    const rtk_result result = controller_take_input(world, subject);
    if (result == RTK_OK)
        entity_body(subject)->input.vehicle = (rtk_vehicle_input){.throttle = float_clamp(input->throttle, -1, 1),
                                                                  .steer = float_clamp(input->steer, -1, 1),
                                                                  .brake = float_clamp(input->brake, 0, 1),
                                                                  .handbrake = input->handbrake};
    return result;
}

rtk_result rtk_vehicle_get_sync_state(rtk_world *world, rtk_entity handle, rtk_vehicle_state *state) {
    entity *subject;
    if (controller_find(world, handle, SLOT_VEHICLE, &subject) != RTK_OK) return RTK_NOT_FOUND;
    *state = vehicle_load(world, subject);
    state->motion = rtk_get_motion(world, handle);
    return RTK_OK;
}

rtk_result rtk_vehicle_apply_sync_state(rtk_world *world, rtk_entity handle, const rtk_vehicle_state *state) {
    entity *subject;
    if (controller_find(world, handle, SLOT_VEHICLE, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const char *name = entity_label(subject);
    rtk_error *error = &world->error;
    const int32_t top = (int32_t)subject->blueprint.def.vehicle->gear_count;
    if (state->gear < -1 || state->gear == 0 || state->gear > top)
        return error_set(error, RTK_INVALID, "%s: gear is %d; use 1 to %d, or -1 for reverse", name, state->gear, top);
    if (check_number(name, "steering", state->steering, -1, 1, error) ||
        check_number(name, "shift_remaining", state->shift_remaining, 0, LONGEST_SHIFT_SECONDS, error))
        return RTK_INVALID;
    for (int i = 0; i < RTK_MAX_WHEELS; i++)
        if (check_number(name, "wheel_speeds", state->wheel_speeds[i], -GRID_MAX_SPEED, GRID_MAX_SPEED, error))
            return RTK_INVALID;
    const vehicle_words words = vehicle_pack(world, state);
    return controller_apply(world, subject, SLOT_VEHICLE, &words, &state->motion, state->asleep, state->rest_ticks);
}
