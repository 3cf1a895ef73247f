/* Tampers with a match at three depths: messages, packets before they are sealed, and datagrams. Real traffic carries
 * the fuzzer to every parser, which random bytes would never reach. The linker routes some of the core's calls here. */
#include "duel.h"

#include <retick/jolt.h>
#include <stdio.h>
#include <stdlib.h>

#include "codec/residual.h"
#include "link/state.h"
#include "peer/server/server.h"
#include "sim/check_world.h"
#include "sim/state.h"
#include "swarm/game.h"

enum { TICK_RATE = 10, FRAMES = 20, MAX_ACTS = 16, MAX_MESSAGE_BYTES = 1 << 16 };

/* The first three change the sender's `turn`th one of that kind. The others add one, after frame `turn`. */
typedef enum act_kind {
    PATCH_MESSAGE,
    PATCH_PACKET,
    PATCH_DATAGRAM,
    ADD_RELIABLE,
    ADD_UNRELIABLE,
    ADD_PAYLOAD,
    ADD_FRAME,
    ADD_DATAGRAM
} act_kind;

/* The high half of the options byte. Jolt costs the most, so few values ask for it; the rest are a plain match. */
typedef enum variant { WITH_JOLT = 8, WITH_RIDERS, WITH_HOST, WITH_REBINDING, WITH_LOW_LIMITS, WITH_REJOINING } variant;

typedef struct act {
    act_kind kind;
    uint32_t turn, offset;
    bool cuts; /* A message or datagram ends where the patch does. */
    byte_reader bytes;
} act;

static struct {
    uint32_t victim;
    variant variant;
    rtk_sim *sim;
    bool is_tampering, is_deaf;
    act acts[MAX_ACTS];
    uint32_t act_count, turns[PATCH_DATAGRAM + 1], frames;
    seat seats[2];
    rtk_transport transport; /* The sender's, as it was. */
} duel;

/* Returns the new size, which is at most `capacity`. */
static size_t patch(act_kind kind, uint8_t *bytes, size_t size, size_t capacity) {
    const uint32_t turn = duel.turns[kind]++;
    for (const act *each = duel.acts; each < duel.acts + duel.act_count; each++) {
        if (each->kind != kind || each->turn != turn || size == 0) continue;
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the line above passes over a size of 0. */
        size_t at = each->offset % size;
        for (uint32_t i = 0; i < each->bytes.size && at < capacity; i++) bytes[at++] = each->bytes.data[i];
        if (at > size || each->cuts) size = at;
    }
    return size;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
__typeof__(link_send) __real_link_send, __wrap_link_send;
__typeof__(cipher_seal) __real_cipher_seal, __wrap_cipher_seal;
__typeof__(residual_tables_init) __real_residual_tables_init, __wrap_residual_tables_init;

/* They never differ, and building them would take a tenth of a run. */
void __wrap_residual_tables_init(residual_tables *tables) {
    static residual_tables built;
    static bool is_built;
    if (!is_built) __real_residual_tables_init(&built);
    is_built = true;
    *tables = built;
}

rtk_result __wrap_link_send(peer_link *self, link_channel channel, const void *data, size_t size, rtk_error *error) {
    static uint8_t copy[MAX_MESSAGE_BYTES];
    if (!duel.is_tampering || size > sizeof copy) return __real_link_send(self, channel, data, size, error);
    memcpy(copy, data, size);
    return __real_link_send(self, channel, copy, patch(PATCH_MESSAGE, copy, size, sizeof copy), error);
}

void __wrap_cipher_seal(const uint8_t *key, uint64_t nonce, const uint8_t *header, size_t header_size, uint8_t *text,
                        size_t size) {
    if (duel.is_tampering) (void)patch(PATCH_PACKET, text, size, size);
    __real_cipher_seal(key, nonce, header, header_size, text, size);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void send_patched(void *self, double now, const rtk_datagram *datagrams, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint8_t copy[RTK_MAX_DATAGRAM + 1];
        memcpy(copy, datagrams[i].data, datagrams[i].size);
        const size_t size = patch(PATCH_DATAGRAM, copy, datagrams[i].size, sizeof copy);
        duel.transport.send(self, now, &(rtk_datagram){datagrams[i].address, copy, (uint32_t)size, 0}, 1);
    }
}

static void add(const act *each, peer_link *link, double now) {
    const byte_reader bytes = each->bytes;
    if (each->kind == ADD_DATAGRAM)
        duel.transport.send(duel.transport.self, now, &(rtk_datagram){link->address, bytes.data, bytes.size, 0}, 1);
    if (link->phase != LINK_OPEN) return;
    if (each->kind == ADD_RELIABLE || each->kind == ADD_UNRELIABLE)
        (void)__real_link_send(link, each->kind == ADD_RELIABLE ? LINK_RELIABLE : LINK_UNRELIABLE, bytes.data,
                               bytes.size, NULL);
    if (each->kind == ADD_FRAME)
        packet_send_frame(link, &link->address, (frame_kind)(each->offset % 8), bytes.data, bytes.size);
    if (each->kind != ADD_PAYLOAD) return;
    byte_writer packet = link_begin_packet(link);
    write_bytes(&packet, bytes.data, bytes.size);
    (void)link_end_packet(link, &packet);
}

/* Reads what a game would, so that the sanitizers see it. */
static void look_around(const seat *player) {
    volatile size_t sum = 0;
    for (rtk_event event; rtk_poll_event(player->peer, &event);) {
        sum += strlen(event.text) + hash_bytes(0, event.data, event.data_size);
        if (event.type == RTK_EVENT_RPC) (void)rtk_relay_rpc(player->peer, &event);
    }
    const rtk_schema *schema = rtk_world_schema(rtk_peer_world(player->peer));
    for (rtk_iter it = rtk_drawn(player->peer); rtk_next(&it);) {
        static uint64_t value[65536 / sizeof(uint64_t)];
        for (rtk_component id = 1; id <= rtk_schema_count(schema); id++)
            if (rtk_has(rtk_peer_world(player->peer), it.entity, id))
                (void)rtk_get_drawn(player->peer, it.entity, id, value);
    }
    (void)sum;
}

static void send_rpc(seat *player) {
    const rtk_entity named = any_entity(rtk_peer_world(player->peer), &player->random);
    rtk_rpc_def def;
    rtk_rpc_def_init(&def, sizeof def);
    /* Some are large enough to go in parts. */
    static const uint8_t data[6000] = "hello";
    def.name = "hello";
    def.data = data;
    def.data_size = chance(&player->random, 0.1) ? sizeof data : 5;
    def.stream = pick(&player->random, 3);
    def.entities = &named;
    def.entity_count = 1;
    (void)rtk_send_rpc(player->peer, &def);
}

/* The client stops hearing its link, and so sends scouts. The turns start again, so that the acts reach those. */
static void deafen(const rtk_peer *peer) {
    if (duel.is_deaf || !rtk_is_connected(peer)) return;
    duel.is_deaf = true;
    peer->endpoint->links[0]->session.receive_key[0] ^= 1;
    memset(duel.turns, 0, sizeof duel.turns);
}

static void run_frame(void *user, uint32_t node, rtk_peer *peer, double now) {
    (void)user;
    seat *player = &duel.seats[node];
    duel.is_tampering = node != duel.victim;
    game_steer(player);
    (void)rtk_update(peer, now);
    meddle_between_frames(player, 2.0 / TICK_RATE);
    if (chance(&player->random, 0.2)) send_rpc(player);
    look_around(player);
    if (node == DUEL_CLIENT && duel.variant == WITH_REJOINING) deafen(peer);
    rtk_error error;
    if (node == duel.victim && (check_finite(peer, &error) != RTK_OK || check_indexes(peer, &error) != RTK_OK)) {
        (void)fprintf(stderr, "%s\n", error.message);
        abort();
    }
    if (node == duel.victim) return;
    for (const act *each = duel.acts; each < duel.acts + duel.act_count; each++)
        if (each->turn == duel.frames && peer->endpoint->link_count > 0) add(each, peer->endpoint->links[0], now);
    if (++duel.frames == FRAMES / 2 && duel.variant == WITH_REBINDING)
        rtk_network_rebind(rtk_sim_network(duel.sim), DUEL_CLIENT);
}

static void read_acts(byte_reader *in) {
    for (duel.act_count = 0; duel.act_count < MAX_ACTS && reader_left(in) >= 4;) {
        const uint8_t head = read_u8(in), turn = read_u8(in), offset = read_u8(in), length = read_u8(in);
        const uint32_t size = least_u32(length, reader_left(in));
        duel.acts[duel.act_count++] = (act){.kind = (act_kind)(head & 7),
                                            .turn = turn % FRAMES,
                                            .offset = offset + (head >> 4) * 256U,
                                            .cuts = head & 8,
                                            .bytes = reader_on(read_bytes(in, size), size)};
    }
}

void duel_run(uint32_t victim, const uint8_t *data, size_t size) {
    byte_reader in = reader_on(data, (uint32_t)size);
    const uint32_t left_out = read_u16(&in), options = read_u8(&in);
    memset(&duel, 0, sizeof duel);
    duel.victim = victim;
    duel.variant = (variant)(options >> 4);
    read_acts(&in);

    game rules;
    const bool has_jolt = duel.variant == WITH_JOLT || duel.variant == WITH_RIDERS;
    const uint32_t features = (~left_out & (FEATURE_VIEWERS - 2)) | (has_jolt ? FEATURE_JOLT : 0) |
                              (duel.variant == WITH_RIDERS ? FEATURE_CHARACTERS | FEATURE_VEHICLES : 0) |
                              (options & 8 ? FEATURE_OWNER_STATES : 0);
    const rtk_sim_def settings = {.size = sizeof settings, .seed = 1, .frame = run_frame};
    if (game_create(&rules, features, 4, NULL) != RTK_OK || rtk_sim_create(&settings, &duel.sim, NULL) != RTK_OK)
        abort();
    rtk_physics *physics[2] = {0};
    for (uint32_t node = 0; node < 2; node++) {
        seat *player = &duel.seats[node];
        *player = (seat){.game = &rules, .random = left_out + node};
        rtk_peer_def def;
        rtk_peer_def_init(&def, sizeof def);
        def.role = node == DUEL_CLIENT ? RTK_CLIENT : duel.variant == WITH_HOST ? RTK_HOST : RTK_SERVER;
        def.tick_rate = def.send_rate = TICK_RATE;
        def.max_clients = 2;
        def.max_entities = 256;
        if (duel.variant == WITH_LOW_LIMITS) {
            def.max_message_bytes = def.max_events = def.max_messages_per_second = 16;
            def.max_backlog_bytes = 1 << 16;
            def.max_kbps = 16;
        }
        if (duel.variant == WITH_REJOINING) def.timeout_seconds = 0.75f;
        def.adopts = node == DUEL_CLIENT && options & 1;
        def.predicts = !(options & 2);
        def.first_tick = options & 4 ? UINT32_MAX - FRAMES / 2 : 0;
        if (has_jolt &&
            rtk_jolt_create(&(rtk_jolt_def){sizeof(rtk_jolt_def), 1024, 256}, &physics[node], NULL) != RTK_OK)
            abort();
        def.physics = physics[node];
        game_bind(player, &def);
        if (rtk_sim_add(duel.sim, node, &def, TICK_RATE, &player->peer, NULL) != RTK_OK) abort();
    }
    rtk_transport *sender = duel.seats[!victim].peer->def.transport;
    duel.transport = *sender;
    sender->send = send_patched;
    (void)rtk_connect(duel.seats[DUEL_CLIENT].peer, "server", 1);
    rtk_sim_run(duel.sim, (duel.variant == WITH_REJOINING ? 2.0 : 1.0) * FRAMES / TICK_RATE);
    rtk_sim_destroy(duel.sim);
    rtk_physics_destroy(physics[0]);
    rtk_physics_destroy(physics[1]);
    game_destroy(&rules);
}
