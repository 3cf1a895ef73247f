/* Each kind of public call from each callback, and leaving each by longjmp. */
#include "binding/pair.h"
#include "support/match.h"

static const char *const SITE_NAMES[SITES] = {
    "step",    "step",      "after_physics", "save",    "sample_input", "frame hook", "validate_state",
    "created", "destroyed", "restore",       "can_see", "authorize",    "blend",      "logger"};

typedef struct trial {
    site where;
    bool on_client, is_inside;
    uint32_t visits;
    jmp_buf landing;
} trial;

static bool has_site(site where, bool on_client) {
    if (where == SITE_REPLAYED_STEP || where == SITE_RESTORE) return on_client;
    return !on_client || (where != SITE_VALIDATE_STATE && where != SITE_CAN_SEE && where != SITE_AUTHORIZE);
}

static bool is_target(const side *self, site where) {
    const trial *run = self->owner->notes;
    return where == run->where && !run->is_inside && (self == &self->owner->client) == run->on_client;
}

static void for_each_site(void (*on_callback)(side *self, site where), void (*play)(pair *game, trial *run)) {
    for (int i = 0; i < 2 * SITES; i++) {
        trial run = {.where = (site)(i / 2), .on_client = i % 2};
        if (!has_site(run.where, run.on_client)) continue;
        pair game = {.on_callback = on_callback, .notes = &run};
        pair_start(&game);
        play(&game, &run);
        if (run.visits == 0) fail_msg("%s never ran, on_client %d", SITE_NAMES[run.where], run.on_client);
        pair_finish(&game);
    }
}

static void assert_plays_on(pair *game) {
    game->on_callback = NULL;
    pair_run(game, 60);
    const rtk_client_id id = rtk_local_client(game->client.peer, 0);
    float truth = 0, copy = -1;
    assert_ok(rtk_get(game->host.world, rtk_avatar(game->host.world, id), game->score, &truth));
    assert_ok(rtk_get(game->client.world, rtk_avatar(game->client.world, id), game->score, &copy));
    assert_at_least(truth, (double)rtk_current_tick(game->host.world) - 16);
    assert_at_most(fabsf(truth - copy), 16);
    assert_at_most(fabs((double)rtk_current_tick(game->host.world) - game->frame * 64.0 / 60), 2);
}

static void expect(const side *self, site where, bool is_allowed, rtk_result result) {
    if (is_allowed) {
        assert_int_not_equal(result, RTK_NOT_ALLOWED);
        return;
    }
    assert_int_equal(result, RTK_NOT_ALLOWED);
    assert_mentions(rtk_last_error(self->world)->message, SITE_NAMES[where]);
}

static void change_entities(side *self, site where) {
    rtk_world *world = self->world;
    const bool writes = where <= SITE_RESTORE && where != SITE_VALIDATE_STATE,
               spawns = writes && where != SITE_SAVE && where < SITE_CREATED;
    rtk_entity_def def = crate_def("Own", vec3(50, 0, 0));
    def.networked = false;
    rtk_entity own = 0;
    expect(self, where, spawns, rtk_spawn(world, &def, &own));
    expect(self, where, spawns, rtk_despawn(world, own));
    expect(self, where, writes, rtk_effect(world, "ping", 0, vec3_zero(), 1));
    const rtk_entity crate = rtk_find(world, "Crate");
    if (!crate) return;
    expect(self, where, writes, rtk_set_position(world, crate, vec3(5, 5, 5)));
    expect(self, where, writes, rtk_body_add_impulse(world, crate, vec3(0, 0.01f, 0)));
    expect(self, where, writes, rtk_set_mass(world, crate, 2));
    expect(self, where, writes, rtk_set_view(world, crate, RTK_VIEW_AUTO));
    expect(self, where, writes, rtk_set_field(world, crate, "Score", "points", &(rtk_field_value){0}, 1));
    assert_ok(rtk_set_user_data(world, crate, 1));
    if (!rtk_is_authority(world)) return;
    rtk_rpc_def rpc;
    rtk_rpc_def_init(&rpc, sizeof rpc);
    rpc.name = "hello";
    rpc.entities = &crate;
    rpc.entity_count = 1;
    expect(self, where, writes, rtk_send_rpc(self->peer, &rpc));
    expect(self, where, writes, rtk_kick(self->peer, 99, NULL));
    expect(self, where, writes, rtk_set_client_room(self->peer, 2, 0));
    expect(self, where, writes, rtk_refresh_interest(self->peer, 0, 0));
    expect(self, where, writes, rtk_set_paused(self->peer, false));
}

static void call_everything(side *self, site where) {
    trial *run = self->owner->notes;
    if (!is_target(self, where)) return;
    run->visits++;
    run->is_inside = true;
    rtk_peer *peer = self->peer;
    const bool is_between_parts = where == SITE_FRAME_HOOK || where == SITE_SAMPLE_INPUT;
    const rtk_screen_event *events;
    uint32_t count;
    rtk_query query;
    rtk_query_init(&query, sizeof query);
    query.translation = vec3(9, 9, 9);
    expect(self, where, false, rtk_update(peer, 0));
    expect(self, where, false, rtk_peer_recover(peer));
    expect(self, where, where == SITE_FRAME_HOOK, rtk_simulate(peer));
    expect(self, where, where == SITE_FRAME_HOOK, rtk_receive(peer, self->owner->frame / 60.0));
    if (where != SITE_FRAME_HOOK) expect(self, where, false, rtk_step(peer));
    if (run->on_client && !is_between_parts) expect(self, where, false, rtk_connect(peer, "server", 7636));
    expect(self, where, is_between_parts, rtk_poll_screen(peer, &events, &count));
    expect(self, where, where < SITE_BLEND, rtk_cast(self->world, &query, &(rtk_hit){0}));
    rtk_draw(peer);
    if (!is_between_parts) assert_mentions(rtk_last_error(self->world)->message, "rtk_draw can't be called from");
    rtk_flush(peer);
    (void)rtk_poll_event(peer, &(rtk_event){0});
    (void)rtk_drawn_transforms(peer, (rtk_entity[8]){0}, (rtk_transform[8]){0}, 8);
    (void)rtk_state_hash(self->world);
    change_entities(self, where);
    run->is_inside = false;
}

static void play_through(pair *game, trial *run) {
    (void)run;
    pair_run(game, 60);
    assert_ok(rtk_load_scene(game->host.peer, game->scene));
    pair_run(game, 60);
    assert_plays_on(game);
}

static void every_call_works_or_is_refused_by_name(void **state) {
    (void)state;
    for_each_site(call_everything, play_through);
}

static void destroy(side *self, site where) {
    trial *run = self->owner->notes;
    /* A blend function is the schema's, which other peers may share. */
    if (!self->peer && where == SITE_BLEND) return;
    assert_non_null(self->peer);
    if (!is_target(self, where)) return;
    run->visits++;
    rtk_peer_destroy(self->peer);
    self->peer = NULL;
}

static void play(pair *game, trial *run) {
    (void)run;
    pair_run(game, 90);
}

static void a_peer_is_destroyed_from_any_callback_and_calls_no_other(void **state) {
    (void)state;
    for_each_site(destroy, play);
}

static void disconnect(side *self, site where) {
    trial *run = self->owner->notes;
    if (!is_target(self, where) || (run->on_client && !rtk_is_connected(self->peer))) return;
    run->visits++;
    rtk_disconnect(self->peer);
}

static void play_until_gone(pair *game, trial *run) {
    pair_run(game, 90);
    assert_int_equal(rtk_is_connected(game->client.peer), !run->on_client);
    assert_int_equal(rtk_clients(game->host.peer, NULL, 0), run->on_client ? 1 : 2);
}

static void a_client_disconnects_from_any_callback(void **state) {
    (void)state;
    for_each_site(disconnect, play_until_gone);
}

static void jump(side *self, site where) {
    trial *run = self->owner->notes;
    /* On the host these run inside the step's own calls; the client has them in the middle of its work. */
    const bool waits = where == SITE_CREATED && !run->on_client && !rtk_in_tick(self->world);
    if (!is_target(self, where) || waits) return;
    run->visits++;
    longjmp(run->landing, 1);
}

static rtk_result update_and_catch(side *self, bool recovers) {
    if (setjmp(((trial *)self->owner->notes)->landing)) return recovers ? rtk_peer_recover(self->peer) : RTK_OK;
    return pair_update(self);
}

static void play_and_catch(pair *game, trial *run, bool recovers) {
    side *thrower = run->on_client ? &game->client : &game->host;
    const bool is_in_step = !run->on_client && (run->where == SITE_CREATED || run->where == SITE_DESTROYED);
    const bool is_in_own_call = is_in_step || (!run->on_client && run->where == SITE_BLEND);
    const bool goes_on = run->where <= SITE_VALIDATE_STATE || is_in_own_call;
    for (; game->frame < 120; game->frame++) {
        assert_ok(pair_update(run->on_client ? &game->host : &game->client));
        if (update_and_catch(thrower, recovers) == RTK_OK) continue;
        if (goes_on) fail_msg("%s, on_client %d", rtk_last_error(thrower->world)->message, run->on_client);
        assert_mentions(rtk_last_error(thrower->world)->message, SITE_NAMES[run->where]);
        assert_mentions(rtk_last_error(thrower->world)->message, "destroy the peer");
        return;
    }
    if (!goes_on) fail_msg("the peer went on after %s, on_client %d", SITE_NAMES[run->where], run->on_client);
    game->on_callback = NULL;
    pair_run(game, 120);
    if (run->where != SITE_SAMPLE_INPUT || run->on_client) assert_plays_on(game);
    assert_true(rtk_is_connected(game->client.peer));
}

static void catch_and_recover(pair *game, trial *run) { play_and_catch(game, run, true); }
static void only_catch(pair *game, trial *run) { play_and_catch(game, run, false); }

static void a_longjmp_in_every_frame_leaves_a_peer_that_plays_on_or_says_why_not(void **state) {
    (void)state;
    for_each_site(jump, catch_and_recover);
    for_each_site(jump, only_catch);
}

static void destroy_outside_frame(side *self, site where) {
    if (where == SITE_CREATED) rtk_peer_destroy(self->peer);
}

static void destroying_from_a_hook_outside_a_frame_is_refused(void **state) {
    (void)state;
    pair game = {0};
    pair_start(&game);
    game.on_callback = destroy_outside_frame;
    const rtk_entity_def def = crate_def("Late", vec3_zero());
    assert_ok(rtk_spawn(game.host.world, &def, NULL));
    assert_mentions(rtk_last_error(game.host.world)->message, "rtk_peer_destroy can't be called from the created hook");
    assert_plays_on(&game);
    pair_finish(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_call_works_or_is_refused_by_name),
        cmocka_unit_test(a_peer_is_destroyed_from_any_callback_and_calls_no_other),
        cmocka_unit_test(a_client_disconnects_from_any_callback),
        cmocka_unit_test(a_longjmp_in_every_frame_leaves_a_peer_that_plays_on_or_says_why_not),
        cmocka_unit_test(destroying_from_a_hook_outside_a_frame_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
