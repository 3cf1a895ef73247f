/* The swarm's changes at run time: by the server's whim, and as power-ups that players predict. */
#include "swarm/changes.h"

#include "base/memory.h"
#include "base/vector.h"

uint32_t changes_feature_of(uint64_t seed) { return hash_mix(seed, FEATURE_CHANGES) % 2 ? FEATURE_CHANGES : 0; }

static void change_shape(rtk_world *world, rtk_entity subject, uint64_t *random) {
    const float size = 0.2f + 0.05f * (float)pick(random, 8);
    const rtk_vec3 corners[] = {{-size, -0.2f, -size}, {size, -0.2f, -size}, {0, -0.2f, size}, {0, size, 0}};
    const rtk_mesh wedge = {corners, NULL, COUNT_OF(corners), 0};
    const rtk_shape shapes[] = {{RTK_SHAPE_BOX, .size = {size, 0.5f, 1}},
                                {RTK_SHAPE_SPHERE, .radius = size},
                                {RTK_SHAPE_CAPSULE, .radius = size, .half_height = 0.2f},
                                {RTK_SHAPE_CYLINDER, .radius = size, .half_height = 0.2f},
                                {RTK_SHAPE_HULL, .mesh = &wedge},
                                {.kind = RTK_SHAPE_NONE}};
    const uint32_t choice = pick(random, COUNT_OF(shapes) + 2);
    (void)rtk_set_shape(world, subject, choice < COUNT_OF(shapes) ? &shapes[choice] : NULL);
}

static void change_options(const game *self, rtk_world *world, rtk_entity subject, uint64_t *random) {
    rtk_character_def walker = self->characters[pick(random, 2)];
    rtk_vehicle_def car = self->vehicles[pick(random, 2)];
    walker.half_height = between(random, 0, 0.6f);
    car.grip = between(random, 0, 2);
    const bool goes_back = chance(random, 0.3);
    (void)rtk_set_character(world, subject, goes_back ? NULL : &walker);
    (void)rtk_set_vehicle(world, subject, goes_back ? NULL : &car);
}

void changes_make(const game *self, rtk_world *world, rtk_entity subject, uint64_t random) {
    static const char *const MODELS[] = {NULL, "", "crate.glb", "models/barrel.glb"};
    if (!(self->features & FEATURE_CHANGES)) return;
    switch (pick(&random, 9)) {
    case 0: (void)rtk_set_mass(world, subject, between(&random, 0.5f, 20)); break;
    case 1: (void)rtk_set_friction(world, subject, 0.25f * (float)pick(&random, 4)); break;
    case 2: (void)rtk_set_restitution(world, subject, 0.25f * (float)pick(&random, 3)); break;
    case 3: (void)rtk_set_model(world, subject, MODELS[pick(&random, COUNT_OF(MODELS))]); break;
    case 4: (void)rtk_set_visible(world, subject, chance(&random, 0.6)); break;
    case 5:
    case 6: change_options(self, world, subject, &random); break;
    default: change_shape(world, subject, &random);
    }
}
