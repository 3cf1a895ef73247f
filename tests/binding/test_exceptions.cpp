/* A C++ exception that unwinds through a step. */
#include <memory>
#include <stdexcept>

#include "binding/pair.h"

namespace {

void throw_in_step(side *self, site where) {
    if (where == SITE_STEP && self == &self->owner->host) throw std::runtime_error("a slip in the game's step");
}

void a_server_whose_step_always_throws_keeps_time_and_its_client(void ** /*state*/) {
    pair game{};
    game.on_callback = throw_in_step;
    pair_start(&game);
    int caught = 0;
    for (; game.frame < 120; game.frame++) {
        try {
            assert_int_equal(pair_update(&game.host), RTK_OK);
        } catch (const std::runtime_error &) {
            caught++;
        }
        assert_int_equal(pair_update(&game.client), RTK_OK);
    }
    assert_at_least(caught, 100);
    assert_true(rtk_current_tick(game.host.world) >= 100);
    assert_true(rtk_is_connected(game.client.peer));
    pair_finish(&game);
}

void a_destructor_frees_the_peer_as_the_exception_passes(void ** /*state*/) {
    pair game{};
    game.on_callback = throw_in_step;
    pair_start(&game);
    try {
        const std::unique_ptr<rtk_peer, void (*)(rtk_peer *)> owner(game.host.peer, rtk_peer_destroy);
        pair_run(&game, 5);
    } catch (const std::runtime_error &) {
        game.host.peer = nullptr;
    }
    assert_null(game.host.peer);
    pair_finish(&game);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_server_whose_step_always_throws_keeps_time_and_its_client),
        cmocka_unit_test(a_destructor_frees_the_peer_as_the_exception_passes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
