/* Malformed, forged, replayed and flooding datagrams, all on the virtual network. */
#include "base/hash.h"
#include "link/state.h"
#include "rig.h"

enum { STRANGER = 9 };

typedef struct captured {
    uint8_t data[RTK_MAX_DATAGRAM + 1];
    uint32_t size;
} captured;

static void send_as(rig *r, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    rtk_transport *transport = NULL;
    assert_int_equal(rtk_network_node(r->network, from, &transport, NULL), RTK_OK);
    const rtk_datagram datagram = {.address = {{(uint8_t)to}}, .data = data, .size = size};
    transport->send(transport->self, r->now, &datagram, 1);
}

static bool receive_as(rig *r, uint32_t node, captured *answer) {
    rtk_transport *transport = NULL;
    assert_int_equal(rtk_network_node(r->network, node, &transport, NULL), RTK_OK);
    rtk_datagram datagram;
    if (transport->receive(transport->self, r->now, &datagram, 1) == 0) return false;
    memcpy(answer->data, datagram.data, answer->size = datagram.size);
    return true;
}

static void randomise(rig *r, uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) data[i] = (uint8_t)random_next(&r->random);
}

static captured make_hello(rig *r) {
    captured hello = {.data = {WIRE_HELLO, [HANDSHAKE_BODY_AT] = WIRE_VERSION}, .size = HELLO_BYTES};
    randomise(r, hello.data + HANDSHAKE_KEY_AT, CIPHER_KEY_BYTES);
    memcpy(hello.data + HELLO_GAME_AT, r->nodes[0].endpoint->game_tag, GAME_TAG_BYTES);
    return hello;
}

/* The answer's size is 0 when there was none. */
static captured ask(rig *r, uint32_t node, const captured *hello) {
    send_as(r, node, 0, hello->data, hello->size);
    rig_run(r, RIG_FRAME_SECONDS);
    captured answer = {0};
    receive_as(r, node, &answer);
    assert_at_most(answer.size, hello->size);
    return answer;
}

static void a_cookie_is_bound_to_the_address_the_key_and_the_time(void **state) {
    rig *r = *state;
    rig_start(r, 0);
    captured hello = make_hello(r);
    memcpy(hello.data + HELLO_COOKIE_AT, ask(r, STRANGER, &hello).data + HANDSHAKE_BODY_AT, COOKIE_BYTES);
    assert_int_equal(ask(r, STRANGER + 1, &hello).data[0], WIRE_COOKIE);
    captured changed = hello;
    changed.data[HANDSHAKE_KEY_AT] ^= 1;
    assert_int_equal(ask(r, STRANGER, &changed).data[0], WIRE_COOKIE);
    changed.size--;
    assert_int_equal(ask(r, STRANGER, &changed).size, 0);
    assert_int_equal(r->nodes[0].endpoint->link_count, 0);

    assert_int_equal(ask(r, STRANGER, &hello).data[0], WIRE_WELCOME);
    rig_run(r, 12);
    assert_int_equal(ask(r, STRANGER, &hello).data[0], WIRE_COOKIE);
    assert_int_equal(r->nodes[0].endpoint->link_count, 0);
}

static void a_refusal_counts_only_if_it_echoes_the_key(void **state) {
    rig *r = *state;
    rig_start(r, 0);
    captured hello = make_hello(r);
    hello.data[HANDSHAKE_BODY_AT]++;
    captured refusal = ask(r, STRANGER, &hello);
    assert_int_equal(refusal.data[0], WIRE_REFUSAL);
    assert_int_equal(refusal.data[HANDSHAKE_BODY_AT], REFUSED_VERSION);
    assert_memory_equal(refusal.data + HANDSHAKE_KEY_AT, hello.data + HANDSHAKE_KEY_AT, CIPHER_KEY_BYTES);

    r->nodes[0].stalled = true;
    rig_dial(r, 1);
    refusal.data[HANDSHAKE_BODY_AT + 1] = 9;
    send_as(r, 0, 1, refusal.data, refusal.size);
    rig_run(r, 0.1);
    assert_int_equal(r->up[1].closed, 0);
    assert_int_equal(endpoint_dropped(r->nodes[1].endpoint), 1);
    memcpy(refusal.data + HANDSHAKE_KEY_AT, r->nodes[1].endpoint->dial.ephemeral.public_key, CIPHER_KEY_BYTES);
    send_as(r, 0, 1, refusal.data, refusal.size);
    rig_run(r, 0.1);
    assert_contains(r->up[1].reason, "protocol version 9, and this client version 2");
}

static double hold_from_client(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)to;
    captured *held = user;
    if (from != 1 || held->size > 0) return 0;
    memcpy(held->data, data, held->size = size);
    return -1;
}

static captured hold_a_packet(rig *r) {
    captured held = {0};
    rtk_network_set_filter(r->network, hold_from_client, &held);
    rig_send_payload(&r->up[1], 20);
    endpoint_flush(r->nodes[1].endpoint, r->now);
    rtk_network_set_filter(r->network, NULL, NULL);
    return held;
}

static void altered_cut_and_replayed_packets_are_dropped_and_counted(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    captured packet = hold_a_packet(r);
    for (uint32_t bit = 0; bit < 8 * packet.size; bit++) {
        packet.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
        send_as(r, 1, 0, packet.data, packet.size);
        packet.data[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    for (uint32_t size = 0; size < packet.size; size++) send_as(r, 1, 0, packet.data, size);
    rig_run(r, 0.1);
    assert_int_equal(r->down[1].payloads, 0);
    assert_int_equal(endpoint_dropped(r->nodes[0].endpoint), 9 * packet.size);

    for (int copy = 0; copy < 2; copy++) send_as(r, 1, 0, packet.data, packet.size);
    for (int i = 0; i < 2 * ARRIVALS_WINDOW; i++) rig_send_payload(&r->up[1], 1);
    rig_run(r, 0.1);
    send_as(r, 1, 0, packet.data, packet.size);
    rig_run(r, 0.1);
    assert_int_equal(r->down[1].payloads, 1 + 2 * ARRIVALS_WINDOW);
    assert_int_equal(endpoint_dropped(r->nodes[0].endpoint), 9 * packet.size + 2);
}

static void a_packet_resent_from_elsewhere_does_not_move_the_link(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    const captured packet = hold_a_packet(r);
    const captured challenge = ask(r, STRANGER, &packet);
    assert_true(challenge.size > 0);
    /* Passing the challenge on makes the client answer it, but from its own address. */
    send_as(r, STRANGER, 1, challenge.data, challenge.size);
    rig_run(r, 1);
    rig_send(&r->down[1], LINK_RELIABLE, 10);
    rig_await(r, &r->up[1], 1, 0.1);
    captured stolen;
    assert_false(receive_as(r, STRANGER, &stolen));
}

static void write_random_frames(rig *r, byte_writer *text) {
    for (uint64_t count = random_next(&r->random) % 4; count > 0; count--) {
        uint8_t body[40];
        const uint64_t draw = random_next(&r->random);
        randomise(r, body, sizeof body);
        for (size_t i = 0; i < sizeof body; i++) body[i] &= draw >> (16 + i) & 1 ? 0x0f : 0;
        const uint32_t size = (uint32_t)(draw >> 8 & 0xff) % sizeof body;
        write_frame_head(text, draw % 8 == FRAME_CLOSE ? FRAME_FRAGMENT : (frame_kind)(draw % 8), size);
        write_bytes(text, body, size);
    }
}

/* The client holds the keys, so it can seal anything at all. */
static void authentic_nonsense_harms_no_other_link(void **state) {
    rig *r = *state;
    r->def.handlers.message = NULL;
    r->def.handlers.payload = NULL;
    rig_connect(r, 1);
    rig_connect(r, 2);
    for (int i = 0; i < 20000; i++) {
        if (!r->up[1].link) rig_connect(r, 1);
        peer_link *link = r->up[1].link;
        const uint64_t counter = departures_add(&link->sent, link->owner->def.allocator, &(departure){0}, 0);
        uint8_t bytes[RTK_MAX_DATAGRAM] = {(uint8_t)(link->id >> 8), (uint8_t)link->id, (uint8_t)counter,
                                           (uint8_t)(counter >> 8)};
        byte_writer text = writer_on(bytes + 4, 256);
        const uint64_t draw = random_next(&r->random);
        write_u8(&text, (uint32_t)(draw % 9));
        if (bytes[4] & PACKET_HAS_ACK) {
            write_u16(&text, (uint32_t)(link->received.next - (draw >> 8) % 4));
            write_u32(&text, (uint32_t)(draw >> 16) & 0x0e030703);
        }
        const uint32_t start = text.size;
        write_random_frames(r, &text);
        write_u8(&text, draw >> 60 ? text.size - start : (uint32_t)(draw >> 48));
        cipher_seal(link->session.send_key, counter, bytes, 4, text.data, text.size);
        send_as(r, 1, 0, bytes, 4 + text.size + CIPHER_TAG_BYTES);
        if (i % 16 == 0) rig_run(r, RIG_FRAME_SECONDS);
    }
    assert_between((double)endpoint_dropped(r->nodes[0].endpoint), 1000, 19000);
    assert_int_equal(r->down[2].closed + r->up[2].closed, 0);
}

static uint32_t flood_welcomes;

/* 20,000 a second: junk, fresh hellos, and hellos that return their cookies, from eight machines. */
static void flood(rig *r) {
    for (uint32_t i = 0; i < 104; i++) {
        captured datagram = make_hello(r);
        if (i % 16 < 8) randomise(r, datagram.data, datagram.size = (uint32_t)(random_next(&r->random) % 200));
        send_as(r, STRANGER + i % 8, 0, datagram.data, datagram.size);
    }
    captured answer;
    for (uint32_t node = STRANGER; node < STRANGER + 8; node++) {
        while (receive_as(r, node, &answer)) {
            flood_welcomes += answer.data[0] == WIRE_WELCOME;
            if (answer.data[0] != WIRE_COOKIE) continue;
            captured hello = make_hello(r);
            memcpy(hello.data + HANDSHAKE_KEY_AT, answer.data + HANDSHAKE_KEY_AT, CIPHER_KEY_BYTES);
            memcpy(hello.data + HELLO_COOKIE_AT, answer.data + HANDSHAKE_BODY_AT, COOKIE_BYTES);
            send_as(r, node, 0, hello.data, hello.size);
        }
    }
    rig_send_payload(&r->up[1], 20);
}

static void a_flood_gets_few_key_exchanges_and_leaves_a_client_playing(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    r->each_frame = flood;
    rig_run(r, 3);
    r->each_frame = NULL;
    assert_between(flood_welcomes, 256, 256 + 3 * 400 + 1);
    assert_at_most(r->nodes[0].endpoint->link_count, 2 * RIG_CLIENTS + 256);
    rig_run(r, 0.1);
    assert_int_equal(r->up[1].acks, 3 * 128);
    rig_connect(r, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(a_cookie_is_bound_to_the_address_the_key_and_the_time),
        rig_test(a_refusal_counts_only_if_it_echoes_the_key),
        rig_test(altered_cut_and_replayed_packets_are_dropped_and_counted),
        rig_test(a_packet_resent_from_elsewhere_does_not_move_the_link),
        rig_test(authentic_nonsense_harms_no_other_link),
        rig_test(a_flood_gets_few_key_exchanges_and_leaves_a_client_playing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
