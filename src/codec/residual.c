/* The distributions of residuals. They are built with + - * / and sqrt alone, so every machine gets the same. */
#include "codec/residual.h"

#include <math.h>

static unsigned low_bits_of(unsigned symbol) { return symbol < 4 ? 0 : symbol / 2 - 1; }
static uint64_t least_magnitude(unsigned symbol) {
    return (uint64_t)(symbol - 2 * low_bits_of(symbol)) << low_bits_of(symbol);
}

/* The chance of a magnitude above x. Student's t with four degrees of freedom fits an error whose scale is known
 * roughly; a little of a far wider one with two allows for collisions. */
static double tail(double x) {
    const double near = x * x + 4, far = x * x + 32;
    return 0.95 * (1 - x * (near + 2) / (near * sqrt(near))) + 0.05 * (1 - x / sqrt(far));
}

static double chance_from(unsigned symbol, double scale) {
    return symbol == 0 ? 1 : tail(((double)least_magnitude(symbol) - 0.5) / scale);
}

static double chance_of(unsigned symbol, double scale) {
    return chance_from(symbol, scale) - chance_from(symbol + 1, scale);
}

void residual_tables_init(residual_tables *tables) {
    const double quarter_octave = sqrt(sqrt(2));
    double scale = 1.0 / 32;
    for (unsigned row = 0; row < RESIDUAL_SCALES; row++) {
        for (unsigned symbol = 0; symbol <= RESIDUAL_SYMBOLS; symbol++) {
            const double below = 1 - chance_from(symbol, scale);
            tables->start[row][symbol] = (uint16_t)((unsigned)(below * (RANGE_ONE - 1 - RESIDUAL_SYMBOLS)) + symbol);
        }
        for (unsigned symbol = 0; symbol < RESIDUAL_SYMBOLS; symbol++) {
            const double wider = chance_of(symbol, scale * 1.0625), chance = chance_of(symbol, scale);
            const double slope = chance > 1e-9 ? (wider / chance - 1) * 16 : 2;
            tables->surprise[row][symbol] = (int8_t)floor(slope * 16 + 0.5);
        }
        scale *= quarter_octave;
    }
}

int32_t residual_take(range_decoder *coder, const residual_tables *tables, unsigned scale, int32_t *value) {
    const uint16_t *start = tables->start[scale];
    const uint32_t point = range_peek(coder);
    unsigned symbol = 0;
    while (symbol + 1 < RESIDUAL_SYMBOLS && start[symbol + 1] <= point) symbol++;
    const uint32_t width = (uint32_t)(start[symbol + 1] - start[symbol]);
    const uint32_t bits = range_take(coder, start[symbol], width, low_bits_of(symbol) + (symbol != 0));
    const uint32_t magnitude = (uint32_t)least_magnitude(symbol) + (bits >> 1);
    *value = (int32_t)(bits & 1 ? 0 - magnitude : magnitude);
    return tables->surprise[scale][symbol];
}
