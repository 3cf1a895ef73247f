/* Which packets have arrived: the replay window, the acks that report it, and the loss that it shows. */
#include "link/arrivals.h"

#define NO_NEWS UINT64_MAX
/* Acks closer together than this would be lost together, so they count as one repeat. */
#define REPEAT_SECONDS 0.01
/* An ack that says nothing new waits this long, since one that does usually comes first. */
#define REMINDER_SECONDS 0.025
#define LOSS_KEPT_A_PERIOD 0.92

enum { ACK_FIRST_RUN_BYTES = 10, ACK_RUN_BYTES = 4, MAX_DELAY_UNITS = 0xfffff };

static bool bit_at(const uint64_t *bits, uint64_t counter) {
    return bits[counter % ARRIVALS_WINDOW / 64] >> counter % 64 & 1;
}

static void set_bit(uint64_t *bits, uint64_t counter, bool value) {
    uint64_t *word = &bits[counter % ARRIVALS_WINDOW / 64];
    *word = (*word & ~((uint64_t)1 << counter % 64)) | (uint64_t)value << counter % 64;
}

void arrivals_init(arrivals *self, uint64_t first_counter) {
    *self = (arrivals){.first = first_counter, .next = first_counter, .period_start = {first_counter, first_counter}};
    for (unsigned i = 0; i < ARRIVALS_REPEATS; i++) self->news[i] = NO_NEWS;
}

bool arrivals_is_new(const arrivals *self, uint64_t counter) {
    if (counter >= self->next) return true;
    return counter >= self->first && self->next - counter <= ARRIVALS_WINDOW && !bit_at(self->seen, counter);
}

void arrivals_note(arrivals *self, uint64_t counter, double time, link_stats *stats) {
    ASSERT(arrivals_is_new(self, counter));
    const uint64_t lowest = counter < self->next ? counter : self->next;
    if (lowest < self->news[0]) self->news[0] = lowest;
    if (counter >= self->next) {
        const uint64_t gap = counter - self->next;
        for (uint64_t back = 0; back <= gap && back < ARRIVALS_WINDOW; back++) {
            set_bit(self->seen, counter - back, false);
            set_bit(self->accepted, counter - back, false);
        }
        stats->packets_missed_in += gap;
        self->period_missed[0] += (uint32_t)gap;
        self->next = counter + 1;
    } else {
        stats->packets_missed_in--;
        if (counter >= self->period_start[1]) self->period_missed[counter < self->period_start[0]]--;
    }
    set_bit(self->seen, counter, true);
    self->latest = counter;
    self->latest_time = time;
    self->has_news = true;
    stats->packets_in++;
}

void arrivals_accept(arrivals *self, uint64_t counter) {
    ASSERT(counter < self->next && !arrivals_is_new(self, counter));
    set_bit(self->accepted, counter, true);
}

static uint64_t oldest_news(const arrivals *self) {
    uint64_t oldest = NO_NEWS;
    for (unsigned i = 0; i < ARRIVALS_REPEATS; i++)
        if (self->news[i] < oldest) oldest = self->news[i];
    return oldest;
}

bool arrivals_wants_ack(const arrivals *self, double now) {
    return self->has_news || (now - self->ack_time >= REMINDER_SECONDS && oldest_news(self) != NO_NEWS);
}

/* Steps `end` down past the counters whose acceptance is `value`, and returns how many there were. */
static uint64_t take_run(const arrivals *self, uint64_t *end, uint64_t floor, bool value) {
    const uint64_t start = *end;
    while (*end > floor && bit_at(self->accepted, *end - 1) == value) --*end;
    return start - *end;
}

/* Returns the lowest counter that the runs cover. */
static uint64_t write_runs(const arrivals *self, byte_writer *writer, uint64_t floor) {
    uint64_t end = self->next;
    for (;;) {
        const uint64_t run = take_run(self, &end, floor, true);
        const uint64_t gap = take_run(self, &end, floor, false);
        const bool more = end > floor && writer_room(writer) >= 2 + ACK_RUN_BYTES;
        write_varint(writer, run << 1 | more);
        if (!more) return end;
        write_varint(writer, gap);
    }
}

uint32_t arrivals_write_ack(arrivals *self, double now, uint8_t *ack, uint32_t room) {
    if (room < ACK_FIRST_RUN_BYTES) return 0;
    byte_writer writer = writer_on(ack, least_u32(room, ACK_MAX_BYTES));
    const uint64_t highest = self->next - 1;
    const double units = least(most(now - self->latest_time, 0) / ACK_DELAY_UNIT_SECONDS + 0.5, MAX_DELAY_UNITS);
    write_u16(&writer, (uint32_t)highest);
    write_varint(&writer, (uint64_t)units << 1 | (self->latest != highest));
    if (self->latest != highest) write_varint(&writer, highest - self->latest);

    uint64_t floor = oldest_news(self);
    if (floor > highest) floor = highest;
    if (self->next - floor > ARRIVALS_WINDOW) floor = self->next - ARRIVALS_WINDOW;
    const uint64_t covered = write_runs(self, &writer, floor);

    /* News that a crowded packet cut off goes in the next one. */
    self->has_news = room < ACK_MAX_BYTES && covered > floor && covered > self->news[0];
    if (!self->has_news && now - self->ack_time >= REPEAT_SECONDS) {
        memmove(self->news + 1, self->news, sizeof self->news - sizeof self->news[0]);
        self->news[0] = NO_NEWS;
        self->ack_time = now;
    }
    return writer.size;
}

void arrivals_settle(arrivals *self, link_stats *stats) {
    const double expected = (double)(self->period_start[0] - self->period_start[1]);
    self->weighted_expected = self->weighted_expected * LOSS_KEPT_A_PERIOD + expected;
    self->weighted_missed = self->weighted_missed * LOSS_KEPT_A_PERIOD + self->period_missed[1];
    if (self->weighted_missed < 1e-3) self->weighted_missed = 0;
    if (expected > 0) stats->loss_in = self->weighted_missed / self->weighted_expected;
    self->period_start[1] = self->period_start[0];
    self->period_missed[1] = self->period_missed[0];
    self->period_start[0] = self->next;
    self->period_missed[0] = 0;
}

uint64_t arrivals_settled_missed(const arrivals *self, const link_stats *stats) {
    return stats->packets_missed_in - self->period_missed[0] - self->period_missed[1];
}
