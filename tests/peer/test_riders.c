/* What rides on, hangs from or is fired from a body is drawn with it, and casts hit it there. */
#include "retick/character.h"
#include "support/match.h"

static const double FRAME = 1.0 / 60;
enum { LOCAL = -1, SHOT_EVERY = 16 };

typedef struct ride {
    float spin;     /* Of the deck, which else swings along x. */
    bool is_secret; /* Only the server's step moves the deck. */
    bool shoots;
    rtk_vec3 aims[2]; /* Where the client drew the rider, for the last two shots. */
    uint32_t shots, hits[2];
} ride;

static match *fresh_match(void **state, void *notes) {
    match_teardown(state);
    match_setup(state);
    match *game = *state;
    game->conditions.rtt_ms = 150;
    game->conditions.jitter_ms = 15;
    game->conditions.loss_pct = 2;
    game->notes = notes;
    return game;
}

static void move_deck(node *self) {
    const ride *notes = self->game->notes;
    const rtk_entity deck = rtk_find(self->world, "Deck");
    const double seconds = fmax((double)rtk_current_tick(self->world) / 64 - 1.5, 0);
    if (!deck || (notes->is_secret && self->number != 0)) return;
    (void)rtk_set_position(self->world, deck, vec3(8 - 8 * (float)rtk_cos(0.5 * seconds), 1, 30));
    const float angle = notes->spin * (float)(seconds - 1 + rtk_exp(-seconds));
    (void)rtk_set_rotation(self->world, deck, rtk_quat_from_vector(vec3(0, angle, 0)));
}

static void aim(node *self) {
    ride *notes = self->game->notes;
    const rtk_tick next = rtk_current_tick(self->world) + 1;
    self->input.fire = notes->shoots && next % SHOT_EVERY == 0;
    if (!self->input.fire) return;
    notes->aims[next / SHOT_EVERY % 2] = node_drawn(self, node_find(self, "Rider"));
    notes->shots++;
}

/* Level, through the middle of where the rider was drawn, across its travel. */
static void move_and_shoot(node *self) {
    ride *notes = self->game->notes;
    move_deck(self);
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const rtk_tick tick = rtk_current_tick(self->world);
        if (!rtk_pressed(self->world, it.entity, "fire") || rtk_is_replaying(self->world)) continue;
        rtk_query query;
        rtk_query_init(&query, sizeof query);
        query.origin = vec3_add(notes->aims[tick / SHOT_EVERY % 2], vec3(0, 0, -3));
        query.translation = vec3(0, 0, 6);
        rtk_hit hit;
        assert_ok(rtk_cast_as_seen(self->world, it.entity, &query, &hit));
        notes->hits[self->number] += hit.entity == node_find(self, "Rider");
    }
}

static void add_deck(match *game, int view) {
    rtk_entity_def deck = crate_def("Deck", vec3(0, 1, 30));
    deck.body = RTK_BODY_KINEMATIC;
    deck.shape.size = vec3(6, 0.2f, 6);
    deck.friction = 1;
    deck.networked = view != LOCAL;
    if (view != LOCAL) deck.view = (rtk_view)view;
    match_add(game, &deck);
    game->step = move_and_shoot;
    game->before_tick = aim;
}

static void add_crate(match *game, rtk_view view) {
    rtk_entity_def crate = crate_def("Rider", vec3(1.5f, 1.25f, 30));
    crate.shape.size = vec3(0.3f, 0.3f, 0.3f);
    crate.friction = 1;
    crate.view = view;
    match_add(game, &crate);
}

static rtk_vec3 relative(rtk_transform carrier, rtk_vec3 point) {
    return quat_rotate(quat_inverse(carrier.rotation), vec3_sub(point, carrier.position));
}

/* The furthest that the client draws one entity from its true place on another. */
static float worst_slip(match *game, const node *client, const char *rider, const char *carrier) {
    const node *server = game->nodes;
    float worst = 0;
    for (int frame = 0; frame < 300; frame++, match_run(game, FRAME)) {
        const rtk_vec3 truly = relative(rtk_get_transform(server->world, node_find(server, carrier)),
                                        node_position(server, node_find(server, rider)));
        const rtk_vec3 drawn = relative(rtk_drawn_transform(client->peer, node_find(client, carrier)),
                                        node_drawn(client, node_find(client, rider)));
        worst = fmaxf(worst, vec3_distance(truly, drawn));
    }
    return worst;
}

static void a_crate_is_drawn_and_hit_on_its_deck_in_any_mix_of_views(void **state) {
    const int decks[] = {LOCAL, RTK_VIEW_AUTO, RTK_VIEW_PREDICTED, RTK_VIEW_INTERPOLATED};
    const rtk_view crates[] = {RTK_VIEW_AUTO, RTK_VIEW_PREDICTED, RTK_VIEW_FORECAST, RTK_VIEW_INTERPOLATED};
    for (int i = 0; i < 32; i++) {
        ride notes = {.spin = i / 16 ? 0.8f : 0};
        match *game = fresh_match(state, &notes);
        /* The turning half also has no room in the set. */
        if (i / 16) game->def.max_predicted = 1;
        add_deck(game, decks[i % 4]);
        add_crate(game, crates[i / 4 % 4]);
        const node *client = match_begin(game);
        match_run(game, 1);
        notes.shoots = true;
        const float slip = worst_slip(game, client, "Rider", "Deck");
        notes.shoots = false;
        match_run(game, 0.5);
        if (slip > 0.05f || notes.shots < 15 || notes.hits[0] != notes.shots || notes.hits[1] != notes.shots)
            fail_msg("mix %d: drawn %.3f m from its place; the server hit %u and the client %u of %u shots", i,
                     (double)slip, notes.hits[0], notes.hits[1], notes.shots);
    }
}

static void the_own_avatar_is_drawn_on_a_deck_that_only_the_server_moves(void **state) {
    const rtk_view views[] = {RTK_VIEW_AUTO, RTK_VIEW_INTERPOLATED};
    for (int i = 0; i < 2; i++) {
        ride notes = {.is_secret = true};
        match *game = fresh_match(state, &notes);
        rtk_character_def options;
        rtk_character_def_init(&options, sizeof options);
        game->avatar.shape = (rtk_shape){0};
        game->avatar.character = &options;
        game->avatar.position = vec3(1, 2.2f, 30);
        game->no_rolling = true;
        add_deck(game, (int)views[i]);
        const node *client = match_begin(game);
        match_run(game, 1);
        assert_at_most(worst_slip(game, client, "Player", "Deck"), 0.1);
        if (views[i] == RTK_VIEW_INTERPOLATED)
            assert_int_equal(rtk_current_view(client->peer, node_find(client, "Deck")), RTK_VIEW_INTERPOLATED);
    }
}

static void a_load_is_drawn_under_the_local_crane_that_holds_it(void **state) {
    ride notes = {0};
    match *game = fresh_match(state, &notes);
    add_deck(game, LOCAL);
    rtk_entity_def load = crate_def("Rider", vec3(0, 0.5f, 34));
    load.view = RTK_VIEW_INTERPOLATED;
    match_add(game, &load);
    match_serve(game, RTK_SERVER);
    const node *server = game->nodes;
    rtk_joint_def joint;
    rtk_joint_def_init(&joint, sizeof joint);
    joint.kind = RTK_JOINT_FIXED;
    joint.a = node_find(server, "Rider");
    joint.b = node_find(server, "Deck");
    assert_ok(rtk_set_joint(server->world, joint.a, &joint));
    const node *client = match_join(game);
    match_run(game, 3);
    assert_at_most(worst_slip(game, client, "Rider", "Deck"), 0.05);
}

typedef struct gunnery {
    rtk_view view;
    uint32_t count;
    float worst;
} gunnery;

static void run_and_fire(node *self) {
    self->input.move.x = self->number == 1 ? 1 : 0;
    self->input.fire =
        self->number == 1 && rtk_current_tick(self->world) > 300 && rtk_current_tick(self->world) % 48 == 0;
}

static void fire_shots(node *self) {
    const gunnery *notes = self->game->notes;
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        (void)rtk_input_of(self->world, it.entity);
        if (!rtk_pressed(self->world, it.entity, "fire")) continue;
        const rtk_motion gun = rtk_get_motion(self->world, it.entity);
        rtk_entity_def shot = crate_def("Shot", vec3_add(gun.position, vec3(0, 0.3f, -1)));
        shot.velocity = vec3(gun.velocity.x, 0, -10);
        shot.gravity_scale = 0;
        shot.view = notes->view;
        (void)rtk_spawn(self->world, &shot, NULL);
    }
}

static void watch_the_muzzle(node *self) {
    gunnery *notes = self->game->notes;
    for (rtk_iter it = rtk_drawn(self->peer); self->number == 2 && rtk_next(&it);) {
        if (strcmp(rtk_name(self->world, it.entity), "Shot") != 0 || rtk_user_data(self->world, it.entity)) continue;
        assert_ok(rtk_set_user_data(self->world, it.entity, 1));
        const rtk_vec3 muzzle = vec3_add(node_drawn(self, node_avatar(self, &self->game->nodes[1])), vec3(0, 0.3f, -1));
        notes->worst = fmaxf(notes->worst, vec3_distance(node_drawn(self, it.entity), muzzle));
        notes->count++;
    }
}

static void another_players_shot_is_first_drawn_at_the_gun(void **state) {
    const rtk_view views[] = {RTK_VIEW_AUTO, RTK_VIEW_PREDICTED, RTK_VIEW_FORECAST, RTK_VIEW_INTERPOLATED};
    for (int i = 0; i < 8; i++) {
        gunnery notes = {.view = views[i % 4]};
        match *game = fresh_match(state, &notes);
        game->conditions.loss_pct = 0;
        game->avatar.view = i / 4 ? RTK_VIEW_PREDICTED : RTK_VIEW_AUTO;
        const node *gunner = match_begin(game), *watcher = match_join(game), *server = game->nodes;
        assert_ok(rtk_teleport(server->world, node_avatar(server, gunner), vec3(-40, 0.5f, 0)));
        assert_ok(rtk_teleport(server->world, node_avatar(server, watcher), vec3(0, 0.5f, 20)));
        game->before_tick = run_and_fire;
        game->step = fire_shots;
        game->after_frame = watch_the_muzzle;
        match_run_to(game, 700);
        /* A spawn is first sent with the next snapshot, after a flight of up to two ticks, and then drawn in a frame.
         */
        if (notes.count < 6 || notes.worst > 0.6f)
            fail_msg("mix %d: %u shots were first drawn up to %.2f m from the gun", i, notes.count,
                     (double)notes.worst);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_crate_is_drawn_and_hit_on_its_deck_in_any_mix_of_views),
        MATCH_TEST(the_own_avatar_is_drawn_on_a_deck_that_only_the_server_moves),
        MATCH_TEST(a_load_is_drawn_under_the_local_crane_that_holds_it),
        MATCH_TEST(another_players_shot_is_first_drawn_at_the_gun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
