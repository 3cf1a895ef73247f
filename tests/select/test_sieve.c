/* The sieve must stop no mover that could be met in time, and should stop nearly all the others. */
#include "base/hash.h"
#include "select/sieve.h"
#include "support/test.h"

enum { MOVERS = 61, ROUNDS = 4000 };

static float draw(uint64_t *seed, float most) { return most * (float)random_unit(seed); }

static rtk_vec3 draw_vector(uint64_t *seed, float most) {
    const float x = draw(seed, 2 * most) - most, y = draw(seed, 2 * most) - most;
    return vec3(x, y, draw(seed, 2 * most) - most);
}

static mover draw_mover(uint64_t *seed, float metres, float speed) {
    mover made = {.position = draw_vector(seed, metres)};
    made.velocity = draw_vector(seed, speed);
    made.radius = draw(seed, metres / 8);
    made.is_player = draw(seed, 1) < 0.3f;
    return made;
}

static float seconds_to_meet(const mover *body, const mover *other, const sieve_terms *terms) {
    return movers_seconds_to_meet(body, other, terms->gaps[other->is_player], terms->wanders[other->is_player]);
}

static void it_agrees_with_the_exact_time_at_any_scale(void **state) {
    (void)state;
    static rtk_world world;
    world.allocator = MEMORY_LIBC;
    mover all[MOVERS];
    const movers moving = {.world = &world, .by_x = {all, MOVERS, MOVERS}};
    sieve columns = {0};
    uint64_t seed = 1;
    uint32_t met = 0, let_through = 0;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const float metres = powf(10, draw(&seed, 5) - 1), speed = round % 9 ? powf(10, draw(&seed, 5) - 2) : 0;
        for (uint32_t i = 0; i < MOVERS; i++) all[i] = draw_mover(&seed, metres, speed);
        const mover body = draw_mover(&seed, metres, speed);
        sieve_terms terms = {{metres / 40, metres / 10}, {0.5f * (float)(round % 2), 1.5f}, draw(&seed, 3)};
        /* Every other time, one of them is met at the very last moment. */
        const float last_moment = seconds_to_meet(&body, &all[MOVERS - 1], &terms);
        if (round / 2 % 2 && last_moment < 1e4f) terms.seconds = last_moment;

        assert_true(sieve_fill(&columns, &moving, MOVERS));
        uint32_t found[SIEVE_BATCH], next = 0;
        const uint32_t first = round % 7, count = sieve_find(&columns, first, MOVERS, &body, &terms, found);
        for (uint32_t i = first; i < MOVERS; i++) {
            const bool is_found = next < count && found[next] == i;
            const bool meets = seconds_to_meet(&body, &all[i], &terms) <= terms.seconds;
            assert_true(is_found || !meets);
            next += is_found;
            met += meets;
        }
        assert_int_equal(next, count);
        let_through += count;
    }
    assert_in_range(met, ROUNDS * MOVERS / 20, ROUNDS * MOVERS / 2);
    assert_at_most(let_through, 1.1 * met);
    array_free(&world.allocator, &columns);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_agrees_with_the_exact_time_at_any_scale)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
