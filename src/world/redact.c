/* Filtering the refs in a record's words. */
#include "world/redact.h"

bool component_redact(const component *kind, int32_t *words, const ref_filter *filter) {
    bool hides = false;
    for (uint32_t i = 0; i < kind->fields.count; i++) {
        const field *each = &kind->fields.items[i];
        if (each->def.type != RTK_FIELD_ENTITY) continue;
        words[each->first_word] = (int32_t)ref_redacted((entity_ref)words[each->first_word], filter);
        hides |= words[each->first_word] == REF_HIDDEN;
    }
    return hides;
}

void record_redact(record *self, const rtk_schema *schema, const ref_filter *filter) {
    self->carrier = ref_redacted(self->carrier, filter);
    if (self->carrier == REF_HIDDEN || self->carrier == REF_GONE) self->carrier = 0;
    for (slot_set slots = slots_and(record_slots(self), schema_redacted_slots(schema)); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        if (component_redact(kind, record_add(self, schema, kind->slot), filter) && kind->slot == SLOT_JOINT)
            record_remove(self, schema, SLOT_JOINT);
    }
}
