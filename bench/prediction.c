/* Times a client's ticks and rollbacks in the field of cubes. browser.mjs runs it natively and as WebAssembly. */
#include "cube_field.h"

int bench_prediction(bench *self) {
    double player = FIELD_BALL, samples = 200;
    const bench_option options[] = {{"--player", &player, FIELD_BALL, FIELD_CAR, true},
                                    {"--samples", &samples, 1, 10000, true}};
    if (!bench_parse(self, options, sizeof options / sizeof options[0], NULL)) return BENCH_BAD_INPUT;
    const field_def def = {.player = (field_player)player, .samples = (uint32_t)samples};
    field_times times;
    const int status = field_play(self, &def, &times);
    if (status != BENCH_OK) return status;
    bench_result(self, "tick_us", 1e6 * times.tick_seconds);
    bench_result(self, "rollback_us", 1e6 * times.rollback_seconds);
    bench_result(self, "predicted", times.predicted);
    return BENCH_OK;
}
