/* The swarm's cylinders, terrain, centres of mass and wide layers. */
#include "swarm/shapes.h"

#include <math.h>

uint32_t shapes_feature_of(uint64_t seed) { return hash_mix(seed, FEATURE_SHAPES) % 2 ? FEATURE_SHAPES : 0; }

void shapes_vary(const game *self, rtk_entity_def *def, uint64_t *random) {
    static const float HEIGHTS[2][12] = {{0, 0, 0, 0, 0, 1, 0.6f, 0, 0, 0, 0, 0},
                                         {0, 0, 0, NAN, 0, 0.71f, 0.3f, 0, 0, -0.1f, 0, 0}};
    static const rtk_height_field MOUNDS[] = {{HEIGHTS[0], 4, 3}, {HEIGHTS[1], 4, 3}};
    if (!(self->features & FEATURE_SHAPES) || def->character || def->water) return;
    if (chance(random, 0.3)) def->shape = (rtk_shape){.kind = RTK_SHAPE_CYLINDER, .radius = 0.3f, .half_height = 0.3f};
    if (chance(random, 0.3)) def->center_of_mass.x = between(random, -0.2f, 0.2f);
    while (chance(random, 0.4)) def->layers |= 1U << pick(random, RTK_LAYERS);
    if (chance(random, 0.3)) def->collides_with = (uint32_t)random_next(random) | 1;
    def->one_way_mask = chance(random, 0.3);
    if (def->vehicle || def->body == RTK_BODY_NONE || !chance(random, 0.15)) return;
    def->body = RTK_BODY_STATIC;
    def->position.y = 0;
    def->velocity = def->angular_velocity = (rtk_vec3){0};
    def->shape = (rtk_shape){RTK_SHAPE_HEIGHT_FIELD, .size = {4, 0.3f, 4}, .height_field = &MOUNDS[pick(random, 2)]};
}
