/* What a peer's two sides share. */
#include "peer/peer.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>

rtk_world *rtk_peer_world(rtk_peer *peer) { return peer->world; }
const rtk_peer_def *rtk_peer_settings(const rtk_peer *peer) { return &peer->def; }

rtk_result rtk_effect(rtk_world *world, const char *name, rtk_entity source, rtk_vec3 position, float strength) {
    if (world_allows(world, MAY_WRITE, "rtk_effect") != RTK_OK) return RTK_NOT_ALLOWED;
    return effects_raise(&world_peer(world)->effects, name, source, position, strength);
}

rtk_result rtk_share_file(rtk_peer *peer, const char *name, const char *text, size_t size) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_share_file") != RTK_OK) return RTK_NOT_ALLOWED;
    return shared_files_add(&peer->files, &peer->allocator, name, text, size, &peer->world->error);
}

rtk_result rtk_set_input(rtk_peer *peer, uint32_t slot, const void *input) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_set_input") != RTK_OK) return RTK_NOT_ALLOWED;
    rtk_error *error = &peer->world->error;
    if (slot != 0) return error_set(error, RTK_NOT_FOUND, "there is no local player in slot %u; use 0", slot);
    if (peer->def.role == RTK_SERVER)
        return error_set(error, RTK_NOT_ALLOWED, "a dedicated server has no local player");
    return input_sampler_set(&peer->sampler, peer->world, input, error);
}

moment peer_moment(const rtk_peer *self, double position) {
    const double whole = floor(position + TICK_EPSILON);
    if (whole < 0 && -whole > (double)self->epoch) return (moment){0, 0};
    return (moment){self->epoch + (rtk_tick)(int64_t)whole, (float)fmax(position - whole, 0)};
}

void peer_announce(rtk_peer *self, const rtk_event *event) { (void)events_push(&self->events, event); }

void peer_explain(rtk_peer *self, rtk_client_id id, const rtk_rollback *rollback) {
    const uint32_t index = (uint32_t)rollback->entity - 1;
    const entity *subject = index < self->world->entities.count ? self->world->entities.items[index] : NULL;
    char text[640], whose[32] = "";
    const rtk_client_id owner = rtk_owner(self->world, rollback->entity);
    if (owner) (void)snprintf(whose, sizeof whose, "player %u's ", owner);
    (void)snprintf(text, sizeof text,
                   "tick %" PRIu64 ", %s: %s%s.%s was predicted as %s, but the server has %s; replayed %u ticks",
                   rollback->tick, rtk_cause_name(rollback->cause), whose,
                   subject ? entity_label(subject) : "an entity that is gone", rollback->field, rollback->predicted,
                   rollback->server, rollback->replayed_ticks);
    if (self->def.log_rollbacks) log_line(&self->logger, RTK_LOG_INFO, "client %u rolled back at %s", id, text);
    peer_announce(self, &(rtk_event){.type = RTK_EVENT_ROLLBACK,
                                     .client = id,
                                     .tick = rollback->tick,
                                     .entity = rollback->entity,
                                     .text = text,
                                     .rollback = rollback});
}

void peer_check_tick(rtk_peer *self) {
    rtk_rollback found;
    rtk_error error;
    if (check_replay(&self->ticker, 1, &self->check_scratch, &found, &error)) return;
    const uint64_t identity = hash_bytes(found.entity, found.field, strlen(found.field));
    if (identity == self->last_violation) return;
    self->last_violation = identity;
    log_line(&self->logger, RTK_LOG_ERROR, "%s", error.message);
    peer_announce(self, &(rtk_event){.type = RTK_EVENT_VIOLATION,
                                     .client = self->world->local_client,
                                     .tick = found.tick,
                                     .entity = found.entity,
                                     .text = error.message,
                                     .rollback = &found});
}

void peer_halt(rtk_peer *self) {
    self->ticker.halted = true;
    self->def.sample_input = NULL;
    self->def.check_rollback = false;
    self->world->hooks = (rtk_entity_hooks){0};
}
