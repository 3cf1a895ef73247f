/* Bodies that their owner simulates. */
#include "ownership/owner_states.h"

#include "base/vector.h"
#include "physics/extrapolate.h"
#include "session/wire.h"

enum {
    REPORTS_A_MESSAGE = 12, /* So that one fits a datagram. */
    MOST_REPORTS_A_SECOND = 64,
    BODIES_AT_FULL_RATE = 48, /* More are reported less often, which bounds the messages a second. */
    SLEEPER_REPORTS_A_SECOND = 4,
    MOST_WAITING = 4096,
    MOTION_WORDS = sizeof(grid_motion) / sizeof(int32_t)
};

static bool is_simulated_by_owner(const entity *subject, rtk_client_id client) {
    return subject && entity_exists(subject) && subject->networked && record_is_owner_simulated(subject->state) &&
           record_owner(subject->state) == client && record_is_moving_body(subject->state);
}

static void write_report(const entity *subject, byte_writer *out) {
    const record *state = subject->state;
    const grid_motion packed = grid_pack(&state->motion);
    int32_t words[MOTION_WORDS];
    memcpy(words, &packed, sizeof words);
    write_varint(out, subject->ref);
    write_varint(out, record_term(state) << 1 | state->asleep);
    write_signed(out, record_teleports(state));
    write_varint(out, state->rest_ticks);
    for (size_t i = 0; i < MOTION_WORDS; i++) write_signed(out, words[i]);
}

static state_report read_report(byte_reader *in) {
    state_report report = {.ref = read_count(in, UINT32_MAX)};
    const uint32_t head = read_count(in, UINT16_MAX);
    report.term = head >> 1;
    report.asleep = head & 1;
    report.teleports = (int32_t)(uint32_t)read_signed(in);
    report.rest_ticks = (uint16_t)read_count(in, UINT16_MAX);
    int32_t words[MOTION_WORDS];
    for (size_t i = 0; i < MOTION_WORDS; i++) words[i] = (int32_t)(uint32_t)read_signed(in);
    memcpy(&report.motion, words, sizeof words);
    const rtk_motion motion = grid_unpack(&report.motion);
    if (!grid_holds_position(motion.position) || !grid_holds_velocity(motion.velocity) ||
        !grid_holds_velocity(motion.angular_velocity) || (report.asleep && !motion_is_still(&motion)))
        in->failed = true;
    return report;
}

static bool is_reportable(const rtk_world *world, const entity *subject) {
    return is_simulated_by_owner(subject, world->local_client) && subject->control == CONTROL_PREDICTED &&
           !entity_is_unmatched(subject);
}

void owner_states_send(rtk_world *world, byte_writer *message, peer_link *link, rtk_tick *sent_tick) {
    entity *const *owned;
    const uint32_t owned_count = world_owned_by(world, world->local_client, &owned);
    uint32_t count = 0;
    for (uint32_t i = 0; i < owned_count; i++) count += is_reportable(world, owned[i]);
    const uint32_t interval =
        (world->tick_rate + MOST_REPORTS_A_SECOND - 1) / MOST_REPORTS_A_SECOND * (1 + count / BODIES_AT_FULL_RATE);
    if (count == 0 || world->tick - *sent_tick < interval) return;
    const rtk_tick period = world->tick_rate / SLEEPER_REPORTS_A_SECOND + 1;
    const bool with_sleepers = world->tick / period != *sent_tick / period;
    *sent_tick = world->tick;

    uint32_t written = 0;
    for (uint32_t i = 0; i < owned_count; i++) {
        if (!is_reportable(world, owned[i]) || (owned[i]->state->asleep && !with_sleepers)) continue;
        if (written % REPORTS_A_MESSAGE == 0) write_varint(message_begin(message, MESSAGE_STATES), world->tick);
        write_report(owned[i], message);
        if (++written % REPORTS_A_MESSAGE == 0) (void)message_send(message, link, LINK_UNRELIABLE, &world->error);
    }
    if (written % REPORTS_A_MESSAGE) (void)message_send(message, link, LINK_UNRELIABLE, &world->error);
}

/* Null unless the sender owns the entity, and has done so ever since it wrote the report. */
static entity *subject_of(const rtk_world *world, const state_report *report, rtk_client_id sender) {
    entity *subject = world_by_ref(world, report->ref);
    return is_simulated_by_owner(subject, sender) && record_term(subject->state) == report->term ? subject : NULL;
}

bool owner_states_receive(owner_states *self, state_reports *waiting, rtk_client_id sender, byte_reader *in) {
    const rtk_world *world = self->world;
    const rtk_tick tick = read_varint(in);
    const rtk_tick distance = tick > world->tick ? tick - world->tick : world->tick - tick;
    while (!in->failed && reader_left(in) > 0) {
        state_report report = read_report(in);
        if (in->failed) break;
        report.tick = tick;
        report.due = tick > world->tick ? tick : world->tick + 1;
        if (!subject_of(world, &report, sender) || distance > (rtk_tick)2 * world->tick_rate ||
            waiting->count == MOST_WAITING || !array_push(&world->allocator, waiting, report))
            self->void_count++;
    }
    return !in->failed;
}

static rtk_motion present_motion(rtk_world *world, const entity *subject, const state_report *report) {
    const rtk_motion sent = grid_unpack(&report->motion);
    if (report->asleep || report->due == report->tick) return sent;
    const float weight =
        record_body_type(subject->state) == RTK_BODY_DYNAMIC ? subject->blueprint.def.gravity_scale : 0;
    bodies_sync(world_bodies(world));
    const rtk_motion carried = extrapolate_motion(world, subject, &sent, (uint32_t)(report->due - report->tick),
                                                  vec3_scale(world_bodies(world)->gravity, weight));
    return grid_holds_position(carried.position) && grid_holds_velocity(carried.velocity) ? carried : sent;
}

static report_verdict judge(owner_states *self, const entity *subject, const state_report *report,
                            const rtk_motion *motion) {
    rtk_tick *newest = &((owned_entity *)subject)->reported_tick;
    /* An owner that hasn't yet heard of the server's teleport would undo it. */
    const bool is_behind = (int32_t)((uint32_t)report->teleports - (uint32_t)record_teleports(subject->state)) < 0;
    if (report->tick <= *newest || is_behind) return REPORT_PASSED_OVER;
    *newest = report->tick;
    return self->validate(self->world, record_owner(subject->state), subject->handle, motion, self->def->user)
               ? REPORT_ACCEPTED
               : REPORT_REFUSED;
}

static void apply(owner_states *self, entity *subject, state_report *report) {
    rtk_world *world = self->world;
    const rtk_motion motion = present_motion(world, subject, report);
    if (report->verdict == REPORT_UNJUDGED) report->verdict = (uint8_t)judge(self, subject, report, &motion);
    if (report->verdict == REPORT_PASSED_OVER) return;
    record_buffer state;
    record_copy(&state.record, subject->state);
    if (report->verdict == REPORT_REFUSED) {
        /* The owner starts over from the server's state, and what it has sent meanwhile is void. */
        record_begin_term(&state.record);
    } else {
        state.record.motion = motion;
        state.record.asleep = report->asleep;
        state.record.rest_ticks = report->rest_ticks;
        state.record.words[CORE_TELEPORTS] = report->teleports;
        if (subject->state->asleep && !motion_equal(&motion, &subject->state->motion))
            world_mark(world, subject, CHANGED_SUPPORT);
    }
    if (!world_assign(world, subject, &state.record)) world_fail_no_memory(world);
}

void owner_states_apply(owner_states *self, state_reports *waiting, rtk_client_id sender) {
    const rtk_world *world = self->world;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < waiting->count; i++) {
        state_report report = waiting->items[i];
        entity *subject = report.due == world->tick ? subject_of(world, &report, sender) : NULL;
        if (subject) apply(self, subject, &report);
        const bool is_void = report.due == world->tick && !subject;
        self->void_count += is_void;
        if (report.due >= world->tick && !is_void) waiting->items[kept++] = report;
    }
    waiting->count = kept;
}
