/* A server that plays a tape chooses the same sets, hits the same things and logs the same lines as the one that
 * recorded it. */
#include "base/bytes.h"
#include "base/hash.h"
#include "retick/jolt.h"
#include "retick/threads.h"
#include "support/match.h"

enum { CLIENTS = 2, CRATES = 144, MOST_FRAMES = 1024, TAPE_BYTES = 1 << 20 };

/* What the game saw in one frame. */
typedef struct frame_notes {
    uint64_t hits, lines, sets, results, state, motion_bytes, snapshot_bytes; /* The first five are hashes. */
} frame_notes;

typedef struct recording {
    uint32_t frame_count, frame;
    double times[MOST_FRAMES];
    uint32_t tape_ends[MOST_FRAMES];
    frame_notes frames[MOST_FRAMES], seen;
    uint32_t hit_count, full_lines;
    uint32_t rpc_bytes; /* Sent to all, every tenth tick. */
    rtk_peer_def def;
    byte_writer tape;
    uint8_t bytes[TAPE_BYTES];
} recording;

static recording kept;

static void write_tape(void *user, const uint8_t *data, uint32_t size) { write_bytes(user, data, size); }

static const uint8_t *read_tape(void *user, uint32_t *size) {
    (void)user;
    const uint32_t start = kept.frame > 0 ? kept.tape_ends[kept.frame - 1] : 0;
    *size = kept.tape_ends[kept.frame] - start;
    return kept.bytes + start;
}

static uint32_t receive_nothing(void *self, double now, rtk_datagram *datagrams, uint32_t capacity) {
    (void)self, (void)now, (void)datagrams, (void)capacity;
    fail_msg("a replay read from its transport");
    return 0;
}

static void send_nothing(void *self, double now, const rtk_datagram *datagrams, uint32_t count) {
    (void)self, (void)now, (void)datagrams, (void)count;
    fail_msg("a replay sent to its transport");
}

/* A tape has no addresses, so the line about a join differs. */
static void note_line(void *user, rtk_log_level level, const char *line) {
    (void)user, (void)level;
    if (!strstr(line, " from ")) kept.seen.lines = hash_bytes(kept.seen.lines, line, strlen(line));
    kept.full_lines += strstr(line, "the predicted set is full") != NULL;
}

static void steer(node *self) {
    const float angle = (float)self->number * 2 + (float)rtk_current_tick(self->world) / 40;
    self->input.move = (rtk_vec2){cosf(angle), sinf(angle)};
}

/* What a shot hits is knocked on. */
static void shoot(node *self, rtk_entity shooter) {
    const double angle = (double)rtk_current_tick(self->world);
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.origin = node_position(self, shooter);
    query.translation = vec3(8 * (float)rtk_cos(angle), -0.2f, 8 * (float)rtk_sin(angle));
    rtk_hit hit;
    assert_ok(rtk_cast_as_seen(self->world, shooter, &query, &hit));
    if (!hit.hit) return;
    kept.hit_count++;
    kept.seen.hits = hash_bytes(hash_mix(kept.seen.hits, hit.entity), &hit.point, sizeof hit.point);
    (void)rtk_body_add_force(self->world, hit.entity, vec3_scale(hit.normal, -60));
}

static void step(node *self) {
    if (self->number != 0) return;
    rtk_peer_stats stats;
    rtk_get_peer_stats(self->peer, &stats, sizeof stats);
    kept.seen.snapshot_bytes = stats.snapshot_bytes;
    const rtk_tick tick = rtk_current_tick(self->world);
    rtk_entity *crates = self->game->notes;
    for (uint32_t i = tick % 16; i < CRATES; i += 16)
        (void)rtk_body_add_force(self->world, crates[i], vec3(i % 2 ? 30 : -30, 150, 0));
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) shoot(self, it.entity);
    if (tick % 23 != 0) return;
    const rtk_entity_def next = crate_def(NULL, node_position(self, crates[tick % CRATES]));
    assert_ok(rtk_despawn(self->world, crates[tick % CRATES]));
    crates[tick % CRATES] = node_spawn(self, &next);
}

static void add_crates(node *server) {
    rtk_entity *crates = server->game->notes;
    for (uint32_t i = 0; i < CRATES; i++) {
        const uint32_t column = i % 12, row = i / 12;
        const rtk_entity_def def = crate_def(NULL, vec3((float)column * 0.6f - 3.3f, 0.3f, (float)row * 0.6f - 3.3f));
        crates[i] = node_spawn(server, &def);
    }
}

static void send_rpc(node *server) {
    static const uint8_t BULK[1 << 12];
    if (!kept.rpc_bytes || rtk_current_tick(server->world) % 10 != 0) return;
    rtk_rpc_def rpc;
    rtk_rpc_def_init(&rpc, sizeof rpc);
    rpc.name = "bulk";
    rpc.data = BULK;
    rpc.data_size = kept.rpc_bytes;
    rpc.unreliable = rtk_current_tick(server->world) % 20 == 0;
    const rtk_result result = rtk_send_rpc(server->peer, &rpc);
    kept.seen.results = hash_mix(kept.seen.results, (uint64_t)result);
}

static void note_frame(node *server) {
    rtk_client_stats client;
    for (uint32_t i = 0; rtk_get_client_stats(server->peer, i, &client, sizeof client); i++) {
        kept.seen.sets = hash_mix(hash_mix(kept.seen.sets, client.predicted), client.full_sets);
        kept.seen.sets = hash_bytes(kept.seen.sets, &client.join_progress, sizeof client.join_progress);
    }
    const char *name;
    assert_true(rtk_get_bytes_by_kind(server->peer, 0, &name, &kept.seen.motion_bytes));
    kept.seen.state = rtk_state_hash(server->world);
    send_rpc(server);
}

static void record_frame(node *self) {
    if (self->number != 0) return;
    note_frame(self);
    assert_true(kept.frame_count < MOST_FRAMES && !kept.tape.failed);
    kept.times[kept.frame_count] = rtk_sim_now(self->game->sim);
    kept.tape_ends[kept.frame_count] = kept.tape.size;
    kept.frames[kept.frame_count++] = kept.seen;
}

static void begin(match *game, uint32_t max_kbps, uint32_t rpc_bytes) {
    static const rtk_logger LOGGER = {note_line, NULL};
    static const rtk_tape TAPE = {.size = sizeof TAPE, .user = &kept.tape, .write = write_tape};
    static rtk_entity crates[CRATES];
    memset(&kept, 0, sizeof kept);
    kept.tape = writer_on(kept.bytes, sizeof kept.bytes);
    kept.rpc_bytes = rpc_bytes;
    game->notes = crates;
    game->step = step;
    game->before_tick = steer;
    game->after_frame = record_frame;
    game->def.max_kbps = max_kbps;
    game->conditions.loss_pct = 5;
    (void)match_scene(game);
    const rtk_peer_def for_clients = game->def;
    game->def.logger = &LOGGER;
    game->def.tape = &TAPE;
    kept.def = game->def;
    add_crates(match_serve(game, RTK_SERVER));
    game->def = for_clients;
    for (uint32_t i = 0; i < CLIENTS; i++) match_join(game);
}

#define ASSERT_SAME(member)                                                                                            \
    if (kept.seen.member != kept.frames[kept.frame].member) fail_msg("frame %u: " #member " differ", kept.frame)

static void assert_same_frame(void) {
    ASSERT_SAME(hits);
    ASSERT_SAME(state);
    ASSERT_SAME(sets);
    ASSERT_SAME(lines);
    ASSERT_SAME(results);
    ASSERT_SAME(motion_bytes);
    ASSERT_SAME(snapshot_bytes);
}

/* `check` may be null. */
static void replay(match *game, const rtk_workers *workers, void (*check)(void)) {
    static const rtk_tape TAPE = {.size = sizeof TAPE, .read = read_tape};
    rtk_transport silence = {.size = sizeof silence, .receive = receive_nothing, .send = send_nothing};
    node server = {.game = game};
    assert_ok(rtk_jolt_create(NULL, &server.physics, NULL));
    rtk_peer_def def = kept.def;
    def.role = RTK_SERVER;
    def.user = &server;
    def.physics = server.physics;
    def.transport = &silence;
    def.tape = &TAPE;
    def.workers = workers;
    kept.seen = (frame_notes){0};
    assert_ok(rtk_peer_create(&def, &server.peer, NULL));
    server.world = rtk_peer_world(server.peer);
    add_crates(&server);
    for (kept.frame = 0; kept.frame < kept.frame_count; kept.frame++) {
        assert_ok(rtk_update(server.peer, kept.times[kept.frame]));
        for (rtk_event event; rtk_poll_event(server.peer, &event);) continue;
        note_frame(&server);
        if (check) check();
    }
    rtk_peer_destroy(server.peer);
    rtk_physics_destroy(server.physics);
}

static void assert_replays_alike(match *game) {
    assert_true(kept.hit_count > 100);
    replay(game, NULL, assert_same_frame);
    rtk_workers *threads;
    assert_ok(rtk_threads_create(2, NULL, &threads, NULL));
    replay(game, threads, assert_same_frame);
    rtk_threads_destroy(threads);
}

static void shots_in_a_crowd_hit_the_same_on_a_narrow_link(void **state) {
    begin(*state, 24, 0);
    match_run(*state, 4);
    assert_true(kept.full_lines > 0);
    assert_replays_alike(*state);
}

static void and_with_no_cap(void **state) {
    begin(*state, 0, 0);
    match_run(*state, 2);
    assert_replays_alike(*state);
}

/* Here the cap now and then refuses a snapshot's packet, since messages have filled the one before. */
static void and_while_rpcs_compete_for_the_link(void **state) {
    begin(*state, 300, 3000);
    match_run(*state, 2);
    assert_replays_alike(*state);
}

static void and_through_an_outage(void **state) {
    match *game = *state;
    game->def.timeout_seconds = 1;
    begin(game, 96, 0);
    match_run(game, 0.5);
    rtk_conditions cut = game->conditions;
    cut.up_blocked = cut.down_blocked = true;
    match_set_conditions(game, &game->nodes[1], &cut);
    match_run(game, 2.5);
    match_set_conditions(game, &game->nodes[1], &game->conditions);
    match_run(game, 2);
    assert_int_equal(game->nodes[0].counts[RTK_EVENT_PLAYER_REJOINED], 1);
    assert_replays_alike(game);
}

/* Changes a byte in some of the entries on how a link stands, and leaves the messages and payloads whole. */
static uint32_t damage_tape(uint64_t random) {
    enum { PAYLOAD = 4, STATS = 5, DECISION = 6 };
    uint32_t damaged = 0;
    for (byte_reader in = reader_on(kept.bytes, kept.tape.size); reader_left(&in) > 0 && !in.failed;) {
        const uint8_t kind = read_u8(&in);
        (void)read_varint(&in);
        const byte_reader body = read_blob(&in);
        if (kind == PAYLOAD) (void)read_bytes(&in, sizeof(double));
        random = hash_mix(random, in.at);
        if (kind < STATS || kind == DECISION || body.size == 0 || random % 4 != 0) continue;
        kept.bytes[in.at - 1 - (random >> 8) % body.size] = (uint8_t)(random >> 32);
        damaged++;
    }
    return damaged;
}

static void a_damaged_tape_trips_no_assertion(void **state) {
    begin(*state, 96, 3000);
    match_run(*state, 1);
    for (uint64_t seed = 1; seed <= 4; seed++) {
        assert_true(damage_tape(seed) > 20);
        replay(*state, NULL, NULL);
        assert_int_not_equal(kept.seen.snapshot_bytes, kept.frames[kept.frame_count - 1].snapshot_bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(shots_in_a_crowd_hit_the_same_on_a_narrow_link),
        MATCH_TEST(and_with_no_cap),
        MATCH_TEST(and_while_rpcs_compete_for_the_link),
        MATCH_TEST(and_through_an_outage),
        MATCH_TEST(a_damaged_tape_trips_no_assertion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
