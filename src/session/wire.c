/* What peers say to each other around snapshots and input. */
#include "session/wire.h"

#include <float.h>
#include <math.h>

enum { HEADER_FIRST = 8, HEADER_ACKNOWLEDGED = 16, HEADER_DELAY = 32, HEADER_RARE = 64, HEADER_MESSAGES = 128 };
enum { RARE_LATE = 1, RARE_CLOCK = 2, RARE_WAITED = 4 };
enum { SLOWDOWN_STEPS = 256, MOST_FRAME_TICKS = 10000 };
/* About 35 years. */
static const uint64_t MOST_SKIPPED_STAMPS = (uint64_t)1 << 42;

byte_writer *message_begin(byte_writer *message, uint8_t type) {
    writer_clear(message);
    write_u8(message, type);
    return message;
}

rtk_result message_send(const byte_writer *message, peer_link *link, link_channel channel, rtk_error *error) {
    const rtk_result result = message->failed ? error_no_memory(error, "a message")
                                              : link_send(link, channel, message->data, message->size, error);
    if (result != RTK_OK && channel == LINK_RELIABLE) link_close(link, error->message);
    return result;
}

static void clock_report_write(const clock_report *self, byte_writer *out) {
    write_varint(out, (uint64_t)(self->skipped_seconds * STAMPS_PER_SECOND + 0.5) * STALL_COUNTS + self->stalls);
    write_u8(out, (uint32_t)fmin(self->slowdown * SLOWDOWN_STEPS, SLOWDOWN_STEPS - 1));
    write_varint(out, self->frame_ticks);
}

static clock_report clock_report_read(byte_reader *in) {
    const uint64_t head = read_varint(in), stamps = head / STALL_COUNTS;
    if (stamps > MOST_SKIPPED_STAMPS) in->failed = true;
    clock_report self = {.skipped_seconds = (double)stamps / STAMPS_PER_SECOND, .stalls = head % STALL_COUNTS};
    self.slowdown = (double)read_u8(in) / SLOWDOWN_STEPS;
    self.frame_ticks = read_count(in, MOST_FRAME_TICKS);
    return self;
}

void snapshot_header_write(const snapshot_header *self, byte_writer *out) {
    const uint32_t rare = (self->has_late ? RARE_LATE : 0U) | (self->has_clock ? RARE_CLOCK : 0U) |
                          (self->waited_seconds > 0 ? RARE_WAITED : 0U);
    write_u8(out, self->epoch | (self->is_first ? HEADER_FIRST : 0U) |
                      (self->has_acknowledged ? HEADER_ACKNOWLEDGED : 0U) | (self->has_delay ? HEADER_DELAY : 0U) |
                      (rare ? HEADER_RARE : 0U) | (self->has_messages ? HEADER_MESSAGES : 0U));
    if (self->has_acknowledged) write_u16(out, self->acknowledged);
    if (self->has_delay) write_u16(out, self->delay);
    if (rare) write_u8(out, rare);
    if (self->has_late) write_u16(out, self->late_count);
    if (self->has_late) write_u16(out, self->last_late);
    if (self->has_clock) clock_report_write(&self->clock, out);
    if (rare & RARE_WAITED) write_varint(out, (uint64_t)(self->waited_seconds * STAMPS_PER_SECOND));
    if (self->has_messages) write_u16(out, self->messages);
}

snapshot_header snapshot_header_read(byte_reader *in) {
    const uint8_t flags = read_u8(in);
    snapshot_header self = {.epoch = flags % SCENE_EPOCHS,
                            .is_first = flags & HEADER_FIRST,
                            .has_acknowledged = flags & HEADER_ACKNOWLEDGED,
                            .has_delay = flags & HEADER_DELAY,
                            .has_messages = flags & HEADER_MESSAGES};
    if (self.has_acknowledged) self.acknowledged = read_u16(in);
    if (self.has_delay) self.delay = read_u16(in);
    const uint32_t rare = flags & HEADER_RARE ? read_count(in, RARE_LATE | RARE_CLOCK | RARE_WAITED) : 0;
    self.has_late = rare & RARE_LATE;
    self.has_clock = rare & RARE_CLOCK;
    if (self.has_late) self.late_count = read_u16(in);
    if (self.has_late) self.last_late = read_u16(in);
    if (self.has_clock) self.clock = clock_report_read(in);
    const uint64_t waited_stamps = rare & RARE_WAITED ? read_varint(in) : 0;
    if (waited_stamps > MOST_SKIPPED_STAMPS) in->failed = true;
    self.waited_seconds = (double)waited_stamps / STAMPS_PER_SECOND;
    if (self.has_messages) self.messages = read_u16(in);
    return self;
}

void input_header_write(const input_header *self, byte_writer *out) {
    write_u16(out, self->stamp);
    write_varint(out, self->set_limit * STALL_COUNTS + self->stalls);
}

input_header input_header_read(byte_reader *in) {
    const uint16_t stamp = read_u16(in);
    const uint32_t rest = read_count(in, UINT16_MAX);
    return (input_header){stamp, rest / STALL_COUNTS, rest % STALL_COUNTS};
}

uint16_t stamp_of(double seconds) {
    const double stamps = floor(seconds * STAMPS_PER_SECOND + 0.5);
    return (uint16_t)(stamps - 65536 * floor(stamps / 65536));
}

enum { FIGURE_COUNTS = 6 + RTK_CAUSE_UNKNOWN + 1, FIGURE_MEASURES = 4 };

static void list_figures(rtk_client_stats *stats, uint64_t *counts[FIGURE_COUNTS], float *measures[FIGURE_MEASURES]) {
    uint64_t *const first[] = {&stats->snapshots, &stats->late_inputs, &stats->rollbacks,
                               &stats->replays,   &stats->resyncs,     &stats->starved_frames};
    float *const all[FIGURE_MEASURES] = {&stats->lead_ms, &stats->interpolation_ms, &stats->correction_p99_m,
                                         &stats->correction_max_m};
    for (size_t i = 0; i < FIGURE_COUNTS; i++)
        counts[i] = i < COUNT_OF(first) ? first[i] : &stats->rollback_causes[i - COUNT_OF(first)];
    memcpy(measures, all, sizeof all);
}

void figures_write(const rtk_client_stats *stats, byte_writer *out) {
    rtk_client_stats copy = *stats;
    uint64_t *counts[FIGURE_COUNTS];
    float *measures[FIGURE_MEASURES];
    list_figures(&copy, counts, measures);
    for (size_t i = 0; i < FIGURE_COUNTS; i++) write_varint(out, *counts[i]);
    for (size_t i = 0; i < FIGURE_MEASURES; i++) write_f32(out, *measures[i]);
}

/* The mean lead of the snapshots that came between two sets of figures. */
static float lead_between(const rtk_client_stats *earlier, const rtk_client_stats *later) {
    const double gained =
        (double)later->lead_ms * (double)later->snapshots - (double)earlier->lead_ms * (double)earlier->snapshots;
    return (float)fmax(-(double)FLT_MAX,
                       fmin(gained / (double)(later->snapshots - earlier->snapshots), (double)FLT_MAX));
}

bool figures_read(rtk_client_stats *stats, byte_reader *in) {
    rtk_client_stats read = *stats;
    uint64_t *counts[FIGURE_COUNTS];
    float *measures[FIGURE_MEASURES];
    list_figures(&read, counts, measures);
    for (size_t i = 0; i < FIGURE_COUNTS; i++) *counts[i] = read_count(in, UINT32_MAX);
    for (size_t i = 0; i < FIGURE_MEASURES; i++) {
        *measures[i] = read_f32(in);
        if (!isfinite(*measures[i])) return false;
    }
    if (read.snapshots > stats->snapshots) read.recent_lead_ms = lead_between(stats, &read);
    /* They travel unreliably, so an older one may come second. */
    if (!in->failed && read.snapshots >= stats->snapshots) *stats = read;
    return !in->failed;
}

void rollback_write(const rtk_world *world, const rtk_rollback *rollback, byte_writer *out) {
    const entity *subject = world_entity(world, rollback->entity);
    write_u8(out, rollback->cause);
    write_varint(out, rollback->tick);
    write_varint(out, rollback->replayed_ticks);
    write_varint(out, subject && ref_range_of(subject->ref) == RANGE_NETWORK ? subject->ref : 0);
    write_f32(out, rollback->correction);
    write_text(out, rollback->field);
    write_text(out, rollback->predicted);
    write_text(out, rollback->server);
}

bool rollback_read(const rtk_world *world, rtk_rollback *rollback, byte_reader *in) {
    const uint8_t cause = read_u8(in);
    *rollback = (rtk_rollback){.cause = cause < RTK_CAUSE_UNKNOWN ? (rtk_cause)cause : RTK_CAUSE_UNKNOWN};
    rollback->tick = read_varint(in);
    rollback->replayed_ticks = read_count(in, UINT32_MAX);
    rollback->entity = world_resolve(world, read_count(in, ref_make(RANGE_SCENE, 0, 0) - 1));
    rollback->correction = read_f32(in);
    read_text(in, rollback->field, sizeof rollback->field);
    read_text(in, rollback->predicted, sizeof rollback->predicted);
    read_text(in, rollback->server, sizeof rollback->server);
    return !in->failed && isfinite(rollback->correction);
}
