/* A large table's keys in order: a skip list in one block of memory.
 *
 * Entry 0 is the head, and a link of 0 is the end. Every entry is in level 0, every fourth also in level 1, and so on.
 * The keys that it is built from are sorted, so they make an even list; those added later take the next free entries.
 * When none is left the index is dropped, and the next one has room in proportion to the table. */
#include "sandbox/key_index.h"

#include <math.h>
#include <stdlib.h>

enum { LEVEL_BITS = 2, MAX_LEVELS = 16, INSTRUCTIONS_A_KEY = 8, PLACES_AN_INSTRUCTION = 8 };

typedef struct key_index {
    struct key_index *next, **link; /* In the script's list. */
    Table *table;
    size_t bytes;
    uint32_t count, capacity, levels;
    uint32_t last_given; /* So that a loop needs no search. It is always in the list. */
    bool used;           /* Since the last collection. */
    bool has_entities;
    uint64_t id_epoch; /* In which its entities' ids were last right. */
    uint32_t *links[MAX_LEVELS];
    ranked_key entries[];
} key_index;

static uint32_t *link_of(const key_index *self, uint32_t level, uint32_t entry) {
    return &self->links[level][entry >> LEVEL_BITS * level];
}

static bool reaches(const key_index *self, uint32_t level, uint32_t entry) {
    return level < self->levels && (entry & ((1U << LEVEL_BITS * level) - 1)) == 0;
}

/* The memory counts toward the script's limit, but is hidden from the collector: if making an index could bring on
 * the collection that drops it, a loop might make one for every key. */
static void *resize(lua_State *lua, void *block, size_t old_size, size_t size) {
    return G(lua)->frealloc(G(lua)->ud, block, old_size, size);
}

static void drop(lua_State *lua, key_index *self) {
    *self->link = self->next;
    if (self->next) self->next->link = self->link;
    self->table->key_index = NULL;
    resize(lua, self, self->bytes, 0);
}

static key_index *create(lua_State *lua, Table *table, size_t keys) {
    const size_t capacity = keys + place_count(table) / 4 + 16;
    uint32_t levels = 0;
    size_t links = 0;
    for (; levels < MAX_LEVELS && capacity >> LEVEL_BITS * levels; levels++)
        links += (capacity >> LEVEL_BITS * levels) + 1;
    if (capacity > INT32_MAX / sizeof(ranked_key)) luaM_error(lua);
    const size_t bytes = sizeof(key_index) + capacity * sizeof(ranked_key) + links * sizeof(uint32_t);
    key_index *self = resize(lua, NULL, 0, bytes);
    if (!self) {
        luaC_fullgc(lua, true);
        self = resize(lua, NULL, 0, bytes);
    }
    if (!self) luaM_error(lua);

    script_order *order = &script_of(lua)->order;
    *self = (key_index){.next = order->indexes,
                        .link = &order->indexes,
                        .table = table,
                        .bytes = bytes,
                        .count = 1,
                        .capacity = (uint32_t)capacity,
                        .levels = levels,
                        .id_epoch = order->id_epoch};
    if (self->next) self->next->link = &self->next;
    order->indexes = table->key_index = self;
    self->links[0] = (uint32_t *)(self->entries + capacity);
    for (uint32_t level = 1; level < levels; level++)
        self->links[level] = self->links[level - 1] + (capacity >> LEVEL_BITS * (level - 1)) + 1;
    return self;
}

static int compare_entries(const void *a, const void *b) { return compare_keys(a, b); }

static key_index *build(lua_State *lua, Table *table) {
    const size_t array_size = luaH_realasize(table);
    const size_t places = place_count(table);
    TValue key;
    size_t keys = 0;
    for (size_t place = 0; place < places; place++) keys += read_place(table, array_size, place, &key) != NULL;
    sandbox_charge(lua, keys * INSTRUCTIONS_A_KEY + places / PLACES_AN_INSTRUCTION);

    key_index *self = create(lua, table, keys);
    for (size_t place = 0; place < places; place++) {
        if (!read_place(table, array_size, place, &key)) continue;
        self->entries[self->count++] = rank_key(lua, &key);
        self->has_entities |= ttislightuserdata(&key);
    }
    qsort(self->entries + 1, self->count - 1, sizeof(ranked_key), compare_entries);
    for (uint32_t level = 0; level < self->levels; level++) {
        const uint32_t step = 1U << LEVEL_BITS * level;
        for (uint32_t entry = 0; entry < self->count; entry += step)
            *link_of(self, level, entry) = entry + step < self->count ? entry + step : 0;
    }
    return self;
}

/* The table's index, unless an entity in it has a new id, as a predicted spawn has once the server's takes it over. */
static key_index *current_index(lua_State *lua, const Table *table) {
    key_index *self = table->key_index;
    const uint64_t epoch = script_of(lua)->order.id_epoch;
    if (!self || !self->has_entities || self->id_epoch == epoch) return self;
    self->id_epoch = epoch;
    for (uint32_t at = *link_of(self, 0, 0); at; at = *link_of(self, 0, at)) {
        const ranked_key *entry = &self->entries[at];
        if (entry->rank != RANK_ENTITY || rank_key(lua, &entry->key).lead == entry->lead) continue;
        drop(lua, self);
        return NULL;
    }
    return self;
}

/* Gives the first entry that isn't before `wanted`, and stores each level's last entry that is. */
static uint32_t search(lua_State *lua, const key_index *self, const ranked_key *wanted, uint32_t before[MAX_LEVELS]) {
    uint32_t at = 0;
    for (uint32_t level = self->levels; level-- > 0; before[level] = at) {
        for (uint32_t next; (next = *link_of(self, level, at)) && compare_keys(&self->entries[next], wanted) < 0;) {
            script_of(lua)->countdown--;
            at = next;
        }
    }
    return *link_of(self, 0, at);
}

static void remove_entry(lua_State *lua, key_index *self, uint32_t entry) {
    uint32_t before[MAX_LEVELS] = {0};
    search(lua, self, &self->entries[entry], before);
    for (uint32_t level = 0; reaches(self, level, entry); level++)
        *link_of(self, level, before[level]) = *link_of(self, level, entry);
}

static uint32_t entry_after(lua_State *lua, const key_index *self, const TValue *key) {
    if (ttisnil(key)) return *link_of(self, 0, 0);
    const TValue *last = &self->entries[self->last_given].key;
    if (self->last_given && rawtt(last) == rawtt(key) && luaV_rawequalobj(last, key))
        return *link_of(self, 0, self->last_given);
    uint32_t before[MAX_LEVELS];
    const ranked_key wanted = rank_key(lua, key);
    const uint32_t found = search(lua, self, &wanted, before);
    return found && compare_keys(&self->entries[found], &wanted) == 0 ? *link_of(self, 0, found) : found;
}

const TValue *key_index_next(lua_State *lua, Table *table, TValue *key) {
    key_index *self = current_index(lua, table);
    if (!self) self = build(lua, table);
    self->used = true;
    for (self->last_given = entry_after(lua, self, key); self->last_given;) {
        const uint32_t entry = self->last_given;
        *key = self->entries[entry].key;
        const TValue *value = luaH_get(table, key);
        if (!isempty(value)) return value;
        self->last_given = *link_of(self, 0, entry);
        remove_entry(lua, self, entry);
    }
    return NULL;
}

/* A table keeps a float with a whole value as the integer. False for what can't be a key. */
static bool as_stored(TValue *key) {
    lua_Integer whole = 0;
    if (ttisfloat(key) && luaV_flttointeger(fltvalue(key), &whole, F2Ieq)) setivalue(key, whole);
    return !ttisnil(key) && !(ttisfloat(key) && isnan(fltvalue(key)));
}

void sandbox_key_set(lua_State *lua, Table *table, const TValue *key) {
    key_index *self = current_index(lua, table);
    TValue stored = *key;
    if (!self || !as_stored(&stored)) return;
    uint32_t before[MAX_LEVELS] = {0};
    const ranked_key added = rank_key(lua, &stored);
    const uint32_t found = search(lua, self, &added, before);
    if (found && compare_keys(&self->entries[found], &added) == 0) return;
    if (self->count == self->capacity) {
        drop(lua, self);
        return;
    }
    const uint32_t entry = self->count++;
    self->entries[entry] = added;
    if (added.rank == RANK_ENTITY && !self->has_entities) self->id_epoch = script_of(lua)->order.id_epoch;
    self->has_entities |= added.rank == RANK_ENTITY;
    for (uint32_t level = 0; reaches(self, level, entry); level++) {
        *link_of(self, level, entry) = *link_of(self, level, before[level]);
        *link_of(self, level, before[level]) = entry;
    }
}

static bool holds_garbage(const key_index *self) {
    for (uint32_t at = *link_of(self, 0, 0); at; at = *link_of(self, 0, at)) {
        const TValue *key = &self->entries[at].key;
        if (iscollectable(key) && iswhite(gcvalue(key))) return true;
    }
    return false;
}

void sandbox_collecting(lua_State *lua) {
    script_of(lua)->limits.collections++;
    for (key_index *self = script_of(lua)->order.indexes, *next; self; self = next) {
        next = self->next;
        const bool is_kept = self->used && !G(lua)->gcemergency && !iswhite(self->table) && !holds_garbage(self);
        self->used = false;
        if (!is_kept) drop(lua, self);
    }
}

void sandbox_free_key_indexes(lua_State *lua) {
    for (key_index *self = script_of(lua)->order.indexes, *next; self; self = next) {
        next = self->next;
        drop(lua, self);
    }
}
