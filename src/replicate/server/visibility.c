/* Keeping what each client may see up to date. */
#include "replicate/server/visibility.h"

#include "world/rooms.h"
#include "world/state.h"

/* Resting entities are measured again once the focus has gone this fraction of the radius, or has moved at all and
 * that many snapshots have passed. They may enter or leave that much late, and never early. */
#define SURVEY_FRACTION 0.02f
enum { SURVEY_SNAPSHOTS = 8 };

enum { VISIBILITY_BITSETS = 8 };

static bitset *bitset_of(visibility *self, unsigned index) {
    bitset *const all[VISIBILITY_BITSETS] = {&self->near,  &self->asked,     &self->allowed,     &self->to_ask_again,
                                             &self->ended, &self->disclosed, &self->redisclosed, &self->visible};
    return all[index];
}

void visibility_free(visibility *self, const rtk_allocator *allocator) {
    for (unsigned i = 0; i < VISIBILITY_BITSETS; i++) array_free(allocator, bitset_of(self, i));
}

static float square_between(rtk_vec3 a, rtk_vec3 b) { return vec3_dot(vec3_sub(a, b), vec3_sub(a, b)); }

float visibility_distance_square(const visibility *self, const entity *subject) {
    while (subject->parent) subject = subject->parent;
    if (!self->has_centre || subject->blueprint.def.placeless) return 0;
    const bool is_known = interest_index_tracks(self->interest_index, subject);
    const bounds *extent = is_known ? &self->interest_index->entries.items[ref_ordinal(subject->ref)].bounds : NULL;
    if (!extent || extent->radius < POINT_METRES) return square_between(subject->state->motion.position, self->centre);
    const float metres = bounds_distance(extent, &subject->state->motion, self->centre);
    return metres * metres;
}

static void note_flip(visibility *self, uint32_t ordinal) {
    if (self->flipped_count > VISIBILITY_FLIPPED) return;
    for (uint32_t i = 0; i < self->flipped_count; i++)
        if (self->flipped[i] == ordinal) return;
    if (self->flipped_count < VISIBILITY_FLIPPED) self->flipped[self->flipped_count] = ordinal;
    self->flipped_count++;
}

static void note_redisclosure(visibility *self, uint32_t ordinal) {
    if (!bitset_has(&self->interest_index->named, ordinal)) return;
    bitset_put(&self->redisclosed, ordinal, true);
    self->has_redisclosed = true;
}

static void set_visible(visibility *self, uint32_t ordinal, bool visible) {
    if (bitset_has(&self->visible, ordinal) == visible) return;
    bitset_put(&self->visible, ordinal, visible);
    self->visible_count = visible ? self->visible_count + 1 : self->visible_count - 1;
    note_flip(self, ordinal);
}

static void decide(visibility *self, const entity *subject, bool visible) {
    const uint32_t ordinal = ref_ordinal(subject->ref);
    if (!interest_index_tracks(self->interest_index, subject) || bitset_has(&self->visible, ordinal) == visible) return;
    set_visible(self, ordinal, visible);
    bitset_put(&self->disclosed, ordinal, visible);
    note_redisclosure(self, ordinal);
    self->switches[self->switch_count++ % VISIBILITY_SWITCHES] =
        (visibility_switch){self->interest_index->world->tick, subject->ref, visible};
}

/* Most entities are told by the ball around them, which spares fetching their bounds. */
static bool is_near(const visibility *self, const interest_index *shared, uint32_t ordinal) {
    const place *spot = &shared->interest_grid.places.items[ordinal];
    const float limit = bitset_has(&self->near, ordinal) ? shared->leave_square : shared->enter_square;
    const float square = square_between(spot->position, self->centre);
    if (!spot->bucket || square <= limit) return true;
    const float to_ball = float_max(sqrtf(square) - spot->radius, 0);
    if (to_ball * to_ball > limit) return false;
    if (spot->radius <= SURVEY_FRACTION * shared->def->interest_radius) return true;
    const float metres =
        bounds_distance(&shared->entries.items[ordinal].bounds,
                        &shared->capture_log->tracks.items[ordinal].subject->state->motion, self->centre);
    return metres * metres <= limit;
}

bool visibility_owns_any(const visibility *self, const entity *top) {
    for (const entity *part = top; part; part = entity_next_in_tree(top, part))
        if (visibility_owns(self, part)) return true;
    return false;
}

bool visibility_owns_a_part(const visibility *self, const entity *whole) {
    FOR_EACH_PART (part, whole)
        if (entity_leader(part) == part && visibility_owns_any(self, part)) return true;
    return entity_first_part(whole) && visibility_owns_any(self, whole);
}

/* Whether its room and the game's rule let the client see an entity that is `in_question`: near, or with a visible
 * parent. The rule is asked once, and its answer stands while the entity stays in question. A part goes by
 * the answer for its whole. */
static bool is_allowed(visibility *self, const entity *subject, uint32_t room, bool in_question) {
    const interest_index *shared = self->interest_index;
    const uint32_t ordinal = ref_ordinal(subject->ref);
    in_question = in_question && (room == 0 || room == self->room);
    if (!shared->def->can_see || subject->is_with_whole || !interest_index_tracks(shared, subject)) return in_question;
    if (in_question && !bitset_has(&self->asked, ordinal)) {
        const bool allowed = shared->def->can_see(shared->world, self->client, subject->handle, shared->def->user);
        bitset_put(&self->allowed, ordinal, allowed);
    }
    bitset_put(&self->asked, ordinal, in_question);
    return in_question && bitset_has(&self->allowed, ordinal);
}

/* Whether a part is in its family by way of its whole, and not of a parent. */
static bool hangs_on_whole(const entity *part, const entity *head) {
    return part != head && entity_leader(part) == part;
}

/* A whole that hangs on its own part still answers for it, and so does all that lies between the two. */
static bool loop_allows(visibility *self, const entity *head) {
    const rtk_world *world = self->interest_index->world;
    const entity *at = entity_whole(world, head);
    for (int depth = 0; at != head && depth <= MAX_HIERARCHY_DEPTH; depth++) {
        if (!is_allowed(self, at, record_room(at->state), true)) return false;
        at = at->parent ? at->parent : entity_whole(world, at);
    }
    return true;
}

/* A child is seen only if its parent is, and a part when its whole is. But a client always sees what it owns, and so
 * that one's ancestors, without which it has no pose; their other children stay hidden. Returns whether it is
 * visible. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_HIERARCHY_DEPTH for each whole that hangs on another. */
static bool decide_tree(visibility *self, const entity *head, const entity *subject, uint32_t room, bool in_question) {
    const rtk_world *world = self->interest_index->world;
    const entity *whole = entity_whole(world, subject);
    const bool open = is_allowed(self, subject, room, in_question) || visibility_owns(self, subject) ||
                      visibility_owns_a_part(self, subject == head ? whole : subject);
    bool visible = open;
    for (const entity *child = subject->first_child; child; child = child->next_sibling) {
        const uint32_t own_room = entity_whole(world, child) == whole ? 0 : record_room(child->state);
        visible |= decide_tree(self, head, child, own_room, open);
    }
    FOR_EACH_PART (part, subject)
        if (hangs_on_whole(part, head)) visible |= decide_tree(self, head, part, 0, open);
    decide(self, subject, visible);
    return visible;
}

/* Measures a leader, and those of its family that hang on it. Returns whether any is near, or is the client's. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each whole that hangs on a part of another. */
static bool measure_family(visibility *self, const entity *head, const entity *leader) {
    const interest_index *shared = self->interest_index;
    if (!interest_index_tracks(shared, leader)) return false;
    const bool measured = interest_index_measures(shared) && self->has_centre;
    bool near = !measured || is_near(self, shared, ref_ordinal(leader->ref));
    bitset_put(&self->near, ref_ordinal(leader->ref), near && measured);
    if (!measured || (!leader->first_child && !entity_is_grouped(leader))) return near;
    /* A part with no place is near everyone, which says nothing of the rest. */
    near = near && (leader == head || !leader->blueprint.def.placeless);
    for (const entity *member = leader; member; member = entity_next_in_tree(leader, member)) {
        near |= visibility_owns(self, member);
        FOR_EACH_PART (part, member)
            if (hangs_on_whole(part, head)) near |= measure_family(self, head, part);
    }
    return near;
}

/* Decides for the ordinal's whole family. */
static void decide_family(visibility *self, const interest_index *shared, uint32_t ordinal) {
    if (!shared->capture_log->tracks.items[ordinal].subject) return;
    const entity *head = entity_family_head(shared->world, shared->capture_log->tracks.items[ordinal].subject);
    if (!interest_index_tracks(shared, head)) return;
    (void)decide_tree(self, head, head, entity_room(head), measure_family(self, head, head) && loop_allows(self, head));
}

/* Forgets what was known of an ordinal whose entity has gone, or been replaced, since the last update. */
static void note_ending(visibility *self, const interest_index *shared, uint32_t ordinal) {
    const track *known = &shared->capture_log->tracks.items[ordinal];
    if (known->subject && known->since <= self->updated) return;
    set_visible(self, ordinal, false);
    bitset_put(&self->near, ordinal, false);
    bitset_put(&self->asked, ordinal, false);
    bitset_put(&self->ended, ordinal, true);
    note_flip(self, ordinal);
    if (shared->entries.items[ordinal].since <= self->updated) return;
    /* The ordinal has a new holder, so the refs of the last one now read as gone. */
    bitset_put(&self->disclosed, ordinal, false);
    note_redisclosure(self, ordinal);
}

static void review(visibility *self, const interest_index *shared, const uint32_t *ordinals, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) note_ending(self, shared, ordinals ? ordinals[i] : i);
    for (uint32_t i = 0; i < count; i++) decide_family(self, shared, ordinals ? ordinals[i] : i);
}

static void ask_again(visibility *self, const interest_index *shared) {
    self->must_ask_again = false;
    for (uint32_t word = 0; word < self->to_ask_again.count; word++) {
        uint64_t bits = self->to_ask_again.items[word];
        self->to_ask_again.items[word] = 0;
        while (bits) decide_family(self, shared, bits_pop(&bits, word));
    }
}

/* Nearly all are plainly still within the distance, and a tight loop sifts those out first. */
static void find_leaving(visibility *self, const interest_index *shared, bool all) {
    const interest_grid *grid = &shared->interest_grid;
    const rtk_vec3 centre = self->centre;
    bitset_walk walk;
    bitset_walk_begin(&walk, &self->near, all ? NULL : &grid->moved, 0, WIRE_ORDINAL_END);
    while (bitset_walk_next(&walk)) {
        uint32_t doubtful[COUNT_OF(walk.ordinals)], count = 0;
        for (uint32_t i = 0; i < walk.count; i++) {
            const float square = square_between(grid->places.items[walk.ordinals[i]].position, centre);
            if (!(square <= shared->leave_square)) doubtful[count++] = walk.ordinals[i];
        }
        for (uint32_t i = 0; i < count; i++)
            if (!is_near(self, shared, doubtful[i])) decide_family(self, shared, doubtful[i]);
    }
}

/* The buckets' lists are walked side by side, so that their loads overlap. */
static void find_entering(visibility *self, const interest_index *shared, unsigned level, bool all) {
    const interest_grid *grid = &shared->interest_grid;
    uint32_t links[INTEREST_GRID_NEIGHBOURS];
    for (uint32_t open = interest_grid_around(grid, level, self->centre, !all, links); open > 0;) {
        const uint32_t count = open;
        open = 0;
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t ordinal = links[i] - 1;
            const place *spot = &grid->places.items[ordinal];
            const float reach = shared->def->interest_radius + spot->radius;
            const unsigned within = square_between(spot->position, self->centre) <= reach * reach;
            if (within & ~(self->near.items[ordinal / 64] >> ordinal % 64) & 1 && is_near(self, shared, ordinal))
                decide_family(self, shared, ordinal);
            links[open] = all ? spot->next : spot->next_mover;
            open += links[open] != 0;
        }
    }
}

/* Decides anew for what has crossed the distance: among the movers, or among all when the focus itself has moved. */
static void measure(visibility *self, const interest_index *shared, bool all) {
    find_leaving(self, shared, all);
    for (uint32_t levels = shared->interest_grid.levels; levels; levels &= levels - 1)
        find_entering(self, shared, (unsigned)__builtin_ctz(levels), all);
}

static void find_centre(visibility *self, const interest_index *shared) {
    const entity *focus = self->focus ? world_entity(shared->world, self->focus) : NULL;
    if (!focus) focus = world_avatar(shared->world, self->client);
    const bool has_centre = focus && !focus->blueprint.def.placeless;
    if (has_centre != self->has_centre && interest_index_measures(shared)) self->review_all = true;
    self->has_centre = has_centre;
    if (has_centre)
        self->centre = focus->parent ? world_transform(shared->world, focus).position : focus->state->motion.position;
}

static bool survey_is_due(const visibility *self, const interest_index *shared) {
    const float square = square_between(self->centre, self->surveyed_from);
    return square > shared->enter_square * (SURVEY_FRACTION * SURVEY_FRACTION) ||
           (square > 0 && shared->capture_log->current >= self->surveyed + SURVEY_SNAPSHOTS);
}

bool visibility_update(visibility *self) {
    const interest_index *shared = self->interest_index;
    const snapshot_number current = shared->capture_log->current;
    if (self->updated == current) return true;
    const uint32_t words = capture_log_words(shared->capture_log);
    for (unsigned i = 0; self->visible.count < words && i < VISIBILITY_BITSETS; i++)
        if (!bitset_grow(&shared->world->allocator, bitset_of(self, i), words)) return false;
    find_centre(self, shared);

    const bool everything = self->review_all || self->updated + 1 != current;
    self->review_all = false;
    if (everything)
        review(self, shared, NULL, shared->capture_log->tracks.count);
    else
        review(self, shared, shared->events.items, shared->events.count);
    if (self->must_ask_again) ask_again(self, shared);
    if (interest_index_measures(shared) && self->has_centre) {
        const bool survey = everything || survey_is_due(self, shared);
        if (!everything) measure(self, shared, survey);
        if (survey) self->surveyed = current, self->surveyed_from = self->centre;
    }
    self->updated = current;
    return true;
}

void visibility_forget(visibility *self, const entity *subject) {
    if (!subject) {
        for (uint32_t word = 0; word < self->asked.count; word++) self->asked.items[word] = 0;
        self->review_all = true;
        return;
    }
    const entity *leader = entity_leader(entity_whole(self->interest_index->world, subject));
    for (const entity *member = leader; member; member = entity_next_in_tree(leader, member)) {
        if (!member->networked || !bitset_has(&self->asked, ref_ordinal(member->ref))) continue;
        bitset_put(&self->asked, ref_ordinal(member->ref), false);
        bitset_put(&self->to_ask_again, ref_ordinal(member->ref), true);
        self->must_ask_again = true;
    }
}
