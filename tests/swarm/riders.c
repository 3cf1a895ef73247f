/* The swarm's characters and vehicles. */
#include "base/vector.h"
#include "swarm/changes.h"
#include "swarm/parts.h"

void riders_init(game *self) {
    for (int i = 0; i < 2; i++) {
        rtk_character_def_init(&self->characters[i], sizeof self->characters[i]);
        rtk_vehicle_def_init(&self->vehicles[i], sizeof self->vehicles[i]);
    }
    self->characters[1].probe_width = 0;
    self->characters[1].spring_hz = 30;
    self->characters[1].radius = 0.5f;
    rtk_vehicle_def *tricycle = &self->vehicles[1];
    tricycle->wheel_count = 3;
    tricycle->wheels[0] = (rtk_wheel_def){{0, -0.1f, -0.6f}, 1, 0, 0};
    tricycle->wheels[1] = (rtk_wheel_def){{-0.5f, -0.1f, 0.6f}, 0, 1, 1};
    tricycle->wheels[2] = (rtk_wheel_def){{0.5f, -0.1f, 0.6f}, 0, 1, 1};
    tricycle->top_speed = 8;
    tricycle->gear_count = 2;
}

void riders_equip(const game *self, rtk_entity_def *def, double probability, uint64_t *random) {
    const uint32_t kinds = self->features & (FEATURE_CHARACTERS | FEATURE_VEHICLES);
    if (!kinds || !(self->features & FEATURE_JOLT) || !chance(random, probability)) return;
    if (kinds == FEATURE_CHARACTERS || (kinds != FEATURE_VEHICLES && chance(random, 0.5))) {
        def->character = &self->characters[pick(random, 2)];
        return;
    }
    def->vehicle = &self->vehicles[pick(random, 2)];
    if (def->shape.kind != RTK_SHAPE_HULL) def->shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1, 0.4f, 1.6f}};
}

bool riders_drive(rtk_world *world, rtk_entity driven, const controls *input, rtk_vec3 wanted) {
    const rtk_character_input walk = {
        .direction = wanted, .jump = input->grab, .run = input->fire, .crouch = input->move.y < -0.5f};
    const rtk_vehicle_input pedals = {
        .throttle = input->move.y, .steer = input->move.x, .brake = input->fire ? 0.3f : 0, .handbrake = input->grab};
    return rtk_character_move(world, driven, &walk) != RTK_NOT_FOUND ||
           rtk_vehicle_drive(world, driven, &pedals) != RTK_NOT_FOUND;
}

void riders_meddle(rtk_world *world, rtk_entity subject, rtk_entity other, uint64_t *random) {
    rtk_character_state walker;
    rtk_vehicle_state car;
    if (chance(random, 0.5)) {
        const float x = between(random, -1, 1), y = between(random, -1, 1);
        const bool fire = chance(random, 0.5), grab = chance(random, 0.3);
        (void)rtk_supply_input(world, subject, &(controls){{x, y}, fire, grab});
    } else if (chance(random, 0.3)) {
        const float x = between(random, -10, 10), y = between(random, -10, 2);
        (void)rtk_character_set_gravity(world, subject, chance(random, 0.5) ? vec3(x, y, 0) : vec3_zero());
    } else if (rtk_character_get_sync_state(world, other, &walker) == RTK_OK) {
        (void)rtk_character_apply_sync_state(world, subject, &walker);
    } else if (rtk_vehicle_get_sync_state(world, other, &car) == RTK_OK) {
        (void)rtk_vehicle_apply_sync_state(world, subject, &car);
    }
}

const char *riders_check_wheels(seat *player) {
    if (!(player->game->features & FEATURE_VEHICLES)) return NULL;
    rtk_world *world = rtk_peer_world(player->peer);
    rtk_wheel wheels[RTK_MAX_WHEELS];
    for (uint32_t left = rtk_vehicle_wheels(world, any_entity(world, &player->random), wheels); left-- > 0;)
        if (!vec3_is_finite(wheels[left].position) || !quat_is_usable(wheels[left].rotation) ||
            !isfinite(wheels[left].spin))
            return "a wheel to draw is not finite";
    return NULL;
}
