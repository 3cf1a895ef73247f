/* The one serial step of coding poses: a batch's symbols, lane by lane, into or out of the range coder. */
#ifndef CODEC_SYMBOLS_H
#define CODEC_SYMBOLS_H

#include "codec/lanes.h"

/* Only one of the two coders is used, as `decoding` says. It is a constant wherever the code is inlined. */
typedef struct stream {
    range_encoder out;
    range_decoder *in;
    bool decoding;
    unsigned count; /* Of the batch's lanes that are real. */
} stream;

enum { CHOICES = 8, CHOICE_COUNT_STEP = 16 };

/* How often each choice was made, in each of up to eight contexts, which are the lanes. */
typedef struct choice_counts {
    lanes counts[CHOICES];
} choice_counts;

typedef struct choice_odds {
    lanes starts[CHOICES + 1];
} choice_odds;

/* Every count is at least 1, and their sum far below RANGE_ONE, so every choice keeps a width. */
CODEC_INLINE void odds_from_counts(choice_odds *odds, const choice_counts *seen, unsigned choices) {
    lanes total = lanes_all(1), below = {0};
    UNROLLED for (unsigned i = 0; i < choices; i++) total += seen->counts[i];
    const float_lanes share = (float)RANGE_ONE / lanes_to_float(total);
    odds->starts[0] = below;
    UNROLLED for (unsigned i = 0; i < choices; i++) {
        below += seen->counts[i];
        odds->starts[i + 1] = (lanes) __builtin_convertvector(lanes_to_float(below) * share, signed_lanes);
    }
}

CODEC_INLINE lanes code_choices(stream *io, choice_counts *seen, const choice_odds *odds, unsigned choices,
                                lanes contexts, lanes chosen) {
    for (unsigned lane = 0; lane < io->count; lane++) {
        const uint32_t context = contexts[lane];
        uint32_t choice = chosen[lane];
        if (io->decoding) {
            const uint32_t point = range_peek(io->in);
            for (choice = 0; choice + 1 < choices && odds->starts[choice + 1][context] <= point;) choice++;
            chosen[lane] = choice;
        }
        const uint32_t start = odds->starts[choice][context], width = odds->starts[choice + 1][context] - start;
        if (io->decoding)
            range_take(io->in, start, width, 0);
        else
            range_put(&io->out, start, width, 0, 0);
        seen->counts[choice][context] += CHOICE_COUNT_STEP;
    }
    return chosen;
}

/* The same as residual_scale. */
CODEC_INLINE lanes scales_of(lanes size) {
    return lanes_max(lanes_min(lanes_down(size + 5 * SIZE_OCTAVE, 2), lanes_all(RESIDUAL_SCALES - 1)), lanes_all(0));
}

/* The symbols of a batch's errors on three axes. An encoder collects them, and then codes them in one tight loop. */
typedef struct residuals {
    lanes entries[3], bits[3], counts[3];
    lanes surprises[3]; /* After end_residuals; 0 in spare lanes. */
} residuals;

/* These two do what residual_put and residual_take do, for a batch. */
CODEC_INLINE lanes code_residuals(stream *io, const residual_tables *tables, residuals *all, unsigned axis, lanes size,
                                  lanes errors) {
    const lanes scales = scales_of(size);
    all->surprises[axis] = (lanes){0};
    if (io->decoding) {
        for (unsigned lane = 0; lane < io->count; lane++) {
            int32_t error;
            all->surprises[axis][lane] = (uint32_t)residual_take(io->in, tables, scales[lane], &error);
            errors[lane] = (uint32_t)error;
        }
        return errors;
    }
    /* With the bit after the leading one cleared, the conversion can't round up to the next power of two. */
    const lanes magnitude = lanes_abs(errors), half = magnitude >> 1 | 1;
    const lanes low_bits = ((lanes)lanes_to_float(half & ~(half >> 1)) >> 23) - 127, top = magnitude >> low_bits;
    all->bits[axis] = (magnitude - (top << low_bits)) << 1 | errors >> 31;
    all->counts[axis] = low_bits + ((0 - top) >> 31);
    all->entries[axis] = scales * RESIDUAL_SYMBOLS + 2 * low_bits + top;
    return errors;
}

CODEC_INLINE void end_residuals(stream *io, const residual_tables *tables, residuals *all) {
    for (unsigned axis = 0; !io->decoding && axis < 3; axis++)
        for (unsigned lane = 0; lane < io->count; lane++) {
            const residual_symbol *symbol = &tables->symbols[all->entries[axis][lane]];
            all->surprises[axis][lane] = (uint32_t)symbol->surprise;
            range_put(&io->out, symbol->start, symbol->width, all->bits[axis][lane], all->counts[axis][lane]);
        }
}

CODEC_INLINE bool code_flag(stream *io, flag_model *model, bool value) {
    if (io->decoding) return flag_take(io->in, model);
    flag_put(&io->out, model, value);
    return value;
}

#endif
