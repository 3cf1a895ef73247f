/* Reads what a client draws. */
#include "sim/screen.h"

#include "base/vector.h"
#include "physics/masks.h"
#include "retick/draw.h"
#include "sim/flaw_cause.h"
#include "world/recipe.h"

static const float IN_PLACE_METRES = 0.02f, TOUCHING_METRES = 0.03f;

void screen_reset(screen *self) {
    array_free(self->allocator, &self->entities);
    array_free(self->allocator, &self->watched);
    ball_grid_free(&self->grid, self->allocator);
    *self = (screen){.allocator = self->allocator, .meshes = self->meshes, .out_of_memory = self->out_of_memory};
}

static void watch(screen *self, entity_ref ref) {
    if (!ref_is_shared(ref)) return;
    const uint32_t index = shared_index(ref);
    if (index < self->entities.count && self->entities.items[index].watched) return;
    if (!array_reserve(self->allocator, &self->entities, (size_t)index + 1) ||
        !array_push(self->allocator, &self->watched, ref)) {
        self->out_of_memory = true;
        return;
    }
    if (index >= self->entities.count) self->entities.count = index + 1;
    self->entities.items[index].watched = true;
}

static void watch_what_changed(screen *self, const rtk_world *world, const truth *server) {
    if (world->live_count != self->live_count) {
        FOR_EACH_ENTITY (subject, world->entities)
            if (entity_exists(subject) && subject->serial > self->serial) watch(self, subject->ref);
        self->live_count = world->live_count;
        self->serial = world->serial;
    }
    FOR_EACH_ENTITY (subject, world->rosters[ROSTER_AWAKE])
        if (entity_exists(subject) && !subject->state->asleep) watch(self, subject->ref);
    FOR_EACH_ENTITY (subject, server->world->rosters[ROSTER_RECENT])
        if (subject->history.newest && subject->history.newest->tick >= self->server_tick) watch(self, subject->ref);
    self->server_tick = server->world->tick;
}

static entity *shown_entity(const rtk_peer *client, entity_ref ref) {
    entity *subject = world_by_ref(client->world, ref);
    return subject && entity_exists(subject) && display_shows(&client->display, subject) ? subject : NULL;
}

/* Each peer moves its own copy of a scene's dynamic body that isn't networked, so there is no truth about it. */
static bool is_solid(entity *subject) {
    const entity *root = entity_root(subject);
    const rtk_body_type type = record_body_type(root->state);
    return subject->blueprint.def.shape.kind != RTK_SHAPE_NONE && !root->blueprint.def.sensor &&
           type != RTK_BODY_NONE && (root->networked || type != RTK_BODY_DYNAMIC);
}

static rtk_picture_group picture_group_of(const rtk_world *world, const entity *subject) {
    const rtk_client_id owner = record_owner(subject->state);
    if (!owner || !(record_core_bits(subject->state) & CORE_AVATAR)) return RTK_PICTURE_BODIES;
    return owner == world->local_client ? RTK_PICTURE_AVATAR : RTK_PICTURE_PLAYERS;
}

static void file_shape(screen *self, entity *subject, const rtk_transform *pose) {
    const float scale = vec3_largest(pose->scale);
    if (!is_solid(subject))
        ball_grid_remove(&self->grid, shared_index(subject->ref));
    else if (!ball_grid_put(&self->grid, self->allocator, shared_index(subject->ref), pose->position,
                            blueprint_radius(&subject->blueprint) * scale))
        self->out_of_memory = true;
}

static bool is_settled(const truth *server, const entity *subject, const sighting *seen, rtk_tick past_tick) {
    if (seen->moved || !seen->has_before || seen->group != RTK_PICTURE_BODIES) return false;
    if (!subject->networked || !truth_entity(server, seen->ref)) return true;
    return truth_last_move(server, seen->ref) < past_tick &&
           vec3_distance(truth_pose(server, seen->ref, server->world->tick).position, seen->pose.position) <
               IN_PLACE_METRES;
}

/* Returns whether to look again in the next frame. */
static bool look_at(screen *self, rtk_peer *client, const truth *server, entity_ref ref, drawn_frame *frame) {
    drawn_entity *drawn = &self->entities.items[shared_index(ref)];
    entity *subject = shown_entity(client, ref);
    if (!subject) {
        drawn->ref = 0;
        ball_grid_remove(&self->grid, shared_index(ref));
        /* One that the server has enabled is drawn a while later. */
        const entity *hidden = world_by_ref(client->world, ref), *real = truth_entity(server, ref);
        return hidden && real && hidden->networked && entity_exists(hidden) && !hidden->blueprint.def.placeless &&
               !(record_core_bits(real->state) & (CORE_DISABLED | CORE_INVISIBLE));
    }
    sighting seen = {.ref = ref,
                     .group = (uint8_t)picture_group_of(client->world, subject),
                     .cause = (uint8_t)flaw_cause_of(client, subject),
                     .has_before = drawn->ref == ref,
                     .pose = rtk_drawn_transform(client, subject->handle),
                     .before = drawn->pose};
    if (!vec3_is_finite(seen.pose.position) || !quat_is_usable(seen.pose.rotation)) return true;
    const bool stands = seen.has_before && vec3_equal(seen.pose.position, seen.before.position);
    seen.moved = seen.has_before && !(stands && quat_equal(seen.pose.rotation, seen.before.rotation));
    /* Too large an error isn't faded, so the frame that ends a wait can jump and leave no trace. */
    const bool is_late = seen.cause == RTK_FLAW_CAUSE_LATE_SNAPSHOTS;
    if (drawn->was_late && seen.cause == RTK_FLAW_CAUSE_INTERPOLATION) seen.cause = RTK_FLAW_CAUSE_LATE_SNAPSHOTS;
    drawn->was_late = is_late;
    drawn->ref = ref;
    drawn->pose = seen.pose;
    drawn->still_seconds = stands ? drawn->still_seconds + frame->seconds : 0;
    if (seen.moved) drawn->moved_frame = self->frames;
    file_shape(self, subject, &seen.pose);
    for (const entity *child = subject->first_child; child && seen.moved; child = child->next_sibling)
        watch(self, child->ref);
    if (is_settled(server, subject, &seen, frame->past_tick)) return false;
    if (!array_push(self->allocator, &frame->sightings, seen)) self->out_of_memory = true;
    return true;
}

static bool can_collide(const rtk_world *world, const entity *a, const entity *b) {
    return (record_body_type(a->state) == RTK_BODY_DYNAMIC && layers_stop(world, b, a)) ||
           (record_body_type(b->state) == RTK_BODY_DYNAMIC && layers_stop(world, a, b));
}

static placed_shape drawn_shape(const screen *self, const entity *subject, float margin) {
    return (placed_shape){&subject->blueprint.def.shape, self->entities.items[shared_index(subject->ref)].pose, margin};
}

/* Null for a ball that outlived its entity. */
static entity *entity_of_ball(screen *self, const rtk_world *world, uint32_t ball) {
    entity *found = world_by_ref(world, self->entities.items[ball].ref);
    if (found && entity_exists(found)) return found;
    self->entities.items[ball].ref = 0;
    ball_grid_remove(&self->grid, ball);
    return NULL;
}

static bool touches_anything(screen *self, const rtk_world *world, entity *subject) {
    const placed_shape own = drawn_shape(self, subject, TOUCHING_METRES);
    const ball_ids *near = ball_grid_overlaps(&self->grid, shared_index(subject->ref), -TOUCHING_METRES);
    for (uint32_t i = 0; i < near->count; i++) {
        entity *other = entity_of_ball(self, world, near->items[i]);
        if (!other || entity_root(other) == entity_root(subject)) continue;
        const placed_shape theirs = drawn_shape(self, other, 0);
        if (mesh_grids_depth(self->meshes, &own, &theirs, 0) > 0) return true;
    }
    return false;
}

static void find_overlaps(screen *self, const rtk_peer *client, entity *subject, drawn_frame *frame) {
    const uint32_t index = shared_index(subject->ref);
    const entity *body = entity_root(subject);
    const placed_shape own = drawn_shape(self, subject, 0);
    const ball_ids *near = ball_grid_overlaps(&self->grid, index, VISIBLE_METRES);
    for (uint32_t i = 0; i < near->count; i++) {
        /* A pair that both move is found once. */
        if (near->items[i] < index && self->entities.items[near->items[i]].moved_frame == self->frames) continue;
        entity *other = entity_of_ball(self, client->world, near->items[i]);
        const entity *other_body = other ? entity_root(other) : body;
        if (other_body == body || !can_collide(client->world, body, other_body)) continue;
        const placed_shape theirs = drawn_shape(self, other, 0);
        const float depth = mesh_grids_depth(self->meshes, &own, &theirs, VISIBLE_METRES);
        if (depth == 0 || !shown_entity(client, other->ref)) continue;
        /* What never moves is the same at any time, so it is never the cause. */
        const entity *second_cause = record_body_type(other_body->state) == RTK_BODY_STATIC ? body : other_body;
        const drawn_overlap found = {
            {subject->ref, other->ref},
            {body->ref, other_body->ref},
            {(uint8_t)flaw_cause_of(client, body), (uint8_t)flaw_cause_of(client, second_cause)},
            depth};
        if (!array_push(self->allocator, &frame->overlaps, found)) self->out_of_memory = true;
    }
}

/* Once every shape is in its place for the frame. */
static void look_around(screen *self, const rtk_peer *client, sighting *seen, drawn_frame *frame) {
    entity *subject = world_by_ref(client->world, seen->ref);
    drawn_entity *drawn = &self->entities.items[shared_index(seen->ref)];
    if (seen->moved || seen->group != RTK_PICTURE_BODIES) find_overlaps(self, client, subject, frame);
    if (drawn->still_seconds == 0 || !subject->networked) return;
    if (drawn->still_seconds == frame->seconds) drawn->in_air = !touches_anything(self, client->world, subject);
    if (drawn->in_air) seen->hanging_seconds = drawn->still_seconds;
}

void screen_look(screen *self, rtk_peer *client, const truth *server, drawn_frame *frame) {
    self->frames++;
    watch_what_changed(self, client->world, server);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->watched.count; i++) {
        const entity_ref ref = self->watched.items[i];
        if (look_at(self, client, server, ref, frame))
            self->watched.items[kept++] = ref;
        else
            self->entities.items[shared_index(ref)].watched = false;
    }
    self->watched.count = kept;
    for (uint32_t i = 0; i < frame->sightings.count; i++) {
        look_around(self, client, &frame->sightings.items[i], frame);
        const keyed entry = {frame->sightings.items[i].ref, i};
        if (!array_push(self->allocator, &frame->by_ref, entry)) self->out_of_memory = true;
    }
    sort_keyed(frame->by_ref.items, frame->by_ref.count);
}
