/* Other players' input for ticks that the server hasn't stepped yet. */
#include "input/upcoming.h"

void upcoming_write(const input_buffer *inputs, const rtk_schema *schema, entity_ref avatar, const ref_filter *filter,
                    byte_writer *out) {
    const rtk_tick last = input_buffer_acknowledged(inputs);
    /* Input with a field that is for its owner alone stays private. */
    if (last == inputs->taken || slots_have(schema->filtered_slots, SLOT_INPUT)) return;
    const input_frame present = input_stand_in(&inputs->last_taken, schema, 0, 0);
    input_frame newest = input_stand_in(input_buffer_at(inputs, last), schema, 0, 0);
    if (!input_words_differ(present.words, newest.words, schema)) return;
    rtk_tick first = inputs->taken + 1;
    while (first < last && !input_words_differ(present.words, input_buffer_at(inputs, first)->words, schema)) first++;

    (void)component_redact(schema->slots[SLOT_INPUT], newest.words, filter);
    write_varint(out, avatar);
    write_u16(out, (uint16_t)first);
    for (uint32_t word = INPUT_FIRST_FIELD; word < schema_slot_words(schema, SLOT_INPUT); word++)
        write_signed(out, newest.words[word]);
}

bool upcoming_read(upcoming_inputs *self, const rtk_schema *schema, rtk_tick near, byte_reader *in) {
    const component *kind = schema->slots[SLOT_INPUT];
    upcoming_input heard = {.avatar = read_count(in, UINT32_MAX)};
    heard.tick = counter_unwrap(read_u16(in), 16, near);
    for (uint32_t word = INPUT_FIRST_FIELD; word < kind->word_count; word++)
        heard.words[word] = (int32_t)(uint32_t)read_signed(in);
    if (in->failed || !component_words_are_valid(kind, heard.words)) return false;

    upcoming_input *place = self->entries;
    for (upcoming_input *each = self->entries; each < self->entries + UPCOMING_PLAYERS && place->avatar != heard.avatar;
         each++)
        if (each->avatar == heard.avatar || each->tick < place->tick) place = each;
    if (heard.tick >= place->tick) *place = heard;
    return true;
}

const upcoming_input *upcoming_after(const upcoming_inputs *self, const entity *subject, rtk_tick tick) {
    for (const upcoming_input *each = self->entries; each < self->entries + UPCOMING_PLAYERS; each++)
        if (each->avatar == subject->ref && each->tick > tick) return each;
    return NULL;
}
