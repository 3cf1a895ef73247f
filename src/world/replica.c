/* How networked entities cross from the server's world into a client's. */
#include "world/replica.h"

#include "base/vector.h"
#include "world/life.h"
#include "world/overrides.h"
#include "world/parts.h"

/* A part's number travels above its generation. */
enum { PART_SHIFT = 10, PART_MOST = RTK_MAX_PARTS << PART_SHIFT | REF_MAX_GENERATION };
enum { SPAWN_FROM_SCENE = 1, SPAWN_KEYED = 2, SPAWN_ONCE_FIELDS = 4 };
/* A set member that has moved less since its newest record has nothing to add to that. */
static const float MEMBER_NEWS_METRES = 0.01f;

/* Leaves out of a record what shared chunks don't carry. */
static void reduce_to_shared(const rtk_world *world, record *out) {
    const int32_t bits = record_core_bits(out);
    if (!(bits & CORE_SYNC_SCALE)) record_remove(out, world->schema, SLOT_SCALE);
    if (bits & CORE_NO_SYNC_ROTATION) {
        parent_state local;
        out->motion.rotation = quat_identity();
        out->motion.angular_velocity = vec3_zero();
        if (record_read(out, world->schema, SLOT_PARENT, &local)) {
            local.rotation = quat_identity();
            record_write(out, world->schema, SLOT_PARENT, &local);
        }
    }
    out->detail = (uint8_t)record_shared_detail(out);
}

void replica_record(const rtk_world *world, const entity *subject, audience who, record *out) {
    record_for_audience(out, subject->state, world->schema, who);
    if (who == AUDIENCE_SHARED) reduce_to_shared(world, out);
}

void replica_complete(const rtk_world *world, const entity *subject, const record *from, audience who, record *out) {
    const rtk_schema *schema = world->schema;
    record_copy(out, from);
    const bool keeps_owned = who != AUDIENCE_OWNER && record_owner(from) == world->local_client;
    const slot_set in_both = slots_and(record_slots(from), record_slots(subject->state));
    for (slot_set slots = slots_and(in_both, schema->filtered_slots); slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        const int32_t *held = record_words(subject->state, schema, kind->slot);
        int32_t *words = record_add(out, schema, kind->slot);
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *each = &kind->fields.items[i];
            if (each->def.send == RTK_SEND_ONCE || (each->def.send == RTK_SEND_OWNER && keeps_owned))
                memcpy(words + each->first_word, held + each->first_word, each->word_count * sizeof *words);
        }
    }
}

static bool is_sent_once(const field *each) { return each->def.send == RTK_SEND_ONCE; }

/* Only the game's components have such fields, so this takes and gives a mask of those. */
static uint64_t slots_with_once_fields(const rtk_schema *schema, uint64_t game_mask) {
    uint64_t found = 0;
    for (slot_set slots = {.game = game_mask & schema->filtered_slots.game}; slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        for (uint32_t i = 0; i < kind->fields.count; i++)
            if (is_sent_once(&kind->fields.items[i])) found |= slots_only(kind->slot).game;
    }
    return found;
}

static void write_once_fields(const rtk_schema *schema, const record *state, uint64_t game_mask, byte_writer *out) {
    write_varint(out, game_mask);
    for (slot_set slots = {.game = game_mask}; slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        const int32_t *words = record_words(state, schema, kind->slot);
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *each = &kind->fields.items[i];
            for (uint32_t word = 0; is_sent_once(each) && word < each->word_count; word++)
                write_signed(out, words[each->first_word + word]);
        }
    }
}

static void read_once_fields(const rtk_schema *schema, byte_reader *in, record *state) {
    for (slot_set slots = {.game = slots_with_once_fields(schema, read_varint(in))}; slots_any(slots);) {
        const component *kind = schema->slots[slots_take_first(&slots)];
        int32_t *words = record_add(state, schema, kind->slot);
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *each = &kind->fields.items[i];
            for (uint32_t word = 0; is_sent_once(each) && word < each->word_count; word++)
                words[each->first_word + word] = (int32_t)(uint32_t)read_signed(in);
        }
    }
    if (!record_is_valid(state, schema)) in->failed = true;
}

void replica_write_spawn(const rtk_world *world, const entity *subject, const ref_filter *filter, byte_writer *out) {
    ASSERT(world->authority && ref_range_of(subject->ref) == RANGE_NETWORK);
    const uint64_t once = slots_with_once_fields(world->schema, subject->state->game_mask);
    const uint32_t flags = (subject->from_scene ? SPAWN_FROM_SCENE : 0U) | (subject->key.ordinal ? SPAWN_KEYED : 0U) |
                           (once ? SPAWN_ONCE_FIELDS : 0U);
    write_varint(out, ref_ordinal(subject->ref) << 3 | flags);
    if (!subject->from_scene) {
        write_varint(out, (uint32_t)subject->part_number << PART_SHIFT | ref_generation(subject->ref));
        if (subject->part_number) write_varint(out, subject->whole);
        write_varint(out, subject->born);
        if (subject->key.ordinal) {
            write_varint(out, ref_redacted(subject->key.spawner, filter));
            write_varint(out, subject->key.ordinal);
            write_u32(out, subject->stream);
        }
        blueprint_write(entity_first_blueprint(subject), out);
    }
    if (!once) return;
    record_buffer state;
    record_copy(&state.record, subject->state);
    record_redact(&state.record, world->schema, filter);
    write_once_fields(world->schema, &state.record, once, out);
}

static bool awaits_match(const entity *candidate) {
    return entity_is_unmatched(candidate) && candidate->life != LIFE_RELEASED;
}

/* Gives the entity the server's ref, ending any older entity that still has its ordinal. */
static bool bind(rtk_world *world, entity *subject, entity_ref ref) {
    entity *holder = world_networked(world, ref_ordinal(ref));
    if (holder && holder != subject) life_discard(world, holder);
    if (subject->ref == ref) return true;
    const entity_ref predicted = subject->ref;
    world_unindex(world, subject);
    const bool taken = world_take_ref(world, subject, ref) == RTK_OK;
    if (taken && predicted) {
        subject->alias = predicted;
        world->unmatched_count--;
    }
    world_index(world, subject);
    return taken;
}

/* For an entity that isn't the scene's. The spawn goes to the replica that has its ref already, or to the predicted
 * spawn with its key, or else to a new replica. */
static entity *read_runtime_spawn(rtk_world *world, byte_reader *in, uint32_t ordinal, bool keyed) {
    const uint32_t numbers = read_count(in, PART_MOST), generation = numbers & REF_MAX_GENERATION;
    const uint8_t part_number = (uint8_t)(numbers >> PART_SHIFT);
    const entity_ref whole = part_number ? read_count(in, UINT32_MAX) : 0;
    const rtk_tick born = read_varint(in);
    spawn_key key = {0};
    uint32_t stream = 0;
    if (keyed) {
        key.spawner = read_count(in, UINT32_MAX);
        key.ordinal = read_count(in, UINT32_MAX);
        stream = read_u32(in);
    }
    blueprint made;
    if (generation == 0) in->failed = true;
    if (blueprint_read(&made, in, &world->assets, &world->error) != RTK_OK) return NULL;

    const entity_ref ref = ref_make(RANGE_NETWORK, ordinal, generation);
    entity *subject = world_by_ref(world, ref);
    if (subject && subject->from_scene) subject = NULL;
    if (!subject && keyed && world->unmatched_count)
        subject = world_find_spawn(world, key, born, made.name, awaits_match);
    if (!subject) subject = life_add_replica(world);
    if (!subject) return NULL;
    if (part_number && entity_is_unmatched(subject) && (!world->parts_matched_at || born < world->parts_matched_at))
        world->parts_matched_at = born;
    if (!bind(world, subject, ref)) {
        life_discard(world, subject);
        return NULL;
    }
    world_unindex(world, subject);
    overrides_set_first(subject, &made, world->schema, &world->assets);
    life_hear_birth(subject, born);
    subject->whole = whole;
    subject->part_number = part_number;
    subject->key = key;
    subject->stream = stream;
    world_index(world, subject);
    world_enlist(world, ROSTER_MORTAL, subject);
    return subject;
}

entity *replica_read_spawn(rtk_world *world, byte_reader *in) {
    const uint32_t head = read_count(in, REF_MAX_ORDINALS * 8 - 1), ordinal = head >> 3;
    entity *subject = NULL;
    if (!(head & SPAWN_FROM_SCENE)) {
        subject = read_runtime_spawn(world, in, ordinal, head & SPAWN_KEYED);
        if (!subject) return NULL;
    } else if (!in->failed && ordinal < world->networked_from_scene.count) {
        subject = world->networked_from_scene.items[ordinal];
        if (!bind(world, subject, ref_make(RANGE_NETWORK, ordinal, world->scene_generation))) return NULL;
    }
    if (subject && head & SPAWN_ONCE_FIELDS) {
        record_buffer state;
        record_copy(&state.record, subject->state);
        read_once_fields(world->schema, in, &state.record);
        if (!in->failed && world_write(world, subject, &state.record) != RTK_OK) return NULL;
    }
    if (!subject || in->failed) {
        error_write(&world->error, RTK_INVALID, "a spawn from the server is malformed");
        return NULL;
    }
    life_hear_spawn(world, subject);
    return subject;
}

void replica_despawn(rtk_world *world, entity *subject, rtk_tick tick) {
    life_hear_despawn(subject, tick);
    world_mark_in(world, CHANGES_WIRE, subject, CHANGED_LIFE);
}

/* Puts back what `sync_rotation` and `sync_scale` left out. */
static const record *with_first_values(const rtk_world *world, const entity *subject, const record *state,
                                       record *room) {
    const int32_t bits = record_core_bits(state);
    const bool scaled = !(bits & CORE_SYNC_SCALE) && !vec3_equal(subject->blueprint.def.scale, vec3_one());
    if (!scaled && !(bits & CORE_NO_SYNC_ROTATION)) return state;
    record_copy(room, state);
    if (scaled) record_set_scale(room, world->schema, subject->blueprint.def.scale);
    if (!(bits & CORE_NO_SYNC_ROTATION)) return room;
    parent_state local;
    if (record_read(room, world->schema, SLOT_PARENT, &local)) {
        local.rotation = subject->blueprint.def.rotation;
        record_write(room, world->schema, SLOT_PARENT, &local);
    } else {
        room->motion.rotation = subject->blueprint.def.rotation;
    }
    return room;
}

bool replica_receive(rtk_world *world, entity *subject, rtk_tick tick, rtk_tick held_until, const record *state) {
    ASSERT(!world->authority && subject->networked);
    if (!record_is_valid(state, world->schema)) return false;
    if (subject->life == LIFE_RELEASED) return true;
    record_buffer room;
    if (!timeline_put(&subject->received, &world->blocks, tick, held_until,
                      with_first_values(world, subject, state, &room.record)))
        return false;
    world_mark_in(world, CHANGES_WIRE, subject, CHANGED_MOTION);
    return true;
}

void replica_receive_member(rtk_world *world, entity *subject, rtk_tick tick, const record *state) {
    const version *newest = subject->received.newest;
    if (!newest || newest->tick >= tick || !record_is_moving_body(state)) return;
    const record *known = version_record(newest);
    if (known->asleep == state->asleep &&
        vec3_distance(known->motion.position, state->motion.position) < MEMBER_NEWS_METRES)
        return;
    record_buffer shared, room;
    record_for_audience(&shared.record, state, world->schema, AUDIENCE_SHARED);
    reduce_to_shared(world, &shared.record);
    if (shared.record.detail == DETAIL_POSE)
        shared.record.motion.velocity = shared.record.motion.angular_velocity = vec3_zero();
    if (!timeline_put(&subject->received, &world->blocks, tick, known->asleep ? tick - 1 : newest->tick,
                      with_first_values(world, subject, &shared.record, &room.record)))
        world_fail_no_memory(world);
    world_mark_in(world, CHANGES_WIRE, subject, CHANGED_MOTION);
}

void replica_take_owner_fields(rtk_world *world, entity *subject, const record *state) {
    const slot_set filtered = slots_and(record_slots(state), world->schema->filtered_slots);
    if (record_owner(state) != world->local_client || !slots_any(filtered)) return;
    record_buffer live;
    record_copy(&live.record, subject->state);
    for (slot_set slots = slots_except(filtered, world->schema->predictor_slots); slots_any(slots);) {
        const component *kind = world->schema->slots[slots_take_first(&slots)];
        const int32_t *sent = record_words(state, world->schema, kind->slot);
        int32_t *words = record_add(&live.record, world->schema, kind->slot);
        for (uint32_t i = 0; i < kind->fields.count; i++) {
            const field *each = &kind->fields.items[i];
            if (each->def.send == RTK_SEND_OWNER)
                memcpy(words + each->first_word, sent + each->first_word, each->word_count * sizeof *words);
        }
    }
    if (!record_words_equal(&live.record, subject->state)) world_overwrite(world, subject, &live.record);
}
