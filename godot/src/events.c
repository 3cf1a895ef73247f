/* Turns a peer's events into the match's signals, and sends its RPCs. */
#include "events.h"

#include "arguments.h"
#include "nodes.h"
#include "roster.h"

variant events_send_rpc(node *self, const variant *in) {
    if (!world_for(self, "send_rpc")) return of_bool(false);
    if (to_int(in[2]) < -1 || to_int(in[2]) >= UINT32_MAX) {
        complain(self, "send_rpc goes to a player's id, TO_SERVER or TO_ALL");
        return of_bool(false);
    }
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = to_text(in[0]);
    const char *fault = arguments_write(self->session, in[1], &def);
    if (fault) {
        complain(self, format("the RPC \"%s\" isn't sent: %s", def.name, fault));
        return of_bool(false);
    }
    def.to = (rtk_client_id)to_int(in[2]);
    def.unreliable = !to_bool(in[3]);
    const rtk_result result = rtk_send_rpc(self->session->peer, &def);
    if (result != RTK_OK) complain(self, rtk_last_error(world_of(self))->message);
    return of_bool(result == RTK_OK);
}

static void emit_rpc(session *game, const rtk_event *event) {
    const variant arguments = arguments_read(game, event);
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

static void emit_violation(session *game, const rtk_event *event) {
    const rtk_rollback *found = event->rollback;
    const rtk_entity parent = rtk_parent(game->world, event->entity);
    const node *subject = roster_find(game, parent ? parent : event->entity);
    const char *text = format(
        "%s: %s was %s after tick %llu, but %s when that tick ran again. A tick of this or another node depends on "
        "something that doesn't roll back; mark each variable that ticks change as \"replicated\", and use "
        "random_float or random_int in place of randf or randi, and get_tick in place of a clock",
        path_of(subject ? subject : game->match), found->field, found->predicted, (unsigned long long)event->tick,
        found->server);
    print_error(text);
    EMIT(of_node(game->match), "rollback_check_failed", of_text(text));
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
    case RTK_EVENT_VIOLATION: emit_violation(game, event); break;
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
         "`replayed_ticks` and `correction`. A server or host emits it too, for each rollback that a client reports."},
    {"rollback_check_failed", .arguments = {{"explanation", "String"}},
     .help = "With [member check_rollback]: a tick gave another result when it was run again."},
    {0},
};
