/* Random numbers and spawners don't depend on which other players a peer simulates. */
#include "support/match.h"

enum { FIRST_TICK = 260, TICKS = 64, DRAWS = 4 };

/* By node, as the latest run of each tick drew them. */
typedef struct draws {
    uint64_t numbers[2][TICKS][DRAWS];
    rtk_entity spawned[2];
} draws;

static void draw(const node *self, unsigned which, bool is_kept) {
    const uint64_t number = rtk_random(self->world, 0), tick = rtk_current_tick(self->world) - FIRST_TICK;
    if (is_kept && self->number < 2 && tick < TICKS)
        ((draws *)self->game->notes)->numbers[self->number][tick][which] = number;
}

/* The fixture's step has already read each player's input, in a loop. */
static void draw_in_the_step(node *self) {
    draw(self, 0, true);
    for (rtk_iter it = rtk_simulated_with(self->world, self->game->tally); rtk_next(&it);) {
        for (rtk_iter inner = rtk_entities(self->world); rtk_next(&inner);)
            (void)rtk_input_of(self->world, inner.entity);
        draw(self, 1, rtk_owner(self->world, it.entity) == 1);
        if (rtk_current_tick(self->world) % 40 == 0) (void)rtk_set_velocity(self->world, it.entity, vec3(0, 2, 0));
    }
    if (self->number == 0) (void)rtk_input_of(self->world, rtk_avatar(self->world, 2));
}

static void draw_after_physics(node *self) {
    draw(self, 2, true);
    const rtk_contact *contacts;
    for (uint32_t i = rtk_contacts(self->world, &contacts); i-- > 0;) {
        const rtk_entity actor = rtk_contact_actor(self->world, &contacts[i]);
        rtk_set_actor(self->world, actor);
        if (contacts[i].phase == RTK_CONTACT_BEGIN) draw(self, 3, rtk_owner(self->world, actor) == 1);
    }
}

static node *begin_far_apart(match *game) {
    node *server = match_serve(game, RTK_SERVER), *client = match_join(game);
    assert_ok(rtk_teleport(server->world, node_avatar(server, match_join(game)), vec3(80, 0.5f, 0)));
    assert_ok(rtk_teleport(server->world, node_avatar(server, client), vec3(0, 0.5f, 0)));
    match_run_to(game, FIRST_TICK + TICKS + 64);
    return client;
}

static void default_streams_are_the_same_on_every_peer(void **state) {
    match *game = *state;
    draws drawn = {0};
    game->notes = &drawn;
    game->step = draw_in_the_step;
    game->after_physics = draw_after_physics;
    const node *client = begin_far_apart(game);
    assert_false(rtk_is_simulated(client->world, rtk_avatar(client->world, 2)));
    assert_memory_equal(drawn.numbers[0], drawn.numbers[1], sizeof drawn.numbers[0]);
    for (unsigned which = 0; which < DRAWS; which++) {
        uint64_t any = 0;
        for (unsigned tick = 0; tick < TICKS; tick++) any |= drawn.numbers[1][tick][which];
        assert_true(any);
    }
}

/* A grenade that the client has only predicted bursts, and is gone before its shard is spawned. */
static void throw_and_burst(node *self) {
    rtk_world *world = self->world;
    const rtk_tick tick = rtk_current_tick(world);
    if (self->number > 1) return;
    rtk_entity_def def = crate_def(tick == FIRST_TICK ? "Grenade" : "Shard", vec3(5, 9, 0));
    if (tick == FIRST_TICK) {
        rtk_set_actor(world, rtk_avatar(world, 1));
        node_spawn(self, &def);
    } else if (tick == FIRST_TICK + 4) {
        rtk_set_actor(world, node_find(self, "Grenade"));
        assert_ok(rtk_despawn(world, node_find(self, "Grenade")));
        draw(self, 0, true);
        rtk_entity *first = &((draws *)self->game->notes)->spawned[self->number];
        const rtk_entity shard = node_spawn(self, &def);
        if (!*first) *first = shard;
        rtk_set_actor(world, shard);
        if (!rtk_is_replaying(world)) draw(self, 1, true);
    }
}

static void a_predicted_spawn_may_be_the_actor_even_as_it_is_despawned(void **state) {
    match *game = *state;
    draws drawn = {0};
    game->notes = &drawn;
    game->step = throw_and_burst;
    const node *client = begin_far_apart(game);
    assert_true(drawn.numbers[1][4][0] && drawn.numbers[1][4][1]);
    assert_memory_equal(drawn.numbers[0], drawn.numbers[1], sizeof drawn.numbers[0]);
    assert_int_equal(node_find(client, "Shard"), drawn.spawned[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(default_streams_are_the_same_on_every_peer),
        MATCH_TEST(a_predicted_spawn_may_be_the_actor_even_as_it_is_despawned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
