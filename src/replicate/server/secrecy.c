/* What a client may be told of the entities that it doesn't see. */
#include "replicate/server/secrecy.h"

#include "replicate/server/visibility.h"
#include "world/life.h"
#include "world/state.h"

enum { MOTION_WORDS = 7 };

static entity_ref pass_ref(void *context, entity_ref ref) {
    const visibility *interest = context;
    const uint32_t ordinal = ref_ordinal(ref);
    if (ordinal >= interest->interest_index->capture_log->tracks.count ||
        interest->interest_index->entries.items[ordinal].ref != ref)
        return REF_GONE;
    return bitset_has(&interest->disclosed, ordinal) ? ref : REF_HIDDEN;
}

ref_filter secrecy_filter(const visibility *interest) { return (ref_filter){pass_ref, (void *)interest}; }

static bool is_decided(const visibility *interest, const entity *subject) {
    return interest_index_tracks(interest->interest_index, subject) &&
           interest->interest_index->capture_log->tracks.items[ref_ordinal(subject->ref)].since <= interest->updated;
}

static bool rule_allows(const visibility *interest, const entity *subject) {
    const replicate_def *def = interest->interest_index->def;
    if (!def->can_see || !subject->networked || subject->whole) return true;
    if (is_decided(interest, subject) && bitset_has(&interest->asked, ref_ordinal(subject->ref)))
        return bitset_has(&interest->allowed, ref_ordinal(subject->ref));
    /* One that has just gone keeps its state, and the rule must be able to read it. */
    rtk_world *world = interest->interest_index->world;
    entity *asked = world->entities.items[subject->index], *actor = world->acting;
    const entity_life real = life_pretend_to_exist(asked);
    const bool allowed = def->can_see(world, interest->client, asked->handle, def->user);
    life_stop_pretending(asked, real);
    world->acting = actor;
    return allowed;
}

/* A despawn undoes the links, but not the record. */
static const entity *last_parent(const rtk_world *world, const entity *subject) {
    return entity_exists(subject) ? subject->parent : world_by_ref(world, record_parent(subject->state, world->schema));
}

static bool is_in_clients_room(const visibility *interest, const entity *subject) {
    return record_room(subject->state) == 0 || record_room(subject->state) == interest->room;
}

bool secrecy_conceals(const visibility *interest, const entity *subject) {
    const entity *at = subject;
    for (int depth = 0; at && depth <= MAX_HIERARCHY_DEPTH; depth++) {
        if (visibility_owns(interest, at) ||
            visibility_owns_a_part(interest, entity_whole(interest->interest_index->world, at)))
            return false;
        if (!is_in_clients_room(interest, at) || !rule_allows(interest, at))
            return !visibility_owns_any(interest, subject);
        const entity *parent = last_parent(interest->interest_index->world, at);
        at = parent ? parent : world_by_ref(interest->interest_index->world, at->whole);
    }
    return false;
}

/* One that is gone may have been anywhere since the last capture. A projectile's impact also reaches those who see
 * whoever fired it. */
static bool ended_within_earshot(const visibility *interest, const entity *source) {
    const interest_index *shared = interest->interest_index;
    const entity *spawner = world_by_ref(shared->world, source->key.spawner), *root = source;
    if (!interest_index_measures(shared) || visibility_owns(interest, source) ||
        (spawner && visibility_sees(interest, spawner)))
        return true;
    for (int depth = 0; depth < MAX_HIERARCHY_DEPTH && last_parent(shared->world, root); depth++)
        root = last_parent(shared->world, root);
    return visibility_distance_square(interest, root) <= shared->leave_square;
}

bool secrecy_hears(const visibility *interest, const entity *source) {
    if (entity_exists(source)) {
        const entity *at = source;
        for (; at && !at->networked; at = at->parent)
            if (!is_in_clients_room(interest, at)) return false;
        return !at || visibility_sees(interest, at);
    }
    const bool was_seen = source->networked && pass_ref((void *)interest, source->ref) == source->ref;
    if (was_seen && is_in_clients_room(interest, source)) return true;
    return (!source->networked || ended_within_earshot(interest, source)) && !secrecy_conceals(interest, source);
}

static bool was_visible(const visibility *interest, const entity *subject, rtk_tick tick) {
    bool visible = visibility_sees(interest, subject);
    for (uint64_t back = 1; back <= interest->switch_count && back <= VISIBILITY_SWITCHES; back++) {
        const visibility_switch *each = &interest->switches[(interest->switch_count - back) % VISIBILITY_SWITCHES];
        if (each->tick <= tick) break;
        if (each->ref == subject->ref) visible = !each->visible;
    }
    return visible;
}

bool secrecy_showed(const visibility *interest, const entity *subject, rtk_tick one, rtk_tick other) {
    while (subject && !subject->networked) subject = subject->parent;
    if (!subject) return true;
    /* What is newer than both can be there only as the client's own prediction. */
    if (subject->born > one && subject->born > other)
        return !is_decided(interest, subject) || visibility_sees(interest, subject);
    return was_visible(interest, subject, one) || was_visible(interest, subject, other);
}

/* The avatar of the other player whose input the record holds, if the client doesn't see it. */
static const entity *unseen_player(const visibility *interest, const record *state) {
    if (!record_has(state, SLOT_INPUT) || record_owner(state) == interest->client ||
        record_core_bits(state) & CORE_AVATAR)
        return NULL;
    const entity *player = world_avatar(interest->interest_index->world, record_owner(state));
    return player && !visibility_sees(interest, player) ? player : NULL;
}

void secrecy_redact_member(const visibility *interest, record *state) {
    const rtk_world *world = interest->interest_index->world;
    const ref_filter filter = secrecy_filter(interest);
    record_redact(state, world->schema, &filter);
    const entity *player = unseen_player(interest, state);
    if (player && secrecy_conceals(interest, player))
        record_write(state, world->schema, SLOT_INPUT, (const int32_t[INPUT_MAX_WORDS]){INPUT_MISSING});
}

bool secrecy_member_needs_rule(const visibility *interest, const entity *member) {
    return interest->interest_index->def->can_see && unseen_player(interest, member->state);
}

void secrecy_redact_details(const visibility *interest, const details *from, const ref_filter *filter, details *to) {
    record_buffer state;
    details_to_record(from, &state.record);
    record_redact(&state.record, interest->interest_index->world->schema, filter);
    details_from_record(to, &state.record, ref_make(RANGE_NETWORK, 0, details_generation(from)));
    memcpy(&to->head[HEAD_MOTION], &from->head[HEAD_MOTION], MOTION_WORDS * sizeof(int32_t));
}

typedef struct search {
    const visibility *interest;
    bool found;
} search;

static entity_ref find_redisclosed(void *context, entity_ref ref) {
    search *self = context;
    self->found |= bitset_has(&self->interest->redisclosed, ref_ordinal(ref));
    return ref;
}

bool secrecy_outdates(const visibility *interest, uint32_t ordinal, snapshot_number sent) {
    const capture_log *captures = interest->interest_index->capture_log;
    const rtk_schema *schema = interest->interest_index->world->schema;
    const track *known = &captures->tracks.items[ordinal];
    search self = {interest, false};
    const ref_filter filter = {find_redisclosed, &self};
    record_buffer state;
    for (const details_version *each = known->versions; each && !self.found; each = each->older) {
        if (each->since > sent) continue;
        details_to_record(version_details(each), &state.record);
        record_redact(&state.record, schema, &filter);
        if (each->since + CAPTURE_LOG_DEPTH <= captures->current) break;
    }
    /* Fields that are sent once are in no details, and come with the spawn. */
    const record *live = known->subject->state;
    const slot_set may_name_once = slots_and(schema->filtered_slots, schema->naming_slots);
    for (slot_set slots = slots_and(record_slots(live), may_name_once); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        for (const field *each = kind->fields.items; each < kind->fields.items + kind->fields.count; each++)
            if (each->def.type == RTK_FIELD_ENTITY && each->def.send == RTK_SEND_ONCE)
                (void)ref_redacted((entity_ref)record_words(live, schema, kind->slot)[each->first_word], &filter);
    }
    return self.found;
}
