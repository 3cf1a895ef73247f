/* The scene entities that a client has dropped, because the entity that carried them went. */
#include "predict/dropped.h"

#include "retick/body.h"
#include "world/state.h"

static void drop(dropped_entities *self, rtk_world *world, const entity *item) {
    dropped_entity note = {.handle = item->handle, .local_scale = record_local(item->state, world->schema).scale};
    if (!record_read(item->state, world->schema, SLOT_PARENT, &note.held)) return;
    if (rtk_set_parent(world, item->handle, 0) != RTK_OK) return;
    for (uint32_t i = 0; i < self->count; i++) {
        if (self->items[i].handle != note.handle) continue;
        self->items[i] = note;
        return;
    }
    if (!array_push(&world->allocator, self, note)) world_fail_no_memory(world);
}

/* A networked child that stays keeps what it carries. */
void dropped_let_go(dropped_entities *self, rtk_world *world, const entity *carrier) {
    for (entity *part = carrier->first_child, *next; part; part = next) {
        const bool drops = part->from_scene && !part->networked;
        const bool stays = drops || (part->networked && part->server_died == TICK_NEVER);
        next = stays ? entity_after_branch(carrier, part) : entity_next_in_tree(carrier, part);
        if (drops) drop(self, world, part);
    }
}

/* False once there is nothing to wait for. */
static bool waits(rtk_world *world, const dropped_entity *note) {
    entity *item = world_entity(world, note->handle);
    if (!item || record_has(item->state, SLOT_PARENT)) return false;
    const entity *carrier = world_by_ref(world, note->held.parent);
    if (!carrier || !entity_exists(carrier) || carrier->server_died != TICK_NEVER) return true;
    if (rtk_set_parent(world, item->handle, carrier->handle) != RTK_OK) return false;
    record_buffer state;
    record_copy(&state.record, item->state);
    record_write(&state.record, world->schema, SLOT_PARENT, &note->held);
    record_set_scale(&state.record, world->schema, note->local_scale);
    (void)world_write(world, item, &state.record);
    return false;
}

void dropped_give_back(dropped_entities *self, rtk_world *world) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->count; i++)
        if (waits(world, &self->items[i])) self->items[kept++] = self->items[i];
    self->count = kept;
}
