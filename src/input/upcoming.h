/* Other players' input for ticks that the server hasn't stepped yet. It waits there for a few ticks, so passing it on
 * lets a client predict a turn that much sooner. */
#ifndef INPUT_UPCOMING_H
#define INPUT_UPCOMING_H

#include "input/buffer.h"
#include "world/redact.h"

enum { UPCOMING_PLAYERS = 16 };

typedef struct upcoming_input {
    entity_ref avatar;
    rtk_tick tick; /* From which it holds. */
    int32_t words[INPUT_MAX_WORDS];
} upcoming_input;

typedef struct upcoming_inputs {
    upcoming_input entries[UPCOMING_PLAYERS];
} upcoming_inputs;

/* Writes the newest buffered input without its presses, as holding from the first tick that differs from the present
 * one. Writes nothing when no change is coming. */
void upcoming_write(const input_buffer *inputs, const rtk_schema *schema, entity_ref avatar, const ref_filter *filter,
                    byte_writer *out);
/* Reads one, in place of that avatar's last, or else of the oldest. False when it is malformed. */
bool upcoming_read(upcoming_inputs *self, const rtk_schema *schema, rtk_tick near, byte_reader *in);
/* Null unless the entity has one for a tick after `tick`. */
const upcoming_input *upcoming_after(const upcoming_inputs *self, const entity *subject, rtk_tick tick);

#endif
