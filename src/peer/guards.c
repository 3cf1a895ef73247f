/* The game's callbacks as a peer calls them. */
#include "peer/guards.h"

static bool is_silenced(const rtk_peer *peer) { return peer->is_doomed || (peer->world && peer->world->broken_by); }

/* A tick that is being mended goes on without the game, which might only throw again. */
static bool sits_out_tick(const rtk_peer *peer) { return is_silenced(peer) || peer->is_mending; }

static void run_step(rtk_world *world, callback_kind kind, rtk_step_function step, float dt, void *user) {
    if (!step || sits_out_tick(world_peer(world))) return;
    const call_stack outer = world_enter_callback(world, kind);
    step(world, dt, user);
    world_leave_callback(world, &outer);
}

void guarded_step(rtk_world *world, float dt, void *user) {
    run_step(world, CALLBACK_STEP, world_peer(world)->def.step, dt, user);
}

void guarded_after_physics(rtk_world *world, float dt, void *user) {
    run_step(world, CALLBACK_AFTER_PHYSICS, world_peer(world)->def.after_physics, dt, user);
}

bool guarded_can_see(rtk_world *world, rtk_client_id client, rtk_entity handle, void *user) {
    const rtk_peer *peer = world_peer(world);
    if (is_silenced(peer)) return false;
    const call_stack outer = world_enter_callback(world, CALLBACK_CAN_SEE);
    const bool allowed = peer->def.can_see(world, client, handle, user);
    world_leave_callback(world, &outer);
    return allowed;
}

bool guarded_validate_state(rtk_world *world, rtk_client_id owner, rtk_entity handle, const rtk_motion *sent,
                            void *user) {
    const rtk_peer *peer = world_peer(world);
    if (!peer->def.validate_state) return true;
    if (sits_out_tick(peer)) return false;
    const call_stack outer = world_enter_callback(world, CALLBACK_VALIDATE_STATE);
    const bool accepted = peer->def.validate_state(world, owner, handle, sent, user);
    world_leave_callback(world, &outer);
    return accepted;
}

bool guarded_authorize(rtk_peer *peer, rtk_admission *admission, rtk_error *refusal) {
    if (is_silenced(peer)) return false;
    const call_stack outer = world_enter_callback(peer->world, CALLBACK_AUTHORIZE);
    const bool admitted = peer->def.authorize(admission, refusal, peer->def.authorize_user);
    world_leave_callback(peer->world, &outer);
    return admitted;
}

void guarded_hook(rtk_peer *peer, callback_kind kind, void (*hook)(rtk_peer *peer, void *user), void *user) {
    if (!hook || is_silenced(peer)) return;
    const call_stack outer = world_enter_callback(peer->world, kind);
    hook(peer, user);
    world_leave_callback(peer->world, &outer);
}

static void run_entity_hook(rtk_world *world, callback_kind kind, void (*hook)(rtk_world *, rtk_entity, void *),
                            rtk_entity handle, void *user) {
    if (is_silenced(world_peer(world))) return;
    const call_stack outer = world_enter_callback(world, kind);
    hook(world, handle, user);
    world_leave_callback(world, &outer);
}

static void created(rtk_world *world, rtk_entity handle, void *user) {
    run_entity_hook(world, CALLBACK_CREATED, world_peer(world)->hooks.created, handle, user);
}

static void destroyed(rtk_world *world, rtk_entity handle, void *user) {
    run_entity_hook(world, CALLBACK_DESTROYED, world_peer(world)->hooks.destroyed, handle, user);
}

static void restore(rtk_world *world, rtk_entity handle, void *user) {
    run_entity_hook(world, CALLBACK_RESTORE, world_peer(world)->hooks.restore, handle, user);
}

static void save(rtk_world *world, void *user) {
    if (sits_out_tick(world_peer(world))) return;
    const call_stack outer = world_enter_callback(world, CALLBACK_SAVE);
    world_peer(world)->hooks.save(world, user);
    world_leave_callback(world, &outer);
}

rtk_entity_hooks guarded_entity_hooks(const rtk_peer *peer) {
    const rtk_entity_hooks *given = &peer->hooks;
    return (rtk_entity_hooks){.size = sizeof *given,
                              .created = given->created ? created : NULL,
                              .destroyed = given->destroyed ? destroyed : NULL,
                              .save = given->save ? save : NULL,
                              .restore = given->restore ? restore : NULL};
}

/* A line that the logger's own calls cause is dropped, or it would never end. */
static void write_line(void *user, rtk_log_level level, const char *line) {
    const rtk_peer *peer = user;
    rtk_world *world = peer->world;
    if (is_silenced(peer) || (world && world->calls.callback == CALLBACK_LOGGER)) return;
    const call_stack outer = world ? world_enter_callback(world, CALLBACK_LOGGER) : (call_stack){0};
    peer->given_logger.write(peer->given_logger.user, level, line);
    if (world) world_leave_callback(world, &outer);
}

rtk_logger guarded_logger(rtk_peer *peer) {
    return peer->given_logger.write ? (rtk_logger){write_line, peer} : (rtk_logger){0};
}
