/* Connecting, being refused, moving, timing out and closing. */
#include "base/hash.h"
#include "link/state.h"
#include "rig.h"
#include "support/counting_allocator.h"

enum { LOGGED_PACKETS = 4096 };

static struct {
    rig *rig;
    uint32_t count, hellos, welcomes;
    struct {
        uint64_t key_and_nonce, message;
    } packets[LOGGED_PACKETS];
    uint64_t first_welcome;
} seen;

/* The first two welcomes are lost, so the handshake is retried. */
static double log_nonces(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)user, (void)to;
    if (data[0] == WIRE_WELCOME && seen.welcomes == 0) seen.first_welcome = hash_bytes(0, data, size);
    if (data[0] == WIRE_WELCOME && seen.welcomes < 3) assert_int_equal(hash_bytes(0, data, size), seen.first_welcome);
    if (data[0] >= WIRE_HELLO) return data[0] == WIRE_WELCOME && seen.welcomes++ < 2 ? -1 : 0;

    const endpoint *sender = seen.rig->nodes[from].endpoint;
    for (uint32_t i = 0; i < sender->link_count; i++) {
        const peer_link *link = sender->links[i];
        const uint64_t nonce = counter_unwrap((uint64_t)data[3] << 8 | data[2], 16, link->sent.next);
        uint8_t text[RTK_MAX_DATAGRAM];
        if (!cipher_open(link->session.send_key, nonce, data, 4, data + 4, size - 4, text)) continue;
        assert_true(seen.count < LOGGED_PACKETS);
        seen.packets[seen.count].key_and_nonce = hash_bytes(nonce, link->session.send_key, CIPHER_KEY_BYTES);
        seen.packets[seen.count++].message = hash_bytes(0, data, size);
    }
    return 0;
}

static void chat(rig *r) {
    if (r->up[1].link) rig_send_payload(&r->up[1], 10);
    if (r->down[1].link) rig_send(&r->down[1], LINK_RELIABLE, 10);
}

static void no_key_and_nonce_cover_two_messages(void **state) {
    rig *r = *state;
    const uint8_t secret[LINK_KEY_BYTES] = {7};
    r->def.secret_key = secret;
    r->def.random_bytes = NULL;
    r->def.first_counter = UINT16_MAX - 50;
    seen.rig = r;
    rtk_network_set_filter(r->network, log_nonces, NULL);
    r->each_frame = chat;
    for (int round = 0; round < 3; round++) {
        if (round == 2) rig_start(r, 0);
        rig_connect(r, 1);
        rig_run(r, 1);
        assert_at_least(r->up[1].received[LINK_RELIABLE], 100);
        link_close(r->up[1].link, "leaving");
        rig_run(r, 0.2);
    }
    assert_int_equal(seen.welcomes, 5);
    assert_at_least(seen.count, 700);
    for (uint32_t i = 0; i < seen.count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (seen.packets[i].key_and_nonce == seen.packets[j].key_and_nonce)
                assert_int_equal(seen.packets[i].message, seen.packets[j].message);
}

static void play_goes_on_at_a_new_address(void **state) {
    rig *r = *state;
    rig_set(r, 1, rig_conditions(100, 10, 5));
    rig_connect(r, 1);
    r->each_frame = chat;
    rig_run(r, 1);
    rtk_network_rebind(r->network, 1);
    char address[64];
    rig_run(r, 0.1);
    link_describe(r->down[1].link, address, sizeof address);
    assert_string_equal(address, "node 1:0");
    rig_run(r, 0.6);
    link_describe(r->down[1].link, address, sizeof address);
    assert_string_equal(address, "node 1:1");
    rig_await(r, &r->up[1], r->down[1].sent[LINK_RELIABLE], 1);
    assert_int_equal(r->down[1].opened, 1);
}

static const char *outcome_of_dial(rig *r, uint32_t node) {
    rig_dial(r, node);
    rig_run(r, 0.5);
    return r->up[node].reason;
}

static void a_full_server_says_so_and_has_room_again_later(void **state) {
    rig *r = *state;
    r->def.max_links = 1;
    rig_connect(r, 1);
    assert_contains(outcome_of_dial(r, 2), "example.test:7777: the server is full");
    link_close(r->up[1].link, "leaving");
    rig_run(r, 0.1);
    rig_connect(r, 2);
}

static void two_who_race_for_the_last_place_do_not_both_get_it(void **state) {
    rig *r = *state;
    r->def.max_links = 1;
    rig_start(r, 0);
    rig_dial(r, 1);
    assert_contains(outcome_of_dial(r, 2), "the server is full");
    assert_non_null(r->up[1].link);
}

static void another_game_is_refused(void **state) {
    rig *r = *state;
    rig_start(r, 0);
    r->def.game_id = "other";
    assert_contains(outcome_of_dial(r, 1), "another game");
}

static void a_pinned_key_must_match(void **state) {
    rig *r = *state;
    rig_start(r, 0);
    uint8_t key[LINK_KEY_BYTES];
    memcpy(key, r->nodes[0].endpoint->listen.identity.public_key, sizeof key);
    r->def.pinned_key = key;
    rig_connect(r, 1);
    assert_int_equal(r->nodes[1].warnings, 0);
    key[0] ^= 1;
    assert_contains(outcome_of_dial(r, 2), "pinned key");
    assert_int_equal(r->up[2].opened + r->down[2].opened, 0);
}

static void an_unverified_server_is_mentioned_once(void **state) {
    rig *r = *state;
    for (int round = 0; round < 4; round++) {
        rig_connect(r, 1);
        link_close(r->up[1].link, "leaving");
        rig_run(r, RIG_FRAME_SECONDS);
    }
    assert_int_equal(r->nodes[1].warnings, 1);
    assert_contains(r->nodes[1].warning, "server is unverified");
}

static void an_unreachable_server_is_named(void **state) {
    rig *r = *state;
    rig_dial(r, 1);
    rig_run(r, 4.9);
    assert_int_equal(r->up[1].closed, 0);
    rig_run(r, 0.3);
    assert_contains(r->up[1].reason, "example.test:7777 is unreachable");
}

static void probation_ends_after_five_seconds_or_64_kibibytes(void **state) {
    rig *r = *state;
    r->withholds_admission = true;
    for (uint32_t node = 1; node <= 4; node++) rig_connect(r, node);
    rig_send(&r->up[1], LINK_RELIABLE, 65536);
    rig_send(&r->up[2], LINK_RELIABLE, 65537);
    for (int i = 0; i < 70; i++) rig_send_payload(&r->up[3], 1000);
    link_admit(r->down[4].link);
    rig_run(r, 4);
    assert_int_equal(r->down[1].received[LINK_RELIABLE], 1);
    assert_int_equal(r->up[1].closed, 0);
    assert_contains(r->up[2].reason, "65536 bytes before being admitted");
    assert_contains(r->up[3].reason, "65536 bytes before being admitted");
    rig_run(r, 2);
    assert_contains(r->up[1].reason, "not admitted within 5 s");
    assert_int_equal(r->up[4].closed, 0);
}

static void silence_times_out_and_an_idle_link_does_not(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    rig_connect(r, 2);
    r->nodes[2].stalled = true;
    rig_run(r, 60);
    assert_contains(r->down[2].reason, "nothing received for 5 s");
    assert_int_equal(r->down[1].closed + r->up[1].closed, 0);
    assert_at_most((double)link_statistics(r->down[1].link)->bytes_out / 60, 250);
}

static void a_one_way_partition_ends_the_link_on_both_sides(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    rtk_conditions deaf = rig_conditions(0, 0, 0);
    deaf.down_blocked = true;
    rig_set(r, 1, deaf);
    rig_run(r, 7);
    assert_contains(r->up[1].reason, "timed out");
    assert_contains(r->down[1].reason, "timed out");
}

static void a_stall_or_a_bad_clock_in_this_process_drops_nothing(void **state) {
    rig *r = *state;
    r->def.timeout_seconds = 2;
    rig_set(r, 1, rig_conditions(100, 0, 0));
    rig_connect(r, 1);
    const double steps_seconds[] = {3, 600};
    for (size_t i = 0; i < COUNT_OF(steps_seconds); i++) {
        rig_run(r, 1);
        r->now += steps_seconds[i];
    }
    endpoint_receive(r->nodes[0].endpoint, NAN);
    endpoint_receive(r->nodes[1].endpoint, r->now - 700);
    rig_run(r, 3);
    rig_send(&r->up[1], LINK_RELIABLE, 10);
    rig_await(r, &r->down[1], 1, 0.2);
}

static void a_reason_survives_loss(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        rig r;
        rig_init(&r, seed);
        rig_connect(&r, 1);
        rig_connect(&r, 2);
        rig_set(&r, 1, rig_conditions(100, 20, 40));
        rig_set(&r, 2, rig_conditions(100, 20, 15));
        link_close(r.down[1].link, "kicked\nby\033the host");
        rig_run(&r, 1.5);
        assert_string_equal(r.up[1].reason, "kicked by the host");
        assert_int_equal(r.down[1].closed, 1);
        assert_int_equal(r.nodes[0].endpoint->link_count, 1);
        rig_start(&r, 0);
        rig_run(&r, 0.2);
        assert_string_equal(r.up[2].reason, "restarting");
        rig_free(&r);
    }
}

static void a_message_sent_just_before_a_close_goes_first(void **state) {
    rig *r = *state;
    rig_connect(r, 1);
    rig_send(&r->down[1], LINK_RELIABLE, 3000);
    link_close(r->down[1].link, "goodbye");
    assert_int_equal(rig_send(&r->down[1], LINK_RELIABLE, 1), RTK_NOT_CONNECTED);
    rig_run(r, 0.1);
    assert_int_equal(r->up[1].received[LINK_RELIABLE], 1);
    assert_string_equal(r->up[1].reason, "goodbye");
}

static void a_client_that_crashed_takes_its_own_place_on_a_full_server(void **state) {
    rig *r = *state;
    r->def.max_links = 1;
    rig_connect(r, 1);
    rig_set(r, 1, rig_conditions(0, 0, 100));
    rig_start(r, 1);
    rig_set(r, 1, rig_conditions(0, 0, 0));
    rig_connect(r, 1);
    assert_int_equal(r->down[1].closed, 1);
    rig_send(&r->down[1], LINK_RELIABLE, 10);
    rig_await(r, &r->up[1], 1, 0.1);
}

/* Memory comes back after each refusal, and the link must carry on from there. */
static void every_allocation_may_fail(void **state) {
    (void)state;
    for (size_t failing = 1;; failing++) {
        allocation_counts counts = {.refuse_from = failing};
        const rtk_allocator allocator = counting_allocator(&counts);
        rig r;
        rig_init(&r, 1);
        r.def.allocator = &allocator;
        rig_set(&r, 1, rig_conditions(50, 10, 10));
        if (rig_try_start(&r, 0) == RTK_OK && rig_try_start(&r, 1) == RTK_OK &&
            endpoint_dial(r.nodes[1].endpoint, "server", 1, &r.up[1].link, NULL) == RTK_OK) {
            link_set_user(r.up[1].link, &r.up[1]);
            rig_send(&r.up[1], LINK_RELIABLE, 100000);
            rig_send(&r.up[1], LINK_UNRELIABLE, 3000);
            rig_run(&r, 1.5);
            counts.refuse_from = 0;
            rig_await(&r, &r.down[1], r.up[1].sent[LINK_RELIABLE], 3);
        }
        rig_free(&r);
        assert_int_equal(counts.live, 0);
        if (counts.requests < failing) break;
    }
}

static void play(rig *r) {
    if (r->frame % 2 == 0) rig_send_payload(&r->up[1], 20);
    if (r->frame % 4 == 0) rig_fill_budget(&r->down[1], 1500);
    if (r->frame % 16 == 0) rig_send(&r->down[1], r->frame % 32 ? LINK_RELIABLE : LINK_UNRELIABLE, 40);
}

static void steady_play_allocates_nothing(void **state) {
    rig *r = *state;
    static allocation_counts counts;
    const rtk_allocator allocator = counting_allocator(&counts);
    r->def.allocator = &allocator;
    rig_set(r, 1, rig_conditions(150, 20, 5));
    rig_connect(r, 1);
    const size_t before = counts.requests;
    r->each_frame = play;
    rig_run(r, 60);
    assert_int_equal(counts.requests, before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        rig_test(no_key_and_nonce_cover_two_messages),
        rig_test(play_goes_on_at_a_new_address),
        rig_test(a_full_server_says_so_and_has_room_again_later),
        rig_test(two_who_race_for_the_last_place_do_not_both_get_it),
        rig_test(another_game_is_refused),
        rig_test(a_pinned_key_must_match),
        rig_test(an_unverified_server_is_mentioned_once),
        rig_test(an_unreachable_server_is_named),
        rig_test(probation_ends_after_five_seconds_or_64_kibibytes),
        rig_test(silence_times_out_and_an_idle_link_does_not),
        rig_test(a_one_way_partition_ends_the_link_on_both_sides),
        rig_test(a_stall_or_a_bad_clock_in_this_process_drops_nothing),
        cmocka_unit_test(a_reason_survives_loss),
        rig_test(a_message_sent_just_before_a_close_goes_first),
        rig_test(a_client_that_crashed_takes_its_own_place_on_a_full_server),
        cmocka_unit_test(every_allocation_may_fail),
        rig_test(steady_play_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
