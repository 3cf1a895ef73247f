/* Codes runs of words against their earlier values, and ascending lists of numbers. */
#ifndef CODEC_WORDS_H
#define CODEC_WORDS_H

#include "codec/residual.h"

enum { WORD_CONTEXTS = 128 };

/* How often each word changes, and by how much. All zero is a fresh model. */
typedef struct word_model {
    flag_model changes[WORD_CONTEXTS];
    int16_t sizes[WORD_CONTEXTS];
} word_model;

typedef struct word_run {
    const int32_t *before; /* Null stands for zeros. */
    uint32_t count;
    uint32_t context; /* Of the first word; the others follow it. */
} word_run;

void words_put(range_encoder *coder, const residual_tables *tables, word_model *model, word_run run,
               const int32_t *words);
void words_take(range_decoder *coder, const residual_tables *tables, word_model *model, word_run run, int32_t *words);

/* The same for a long run in which few words change: it names those, and they share one context. `places` is room
 * for `run.count` numbers. */
void sparse_words_put(range_encoder *coder, const residual_tables *tables, word_model *model, word_run run,
                      const int32_t *words, uint32_t *places);
void sparse_words_take(range_decoder *coder, const residual_tables *tables, word_model *model, word_run run,
                       int32_t *words, uint32_t *places);

/* `numbers` ascend strictly, from `first` or above. */
void list_put(range_encoder *coder, const residual_tables *tables, const uint32_t *numbers, uint32_t count,
              uint32_t first);
/* Returns the count. Fails the coder, and returns 0, for more than `capacity` numbers or one that reaches `end`. */
uint32_t list_take(range_decoder *coder, const residual_tables *tables, uint32_t *numbers, uint32_t capacity,
                   uint32_t first, uint32_t end);

#endif
