/* Whatever the pipe does, a client decodes what the server held, and ends up with all of it. */
#include "replicate/server/state.h"
#include "rig.h"
#include "support/counting_allocator.h"

static void run_crowd(crowd *people, uint32_t steps) {
    for (uint32_t step = 0; step < steps; step++) {
        crowd_stir(people);
        rig_step(people->rig);
    }
}

static void worsen(rig_client *client, uint64_t *seed) {
    client->jitter = (uint32_t)(random_next(seed) % 4);
    client->loss = draw_between(seed, 0, 0.4);
    client->ack_loss = draw_between(seed, 0, 0.4);
    client->budget = random_next(seed) % 2 ? 0 : (uint32_t)draw_between(seed, 400, 2000);
}

static void every_record_is_the_servers_under_any_conditions(void **state) {
    (void)state;
    const rtk_tick starts[] = {0, 32700, UINT32_MAX - 200ULL, (1ULL << 48) - 100};
    const char *more = getenv("RETICK_SEEDS");
    for (uint64_t seed = 0; seed < (more ? strtoull(more, NULL, 10) : 8); seed++) {
        rig *game =
            rig_create((rig_def){.seed = seed, .first_tick = starts[seed % 4], .interest_radius = seed % 3 ? 0 : 25});
        crowd people;
        crowd_fill(&people, game, seed % 2 ? 500 : 120, 30, seed % 4 < 2 ? 0 : 0.004);
        for (uint32_t i = 0; i < RIG_CLIENTS; i++) {
            rig_client *client = rig_join(game, (uint32_t)(random_next(&game->seed) % 5));
            if (i > 0) worsen(client, &game->seed);
            sender_set_focus(client->snapshot_sender, people.members[i]);
            for (uint32_t each = 0; each < 4 * i; each++)
                if (world_entity(game->world, people.members[each]) &&
                    entity_is_on_grid(world_entity(game->world, people.members[each])) &&
                    record_view(world_entity(game->world, people.members[each])->state) == RTK_VIEW_AUTO)
                    client->predicted[client->predicted_count++] = people.members[each];
            run_crowd(&people, 50);
        }
        rig_converge(game);
        for (uint32_t i = 0; i < RIG_CLIENTS; i++) {
            assert_at_least(game->clients[i].records, 20);
            /* A packet that was overtaken may find its baselines gone. */
            assert_at_most(game->clients[i].refused, game->clients[i].jitter ? 10 : 0);
        }
        rig_destroy(game);
    }
}

static void a_blackout_longer_than_the_history_heals(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.seed = 1});
    crowd people;
    crowd_fill(&people, game, 80, 20, 0.002);
    rig_client *deaf = rig_join(game, 2), *mute = rig_join(game, 2), *distant = rig_join(game, 40);
    run_crowd(&people, 30);
    deaf->loss = mute->ack_loss = 1;
    run_crowd(&people, 150);
    deaf->loss = mute->ack_loss = 0;
    run_crowd(&people, 30);
    rig_converge(game);
    assert_at_least(distant->records, 1000);
    rig_destroy(game);
}

static void a_sleepers_baseline_outlives_the_history(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){0});
    const rtk_entity crate = rig_spawn(game, vec3(900, 800, 700), RTK_VIEW_INTERPOLATED);
    rig_client *client = rig_join(game, 3);
    rig_run(game, 500);
    rig_move(game, crate, vec3(900.004f, 800, 700));
    const rtk_tick rested_until = game->world->tick;
    rig_step(game);
    assert_between(client->packet_bytes - RIG_OVERHEAD, 4, 12);
    rig_run(game, 3);
    assert_int_equal(rig_held(client, crate)->held_until, rested_until);
    rig_converge(game);
    rig_destroy(game);
}

static void a_client_hears_that_a_body_has_stopped(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){0});
    const rtk_entity crate = rig_spawn(game, vec3_zero(), RTK_VIEW_INTERPOLATED);
    rig_client *client = rig_join(game, 0);
    rig_run(game, 20);
    rig_move(game, crate, vec3(1, 0, 0));
    rig_step(game);
    const rtk_tick stopped = game->world->tick;
    rig_run(game, 5);
    assert_true(rig_held(client, crate)->tick > stopped);
    rig_destroy(game);
}

enum { RANKED = 256 };

/* All move as fast. Those from `first` to `end` zigzag, and the rest go straight. Returns how
 * many times as many records one of the first kind gets as one of the second. */
static double share_of_zigzags(uint32_t first, uint32_t end, float priority) {
    rig *game = rig_create((rig_def){0});
    rtk_entity bodies[RANKED];
    for (uint32_t i = 0; i < RANKED; i++) {
        rtk_entity_def def = rig_body(vec3((float)i, 0, 0), RTK_VIEW_INTERPOLATED);
        if (i >= first && i < end) def.priority = priority;
        assert_int_equal(rtk_spawn(game->world, &def, &bodies[i]), RTK_OK);
    }
    rig_client *client = rig_join(game, 2);
    rig_run(game, 30);
    client->budget = 200;
    const rtk_entity watched[2] = {bodies[first], bodies[0]};
    rtk_tick newest[2] = {0};
    uint32_t records[2] = {0};
    uint64_t seed = 1;
    rtk_vec3 strides[RANKED];
    for (uint32_t step = 0; step < 200; step++) {
        for (uint32_t i = 0; i < RANKED; i++) {
            if (step == 0 || (i >= first && i < end)) strides[i] = vec3_scale(draw_direction(&seed), 0.1f);
            rig_move(game, bodies[i],
                     vec3_add(world_entity(game->world, bodies[i])->state->motion.position, strides[i]));
        }
        rig_step(game);
        for (int i = 0; i < 2; i++) {
            records[i] += step >= 40 && rig_held(client, watched[i])->tick != newest[i];
            newest[i] = rig_held(client, watched[i])->tick;
        }
    }
    assert_at_least(records[1], 3);
    rig_converge(game);
    rig_destroy(game);
    return (double)records[0] / records[1];
}

static void under_the_cap_what_a_client_cannot_foresee_goes_first_and_nothing_starves(void **state) {
    (void)state;
    assert_at_least(share_of_zigzags(128, 192, 1), 2);
}

static void an_entity_of_high_priority_goes_without_its_neighbours(void **state) {
    (void)state;
    assert_at_least(share_of_zigzags(10, 11, 8), 2);
}

static void clients_with_the_same_acks_get_the_same_bytes(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.seed = 2});
    crowd people;
    crowd_fill(&people, game, 200, 20, 0);
    const rig_client *early = rig_join(game, 2);
    run_crowd(&people, 10);
    const rig_client *late = rig_join(game, 2);
    run_crowd(&people, 40);
    assert_int_equal(early->packet_bytes, late->packet_bytes);
    assert_memory_equal(early->packet, late->packet, 50);
    rig_destroy(game);
}

/* Each client has a budget for a little over half of what moves. Returns the share of their bytes that was coded. */
static double share_coded_under_the_cap(uint32_t clients) {
    enum { BODIES = 512, DELAY = 2 };
    rig *game = rig_create((rig_def){.seed = 4});
    rtk_entity bodies[BODIES];
    for (uint32_t i = 0; i < BODIES; i++) bodies[i] = rig_spawn(game, vec3_zero(), RTK_VIEW_INTERPOLATED);
    for (uint32_t i = 0; i < clients; i++) rig_join(game, DELAY);
    rig_run(game, 10);
    double coded = 0, sent = 0;
    for (uint32_t step = 0; step < 80; step++) {
        for (uint32_t i = 0; i < clients; i++)
            game->clients[i].budget = 900 + (uint32_t)(random_next(&game->seed) % 100);
        for (uint32_t i = 0; i < BODIES; i++) {
            const float angle = (float)step / 16 + (float)i;
            rig_move(game, bodies[i], vec3(cosf(angle), sinf(1.3f * angle), sinf(angle)));
        }
        rig_step(game);
        if (step < 40) continue;
        coded += (double)game->replicator->chunk_cache.wanted_bytes;
        for (const rig_client *each = game->clients; each < game->clients + clients; each++) {
            assert_true(sender_is_rationed(each->snapshot_sender));
            sent += each->packet_bytes;
            for (uint32_t i = 0; i < BODIES; i += 32)
                assert_at_most(game->world->tick - rig_held(each, bodies[i])->tick, 2 * (DELAY + 2));
        }
    }
    rig_converge(game);
    rig_destroy(game);
    return coded / sent;
}

static void many_rationed_clients_keep_a_beat_and_so_share_more_chunks(void **state) {
    (void)state;
    assert_at_most(share_coded_under_the_cap(16), 0.7 * share_coded_under_the_cap(15));
}

static void with_no_client_moves_wait_until_one_joins(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){0});
    const rtk_entity mover = rig_spawn(game, vec3_zero(), RTK_VIEW_INTERPOLATED);
    const rtk_entity doomed = rig_spawn(game, vec3_zero(), RTK_VIEW_INTERPOLATED);
    const entity_list *waiting = &game->world->changed[CHANGES_WIRE];
    rig_step(game);
    for (uint32_t step = 1; step <= 10; step++) {
        rig_move(game, mover, vec3((float)step, 0, 0));
        if (step == 5) assert_int_equal(rtk_despawn(game->world, doomed), RTK_OK);
        rig_step(game);
        assert_int_equal(waiting->count, step != 5);
    }
    const rig_client *client = rig_join(game, 1);
    rig_run(game, 3);
    assert_int_equal(waiting->count, 0);
    assert_non_null(rig_held(client, mover));
    rig_converge(game);
    rig_destroy(game);
}

static void write_tome(rig *game, rtk_entity book) {
    tome text = {0};
    for (size_t page = 0; page < 6; page++)
        for (size_t i = 0; i < 255; i++) text.pages[page][i] = (char)('!' + random_next(&game->seed) % 90);
    assert_int_equal(rtk_set(game->world, book, game->tome, &text), RTK_OK);
}

static void a_record_larger_than_a_packet_arrives_and_then_costs_only_its_changes(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.seed = 3});
    crowd people;
    crowd_fill(&people, game, 10, 5, 0);
    const rtk_entity book = rig_spawn(game, vec3_zero(), RTK_VIEW_AUTO);
    write_tome(game, book);
    rig_client *reader = rig_join(game, 2), *poor = rig_join(game, 3), *holder = rig_join(game, 1);
    poor->budget = 250;
    poor->loss = holder->loss = 0.1;
    holder->predicted[holder->predicted_count++] = book;
    for (uint32_t step = 0; step < 200; step++) {
        if (step % 50 == 10) write_tome(game, book);
        rig_move(game, book, vec3((float)step / 10, 0, 0));
        run_crowd(&people, 1);
    }
    assert_at_most(reader->packet_bytes + reader->message_bytes, 300);
    assert_int_equal(rig_held(reader, book)->tick, game->world->tick - 4);
    assert_at_least(holder->sets, 150);
    rig_converge(game);
    rig_destroy(game);
}

static void a_set_that_spans_packets_comes_whole_or_not_at_all(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.seed = 4});
    rig_client *client = rig_join(game, 2);
    client->jitter = 2;
    client->loss = client->ack_loss = 0.1;
    for (; client->predicted_count < RIG_SET; client->predicted_count++)
        client->predicted[client->predicted_count] = rig_spawn(game, vec3_zero(), RTK_VIEW_PREDICTED);
    for (uint32_t step = 0; step < 100; step++) {
        for (uint32_t i = 0; i < RIG_SET; i++) {
            const rtk_motion motion = {draw_vec3(&game->seed, 50), draw_rotation(&game->seed),
                                       draw_vec3(&game->seed, 9), draw_vec3(&game->seed, 9)};
            world_set_motion(game->world, world_entity(game->world, client->predicted[i]), &motion, false, step % 3);
        }
        rig_step(game);
        assert_true(client->sets == 0 || client->last_set_count == RIG_SET);
    }
    assert_at_least(client->set_bytes, 2 * RIG_PAYLOAD);
    assert_between(client->sets, 30, 90);
    rig_converge(game);
    assert_int_equal(client->last_set_count, 0);
    rig_destroy(game);
}

static void scramble(rig *game, rig_client *to, flight *item) {
    (void)to;
    const uint64_t luck = random_next(&game->seed);
    if (game->step < 12 && item->kind == FLIGHT_MESSAGE && luck % 16 != 0) return;
    const uint32_t at = (uint32_t)(luck >> 32) % item->size;
    if (luck % 4 == 0) item->data[at] ^= (uint8_t)(1 << (luck >> 8 & 7));
    if (luck % 4 == 1) item->size = at;
    for (uint32_t i = at; luck % 4 == 2 && i < item->size; i++) item->data[i] = (uint8_t)random_next(&game->seed);
}

static void garbage_is_refused_or_harmless(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 6; seed++) {
        rig *game = rig_create((rig_def){.seed = seed});
        game->tamper = scramble;
        game->unchecked = true;
        crowd people;
        crowd_fill(&people, game, 60, 20, 0.01);
        for (uint32_t i = 0; i < RIG_CLIENTS; i++) {
            rig_client *client = rig_join(game, i);
            for (; client->predicted_count < 20 * i; client->predicted_count++)
                client->predicted[client->predicted_count] = people.members[client->predicted_count];
        }
        run_crowd(&people, 120);
        for (uint32_t i = 0; i < RIG_CLIENTS; i++) assert_at_least(game->clients[i].refused, 10);
        rig_destroy(game);
    }
}

static void the_server_recovers_from_any_refused_allocation(void **state) {
    (void)state;
    for (size_t refused = 1, reached = 1; reached; refused += 1 + refused / 16) {
        allocation_counts counts = {.refuse_from = refused};
        const rtk_allocator allocator = counting_allocator(&counts);
        rig *game = rig_create((rig_def){.seed = 5, .allocator = &allocator, .interest_radius = 15});
        if (game) {
            game->may_fail = true;
            crowd people;
            crowd_fill(&people, game, 70, 10, 0.01);
            rig_client *client = rig_join(game, 1);
            client->predicted[client->predicted_count++] = rig_spawn(game, vec3_zero(), RTK_VIEW_PREDICTED);
            if (client->snapshot_sender) sender_set_focus(client->snapshot_sender, client->predicted[0]);
            run_crowd(&people, 12);
            reached = counts.requests >= refused;
            counts.refuse_from = 0;
            rig_converge(game);
            rig_destroy(game);
        }
        assert_int_equal(counts.live, 0);
    }
}

static void a_steady_snapshot_allocates_nothing(void **state) {
    (void)state;
    allocation_counts counts = {0};
    const rtk_allocator allocator = counting_allocator(&counts);
    rig *game = rig_create((rig_def){.allocator = &allocator});
    rig_client *client = rig_join(game, 3);
    client->loss = 0.05;
    rtk_entity bodies[300];
    for (uint32_t i = 0; i < 300; i++) bodies[i] = rig_spawn(game, vec3_zero(), RTK_VIEW_AUTO);
    for (; client->predicted_count < 8; client->predicted_count++)
        client->predicted[client->predicted_count] = bodies[client->predicted_count];
    size_t settled = 0;
    for (uint32_t step = 0; step < 300; step++) {
        for (uint32_t i = 0; i < 300; i++) rig_move(game, bodies[i], draw_vec3(&game->seed, 1));
        rig_step(game);
        if (step == 100) settled = counts.requests;
    }
    assert_int_equal(counts.requests, settled);
    rig_destroy(game);
}

static uint64_t sent_hash;

static void hash_flight(rig *game, rig_client *to, flight *item) {
    (void)game;
    sent_hash = hash_bytes(sent_hash + to->id, item->data, item->size);
}

static uint64_t hash_of_a_match(bool swaps_workers) {
    rig *game = rig_create((rig_def){.seed = 5});
    game->swaps_workers = swaps_workers;
    game->tamper = hash_flight;
    sent_hash = 0;
    crowd people;
    crowd_fill(&people, game, 300, 30, 0.004);
    for (uint32_t i = 0; i < RIG_CLIENTS; i++) {
        rig_client *client = rig_join(game, i / 2);
        if (i == RIG_CLIENTS - 1) client->budget = 400;
    }
    run_crowd(&people, 60);
    rig_converge(game);
    rig_destroy(game);
    return sent_hash;
}

static void a_client_gets_the_same_bytes_whichever_worker_writes_them(void **state) {
    (void)state;
    const uint64_t from_one = hash_of_a_match(false);
    assert_int_not_equal(from_one, 0);
    assert_int_equal(hash_of_a_match(true), from_one);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_record_is_the_servers_under_any_conditions),
        cmocka_unit_test(a_blackout_longer_than_the_history_heals),
        cmocka_unit_test(a_sleepers_baseline_outlives_the_history),
        cmocka_unit_test(a_client_hears_that_a_body_has_stopped),
        cmocka_unit_test(under_the_cap_what_a_client_cannot_foresee_goes_first_and_nothing_starves),
        cmocka_unit_test(an_entity_of_high_priority_goes_without_its_neighbours),
        cmocka_unit_test(clients_with_the_same_acks_get_the_same_bytes),
        cmocka_unit_test(many_rationed_clients_keep_a_beat_and_so_share_more_chunks),
        cmocka_unit_test(with_no_client_moves_wait_until_one_joins),
        cmocka_unit_test(a_client_gets_the_same_bytes_whichever_worker_writes_them),
        cmocka_unit_test(a_record_larger_than_a_packet_arrives_and_then_costs_only_its_changes),
        cmocka_unit_test(a_set_that_spans_packets_comes_whole_or_not_at_all),
        cmocka_unit_test(garbage_is_refused_or_harmless),
        cmocka_unit_test(the_server_recovers_from_any_refused_allocation),
        cmocka_unit_test(a_steady_snapshot_allocates_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
