/* Where two records of one entity differ. */
#include "world/compare.h"

#include "base/vector.h"
#include "world/state.h"

static bool same_entity(const rtk_world *world, entity_ref a, entity_ref b) {
    if (a == REF_GONE || b == REF_GONE) return world_resolve(world, a == REF_GONE ? b : a) == 0;
    const entity *first = world_by_ref(world, a), *second = world_by_ref(world, b);
    if (first || second) return first == second;
    /* Neither is known here, and a server's local entities never are. */
    return a == b || (ref_range_of(a) != RANGE_NETWORK || !a) == (ref_range_of(b) != RANGE_NETWORK || !b);
}

bool field_differs(const rtk_world *world, const field *self, const int32_t *a, const int32_t *b, bool exact) {
    if (memcmp(a + self->first_word, b + self->first_word, self->word_count * sizeof *a) == 0) return false;
    if (self->def.type == RTK_FIELD_ENTITY)
        return !same_entity(world, (entity_ref)a[self->first_word], (entity_ref)b[self->first_word]);
    if (exact || !field_is_real(self)) return true;
    if (self->def.type == RTK_FIELD_QUAT)
        return quat_angle_between(field_rotation(self, a), field_rotation(self, b)) > self->def.tolerance;
    for (uint32_t axis = 0; axis < self->word_count; axis++)
        if (fabsf(field_number(self, a, axis) - field_number(self, b, axis)) > self->def.tolerance) return true;
    return false;
}

static difference compare_words(const rtk_world *world, const record *a, const record *b, const tolerances *within) {
    const rtk_schema *schema = world->schema;
    const slot_set ignored = slots_or(within->ignored_slots, slots_only(SLOT_INPUT));
    for (slot_set slots = slots_except(slots_or(record_slots(a), record_slots(b)), ignored); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        const int32_t *ours = record_words(a, schema, kind->slot), *theirs = record_words(b, schema, kind->slot);
        if (!ours || !theirs) return (difference){DIFFERS_IN_COMPONENT, kind, NULL};
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *each = &kind->fields.items[i];
            if ((within->exact || field_reaches(each, within->owner_fields)) &&
                field_differs(world, each, ours, theirs, within->exact || within->exact_fields))
                return (difference){DIFFERS_IN_FIELD, kind, each};
        }
    }
    return (difference){.kind = DIFFERS_NOT};
}

static bool is_apart(rtk_vec3 a, rtk_vec3 b, float tolerance) {
    return fabsf(a.x - b.x) > tolerance || fabsf(a.y - b.y) > tolerance || fabsf(a.z - b.z) > tolerance;
}

static difference_kind compare_motion(const record *first, const record *second, const tolerances *within) {
    const rtk_motion *a = &first->motion, *b = &second->motion;
    const tolerances none = {0}, *most = within->exact ? &none : within;
    if (is_apart(a->position, b->position, most->position)) return DIFFERS_IN_POSITION;
    if (is_apart(a->velocity, b->velocity, most->velocity)) return DIFFERS_IN_VELOCITY;
    if (!quat_equal(a->rotation, b->rotation) &&
        (within->exact || quat_angle_between(a->rotation, b->rotation) > most->rotation))
        return DIFFERS_IN_ROTATION;
    if (is_apart(a->angular_velocity, b->angular_velocity, most->angular_velocity)) return DIFFERS_IN_ANGULAR_VELOCITY;
    if (within->exact && (first->asleep != second->asleep || first->rest_ticks != second->rest_ticks))
        return DIFFERS_IN_SLEEP;
    return DIFFERS_NOT;
}

difference records_compare(const rtk_world *world, const record *a, const record *b, const tolerances *within) {
    if (!a || !b) return (difference){.kind = a == b ? DIFFERS_NOT : DIFFERS_IN_EXISTENCE};
    if (!record_words_equal(a, b)) {
        const difference found = compare_words(world, a, b, within);
        if (found.kind != DIFFERS_NOT) return found;
    }
    return (difference){.kind = compare_motion(a, b, within)};
}
