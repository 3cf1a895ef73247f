/* Codes a run of one player's frames, each against the one before. */
#ifndef INPUT_CODING_H
#define INPUT_CODING_H

#include "codec/duplex.h"
#include "input/frame.h"

/* How far a drawing clock moved when it last did, and about how many bits its next miss will take. */
typedef struct clock_model {
    uint32_t advance;
    unsigned order;
} clock_model;

typedef struct input_model {
    input_frame before;
    uint64_t buttons; /* A bit for each word that is one. */
    uint32_t word_count, frames, advances;
    flag_model words_differ, word_differs[INPUT_MAX_WORDS], usual_edge;
    uint8_t orders[INPUT_MAX_WORDS];
    flag_model sight_differs[2], same_picture, snapshot_came, usual_snapshot, usual_span;
    bool sight_differed;
    clock_model present, past;
    uint32_t snapshot_advance;
} input_model;

void input_model_init(input_model *self, const rtk_schema *schema);
/* Encodes the frame, or decodes into it. What is decoded may be out of range. Word 0, the flags, is never sent: it only
 * marks a stand-in, and a client sends none. */
void input_code(duplex io, input_model *model, input_frame *frame);

#endif
