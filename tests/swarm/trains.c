/* The swarm's prefab with parts: a head, two cars that are jointed behind it, a lamp on one, and a loose buoy. */
#include "swarm/trains.h"

#include "base/vector.h"

rtk_result trains_furnish(const game *self, rtk_scene *scene, uint64_t random) {
    static const char *const NAMES[] = {"First", "Second", "Lamp", "Buoy"};
    if (!(self->features & FEATURE_TRAINS)) return RTK_OK;
    const badge worn = {.mark = -2, .secret = 7, .target = rtk_scene_part(2)};
    const rtk_component_value wears = {self->badge, &worn};
    rtk_entity_def head = game_crate(self, &random);
    head.name = NULL;
    head.components = &wears;
    head.component_count = 1;
    rtk_result result = rtk_scene_add_prefab(scene, "Train", &head, NULL);

    rtk_joint_def coupling;
    rtk_joint_def_init(&coupling, sizeof coupling);
    coupling.anchor_a.x = -0.5f;
    for (uint32_t i = 0; i < sizeof NAMES / sizeof *NAMES && result == RTK_OK; i++) {
        rtk_entity_def part = game_crate(self, &random);
        part.name = NAMES[i];
        part.room = 0;
        part.position = i == 2 ? vec3(0, 0.6f, 0) : vec3((float)i + 1, 0, 0);
        part.components = &wears;
        part.component_count = 1;
        coupling.kind = i ? RTK_JOINT_BALL : RTK_JOINT_HINGE;
        coupling.b = rtk_scene_part(i);
        if (i < 2 && self->features & FEATURE_JOLT) part.joint = &coupling;
        if (i == 2 && !part.water) part.parent = rtk_scene_part(2);
        result = rtk_scene_add_part(scene, "Train", &part, NULL);
    }
    head.prefab = "Train";
    return result != RTK_OK ? result : rtk_scene_add(scene, &head, NULL);
}

bool trains_shoot(const game *self, rtk_world *world, const rtk_entity_def *shot, uint64_t *random) {
    rtk_entity_def def;
    if (!(self->features & FEATURE_TRAINS) || !chance(random, 0.2) ||
        rtk_prefab_def(world, "Train", &def, sizeof def) != RTK_OK)
        return false;
    def.position = shot->position;
    def.velocity = shot->velocity;
    def.owner = shot->owner;
    def.room = shot->room;
    def.components = shot->components;
    def.component_count = shot->component_count;
    (void)rtk_spawn(world, &def, NULL);
    return true;
}
