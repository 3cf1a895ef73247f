/* The case "prediction" as a program of its own, for WebAssembly. */
#include "../bench.h"

int main(int argc, char **argv) {
    (void)argc;
    static const bench_case PREDICTION = {"prediction", bench_prediction, "[--player 0|1|2] [--samples N]", ""};
    return bench_run(&PREDICTION, argv + 1);
}
