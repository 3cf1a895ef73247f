/* Keeps two ticks of each entity for a game that has no peer, and tells motion from teleports. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"
#include "ease/ease.h"

enum { DEFAULT_ENTITIES = 4096, MOST_ENTITIES = 1 << 24 };

/* The reasons why an entity can't take the batch path. A held property is not eased until the next tick. */
enum { HELD_POSITION = 1, HELD_ROTATION = 2, HELD_SCALE = 4, OWN_EASING = 8 };

typedef struct rates {
    rtk_vec3 velocity, angular_velocity;
    bool known;
} rates;

/* Slots stay put, so that handles can name them. Rows are packed, so that a batch can run over them. */
typedef struct slot {
    uint32_t generation; /* Odd while in use. */
    uint32_t row;
    rtk_easing easing;
    rates before, after;
} slot;

struct rtk_easer {
    rtk_allocator allocator;
    rtk_easer_def def;
    rtk_easing for_all;
    float dt;
    bool in_tick;
    uint32_t count;
    slot *slots;
    /* By row. Past `count`, slot_of lists the free slots. */
    uint32_t *slot_of;
    rtk_transform *before, *after, *drawn;
    uint64_t *user_data;
    uint8_t *flags;
};

void rtk_easer_def_init(rtk_easer_def *def, size_t size) {
    const rtk_easer_def defaults = {.max_entities = DEFAULT_ENTITIES};
    sized_write(def, size, &defaults, sizeof defaults);
}

static bool allocate_rows(rtk_easer *self) {
    const uint32_t count = self->def.max_entities;
    self->slots = memory_new(&self->allocator, count, sizeof *self->slots);
    self->slot_of = memory_new(&self->allocator, count, sizeof *self->slot_of);
    self->before = memory_new(&self->allocator, count, sizeof *self->before);
    self->after = memory_new(&self->allocator, count, sizeof *self->after);
    self->drawn = memory_new(&self->allocator, count, sizeof *self->drawn);
    self->user_data = memory_new(&self->allocator, count, sizeof *self->user_data);
    self->flags = memory_new(&self->allocator, count, sizeof *self->flags);
    return self->slots && self->slot_of && self->before && self->after && self->drawn && self->user_data && self->flags;
}

rtk_result rtk_easer_create(const rtk_easer_def *def, rtk_easer **easer, rtk_error *error) {
    *easer = NULL;
    rtk_easer_def complete;
    rtk_easer_def_init(&complete, sizeof complete);
    if (!sized_read(&complete, def))
        return error_set(error, RTK_INVALID, "the easer's def has no size; fill it with rtk_easer_def_init first");
    if (complete.max_entities < 1 || complete.max_entities > MOST_ENTITIES)
        return error_set(error, RTK_INVALID, "max_entities is %" PRIu32 "; use 1 to %d", complete.max_entities,
                         MOST_ENTITIES);

    const rtk_allocator allocator = memory_allocator(complete.allocator);
    rtk_easer *self = memory_new(&allocator, 1, sizeof *self);
    if (!self) return error_no_memory(error, "the easer");
    *self = (rtk_easer){.allocator = allocator, .def = complete, .for_all = ease_resolve(NULL, NULL), .dt = 1};
    if (!allocate_rows(self)) {
        rtk_easer_destroy(self);
        return error_no_memory(error, "the easer's max_entities");
    }
    for (uint32_t i = 0; i < complete.max_entities; i++) self->slot_of[i] = i;
    *easer = self;
    return RTK_OK;
}

void rtk_easer_destroy(rtk_easer *easer) {
    if (!easer) return;
    const rtk_allocator allocator = easer->allocator;
    void *const blocks[] = {easer->slots, easer->slot_of,   easer->before, easer->after,
                            easer->drawn, easer->user_data, easer->flags,  easer};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) memory_free(&allocator, blocks[i]);
}

static slot *find(const rtk_easer *self, rtk_entity entity) {
    const uint32_t index = (uint32_t)entity, generation = (uint32_t)(entity >> 32);
    const bool is_live =
        generation % 2 == 1 && index < self->def.max_entities && self->slots[index].generation == generation;
    return is_live ? &self->slots[index] : NULL;
}

static rtk_result not_found(rtk_entity entity, rtk_error *error) {
    return error_set(error, RTK_NOT_FOUND, "entity %#" PRIx64 " was removed, or never added to this easer", entity);
}

static rtk_result read_transform(rtk_transform *to, const rtk_transform *from, uint64_t user_data, rtk_error *error) {
    const char *fault = NULL;
    if (!vec3_is_finite(from->position)) fault = "position is not finite";
    if (!vec3_is_finite(from->scale)) fault = "scale is not finite";
    if (!quat_is_usable(from->rotation)) fault = "rotation is zero or not finite; the identity is {0, 0, 0, 1}";
    if (fault) return error_set(error, RTK_INVALID, "entity with user data %" PRIu64 ": %s", user_data, fault);
    *to = *from;
    /* A unit rotation keeps its bits, or writing back what was read would count as a teleport. */
    if (fabsf(quat_dot(to->rotation, to->rotation) - 1) > 1e-6f) to->rotation = quat_normalize(to->rotation);
    return RTK_OK;
}

rtk_result rtk_easer_add(rtk_easer *easer, const rtk_transform *transform, uint64_t user_data, rtk_entity *entity,
                         rtk_error *error) {
    *entity = 0;
    const uint32_t row = easer->count;
    if (row == easer->def.max_entities)
        return error_set(error, RTK_LIMIT, "the easer is full, with %" PRIu32 " entities; raise max_entities", row);
    const rtk_result result = read_transform(&easer->after[row], transform, user_data, error);
    if (result != RTK_OK) return result;

    slot *added = &easer->slots[easer->slot_of[row]];
    *added = (slot){.generation = added->generation + 1, .row = row};
    easer->before[row] = easer->after[row];
    easer->user_data[row] = user_data;
    easer->flags[row] = 0;
    easer->count++;
    *entity = (uint64_t)added->generation << 32 | easer->slot_of[row];
    return RTK_OK;
}

rtk_result rtk_easer_remove(rtk_easer *easer, rtk_entity entity, rtk_error *error) {
    slot *removed = find(easer, entity);
    if (!removed) return not_found(entity, error);
    const uint32_t row = removed->row, last = --easer->count;
    removed->generation++;
    easer->before[row] = easer->before[last];
    easer->after[row] = easer->after[last];
    easer->user_data[row] = easer->user_data[last];
    easer->flags[row] = easer->flags[last];
    easer->slot_of[row] = easer->slot_of[last];
    easer->slots[easer->slot_of[row]].row = row;
    easer->slot_of[last] = (uint32_t)entity;
    return RTK_OK;
}

rtk_result rtk_easer_set_for_all(rtk_easer *easer, const rtk_easing *easing, rtk_error *error) {
    const rtk_result result = ease_read(&easer->for_all, easing, error);
    easer->for_all = ease_resolve(&easer->for_all, NULL);
    return result;
}

rtk_result rtk_easer_set_easing(rtk_easer *easer, rtk_entity entity, const rtk_easing *easing, rtk_error *error) {
    slot *found = find(easer, entity);
    if (!found) return not_found(entity, error);
    const rtk_result result = ease_read(&found->easing, easing, error);
    uint8_t *flags = &easer->flags[found->row];
    if (result == RTK_OK) *flags = (uint8_t)(easing ? *flags | OWN_EASING : *flags & ~OWN_EASING);
    return result;
}

static slot *slot_at(const rtk_easer *self, uint32_t row) { return &self->slots[self->slot_of[row]]; }

static bool needs_rates(const rtk_easing *easing) {
    return easing->position >= RTK_EASE_EXTRAPOLATE || easing->rotation >= RTK_EASE_EXTRAPOLATE;
}

static rates ask_source(const rtk_easer *self, uint32_t row) {
    rates answer = {0};
    const rtk_easing easing = ease_resolve(&self->for_all, &slot_at(self, row)->easing);
    answer.known =
        needs_rates(&easing) &&
        self->def.velocity_source(self->def.user, self->user_data[row], &answer.velocity, &answer.angular_velocity) &&
        vec3_is_finite(answer.velocity) && vec3_is_finite(answer.angular_velocity);
    return answer;
}

rtk_result rtk_easer_begin_tick(rtk_easer *easer, float dt, rtk_error *error) {
    if (easer->in_tick) return error_set(error, RTK_NOT_ALLOWED, "a tick is open; call rtk_easer_end_tick first");
    if (!isnormal(dt) || dt < 0)
        return error_set(error, RTK_INVALID, "dt is %g; use a tick's length in seconds, above 0", (double)dt);
    easer->in_tick = true;
    easer->dt = dt;
    memcpy(easer->before, easer->after, easer->count * sizeof *easer->before);
    for (uint32_t row = 0; row < easer->count; row++) easer->flags[row] &= OWN_EASING;
    for (uint32_t row = 0; easer->def.velocity_source && row < easer->count; row++)
        slot_at(easer, row)->before = ask_source(easer, row);
    return RTK_OK;
}

rtk_result rtk_easer_end_tick(rtk_easer *easer, rtk_error *error) {
    if (!easer->in_tick) return error_set(error, RTK_NOT_ALLOWED, "no tick is open; call rtk_easer_begin_tick first");
    easer->in_tick = false;
    for (uint32_t row = 0; easer->def.velocity_source && row < easer->count; row++)
        slot_at(easer, row)->after = ask_source(easer, row);
    return RTK_OK;
}

static rtk_result write_transform(rtk_easer *self, rtk_entity entity, const rtk_transform *transform, bool is_teleport,
                                  rtk_error *error) {
    const slot *found = find(self, entity);
    if (!found) return not_found(entity, error);
    rtk_transform *now = &self->after[found->row];
    const rtk_transform old = *now;
    const rtk_result result = read_transform(now, transform, self->user_data[found->row], error);
    if (result != RTK_OK || !is_teleport) return result;
    if (!vec3_equal(old.position, now->position)) self->flags[found->row] |= HELD_POSITION;
    if (!quat_equal(old.rotation, now->rotation)) self->flags[found->row] |= HELD_ROTATION;
    if (!vec3_equal(old.scale, now->scale)) self->flags[found->row] |= HELD_SCALE;
    return RTK_OK;
}

rtk_result rtk_easer_write(rtk_easer *easer, rtk_entity entity, const rtk_transform *transform, rtk_error *error) {
    return write_transform(easer, entity, transform, !easer->in_tick, error);
}

rtk_result rtk_easer_teleport(rtk_easer *easer, rtk_entity entity, const rtk_transform *transform, rtk_error *error) {
    return write_transform(easer, entity, transform, true, error);
}

const rtk_transform *rtk_easer_simulated(const rtk_easer *easer, rtk_entity entity) {
    const slot *found = find(easer, entity);
    return found ? &easer->after[found->row] : NULL;
}

static rtk_ease_sample sample_of(const rtk_easer *self, uint32_t row, const rtk_transform *at, const rates *given) {
    if (given->known) return (rtk_ease_sample){*at, given->velocity, given->angular_velocity};
    const rtk_transform *before = &self->before[row], *after = &self->after[row];
    return (rtk_ease_sample){*at, vec3_scale(vec3_sub(after->position, before->position), 1 / self->dt),
                             vec3_scale(quat_difference(after->rotation, before->rotation), 1 / self->dt)};
}

static rtk_transform ease_row(const rtk_easer *self, uint32_t row, float fraction) {
    const slot *entity = slot_at(self, row);
    rtk_easing easing = ease_resolve(&self->for_all, &entity->easing);
    if (self->flags[row] & HELD_POSITION) easing.position = RTK_EASE_OFF;
    if (self->flags[row] & HELD_ROTATION) easing.rotation = RTK_EASE_OFF;
    if (self->flags[row] & HELD_SCALE) easing.scale = RTK_EASE_OFF;
    rtk_ease_sample before = {.transform = self->before[row]}, after = {.transform = self->after[row]};
    if (needs_rates(&easing)) {
        before = sample_of(self, row, &self->before[row], &entity->before);
        after = sample_of(self, row, &self->after[row], &entity->after);
    }
    return rtk_ease(&easing, &before, &after, self->dt, fraction);
}

bool rtk_easer_drawn(const rtk_easer *easer, rtk_entity entity, float fraction, rtk_transform *drawn) {
    const slot *found = find(easer, entity);
    if (found) *drawn = ease_row(easer, found->row, fraction);
    return found != NULL;
}

size_t rtk_easer_draw_all(rtk_easer *easer, float fraction, const rtk_transform **drawn, const uint64_t **user_data) {
    const rtk_easing *all = &easer->for_all;
    const bool batched = all->position == RTK_EASE_INTERPOLATE && all->rotation == RTK_EASE_INTERPOLATE &&
                         all->scale == RTK_EASE_INTERPOLATE && !ease_has_function(all);
    if (batched) rtk_ease_batch(easer->before, easer->after, fraction, easer->drawn, easer->count);
    for (uint32_t row = 0; row < easer->count; row++)
        if (!batched || easer->flags[row]) easer->drawn[row] = ease_row(easer, row, fraction);
    *drawn = easer->drawn;
    if (user_data) *user_data = easer->user_data;
    return easer->count;
}
