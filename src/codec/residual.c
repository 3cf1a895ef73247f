/* The distributions of residuals. They are built with + - * / and sqrt alone, so every machine gets the same. */
#include "codec/residual.h"

#include <math.h>

/* Every symbol has a width of 1, and its share of the rest. */
enum { SHARED = RANGE_ONE - 1 - RESIDUAL_SYMBOLS };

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
    const double chance = symbol == 0 ? 1 : tail(((double)least_magnitude(symbol) - 0.5) / scale);
    /* Far out, rounding would make the tail rise again. */
    return chance > 1e-9 ? chance : 0;
}

static residual_symbol symbol_of(unsigned symbol, double scale) {
    const double from = chance_from(symbol, scale), to = chance_from(symbol + 1, scale);
    const unsigned start = (unsigned)((1 - from) * SHARED) + symbol, end = (unsigned)((1 - to) * SHARED) + symbol + 1;
    const double wider = chance_from(symbol, scale * 1.0625) - chance_from(symbol + 1, scale * 1.0625);
    const double slope = from - to > 1e-9 ? (wider / (from - to) - 1) * 16 : 2;
    return (residual_symbol){(uint16_t)start, (uint16_t)(end - start), (int32_t)floor(slope * 16 + 0.5)};
}

void residual_tables_init(residual_tables *tables) {
    const double quarter_octave = sqrt(sqrt(2));
    double scale = 1.0 / 32;
    for (unsigned row = 0; row < RESIDUAL_SCALES; row++) {
        for (unsigned symbol = 0; symbol < RESIDUAL_SYMBOLS; symbol++)
            tables->symbols[row * RESIDUAL_SYMBOLS + symbol] = symbol_of(symbol, scale);
        scale *= quarter_octave;
    }
}

int32_t residual_take(range_decoder *coder, const residual_tables *tables, unsigned scale, int32_t *value) {
    const residual_symbol *row = &tables->symbols[(size_t)scale * RESIDUAL_SYMBOLS];
    const uint32_t point = range_peek(coder);
    unsigned symbol = 0;
    while (symbol + 1 < RESIDUAL_SYMBOLS && row[symbol + 1].start <= point) symbol++;
    const uint32_t bits = range_take(coder, row[symbol].start, row[symbol].width, low_bits_of(symbol) + (symbol != 0));
    const uint32_t magnitude = (uint32_t)least_magnitude(symbol) + (bits >> 1);
    *value = (int32_t)(bits & 1 ? 0 - magnitude : magnitude);
    return row[symbol].surprise;
}
