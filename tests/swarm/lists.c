/* The swarm's lists: a component that players fill as they fire, and that the server meddles with. */
#include <string.h>

#include "base/memory.h"
#include "swarm/parts.h"

enum { LOOT = 40, FEW = 3 };

typedef struct pack {
    rtk_entity targets[FEW], firsts[FEW];
    rtk_vec3 trail[FEW];
    float waits[FEW];
    int32_t loot[LOOT];
    uint32_t target_count, first_count, trail_count, wait_count, loot_count;
} pack;

rtk_result lists_declare(rtk_schema *schema) {
    static const struct {
        const char *name;
        size_t offset, length_offset;
        rtk_field_type type;
        uint32_t count;
        rtk_send send;
    } LISTS[] = {
        {"targets", offsetof(pack, targets), offsetof(pack, target_count), RTK_FIELD_ENTITY, FEW, RTK_SEND_ALWAYS},
        {"firsts", offsetof(pack, firsts), offsetof(pack, first_count), RTK_FIELD_ENTITY, FEW, RTK_SEND_ONCE},
        {"trail", offsetof(pack, trail), offsetof(pack, trail_count), RTK_FIELD_VEC3, FEW, RTK_SEND_ALWAYS},
        {"waits", offsetof(pack, waits), offsetof(pack, wait_count), RTK_FIELD_TIMER, FEW, RTK_SEND_ALWAYS},
        {"loot", offsetof(pack, loot), offsetof(pack, loot_count), RTK_FIELD_INT, LOOT, RTK_SEND_OWNER}};
    rtk_component id = 0;
    rtk_result result = rtk_schema_add_component(schema, "Pack", sizeof(pack), &id, NULL);
    for (size_t i = 0; i < COUNT_OF(LISTS) && result == RTK_OK; i++) {
        rtk_field_def def;
        rtk_field_def_init(&def, sizeof def, LISTS[i].name, LISTS[i].type, LISTS[i].offset);
        def.count = LISTS[i].count;
        def.length_offset = (uint32_t)LISTS[i].length_offset;
        def.send = LISTS[i].send;
        result = rtk_schema_add_field(schema, id, &def, NULL);
    }
    return result;
}

/* Appends, and drops the first of a list that is full. */
static void push(void *items, uint32_t *length, uint32_t count, const void *item, size_t size) {
    if (*length == count) memmove(items, (char *)items + size, --*length * size);
    memcpy((char *)items + (*length)++ * size, item, size);
}

void lists_use(rtk_world *world, rtk_entity holder, rtk_entity target, uint64_t random) {
    const rtk_component id = rtk_schema_find(rtk_world_schema(world), "Pack");
    if (!id) return;
    pack held = {.firsts = {target}, .first_count = 1};
    if (rtk_has(world, holder, id)) (void)rtk_get(world, holder, id, &held);
    const rtk_vec3 position = rtk_get_motion(world, holder).position;
    push(held.targets, &held.target_count, FEW, &target, sizeof target);
    push(held.trail, &held.trail_count, FEW, &position, sizeof position);
    push(held.waits, &held.wait_count, FEW, &(float){between(&random, 0, 1)}, sizeof(float));
    for (uint32_t left = pick(&random, 12); left > 0; left--)
        push(held.loot, &held.loot_count, LOOT, &(int32_t){(int32_t)pick(&random, 100000)}, sizeof(int32_t));
    if (chance(&random, 0.2)) held.target_count = held.trail_count = held.loot_count = pick(&random, 2);
    (void)rtk_set(world, holder, id, &held);
}
