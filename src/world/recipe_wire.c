/* A scene's recipe as bytes. */
#include "world/recipe.h"

#include "base/error.h"
#include "options/option.h"

static void write_floats(byte_writer *out, const void *floats, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(float)) {
        float value;
        memcpy(&value, (const uint8_t *)floats + at, sizeof value);
        write_f32(out, value == 0 ? 0 : value);
    }
}

static void read_floats(byte_reader *in, void *floats, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(float)) {
        const float value = read_f32(in);
        memcpy((uint8_t *)floats + at, &value, sizeof value);
    }
}

static void write_joint(const rtk_joint_def *joint, byte_writer *out) {
    write_u8(out, joint->kind != RTK_JOINT_NONE);
    if (joint->kind != RTK_JOINT_NONE) options_write(JOINT_OPTIONS, 0, joint, out);
}

static rtk_result read_joint(rtk_joint_def *joint, byte_reader *in, rtk_error *error) {
    rtk_joint_def read = {.size = sizeof read};
    if (!read_count(in, 1)) return RTK_OK;
    options_read(JOINT_OPTIONS, 0, &read, in);
    return joint_def_read(joint, &read, "the server's scene", error);
}

void recipe_write(const recipe *self, byte_writer *out) {
    blueprint_write(&self->blueprint, out);
    write_u8(out, (uint32_t)self->networked | (uint32_t)self->state->asleep << 1 | (uint32_t)self->part_number << 2);
    write_floats(out, &self->state->motion, sizeof(rtk_motion));
    write_varint(out, self->state->builtin_mask);
    write_varint(out, self->state->game_mask);
    for (uint32_t i = 0; i < self->state->word_count; i++) write_signed(out, self->state->words[i]);
    write_joint(&self->joint, out);
}

rtk_result recipe_read(recipe *self, byte_reader *in, const rtk_schema *schema, assets *store, rtk_error *error) {
    record *state = self->state;
    record_init(state);
    rtk_result result = blueprint_read(&self->blueprint, in, store, error);
    if (result != RTK_OK) return result;
    const uint8_t flags = read_u8(in);
    self->networked = flags & 1;
    state->asleep = flags & 2;
    self->part_number = flags >> 2;
    read_floats(in, &state->motion, sizeof(rtk_motion));
    const uint16_t builtin = (uint16_t)read_count(in, UINT16_MAX);
    const slot_set slots = slots_and((slot_set){builtin, read_varint(in)}, schema->known_slots);
    record_set_slots(state, slots, schema_word_count(schema, slots));
    for (uint32_t i = 0; i < state->word_count; i++) state->words[i] = (int32_t)(uint32_t)read_signed(in);
    result = read_joint(&self->joint, in, error);
    if (in->failed || !record_is_valid(state, schema))
        return error_set(error, RTK_INVALID, "the server's scene is malformed");
    return result;
}
