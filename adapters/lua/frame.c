/* A scripted peer's frame, and the callbacks that the peer makes during it. */
#include "api/api.h"
#include "script.h"

static void call_with_seconds(lua_State *lua, void *data) {
    lua_pushnumber(lua, *(const double *)data);
    lua_call(lua, 1, 0);
}

static void run_tick_hook(rtk_script *script, script_hook hook, script_task *task, float dt) {
    if (!script_has_hook(script, hook)) return;
    const bool watched = rtk_peer_settings(script->peer)->check_rollback && !rtk_is_replaying(script->world);
    double seconds = (double)dt;
    if (watched) script_watch_begin(script);
    actor_begin_hook(script, 0);
    script->in_step = true;
    script_call_hook(script, hook, task, &seconds);
    script->in_step = false;
    if (watched) script_watch_end(script, hook);
}

static void step(rtk_world *world, float dt, void *user) {
    rtk_script *script = user;
    script->order.id_epoch++;
    if (world == script->world) api_sounds_begin_tick(script);
    if (world == script->world) run_tick_hook(script, HOOK_FIXED_UPDATE, call_with_seconds, dt);
}

static void after_physics(rtk_world *world, float dt, void *user) {
    rtk_script *script = user;
    if (world != script->world) return;
    run_tick_hook(script, HOOK_JOINT_BROKEN, api_report_broken_joints, dt);
    run_tick_hook(script, HOOK_CONTACT, api_report_contacts, dt);
    run_tick_hook(script, HOOK_POST_PHYSICS, call_with_seconds, dt);
}

static void sample_input(rtk_peer *peer, void *user) {
    rtk_script *script = user;
    if (peer != script->peer || rtk_local_client(peer, 0) == 0 || !rtk_is_connected(peer)) return;
    if (!script_has_hook(script, HOOK_INPUT)) return;
    script->in_input = true;
    /* A hook that fails must not leave the player running. */
    if (!script_call_hook(script, HOOK_INPUT, api_sample_input, NULL))
        script_protect(script, SCRIPT_HOOKS[HOOK_INPUT], api_give_input, NULL);
    script->in_input = false;
    script->input_samples++;
}

typedef struct visibility_question {
    rtk_client_id client;
    rtk_entity entity;
    bool visible;
} visibility_question;

static void ask_visibility(lua_State *lua, void *data) {
    visibility_question *question = data;
    lua_pushinteger(lua, question->client);
    api_push_entity(lua, question->entity);
    lua_call(lua, 2, 1);
    question->visible = lua_isnil(lua, -1) || lua_toboolean(lua, -1);
}

/* A hook that fails hides the entity, since it may be guarding a secret. */
static bool can_see(rtk_world *world, rtk_client_id client, rtk_entity entity, void *user) {
    rtk_script *script = user;
    if (world != script->world || !script_has_hook(script, HOOK_CAN_SEE)) return true;
    visibility_question question = {client, entity, false};
    const char *outer = script->observer;
    script->observer = SCRIPT_HOOKS[HOOK_CAN_SEE];
    /* It may be asked inside the server's step, of which it must be no part: clients don't run it. */
    const bool in_step = script->in_step;
    script->in_step = false;
    script_call_hook(script, HOOK_CAN_SEE, ask_visibility, &question);
    script->in_step = in_step;
    script->observer = outer;
    return question.visible;
}

void rtk_script_bind(rtk_script *script, rtk_peer_def *def) {
    def->user = script;
    def->step = step;
    def->after_physics = after_physics;
    def->sample_input = sample_input;
    def->validate_state = api_validate_state;
    def->can_see = can_see;
}

static void update(rtk_script *script, double seconds, double game_seconds) {
    api_age_lifetimes(script, game_seconds);
    script_call_hook(script, HOOK_UPDATE, call_with_seconds, &seconds);
}

static bool is_dedicated(const rtk_peer *peer) { return rtk_peer_settings(peer)->role == RTK_SERVER; }

typedef struct frame {
    rtk_script *script;
    double now, seconds; /* The second is since the last frame. */
    bool has_ticked;
} frame;

static void after_receive(rtk_peer *peer, void *user) {
    (void)peer;
    frame *self = user;
    rtk_script *script = self->script;
    script->order.id_epoch++;
    self->seconds = script->has_run_frame && self->now > script->last_now ? self->now - script->last_now : 0;
    script->last_now = self->now;
    script->has_run_frame = true;
    script->input_samples = 0;
    script_deliver_events(script);
}

/* A dedicated server has no frames to show, so its `on_update` runs once a tick. */
static void after_tick(rtk_peer *peer, void *user) {
    rtk_script *script = ((frame *)user)->script;
    script->order.id_epoch++;
    ((frame *)user)->has_ticked = true;
    script->drawn_is_stale = is_dedicated(peer);
    script_deliver_events(script);
    const double seconds = (double)rtk_tick_seconds(script->world);
    if (is_dedicated(peer)) update(script, seconds, seconds);
}

static void draw(rtk_peer *peer, void *user) {
    const frame *self = user;
    /* With no ticks, a dedicated server's script could never end a pause by itself. */
    if (is_dedicated(peer) && rtk_is_paused(peer) && !self->has_ticked) update(self->script, self->seconds, 0);
    if (is_dedicated(peer)) return;
    /* A tap that is over before the next tick still counts. */
    if (self->script->input_samples == 0) sample_input(peer, self->script);
    rtk_draw(peer);
    update(self->script, self->seconds, rtk_is_paused(peer) ? 0 : self->seconds * (double)rtk_time_scale(peer));
}

rtk_result rtk_script_frame(rtk_script *script, double now) {
    if (!script->peer || script->call_depth > 0) return RTK_NOT_ALLOWED;
    const rtk_frame_hooks hooks = {sizeof hooks, after_receive, after_tick, draw, &(frame){script, now, 0, false}};
    return rtk_update_with(script->peer, now, &hooks);
}
