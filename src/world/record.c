/* One entity's whole simulated state as plain data. */
#include "world/record.h"

#include "base/assert.h"
#include "base/vector.h"
#include "world/fields.h"
#include "world/grid.h"
#include "world/joint_drive.h"
#include "world/ranges.h"

static uint32_t offset_of(const record *self, const rtk_schema *schema, unsigned slot) {
    return schema_word_count(schema, slots_and(record_slots(self), slots_below(slot)));
}

void record_init(record *self) {
    memset(self, 0, sizeof *self + CORE_WORDS * sizeof(int32_t));
    self->motion.rotation = quat_identity();
    self->asleep = true;
    record_set_slots(self, slots_only(SLOT_CORE), CORE_WORDS);
}

const int32_t *record_words(const record *self, const rtk_schema *schema, unsigned slot) {
    return record_has(self, slot) ? self->words + offset_of(self, schema, slot) : NULL;
}

int32_t *record_add(record *self, const rtk_schema *schema, unsigned slot) {
    const uint32_t offset = offset_of(self, schema, slot), count = schema_slot_words(schema, slot);
    int32_t *words = self->words + offset;
    if (record_has(self, slot)) return words;
    ASSERT(self->word_count + count <= RECORD_MAX_WORDS);
    memmove(words + count, words, (self->word_count - offset) * sizeof *words);
    memset(words, 0, count * sizeof *words);
    record_set_slots(self, slots_or(record_slots(self), slots_only(slot)), self->word_count + count);
    return words;
}

void record_remove(record *self, const rtk_schema *schema, unsigned slot) {
    ASSERT(slot != SLOT_CORE);
    if (!record_has(self, slot)) return;
    const uint32_t offset = offset_of(self, schema, slot), count = schema_slot_words(schema, slot);
    record_set_slots(self, slots_except(record_slots(self), slots_only(slot)), self->word_count - count);
    memmove(self->words + offset, self->words + offset + count, (self->word_count - offset) * sizeof(int32_t));
}

bool record_words_equal(const record *a, const record *b) {
    return a->builtin_mask == b->builtin_mask && a->game_mask == b->game_mask &&
           memcmp(a->words, b->words, a->word_count * sizeof(int32_t)) == 0;
}

bool record_motion_equal(const record *a, const record *b) {
    return motion_equal(&a->motion, &b->motion) && a->asleep == b->asleep && a->rest_ticks == b->rest_ticks;
}

bool record_equal(const record *a, const record *b) {
    return a->detail == b->detail && record_motion_equal(a, b) && record_words_equal(a, b);
}

bool record_read(const record *self, const rtk_schema *schema, unsigned slot, void *state) {
    const int32_t *words = record_words(self, schema, slot);
    if (words) memcpy(state, words, schema_slot_words(schema, slot) * sizeof *words);
    return words != NULL;
}

void record_write(record *self, const rtk_schema *schema, unsigned slot, const void *state) {
    memcpy(record_add(self, schema, slot), state, schema_slot_words(schema, slot) * sizeof(int32_t));
}

rtk_vec3 record_scale(const record *self, const rtk_schema *schema) {
    rtk_vec3 scale = vec3_one();
    record_read(self, schema, SLOT_SCALE, &scale);
    return scale;
}

void record_set_scale(record *self, const rtk_schema *schema, rtk_vec3 scale) {
    if (vec3_equal(scale, vec3_one()))
        record_remove(self, schema, SLOT_SCALE);
    else
        record_write(self, schema, SLOT_SCALE, &scale);
}

rtk_transform record_local(const record *self, const rtk_schema *schema) {
    parent_state local = {0, self->motion.position, self->motion.rotation};
    record_read(self, schema, SLOT_PARENT, &local);
    return (rtk_transform){local.position, local.rotation, record_scale(self, schema)};
}

uint32_t record_parent(const record *self, const rtk_schema *schema) {
    const int32_t *words = record_words(self, schema, SLOT_PARENT);
    return words ? (uint32_t)words[0] : 0;
}

void record_for_audience(record *to, const record *from, const rtk_schema *schema, audience who) {
    record_copy(to, from);
    if (who == AUDIENCE_SHARED)
        for (slot_set slots = slots_and(record_slots(to), schema->predictor_slots); slots_any(slots);)
            record_remove(to, schema, slots_take_first(&slots));

    for (slot_set slots = slots_and(record_slots(to), schema->filtered_slots); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        int32_t *words = record_add(to, schema, kind->slot);
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *hidden = &kind->fields.items[i];
            if (!field_reaches(hidden, who == AUDIENCE_OWNER))
                memset(words + hidden->first_word, 0, hidden->word_count * sizeof *words);
        }
    }
}

static bool is_unit(rtk_quat rotation) { return fabsf(quat_dot(rotation, rotation) - 1) < 0.01f; }

static bool core_is_valid(const record *self) {
    return (uint32_t)(record_core_bits(self) & ~CORE_TERM_MASK) < CORE_BITS_END && record_view(self) <= RTK_VIEW_SNAP &&
           (uint32_t)self->words[CORE_LAYERS] < CORE_LAYERS_END;
}

static bool builtins_are_valid(const record *self, const rtk_schema *schema) {
    joint_drive_state drive;
    if (record_read(self, schema, SLOT_JOINT_DRIVE, &drive) && !joint_drive_is_valid(&drive)) return false;
    joint_state joint;
    if (record_read(self, schema, SLOT_JOINT, &joint) &&
        (joint.kind < RTK_JOINT_FIXED || joint.kind > RTK_JOINT_CONE || !is_unit(joint.frame_a) ||
         !is_unit(joint.frame_b) || !grid_holds_position(joint.anchor_a) || !grid_holds_position(joint.anchor_b)))
        return false;
    const rtk_transform local = record_local(self, schema);
    return is_unit(local.rotation) && grid_holds_position(local.position) && scale_is_usable(local.scale);
}

bool record_is_valid(const record *self, const rtk_schema *schema) {
    if (!record_has(self, SLOT_CORE) || slots_any(slots_except(record_slots(self), schema->known_slots)) ||
        self->word_count > RECORD_MAX_WORDS || self->word_count != schema_word_count(schema, record_slots(self)))
        return false;
    const rtk_motion *motion = &self->motion;
    if (self->detail > DETAIL_POSE || !core_is_valid(self) || !is_unit(motion->rotation) ||
        !vec3_is_finite(motion->position) || !vec3_is_finite(motion->velocity) ||
        !vec3_is_finite(motion->angular_velocity))
        return false;
    if (self->builtin_mask == 1 << SLOT_CORE && !self->game_mask) return true;

    const int32_t *words = self->words;
    for (slot_set slots = record_slots(self); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        if (!component_words_are_valid(kind, words)) return false;
        words += kind->word_count;
    }
    return builtins_are_valid(self, schema);
}
