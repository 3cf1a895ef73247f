/* The entities of one peer: their slots, refs and lists. */
#include "world/world.h"

#include "base/assert.h"
#include "world/overrides.h"

/* A ref may be in flight for this long after its entity is gone. */
enum { REF_REST_SECONDS = 4 };

rtk_result world_adopt(rtk_world *self, const rtk_schema *schema, uint32_t tick_rate, rtk_error *error) {
    ASSERT(schema->frozen && self->live_count == 0);
    if (!input_copies_resize(&self->inputs, &self->allocator, schema->slots[SLOT_INPUT]->struct_size))
        return error_no_memory(error, "the world");
    self->schema = schema;
    self->tick_rate = tick_rate;
    self->dt = 1.0f / (float)tick_rate;
    return RTK_OK;
}

void world_fail_no_memory(rtk_world *self) {
    if (self->failure.code == RTK_OK)
        error_write(&self->failure, RTK_NO_MEMORY, "out of memory; part of this frame's work was lost");
}

rtk_result world_create(const world_def *def, rtk_world **created, rtk_error *error) {
    ASSERT(def->world_bytes >= sizeof(rtk_world) && def->entity_bytes >= sizeof(entity));
    const rtk_allocator allocator = memory_allocator(def->allocator);
    rtk_world *self = memory_new(&allocator, 1, def->world_bytes);
    if (!self) return error_no_memory(error, "the world");
    *self = (rtk_world){.allocator = allocator,
                        .hooks = def->hooks,
                        .user = def->user,
                        .authority = def->authority,
                        .max_entities = def->max_entities,
                        .history_ticks = def->history_ticks,
                        .entity_bytes = def->entity_bytes,
                        .seed = def->seed,
                        .tick = def->first_tick};
    if (def->logger) self->logger = *def->logger;
    self->workers = (rtk_workers){.size = sizeof self->workers, .count = 1};
    (void)sized_read(&self->workers, def->workers);
    self->blocks.allocator = self->live_records.allocator = self->assets.allocator = &self->allocator;
    self->live_records.grows_evenly = true;
    if (world_adopt(self, def->schema, def->tick_rate, error) != RTK_OK) {
        world_destroy(self);
        return RTK_NO_MEMORY;
    }
    *created = self;
    return RTK_OK;
}

/* The lists that must have room for every entity. Returns how many. */
static uint32_t roomy_lists(rtk_world *self, entity_list *lists[]) {
    uint32_t count = 0;
    lists[count++] = &self->entities;
    lists[count++] = &self->vacant;
    lists[count++] = &self->owned;
    lists[count++] = &self->spawned;
    for (int i = 0; i < CHANGE_LISTS; i++) lists[count++] = &self->changed[i];
    for (int i = 0; i < ROSTERS; i++) lists[count++] = &self->rosters[i];
    return count;
}
enum { ROOMY_LISTS = 4 + CHANGE_LISTS + ROSTERS };

void world_destroy(rtk_world *self) {
    if (!self) return;
    const rtk_allocator allocator = self->allocator;
    entity_list *lists[ROOMY_LISTS];
    for (uint32_t i = roomy_lists(self, lists); i-- > 0;) array_free(&allocator, lists[i]);
    for (int range = 0; range < RANGE_COUNT; range++) {
        array_free(&allocator, &self->refs[range]);
        array_free(&allocator, &self->ordinals[range].freed);
    }
    array_free(&allocator, &self->names);
    array_free(&allocator, &self->from_scene);
    array_free(&allocator, &self->networked_from_scene);
    holders_free(&self->holders, &allocator);
    input_copies_free(&self->inputs, &allocator);
    assets_free(&self->assets);
    pool_destroy(&self->blocks);
    pool_destroy(&self->live_records);
    memory_free(&allocator, self);
}

static const ref_slot *slot_of(const rtk_world *self, ref_range range, uint32_t ordinal) {
    return ordinal < self->refs[range].count ? &self->refs[range].items[ordinal] : NULL;
}

entity *world_by_ref(const rtk_world *self, entity_ref ref) {
    const ref_slot *slot = slot_of(self, ref_range_of(ref), ref_ordinal(ref));
    return ref && slot && slot->generation == ref_generation(ref) ? slot->holder : NULL;
}

/* On a client, a networked ref is pending if its entity may yet appear: it is hidden, known but not shown, or of a
 * generation later than any heard of for its ordinal. */
rtk_entity world_resolve(const rtk_world *self, entity_ref ref) {
    const entity *found = world_by_ref(self, ref);
    if (found && entity_exists(found)) return found->handle;
    if (!ref || self->authority || ref_range_of(ref) != RANGE_NETWORK) return 0;
    if (ref == REF_HIDDEN) return RTK_PENDING;
    if (found) return found->died == TICK_NEVER ? RTK_PENDING : 0;
    const ref_slot *slot = slot_of(self, RANGE_NETWORK, ref_ordinal(ref));
    const uint32_t ahead = (ref_generation(ref) - (slot ? slot->generation : 0)) & REF_MAX_GENERATION;
    return !slot || slot->generation == 0 || (ahead > 0 && ahead < REF_MAX_GENERATION / 2) ? RTK_PENDING : 0;
}

static entity *new_slot(rtk_world *self) {
    entity_list *lists[ROOMY_LISTS];
    const size_t wanted = (size_t)self->entities.count + 1;
    if (wanted > self->entities.capacity) {
        /* `entities` comes last, so that its capacity vouches for the others'. */
        for (uint32_t i = roomy_lists(self, lists); i-- > 0;)
            if (!array_reserve(&self->allocator, lists[i], wanted)) return NULL;
    }
    entity *slot = pool_take_for_good(&self->blocks, self->entity_bytes);
    if (!slot) return NULL;
    *slot = (entity){.index = self->entities.count, .handle = self->entities.count + 1};
    self->entities.items[self->entities.count++] = slot;
    return slot;
}

entity *world_take_slot(rtk_world *self) {
    /* Slots are counted too, since a despawned entity holds its own for a while. */
    if (self->live_count >= self->max_entities ||
        (self->vacant.count == 0 && self->entities.count >= 4 * (uint64_t)self->max_entities + 1024)) {
        error_write(&self->error, RTK_LIMIT, "too many entities: max_entities is %u", self->max_entities);
        return NULL;
    }
    record *state = pool_take(&self->live_records, sizeof(record) + CORE_WORDS * sizeof(int32_t));
    entity *added = !state ? NULL : self->vacant.count ? self->vacant.items[--self->vacant.count] : new_slot(self);
    if (!added) {
        pool_give(&self->live_records, state, sizeof(record) + CORE_WORDS * sizeof(int32_t));
        error_write(&self->error, RTK_NO_MEMORY, "out of memory for an entity");
        return NULL;
    }
    ASSERT(added->life == LIFE_VACANT && !added->rosters);
    record_init(state);
    memset((char *)added + sizeof *added, 0, self->entity_bytes - sizeof *added);
    /* Generations stay below 2^31, clear of RTK_PENDING and a scene's handles. */
    const rtk_entity generation = (added->handle >> 32) % INT32_MAX + 1;
    *added = (entity){.handle = generation << 32 | (added->index + 1),
                      .index = added->index,
                      .state = state,
                      .word_capacity = CORE_WORDS,
                      .priority = 1,
                      .blueprint = {.def.model = ""}};
    return added;
}

void world_give_slot(rtk_world *self, entity *vacant) {
    ASSERT(vacant->life == LIFE_VACANT && !vacant->ref && !vacant->parent && !vacant->first_child);
    overrides_free(vacant, &self->blocks);
    pool_give(&self->live_records, vacant->state, sizeof(record) + vacant->word_capacity * sizeof(int32_t));
    vacant->state = NULL;
    self->vacant.items[self->vacant.count++] = vacant;
}

static void free_ref(rtk_world *self, entity_ref ref) {
    if (!ref) return;
    const ref_range range = ref_range_of(ref);
    self->refs[range].items[ref_ordinal(ref)].holder = NULL;
    if (range == RANGE_SCENE || (range == RANGE_NETWORK && !self->authority)) return;
    const uint64_t rest = range == RANGE_NETWORK ? (uint64_t)REF_REST_SECONDS * self->tick_rate : 0;
    const freed_number freed = {ref_ordinal(ref), self->age + rest};
    /* Failing only leaves the ordinal unused. */
    (void)array_push(&self->allocator, &self->ordinals[range].freed, freed);
}

void world_drop_refs(rtk_world *self, entity *subject) {
    ASSERT(!entity_exists(subject));
    free_ref(self, subject->ref);
    free_ref(self, subject->alias);
    subject->ref = subject->alias = 0;
}

rtk_result world_take_ref(rtk_world *self, entity *subject, entity_ref ref) {
    ASSERT(ref_generation(ref) != 0 && (ref_range_of(ref) != RANGE_NETWORK || subject->networked));
    const ref_range range = ref_range_of(ref);
    const uint32_t ordinal = ref_ordinal(ref);
    if (!array_extend(&self->allocator, &self->refs[range], (size_t)ordinal + 1))
        return error_no_memory(&self->error, "an entity");
    ref_slot *slot = &self->refs[range].items[ordinal];
    if (slot->holder && slot->holder != subject) world_drop_refs(self, slot->holder);
    *slot = (ref_slot){subject, ref_generation(ref)};
    subject->ref = ref;
    if (ordinal >= self->ordinals[range].next) self->ordinals[range].next = ordinal + 1;
    return RTK_OK;
}

static uint32_t take_number(number_source *source, uint64_t age) {
    if (source->first_freed == source->freed.count || source->freed.items[source->first_freed].usable_at > age)
        return source->next;
    const uint32_t number = source->freed.items[source->first_freed++].number;
    if (source->first_freed * 2 >= source->freed.count) {
        source->freed.count -= source->first_freed;
        memmove(source->freed.items, source->freed.items + source->first_freed,
                source->freed.count * sizeof(freed_number));
        source->first_freed = 0;
    }
    return number;
}

rtk_result world_give_ref(rtk_world *self, entity *subject, ref_range range) {
    ASSERT(!subject->ref && range != RANGE_SCENE && self->authority == (range != RANGE_CLIENT_LOCAL));
    const uint32_t ordinal = take_number(&self->ordinals[range], self->age);
    if (ordinal >= REF_MAX_ORDINALS)
        return error_set(&self->error, RTK_LIMIT, "too many entities: %d were spawned within a few seconds",
                         REF_MAX_ORDINALS);
    const ref_slot *slot = slot_of(self, range, ordinal);
    return world_take_ref(self, subject, ref_make(range, ordinal, ref_next_generation(slot ? slot->generation : 0)));
}

void world_clear_changes(rtk_world *self, change_list list) {
    FOR_EACH_ENTITY (changed, self->changed[list]) changed->changes[list] = 0;
    world_empty_changes(self, list);
}

void world_sift(rtk_world *self, roster list, bool (*keep)(void *context, entity *subject), void *context) {
    entity_list *members = &self->rosters[list];
    uint32_t kept = 0;
    /* Those that go are moved behind those that stay, and struck off last: then the list never outgrows its room. */
    for (uint32_t i = 0; i < members->count; i++) {
        entity *member = members->items[i];
        entities_fetch_ahead(members->items, i, members->count);
        if (!keep(context, member)) continue;
        members->items[i] = members->items[kept];
        members->items[kept++] = member;
    }
    for (uint32_t i = kept; i < members->count; i++) members->items[i]->rosters &= (uint16_t) ~(1U << list);
    members->count = kept;
}

void world_strike_off(rtk_world *self, roster list, entity *const *gone, uint32_t count) {
    if (count == 0) return;
    entity_list *members = &self->rosters[list];
    uint32_t kept = 0, struck = 0;
    FOR_EACH_ENTITY (member, *members) {
        if (struck < count && member == gone[struck])
            gone[struck++]->rosters &= (uint16_t) ~(1U << list);
        else
            members->items[kept++] = member;
    }
    ASSERT(struck == count);
    members->count = kept;
}
