/* Noting, once for all clients, the changes that bear on who sees what. */
#include "replicate/census.h"

#include "world/redact.h"

bool census_init(census *self, rtk_world *world, const archive *past, const replicate_def *def) {
    *self = (census){.world = world, .archive = past, .def = def};
    if (!(def->interest_radius > 0)) return true;
    const float reach = def->interest_radius * (1 + def->interest_margin);
    self->enter_square = def->interest_radius * def->interest_radius;
    self->leave_square = reach * reach;
    return atlas_init(&self->atlas, &world->allocator, def->interest_radius);
}

void census_free(census *self) {
    atlas_free(&self->atlas);
    array_free(&self->world->allocator, &self->scopes);
    array_free(&self->world->allocator, &self->events);
    array_free(&self->world->allocator, &self->namers);
    array_free(&self->world->allocator, &self->named);
}

bool census_begin(census *self) {
    const rtk_allocator *allocator = &self->world->allocator;
    const size_t ordinals = self->archive->tracks.count, changes = self->world->changed[CHANGES_WIRE].count;
    self->events.count = 0;
    const uint32_t words = archive_words(self->archive);
    return array_reserve(allocator, &self->scopes, ordinals) && bitset_grow(allocator, &self->namers, words) &&
           bitset_grow(allocator, &self->named, words) &&
           array_reserve(allocator, &self->events, 2 * (changes > ordinals ? changes : ordinals)) &&
           (!census_measures(self) || atlas_begin(&self->atlas, words));
}

/* Distance doesn't hide the child of an entity that isn't networked, whose moves the census wouldn't hear of. */
static bool has_place(const entity *subject) { return !subject->parent && !subject->blueprint.placeless; }

static void take_place(census *self, uint32_t ordinal, const entity *subject) {
    if (!census_measures(self)) return;
    if (!subject || !has_place(subject))
        atlas_remove(&self->atlas, ordinal);
    else if (!bitset_has(&self->atlas.moved, ordinal))
        atlas_put(&self->atlas, ordinal, subject->state->motion.position, self->scopes.items[ordinal].bounds.radius);
}

typedef struct naming {
    census *census;
    uint32_t namer;
} naming;

static entity_ref note_name(void *context, entity_ref ref) {
    const naming *found = context;
    if (ref_ordinal(ref) >= found->census->archive->tracks.count) return ref;
    bitset_put(&found->census->namers, found->namer, true);
    bitset_put(&found->census->named, ref_ordinal(ref), true);
    return ref;
}

static void take_names(census *self, uint32_t ordinal, const entity *holder) {
    if (!holder) bitset_put(&self->namers, ordinal, false);
    if (!holder || !record_may_name(holder->state, self->world->schema)) return;
    record_buffer state;
    record_copy(&state.record, holder->state);
    record_redact(&state.record, self->world->schema, &(ref_filter){note_name, &(naming){self, ordinal}});
}

void census_take(census *self, const entity *subject, unsigned changes) {
    const uint32_t ordinal = ref_ordinal(subject->ref);
    const entity *holder = self->archive->tracks.items[ordinal].subject;
    scope *known = &self->scopes.items[ordinal];
    if (holder && !holder->parent && changes & (CHANGED_LIFE | CHANGED_BODY | CHANGED_SCOPE))
        known->bounds = bounds_of_tree(self->world, holder);
    take_place(self, ordinal, holder);
    if (changes == CHANGED_MOTION && self->archive->tracks.items[ordinal].detailed != self->archive->now) return;

    take_names(self, ordinal, holder);
    const rtk_client_id owner = holder ? record_owner(holder->state) : 0;
    const uint32_t leader = holder ? ref_ordinal(entity_leader(holder)->ref) : ordinal;
    if (owner != known->owner || leader != known->leader || changes & (CHANGED_LIFE | CHANGED_SCOPE))
        self->events.items[self->events.count++] = ordinal;
    if (leader != known->leader && known->leader != ordinal) self->events.items[self->events.count++] = known->leader;
    known->owner = owner;
    known->leader = leader;
    if (!holder) return;
    known->ref = holder->ref;
    known->since = self->archive->tracks.items[ordinal].born;
}
