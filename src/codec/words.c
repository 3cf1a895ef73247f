/* Words and lists. */
#include "codec/words.h"

enum { FIRST_SIZE = 3 * SIZE_OCTAVE };

static unsigned scale_in(const word_model *model, unsigned context) {
    return residual_scale(model->sizes[context] ? model->sizes[context] - SIZE_OCTAVE : FIRST_SIZE);
}

static void learn_size(word_model *model, unsigned context, int32_t change) {
    const int32_t size = size_of(magnitude_of(change)), known = model->sizes[context];
    model->sizes[context] = (int16_t)(known ? (known + size) / 2 : size);
}

/* A word that changed can't have changed by 0, so the positive changes move down by one. */
CODEC_INLINE void change_put(range_encoder *coder, const residual_tables *tables, word_model *model, unsigned context,
                             int32_t change) {
    residual_put(coder, tables, scale_in(model, context), change - (change > 0));
    learn_size(model, context, change);
}

CODEC_INLINE int32_t change_take(range_decoder *coder, const residual_tables *tables, word_model *model,
                                 unsigned context) {
    int32_t change = 0;
    residual_take(coder, tables, scale_in(model, context), &change);
    change = wrapped_sum(change, change >= 0);
    learn_size(model, context, change);
    return change;
}

static int32_t word_before(word_run run, uint32_t index) { return run.before ? run.before[index] : 0; }

void words_put(range_encoder *coder, const residual_tables *tables, word_model *model, word_run run,
               const int32_t *words) {
    for (uint32_t i = 0; i < run.count; i++) {
        const unsigned context = (run.context + i) % WORD_CONTEXTS;
        const int32_t change = wrapped_difference(words[i], word_before(run, i));
        flag_put(coder, &model->changes[context], change != 0);
        if (change != 0) change_put(coder, tables, model, context, change);
    }
}

void words_take(range_decoder *coder, const residual_tables *tables, word_model *model, word_run run, int32_t *words) {
    for (uint32_t i = 0; i < run.count; i++) {
        const unsigned context = (run.context + i) % WORD_CONTEXTS;
        const bool changed = flag_take(coder, &model->changes[context]);
        words[i] = wrapped_sum(word_before(run, i), changed ? change_take(coder, tables, model, context) : 0);
    }
}

void sparse_words_put(range_encoder *coder, const residual_tables *tables, word_model *model, word_run run,
                      const int32_t *words, uint32_t *places) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < run.count; i++)
        if (words[i] != word_before(run, i)) places[count++] = i;
    list_put(coder, tables, places, count, 0);
    for (uint32_t i = 0; i < count; i++)
        change_put(coder, tables, model, run.context % WORD_CONTEXTS,
                   wrapped_difference(words[places[i]], word_before(run, places[i])));
}

void sparse_words_take(range_decoder *coder, const residual_tables *tables, word_model *model, word_run run,
                       int32_t *words, uint32_t *places) {
    for (uint32_t i = 0; i < run.count; i++) words[i] = word_before(run, i);
    const uint32_t count = list_take(coder, tables, places, run.count, 0, run.count);
    for (uint32_t i = 0; i < count; i++)
        words[places[i]] =
            wrapped_sum(words[places[i]], change_take(coder, tables, model, run.context % WORD_CONTEXTS));
}

/* A gap's lowest bit takes the place of a residual's sign. Its size is expected to be like those before it. */
enum { FIRST_GAP_SIZE = 2 * SIZE_OCTAVE };

static int32_t next_gap_size(int32_t size, uint32_t gap, uint32_t index) {
    const int32_t seen = size_of(gap) - 3 * SIZE_OCTAVE / 2;
    return index < 2 ? size + (seen - size) / 2 : size + (seen - size) / 4;
}

static void list_put_any(range_encoder *coder, const residual_tables *tables, const uint32_t *numbers, uint32_t count,
                         uint32_t first) {
    count_put(coder, count);
    range_encoder out = *coder;
    int32_t size = FIRST_GAP_SIZE;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t gap = numbers[i] - first;
        residual_put(&out, tables, residual_scale(size), (int32_t)(gap >> 1 ^ (0 - (gap & 1))));
        size = next_gap_size(size, gap, i);
        first = numbers[i] + 1;
    }
    *coder = out;
}

WIDE_OR_PLAIN(list_put,
              (range_encoder * coder, const residual_tables *tables, const uint32_t *numbers, uint32_t count,
               uint32_t first),
              (coder, tables, numbers, count, first))

uint32_t list_take(range_decoder *coder, const residual_tables *tables, uint32_t *numbers, uint32_t capacity,
                   uint32_t first, uint32_t end) {
    const uint32_t count = count_take(coder);
    if (count > capacity) coder->failed = true;
    int32_t size = FIRST_GAP_SIZE;
    for (uint32_t i = 0; i < count && !coder->failed; i++) {
        int32_t folded;
        residual_take(coder, tables, residual_scale(size), &folded);
        const uint32_t gap = (uint32_t)folded << 1 ^ (uint32_t)(folded >> 31);
        if ((uint64_t)first + gap >= end) coder->failed = true;
        size = next_gap_size(size, gap, i);
        numbers[i] = first + gap;
        first = numbers[i] + 1;
    }
    return coder->failed ? 0 : count;
}
