/* Iterators over entities. Each keeps a place, not a pointer, so the world may change under it; entities that begin to
 * exist meanwhile are passed over, since where they would fall differs from peer to peer. */

#include "world/parts.h"
#include "world/state.h"

typedef struct cursor {
    const rtk_world *world;
    const entity *(*advance)(struct cursor *self);
    bool (*accepts)(const entity *candidate, const void *argument);
    const void *argument;
    union {
        rtk_entity parent;
        rtk_entity outer_actor; /* With `sets_actor`: the actor when the loop began. */
    };
    uint64_t serial;
    uint32_t place;
    bool sets_actor;
} cursor;

_Static_assert(sizeof(cursor) <= sizeof((rtk_iter){0}).internal, "a cursor must fit an iterator");

static rtk_iter iterator_of(cursor state) {
    rtk_iter iter = {0};
    state.serial = state.world->serial;
    memcpy(iter.internal, &state, sizeof state);
    return iter;
}

/* In a tick, the entity of the outermost loop is the actor, and none that was named inside a loop outlasts its turn. */
static rtk_iter step_iterator_of(const rtk_world *world, cursor state) {
    state.world = world;
    state.sets_actor = world->in_tick;
    state.outer_actor = world->acting ? world->acting->handle : 0;
    return iterator_of(state);
}

bool rtk_next(rtk_iter *iter) {
    cursor state;
    memcpy(&state, iter->internal, sizeof state);
    const entity *found = NULL;
    while (state.advance && (found = state.advance(&state)) != NULL)
        if (found->serial <= state.serial && (!state.accepts || state.accepts(found, state.argument))) break;
    memcpy(iter->internal, &state, sizeof state);
    iter->entity = found ? found->handle : 0;
    if (state.sets_actor) rtk_set_actor((rtk_world *)state.world, state.outer_actor ? state.outer_actor : iter->entity);
    return found != NULL;
}

static const entity *next_by_ref(cursor *self) {
    while (self->place >> REF_ORDINAL_BITS < RANGE_COUNT) {
        const uint32_t range = self->place >> REF_ORDINAL_BITS, ordinal = ref_ordinal(self->place);
        if (ordinal >= self->world->refs[range].count) {
            self->place = (range + 1) << REF_ORDINAL_BITS;
            continue;
        }
        self->place++;
        const entity *holder = self->world->refs[range].items[ordinal].holder;
        if (holder && entity_exists(holder) && ref_range_of(holder->ref) == range) return holder;
    }
    return NULL;
}

rtk_iter world_iterate(const rtk_world *self, bool (*accepts)(const entity *, const void *), const void *argument) {
    return iterator_of((cursor){.world = self, .advance = next_by_ref, .accepts = accepts, .argument = argument});
}

rtk_iter rtk_entities(rtk_world *world) { return step_iterator_of(world, (cursor){.advance = next_by_ref}); }

/* `argument` is the component. */
static const entity *next_holder(cursor *self) {
    const component *kind = self->argument;
    while (kind && self->place >> REF_ORDINAL_BITS < RANGE_COUNT) {
        const ref_range range = (ref_range)(self->place >> REF_ORDINAL_BITS);
        const uint32_t ordinal = holders_next(&self->world->holders, kind->slot, range, ref_ordinal(self->place));
        self->place = ((uint32_t)range << REF_ORDINAL_BITS) + ordinal;
        if (ordinal == REF_MAX_ORDINALS) continue;
        self->place++;
        const entity *holder =
            ordinal < self->world->refs[range].count ? self->world->refs[range].items[ordinal].holder : NULL;
        if (holder && entity_exists(holder) && ref_range_of(holder->ref) == range &&
            record_has(holder->state, kind->slot))
            return holder;
        holders_remove(&self->world->holders, kind->slot, range, ordinal);
    }
    return NULL;
}

rtk_iter rtk_entities_with(rtk_world *world, rtk_component id) {
    return step_iterator_of(world,
                            (cursor){.advance = next_holder, .argument = schema_game_component(world->schema, id)});
}

static bool is_simulated(const entity *candidate, const void *argument) {
    (void)argument;
    return entity_is_simulated(candidate);
}

rtk_iter rtk_simulated_with(rtk_world *world, rtk_component id) {
    return step_iterator_of(world, (cursor){.advance = next_holder,
                                            .accepts = is_simulated,
                                            .argument = schema_game_component(world->schema, id)});
}

/* `place` is the last owner that was visited. */
static const entity *next_player(cursor *self) {
    if (self->place == UINT32_MAX) return NULL;
    const entity_list *owned = &self->world->owned;
    entity *const *first;
    (void)world_owned_by(self->world, self->place + 1, &first);
    for (size_t i = owned->count ? (size_t)(first - owned->items) : 0; i < owned->count; i++) {
        const entity *candidate = owned->items[i];
        if (!(record_core_bits(candidate->state) & CORE_AVATAR)) continue;
        if (candidate->control != CONTROL_OWN && candidate->control != CONTROL_PREDICTED) continue;
        self->place = record_owner(candidate->state);
        return candidate;
    }
    return NULL;
}

rtk_iter rtk_simulated_players(rtk_world *world) { return step_iterator_of(world, (cursor){.advance = next_player}); }

static const entity *next_child(cursor *self) {
    const entity *parent = world_entity(self->world, self->parent);
    for (const entity *child = parent ? parent->first_child : NULL; child; child = child->next_sibling) {
        if (entity_order(child) < self->place) continue;
        self->place = entity_order(child) + 1;
        return child;
    }
    return NULL;
}

/* `parent` is the whole, and `place` the number of the last part that was visited. */
static const entity *next_part(cursor *self) {
    const entity *whole = world_entity(self->world, self->parent);
    const entity *part = whole ? entity_first_part(whole) : NULL;
    while (part && part->part_number <= self->place) part = part->next_part;
    if (part) self->place = part->part_number;
    return part;
}

rtk_iter rtk_parts(rtk_world *world, rtk_entity handle) {
    return iterator_of((cursor){.world = world, .advance = next_part, .parent = rtk_whole(world, handle)});
}

rtk_iter rtk_children(rtk_world *world, rtk_entity parent) {
    return iterator_of((cursor){.world = world, .advance = next_child, .parent = parent});
}
