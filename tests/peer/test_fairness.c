/* What a client makes the server do for others is charged to that client. */
#include "support/match.h"

typedef enum reaction { RELAYS, ECHOES, AMPLIFIES, SPAWNS, REPLACES, RAISES, WRITES, IGNORES } reaction;

/* Clients 1 and 2 are quiet. The greedy ones follow. */
typedef struct flood {
    const char *name;
    reaction reaction;
    uint32_t greedy_clients, rpcs_a_frame, bytes, max_kbps, streams;
    float quiet_down_kbps; /* Of client 1's path. */
    bool unreliable;
    uint32_t later_ticks;   /* The server saves the junk, and reacts to it in one tick of this many. */
    double longest_seconds; /* That the server's news, or a quiet client's word, may take. */
    double calm_seconds;    /* Before the flood. */
} flood;

typedef struct watch {
    flood kind;
    bool is_flooding, was_told_of_flooding[MATCH_NODES];
    uint32_t sent, news_heard, words_heard, junk_heard[MATCH_NODES];
    uint32_t saved;     /* Pieces of junk that the server has yet to react to. */
    uint32_t own_bytes; /* What the server broadcasts each tick, unasked. */
    rtk_component sign;
    double longest_seconds, longest_inbound_seconds;
} watch;

static uint8_t bulk[1 << 20];

static rtk_rpc_def rpc_of(const char *name, const void *data, uint32_t size) {
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    def.name = name;
    def.data = data;
    def.data_size = size;
    return def;
}

static void react_to_junk(node *server, const watch *seen) {
    if (seen->kind.reaction == RAISES) {
        for (int i = 0; i < 8; i++) assert_ok(rtk_effect(server->world, "a_shower_of_sparks", 0, vec3_zero(), 1));
    } else if (seen->kind.reaction == WRITES) {
        char text[256] = {0};
        for (size_t i = 0; i + 1 < sizeof text; i++) text[i] = (char)('a' + rtk_random(server->world, 0) % 26);
        const rtk_entity avatar = rtk_avatar(server->world, 1 + (rtk_client_id)(rtk_random(server->world, 0) % 3));
        if (avatar) assert_ok(rtk_set(server->world, avatar, seen->sign, text));
    } else if (seen->kind.reaction == SPAWNS || seen->kind.reaction == REPLACES) {
        if (seen->kind.reaction == REPLACES) (void)rtk_despawn(server->world, rtk_find(server->world, "Mark"));
        rtk_entity_def mark = crate_def("Mark", vec3(50, 50, 0));
        mark.body = RTK_BODY_NONE;
        mark.shape = (rtk_shape){0};
        node_spawn(server, &mark);
    } else {
        const rtk_rpc_def echo = rpc_of("junk", bulk, seen->kind.reaction == ECHOES ? seen->kind.bytes : 4000);
        assert_ok(rtk_send_rpc(server->peer, &echo));
    }
}

static void react(node *server, watch *seen, const rtk_event *event) {
    if (seen->kind.reaction == RELAYS || strcmp(event->text, "junk") != 0)
        assert_ok(rtk_relay_rpc(server->peer, event));
    else if (seen->kind.later_ticks)
        seen->saved++;
    else if (seen->kind.reaction != IGNORES)
        react_to_junk(server, seen);
}

static void react_later(node *self) {
    watch *seen = self->game->notes;
    if (self->number != 0) return;
    const rtk_rpc_def own = rpc_of("junk", bulk, seen->own_bytes);
    if (seen->own_bytes) assert_ok(rtk_send_rpc(self->peer, &own));
    for (; seen->saved && rtk_current_tick(self->world) % seen->kind.later_ticks == 0; seen->saved--)
        react_to_junk(self, seen);
}

static void hear(node *self, const rtk_event *event) {
    watch *seen = self->game->notes;
    if (event->type == RTK_EVENT_DISCONNECTED)
        seen->was_told_of_flooding[self->number] = strstr(event->text, "flooding");
    if (event->type != RTK_EVENT_RPC) return;
    const bool is_junk = strcmp(event->text, "junk") == 0;
    seen->junk_heard[self->number] += is_junk;
    if (self->number == 0) react(self, seen, event);
    if (self->number > 1 || is_junk) return;
    double sent_at;
    memcpy(&sent_at, event->data, sizeof sent_at);
    double *longest = self->number == 0 ? &seen->longest_inbound_seconds : &seen->longest_seconds;
    *longest = fmax(*longest, rtk_sim_now(self->game->sim) - sent_at);
    if (self->number == 1) ++*(event->client ? &seen->words_heard : &seen->news_heard);
}

static void send_junk(node *self) {
    watch *seen = self->game->notes;
    if (self->number < 3 || !seen->is_flooding || !rtk_is_connected(self->peer)) return;
    rtk_rpc_def def = rpc_of("junk", bulk, seen->kind.bytes);
    def.unreliable = seen->kind.unreliable;
    for (uint32_t i = 0; i < seen->kind.rpcs_a_frame && node_stats(self).backlog_bytes < (2 << 20); i++) {
        def.stream = seen->kind.streams ? seen->sent++ % seen->kind.streams : 0;
        assert_ok(rtk_send_rpc(self->peer, &def));
    }
}

static rtk_component add_sign(match *game) {
    rtk_field_def text;
    rtk_field_def_init(&text, sizeof text, "text", RTK_FIELD_STRING, 0);
    text.capacity = 256;
    rtk_component sign;
    assert_ok(rtk_schema_add_component(game->schema, "Sign", text.capacity, &sign, NULL));
    assert_ok(rtk_schema_add_field(game->schema, sign, &text, NULL));
    return sign;
}

static void begin(match *game, watch *seen) {
    game->notes = seen;
    game->no_physics = true;
    game->on_event = hear;
    game->after_frame = send_junk;
    if (!game->step) game->step = react_later;
    if (seen->kind.reaction == WRITES) seen->sign = add_sign(game);
    game->def.max_kbps = seen->kind.max_kbps;
    game->conditions.rtt_ms = 50;
    match_serve(game, RTK_SERVER);
    for (uint32_t i = 0; i < 2 + seen->kind.greedy_clients; i++) match_join(game);
    rtk_conditions narrow = game->conditions;
    narrow.down_kbps = seen->kind.quiet_down_kbps;
    narrow.queue_ms = 200;
    match_set_conditions(game, &game->nodes[1], &narrow);
    match_run(game, 1);
}

/* Twice a second, the server and client 2 each send the time. */
static void play(match *game, int seconds) {
    for (int slice = 0; slice < 2 * seconds; slice++) {
        const double now = rtk_sim_now(game->sim);
        const rtk_rpc_def def = rpc_of("time", &now, sizeof now);
        assert_ok(rtk_send_rpc(game->nodes[0].peer, &def));
        assert_ok(rtk_send_rpc(game->nodes[2].peer, &def));
        match_run(game, 0.5);
    }
}

static void only_the_greedy_suffer(void **state) {
    static const flood FLOODS[] = {
        {"relays", RELAYS, 1, 3, 4000, 512, .longest_seconds = 0.2},
        {"small relays", RELAYS, 1, 15, 500, 512, .longest_seconds = 0.2},
        {"huge relays", RELAYS, 1, 1, 1 << 20, 512, .longest_seconds = 0.2},
        {"unreliable relays", RELAYS, 1, 4, 1000, 512, .unreliable = true, .longest_seconds = 0.2},
        {"five at once, on every stream", RELAYS, 5, 1, 4000, 512, .streams = 16, .longest_seconds = 0.3},
        {"a narrow cap", RELAYS, 3, 1, 4000, 64, .longest_seconds = 0.7},
        /* The worst is in the first second, before the link has found the path's rate. */
        {"a narrow path", RELAYS, 1, 3, 4000, 512, .quiet_down_kbps = 128, .longest_seconds = 1.5},
        {"a narrow path, later", RELAYS, 1, 3, 4000, 512, .quiet_down_kbps = 128, .longest_seconds = 1.5,
         .calm_seconds = 0.2},
        {"echoes", ECHOES, 3, 1, 4000, 512, .streams = 16, .longest_seconds = 0.5},
        {"small requests for large broadcasts", AMPLIFIES, 1, 15, 0, 512, .longest_seconds = 0.5},
        {"spawns", SPAWNS, 1, 15, 0, 512, .longest_seconds = 0.3},
        {"a spawn for each despawn", REPLACES, 1, 15, 0, 512, .longest_seconds = 0.3},
        {"echoes from the next tick", ECHOES, 1, 3, 4000, 512, .later_ticks = 1, .longest_seconds = 2.5},
        {"three at once, from the next tick", ECHOES, 3, 1, 4000, 512, .later_ticks = 1, .longest_seconds = 2.5},
        {"large broadcasts from the next tick", AMPLIFIES, 1, 3, 0, 512, .later_ticks = 1, .longest_seconds = 2.5},
        {"echoes four times a second", ECHOES, 1, 1, 4000, 512, .later_ticks = 16, .longest_seconds = 2.5},
        {"effects from the next tick", RAISES, 1, 15, 0, 512, .later_ticks = 1, .longest_seconds = 2.5},
    };
    enum { SECONDS = 24 };
    for (size_t i = 0; i < sizeof FLOODS / sizeof *FLOODS; i++, match_teardown(state), match_setup(state)) {
        match *game = *state;
        watch seen = {.kind = FLOODS[i]};
        begin(game, &seen);
        match_run(game, seen.kind.calm_seconds);
        seen.is_flooding = true;
        play(game, SECONDS);
        match_run(game, 1);
        print_message("%s: at most %.2f s\n", seen.kind.name, seen.longest_seconds);
        assert_int_equal(seen.news_heard, 2 * SECONDS);
        assert_int_equal(seen.words_heard, 2 * SECONDS);
        assert_at_most(seen.longest_seconds, seen.kind.longest_seconds);
        if (seen.kind.later_ticks) assert_at_most(seen.longest_inbound_seconds, 0.07);
        assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT], seen.kind.greedy_clients);
        for (uint32_t greedy = 3; greedy < 3 + seen.kind.greedy_clients; greedy++)
            assert_true(seen.was_told_of_flooding[greedy]);
        assert_converges(game);
    }
}

/* Only a field's latest value is sent, so there is nothing to pile up. */
static void a_flood_of_changes_to_a_string_delays_nobody(void **state) {
    match *game = *state;
    watch seen = {.kind = {"strings", WRITES, 1, 15, 0, 512, .later_ticks = 1}};
    begin(game, &seen);
    seen.is_flooding = true;
    play(game, 24);
    print_message("strings: at most %.2f s\n", seen.longest_seconds);
    assert_int_equal(seen.news_heard, 48);
    assert_at_most(seen.longest_seconds, 0.2);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT], 0);
}

/* Client 2 is light. Client 3 sends a little in every frame, which the game ignores. */
static void a_game_that_floods_by_itself_gets_no_client_blamed(void **state) {
    match *game = *state;
    watch seen = {.kind = {"own", IGNORES, 1, 1, 20, 512}};
    begin(game, &seen);
    seen.is_flooding = true;
    seen.own_bytes = 1400;
    play(game, 45);
    rtk_client_stats stats;
    assert_true(rtk_get_client_stats(game->nodes[0].peer, 0, &stats, sizeof stats));
    assert_at_least(stats.backlog_ms, 5000);
    assert_at_most(seen.longest_inbound_seconds, 0.07);
    seen.own_bytes = 0;
    play(game, 45);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT], 0);
    assert_at_least(seen.junk_heard[0], 90 * 60 - 8);
}

static void one_narrow_path_slows_no_other_sender(void **state) {
    match *game = *state;
    watch seen = {.kind = {"narrow", ECHOES, 1, 1, 500, 512, .quiet_down_kbps = 96, .later_ticks = 1}};
    begin(game, &seen);
    seen.is_flooding = true;
    play(game, 10);
    assert_at_least(seen.longest_seconds, 3);
    assert_at_least(seen.junk_heard[2], 10 * 60 - 8);
}

static void one_large_broadcast_slows_no_sender(void **state) {
    match *game = *state;
    watch seen = {.kind = {"map", IGNORES, 1, 1, 500, 512}};
    begin(game, &seen);
    seen.is_flooding = true;
    const rtk_rpc_def map = rpc_of("junk", bulk, 900000);
    assert_ok(rtk_send_rpc(game->nodes[0].peer, &map));
    play(game, 5);
    assert_at_least(seen.junk_heard[0], 5 * 60 - 8);
}

static void a_burst_is_slowed_and_all_of_it_arrives(void **state) {
    match *game = *state;
    watch seen = {.kind = {.greedy_clients = 1, .max_kbps = 512}};
    begin(game, &seen);
    const rtk_rpc_def def = rpc_of("junk", bulk, 300000);
    for (int i = 0; i < 6; i++) assert_ok(rtk_send_rpc(game->nodes[3].peer, &def));
    play(game, 3);
    rtk_client_stats stats;
    assert_true(rtk_get_client_stats(game->nodes[0].peer, 2, &stats, sizeof stats));
    assert_near((double)stats.held_bytes, 5 * 300000, 1000);
    play(game, 33);
    assert_int_equal(seen.junk_heard[1], 6);
    assert_at_most(seen.longest_seconds, 0.2);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT], 0);
}

static void steady_relays_that_fit_go_on_when_a_receiver_falls_silent(void **state) {
    match *game = *state;
    watch seen = {.kind = {.greedy_clients = 1, .rpcs_a_frame = 1, .bytes = 600, .max_kbps = 512}};
    begin(game, &seen);
    seen.is_flooding = true;
    rtk_sim_stall(game->sim, 2, 100);
    match_run(game, 8);
    assert_at_least(seen.junk_heard[1], 8 * 60 - 8);

    /* With no other receiver left, the silent one is all of them. */
    rtk_sim_remove(game->sim, 1);
    match_run(game, 0.5);
    const uint32_t before = seen.junk_heard[0];
    match_run(game, 1);
    assert_at_least(seen.junk_heard[0] - before, 58);
}

static void a_player_who_is_away_outlasts_another_s_flood(void **state) {
    match *game = *state;
    game->def.max_backlog_bytes = 256 << 10;
    game->def.timeout_seconds = 3;
    watch seen = {.kind = {.greedy_clients = 1, .rpcs_a_frame = 1, .bytes = 500, .max_kbps = 512}};
    begin(game, &seen);
    seen.is_flooding = true;
    rtk_sim_stall(game->sim, 1, 15);
    play(game, 30);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_REJOINED], 1);
    assert_true(rtk_is_connected(game->nodes[1].peer));
    assert_int_equal(seen.news_heard, 60);
    assert_int_equal(seen.words_heard, 60);
}

static void a_player_who_falls_silent_with_a_flooded_backlog_is_kept(void **state) {
    match *game = *state;
    game->def.max_backlog_bytes = 256 << 10;
    game->def.timeout_seconds = 1;
    watch seen = {
        .kind = {.greedy_clients = 1, .rpcs_a_frame = 1, .bytes = 700, .max_kbps = 512, .quiet_down_kbps = 96}};
    begin(game, &seen);
    seen.is_flooding = true;
    for (rtk_client_stats stats = {0}; stats.backlog_bytes < 170 << 10;) {
        match_run(game, 0.1);
        assert_true(rtk_get_client_stats(game->nodes[0].peer, 0, &stats, sizeof stats));
        assert_at_most(rtk_sim_now(game->sim), 20);
    }
    rtk_sim_stall(game->sim, 1, 12);
    match_run(game, 16);
    assert_true(rtk_is_connected(game->nodes[1].peer));
    assert_mentions(node_last(&game->nodes[3], RTK_EVENT_DISCONNECTED)->text, "flooding");
}

/* The sender is within what most links carry, so only the one narrow link falls behind. */
static void a_backlog_that_another_client_fills_drops_that_client(void **state) {
    match *game = *state;
    game->def.max_backlog_bytes = 256 << 10;
    watch seen = {.kind = {.greedy_clients = 1, .rpcs_a_frame = 1, .bytes = 600, .quiet_down_kbps = 96}};
    begin(game, &seen);
    seen.is_flooding = true;
    play(game, 30);
    assert_true(rtk_is_connected(game->nodes[1].peer));
    assert_mentions(node_last(&game->nodes[3], RTK_EVENT_DISCONNECTED)->text, "flooding");
}

/* Client 3 sends half of what its credit earns, but each RPC is more than it can save up. No other path carries that.
 */
static void a_modest_sender_is_not_dropped_for_the_others_narrow_paths(void **state) {
    enum { RPCS = 60 };
    match *game = *state;
    watch seen = {.kind = {.greedy_clients = 1, .max_kbps = 512}};
    begin(game, &seen);
    rtk_conditions narrow = game->conditions;
    narrow.down_kbps = 40;
    narrow.queue_ms = 200;
    for (int i = 1; i <= 2; i++) match_set_conditions(game, &game->nodes[i], &narrow);
    const rtk_rpc_def def = rpc_of("junk", bulk, 4000);
    for (int i = 0; i < RPCS; i++) {
        assert_ok(rtk_send_rpc(game->nodes[3].peer, &def));
        match_run(game, 1);
        assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT], 0);
    }
    assert_at_most(seen.junk_heard[0], RPCS - 10);
    for (int i = 1; i <= 2; i++) match_set_conditions(game, &game->nodes[i], &game->conditions);
    match_run(game, 60);
    assert_int_equal(seen.junk_heard[1], RPCS);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT], 0);
}

/* Together they send more than the credit, which is more than client 1's path carries. */
static void no_light_sender_is_dropped_for_a_backlog_that_many_fill(void **state) {
    enum { SENDERS = 5 };
    match *game = *state;
    game->def.max_backlog_bytes = 64 << 10;
    game->def.timeout_seconds = 2;
    watch seen = {.kind = {.greedy_clients = SENDERS, .max_kbps = 128, .quiet_down_kbps = 24}};
    begin(game, &seen);
    const rtk_rpc_def def = rpc_of("junk", bulk, 600);
    for (int slice = 0; slice < 120 && game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT] == 0; slice++) {
        for (int i = 3; i < 3 + SENDERS; i++) assert_ok(rtk_send_rpc(game->nodes[i].peer, &def));
        match_run(game, 0.5);
    }
    const heard_event *parting = node_last(&game->nodes[0], RTK_EVENT_PLAYER_LEFT);
    assert_mentions(parting->text, "backlog");
    for (int i = 2; i < 3 + SENDERS; i++) assert_true(rtk_is_connected(game->nodes[i].peer));
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_LEFT], 1);
}

/* A narrow link slows the sender for only as long as the time-out, and then overflows. The part of it that relays get
 * must be well below the credit's 64 kbit/s, or the backlog would drain in time and the sender stay slowed. */
static void a_full_backlog_loses_what_the_flooder_caused_and_nothing_else(void **state) {
    match *game = *state;
    game->def.max_backlog_bytes = 256 << 10;
    game->def.timeout_seconds = 1;
    watch seen = {
        .kind = {.greedy_clients = 1, .rpcs_a_frame = 1, .bytes = 700, .max_kbps = 512, .quiet_down_kbps = 96}};
    begin(game, &seen);
    seen.is_flooding = true;
    play(game, 12);
    assert_true(rtk_is_connected(game->nodes[1].peer));
    assert_mentions(node_last(&game->nodes[3], RTK_EVENT_DISCONNECTED)->text, "flooding");
    rtk_client_stats stats;
    assert_true(rtk_get_client_stats(game->nodes[0].peer, 0, &stats, sizeof stats));
    assert_at_most(stats.backlog_bytes, 1000);
    assert_at_least(seen.junk_heard[2] - seen.junk_heard[1], 200);
    assert_int_equal(seen.news_heard, 24);
    assert_int_equal(seen.words_heard, 24);
}

static void a_flooder_s_large_echo_is_overtaken_once_it_is_dropped(void **state) {
    match *game = *state;
    watch seen = {
        .kind = {.reaction = ECHOES, .greedy_clients = 1, .rpcs_a_frame = 1, .bytes = 1 << 20, .max_kbps = 512}};
    begin(game, &seen);
    seen.is_flooding = true;
    play(game, 4);
    assert_mentions(node_last(&game->nodes[3], RTK_EVENT_DISCONNECTED)->text, "flooding");
    assert_int_equal(seen.news_heard, 8);
    assert_int_equal(seen.junk_heard[1], 0);
    match_run(game, 18);
    assert_int_equal(seen.junk_heard[1], 1);
}

static void a_client_that_fills_the_server_s_events_gets_no_other_dropped(void **state) {
    match *game = *state;
    game->def.max_events = 16;
    node *greedy = match_begin(game), *quiet = match_join(game);
    rtk_sim_stall(game->sim, 0, 0.5);
    for (int i = 0; i < 17; i++) assert_ok(node_rpc(greedy, "junk", 0));
    match_run(game, 0.2);
    assert_ok(node_rpc(quiet, "word", 0));
    match_run(game, 1);
    assert_mentions(node_last(greedy, RTK_EVENT_DISCONNECTED)->text, "max_events is 16");
    assert_true(rtk_is_connected(quiet->peer));
    assert_string_equal(node_last(&game->nodes[0], RTK_EVENT_RPC)->text, "word");
}

static void stir(node *self) {
    if (self->number != 0) return;
    uint32_t count = (uint32_t)rtk_current_tick(self->world);
    for (rtk_iter it = rtk_entities(self->world); rtk_next(&it); count += 7919)
        if (rtk_network_id(self->world, it.entity) && !rtk_owner(self->world, it.entity))
            (void)rtk_teleport(self->world, it.entity, vec3((float)(count * count % 997) / 9, 9, (float)(count % 89)));
}

static uint64_t snapshot_bytes_in(match *game, double seconds) {
    rtk_peer_stats before, after;
    rtk_get_peer_stats(game->nodes[1].peer, &before, sizeof before);
    match_run(game, seconds);
    rtk_get_peer_stats(game->nodes[1].peer, &after, sizeof after);
    return after.snapshot_bytes - before.snapshot_bytes;
}

static void snapshots_that_need_the_whole_cap_keep_most_of_it(void **state) {
    match *game = *state;
    rtk_entity_def mote = crate_def("Mote", vec3(0, 9, 0));
    mote.body = RTK_BODY_KINEMATIC;
    for (int i = 0; i < 300; i++) match_add(game, &mote);
    game->step = stir;
    watch seen = {.kind = {.greedy_clients = 2, .rpcs_a_frame = 1, .bytes = 4000, .max_kbps = 256}};
    begin(game, &seen);
    match_run(game, 2);
    const double undisturbed = (double)snapshot_bytes_in(game, 4);
    assert_at_least(undisturbed, 0.7 * 4 * 256 * 125);
    seen.is_flooding = true;
    assert_at_least((double)snapshot_bytes_in(game, 4), 0.68 * undisturbed);
}

static void the_sim_fails_for_a_drop_that_the_game_did_not_ask_for(void **state) {
    match *game = *state;
    game->def.timeout_seconds = 1;
    game->def.rejoin_seconds = 0;
    node *kicked = match_begin(game), *leaver = match_join(game), *unlucky = match_join(game);
    const rtk_client_id id = rtk_local_client(unlucky->peer, 0);
    assert_ok(rtk_kick(game->nodes[0].peer, rtk_local_client(kicked->peer, 0), "cheating"));
    rtk_disconnect(leaver->peer);
    rtk_conditions cut = game->conditions;
    cut.up_blocked = true;
    match_set_conditions(game, unlucky, &cut);
    match_run(game, 3);
    rtk_error error;
    assert_int_equal(rtk_sim_converge(game->sim, &error), RTK_NOT_CONNECTED);
    assert_int_equal(id, 3);
    assert_mentions(error.message, "client 3 was dropped");
    assert_mentions(error.message, "timed out");
    rtk_sim_excuse_drops(game->sim);
    assert_converges(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(only_the_greedy_suffer),
        MATCH_TEST(a_flood_of_changes_to_a_string_delays_nobody),
        MATCH_TEST(a_game_that_floods_by_itself_gets_no_client_blamed),
        MATCH_TEST(one_narrow_path_slows_no_other_sender),
        MATCH_TEST(one_large_broadcast_slows_no_sender),
        MATCH_TEST(a_burst_is_slowed_and_all_of_it_arrives),
        MATCH_TEST(steady_relays_that_fit_go_on_when_a_receiver_falls_silent),
        MATCH_TEST(a_player_who_is_away_outlasts_another_s_flood),
        MATCH_TEST(a_player_who_falls_silent_with_a_flooded_backlog_is_kept),
        MATCH_TEST(a_backlog_that_another_client_fills_drops_that_client),
        MATCH_TEST(a_modest_sender_is_not_dropped_for_the_others_narrow_paths),
        MATCH_TEST(no_light_sender_is_dropped_for_a_backlog_that_many_fill),
        MATCH_TEST(a_full_backlog_loses_what_the_flooder_caused_and_nothing_else),
        MATCH_TEST(a_flooder_s_large_echo_is_overtaken_once_it_is_dropped),
        MATCH_TEST(a_client_that_fills_the_server_s_events_gets_no_other_dropped),
        MATCH_TEST(snapshots_that_need_the_whole_cap_keep_most_of_it),
        MATCH_TEST(the_sim_fails_for_a_drop_that_the_game_did_not_ask_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
