/* The rollback check. */
#include "tick/ticker.h"

#include <inttypes.h>

#include "world/compare.h"

/* The record follows it. */
typedef struct first_run {
    entity *subject;
    uint64_t existed;
} first_run;

static bool changed_after(const rtk_world *world, const entity *subject, rtk_tick tick) {
    return world_rolls_back(world, subject) &&
           ((subject->history.newest && subject->history.newest->tick > tick) || subject->born > tick ||
            (subject->died > tick && subject->died != TICK_NEVER));
}

static bool remember(rtk_world *world, roster list, rtk_tick from, uint64_t stamp, byte_queue *scratch) {
    FOR_EACH_ENTITY (subject, world->rosters[list]) {
        if (subject->stamp == stamp || !changed_after(world, subject, from)) continue;
        subject->stamp = stamp;
        first_run *kept = (void *)queue_push(scratch, sizeof *kept + record_size(subject->state));
        if (!kept) return false;
        *kept = (first_run){subject, entity_exists(subject)};
        record_copy((record *)(kept + 1), subject->state);
    }
    return true;
}

typedef struct verdict {
    rtk_rollback *found;
    const entity *subject;
    difference_kind kind;
} verdict;

/* A difference in a component is nearer the cause than one in motion, which may only follow from it. */
static void judge(const rtk_world *world, const entity *subject, const record *before, verdict *result) {
    const record *after = entity_exists(subject) ? subject->state : NULL;
    const difference differs = records_compare(world, before, after, &(tolerances){.exact = true});
    if (differs.kind == DIFFERS_NOT || (result->subject && differs.kind >= result->kind)) return;
    *result->found = (rtk_rollback){.cause = RTK_CAUSE_UNKNOWN, .tick = world->tick, .entity = subject->handle};
    difference_describe(world, differs, before, after, result->found);
    result->subject = subject;
    result->kind = differs.kind;
}

bool check_replay(ticker *runner, uint32_t ticks, byte_queue *scratch, rtk_rollback *found, rtk_error *error) {
    rtk_world *world = runner->world;
    const rtk_tick from = world->tick - ticks;
    const uint64_t stamp = fresh_stamp(world);
    queue_clear(scratch);
    if (!remember(world, ROSTER_RECENT, from, stamp, scratch) ||
        !remember(world, ROSTER_MORTAL, from, stamp, scratch)) {
        world_fail_no_memory(world);
        return true;
    }
    world->repeating = true;
    (void)ticker_replay(runner, from);
    world->repeating = false;

    verdict result = {.found = found};
    for (; scratch->count > 0; queue_pop(scratch)) {
        const first_run *kept = (const void *)queue_front(scratch).data;
        judge(world, kept->subject, kept->existed ? (const record *)(kept + 1) : NULL, &result);
    }
    for (int list = ROSTER_RECENT; list <= ROSTER_MORTAL; list++)
        FOR_EACH_ENTITY (subject, world->rosters[list])
            if (subject->stamp != stamp && changed_after(world, subject, from))
                judge(world, subject, subject->born > from ? NULL : timeline_at(&subject->history, from), &result);
    if (!result.subject) return true;
    found->replayed_ticks = ticks;
    error_write(error, RTK_MISMATCH,
                "tick %" PRIu64 " doesn't replay from tick %" PRIu64 ": %s.%s was %s, then %s; the step or the physics "
                "backend relies on state that isn't registered",
                world->tick, from, entity_label(result.subject), found->field, found->predicted, found->server);
    return false;
}
