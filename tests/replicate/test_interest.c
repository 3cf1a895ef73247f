/* What a client may see, and what it gets first. */
#include "retick/body.h"
#include "rig.h"

static rtk_entity spawn_at(rig *game, float x) { return rig_spawn(game, vec3(x, 0, 0), RTK_VIEW_INTERPOLATED); }

static rig_client *join_with_focus(rig *game, rtk_entity *focus) {
    rig_client *client = rig_join(game, 0);
    *focus = spawn_at(game, 0);
    sender_set_focus(client->snapshot_sender, *focus);
    return client;
}

static void distance_has_hysteresis_whichever_of_the_two_moves(void **state) {
    (void)state;
    for (int focus_moves = 0; focus_moves < 2; focus_moves++) {
        rig *game = rig_create((rig_def){.interest_radius = 20});
        rtk_entity focus;
        const rig_client *client = join_with_focus(game, &focus);
        const rtk_entity crate = spawn_at(game, focus_moves ? 0 : 30);
        /* Between the origins. The crate is a ball of 0.5 m. */
        const float metres[] = {30, 20.6f, 20, 22.4f, 23, 21.5f, 5, 5000, -19, -23};
        const bool seen[] = {false, false, true, true, false, false, true, false, true, false};
        for (size_t i = 0; i < COUNT_OF(metres); i++) {
            rig_move(game, focus_moves ? focus : crate, vec3(metres[i], 0, 0));
            rig_step(game);
            assert_int_equal(rig_held(client, crate) != NULL, seen[i]);
        }
        rig_destroy(game);
    }
}

static void the_grid_agrees_with_measuring_every_entity(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.seed = 9, .interest_radius = 20});
    crowd people;
    crowd_fill(&people, game, 400, 40, 0.002);
    rtk_entity focus;
    const rig_client *client = join_with_focus(game, &focus);
    uint32_t seen_count = 0;
    for (uint32_t step = 0; step < 200; step++) {
        const rtk_vec3 centre = vec3(-30 + 0.3f * (float)step, 0, 0);
        rig_move(game, focus, centre);
        crowd_stir(&people);
        rig_step(game);
        for (uint32_t i = 0; i < people.count; i++) {
            const entity *each = world_entity(game->world, people.members[i]);
            const bool seen = sender_can_see(client->snapshot_sender, each),
                       owned = record_owner(each->state) == client->id;
            const float metres = vec3_distance(each->state->motion.position, centre) - 0.5f;
            assert_true(seen ? owned || metres < 22.45f : !owned && metres > 19.55f);
            seen_count += seen;
        }
    }
    assert_between(seen_count / 200.0, 10, 100);
    rig_converge(game);
    rig_destroy(game);
}

static float distance_to_box(rtk_vec3 point, const rtk_motion *pose, rtk_vec3 size) {
    const rtk_vec3 local = quat_rotate(quat_inverse(pose->rotation), vec3_sub(point, pose->position));
    return vec3_length(vec3(float_max(0, fabsf(local.x) - size.x / 2), float_max(0, fabsf(local.y) - size.y / 2),
                            float_max(0, fabsf(local.z) - size.z / 2)));
}

/* Beams from 1 m to 16 km long, at any angle. Half of them turn about their origins, which never move. */
static void distance_is_to_the_bounds_whatever_the_size(void **state) {
    (void)state;
    enum { BEAMS = 120 };
    rig *game = rig_create((rig_def){.seed = 3, .interest_radius = 20});
    rtk_entity focus, beams[BEAMS];
    const rig_client *client = join_with_focus(game, &focus);
    for (uint32_t i = 0; i < BEAMS; i++) {
        const float length = (float)(1U << i % 15);
        rtk_entity_def def = rig_body(draw_vec3(&game->seed, 30), RTK_VIEW_INTERPOLATED);
        def.rotation = quat_turn(quat_identity(), draw_vec3(&game->seed, 3));
        def.position = vec3_add(def.position, quat_rotate(def.rotation, vec3(0.45f * length, 0, 0)));
        def.shape = (rtk_shape){.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}};
        def.scale = vec3(i % 2 ? 1 : float_min(length, 64), 1, 1);
        def.sync_scale = true;
        def.shape.size.x = length / def.scale.x;
        assert_int_equal(rtk_spawn(game->world, &def, &beams[i]), RTK_OK);
    }
    uint32_t seen_from_afar = 0, unseen = 0;
    for (uint32_t step = 0; step < 150; step++) {
        const rtk_vec3 centre = vec3(-60 + 0.8f * (float)step, 0, 0);
        rig_move(game, focus, centre);
        for (uint32_t i = 0; i < BEAMS; i += 2) {
            entity *beam = world_entity(game->world, beams[i]);
            rtk_motion turned = beam->state->motion;
            turned.rotation = quat_turn(turned.rotation, vec3(0, 0.001f, 0));
            world_set_motion(game->world, beam, &turned, false, 0);
        }
        rig_step(game);
        for (uint32_t i = 0; i < BEAMS; i++) {
            const entity *beam = world_entity(game->world, beams[i]);
            const float metres = distance_to_box(centre, &beam->state->motion, vec3((float)(1U << i % 15), 1, 1));
            const bool seen = sender_can_see(client->snapshot_sender, beam);
            assert_true(seen ? metres < 22.05f : metres > 19.95f);
            seen_from_afar += seen && vec3_distance(beam->state->motion.position, centre) > 100;
            unseen += !seen;
        }
    }
    assert_at_least(seen_from_afar, 500);
    assert_at_least(unseen, 500);
    rig_destroy(game);
}

static void bounds_hold_a_mesh_and_follow_children_that_are_not_networked(void **state) {
    (void)state;
    static const rtk_vec3 CORNERS[] = {{-90, 0, 0}, {-80, 0, 0}, {-85, 0, 5}, {-85, 5, 0}};
    static const rtk_mesh ROCK = {CORNERS, NULL, COUNT_OF(CORNERS), 0};
    rig *game = rig_create((rig_def){.interest_radius = 20});
    rtk_entity focus, jetty;
    const rig_client *client = join_with_focus(game, &focus);
    const rtk_entity ship = spawn_at(game, 100);
    rig_step(game);
    assert_null(rig_held(client, ship));
    rtk_entity_def def = rig_body(vec3_zero(), RTK_VIEW_AUTO);
    def.networked = false;
    def.parent = ship;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_HULL, .mesh = &ROCK};
    assert_int_equal(rtk_spawn(game->world, &def, &jetty), RTK_OK);
    rig_step(game);
    assert_non_null(rig_held(client, ship));
    assert_int_equal(rtk_despawn(game->world, jetty), RTK_OK);
    rig_step(game);
    assert_null(rig_held(client, ship));
    rig_destroy(game);
}

static void a_client_sees_its_room_and_room_zero(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){0});
    const rtk_entity hall = spawn_at(game, 0), attic = spawn_at(game, 1), cellar = spawn_at(game, 2);
    assert_int_equal(rtk_set_room(game->world, attic, 1), RTK_OK);
    assert_int_equal(rtk_set_room(game->world, cellar, 2), RTK_OK);
    rig_client *client = rig_join(game, 0);
    sender_set_room(client->snapshot_sender, 1);
    rig_step(game);
    assert_true(rig_held(client, hall) && rig_held(client, attic) && !rig_held(client, cellar));
    sender_set_room(client->snapshot_sender, 2);
    rig_step(game);
    assert_true(rig_held(client, hall) && !rig_held(client, attic) && rig_held(client, cellar));
    assert_int_equal(rtk_set_room(game->world, hall, 7), RTK_OK);
    rig_step(game);
    assert_null(rig_held(client, hall));
    rig_destroy(game);
}

typedef struct rule {
    rtk_entity hidden;
    uint32_t asked;
} rule;

static bool hides_one(rtk_world *world, rtk_client_id client, rtk_entity subject, void *user) {
    (void)world;
    rule *self = user;
    self->asked++;
    return client != 1 || subject != self->hidden;
}

static void the_games_rule_is_asked_once_and_again_on_request(void **state) {
    (void)state;
    rule law = {0};
    rig *game = rig_create((rig_def){.can_see = hides_one, .user = &law});
    const rtk_entity spy = law.hidden = spawn_at(game, 0), guard = spawn_at(game, 1);
    const rig_client *fooled = rig_join(game, 0), *other = rig_join(game, 0);
    for (int step = 0; step < 10; step++) {
        rig_move(game, spy, vec3((float)step, 0, 0));
        rig_step(game);
    }
    assert_true(!rig_held(fooled, spy) && rig_held(fooled, guard) && rig_held(other, spy));
    assert_int_equal(law.asked, 4);

    law.hidden = guard;
    replicator_refresh_interest(game->replicator, fooled->snapshot_sender, world_entity(game->world, spy));
    rig_step(game);
    assert_true(rig_held(fooled, spy) && rig_held(fooled, guard));
    replicator_refresh_interest(game->replicator, NULL, NULL);
    rig_step(game);
    assert_null(rig_held(fooled, guard));
    assert_int_equal(rtk_set_owner(game->world, guard, fooled->id), RTK_OK);
    rig_step(game);
    assert_non_null(rig_held(fooled, guard));
    rig_destroy(game);
}

static void a_child_goes_with_its_root_and_the_placeless_go_everywhere(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.interest_radius = 20});
    rtk_entity focus, board;
    const rig_client *client = join_with_focus(game, &focus);
    const rtk_entity mast = spawn_at(game, 100), flag = spawn_at(game, 1);
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.networked = def.placeless = true;
    assert_int_equal(rtk_spawn(game->world, &def, &board), RTK_OK);
    rig_step(game);
    assert_true(rig_held(client, flag) && !rig_held(client, mast));
    assert_int_equal(rtk_set_parent(game->world, flag, mast), RTK_OK);
    rig_move(game, mast, vec3(200, 0, 0));
    rig_step(game);
    assert_null(rig_held(client, flag));
    rig_move(game, focus, vec3(195, 0, 0));
    rig_step(game);
    assert_true(rig_held(client, flag) && rig_held(client, mast) && rig_held(client, board));
    assert_int_equal(rtk_set_parent(game->world, flag, 0), RTK_OK);
    rig_step(game);
    assert_true(!rig_held(client, flag) && rig_held(client, mast));
    rig_destroy(game);
}

static void a_late_join_streams_nearest_first_with_progress(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.seed = 6});
    crowd people;
    crowd_fill(&people, game, 600, 100, 0);
    rig_run(game, 5);
    rtk_entity focus;
    rig_client *client = join_with_focus(game, &focus);
    client->budget = 500;
    uint32_t steps = 0;
    for (float progress = 0; progress < 1 && steps < 200; steps++) {
        rig_step(game);
        assert_true(receiver_progress(client->snapshot_receiver) > progress);
        progress = receiver_progress(client->snapshot_receiver);
        assert_at_most(sender_progress(client->snapshot_sender), progress);
        float farthest_held = 0, nearest_missing = INFINITY;
        for (uint32_t i = 0; i < people.count; i++) {
            const float metres = vec3_length(rtk_get_motion(game->world, people.members[i]).position);
            if (rig_held(client, people.members[i]))
                farthest_held = float_max(farthest_held, metres);
            else
                nearest_missing = float_min(nearest_missing, metres);
        }
        assert_at_most(farthest_held, nearest_missing);
    }
    assert_between(steps, 10, 100);
    rig_converge(game);
    rig_destroy(game);
}

/* Four blocks of 64 that all keep moving: near, far, far but weighty, and far and slight. */
static void under_a_cap_the_near_and_weighty_go_oftener_and_nothing_starves(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){.seed = 7});
    rtk_entity bodies[256], focus;
    for (uint32_t i = 0; i < 256; i++) {
        bodies[i] = spawn_at(game, 0);
        assert_int_equal(rtk_set_priority(game->world, bodies[i], i < 128 ? 1 : i < 192 ? 8 : 0.001f), RTK_OK);
    }
    rig_client *client = join_with_focus(game, &focus);
    rig_run(game, 20);
    client->budget = 400;
    uint32_t updates[256] = {0};
    for (uint32_t step = 0; step < 600; step++) {
        for (uint32_t i = 0; i < 256; i++)
            rig_move(game, bodies[i], vec3_add(vec3(i < 64 ? 0 : 60, 0, 0), draw_vec3(&game->seed, 1)));
        rig_step(game);
        for (uint32_t i = 0; i < 256; i++) updates[i] += rig_held(client, bodies[i])->tick == game->world->tick;
    }
    for (uint32_t i = 0; i < 64; i++) {
        assert_at_least(updates[i], 2 * updates[64 + i]);
        assert_at_least(updates[128 + i], 2 * updates[64 + i]);
        assert_between(updates[192 + i], 4, updates[64 + i]);
    }
    rig_converge(game);
    rig_destroy(game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distance_has_hysteresis_whichever_of_the_two_moves),
        cmocka_unit_test(the_grid_agrees_with_measuring_every_entity),
        cmocka_unit_test(distance_is_to_the_bounds_whatever_the_size),
        cmocka_unit_test(bounds_hold_a_mesh_and_follow_children_that_are_not_networked),
        cmocka_unit_test(a_client_sees_its_room_and_room_zero),
        cmocka_unit_test(the_games_rule_is_asked_once_and_again_on_request),
        cmocka_unit_test(a_child_goes_with_its_root_and_the_placeless_go_everywhere),
        cmocka_unit_test(a_late_join_streams_nearest_first_with_progress),
        cmocka_unit_test(under_a_cap_the_near_and_weighty_go_oftener_and_nothing_starves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
