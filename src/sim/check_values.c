/* Checks that what a client decodes is what the server had at that tick. */
#include "sim/check_values.h"

#include <inttypes.h>

#include "peer/server/server.h"
#include "sim/check_world.h"
#include "world/grid.h"
#include "world/redact.h"
#include "world/state.h"

/* A frame may bring several records of one entity, in any order; the newest few are checked. */
enum { KEPT_SECONDS = 4, RECORDS_A_FRAME = 3 };

void values_clear(value_checks *self) {
    array_free(self->blocks.allocator, &self->sent);
    pool_destroy(&self->blocks);
    *self = (value_checks){.blocks = self->blocks};
}

static bool keep(value_checks *self, sent_entity *kept, const entity *truth, rtk_tick tick) {
    timeline_drop_before(&kept->states, &self->blocks, self->horizon);
    if (!truth || !entity_exists(truth)) return true;
    if (kept->ref != truth->ref) timeline_clear(&kept->states, &self->blocks);
    if (kept->ref != truth->ref || (kept->replaced.newest && kept->replaced.newest->held_until < self->horizon))
        timeline_clear(&kept->replaced, &self->blocks);
    kept->ref = truth->ref;
    const version *last = kept->states.newest;
    if (last && record_equal(version_record(last), truth->state)) return true;
    const rtk_tick count = kept->replaced.newest ? kept->replaced.newest->tick + 1 : 0;
    if (last && tick == self->captured &&
        !timeline_put(&kept->replaced, &self->blocks, count, tick, version_record(last)))
        return false;
    return timeline_put(&kept->states, &self->blocks, tick, 0, truth->state);
}

rtk_result values_captured(value_checks *self, const rtk_peer *host, rtk_error *error) {
    const rtk_world *world = host->world;
    if (self->scene_generation != world->scene_generation) values_clear(self);
    const rtk_tick span = (rtk_tick)KEPT_SECONDS * world->tick_rate;
    if (!self->server) self->horizon = world->tick;
    if (world->tick > self->horizon + span) self->horizon = world->tick - span;
    self->server = host;
    self->scene_generation = world->scene_generation;
    const uint32_t count = world->refs[RANGE_NETWORK].count;
    bool kept = array_reserve(self->blocks.allocator, &self->sent, count);
    if (kept) self->sent.count = count;
    for (uint32_t ordinal = 0; kept && ordinal < count; ordinal++)
        kept = keep(self, &self->sent.items[ordinal], world_networked(world, ordinal), world->tick);
    self->captured = world->tick;
    if (kept) return RTK_OK;
    values_clear(self);
    return error_no_memory(error, "the checks");
}

static const record *sent_at(const value_checks *self, entity_ref ref, rtk_tick tick) {
    const sent_entity *kept = ref_ordinal(ref) < self->sent.count ? &self->sent.items[ref_ordinal(ref)] : NULL;
    return kept && kept->ref == ref && tick >= self->horizon ? timeline_at(&kept->states, tick) : NULL;
}

/* Gives the truth the redactions that the client got. Whether those are the right ones is for convergence to check. */
static const record *redacted_like(const record *decoded, const record *truth, const rtk_schema *schema, record *made) {
    record_copy(made, truth);
    for (slot_set slots = slots_and(record_slots(truth), schema_redacted_slots(schema)); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        const int32_t *told = record_words(decoded, schema, kind->slot);
        int32_t *words = record_add(made, schema, kind->slot);
        bool names_networked = false;
        for (const field *each = kind->fields.items; each < kind->fields.items + kind->fields.count; each++) {
            const uint32_t at = each->first_word;
            if (each->def.type != RTK_FIELD_ENTITY || !words[at] ||
                ref_range_of((entity_ref)words[at]) != RANGE_NETWORK)
                continue;
            names_networked = true;
            if (told && (told[at] == REF_HIDDEN || told[at] == REF_GONE)) words[at] = told[at];
        }
        if (!told && names_networked && kind->slot == SLOT_JOINT) record_remove(made, schema, SLOT_JOINT);
    }
    return made;
}

static rtk_result compare_with(const value_checks *self, const rtk_peer *guest, set_member decoded, const record *truth,
                               rtk_tick tick, bool is_exact, rtk_error *error) {
    record_buffer redacted;
    truth = redacted_like(decoded.state, truth, guest->world->schema, &redacted.record);
    tolerances within = wire_precision(self->server, truth, guest->world->local_client);
    if (is_exact) {
        /* A member that isn't on the grid, such as a child of one that is, is rounded to it. */
        const float step = 2.0f / GRID_STEPS_PER_METRE;
        within.position += step - self->server->def.position_step;
        within.rotation = 8 * step;
        within.velocity = within.angular_velocity = step;
        within.ignored_slots = slots_and(within.ignored_slots, slots_only(SLOT_SCALE));
    } else {
        within.owner_fields = false;
    }
    const difference found = records_compare(guest->world, decoded.state, truth, &within);
    if (found.kind == DIFFERS_NOT) return RTK_OK;
    rtk_rollback words;
    difference_describe(guest->world, found, decoded.state, truth, &words);
    const entity *subject = world_by_ref(guest->world, decoded.ref);
    return error_set(error, RTK_MISMATCH, "%s.%s at tick %" PRIu64 " was decoded%s as %s, but the server had %s",
                     subject ? entity_label(subject) : "a new entity", words.field, tick,
                     is_exact ? " from the predicted set" : "", words.predicted, words.server);
}

static rtk_result compare(const value_checks *self, const rtk_peer *guest, set_member decoded, rtk_tick tick,
                          bool is_exact, rtk_error *error) {
    const record *truth = sent_at(self, decoded.ref, tick);
    if (!truth) return RTK_OK;
    for (const version *each = self->sent.items[ref_ordinal(decoded.ref)].replaced.newest; each; each = each->older)
        if (each->held_until == tick &&
            compare_with(self, guest, decoded, version_record(each), tick, is_exact, NULL) == RTK_OK)
            return RTK_OK;
    return compare_with(self, guest, decoded, truth, tick, is_exact, error);
}

rtk_result values_decoded(const value_checks *self, const rtk_peer *guest, const predicted_set *set, rtk_error *error) {
    const rtk_world *world = guest->world;
    /* The client may still be hearing from an earlier scene, or an earlier server. */
    if (!self->server || world->scene_generation != self->scene_generation) return RTK_OK;
    const player *known = server_find_player(self->server->server, world->local_client);
    if (!known || known->welcome_tick != guest->client->session.terms.tick) return RTK_OK;

    rtk_result result = RTK_OK;
    for (uint32_t i = 0; set && i < set->count && result == RTK_OK; i++)
        result = compare(self, guest, set->members[i], set->tick, true, error);
    FOR_EACH_ENTITY (copy, world->changed[CHANGES_WIRE]) {
        const version *each = copy->received.newest;
        for (int i = 0; each && i < RECORDS_A_FRAME && result == RTK_OK; i++, each = each->older)
            result = compare(self, guest, (set_member){copy->ref, version_record(each), 1}, each->tick, false, error);
    }
    return result;
}
