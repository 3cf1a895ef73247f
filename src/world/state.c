/* Changing an entity's live state, and the indexes that follow from it: names, owners and the hierarchy. */
#include "world/state.h"

#include "base/hash.h"
#include "base/sort.h"
#include "base/vector.h"
#include "world/layers.h"
#include "world/overrides.h"
#include "world/parts.h"

static entity **name_bucket(const rtk_world *self, const char *name) {
    return &self->names.items[hash_bytes(0, name, strlen(name)) & (self->names.capacity - 1)];
}

static void chain_name(rtk_world *self, entity *subject) {
    entity **bucket = name_bucket(self, subject->blueprint.name);
    subject->next_named = *bucket;
    subject->named_from = bucket;
    if (*bucket) (*bucket)->named_from = &subject->next_named;
    *bucket = subject;
}

static void add_name(rtk_world *self, entity *subject) {
    ASSERT(!subject->named_from);
    if (!subject->blueprint.name[0]) return;
    if (self->entities.count > self->names.capacity &&
        array_reserve(&self->allocator, &self->names, self->entities.capacity)) {
        memset(self->names.items, 0, self->names.capacity * sizeof(entity *));
        FOR_EACH_ENTITY (named, self->entities)
            if (named->named_from) chain_name(self, named);
    }
    if (self->names.capacity)
        chain_name(self, subject);
    else
        world_fail_no_memory(self);
}

static void remove_name(entity *subject) {
    if (!subject->named_from) return;
    *subject->named_from = subject->next_named;
    if (subject->next_named) subject->next_named->named_from = subject->named_from;
    subject->named_from = NULL;
}

rtk_entity rtk_find(const rtk_world *world, const char *name) {
    if (!name || !world->names.capacity) return 0;
    const entity *first = NULL;
    for (const entity *at = *name_bucket(world, name); at; at = at->next_named)
        if ((!first || entity_order(at) < entity_order(first)) && strcmp(at->blueprint.name, name) == 0) first = at;
    return first ? first->handle : 0;
}

static uint64_t owned_key(const entity *subject) {
    return (uint64_t)record_owner(subject->state) << 32 | entity_order(subject);
}

static uint32_t owned_lower_bound(const rtk_world *self, uint64_t key) {
    uint32_t at;
    LOWER_BOUND(at, self->owned.count, owned_key(self->owned.items[at]) < key);
    return at;
}

static void add_owned(rtk_world *self, entity *subject) {
    if (!record_owner(subject->state)) return;
    ASSERT(self->owned.count < self->live_count);
    entity **at = self->owned.items + owned_lower_bound(self, owned_key(subject));
    memmove(at + 1, at, (size_t)(self->owned.items + self->owned.count++ - at) * sizeof(entity *));
    *at = subject;
}

static void remove_owned(rtk_world *self, const entity *subject) {
    if (!record_owner(subject->state)) return;
    for (uint32_t i = owned_lower_bound(self, (uint64_t)record_owner(subject->state) << 32); i < self->owned.count;
         i++) {
        if (self->owned.items[i] != subject) continue;
        memmove(self->owned.items + i, self->owned.items + i + 1, (--self->owned.count - i) * sizeof(entity *));
        return;
    }
}

uint32_t world_owned_by(const rtk_world *self, rtk_client_id client, entity *const **first) {
    *first = self->owned.items;
    if (self->owned.count == 0) return 0;
    const uint32_t begin = owned_lower_bound(self, (uint64_t)client << 32);
    *first += begin;
    return owned_lower_bound(self, (uint64_t)client << 32 | UINT32_MAX) - begin;
}

entity *world_avatar(const rtk_world *self, rtk_client_id client) {
    entity *const *owned;
    for (uint32_t i = 0, count = world_owned_by(self, client, &owned); i < count; i++)
        if (record_core_bits(owned[i]->state) & CORE_AVATAR) return owned[i];
    return NULL;
}

/* A change of an entity's shape, place in the hierarchy or settings is a change of its root's body. */
static void mark_root(rtk_world *self, entity *subject) {
    entity *root = entity_root(subject);
    if (self->lists_body_changes) world_mark_in(self, CHANGES_PHYSICS, root, CHANGED_BODY);
    /* Interest measures to the root's bounds. */
    if (self->authority && root->networked) world_mark_in(self, CHANGES_WIRE, root, CHANGED_BODY);
}

/* Who may see an entity depends on all its ancestors, and on its whole's. A whole may hang on its own part, so the walk
 * stops where it began. */
// NOLINTNEXTLINE(misc-no-recursion): once for each whole that hangs on a part of another.
static void mark_scopes(rtk_world *self, entity *top, const entity *first) {
    for (entity *at = top; self->authority && at;) {
        if (at->networked) world_mark_in(self, CHANGES_WIRE, at, CHANGED_SCOPE);
        FOR_EACH_PART (part, at)
            if (!part->parent && part != first) mark_scopes(self, part, first);
        at = entity_next_in_tree(top, at);
        if (at == first) at = entity_after_branch(top, at);
    }
}

static bool try_to_attach(rtk_world *self, entity *child) {
    ASSERT(entity_exists(child) && !child->parent && !child->next_sibling);
    entity *parent = world_by_ref(self, record_parent(child->state, self->schema));
    if (!parent || !entity_exists(parent) || entity_root(parent) == child) return false;
    entity **link = &parent->first_child;
    while (*link && entity_order(*link) < entity_order(child)) link = &(*link)->next_sibling;
    child->next_sibling = *link;
    child->parent = parent;
    *link = child;
    mark_root(self, child);
    return true;
}

static void attach(rtk_world *self, entity *child) {
    if (record_has(child->state, SLOT_PARENT) && !try_to_attach(self, child)) world_enlist(self, ROSTER_ORPHANS, child);
}

static void detach(rtk_world *self, entity *child) {
    if (!child->parent) return;
    mark_root(self, child);
    entity **link = &child->parent->first_child;
    while (*link != child) link = &(*link)->next_sibling;
    *link = child->next_sibling;
    child->parent = child->next_sibling = NULL;
}

static bool stays_orphan(void *context, entity *child) {
    if (!entity_exists(child)) return false;
    const bool lacks_whole = !parts_link(context, child);
    return (!child->parent && record_has(child->state, SLOT_PARENT) && !try_to_attach(context, child)) || lacks_whole;
}

entity *entity_after_branch(const entity *top, const entity *at) {
    while (at != top && !at->next_sibling) at = at->parent;
    return at == top ? NULL : at->next_sibling;
}

entity *entity_next_in_tree(const entity *top, const entity *at) {
    return at->first_child ? at->first_child : entity_after_branch(top, at);
}

rtk_transform world_transform(const rtk_world *self, const entity *subject) {
    rtk_transform placed = record_local(subject->state, self->schema);
    for (const entity *above = subject->parent; above; above = above->parent) {
        const rtk_transform local = record_local(above->state, self->schema);
        placed = transform_compose(&local, &placed);
    }
    return placed;
}

rtk_transform world_place_in_root(const rtk_world *world, const entity *root, const entity *part) {
    rtk_transform placed = transform_identity();
    for (; part != root; part = part->parent) {
        const rtk_transform local = record_local(part->state, world->schema);
        placed = transform_compose(&local, &placed);
    }
    const rtk_transform scaled = {vec3_zero(), quat_identity(), record_scale(root->state, world->schema)};
    return transform_compose(&scaled, &placed);
}

void world_enlist_by_state(rtk_world *self, entity *subject) {
    const record *state = subject->state;
    if (subject->control == CONTROL_PREDICTED) world_enlist(self, ROSTER_PREDICTED, subject);
    if (!entity_exists(subject)) return;
    if (!holders_add(&self->holders, &self->allocator, subject->ref, state->game_mask)) world_fail_no_memory(self);
    if (!state->asleep && subject->control != CONTROL_FOLLOWER) world_enlist(self, ROSTER_AWAKE, subject);
    if (record_has(state, SLOT_JOINT)) world_enlist(self, ROSTER_JOINTS, subject);
    if (blueprint_has_controller(&subject->blueprint)) world_enlist(self, ROSTER_CONTROLLERS, subject);
    if (subject->blueprint.def.water) world_enlist(self, ROSTER_WATER, subject);
    if (self->authority && subject->networked && record_view(state) == RTK_VIEW_PREDICTED)
        world_enlist(self, ROSTER_MARKED, subject);
    if (subject->control != CONTROL_FOLLOWER && !world_rolls_back(self, subject) &&
        record_body_type(state) == RTK_BODY_DYNAMIC)
        world_enlist(self, ROSTER_LOCAL, subject);
}

void world_index(rtk_world *self, entity *subject) {
    if (!entity_exists(subject)) return;
    add_name(self, subject);
    add_owned(self, subject);
    attach(self, subject);
    if (!parts_link(self, subject)) world_enlist(self, ROSTER_ORPHANS, subject);
    if (self->rosters[ROSTER_ORPHANS].count) world_sift(self, ROSTER_ORPHANS, stays_orphan, self);
    world_enlist_by_state(self, subject);
    world_mark(self, subject, CHANGED_BODY);
}

void world_unindex(rtk_world *self, entity *subject) {
    if (!entity_exists(subject)) return;
    remove_name(subject);
    remove_owned(self, subject);
    parts_unlink(self, subject);
    detach(self, subject);
    while (subject->first_child) {
        world_enlist(self, ROSTER_ORPHANS, subject->first_child);
        detach(self, subject->first_child);
    }
}

void world_wake(rtk_world *self, entity *subject) {
    const record *state = subject->state;
    if (!entity_exists(subject) || !record_is_moving_body(state) || record_body_type(state) != RTK_BODY_DYNAMIC) return;
    if (subject->control == CONTROL_FOLLOWER || (subject->control != CONTROL_OWN && !self->in_tick)) return;
    if (state->asleep || state->rest_ticks) world_set_motion(self, subject, &state->motion, false, 0);
}

/* The rest of a joint's drive is given to the backend in each step, and leaves its joint as it is. */
static bool joint_shapes_differ(const rtk_schema *schema, const record *a, const record *b) {
    joint_drive_state ours = {0}, theirs = {0};
    record_read(a, schema, SLOT_JOINT_DRIVE, &ours);
    record_read(b, schema, SLOT_JOINT_DRIVE, &theirs);
    return ours.swing != theirs.swing || (ours.break_force > 0) != (theirs.break_force > 0);
}

/* Whether they differ in a word that shapes the backend's body or joint. */
static bool body_words_differ(const rtk_schema *schema, const record *a, const record *b) {
    if (a->words[CORE_BITS] != b->words[CORE_BITS] || record_room(a) != record_room(b)) return true;
    const collision_layers first = record_layers(a, schema), second = record_layers(b, schema);
    if (first.layers != second.layers || first.collides_with != second.collides_with) return true;
    for (unsigned slot = SLOT_SCALE; slot <= SLOT_JOINT; slot++) {
        const int32_t *ours = record_words(a, schema, slot), *theirs = record_words(b, schema, slot);
        if (ours && theirs ? memcmp(ours, theirs, schema_slot_words(schema, slot) * sizeof *ours) != 0 : ours != theirs)
            return true;
    }
    return record_has(b, SLOT_JOINT) && joint_shapes_differ(schema, a, b);
}

static bool make_room(rtk_world *self, entity *subject, uint32_t word_count) {
    if (word_count <= subject->word_capacity) return true;
    record *larger = pool_take(&self->live_records, sizeof(record) + word_count * sizeof(int32_t));
    if (!larger) return false;
    record_copy(larger, subject->state);
    pool_give(&self->live_records, subject->state, sizeof(record) + subject->word_capacity * sizeof(int32_t));
    subject->state = larger;
    subject->word_capacity = word_count;
    return true;
}

bool world_assign(rtk_world *self, entity *subject, const record *state) {
    if (!record_words_equal(subject->state, state)) {
        ASSERT(record_has(state, SLOT_CORE) &&
               state->word_count == schema_word_count(self->schema, record_slots(state)));
        if (!make_room(self, subject, state->word_count)) return false;
        const record *old = subject->state;
        const bool overridden =
            (subject->overrides || record_has_overrides(state)) && overrides_differ(old, state, self->schema);
        if (overridden && !overrides_reserve(subject, &self->blocks)) return false;
        const bool body = overridden || body_words_differ(self->schema, old, state);
        const bool owner = entity_exists(subject) && record_owner(old) != record_owner(state);
        const bool parent =
            entity_exists(subject) && (record_parent(old, self->schema) != record_parent(state, self->schema));
        if (parent || record_room(old) != record_room(state)) mark_scopes(self, subject, subject);
        if (owner) remove_owned(self, subject);
        if (parent) detach(self, subject);
        record_set_slots(subject->state, record_slots(state), state->word_count);
        memcpy(subject->state->words, state->words, state->word_count * sizeof(int32_t));
        if (overridden) overrides_apply(subject, self->schema, &self->assets);
        if (owner) add_owned(self, subject);
        if (parent) attach(self, subject);
        /* Parents are overwritten one at a time, so another entity's may have looked like a loop until now. */
        if (parent) world_sift(self, ROSTER_ORPHANS, stays_orphan, self);
        if (body) mark_root(self, subject);
        world_mark(self, subject, body ? CHANGED_WORDS | CHANGED_BODY : CHANGED_WORDS);
        world_enlist_by_state(self, subject);
    }
    subject->state->carrier = state->carrier;
    if (!record_motion_equal(subject->state, state))
        world_set_motion(self, subject, &state->motion, state->asleep, state->rest_ticks);
    return true;
}

void world_find_late_meshes(rtk_world *self) {
    FOR_EACH_ENTITY (subject, self->entities) {
        if (!subject->overrides || !record_has(subject->state, SLOT_BODY)) continue;
        const rtk_mesh *before = subject->blueprint.def.shape.mesh;
        overrides_apply(subject, self->schema, &self->assets);
        if (subject->blueprint.def.shape.mesh != before) mark_root(self, subject);
    }
}

void world_overwrite(rtk_world *self, entity *subject, const record *state) {
    if (!world_assign(self, subject, state)) world_fail_no_memory(self);
    if (entity_exists(subject) && self->hooks.restore) self->hooks.restore(self, subject->handle, self->user);
}

rtk_result world_write(rtk_world *self, entity *subject, const record *state) {
    return world_assign(self, subject, state) ? RTK_OK : error_no_memory(&self->error, entity_label(subject));
}

rtk_result world_write_slot(rtk_world *self, entity *subject, unsigned slot, const void *words) {
    record_buffer state;
    record_copy(&state.record, subject->state);
    if (words)
        record_write(&state.record, self->schema, slot, words);
    else
        record_remove(&state.record, self->schema, slot);
    return world_write(self, subject, &state.record);
}

void world_store_slot(rtk_world *self, entity *subject, unsigned slot, const void *words) {
    const int32_t *old = record_words(subject->state, self->schema, slot);
    if (old && memcmp(old, words, schema_slot_words(self->schema, slot) * sizeof *old) == 0) return;
    record_buffer state;
    record_copy(&state.record, subject->state);
    record_write(&state.record, self->schema, slot, words);
    if (!world_assign(self, subject, &state.record)) world_fail_no_memory(self);
}

rtk_result world_readable(rtk_world *self, rtk_entity handle, entity **subject) {
    *subject = world_entity(self, handle);
    if (*subject) return RTK_OK;
    return error_set(&self->error, RTK_NOT_FOUND, handle ? "the entity no longer exists" : "the entity is null");
}

rtk_result world_writable(rtk_world *self, rtk_entity handle, entity **subject) {
    if (world_readable(self, handle, subject) != RTK_OK) return RTK_NOT_FOUND;
    if (world_allows(self, MAY_WRITE, "a function that changes an entity") != RTK_OK) return RTK_NOT_ALLOWED;
    if (!entity_is_simulated(*subject))
        return error_set(&self->error, RTK_NOT_SIMULATED, "%s: this client doesn't simulate it",
                         entity_label(*subject));
    if ((*subject)->control != CONTROL_OWN && !self->in_tick)
        return error_set(&self->error, RTK_NOT_SIMULATED,
                         "%s: a client can write to a networked entity only inside a tick", entity_label(*subject));
    if (self->in_tick && self->acting && (*subject)->state->asleep) {
        (*subject)->handled_by = self->acting->ref;
        (*subject)->handled_tick = self->tick;
    }
    return RTK_OK;
}

rtk_result world_governable(rtk_world *self, rtk_entity handle, const char *what, entity **subject) {
    if (world_readable(self, handle, subject) != RTK_OK) return RTK_NOT_FOUND;
    if (world_allows(self, MAY_WRITE, "a function that changes an entity") != RTK_OK) return RTK_NOT_ALLOWED;
    if ((*subject)->control == CONTROL_OWN) return RTK_OK;
    return error_set(&self->error, RTK_NOT_SIMULATED, "%s: only the server can %s", entity_label(*subject), what);
}

static entity_ref ref_of_handle(const void *source, rtk_entity handle) {
    const entity *found = world_entity(source, handle);
    return found ? found->ref : 0;
}

static rtk_entity handle_of_ref(const void *source, entity_ref ref) { return world_resolve(source, ref); }

field_context world_field_context(const rtk_world *self) {
    return (field_context){self, ref_of_handle, handle_of_ref, self->tick, self->tick_rate};
}

float world_tree_radius(const rtk_world *world, const entity *root) {
    if (!root->first_child && !record_has(root->state, SLOT_PARENT) && !record_has(root->state, SLOT_SCALE))
        return blueprint_radius(&root->blueprint);
    float radius = 0;
    for (const entity *part = root; part; part = entity_next_in_tree(root, part)) {
        const rtk_transform placed = world_transform(world, part);
        const float scale = vec3_largest(placed.scale);
        radius = float_max(radius, vec3_distance(placed.position, root->state->motion.position) +
                                       scale * blueprint_radius(&part->blueprint));
    }
    return radius;
}
