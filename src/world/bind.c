/* Turns what a scene names by number into one world's entities. */
#include "world/scene.h"

#include "world/prefab.h"

static entity *numbered(const rtk_world *self, uint32_t number) {
    return number - 1 < self->from_scene.count ? self->from_scene.items[number - 1] : NULL;
}

rtk_entity bind_handle(const rtk_world *self, rtk_entity handle) {
    const entity *found = numbered(self, scene_word_of(handle));
    return found ? found->handle : 0;
}

void bind_record(const rtk_world *self, record *state) {
    int32_t *words = state->words;
    for (slot_set slots = record_slots(state); slots_any(slots);) {
        const component *kind = self->schema->slots[slots_take_first(&slots)];
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *each = &kind->fields.items[i];
            int32_t *word = words + each->first_word;
            if (each->def.type == RTK_FIELD_TIMER)
                *word = timer_word((float)*word / SCENE_TICK_RATE, self->tick, self->tick_rate);
            if (each->def.type != RTK_FIELD_ENTITY || prefab_names_member((uint32_t)*word)) continue;
            const entity *named = numbered(self, (uint32_t)*word);
            *word = named ? (int32_t)named->ref : 0;
        }
        words += kind->word_count;
    }
}
