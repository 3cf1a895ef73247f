/* One player's input by tick, and its coding: each frame as the words that differ from the frame before. */
#include "input/buffer.h"

enum { MAX_FRAMES_A_PACKET = 255 };

bool input_buffer_init(input_buffer *self, const rtk_allocator *allocator, uint32_t length, rtk_tick tick) {
    ASSERT(length >= 2);
    *self = (input_buffer){
        .slots = memory_new(allocator, length, sizeof(input_slot)), .length = length, .newest = tick, .taken = tick};
    return self->slots != NULL;
}

void input_buffer_free(input_buffer *self, const rtk_allocator *allocator) {
    memory_free(allocator, self->slots);
    self->slots = NULL;
}

void input_buffer_restart(input_buffer *self, rtk_tick tick) {
    memset(self->slots, 0, self->length * sizeof *self->slots);
    *self = (input_buffer){.slots = self->slots, .length = self->length, .newest = tick, .taken = tick};
}

const input_frame *input_buffer_at(const input_buffer *self, rtk_tick tick) {
    const input_slot *slot = &self->slots[tick % self->length];
    return slot->filled && slot->tick == tick ? &slot->frame : NULL;
}

void input_buffer_rewind(input_buffer *self, rtk_tick tick) {
    if (self->newest < tick || self->newest - tick > self->length / 2) {
        input_buffer_restart(self, tick);
        return;
    }
    const input_frame *last = input_buffer_at(self, tick);
    *self = (input_buffer){.slots = self->slots, .length = self->length, .newest = self->newest, .taken = tick};
    if (last) self->last_taken = *last;
}

void input_buffer_put(input_buffer *self, rtk_tick tick, const input_frame *frame) {
    if (tick <= self->taken || tick - self->taken > self->length / 2 || input_buffer_at(self, tick)) return;
    self->slots[tick % self->length] = (input_slot){tick, true, false, *frame};
    if (tick > self->newest) self->newest = tick;
}

const input_frame *input_buffer_take(input_buffer *self, const rtk_schema *schema, rtk_tick tick, uint32_t hold_ticks) {
    const input_frame *held = input_buffer_at(self, tick);
    if (tick <= self->taken) return held ? held : &self->last_taken;
    self->taken = tick;
    if (held && !(held->words[INPUT_FLAGS] & INPUT_MISSING)) {
        self->started = true;
        self->missing_ticks = 0;
        input_add_edges(&self->slots[tick % self->length].frame, schema, self->late_edges);
    } else {
        if (self->missing_ticks < UINT32_MAX) self->missing_ticks++;
        self->slots[tick % self->length] =
            (input_slot){tick, true, true, input_stand_in(&self->last_taken, schema, self->missing_ticks, hold_ticks)};
        self->late_count += self->started;
        if (self->started) self->last_late = tick;
    }
    self->last_taken = self->slots[tick % self->length].frame;
    return &self->last_taken;
}

rtk_tick input_buffer_acknowledged(const input_buffer *self) {
    rtk_tick tick = self->taken;
    while (tick < self->newest && input_buffer_at(self, tick + 1)) tick++;
    return tick;
}

/* Bit 0 says that the clocks changed, and bit N that word N did. Word 0, the flags, is never sent: it only marks a
 * stand-in, and a client sends none. */
static uint64_t changes_between(const input_frame *before, const input_frame *frame, uint32_t word_count) {
    uint64_t changes = memcmp(&before->clocks_seen, &frame->clocks_seen, sizeof frame->clocks_seen) != 0;
    for (uint32_t word = INPUT_FIRST_FIELD; word < word_count; word++)
        changes |= (uint64_t)(before->words[word] != frame->words[word]) << word;
    return changes;
}

static void write_change(byte_writer *out, uint32_t before, uint32_t value) {
    write_signed(out, (int32_t)(value - before));
}

static void write_seen_clocks(byte_writer *out, const seen_clocks *before, const seen_clocks *clocks_seen) {
    write_change(out, before->past_delay, clocks_seen->past_delay);
    write_change(out, before->present_delay, clocks_seen->present_delay);
    write_change(out, before->snapshot_age, clocks_seen->snapshot_age);
    write_change(out, before->span, clocks_seen->span);
}

/* Writes the newest `count` frames: their count, the first tick, and each run of equal frames once. */
static void write_frames(const input_buffer *self, uint32_t word_count, uint32_t count, byte_writer *out) {
    ASSERT(count <= MAX_FRAMES_A_PACKET && count <= self->length);
    const rtk_tick first = self->newest - count + 1;
    write_u8(out, count);
    if (count) write_u16(out, (uint16_t)first);
    const input_frame neutral = {0}, *before = &neutral;
    for (uint32_t i = 0; i < count;) {
        const input_frame *frame = input_buffer_at(self, first + i++);
        const uint64_t changes = changes_between(before, frame, word_count);
        uint32_t repeats = 0;
        for (; i < count && !changes_between(frame, input_buffer_at(self, first + i), word_count); i++) repeats++;
        write_varint(out, changes << 1 | (repeats > 0));
        if (repeats) write_u8(out, repeats);
        if (changes & 1) write_seen_clocks(out, &before->clocks_seen, &frame->clocks_seen);
        for (uint32_t word = INPUT_FIRST_FIELD; word < word_count; word++)
            if (changes >> word & 1) write_change(out, (uint32_t)before->words[word], (uint32_t)frame->words[word]);
        before = frame;
    }
}

void input_buffer_write(const input_buffer *self, const rtk_schema *schema, rtk_tick acknowledged, byte_writer *out) {
    uint32_t count = 0;
    for (; count < MAX_FRAMES_A_PACKET && self->newest - count > acknowledged; count++) {
        const input_frame *frame = input_buffer_at(self, self->newest - count);
        if (!frame || (frame->words[INPUT_FLAGS] & INPUT_MISSING)) break;
    }
    for (const byte_writer start = *out;; count = count * 2 / 3) {
        *out = start;
        write_frames(self, schema_slot_words(schema, SLOT_INPUT), count, out);
        if (!out->failed || count == 0) return;
    }
}

static uint32_t read_change(byte_reader *in, uint32_t before) { return before + (uint32_t)read_signed(in); }

static void read_seen_clocks(byte_reader *in, seen_clocks *clocks_seen) {
    uint32_t *const numbers[] = {&clocks_seen->past_delay, &clocks_seen->present_delay, &clocks_seen->snapshot_age,
                                 &clocks_seen->span};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        *numbers[i] = read_change(in, *numbers[i]);
        if (*numbers[i] > MAX_SEEN_STEPS) in->failed = true;
    }
}

/* A frame that comes too late for its tick still gives its edges, once, if a stand-in took its place lately. */
static void put_received(input_buffer *self, const rtk_schema *schema, uint32_t hold_ticks, rtk_tick tick,
                         const input_frame *frame) {
    input_slot *slot = &self->slots[tick % self->length];
    if (tick <= self->taken && self->taken - tick < hold_ticks && slot->tick == tick && slot->awaited) {
        slot->awaited = false;
        input_keep_edges(frame, schema, self->late_edges);
    }
    input_buffer_put(self, tick, frame);
}

bool input_buffer_read(input_buffer *self, const rtk_schema *schema, uint32_t hold_ticks, byte_reader *in) {
    const component *kind = schema->slots[SLOT_INPUT];
    const uint32_t count = read_u8(in);
    const rtk_tick first = count ? counter_unwrap(read_u16(in), 16, self->taken) : 0;
    input_frame frame = {0};
    for (uint32_t i = 0; i < count;) {
        const uint64_t head = read_varint(in), changes = head >> 1;
        const uint32_t end = i + 1 + (head & 1 ? read_u8(in) : 0U);
        if (changes & 1) read_seen_clocks(in, &frame.clocks_seen);
        for (uint32_t word = INPUT_FIRST_FIELD; word < kind->word_count; word++)
            if (changes >> word & 1) frame.words[word] = (int32_t)read_change(in, (uint32_t)frame.words[word]);
        if (in->failed || end > count || changes >> kind->word_count || !component_words_are_valid(kind, frame.words))
            return false;
        for (; i < end; i++) put_received(self, schema, hold_ticks, first + i, &frame);
    }
    return !in->failed;
}
