/* Keeping each client's sight up to date. */
#include "replicate/interest.h"

/* Resting entities are measured again once the focus has gone this fraction of the radius, or has moved at all and
 * that many snapshots have passed. They may enter or leave that much late, and never early. */
#define SURVEY_FRACTION 0.02f
enum { SURVEY_SNAPSHOTS = 8 };

static bool uses_distance(const census *self) { return self->leave_square > 0; }

bool census_init(census *self, rtk_world *world, const archive *past, const replicate_def *def) {
    *self = (census){.world = world, .archive = past, .def = def};
    if (!(def->interest_radius > 0)) return true;
    const float reach = def->interest_radius * (1 + def->interest_margin);
    self->enter_square = def->interest_radius * def->interest_radius;
    self->leave_square = reach * reach;
    return atlas_init(&self->atlas, &world->allocator, reach);
}

void census_free(census *self) {
    atlas_free(&self->atlas);
    array_free(&self->world->allocator, &self->scopes);
    array_free(&self->world->allocator, &self->events);
}

bool census_begin(census *self) {
    const rtk_allocator *allocator = &self->world->allocator;
    const size_t ordinals = self->archive->tracks.count, changes = self->world->changed[CHANGES_WIRE].count;
    self->events.count = 0;
    return array_reserve(allocator, &self->scopes, ordinals) &&
           array_reserve(allocator, &self->events, 2 * (changes > ordinals ? changes : ordinals)) &&
           (!uses_distance(self) || atlas_begin(&self->atlas, archive_words(self->archive)));
}

static const entity *leader_of(const entity *subject) {
    const entity *leader = subject;
    for (const entity *above = subject->parent; above; above = above->parent)
        if (above->networked) leader = above;
    return leader;
}

/* Distance doesn't hide the child of an entity that isn't networked, whose moves the census wouldn't hear of. */
static bool has_place(const entity *subject) { return !subject->parent && !subject->blueprint.placeless; }

static void take_place(census *self, uint32_t ordinal, const entity *subject) {
    if (!uses_distance(self)) return;
    if (!subject || !has_place(subject))
        atlas_remove(&self->atlas, ordinal);
    else if (!bitset_has(&self->atlas.moved, ordinal))
        atlas_put(&self->atlas, ordinal, subject->state->motion.position);
}

void census_take(census *self, const entity *subject, unsigned changes) {
    const uint32_t ordinal = ref_ordinal(subject->ref);
    const entity *holder = self->archive->tracks.items[ordinal].subject;
    take_place(self, ordinal, holder);
    if (changes == CHANGED_MOTION) return;

    scope *known = &self->scopes.items[ordinal], now = {0, ordinal};
    if (holder) now = (scope){record_owner(holder->state), ref_ordinal(leader_of(holder)->ref)};
    const bool same = now.owner == known->owner && now.leader == known->leader;
    if (!same || changes & (CHANGED_LIFE | CHANGED_SCOPE)) self->events.items[self->events.count++] = ordinal;
    if (now.leader != known->leader && known->leader != ordinal)
        self->events.items[self->events.count++] = known->leader;
    *known = now;
}

enum { SIGHT_BITSETS = 6 };

static bitset *bitset_of(sight *self, unsigned index) {
    bitset *const all[SIGHT_BITSETS] = {&self->near,    &self->asked, &self->allowed,
                                        &self->doubted, &self->ended, &self->visible};
    return all[index];
}

void sight_free(sight *self, const rtk_allocator *allocator) {
    for (unsigned i = 0; i < SIGHT_BITSETS; i++) array_free(allocator, bitset_of(self, i));
}

static float square_between(rtk_vec3 a, rtk_vec3 b) { return vec3_dot(vec3_sub(a, b), vec3_sub(a, b)); }

float sight_distance_square(const sight *self, const entity *subject) {
    while (subject->parent) subject = subject->parent;
    if (!self->has_centre || subject->blueprint.placeless) return 0;
    return square_between(subject->state->motion.position, self->centre);
}

static void note_turn(sight *self, uint32_t ordinal) {
    if (self->turned_count > SIGHT_TURNED) return;
    for (uint32_t i = 0; i < self->turned_count; i++)
        if (self->turned[i] == ordinal) return;
    if (self->turned_count < SIGHT_TURNED) self->turned[self->turned_count] = ordinal;
    self->turned_count++;
}

static void set_visible(sight *self, uint32_t ordinal, bool visible) {
    if (ordinal / 64 >= self->visible.count || bitset_has(&self->visible, ordinal) == visible) return;
    bitset_put(&self->visible, ordinal, visible);
    self->visible_count = visible ? self->visible_count + 1 : self->visible_count - 1;
    note_turn(self, ordinal);
}

/* The entity after `member` in a walk through the leader and its descendants. */
static const entity *next_in_family(const entity *member, const entity *leader) {
    if (member->first_child) return member->first_child;
    while (member != leader && !member->next_sibling) member = member->parent;
    return member == leader ? NULL : member->next_sibling;
}

static bool is_near(const sight *self, const census *shared, uint32_t ordinal) {
    const place *spot = &shared->atlas.places.items[ordinal];
    const float limit = bitset_has(&self->near, ordinal) ? shared->leave_square : shared->enter_square;
    return !spot->bucket || square_between(spot->position, self->centre) <= limit;
}

static bool passes(sight *self, const census *shared, const entity *leader) {
    const uint32_t ordinal = ref_ordinal(leader->ref);
    const bool measured = uses_distance(shared) && self->has_centre, near = !measured || is_near(self, shared, ordinal);
    const bool in_question = near && (record_room(leader->state) == 0 || record_room(leader->state) == self->room);
    bitset_put(&self->near, ordinal, near && measured);
    if (!shared->def->can_see) return in_question;
    if (in_question && !bitset_has(&self->asked, ordinal)) {
        const bool allowed = shared->def->can_see(shared->world, self->client, leader->handle, shared->def->user);
        bitset_put(&self->allowed, ordinal, allowed);
    }
    bitset_put(&self->asked, ordinal, in_question);
    return in_question && bitset_has(&self->allowed, ordinal);
}

/* Decides for the ordinal's whole family. */
static void judge(sight *self, const census *shared, uint32_t ordinal) {
    const track *tracks = shared->archive->tracks.items;
    if (!tracks[ordinal].subject) return;
    const entity *leader = leader_of(tracks[ordinal].subject);
    if (ref_ordinal(leader->ref) >= shared->archive->tracks.count) return;
    bool visible = passes(self, shared, leader);
    for (const entity *member = leader; member && !visible; member = next_in_family(member, leader))
        visible = member->networked && record_owner(member->state) == self->client;
    for (const entity *member = leader; member; member = next_in_family(member, leader)) {
        const uint32_t each = ref_ordinal(member->ref);
        if (member->networked && each < shared->archive->tracks.count && tracks[each].subject == member)
            set_visible(self, each, visible);
    }
}

static void note_ending(sight *self, const census *shared, uint32_t ordinal) {
    const track *known = &shared->archive->tracks.items[ordinal];
    if (known->subject && known->born <= self->updated) return;
    set_visible(self, ordinal, false);
    bitset_put(&self->near, ordinal, false);
    bitset_put(&self->asked, ordinal, false);
    bitset_put(&self->ended, ordinal, true);
    note_turn(self, ordinal);
}

static void review(sight *self, const census *shared, const uint32_t *ordinals, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) note_ending(self, shared, ordinals ? ordinals[i] : i);
    for (uint32_t i = 0; i < count; i++) judge(self, shared, ordinals ? ordinals[i] : i);
}

static void review_doubts(sight *self, const census *shared) {
    self->has_doubts = false;
    for (uint32_t word = 0; word < self->doubted.count; word++) {
        uint64_t bits = self->doubted.items[word];
        self->doubted.items[word] = 0;
        while (bits) judge(self, shared, bits_pop(&bits, word));
    }
}

/* Judges what has crossed the distance: among the movers, or among all when the focus itself has moved. */
static void measure(sight *self, const census *shared, bool all) {
    const atlas *map = &shared->atlas;
    bitset_walk walk;
    bitset_walk_begin(&walk, &self->near, all ? NULL : &map->moved, 0, WIRE_ORDINAL_END);
    while (bitset_walk_next(&walk))
        for (uint32_t i = 0; i < walk.count; i++) {
            const place *spot = &map->places.items[walk.ordinals[i]];
            if (square_between(spot->position, self->centre) > shared->leave_square && spot->bucket)
                judge(self, shared, walk.ordinals[i]);
        }

    /* The buckets' lists are walked side by side, so that their loads overlap. */
    uint32_t links[ATLAS_NEIGHBOURS];
    for (uint32_t open = atlas_around(map, self->centre, !all, links); open > 0;) {
        const uint32_t count = open;
        open = 0;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t ordinal = links[i] - 1;
            const place *spot = &map->places.items[ordinal];
            const unsigned within = square_between(spot->position, self->centre) <= shared->enter_square;
            if (within & ~(self->near.items[ordinal / 64] >> ordinal % 64) & 1) judge(self, shared, ordinal);
            links[open] = all ? spot->next : spot->next_mover;
            open += links[open] != 0;
        }
    }
}

static void find_centre(sight *self, const census *shared) {
    const entity *focus = self->focus ? world_entity(shared->world, self->focus) : NULL;
    if (!focus) focus = world_avatar(shared->world, self->client);
    const bool has_centre = focus && !focus->blueprint.placeless;
    if (has_centre != self->has_centre && uses_distance(shared)) self->review_all = true;
    self->has_centre = has_centre;
    if (has_centre)
        self->centre = focus->parent ? world_transform(shared->world, focus).position : focus->state->motion.position;
}

static bool survey_is_due(const sight *self, const census *shared) {
    const float square = square_between(self->centre, self->surveyed_from);
    return square > shared->enter_square * (SURVEY_FRACTION * SURVEY_FRACTION) ||
           (square > 0 && shared->archive->now >= self->surveyed + SURVEY_SNAPSHOTS);
}

bool sight_update(sight *self, const census *shared) {
    const snapshot_number now = shared->archive->now;
    if (self->updated == now) return true;
    const uint32_t words = archive_words(shared->archive);
    for (unsigned i = 0; self->visible.count < words && i < SIGHT_BITSETS; i++)
        if (!bitset_grow(&shared->world->allocator, bitset_of(self, i), words)) return false;
    find_centre(self, shared);

    const bool everything = self->review_all || self->updated + 1 != now;
    self->review_all = false;
    if (everything)
        review(self, shared, NULL, shared->archive->tracks.count);
    else
        review(self, shared, shared->events.items, shared->events.count);
    if (self->has_doubts) review_doubts(self, shared);
    if (uses_distance(shared) && self->has_centre) {
        const bool survey = everything || survey_is_due(self, shared);
        if (!everything) measure(self, shared, survey);
        if (survey) self->surveyed = now, self->surveyed_from = self->centre;
    }
    self->updated = now;
    return true;
}

void sight_forget(sight *self, const entity *subject) {
    if (!subject) {
        for (uint32_t word = 0; word < self->asked.count; word++) self->asked.items[word] = 0;
        self->review_all = true;
        return;
    }
    const entity *leader = leader_of(subject);
    if (!leader->networked || !bitset_has(&self->asked, ref_ordinal(leader->ref))) return;
    bitset_put(&self->asked, ref_ordinal(leader->ref), false);
    bitset_put(&self->doubted, ref_ordinal(leader->ref), true);
    self->has_doubts = true;
}
