/* The step's actor, and the random streams. */
#include "world/world.h"

#include "base/hash.h"
#include "retick/body.h"

/* The world's own stream counts from here after physics. */
static const uint32_t AFTER_PHYSICS_COUNT = 1U << 31;

entity *world_recent_entity(const rtk_world *self, rtk_entity handle) {
    entity *found = world_by_handle(self, handle);
    return found && (entity_exists(found) || found->died == self->tick) ? found : NULL;
}

void world_begin_after_physics(rtk_world *self) {
    self->acting = NULL;
    self->random_count = AFTER_PHYSICS_COUNT;
}

const entity *world_default_spawner(const rtk_world *self) {
    return self->acting && (self->acting->networked || self->acting->from_scene) ? self->acting : NULL;
}

static uint32_t stream_of(const entity *subject) { return subject->key.ordinal ? subject->stream : subject->ref; }

uint32_t world_stream_of_spawn(const rtk_world *self, const entity *spawner, const char *name, uint32_t ordinal) {
    return (uint32_t)hash_mix(hash_mix(hash_bytes(self->tick, name, strlen(name)), spawner ? stream_of(spawner) : 0),
                              ordinal);
}

void rtk_set_actor(rtk_world *world, rtk_entity actor) {
    if (world->in_tick) world->acting = world_recent_entity(world, actor);
}

/* The one that a client is likeliest to predict ranks highest. Ids don't count, since a predicted spawn's differ. */
static uint64_t rank_of(const entity *body) {
    if (!body) return 0;
    const uint64_t kind =
        (record_owner(body->state) ? 8U : 0U) | (body->networked ? 4U : 0U) | (unsigned)record_body_type(body->state);
    return kind << 32 | stream_of(body);
}

rtk_entity rtk_contact_actor(const rtk_world *world, const rtk_contact *contact) {
    const bool is_first =
        rank_of(world_recent_entity(world, contact->a)) >= rank_of(world_recent_entity(world, contact->b));
    return is_first ? contact->a : contact->b;
}

uint64_t rtk_random(rtk_world *world, rtk_entity stream) {
    entity *subject = stream ? world_recent_entity(world, stream) : world->acting;
    uint32_t *count = subject ? &subject->random_count : &world->random_count;
    if (subject && subject->random_run != world->run) {
        subject->random_run = world->run;
        subject->random_count = 0;
    }
    return hash_mix(hash_mix(hash_mix(world->seed, world->tick), subject ? stream_of(subject) : 0), (*count)++);
}
