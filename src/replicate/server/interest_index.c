/* Noting, once for all clients, the changes that bear on who sees what. */
#include "replicate/server/interest_index.h"

#include "world/redact.h"

bool interest_index_init(interest_index *self, rtk_world *world, const capture_log *captures,
                         const replicate_def *def) {
    *self = (interest_index){.world = world, .capture_log = captures, .def = def};
    if (!(def->interest_radius > 0)) return true;
    const float reach = def->interest_radius * (1 + def->interest_margin);
    self->enter_square = def->interest_radius * def->interest_radius;
    self->leave_square = reach * reach;
    return interest_grid_init(&self->interest_grid, &world->allocator, def->interest_radius);
}

void interest_index_free(interest_index *self) {
    interest_grid_free(&self->interest_grid);
    array_free(&self->world->allocator, &self->entries);
    array_free(&self->world->allocator, &self->events);
    array_free(&self->world->allocator, &self->namers);
    array_free(&self->world->allocator, &self->named);
}

bool interest_index_begin(interest_index *self) {
    const rtk_allocator *allocator = &self->world->allocator;
    const size_t ordinals = self->capture_log->tracks.count, changes = self->world->changed[CHANGES_WIRE].count;
    self->events.count = 0;
    const uint32_t words = capture_log_words(self->capture_log);
    return array_reserve(allocator, &self->entries, ordinals) && bitset_grow(allocator, &self->namers, words) &&
           bitset_grow(allocator, &self->named, words) &&
           array_reserve(allocator, &self->events, 2 * (changes > ordinals ? changes : ordinals)) &&
           (!interest_index_measures(self) || interest_grid_begin(&self->interest_grid, words));
}

/* Distance doesn't hide the child of an entity that isn't networked, whose moves this index wouldn't hear of. */
static bool has_place(const entity *subject) { return !subject->parent && !subject->blueprint.def.placeless; }

static void take_place(interest_index *self, uint32_t ordinal, const entity *subject) {
    if (!interest_index_measures(self)) return;
    if (!subject || !has_place(subject))
        interest_grid_remove(&self->interest_grid, ordinal);
    else if (!bitset_has(&self->interest_grid.moved, ordinal))
        interest_grid_put(&self->interest_grid, ordinal, subject->state->motion.position,
                          self->entries.items[ordinal].bounds.radius);
}

typedef struct naming {
    interest_index *interest_index;
    uint32_t namer;
} naming;

static entity_ref note_name(void *context, entity_ref ref) {
    const naming *found = context;
    if (ref_ordinal(ref) >= found->interest_index->capture_log->tracks.count) return ref;
    bitset_put(&found->interest_index->namers, found->namer, true);
    bitset_put(&found->interest_index->named, ref_ordinal(ref), true);
    return ref;
}

static void take_names(interest_index *self, uint32_t ordinal, const entity *holder) {
    if (!holder) bitset_put(&self->namers, ordinal, false);
    if (!holder || !record_may_name(holder->state, self->world->schema)) return;
    record_buffer state;
    record_copy(&state.record, holder->state);
    record_redact(&state.record, self->world->schema, &(ref_filter){note_name, &(naming){self, ordinal}});
}

void interest_index_take(interest_index *self, const entity *subject, unsigned changes) {
    const uint32_t ordinal = ref_ordinal(subject->ref);
    const entity *holder = self->capture_log->tracks.items[ordinal].subject;
    interest_entry *known = &self->entries.items[ordinal];
    if (holder && !holder->parent && changes & (CHANGED_LIFE | CHANGED_BODY | CHANGED_SCOPE))
        known->bounds = bounds_of_tree(self->world, holder);
    take_place(self, ordinal, holder);
    if (changes == CHANGED_MOTION && self->capture_log->tracks.items[ordinal].detailed != self->capture_log->current)
        return;

    take_names(self, ordinal, holder);
    const rtk_client_id owner = holder ? record_owner(holder->state) : 0;
    const uint32_t leader = holder ? ref_ordinal(entity_family_head(self->world, holder)->ref) : ordinal;
    if (owner != known->owner || leader != known->leader || changes & (CHANGED_LIFE | CHANGED_SCOPE))
        self->events.items[self->events.count++] = ordinal;
    if (leader != known->leader && known->leader != ordinal) self->events.items[self->events.count++] = known->leader;
    known->owner = owner;
    known->leader = leader;
    if (!holder) return;
    known->ref = holder->ref;
    known->since = self->capture_log->tracks.items[ordinal].since;
}
