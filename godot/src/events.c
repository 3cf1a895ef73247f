/* Turns a peer's events into the match's signals, and sends its RPCs.
 *
 * An RPC's data is Godot's coding of two values: its arguments, and the places among them of the nodes, which travel as
 * its entities. */
#include "events.h"

#include "nodes.h"
#include "roster.h"

variant events_send_rpc(node *self, const variant *in) {
    if (!world_for(self, "send_rpc")) return of_bool(false);
    if (to_int(in[2]) < -1 || to_int(in[2]) >= UINT32_MAX) {
        complain(self, "send_rpc goes to a player's id, TO_SERVER or TO_ALL");
        return of_bool(false);
    }
    const variant values = new_array(), places = new_array(), both = new_array();
    const int64_t count = count_of(in[1]);
    rtk_entity *entities = temporary((size_t)count * sizeof *entities);
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    for (int64_t i = 0; i < count; i++) {
        const variant value = item(in[1], i);
        CALL(values, "append", type_of(value) == TYPE(OBJECT) ? NIL : value);
        if (!to_object(value)) continue;
        entities[def.entity_count] = to_entity(self->session, value);
        if (!entities[def.entity_count++]) {
            complain(self, format("argument %d of the RPC \"%s\" is an object outside this match; send its values",
                                  (int)i, to_text(in[0])));
            return of_bool(false);
        }
        CALL(places, "append", of_int(i));
    }
    CALL(both, "append", values);
    CALL(both, "append", places);
    size_t size = 0;
    def.name = to_text(in[0]);
    def.data = to_bytes(var_to_bytes(both), &size);
    def.data_size = (uint32_t)size;
    def.entities = entities;
    def.to = (rtk_client_id)to_int(in[2]);
    def.unreliable = !to_bool(in[3]);
    const rtk_result result = rtk_send_rpc(self->session->peer, &def);
    if (result != RTK_OK) complain(self, rtk_last_error(world_of(self))->message);
    return of_bool(result == RTK_OK);
}

/* Null unless the data is as send_rpc makes it. */
static variant read_arguments(session *game, const rtk_event *event) {
    const variant both = bytes_to_var(event->data, event->data_size);
    if (type_of(both) != TYPE(ARRAY) || count_of(both) != 2) return NIL;
    const variant places = item(both, 1);
    if (type_of(item(both, 0)) != TYPE(ARRAY) || type_of(places) != TYPE(ARRAY)) return NIL;
    if (count_of(places) != event->entity_count) return NIL;
    const variant values = new_array();
    CALL(values, "append_array", item(both, 0));
    const int64_t count = count_of(values);
    for (uint32_t i = 0; i < event->entity_count; i++) {
        const variant place = item(places, i);
        if (type_of(place) != TYPE(INT) || to_int(place) < 0 || to_int(place) >= count) return NIL;
        set_keyed(values, place, of_entity(game, event->entities[i]));
    }
    return values;
}

static void emit_rpc(session *game, const rtk_event *event) {
    const variant arguments = read_arguments(game, event);
    const bool is_server = rtk_is_authority(game->world);
    if (type_of(arguments) == TYPE(NIL)) {
        if (is_server) rtk_kick(game->peer, event->client, "it sent an RPC that send_rpc didn't make");
        return;
    }
    if (is_server && event->for_all && game->match->match.relay_rpcs)
        succeeded(game->match, rtk_relay_rpc(game->peer, event));
    EMIT(of_node(game->match), "rpc_received", of_name(event->text), of_int(event->client), arguments);
}

static variant explain(session *game, const rtk_event *event) {
    const rtk_rollback *rollback = event->rollback;
    const variant details = new_dictionary();
    set(details, "player", of_int(event->client));
    set(details, "cause", of_text(rtk_cause_name(rollback->cause)));
    set(details, "node", of_entity(game, rollback->entity));
    set(details, "field", of_text(rollback->field));
    set(details, "predicted", of_text(rollback->predicted));
    set(details, "server", of_text(rollback->server));
    set(details, "tick", of_int((int64_t)rollback->tick));
    set(details, "replayed_ticks", of_int(rollback->replayed_ticks));
    set(details, "correction", of_float((double)rollback->correction));
    return details;
}

static void emit(session *game, const rtk_event *event) {
    const variant match = of_node(game->match), subject = of_entity(game, event->entity);
    const variant player = of_int(event->client), text = of_text(event->text), id = of_int((int64_t)event->effect);
    switch (event->type) {
    case RTK_EVENT_CONNECTED: CALL(match, "emit_signal", of_name("connected")); break;
    case RTK_EVENT_DISCONNECTED: EMIT(match, "disconnected", text); break;
    case RTK_EVENT_INTERRUPTED: CALL(match, "emit_signal", of_name("interrupted")); break;
    case RTK_EVENT_REJOINED: CALL(match, "emit_signal", of_name("rejoined")); break;
    case RTK_EVENT_PLAYER_JOINED: EMIT(match, "player_joined", player, subject); break;
    case RTK_EVENT_PLAYER_LEFT: EMIT(match, "player_left", player, text); break;
    case RTK_EVENT_PLAYER_AWAY: EMIT(match, "player_away", player); break;
    case RTK_EVENT_PLAYER_REJOINED: EMIT(match, "player_rejoined", player); break;
    case RTK_EVENT_RPC: emit_rpc(game, event); break;
    case RTK_EVENT_EFFECT_START:
        EMIT(match, "effect_started", of_name(event->text), subject, of_vec3(event->position),
             of_float((double)event->strength), id);
        break;
    case RTK_EVENT_EFFECT_CONFIRM: EMIT(match, "effect_confirmed", of_name(event->text), id); break;
    case RTK_EVENT_EFFECT_CANCEL: EMIT(match, "effect_cancelled", of_name(event->text), id); break;
    case RTK_EVENT_ROLLBACK: EMIT(match, "rolled_back", text, explain(game, event)); break;
    case RTK_EVENT_VIOLATION: EMIT(match, "rollback_check_failed", text); break;
    default: break;
    }
}

bool events_emit(session *game) {
    bool has_any = false;
    nodes_admit(game);
    for (rtk_event event; game->match && rtk_poll_event(game->peer, &event); has_any = true) {
        const size_t mark = temporaries_mark();
        emit(game, &event);
        temporaries_release(mark);
    }
    return has_any;
}

#define PLAYER                                                                                                         \
    { "player", "int" }
#define EFFECT                                                                                                         \
    { "effect", "StringName" }
#define ID                                                                                                             \
    { "id", "int" }

const method MATCH_SIGNALS[] = {
    {"started", .help = "It runs from now on, so a server can spawn. A client has yet to connect."},
    {"connected", .help = "On a client: its first snapshot is in."},
    {"disconnected", .arguments = {{"reason", "String"}},
     .help = "On a client, also when joining failed. The last picture stays until [method stop] or [method join]."},
    {"interrupted", .help = "On a client: the server has been silent for 2 s, and the client is trying to rejoin."},
    {"rejoined", .help = "On a client: it is back, with all that it had."},
    {"player_joined", .arguments = {PLAYER, {"avatar", "RetickBody3D"}},
     .help = "On a server or host. The avatar is an instance of [member player_scene], or null without one."},
    {"player_left", .arguments = {PLAYER, {"reason", "String"}}, .help = "On a server or host."},
    {"player_away", .arguments = {PLAYER}, .help = "On a server or host: it is silent, and its place is kept."},
    {"player_rejoined", .arguments = {PLAYER}, .help = "On a server or host: it is back."},
    {"rpc_received", .arguments = {{"rpc", "StringName"}, {"sender", "int"}, {"arguments", "Array"}},
     .help = "The sender is the true one, and 0 for the server. A client chooses its arguments, so check them."},
    {"effect_started", .arguments = {EFFECT, {"source", "Node3D"}, {"at", "Vector3"}, {"strength", "float"}, ID},
     .help = "Once for each `emit_effect`, however often its tick is replayed. One of the next two follows."},
    {"effect_confirmed", .arguments = {EFFECT, ID}, .help = "The server raised the effect too."},
    {"effect_cancelled", .arguments = {EFFECT, ID},
     .help = "The effect was predicted, and the server didn't raise it."},
    {"rolled_back", .arguments = {{"explanation", "String"}, {"details", "Dictionary"}},
     .help =
         "A prediction was wrong. The details are `player`, `cause`, `node`, `field`, `predicted`, `server`, `tick`, "
         "`replayed_ticks` and `correction`. A server hears of its clients' too."},
    {"rollback_check_failed", .arguments = {{"explanation", "String"}},
     .help = "With [member check_rollback]: a tick gave another result when it was run again."},
    {0},
};
