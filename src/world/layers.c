/* Packs collision layers into a record, and takes them from a def. */
#include "world/layers.h"

enum { CORE_LAYER_BITS = 0xffff };

/* The upper layers are all in the mask when all the lower ones are, and otherwise none is. */
static collision_layers from_core_word(uint32_t word) {
    const uint32_t ignored = word >> CORE_IGNORED_SHIFT;
    return (collision_layers){1U << (word & CORE_LAYER_MASK), ignored ? ~ignored & CORE_LAYER_BITS : RTK_ALL_LAYERS};
}

collision_layers record_layers(const record *self, const rtk_schema *schema) {
    if (!record_has(self, SLOT_LAYERS)) return from_core_word((uint32_t)self->words[CORE_LAYERS]);
    const int32_t *words = record_words(self, schema, SLOT_LAYERS);
    return (collision_layers){(uint32_t)words[0], ~(uint32_t)words[1]};
}

void record_set_layers(record *self, const rtk_schema *schema, collision_layers value) {
    const uint32_t word = (lowest_layer(value.layers) & CORE_LAYER_MASK) | (~value.collides_with & CORE_LAYER_BITS)
                                                                               << CORE_IGNORED_SHIFT;
    const collision_layers held = from_core_word(word);
    const bool fits = held.layers == value.layers && held.collides_with == value.collides_with;
    self->words[CORE_LAYERS] = fits ? (int32_t)word : 0;
    if (fits)
        record_remove(self, schema, SLOT_LAYERS);
    else
        record_write(self, schema, SLOT_LAYERS, (const uint32_t[]){value.layers, ~value.collides_with});
}

collision_layers layers_from_def(const rtk_entity_def *def) {
    return (collision_layers){def->layers || def->explicit_layers ? def->layers : 1U << def->layer, def->collides_with};
}

void layers_to_def(collision_layers value, rtk_entity_def *def) {
    def->layer = lowest_layer(value.layers);
    def->explicit_layers = !is_one_layer(value.layers);
    def->layers = def->explicit_layers ? value.layers : 0;
    def->collides_with = value.collides_with;
}
