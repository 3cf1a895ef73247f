/* A character's height: crouching, standing up where there is room, and keeping its feet in place meanwhile. */
#include "physics/controller.h"

#include "world/grid.h"

/* The ball that looks for a ceiling is this much of the capsule's width, so that it clears a wall that it leans on. */
static const float PROBE_SHARE = 0.9f;

float stance_height(const entity *subject) {
    const rtk_entity_def *def = &subject->blueprint.def;
    return def->shape.half_height + def->shape.radius + def->character->float_height;
}

static rtk_vec3 own_up(const entity *subject) { return quat_rotate(subject->state->motion.rotation, vec3(0, 1, 0)); }

void stance_keep_feet(rtk_world *world, entity *subject, float height_before) {
    const float rise = (stance_height(subject) - height_before) * record_scale(subject->state, world->schema).y;
    if (rise == 0 || record_has(subject->state, SLOT_PARENT)) return;
    rtk_motion motion = subject->state->motion;
    motion.position = vec3_add_scaled(motion.position, unlocked(own_up(subject), subject->blueprint.def.locks), rise);
    if (grid_holds_position(motion.position)) world_set_motion(world, subject, &motion, subject->state->asleep, 0);
}

static bool has_room_to_stand(const bodies *physics, const entity *subject) {
    const rtk_entity_def *def = &subject->blueprint.def;
    const rtk_vec3 scale = record_scale(subject->state, physics->world->schema), up = own_up(subject);
    const float radius = capsule_scaled_radius(&def->shape, scale);
    const float to_head = (def->shape.half_height + def->shape.radius) * scale.y - radius;
    const float growth = 2 * (def->character->half_height - def->shape.half_height) * scale.y;
    const ground_probe probe = {vec3_add_scaled(subject->state->motion.position, up, to_head), up,
                                growth + (1 - PROBE_SHARE) * radius, PROBE_SHARE * radius, 0};
    ground ceiling;
    return growth == 0 || !ground_find(physics, subject, &probe, &ceiling);
}

void stance_step(bodies *physics, entity *subject) {
    rtk_world *world = physics->world;
    const bool crouches = controller_has_input(world, subject) && entity_body(subject)->input.character.crouch;
    if (crouches == character_is_crouched(subject)) return;
    /* A client holds a sleeper without the input that keeps it down, so only the server can say that it gets up. */
    if (!crouches && (subject->control == CONTROL_SLEEPER || !has_room_to_stand(physics, subject))) return;
    const float height = stance_height(subject);
    if (world_set_core(world, subject, CORE_BITS, CORE_CROUCHED, crouches ? CORE_CROUCHED : 0) != RTK_OK) {
        world_fail_no_memory(world);
        return;
    }
    stance_keep_feet(world, subject, height);
    world_disturb(world, subject);
}
