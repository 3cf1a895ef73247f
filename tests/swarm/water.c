/* The swarm's water. */
#include "swarm/water.h"

uint32_t water_feature_of(uint64_t seed) { return hash_mix(seed, FEATURE_WATER) % 3 == 0 ? FEATURE_WATER : 0; }

void water_flood(const game *self, rtk_entity_def *def, uint64_t *random) {
    static const rtk_water_def KINDS[] = {{sizeof(rtk_water_def), 1000, 10, 2, 2, {0, 0, 0}},
                                          {sizeof(rtk_water_def), 8, 1000, 30, 0, {1, 0, -0.5f}}};
    if (!(self->features & FEATURE_WATER) || !(self->features & FEATURE_JOLT) || !chance(random, 0.2)) return;
    def->water = &KINDS[pick(random, 2)];
    def->body = chance(random, 0.5) ? RTK_BODY_STATIC : RTK_BODY_KINEMATIC;
    def->shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {7, 2, 7}};
    def->character = NULL;
    def->vehicle = NULL;
    if (def->body == RTK_BODY_STATIC) def->velocity = def->angular_velocity = (rtk_vec3){0, 0, 0};
}
