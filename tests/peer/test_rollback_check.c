/* The rollback check on a client, which goes on hearing from its server between the runs of a tick. */
#include "support/match.h"

typedef struct round_notes {
    rtk_tick ends_at; /* When every peer's step despawns the crate and notes that in a tally; or 0. */
} round_notes;

static void despawn_when_due(node *self) {
    const round_notes *notes = self->game->notes;
    const rtk_entity crate = rtk_find(self->world, "Crate");
    if (!crate || rtk_current_tick(self->world) != notes->ends_at || rtk_despawn(self->world, crate) != RTK_OK) return;
    node_set_tally(self, node_avatar(self, &self->game->nodes[1]), (tally){.count = (int32_t)(notes->ends_at % 1000)});
}

/* The server despawns young, predicted crates without warning. The news often comes before a snapshot confirms it. */
static void despawn_young_crates(match *game, bool client_despawns_later) {
    round_notes notes = {0};
    game->notes = &notes;
    game->step = despawn_when_due;
    game->def.check_rollback = true;
    game->def.send_rate = 10;
    game->conditions.loss_pct = 30;
    game->conditions.jitter_ms = 20;
    const node *client = match_begin(game);
    node *server = game->nodes;
    uint32_t predicted = 0;
    for (uint32_t round = 0; round < 200; round++) {
        rtk_entity_def def = crate_def("Crate", vec3(5, 20, 5));
        def.view = RTK_VIEW_PREDICTED;
        const rtk_entity crate = node_spawn(server, &def);
        match_run(game, 0.5);
        predicted += rtk_is_simulated(client->world, rtk_find(client->world, "Crate"));
        if (client_despawns_later) notes.ends_at = rtk_current_tick(client->world) + 16 + round % 12;
        assert_ok(rtk_despawn(server->world, crate));
        match_run(game, 0.8);
        notes.ends_at = 0;
    }
    assert_at_least(predicted, 100);
    assert_int_equal(client->counts[RTK_EVENT_VIOLATION], 0);
    assert_converges(game);
    assert_int_equal(rtk_find(client->world, "Crate"), 0);
}

static void a_despawn_that_was_only_heard_of_is_no_violation(void **state) { despawn_young_crates(*state, false); }

static void nor_is_one_that_the_client_predicts_for_a_later_tick(void **state) { despawn_young_crates(*state, true); }

int main(void) {
    const struct CMUnitTest tests[] = {
        MATCH_TEST(a_despawn_that_was_only_heard_of_is_no_violation),
        MATCH_TEST(nor_is_one_that_the_client_predicts_for_a_later_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
