/* One player's input by tick, and which of its frames a packet has. */
#include "input/buffer.h"

#include "input/coding.h"
#include "retick/transport.h"

enum { MAX_FRAMES_A_PACKET = 255, COUNT_ORDER = 3 };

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
    self->slots[tick % self->length] = (input_slot){.tick = tick, .filled = true, .frame = *frame};
    if (tick > self->newest) self->newest = tick;
}

static void count_late(input_buffer *self, rtk_tick tick) {
    self->late_count += self->started;
    if (self->started && tick > self->last_late) self->last_late = tick;
}

/* The client has fallen silent, so nothing says that the ticks since its last frame had the right input. */
static void end_trust(input_buffer *self) {
    for (rtk_tick tick = self->heard + 1; tick <= self->trusted_until; tick++) {
        input_slot *slot = &self->slots[tick % self->length];
        if (slot->tick != tick || !slot->trusted) continue;
        slot->trusted = false;
        count_late(self, tick);
    }
}

const input_frame *input_buffer_take(input_buffer *self, const rtk_schema *schema, rtk_tick tick, uint32_t hold_ticks) {
    const input_frame *held = input_buffer_at(self, tick);
    if (tick <= self->taken) return held ? held : &self->last_taken;
    self->taken = tick;
    input_slot *slot = &self->slots[tick % self->length];
    if (held && !(held->words[INPUT_FLAGS] & INPUT_MISSING)) {
        self->started = true;
        self->missing_ticks = 0;
        input_add_edges(&slot->frame, schema, self->late_edges);
    } else if (tick > self->heard && tick <= self->trusted_until) {
        self->missing_ticks = (uint32_t)(tick - self->heard);
        *slot = (input_slot){tick, true, true, true, self->holding};
        input_add_edges(&slot->frame, schema, self->late_edges);
    } else {
        if (self->missing_ticks < UINT32_MAX) self->missing_ticks++;
        if (tick == self->trusted_until + 1) end_trust(self);
        *slot = (input_slot){tick, true, true, false,
                             input_stand_in(&self->last_taken, schema, self->missing_ticks, hold_ticks)};
        count_late(self, tick);
    }
    self->last_taken = slot->frame;
    return &self->last_taken;
}

rtk_tick input_buffer_acknowledged(const input_buffer *self) {
    rtk_tick tick = self->taken;
    while (tick < self->newest && input_buffer_at(self, tick + 1)) tick++;
    return tick;
}

/* Null for a tick that the client has no input of its own for. */
static const input_frame *sampled_at(const input_buffer *self, rtk_tick tick) {
    const input_frame *frame = input_buffer_at(self, tick);
    return frame && !(frame->words[INPUT_FLAGS] & INPUT_MISSING) ? frame : NULL;
}

/* Whether a stand-in for the tick would have the right words. */
static bool repeats(const input_buffer *self, const rtk_schema *schema, rtk_tick tick) {
    const input_frame *before = sampled_at(self, tick - 1), *frame = sampled_at(self, tick);
    if (!before || !frame) return false;
    const input_frame repeated = input_stand_in(before, schema, 0, 0);
    return !input_words_differ(repeated.words, frame->words, schema);
}

bool input_buffer_holds(const input_buffer *self, const rtk_schema *schema, rtk_tick since) {
    for (rtk_tick tick = self->newest; tick == self->newest || tick > since; tick--) {
        if (!repeats(self, schema, tick)) return false;
        const input_frame *before = input_buffer_at(self, tick - 1), *frame = input_buffer_at(self, tick);
        if (input_has_buttons_down(frame, schema) ||
            memcmp(&before->clocks_seen, &frame->clocks_seen, sizeof frame->clocks_seen) != 0)
            return false;
    }
    return true;
}

/* Codes the newest `count` frames. One that is too late to be stepped has no use for its own sight. */
static void put_frames(const input_buffer *self, const rtk_schema *schema, const input_request *request, uint32_t count,
                       duplex io) {
    const rtk_tick first = self->newest - count + 1;
    const rtk_tick in_time = request->first_in_time < self->newest ? request->first_in_time : self->newest;
    duplex_count(io, count - 1, COUNT_ORDER);
    duplex_bits(io, (uint32_t)first, 16);
    duplex_bits(io, request->holds, 1);
    input_model model;
    input_model_init(&model, schema);
    for (rtk_tick tick = first; tick <= self->newest; tick++) {
        input_frame frame = *input_buffer_at(self, tick);
        if (tick < in_time) frame.clocks_seen = input_buffer_at(self, in_time)->clocks_seen;
        input_code(io, &model, &frame);
    }
}

/* Frames that are too late go only from the first change on: the server wants its presses, and to know of the miss. */
static uint32_t frames_of_use(const input_buffer *self, const rtk_schema *schema, const input_request *request) {
    uint32_t count = 0;
    while (count < MAX_FRAMES_A_PACKET && self->newest - count > request->acknowledged &&
           sampled_at(self, self->newest - count))
        count++;
    while (count > 1 && self->newest - count + 1 < request->first_in_time &&
           repeats(self, schema, self->newest - count + 1))
        count--;
    return count;
}

void input_buffer_write(const input_buffer *self, const rtk_schema *schema, const input_request *request,
                        byte_writer *out) {
    uint8_t bytes[RTK_MAX_DATAGRAM + RANGE_SLACK];
    const uint32_t left = out->capacity - out->size, room = left < RTK_MAX_DATAGRAM ? left : RTK_MAX_DATAGRAM;
    for (uint32_t count = frames_of_use(self, schema, request); count > 0; count = count * 2 / 3) {
        range_encoder coder = range_encoder_on(bytes, room);
        put_frames(self, schema, request, count, (duplex){.out = &coder});
        uint32_t size = range_finish(&coder);
        if (size == 0) coder.start[size++] = 0;
        if (size > room) continue;
        write_bytes(out, coder.start, size);
        return;
    }
}

/* A frame that comes too late for its tick still gives its edges, once, if another took its place lately. */
static void put_received(input_buffer *self, const rtk_schema *schema, uint32_t hold_ticks, rtk_tick tick,
                         const input_frame *frame) {
    input_slot *slot = &self->slots[tick % self->length];
    if (tick <= self->taken && slot->tick == tick && slot->awaited) {
        if (slot->trusted && input_words_differ(slot->frame.words, frame->words, schema)) count_late(self, tick);
        slot->awaited = slot->trusted = false;
        if (self->taken - tick < hold_ticks) input_keep_edges(frame, schema, self->late_edges);
    }
    input_buffer_put(self, tick, frame);
}

static bool is_valid(const input_frame *frame, const rtk_schema *schema) {
    const seen_clocks *sight = &frame->clocks_seen;
    return sight->past_delay <= MAX_SEEN_STEPS && sight->present_delay <= MAX_SEEN_STEPS &&
           sight->snapshot_age <= MAX_SEEN_STEPS && sight->span <= MAX_SEEN_STEPS &&
           component_words_are_valid(schema->slots[SLOT_INPUT], frame->words);
}

bool input_buffer_read(input_buffer *self, const rtk_schema *schema, input_patience patience, byte_reader *in) {
    const uint32_t size = reader_left(in);
    if (size == 0) return !in->failed;
    range_decoder coder = range_decoder_on(read_bytes(in, size), size);
    const duplex io = {.in = &coder};
    const uint32_t more = duplex_count(io, 0, COUNT_ORDER);
    if (more >= MAX_FRAMES_A_PACKET) return false;
    const rtk_tick first = counter_unwrap(duplex_bits(io, 0, 16), 16, self->taken), last = first + more;
    const bool holds = duplex_bits(io, 0, 1);
    input_model model;
    input_model_init(&model, schema);
    input_frame frame = {0};
    for (uint32_t i = 0; i <= more; i++) {
        input_code(io, &model, &frame);
        if (coder.failed || !is_valid(&frame, schema)) return false;
        put_received(self, schema, patience.hold_ticks, first + i, &frame);
    }
    if (last < self->heard || last > self->taken + self->length / 2) return true;
    const bool is_trusted =
        holds && patience.trust_ticks <= patience.hold_ticks && !input_has_buttons_down(&frame, schema);
    self->heard = last;
    self->trusted_until = is_trusted ? last + patience.trust_ticks : 0;
    self->holding = frame;
    return true;
}
