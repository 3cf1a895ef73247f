/* Spawning and despawning, in a way that a replay repeats. */
#include "world/life.h"

#include "world/overrides.h"
#include "world/parts.h"
#include "world/prefab.h"

#include <ctype.h>

/* Ordinals are counted among this many of the tick's latest spawns, which keeps a mass spawn linear. */
enum { ORDINAL_LOOK_BACK = 256 };

rtk_result entity_follow_recipe(rtk_world *self, entity *subject, const recipe *from) {
    ASSERT(subject->networked == from->networked);
    if (world_write(self, subject, from->state) != RTK_OK) return RTK_NO_MEMORY;
    overrides_set_first(subject, &from->blueprint, self->schema, &self->assets);
    subject->priority = from->priority;
    subject->part_number = from->part_number;
    subject->whole = 0;
    if (subject->life != LIFE_UNDONE) subject->user_data = from->user_data;
    life_begin(self, subject);
    subject->is_built_in = record_has(from->state, SLOT_PARENT);
    unused_warn(&self->told_of_unused, &self->logger, from->unused, subject_name(from->blueprint.name));
    return RTK_OK;
}

static bool same_entity(const rtk_world *self, entity_ref a, entity_ref b) {
    return a == b || (world_by_ref(self, a) && world_by_ref(self, a) == world_by_ref(self, b));
}

entity *world_find_spawn(const rtk_world *self, spawn_key key, rtk_tick born, const char *name,
                         bool (*is_wanted)(const entity *candidate)) {
    FOR_EACH_ENTITY (candidate, self->rosters[ROSTER_MORTAL]) {
        if (candidate->born == born && candidate->key.ordinal == key.ordinal && is_wanted(candidate) &&
            same_entity(self, candidate->key.spawner, key.spawner) && strcmp(candidate->blueprint.name, name) == 0)
            return candidate;
    }
    return NULL;
}

/* The key that every peer, and every replay, gives the spawn that is about to be made. */
static spawn_key next_key(const rtk_world *self, const recipe *made, const entity *spawner) {
    if (!self->in_tick) return (spawn_key){0};
    spawn_key key = {spawner ? spawner->ref : 0, 1};
    for (uint32_t back = 1; back <= self->spawned.count && back <= ORDINAL_LOOK_BACK; back++) {
        const entity *earlier = self->spawned.items[self->spawned.count - back];
        if (earlier->key.spawner != key.spawner || earlier->networked != made->networked ||
            strcmp(earlier->blueprint.name, made->blueprint.name) != 0)
            continue;
        key.ordinal = earlier->key.ordinal + 1;
        break;
    }
    return key;
}

static bool is_networked_and_awaited(const entity *candidate) {
    return candidate->life == LIFE_UNDONE && candidate->networked;
}
static bool is_local_and_awaited(const entity *candidate) {
    return candidate->life == LIFE_UNDONE && !candidate->networked;
}

static rtk_result add_spawn(rtk_world *self, const recipe *made, entity **added) {
    *added = life_add(self, made->networked, false);
    if (!*added) return self->error.code == RTK_LIMIT ? RTK_LIMIT : RTK_NO_MEMORY;
    const ref_range range = !self->authority  ? RANGE_CLIENT_LOCAL
                            : made->networked ? RANGE_NETWORK
                                              : RANGE_SERVER_LOCAL;
    rtk_result result = entity_follow_recipe(self, *added, made);
    if (result == RTK_OK) result = world_give_ref(self, *added, range);
    if (result != RTK_OK) {
        life_discard(self, *added);
        return result;
    }
    if (entity_is_unmatched(*added)) {
        self->unmatched_count++;
        life_set_control(self, *added, CONTROL_PREDICTED);
    }
    return RTK_OK;
}

/* In a replay, takes up the entity that the same spawn made the first time, which keeps its handle and ref. It
 * doesn't exist yet. */
static rtk_result begin_spawn(rtk_world *self, const recipe *made, const entity *spawner, entity **spawned) {
    const spawn_key key = next_key(self, made, spawner);
    *spawned = !self->replaying ? NULL
                                : world_find_spawn(self, key, self->tick, made->blueprint.name,
                                                   made->networked ? is_networked_and_awaited : is_local_and_awaited);
    if (*spawned && world_rolls_back(self, *spawned)) timeline_clear(&(*spawned)->history, &self->blocks);
    const rtk_result result = *spawned ? entity_follow_recipe(self, *spawned, made) : add_spawn(self, made, spawned);
    if (result != RTK_OK) return result;
    ASSERT(self->in_tick == (key.ordinal > 0) && (!self->in_tick || self->spawned.count < self->entities.count));
    (*spawned)->key = key;
    (*spawned)->stream = world_stream_of_spawn(self, spawner, made->blueprint.name, key.ordinal);
    if (self->in_tick) self->spawned.items[self->spawned.count++] = *spawned;
    world_enlist(self, ROSTER_MORTAL, *spawned);
    return RTK_OK;
}

/* The entities of one spawn: the whole, and then its parts. */
typedef struct brood {
    entity *members[RTK_MAX_PARTS + 1];
    uint32_t count;
} brood;

static rtk_result begin_parts(rtk_world *self, const scene_entry *prefab, const recipe *whole, const entity *spawner,
                              brood *made) {
    for (const scene_entry *part = prefab->next_part; part; part = part->next_part) {
        record_buffer state;
        recipe placed = {.state = &state.record};
        rtk_result result = prefab_place_part(&placed, &part->recipe, whole, self->schema, &self->error);
        if (result != RTK_OK) return result;
        bind_record(self, placed.state);
        const blueprint in_scene = placed.blueprint;
        result = blueprint_copy(&placed.blueprint, &in_scene, &self->assets, &self->error);
        if (result == RTK_OK) result = begin_spawn(self, &placed, spawner, &made->members[made->count]);
        if (result != RTK_OK) return result;
        made->members[made->count++]->whole = made->members[0]->ref;
    }
    return RTK_OK;
}

/* Every member has its ref by now, so their records can name each other. */
static rtk_result bind_members(rtk_world *self, prefab_members members) {
    rtk_result result = RTK_OK;
    for (uint32_t i = 0; i < members.count && result == RTK_OK; i++) {
        record_buffer state;
        record_copy(&state.record, members.items[i]->state);
        prefab_bind_record(self->schema, members, &state.record);
        result = world_write(self, members.items[i], &state.record);
    }
    return result;
}

static rtk_result install_prefab_joint(rtk_world *self, entity *holder, rtk_joint_def joint, prefab_members members) {
    if (joint.kind == RTK_JOINT_NONE) return RTK_OK;
    joint.a = prefab_bind_handle(self, members, joint.a);
    joint.b = prefab_bind_handle(self, members, joint.b);
    return joint_install(self, holder, &joint);
}

static rtk_result join_parts(rtk_world *self, const scene_entry *prefab, const recipe *whole, prefab_members members) {
    rtk_result result = RTK_OK;
    for (const scene_entry *part = prefab->next_part; part && result == RTK_OK; part = part->next_part)
        result = install_prefab_joint(self, members.items[part->recipe.part_number],
                                      prefab_part_joint(&part->recipe, whole), members);
    return result;
}

/* Makes the entity and any parts that its prefab has: all of them, or none. `prefab` may be null. */
static rtk_result spawn(rtk_world *self, const recipe *whole, const scene_entry *prefab, bool has_own_joint,
                        const entity *spawner, entity **spawned) {
    const uint32_t part_count = prefab_part_count(prefab);
    if (part_count && !self->replaying && self->live_count + part_count >= self->max_entities)
        return error_set(&self->error, RTK_LIMIT, "%s: too many entities, with its %u parts: max_entities is %u",
                         subject_name(whole->blueprint.name), part_count, self->max_entities);
    rtk_result result = part_count ? prefab_check_whole(prefab, whole, self->schema, &self->error) : RTK_OK;
    if (result == RTK_OK) result = begin_spawn(self, whole, spawner, spawned);
    if (result != RTK_OK) return result;

    brood made;
    made.members[0] = *spawned;
    made.count = 1;
    if (part_count) result = begin_parts(self, prefab, whole, spawner, &made);
    const prefab_members members = {made.members, made.count};
    if (result == RTK_OK && prefab) result = bind_members(self, members);
    for (uint32_t i = 0; i < made.count && result == RTK_OK; i++) life_set_exists(self, made.members[i], true);
    if (result == RTK_OK && whole->joint.kind != RTK_JOINT_NONE) result = joint_install(self, *spawned, &whole->joint);
    if (result == RTK_OK && prefab && !has_own_joint)
        result = install_prefab_joint(self, *spawned, prefab->recipe.joint, members);
    if (result == RTK_OK && part_count) result = join_parts(self, prefab, whole, members);
    for (uint32_t i = 0; i < made.count; i++) {
        if (result == RTK_OK)
            joint_wake_ends(self, made.members[i]);
        else
            life_discard(self, made.members[i]);
        /* No contact wakes what sleeps where water appears. */
        if (result == RTK_OK && made.members[i]->blueprint.def.water)
            world_mark(self, made.members[i], CHANGED_SUPPORT);
    }
    return result;
}

static rtk_result check_spawn(rtk_world *self, const rtk_entity_def *def) {
    const char *name = subject_name(def->name);
    if (def->networked && !self->authority && !self->in_tick)
        return error_set(
            &self->error, RTK_NOT_ALLOWED,
            "%s: a client can spawn a networked entity only inside a tick, as a prediction; else ask the server", name);
    if (def->networked && !self->authority && !self->predicts)
        return error_set(&self->error, RTK_NOT_SIMULATED, "%s: this client is not connected, or doesn't predict", name);
    int depth = 0;
    for (const entity *above = world_entity(self, def->parent); above; above = above->parent) depth++;
    if (depth > MAX_HIERARCHY_DEPTH)
        return error_set(&self->error, RTK_LIMIT, "%s: its parents go more than %d deep", name, MAX_HIERARCHY_DEPTH);
    return RTK_OK;
}

static bool differs_only_in_case(const char *a, const char *b) {
    while (*a && tolower((unsigned char)*a) == tolower((unsigned char)*b)) a++, b++;
    return *a == *b;
}

static void refuse_prefab(rtk_world *self, const char *name) {
    error_write(&self->error, RTK_NOT_FOUND, "there is no prefab %s", name ? name : "without a name");
    for (uint32_t i = 0; name && self->scene && i < self->scene->prefabs.count; i++) {
        const char *known = self->scene->prefabs.items[i]->prefab;
        if (differs_only_in_case(name, known))
            error_write(&self->error, RTK_NOT_FOUND, "there is no prefab %s; did you mean \"%s\"?", name, known);
    }
}

static rtk_result start_from_prefab(rtk_world *self, const char *name, record *state) {
    const scene_entry *prefab = scene_prefab(self->scene, name);
    if (!prefab) {
        refuse_prefab(self, name);
        return RTK_NOT_FOUND;
    }
    record_copy(state, prefab->recipe.state);
    bind_record(self, state);
    return RTK_OK;
}

rtk_result rtk_prefab_def(rtk_world *world, const char *name, rtk_entity_def *def, size_t size) {
    record_buffer state;
    if (start_from_prefab(world, name, &state.record) != RTK_OK) return RTK_NOT_FOUND;
    const scene_entry *prefab = scene_prefab(world->scene, name);
    recipe staged = prefab->recipe;
    staged.state = &state.record;
    rtk_entity_def filled;
    const field_context context = world_field_context(world);
    recipe_to_def(&staged, world->schema, &context, &filled);
    filled.name = prefab->recipe.blueprint.name;
    filled.prefab = prefab->prefab;
    sized_write(def, size, &filled, sizeof filled);
    return RTK_OK;
}

rtk_result rtk_spawn(rtk_world *world, const rtk_entity_def *given, rtk_entity *handle) {
    if (handle) *handle = 0;
    if (world_allows(world, MAY_SPAWN, "rtk_spawn") != RTK_OK) return RTK_NOT_ALLOWED;
    rtk_entity_def def;
    record_buffer state;
    record_init(&state.record);
    rtk_result result = entity_def_read(&def, given, &world->error);
    if (result == RTK_OK) result = check_spawn(world, &def);
    if (result == RTK_OK && def.prefab) result = start_from_prefab(world, def.prefab, &state.record);
    if (result != RTK_OK) return result;

    recipe made = {.state = &state.record};
    const field_context context = world_field_context(world);
    result = recipe_from_def(&made, &def, world->schema, &world->assets, &context, &world->error);
    entity *spawned = NULL;
    if (result == RTK_OK)
        result = spawn(world, &made, scene_prefab(world->scene, def.prefab), def.joint != NULL,
                       def.spawner ? world_recent_entity(world, def.spawner) : world_default_spawner(world), &spawned);
    if (result == RTK_OK && handle) *handle = spawned->handle;
    return result;
}

/* Leaves go first. One that this client doesn't simulate is left an orphan, until the server's word on it. A whole goes
 * before its parts, since it may be the child of one. */
// NOLINTNEXTLINE(misc-no-recursion): once for each whole that hangs on a part of another.
static void despawn_tree(rtk_world *self, entity *top) {
    while (entity_exists(top)) {
        entity *leaf = top;
        for (entity *at = top; at; at = entity_next_in_tree(top, at))
            if (entity_is_simulated(at)) leaf = at;
        brood left;
        left.count = 0;
        FOR_EACH_PART (part, leaf)
            if (entity_is_simulated(part) && left.count < COUNT_OF(left.members)) left.members[left.count++] = part;
        joint_wake_ends(self, leaf);
        world_mark(self, entity_root(leaf), CHANGED_SUPPORT);
        life_despawn(self, leaf);
        for (uint32_t i = 0; i < left.count; i++) despawn_tree(self, left.members[i]);
    }
}

rtk_result rtk_despawn(rtk_world *world, rtk_entity handle) {
    if (world_allows(world, MAY_SPAWN, "rtk_despawn") != RTK_OK) return RTK_NOT_ALLOWED;
    entity *top;
    const rtk_result result = world_writable(world, handle, &top);
    if (result == RTK_OK) despawn_tree(world, top);
    return result;
}
