/* rtk_poll_screen, held in every frame to what rtk_drawn shows. */
#include <stdio.h>

#include "support/match.h"

enum { MOST_NODES = 256 };

/* An engine's node. */
typedef struct shown {
    rtk_entity entity;
    char name[RTK_MAX_NAME + 1];
    bool is_shown, is_removed;
    rtk_transform transform;
    uint32_t counts[RTK_SCREEN_REMOVED + 1];
} shown;

typedef struct engine {
    shown nodes[MOST_NODES];
    uint32_t count, last_events;
    bool looks_away;
} engine;

static engine *engine_of(const node *self) { return (engine *)self->game->notes + self->number; }

static shown *node_for(engine *self, rtk_entity entity) {
    for (uint32_t i = 0; i < self->count; i++)
        if (self->nodes[i].entity == entity && !self->nodes[i].is_removed) return &self->nodes[i];
    return NULL;
}

static void add_node(node *self, const rtk_screen_event *event) {
    engine *picture = engine_of(self);
    const rtk_entity parent = rtk_parent(self->world, event->entity);
    assert_null(node_for(picture, event->entity));
    assert_true(picture->count < MOST_NODES && (!parent || node_for(picture, parent)));
    shown *added = &picture->nodes[picture->count++];
    *added = (shown){.entity = event->entity};
    (void)snprintf(added->name, sizeof added->name, "%s", rtk_name(self->world, event->entity));
    assert_ok(rtk_set_user_data(self->world, event->entity, picture->count));
}

static void take(node *self, const rtk_screen_event *event) {
    engine *picture = engine_of(self);
    if (event->type == RTK_SCREEN_ADDED) add_node(self, event);
    shown *target = node_for(picture, event->entity);
    assert_non_null(target);
    if (event->type != RTK_SCREEN_ADDED) assert_int_equal(event->user_data, target - picture->nodes + 1);
    assert_int_equal(target->is_shown, event->type == RTK_SCREEN_MOVED || event->type == RTK_SCREEN_HIDDEN);
    target->counts[event->type]++;
    target->is_shown = event->type == RTK_SCREEN_SHOWN || event->type == RTK_SCREEN_MOVED;
    target->is_removed = event->type == RTK_SCREEN_REMOVED;
    target->transform = event->transform;
}

static void follow_screen(node *self) {
    engine *picture = engine_of(self);
    if (picture->looks_away) return;
    const rtk_screen_event *events;
    assert_ok(rtk_poll_screen(self->peer, &events, &picture->last_events));
    for (uint32_t i = 0; i < picture->last_events; i++) take(self, &events[i]);
    uint32_t unmatched = 0;
    for (uint32_t i = 0; i < picture->count; i++) unmatched += picture->nodes[i].is_shown;
    for (rtk_iter it = rtk_drawn(self->peer); rtk_next(&it); unmatched--) {
        const shown *target = node_for(picture, it.entity);
        const rtk_transform drawn = rtk_drawn_transform(self->peer, it.entity);
        assert_true(target && target->is_shown);
        assert_true(vec3_equal(target->transform.position, drawn.position) &&
                    quat_equal(target->transform.rotation, drawn.rotation));
    }
    assert_int_equal(unmatched, 0);
}

static uint32_t count_of(const node *self, const char *name, rtk_screen_event_type type) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < engine_of(self)->count; i++)
        if (strcmp(engine_of(self)->nodes[i].name, name) == 0) count += engine_of(self)->nodes[i].counts[type];
    return count;
}

#define assert_events(self, name, added, shown, hidden, removed)                                                       \
    do {                                                                                                               \
        assert_int_equal(count_of(self, name, RTK_SCREEN_ADDED), added);                                               \
        assert_int_equal(count_of(self, name, RTK_SCREEN_SHOWN), shown);                                               \
        assert_int_equal(count_of(self, name, RTK_SCREEN_HIDDEN), hidden);                                             \
        assert_int_equal(count_of(self, name, RTK_SCREEN_REMOVED), removed);                                           \
    } while (0)

static node *begin(match *game) {
    static engine engines[MATCH_NODES];
    memset(engines, 0, sizeof engines);
    game->notes = engines;
    game->after_frame = follow_screen;
    const rtk_entity_def crate = crate_def("Crate", vec3(3, 0.25f, 0));
    rtk_entity_def flag = crate_def("Flag", vec3(0, 1, 0));
    flag.body = RTK_BODY_NONE;
    flag.shape = (rtk_shape){0};
    flag.parent = rtk_scene_entity(2);
    match_add(game, &flag);
    match_add(game, &crate);
    return match_begin(game);
}

static void shoot(node *self) {
    for (rtk_iter it = rtk_simulated_with(self->world, self->game->tally); rtk_next(&it);)
        if (strcmp(rtk_name(self->world, it.entity), "Shot") == 0 && node_tally(self, it.entity).timer == 0)
            (void)rtk_despawn(self->world, it.entity);
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        if (!rtk_pressed(self->world, it.entity, "fire")) continue;
        rtk_entity_def shot = crate_def("Shot", vec3(0, 3, 0));
        const rtk_component_value lasts = {self->game->tally, &(tally){.timer = 0.5f}};
        shot.velocity = vec3(0, 3, 10);
        shot.view = RTK_VIEW_PREDICTED;
        shot.components = &lasts;
        shot.component_count = 1;
        (void)rtk_spawn(self->world, &shot, NULL);
    }
}

static void a_predicted_shot_comes_and_goes_once_however_often_it_is_replayed(void **state) {
    match *game = *state;
    game->forces_rollbacks = true;
    game->step = shoot;
    game->conditions.rtt_ms = 150;
    game->conditions.loss_pct = 5;
    node *client = begin(game);
    for (int presses = 0; presses < 40; presses++) {
        client->input.fire = presses % 2 == 0;
        match_run(game, 0.1);
    }
    match_run(game, 1.5);
    assert_at_least((double)node_stats(client).rollbacks, 100);
    assert_events(client, "Shot", 20, 20, 20, 20);
    assert_events(&game->nodes[0], "Shot", 20, 20, 20, 20);
    assert_events(client, "Crate", 1, 1, 0, 0);
}

static void only_what_moves_is_told_of(void **state) {
    match *game = *state;
    node *client = begin(game), *server = &game->nodes[0];
    match_run(game, 3);
    assert_int_equal(engine_of(client)->last_events, 0);
    assert_ok(rtk_set_velocity(server->world, node_find(server, "Crate"), vec3(0, 5, 0)));
    match_run(game, 0.5);
    assert_int_equal(engine_of(client)->last_events, 2);
    client->input.move.x = 1;
    match_run(game, 2);
    client->input.move.x = 0;
    engine_of(client)->looks_away = true;
    assert_ok(rtk_teleport(server->world, node_find(server, "Crate"), vec3(0, 0.25f, 20)));
    match_run(game, 6);
    engine_of(client)->looks_away = false;
    match_run(game, 0.1);
    assert_vec3_near(node_for(engine_of(client), node_find(client, "Crate"))->transform.position,
                     node_position(server, node_find(server, "Crate")), 0.01);
}

static void hiding_keeps_a_node_and_another_room_removes_it(void **state) {
    match *game = *state;
    node *client = begin(game), *server = &game->nodes[0];
    const rtk_entity crate = node_find(server, "Crate");
    match_run(game, 3);
    for (int visible = 0; visible < 2; visible++) {
        assert_ok(rtk_set_visible(server->world, crate, visible));
        match_run(game, 0.5);
        assert_events(client, "Flag", 1, 1 + visible, 1, 0);
    }
    assert_ok(rtk_set_room(server->world, crate, 7));
    match_run(game, 0.5);
    assert_events(client, "Crate", 1, 2, 2, 1);
    assert_ok(rtk_set_client_room(server->peer, rtk_local_client(client->peer, 0), 7));
    match_run(game, 0.5);
    assert_events(client, "Crate", 2, 3, 2, 1);
    assert_events(client, "Flag", 2, 3, 2, 1);
}

static void a_scene_that_is_loaded_again_is_removed_and_added(void **state) {
    match *game = *state;
    node *client = begin(game), *server = &game->nodes[0];
    assert_ok(rtk_load_scene(server->peer, game->scene));
    match_run(game, 1);
    assert_events(server, "Crate", 2, 2, 1, 1);
    assert_events(client, "Crate", 2, 2, 1, 1);
    assert_events(client, "Floor", 2, 2, 1, 1);
    assert_events(client, "Player", 2, 2, 1, 1);
}

static void a_resync_and_a_disconnect_change_nothing_and_the_next_match_replaces_the_replicas(void **state) {
    match *game = *state;
    node *client = begin(game);
    client->input.move.y = 1;
    rtk_sim_stall(game->sim, client->number, 3);
    match_run(game, 4);
    assert_int_equal(client->counts[RTK_EVENT_RESYNC], 1);
    rtk_disconnect(client->peer);
    match_run(game, 1);
    assert_events(client, "Player", 1, 1, 0, 0);
    assert_events(client, "Crate", 1, 1, 0, 0);
    assert_ok(rtk_connect(client->peer, "server", 7636));
    match_run(game, 2);
    assert_events(client, "Player", 2, 2, 1, 1);
    assert_events(client, "Crate", 2, 2, 1, 1);
    assert_events(client, "Floor", 1, 1, 0, 0);
}

static const char *prefab_of(const node *self, rtk_entity entity) {
    rtk_entity_def def;
    assert_ok(rtk_describe(self->world, entity, &def, sizeof def));
    return def.prefab;
}

static void every_peer_knows_an_entitys_prefab(void **state) {
    match *game = *state;
    rtk_entity_def def = crate_def(NULL, vec3(9, 1, 9));
    assert_ok(rtk_scene_add_prefab(match_scene(game), "Box", &def, NULL));
    def.prefab = "Box";
    def.name = "Placed";
    match_add(game, &def);
    const rtk_entity_def plain = crate_def("Crate", vec3(3, 1, 0));
    match_add(game, &plain);
    node *client = match_begin(game);
    def.name = "Spawned";
    def.position.x = -9;
    (void)node_spawn(&game->nodes[0], &def);
    match_run(game, 0.5);
    for (const node *each = game->nodes; each <= client; each++) {
        assert_string_equal(prefab_of(each, node_avatar(each, client)), "Player");
        assert_string_equal(prefab_of(each, node_find(each, "Placed")), "Box");
        assert_string_equal(prefab_of(each, node_find(each, "Spawned")), "Box");
        assert_null(prefab_of(each, node_find(each, "Crate")));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_predicted_shot_comes_and_goes_once_however_often_it_is_replayed),
        MATCH_TEST(only_what_moves_is_told_of),
        MATCH_TEST(hiding_keeps_a_node_and_another_room_removes_it),
        MATCH_TEST(a_scene_that_is_loaded_again_is_removed_and_added),
        MATCH_TEST(a_resync_and_a_disconnect_change_nothing_and_the_next_match_replaces_the_replicas),
        MATCH_TEST(every_peer_knows_an_entitys_prefab),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
