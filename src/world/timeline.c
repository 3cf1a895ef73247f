/* One entity's records through time. */
#include "world/timeline.h"

#include "base/assert.h"
#include "base/vector.h"

static size_t version_size(const record *state) { return sizeof(version) + record_size(state); }

static void remove_version(timeline *self, pool *blocks, version *gone) {
    ASSERT(gone == (gone->older ? gone->older->newer : self->oldest));
    ASSERT(gone == (gone->newer ? gone->newer->older : self->newest));
    *(gone->older ? &gone->older->newer : &self->oldest) = gone->newer;
    *(gone->newer ? &gone->newer->older : &self->newest) = gone->older;
    pool_give(blocks, gone, version_size(version_record(gone)));
}

bool timeline_put(timeline *self, pool *blocks, rtk_tick tick, rtk_tick held_until, const record *state) {
    version *added = pool_take(blocks, version_size(state));
    if (!added) return false;
    version *older = (version *)timeline_version_at(self, tick);
    *added = (version){older, older ? older->newer : self->oldest, tick, held_until};
    memcpy(added + 1, state, record_size(state));
    *(older ? &older->newer : &self->oldest) = added;
    *(added->newer ? &added->newer->older : &self->newest) = added;
    if (older && older->tick == tick) remove_version(self, blocks, older);
    ASSERT((!added->older || added->older->tick < tick) && (!added->newer || added->newer->tick > tick));
    return true;
}

void timeline_roll(timeline *self, rtk_tick tick, const record *state) {
    version *moved = self->oldest;
    ASSERT(moved->newer && self->newest->tick < tick && version_record(moved)->word_count == state->word_count);
    self->oldest = moved->newer;
    self->oldest->older = NULL;
    *moved = (version){self->newest, NULL, tick, tick - 1};
    memcpy(moved + 1, state, record_size(state));
    self->newest->newer = moved;
    self->newest = moved;
}

void timeline_drop_after(timeline *self, pool *blocks, rtk_tick tick) {
    while (self->newest && self->newest->tick > tick) remove_version(self, blocks, self->newest);
}

void timeline_drop_before(timeline *self, pool *blocks, rtk_tick tick) {
    while (self->oldest && self->oldest->tick < tick && self->oldest->newer && self->oldest->newer->tick <= tick)
        remove_version(self, blocks, self->oldest);
}

void timeline_clear(timeline *self, pool *blocks) {
    while (self->newest) remove_version(self, blocks, self->newest);
}

rtk_tick version_span_start(const version *from) {
    const version *to = from->newer;
    return to->held_until > from->tick && to->held_until < to->tick ? to->held_until : from->tick;
}

float timeline_span(const timeline *self, rtk_tick tick, float fraction, const version **from, const version **to) {
    *from = *to = timeline_version_at(self, tick);
    if (!*from || !(*from)->newer) return 0;
    const rtk_tick start = version_span_start(*from);
    if (tick < start || record_teleports(version_record(*from)) != record_teleports(version_record((*from)->newer)))
        return 0;
    *to = (*from)->newer;
    return ((float)(tick - start) + fraction) / (float)((*to)->tick - start);
}

const record *timeline_sample(const timeline *self, rtk_tick tick, float fraction, float dt, rtk_motion *motion) {
    const version *from, *to;
    const float along = timeline_span(self, tick, fraction, &from, &to);
    if (!from) return NULL;
    const record *first = version_record(from), *second = version_record(to);
    *motion = first->motion;
    if (from == to || record_has(first, SLOT_PARENT) || record_has(second, SLOT_PARENT)) return first;

    const rtk_motion *a = &first->motion, *b = &second->motion;
    const bool turns = !quat_equal(a->rotation, b->rotation);
    motion->position = vec3_lerp(a->position, b->position, along);
    if (turns) motion->rotation = rtk_quat_slerp(a->rotation, b->rotation, along);
    if (first->detail == DETAIL_POSE || second->detail == DETAIL_POSE) {
        const float rate = 1 / (dt * (float)(to->tick - version_span_start(from)));
        motion->velocity = vec3_scale(vec3_sub(b->position, a->position), rate);
        motion->angular_velocity = turns ? vec3_scale(quat_difference(b->rotation, a->rotation), rate) : vec3_zero();
    } else {
        motion->velocity = vec3_lerp(a->velocity, b->velocity, along);
        motion->angular_velocity = vec3_lerp(a->angular_velocity, b->angular_velocity, along);
    }
    return first;
}
