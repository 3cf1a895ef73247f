/* Putting a scene into a world. */
#include "world/scene.h"

#include "world/history.h"
#include "world/life.h"
#include "world/prefab.h"

/* Of the entity at `first` and its parts, which follow it. */
static uint32_t member_count(const rtk_scene *scene, uint32_t first) {
    uint32_t end = first + 1;
    while (end < scene->entities.count && scene->entities.items[end]->recipe.part_number) end++;
    return end - first;
}

static rtk_result check_ancestors(const rtk_scene *scene, uint32_t index, rtk_error *error) {
    const recipe *at = &scene->entities.items[index]->recipe;
    const char *name = subject_name(at->blueprint.name);
    for (int depth = 0; record_has(at->state, SLOT_PARENT); depth++) {
        uint32_t number = record_parent(at->state, scene->schema);
        if (prefab_names_member(number))
            number = number - PREFAB_WHOLE < member_count(scene, index - at->part_number)
                         ? index - at->part_number + (number - PREFAB_WHOLE) + 1
                         : 0;
        if (number - 1 >= scene->entities.count)
            return error_set(error, RTK_NOT_FOUND, "%s: its parent is not in the scene", name);
        if (depth == MAX_HIERARCHY_DEPTH)
            return error_set(error, RTK_INVALID, "%s: its parents form a loop, or go more than %d deep", name,
                             MAX_HIERARCHY_DEPTH);
        index = number - 1;
        at = &scene->entities.items[index]->recipe;
    }
    return RTK_OK;
}

rtk_result scene_check(const rtk_scene *scene, uint32_t max_entities, rtk_error *error) {
    if (!scene) return RTK_OK;
    if (scene->entities.count > max_entities)
        return error_set(error, RTK_LIMIT, "the scene has %u entities, but max_entities is %u", scene->entities.count,
                         max_entities);
    for (uint32_t i = 0; i < scene->entities.count; i++) {
        const rtk_result result = check_ancestors(scene, i, error);
        if (result != RTK_OK) return result;
    }
    for (uint32_t i = 0; i < scene->prefabs.count; i++) {
        const scene_entry *prefab = scene->prefabs.items[i];
        const rtk_result result = prefab->recipe.part_number ? RTK_OK : prefab_check(scene, prefab, error);
        if (result != RTK_OK) return result;
    }
    return RTK_OK;
}

static bool is_replaced(bool networked, bool from_scene, replace_extent extent) {
    return networked || extent == REPLACE_ALL || (from_scene && extent == REPLACE_SCENE);
}

/* Discards what the scene replaces, and gives the networked ordinals out from 0 again, since a scene's come first. */
static void clear(rtk_world *self, bool same_scene, replace_extent extent) {
    FOR_EACH_ENTITY (old, self->entities) {
        if (old->life == LIFE_VACANT || !is_replaced(old->networked, old->from_scene, extent)) continue;
        life_discard(self, old);
        world_drop_refs(self, old);
        timeline_clear(&old->history, &self->blocks);
        timeline_clear(&old->received, &self->blocks);
        if (!same_scene) old->from_scene = false;
    }
    number_source *ordinals = &self->ordinals[RANGE_NETWORK];
    ordinals->next = ordinals->first_freed = ordinals->freed.count = 0;
    if (!self->authority)
        for (uint32_t i = 0; i < self->refs[RANGE_NETWORK].count; i++)
            self->refs[RANGE_NETWORK].items[i].generation = 0;
    world_clear_changes(self, CHANGES_WIRE);
    if (!same_scene) self->from_scene.count = 0;
    self->networked_from_scene.count = 0;
}

/* Every entity gets its ref before any gets its state, which may name a later one. */
static rtk_result give_refs(rtk_world *self, const rtk_scene *scene, replace_extent extent) {
    if (!array_reserve(&self->allocator, &self->from_scene, scene->entities.count) ||
        !array_reserve(&self->allocator, &self->networked_from_scene, scene->entities.count))
        return error_no_memory(&self->error, "the scene");
    uint32_t local_count = 0;
    for (uint32_t i = 0; i < scene->entities.count; i++) {
        const bool networked = scene->entities.items[i]->recipe.networked;
        if (i == self->from_scene.count) {
            entity *added = life_add(self, networked, true);
            if (!added) return self->error.code;
            self->from_scene.items[self->from_scene.count++] = added;
        }
        entity *placed = self->from_scene.items[i];
        const entity_ref ref = networked
                                   ? ref_make(RANGE_NETWORK, self->networked_from_scene.count, self->scene_generation)
                                   : ref_make(RANGE_SCENE, local_count++, 1);
        if (networked) self->networked_from_scene.items[self->networked_from_scene.count++] = placed;
        if (is_replaced(networked, true, extent) && world_take_ref(self, placed, ref) != RTK_OK)
            return self->error.code;
    }
    return RTK_OK;
}

static rtk_result place(rtk_world *self, entity *subject, const recipe *from, prefab_members members) {
    record_buffer state;
    record_copy(&state.record, from->state);
    bind_record(self, &state.record);
    prefab_bind_record(self->schema, members, &state.record);
    recipe made = *from;
    made.state = &state.record;
    rtk_result result = blueprint_copy(&made.blueprint, &from->blueprint, &self->assets, &self->error);
    if (result == RTK_OK) result = entity_follow_recipe(self, subject, &made);
    if (result != RTK_OK) return result;
    subject->whole = from->part_number ? members.items[0]->ref : 0;
    life_enter_scene(self, subject);
    return RTK_OK;
}

static rtk_result join(rtk_world *self, entity *holder, const recipe *from, prefab_members members) {
    rtk_joint_def joint = from->joint;
    if (joint.kind == RTK_JOINT_NONE) return RTK_OK;
    joint.a = prefab_bind_handle(self, members, joint.a);
    joint.b = prefab_bind_handle(self, members, joint.b);
    if ((from->joint.a && !joint.a) || (from->joint.b && !joint.b))
        return error_set(&self->error, RTK_NOT_FOUND, "%s: an end of its joint is not in the scene",
                         entity_label(holder));
    return joint_install(self, holder, &joint);
}

/* A server could send another scene with the same hash, so what the entities' slots depend on is compared too. */
static bool is_loaded(const rtk_world *self, const rtk_scene *scene) {
    if (scene_hash(scene) != self->scene_hash || (scene ? scene->entities.count : 0) != self->from_scene.count)
        return false;
    for (uint32_t i = 0; scene && i < scene->entities.count; i++)
        if (scene->entities.items[i]->recipe.networked != self->from_scene.items[i]->networked) return false;
    return true;
}

rtk_result world_load_scene(rtk_world *self, const rtk_scene *scene, uint32_t generation, replace_extent extent) {
    ASSERT(!self->in_tick && !self->replaying);
    rtk_result result = scene_check(scene, self->max_entities, &self->error);
    if (result != RTK_OK) return result;
    const bool same_scene = is_loaded(self, scene);
    if (extent == REPLACE_REPLICAS && (!same_scene || generation != self->scene_generation)) extent = REPLACE_SCENE;
    clear(self, same_scene, extent);
    self->scene = scene;
    self->scene_hash = scene_hash(scene);
    self->scene_generation = generation;
    if (!scene) return RTK_OK;

    for (uint32_t i = 0; i < scene->prefabs.count; i++) {
        const scene_entry *prefab = scene->prefabs.items[i];
        unused_warn(&self->told_of_unused, &self->logger, prefab->recipe.unused, prefab->prefab);
    }
    result = give_refs(self, scene, extent);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < scene->entities.count && result == RTK_OK; i++) {
            const recipe *from = &scene->entities.items[i]->recipe;
            const uint32_t whole = i - from->part_number;
            const prefab_members members = {self->from_scene.items + whole, member_count(scene, whole)};
            if (is_replaced(from->networked, true, extent))
                result = (pass ? join : place)(self, self->from_scene.items[i], from, members);
        }
    }
    world_commit(self);
    return result;
}
