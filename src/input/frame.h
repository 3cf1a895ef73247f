/* One tick's input: sampling it from the game, standing in for it, and giving it to entities. */
#ifndef INPUT_FRAME_H
#define INPUT_FRAME_H

#include "world/state.h"

enum { VIEW_STEPS_PER_TICK = 1024, PRESENT_STEPS_PER_TICK = 256, MAX_SEEN_STEPS = 1 << 24 };

/* What the player saw, counted back from the input's tick; see rewind/lag_compensation.h. */
typedef struct seen_clocks {
    uint32_t past_delay;    /* Of interpolated entities, in VIEW_STEPS_PER_TICK. */
    uint32_t present_delay; /* Of predicted ones, in PRESENT_STEPS_PER_TICK. */
    uint32_t snapshot_age;  /* Of the newest snapshot, in ticks. */
    uint32_t span;          /* The snapshots around the past: 64 times their distance, plus the first one's from it. */
} seen_clocks;

typedef struct input_frame {
    int32_t words[INPUT_MAX_WORDS]; /* Those of SLOT_INPUT; the rest are zero. */
    seen_clocks clocks_seen;
} input_frame;

/* Turns what the game sets, at any frame rate, into one frame a tick. */
typedef struct input_sampler {
    input_frame latest;
    uint8_t edges[INPUT_MAX_WORDS]; /* Each button's presses and releases that no tick has taken yet. */
} input_sampler;

/* A bad value changes nothing. */
rtk_result input_sampler_set(input_sampler *self, const rtk_world *world, const void *input, rtk_error *error);
/* A tick takes one edge of each button, so even the shortest tap is a press and then a release. */
input_frame input_sampler_take(input_sampler *self, const rtk_schema *schema);

/* What stands in for the `missing_ticks`th missing input in a row: the one before without its presses, then neutral. */
input_frame input_stand_in(const input_frame *before, const rtk_schema *schema, uint32_t missing_ticks,
                           uint32_t hold_ticks);
/* Notes a frame's presses and releases, a byte a word, and moves those noted into a later frame. */
void input_keep_edges(const input_frame *frame, const rtk_schema *schema, uint8_t *edges);
void input_add_edges(input_frame *frame, const rtk_schema *schema, uint8_t *edges);
bool input_has_buttons_down(const input_frame *frame, const rtk_schema *schema);
/* Whether the game could tell two inputs apart, but for one being a stand-in. */
bool input_words_differ(const int32_t *a, const int32_t *b, const rtk_schema *schema);

/* Gives the frame to every entity that the client owns and this peer simulates. */
void input_apply(rtk_world *world, rtk_client_id client, const input_frame *frame);
void input_write(rtk_world *world, entity *subject, const int32_t *words);
/* Lets the entity's input go on for another tick, without its presses. */
void input_repeat(rtk_world *world, entity *subject);
/* Ends a tick's presses on the entities that rtk_supply_input drives. */
void input_end_tick(rtk_world *world);

#endif
