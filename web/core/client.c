/* The peer of a browser's client: its transport, events, RPCs and statistics. An instance of the module has one. */
#include <string.h>

#include "host.h"
#include "retick/jolt.h"

static uint32_t receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    (void)user, (void)now;
    static uint8_t data[RTK_MAX_DATAGRAM];
    if (capacity == 0) return 0;
    *datagrams = (rtk_datagram){.data = data};
    datagrams->size = host_receive(data, sizeof data, &datagrams->age_seconds);
    return datagrams->size > 0;
}

static void send(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    (void)user, (void)now;
    for (uint32_t i = 0; i < count; i++) host_send(datagrams[i].data, datagrams[i].size);
}

/* The page has already opened a channel to the server, so there is one address. */
static rtk_result resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                          rtk_error *error) {
    (void)user, (void)host, (void)port, (void)error;
    *addresses = (rtk_address){0};
    *count = 1;
    return RTK_OK;
}

static void write_log(void *user, rtk_log_level level, const char *line) {
    (void)user;
    host_log(level, line);
}

static void step(rtk_world *world, float dt, void *user) {
    (void)world, (void)user;
    host_step(dt);
}

static void after_physics(rtk_world *world, float dt, void *user) {
    (void)world, (void)user;
    host_after_physics(dt);
}

/* The backend lasts as long as the instance. */
static rtk_result add_physics(rtk_peer_def *def, rtk_error *error) {
#ifdef WEB_PHYSICS
    return rtk_jolt_create(NULL, &def->physics, error);
#else
    (void)def, (void)error;
    return RTK_OK;
#endif
}

/* Null, with the reason noted, when it fails. */
WEB_EXPORT(rtk_peer *, web_create_peer, const char *game_id, bool has_step, float timeout_seconds) {
    static rtk_transport transport = {.size = sizeof transport, .receive = receive, .send = send, .resolve = resolve};
    static const rtk_logger logger = {.write = write_log};
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_CLIENT;
    def.adopts = true;
    def.predicts = has_step;
    def.step = has_step ? step : NULL;
    def.after_physics = has_step ? after_physics : NULL;
    def.transport = &transport;
    def.logger = &logger;
    if (game_id) def.game_id = game_id;
    if (timeout_seconds != 0) def.timeout_seconds = timeout_seconds;
    rtk_peer *peer = NULL;
    rtk_error error;
    if (add_physics(&def, &error) != RTK_OK || rtk_peer_create(&def, &peer, &error) != RTK_OK)
        note_text("reason", error.message);
    return peer;
}

WEB_EXPORT(const char *, web_last_error, const rtk_world *world) { return rtk_last_error(world)->message; }

static void note_effect(const rtk_event *event, const char *phase) {
    note_text("type", "effect");
    note_text("phase", phase);
    note_text("name", event->text);
    note_entity("id", event->effect);
    note_entity("source", event->entity);
    note_vec3("position", event->position);
    note_float("strength", event->strength);
}

static void note_rpc(const rtk_event *event) {
    note_text("type", "rpc");
    note_text("name", event->text);
    note_number("from", event->client);
    note_bytes("data", event->data, event->data_size);
    note_entities("entities", event->entities, event->entity_count);
}

static void note_reason(const rtk_event *event, const char *type) {
    note_text("type", type);
    note_text("reason", event->text);
}

/* Notes no type for an event that means nothing to a page. */
WEB_EXPORT(bool, web_poll_event, rtk_peer *peer) {
    rtk_event event;
    if (!rtk_poll_event(peer, &event)) return false;
    note_number("tick", (double)event.tick);
    switch (event.type) {
    case RTK_EVENT_CONNECTED: note_text("type", "connected"); break;
    case RTK_EVENT_INTERRUPTED: note_text("type", "interrupted"); break;
    case RTK_EVENT_REJOINED: note_text("type", "rejoined"); break;
    case RTK_EVENT_SCENE_LOADED: note_text("type", "sceneLoaded"); break;
    case RTK_EVENT_DISCONNECTED: note_reason(&event, "disconnected"); break;
    case RTK_EVENT_RESYNC: note_reason(&event, "resync"); break;
    case RTK_EVENT_ROLLBACK: note_reason(&event, "rollback"); break;
    case RTK_EVENT_RPC: note_rpc(&event); break;
    case RTK_EVENT_EFFECT_START: note_effect(&event, "start"); break;
    case RTK_EVENT_EFFECT_CONFIRM: note_effect(&event, "confirm"); break;
    case RTK_EVENT_EFFECT_CANCEL: note_effect(&event, "cancel"); break;
    default: break;
    }
    return true;
}

WEB_EXPORT(rtk_result, web_send_rpc, rtk_peer *peer, const char *name, const void *data, uint32_t data_size,
           const rtk_entity *entities, uint32_t entity_count, bool to_all, bool reliable, uint32_t stream) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = name;
    def.data = data;
    def.data_size = data_size;
    def.entities = entities;
    def.entity_count = entity_count;
    def.to = to_all ? RTK_TO_ALL : RTK_TO_SERVER;
    def.unreliable = !reliable;
    def.stream = stream;
    return rtk_send_rpc(peer, &def);
}

WEB_EXPORT(void, web_note_stats, const rtk_peer *peer) {
    rtk_client_stats stats;
    if (!rtk_get_client_stats(peer, 0, &stats, sizeof stats)) memset(&stats, 0, sizeof stats);
    note_float("rttMs", stats.recent_rtt_ms);
    note_float("jitterMs", stats.recent_jitter_ms);
    note_float("lossPct", stats.recent_loss_pct);
    note_float("downKbps", stats.recent_down_kbps);
    note_float("upKbps", stats.recent_up_kbps);
    note_float("interpolationMs", stats.interpolation_ms);
    note_float("joinProgress", stats.join_progress);
    note_number("backlogBytes", (double)stats.backlog_bytes);
    note_float("backlogMs", stats.backlog_ms);
    note_number("predicted", stats.predicted);
    note_number("snapshots", (double)stats.snapshots);
    note_number("lateInputs", (double)stats.late_inputs);
    note_number("rollbacks", (double)stats.rollbacks);
    note_number("resyncs", (double)stats.resyncs);
    note_number("starvedFrames", (double)stats.starved_frames);
    note_float("silentMs", stats.silent_ms);
    note_bool("away", stats.away);
    note_float("rejoinSecondsLeft", stats.rejoin_seconds_left);
    note_number("rejoins", (double)stats.rejoins);
}
