/* Where the model of exact motion starts in every set. These numbers are part of the wire format. They were fitted to
 * the sets of the examples cubes, arena, soccer and course. Only exact.c includes it, after exact.h. */
#ifndef CODEC_EXACT_PRIORS_H
#define CODEC_EXACT_PRIORS_H

enum {
    EXACT_TERMS = 9,
    EXACT_WEIGHT_BITS = 6,
    FLAG_SIZE = 64, /* A term that is a yes or no counts as this size, or 0. */
    SMALL_HINT = SIZE_OCTAVE,
    SMALL_PART_SIZE = 68, /* Of the parts of a new body's rotation. */
    LARGE_PART_SIZE = 214
};

/* An error's expected size is a bias, which is learned, plus these 64ths of the terms that code_triple lists. A triple
 * has a row for the first, second and third number to be coded. */
static const int16_t EXACT_WEIGHTS[TRIPLE_KINDS][3][EXACT_TERMS] = {
    [TRIPLE_VELOCITY] = {{2, 2, -9, 11, 0, 3, 4, 0, 162},
                         {16, 5, 3, -6, 8, 5, -16, -46, 92},
                         {19, -21, 21, -20, -6, 13, 0, 16, 180}},
    [TRIPLE_SPIN] = {{8, 8, 2, 50, 0, 6, -1, 0, -27},
                     {30, -23, 11, 22, 2, 25, -17, -53, 42},
                     {6, 2, 6, 12, 31, 10, -7, -14, -7}},
    [TRIPLE_POSITION] = {{23, 23, -5, 7, 0, 5, 26, 0, -45},
                         {33, -16, 9, 1, 35, 12, -5, -46, -30},
                         {36, -8, 6, 7, 15, 15, 13, -2, -38}},
    [TRIPLE_ROTATION] = {{28, 28, 3, 19, 0, 6, 13, 0, -51},
                         {44, -25, 20, 36, 3, 8, -21, -32, 11},
                         {33, 6, 15, 8, 17, 9, -13, -15, -28}},
    [TRIPLE_NEW_VELOCITY] = {{0, 0, 0, 0, 0, 2, 0, 0, 198},
                             {0, 0, 0, 0, -20, 5, 0, 0, 164},
                             {0, 0, 0, 0, 1, 1, 0, 0, 202}},
    [TRIPLE_NEW_SPIN] = {{0, 0, 43, 14, 0, 13, 0, 0, 12},
                         {0, 0, 1, 46, -3, 1, 0, 0, 62},
                         {0, 0, 44, 30, -18, 14, 0, 0, 14}},
    [TRIPLE_NEW_POSITION] = {
        {0, 0, 4, -3, 0, 1, 6, 0, 216}, {0, 0, 21, -3, -3, 15, 120, 0, 57}, {0, 0, 1, -1, 15, -1, 23, 0, 196}}};

#define ODDS(percent) FLAG_ODDS(percent, 8)
static const exact_model FIRST_EXACT_MODEL = {
    .moved = {ODDS(97), ODDS(5)},
    .still = {ODDS(12), ODDS(18), ODDS(39), ODDS(2)},
    .other_largest = ODDS(3),
    .is_tilted = ODDS(22),
    .is_small = {{ODDS(92), ODDS(50)}, {ODDS(30), ODDS(14)}, {ODDS(39), ODDS(89)}},
    .triples = {[TRIPLE_VELOCITY] = {.from_zero = ODDS(20),
                                     .along = ODDS(29),
                                     .is_zero = {{ODDS(3), ODDS(33)}, {ODDS(68), ODDS(85)}}},
                [TRIPLE_SPIN] = {.from_zero = ODDS(36),
                                 .along = ODDS(14),
                                 .is_zero = {{ODDS(2), ODDS(40)}, {ODDS(69), ODDS(92)}}},
                [TRIPLE_POSITION] = {.along = ODDS(36)},
                [TRIPLE_ROTATION] = {.along = ODDS(24)},
                [TRIPLE_NEW_VELOCITY] = {.is_zero[1] = {ODDS(12), ODDS(60)}},
                [TRIPLE_NEW_SPIN] = {.is_zero[1] = {ODDS(4), ODDS(73)}}}};
#undef ODDS

#endif
