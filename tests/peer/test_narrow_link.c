/* Eight players roll through a field of cubes on links that carry a fraction of what moves. */
#include "support/draw.h"
#include "support/match.h"

enum {
    PLAYERS = 8,
    WATCHERS = 2,
    ROW = 30,
    MOST_DRAWN = 1024,
    SPEED_TICKS = 48,
    FRAMES_A_SECOND = 60,
    TICKS_A_SECOND = 64
};

typedef struct bot {
    rtk_vec3 goal;
    rtk_tick looks_at;
} bot;

typedef struct contest {
    uint64_t seed;
    bot bots[MATCH_NODES];
    float speeds[MATCH_NODES][SPEED_TICKS]; /* Each ball's true ones, of late. */
    rtk_vec3 drawn[WATCHERS + 1][MATCH_NODES];
    uint32_t frames[WATCHERS + 1];
    uint32_t balls_seen, balls_with_a_cube_inside, steps, rushed_steps;
} contest;

static float key_toward(float distance, float whole) {
    return fabsf(distance) < 0.38f * whole ? 0 : copysignf(1, distance);
}

/* A bot heads for some place, and looks again a few times a second. */
static void steer(node *self) {
    contest *seen = self->game->notes;
    bot *mind = &seen->bots[self->number];
    const rtk_entity ball = rtk_avatar(self->world, rtk_local_client(self->peer, 0));
    if (!ball || rtk_current_tick(self->world) < mind->looks_at) return;
    const rtk_vec3 here = node_position(self, ball);
    while (!mind->looks_at || vec3_distance(mind->goal, here) < 4) {
        mind->goal = draw_vec3(&seen->seed, 15);
        mind->goal.y = 0.5f;
        mind->looks_at = 1;
    }
    mind->looks_at = rtk_current_tick(self->world) + (rtk_tick)draw_between(&seen->seed, 13, 26);
    const rtk_vec3 way = vec3_sub(mind->goal, here);
    self->input.move = (rtk_vec2){key_toward(way.x, vec3_length(way)), key_toward(way.z, vec3_length(way))};
}

static void push_balls(node *self) {
    for (rtk_iter it = rtk_simulated_players(self->world); rtk_next(&it);) {
        const pad *input = rtk_input_of(self->world, it.entity);
        (void)rtk_body_add_force(self->world, it.entity,
                                 vec3_scale(vec3_limit(vec3(input->move.x, 0, input->move.y), 1), 280));
    }
}

static void note_speeds(node *self) {
    contest *seen = self->game->notes;
    for (uint32_t i = 1; self->number == 0 && i <= PLAYERS; i++)
        seen->speeds[i][rtk_current_tick(self->world) % SPEED_TICKS] =
            vec3_length(rtk_get_motion(self->world, node_avatar(self, &self->game->nodes[i])).velocity);
}

static void judge_frame(node *self) {
    contest *seen = self->game->notes;
    if (self->number == 0 || self->number > WATCHERS) return;
    static rtk_entity entities[MOST_DRAWN];
    static rtk_transform places[MOST_DRAWN];
    const uint32_t frame = seen->frames[self->number]++;
    const uint32_t count = frame % 4 ? 0 : rtk_drawn_transforms(self->peer, entities, places, MOST_DRAWN);
    for (uint32_t i = 1; i <= PLAYERS; i++) {
        const rtk_vec3 ball = node_drawn(self, node_avatar(self, &self->game->nodes[i]));
        bool has_cube = false;
        for (uint32_t k = 0; k < count; k++)
            has_cube |= vec3_distance(ball, places[k].position) < 0.65f && !rtk_owner(self->world, entities[k]);
        seen->balls_seen += count > 0;
        seen->balls_with_a_cube_inside += has_cube;
        float peak = 0;
        for (uint32_t k = 0; k < SPEED_TICKS; k++) peak = float_max(peak, seen->speeds[i][k]);
        if (frame > 0 && i != self->number) {
            seen->steps++;
            seen->rushed_steps += vec3_distance(ball, seen->drawn[self->number][i]) * FRAMES_A_SECOND > peak + 3;
        }
        seen->drawn[self->number][i] = ball;
    }
}

static void add_cubes(match *game) {
    for (int row = 0; row < ROW; row++)
        for (int column = 0; column < ROW; column++) {
            const rtk_entity_def cube =
                crate_def("Cube", vec3(1.2f * (float)column - 17.4f, 0.25f, 1.2f * (float)row - 17.4f));
            match_add(game, &cube);
        }
}

static void a_crowded_game_stays_playable_at_64_kbps(void **state) {
    match *game = *state;
    static contest seen = {.seed = 1};
    game->notes = &seen;
    game->def.max_kbps = 64;
    game->conditions = (rtk_conditions){.size = sizeof(rtk_conditions), .rtt_ms = 150, .jitter_ms = 20, .loss_pct = 5};
    game->avatar.linear_damping = 1.4f;
    game->no_rolling = true;
    game->step = push_balls;
    add_cubes(game);
    const node *server = match_serve(game, RTK_SERVER);
    for (int i = 1; i <= PLAYERS; i++) {
        game->def.predicts = i <= WATCHERS;
        const node *client = match_join(game);
        const float radius = 2 * sqrtf((float)i), angle = 2.4f * (float)(i - 1);
        assert_ok(rtk_teleport(server->world, node_avatar(server, client),
                               vec3(radius * cosf(angle), 1.5f, radius * sinf(angle))));
    }
    game->before_tick = steer;
    game->after_physics = note_speeds;
    match_run(game, 2);
    game->after_frame = judge_frame;
    uint64_t snapshots[WATCHERS + 1];
    for (int i = 1; i <= WATCHERS; i++) snapshots[i] = node_stats(&game->nodes[i]).snapshots;
    match_run(game, 8);
    assert_at_least(seen.balls_seen, 1000);
    assert_at_most(seen.balls_with_a_cube_inside, seen.balls_seen / 10.0);
    assert_at_most(seen.rushed_steps, seen.steps / 100.0);
    for (int i = 1; i <= WATCHERS; i++) {
        const rtk_client_stats stats = node_stats(&game->nodes[i]);
        assert_between((double)(stats.snapshots - snapshots[i]) / 8, 7, 9);
        assert_at_most(stats.down_kbps, 64);
        assert_at_most(stats.correction_p99_m, 0.2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {MATCH_TEST(a_crowded_game_stays_playable_at_64_kbps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
