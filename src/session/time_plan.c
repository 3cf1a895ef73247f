/* When a match pauses or changes its speed. */
#include "session/time_plan.h"

#include <math.h>

/* A tick that was due but for rounding when a pause began was stepped then, and not after it. */
static const double ROUNDING_TICKS = 1e-5;
static const double MOST_TICKS = 1e13;

static double rate_of(const time_change *change) { return change->paused ? 0 : (double)change->scale; }

/* Before the first change that is known, time is taken to have passed plainly. */
static time_change change_in_force(const time_plan *self, double steady) {
    for (uint32_t i = self->count; i-- > 0;)
        if (self->changes[i].at <= steady) return self->changes[i];
    return (time_change){.at = self->changes[0].at, .position = self->changes[0].position, .scale = 1};
}

double time_plan_position(const time_plan *self, double steady) {
    if (self->count == 0) return steady;
    const time_change from = change_in_force(self, steady);
    return from.position + rate_of(&from) * (steady - from.at);
}

double time_plan_rate(const time_plan *self, double steady) {
    const time_change from = change_in_force(self, steady);
    return rate_of(&from);
}

double time_plan_steady(const time_plan *self, double position) {
    if (self->count == 0) return position;
    for (uint32_t i = self->count; i-- > 0;) {
        const time_change *from = &self->changes[i];
        if (from->position < position - ROUNDING_TICKS)
            return from->paused ? from->at : from->at + (position - from->position) / (double)from->scale;
    }
    return self->changes[0].at + position - self->changes[0].position;
}

static void keep(time_plan *self, const time_change *change) {
    if (self->count == TIME_PLAN_CHANGES) memmove(self->changes, self->changes + 1, --self->count * sizeof *change);
    self->changes[self->count++] = *change;
    self->next_number++;
}

void time_plan_add(time_plan *self, double at, float scale, bool paused) {
    keep(self, &(time_change){at, time_plan_position(self, at), scale, paused});
}

void time_plan_write(const time_plan *self, uint32_t first, const time_change *origin, byte_writer *out) {
    write_varint(out, self->next_number - (self->count - first));
    for (uint32_t i = first; i < self->count; i++) {
        write_f64(out, self->changes[i].at - origin->at);
        write_f64(out, self->changes[i].position - origin->position);
        write_f32(out, self->changes[i].scale);
        write_u8(out, self->changes[i].paused);
    }
}

static bool may_follow(const time_plan *self, const time_change *next) {
    const time_change last = time_plan_last(self);
    return fabs(next->at) < MOST_TICKS && fabs(next->position) < MOST_TICKS && next->scale >= LEAST_TIME_SCALE &&
           next->scale <= MOST_TIME_SCALE &&
           (self->count == 0 || (next->at >= last.at && next->position >= last.position));
}

bool time_plan_read(time_plan *self, bool is_reliable, byte_reader *in) {
    uint64_t number = read_varint(in);
    if (is_reliable && number > self->next_number) self->next_number = number;
    for (; reader_left(in) > 0; number++) {
        time_change next = {.at = read_f64(in)};
        next.position = read_f64(in);
        next.scale = read_f32(in);
        next.paused = read_count(in, 1);
        if (in->failed || number != self->next_number) continue;
        if (!may_follow(self, &next)) return false;
        keep(self, &next);
    }
    return !in->failed;
}
