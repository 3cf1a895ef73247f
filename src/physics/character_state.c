/* The public calls on a character, and its state as words. */
#include "physics/controller.h"

static const float MOST_GRAVITY = 10000, LONGEST_DIRECTION = 1e15f, LONGEST_JUMP_SECONDS = 60;

static rtk_vec3 unpack_vector(const int32_t words[3], float steps) {
    return vec3(from_steps(words[0], steps), from_steps(words[1], steps), from_steps(words[2], steps));
}

static void pack_vector(int32_t words[3], rtk_vec3 value, float steps) {
    words[0] = to_steps(value.x, steps);
    words[1] = to_steps(value.y, steps);
    words[2] = to_steps(value.z, steps);
}

rtk_character_state character_load(const rtk_world *world, const entity *subject) {
    const record *state = subject->state;
    character_words words = {0};
    record_read(state, world->schema, SLOT_CHARACTER, &words);
    return (rtk_character_state){.motion = state->motion,
                                 .gravity = unpack_vector(words.gravity, SPEED_STEPS),
                                 .on_ground = words.on_ground,
                                 .can_jump = !words.jump_spent,
                                 .jump_active = words.jump_ticks > 0,
                                 .asleep = state->asleep,
                                 .jump_elapsed = (float)words.jump_ticks * world->dt,
                                 .lift = from_steps(words.lift, LIFT_STEPS),
                                 .ground_velocity = unpack_vector(words.ground_velocity, SPEED_STEPS),
                                 .ground_lag = unpack_vector(words.ground_lag, LAG_STEPS),
                                 .rest_ticks = state->rest_ticks,
                                 .crouched = character_is_crouched(subject)};
}

character_words character_pack(const rtk_world *world, const rtk_character_state *state) {
    character_words words = {
        .on_ground = state->on_ground,
        .jump_spent = !state->can_jump,
        .jump_ticks =
            state->jump_active ? to_steps(float_max(state->jump_elapsed, world->dt), (float)world->tick_rate) : 0,
        .lift = to_steps(state->lift, LIFT_STEPS)};
    pack_vector(words.ground_velocity, state->ground_velocity, SPEED_STEPS);
    pack_vector(words.ground_lag, state->ground_lag, LAG_STEPS);
    pack_vector(words.gravity, state->gravity, SPEED_STEPS);
    return words;
}

rtk_result rtk_character_move(rtk_world *world, rtk_entity handle, const rtk_character_input *input) {
    entity *subject;
    if (controller_find(world, handle, SLOT_CHARACTER, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const char *name = entity_label(subject);
    if (check_vector(name, "direction", input->direction, -LONGEST_DIRECTION, LONGEST_DIRECTION, &world->error) ||
        check_vector(name, "forward", input->forward, -LONGEST_DIRECTION, LONGEST_DIRECTION, &world->error))
        return RTK_INVALID;
    const rtk_result result = controller_take_input(world, subject);
    if (result == RTK_OK) entity_body(subject)->input.character = *input;
    return result;
}

rtk_result rtk_character_set_gravity(rtk_world *world, rtk_entity handle, rtk_vec3 gravity) {
    entity *subject;
    if (controller_find(world, handle, SLOT_CHARACTER, &subject) != RTK_OK) return RTK_NOT_FOUND;
    if (check_vector(entity_label(subject), "gravity", gravity, -MOST_GRAVITY, MOST_GRAVITY, &world->error))
        return RTK_INVALID;
    const rtk_result result = world_writable(world, handle, &subject);
    if (result != RTK_OK) return result;
    rtk_character_state state = character_load(world, subject);
    const rtk_vec3 before = state.gravity;
    state.gravity = gravity;
    const character_words words = character_pack(world, &state);
    if (vec3_equal(before, unpack_vector(words.gravity, SPEED_STEPS))) return RTK_OK;
    world_store_slot(world, subject, SLOT_CHARACTER, &words);
    world_wake(world, subject);
    return RTK_OK;
}

rtk_result rtk_character_get_sync_state(rtk_world *world, rtk_entity handle, rtk_character_state *state) {
    entity *subject;
    if (controller_find(world, handle, SLOT_CHARACTER, &subject) != RTK_OK) return RTK_NOT_FOUND;
    *state = character_load(world, subject);
    state->motion = rtk_get_motion(world, handle);
    return RTK_OK;
}

rtk_result rtk_character_apply_sync_state(rtk_world *world, rtk_entity handle, const rtk_character_state *state) {
    entity *subject;
    if (controller_find(world, handle, SLOT_CHARACTER, &subject) != RTK_OK) return RTK_NOT_FOUND;
    const char *name = entity_label(subject);
    rtk_error *error = &world->error;
    if (check_vector(name, "gravity", state->gravity, -MOST_GRAVITY, MOST_GRAVITY, error) ||
        check_number(name, "jump_elapsed", state->jump_elapsed, 0, LONGEST_JUMP_SECONDS, error) ||
        check_number(name, "lift", state->lift, -GRID_MAX_SPEED, GRID_MAX_SPEED, error) ||
        check_vector(name, "ground_velocity", state->ground_velocity, -GRID_MAX_SPEED, GRID_MAX_SPEED, error) ||
        check_vector(name, "ground_lag", state->ground_lag, -1, 1, error))
        return RTK_INVALID;
    const character_words words = character_pack(world, state);
    const rtk_result result =
        controller_apply(world, subject, SLOT_CHARACTER, &words, &state->motion, state->asleep, state->rest_ticks);
    if (result != RTK_OK || state->crouched == character_is_crouched(subject)) return result;
    world_mark(world, subject, CHANGED_SUPPORT);
    return world_set_core(world, subject, CORE_BITS, CORE_CROUCHED, state->crouched ? CORE_CROUCHED : 0);
}
