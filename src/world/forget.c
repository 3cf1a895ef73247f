/* Strikes the refs of entities that are gone for good out of the records that still hold them.
 *
 * A ref that outlived its entity would be pending for ever on a client that never saw that entity, and would name
 * another once the generations of its ordinal had come round. */
#include "world/life.h"

#include "world/state.h"

/* The largest world is then gone through in a small part of the time that generations take to come round. */
enum { ENTITIES_A_TICK = 32 };

/* Only the peer that gave a ref out can know. It frees an entity seconds after the despawn, when clients have seen
 * that too, so the change costs them no rollback. */
static bool is_gone(const rtk_world *self, entity_ref ref) {
    const ref_range range = ref_range_of(ref);
    const bool is_ours = self->authority ? range != RANGE_SCENE : range == RANGE_CLIENT_LOCAL;
    return ref && is_ours && !world_by_ref(self, ref);
}

static void forget_in(rtk_world *self, entity *holder) {
    const slot_set searched = {.builtin = 1 << SLOT_JOINT, .game = UINT64_MAX};
    for (slot_set slots = slots_and(record_slots(holder->state), searched); slots_any(slots);) {
        const component *kind = self->schema->slots[slots_take_first(&slots)];
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *each = &kind->fields.items[i];
            if (each->def.type != RTK_FIELD_ENTITY ||
                !is_gone(self, (entity_ref)record_words(holder->state, self->schema, kind->slot)[each->first_word]))
                continue;
            record_buffer state;
            record_copy(&state.record, holder->state);
            record_add(&state.record, self->schema, kind->slot)[each->first_word] = REF_GONE;
            /* The record doesn't grow, so this can't fail. */
            (void)world_assign(self, holder, &state.record);
        }
    }
}

void world_forget_gone(rtk_world *self) {
    const uint32_t count = self->entities.count;
    for (uint32_t left = count < ENTITIES_A_TICK ? count : ENTITIES_A_TICK; left > 0; left--) {
        if (self->next_to_search >= count) self->next_to_search = 0;
        entity *holder = self->entities.items[self->next_to_search++];
        if (entity_exists(holder) && holder->control == CONTROL_OWN) forget_in(self, holder);
    }
}
