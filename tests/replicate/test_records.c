/* What each option of an entity changes in what is sent. */
#include "retick/body.h"
#include "rig.h"

static const record *held(const rig_client *client, rtk_entity on_server) {
    const version *newest = rig_held(client, on_server);
    assert_non_null(newest);
    return version_record(newest);
}

static rtk_entity spawn(rig *game, const rtk_entity_def *def) {
    rtk_entity spawned;
    assert_int_equal(rtk_spawn(game->world, def, &spawned), RTK_OK);
    return spawned;
}

static void sync_rotation_and_sync_scale_decide_what_is_sent(void **state) {
    (void)state;
    const rtk_quat first = true_turn(quat_identity(), vec3(0, 1, 0), 1), later = true_turn(first, vec3(1, 0, 0), 1);
    for (unsigned options = 0; options < 4; options++) {
        rig *game = rig_create((rig_def){0});
        game->unchecked = true;
        rtk_entity_def def = rig_body(vec3_zero(), RTK_VIEW_INTERPOLATED);
        def.rotation = first;
        def.scale = vec3(2, 2, 2);
        def.sync_rotation = options & 1;
        def.sync_scale = options & 2;
        const rtk_entity crate = spawn(game, &def);
        const rig_client *client = rig_join(game, 0);
        rig_run(game, 5);

        assert_int_equal(rtk_set_rotation(game->world, crate, later), RTK_OK);
        rig_step(game);
        assert_int_equal(client->packet_bytes > 2 + RIG_OVERHEAD, def.sync_rotation);
        assert_at_most(true_angle_between(held(client, crate)->motion.rotation, def.sync_rotation ? later : first),
                       0.01);
        rig_run(game, 5);

        assert_int_equal(rtk_set_scale(game->world, crate, vec3(3, 3, 3)), RTK_OK);
        rig_step(game);
        assert_int_equal(client->packet_bytes > 2 + RIG_OVERHEAD, def.sync_scale);
        assert_near(record_local(held(client, crate), game->schema).scale.x, def.sync_scale ? 3 : 2, 0);
        rig_destroy(game);
    }
}

static void a_sleeper_goes_exactly_and_a_forecast_body_with_its_velocities(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){0});
    const rtk_entity crate = rig_spawn(game, vec3_zero(), RTK_VIEW_AUTO);
    entity *sleeper = world_entity(game->world, crate);
    const rtk_entity ball = rig_spawn(game, vec3_zero(), RTK_VIEW_FORECAST);
    const rig_client *client = rig_join(game, 0);
    rtk_motion motion = {vec3(1.2345f, 2.3456f, 3.4567f), draw_rotation(&game->seed), vec3(1, 2, 3), vec3(4, 5, 6)};
    world_set_motion(game->world, sleeper, &motion, false, 0);
    world_set_motion(game->world, world_entity(game->world, ball), &motion, false, 0);
    rig_step(game);
    assert_int_equal(held(client, crate)->detail, DETAIL_POSE);
    assert_true(vec3_equal(held(client, ball)->motion.velocity, motion.velocity));
    assert_true(vec3_equal(held(client, ball)->motion.angular_velocity, motion.angular_velocity));

    motion.velocity = motion.angular_velocity = vec3_zero();
    world_set_motion(game->world, sleeper, &motion, true, 0);
    rig_step(game);
    assert_true(record_equal(held(client, crate), sleeper->state));
    rig_destroy(game);
}

static void an_owner_only_field_never_enters_a_shared_chunk(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){0});
    const rtk_entity hero = rig_spawn(game, vec3_zero(), RTK_VIEW_AUTO);
    rig_client *owner = rig_join(game, 0);
    const rig_client *rival = rig_join(game, 0);
    assert_int_equal(rtk_set_owner(game->world, hero, owner->id), RTK_OK);
    owner->predicted[owner->predicted_count++] = hero;
    for (int32_t secret = 1; secret < 10; secret++) {
        assert_int_equal(rtk_set(game->world, hero, game->stats, &(stats){.secret = secret}), RTK_OK);
        rig_step(game);
        assert_int_equal(rival->packet_bytes, 2 + RIG_OVERHEAD);
    }
    assert_int_equal(owner->sets, 9);
    rig_destroy(game);
}

static void a_mesh_is_sent_once_however_many_use_it(void **state) {
    (void)state;
    rig *game = rig_create((rig_def){0});
    const rig_client *client = rig_join(game, 0);
    rtk_vec3 corners[300];
    uint32_t indices[300];
    for (uint32_t i = 0; i < 300; i++) corners[i] = draw_vec3(&game->seed, 5), indices[i] = i;
    const rtk_mesh rock = {.vertices = corners, .vertex_count = 300, .indices = indices, .index_count = 300};
    rtk_entity_def def = rig_body(vec3_zero(), RTK_VIEW_AUTO);
    def.body = RTK_BODY_STATIC;
    def.shape = (rtk_shape){.kind = RTK_SHAPE_MESH, .mesh = &rock};
    for (int i = 0; i < 3; i++) {
        const rtk_entity spawned = spawn(game, &def);
        rig_step(game);
        assert_int_equal(client->message_bytes > sizeof corners, i == 0);
        const entity *replica = world_by_ref(client->world, world_entity(game->world, spawned)->ref);
        assert_memory_equal(replica->blueprint.def.shape.mesh->vertices, corners, sizeof corners);
    }
    rig_destroy(game);
}

/* The game's mask travels in two words, and the second only for a schema that needs it. */
static void a_component_comes_and_goes_in_each_of_the_games_slots(void **state) {
    (void)state;
    for (uint32_t spare = 0; spare <= RTK_MAX_COMPONENTS - 2; spare++) {
        rig *game = rig_create((rig_def){.spare_components = spare});
        const unsigned slot = schema_component(game->schema, game->tome)->slot;
        assert_int_equal(slot, SLOT_FIRST_GAME + spare + 1);
        const rtk_entity book = rig_spawn(game, vec3_zero(), RTK_VIEW_AUTO);
        const rig_client *client = rig_join(game, 0);
        rig_run(game, 3);
        assert_int_equal(rtk_set(game->world, book, game->tome, &(tome){{"first page"}}), RTK_OK);
        rig_run(game, 3);
        assert_true(record_has(held(client, book), slot));
        assert_string_equal((const char *)record_words(held(client, book), game->schema, slot), "first page");
        assert_int_equal(rtk_remove(game->world, book, game->tome), RTK_OK);
        rig_run(game, 3);
        assert_false(record_has(held(client, book), slot));
        rig_destroy(game);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sync_rotation_and_sync_scale_decide_what_is_sent),
        cmocka_unit_test(a_sleeper_goes_exactly_and_a_forecast_body_with_its_velocities),
        cmocka_unit_test(an_owner_only_field_never_enters_a_shared_chunk),
        cmocka_unit_test(a_mesh_is_sent_once_however_many_use_it),
        cmocka_unit_test(a_component_comes_and_goes_in_each_of_the_games_slots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
