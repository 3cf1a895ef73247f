/* One tick's input: sampling it from the game, standing in for it, and giving it to entities. */
#ifndef INPUT_FRAME_H
#define INPUT_FRAME_H

#include "world/state.h"

/* A client draws at two moments: what it predicts at the present, and what it interpolates in the past. They are sent
 * as whole numbers of these fractions of a tick. */
enum { PAST_STEPS_PER_TICK = 1024, PRESENT_STEPS_PER_TICK = 256, MAX_SEEN_STEPS = 1 << 24 };

/* Which moments were on the player's screen when an input was sampled, so that the server can aim a shot at the same
 * picture; see rewind/lag_compensation.c. Each is counted back from the input's tick. */
typedef struct seen_clocks {
    uint32_t past_delay;    /* Back to the moment of the interpolated entities, in PAST_STEPS_PER_TICK. */
    uint32_t present_delay; /* Back to that of the predicted ones, from the tick after, in PRESENT_STEPS_PER_TICK. */
    uint32_t snapshot_age;  /* Back to the newest snapshot that the client had, in ticks. */
    /* Which two snapshots the past was interpolated between, since some may have been lost: 64 times the ticks from the
     * first to the second, plus the ticks from the first to the past. 0 when that isn't known. */
    uint32_t span;
} seen_clocks;

/* One player's input for one tick. A button's word says whether it is held, and has a bit for each edge: a press or a
 * release in this very tick. */
typedef struct input_frame {
    int32_t words[INPUT_MAX_WORDS]; /* Laid out as the component SLOT_INPUT; the rest are zero. */
    seen_clocks clocks_seen;
} input_frame;

/* Turns what the game sets, at any frame rate, into one frame a tick. */
typedef struct input_sampler {
    input_frame latest;
    uint8_t edges[INPUT_MAX_WORDS]; /* Each button's presses and releases that no tick has taken yet. */
} input_sampler;

/* Takes the game's input struct. A bad value changes nothing. */
rtk_result input_sampler_set(input_sampler *self, const rtk_world *world, const void *input, rtk_error *error);
/* A tick takes one edge of each button, so even the shortest tap is a press and then a release. */
input_frame input_sampler_take(input_sampler *self, const rtk_schema *schema);

/* For a pause, after which a tap that was over must not fire. A button that is still down keeps its press. */
void input_sampler_drop_taps(input_sampler *self);

/* A stand-in is what a tick is stepped with when its input hasn't arrived. This makes the `missing_ticks`th in a row:
 * the frame before without its edges for `hold_ticks`, and after that no input at all. */
input_frame input_stand_in(const input_frame *before, const rtk_schema *schema, uint32_t missing_ticks,
                           uint32_t hold_ticks);
/* A frame that comes after its tick must not lose its presses. The first notes them in `edges`, which has a byte for
 * each word, and the second moves them from there into a later frame. */
void input_keep_edges(const input_frame *frame, const rtk_schema *schema, uint8_t *edges);
void input_add_edges(input_frame *frame, const rtk_schema *schema, uint8_t *edges);
/* A bit for each word that is a button. */
uint64_t input_button_words(const rtk_schema *schema);
bool input_has_buttons_down(const input_frame *frame, const rtk_schema *schema);
/* Whether any of the game's fields differs. Being a stand-in doesn't count, and null is no input at all. */
bool input_words_differ(const int32_t *a, const int32_t *b, const rtk_schema *schema);

/* Gives the frame to every entity that the client owns and this peer simulates. */
void input_apply(rtk_world *world, rtk_client_id client, const input_frame *frame);
/* Lets the entity's input go on for another tick, without its presses. */
void input_repeat(rtk_world *world, entity *subject);
/* Ends a tick's presses on the entities that rtk_supply_input drives. */
void input_end_tick(rtk_world *world);

#endif
