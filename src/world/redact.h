/* Takes out of a record what it says about entities that a client may not see. */
#ifndef WORLD_REDACT_H
#define WORLD_REDACT_H

#include "world/record.h"
#include "world/ref.h"

/* Gives what a client is told in place of a networked entity's ref: that ref, REF_HIDDEN or REF_GONE. */
typedef struct ref_filter {
    entity_ref (*pass)(void *context, entity_ref ref);
    void *context;
} ref_filter;

static inline entity_ref ref_redacted(entity_ref ref, const ref_filter *filter) {
    return ref && ref_range_of(ref) == RANGE_NETWORK ? filter->pass(filter->context, ref) : ref;
}

/* A parent is left as it is, since no client has a child without its parent. */
static inline slot_set schema_redacted_slots(const rtk_schema *schema) {
    return slots_except(schema->naming_slots, slots_only(SLOT_PARENT));
}

static inline bool record_may_name(const record *self, const rtk_schema *schema) {
    return self->carrier || slots_any(slots_and(record_slots(self), schema_redacted_slots(schema)));
}

/* Filters the entity fields of one component. Returns whether any is hidden. */
bool component_redact(const component *kind, int32_t *words, const ref_filter *filter);
/* Filters every ref. A joint with a hidden end is removed, since its frames tell where that end is. */
void record_redact(record *self, const rtk_schema *schema, const ref_filter *filter);

#endif
