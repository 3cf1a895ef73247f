/* Effects: raised in a step that may run many times, and heard once. A server sends its own to its clients, whose
 * predicted ones they confirm. */
#ifndef MESSAGE_EFFECTS_H
#define MESSAGE_EFFECTS_H

#include "message/events.h"
#include "world/world.h"

typedef struct effect {
    uint64_t id;
    char name[RTK_MAX_NAME + 1];
    entity_ref source;
    rtk_entity source_handle; /* Null until the source is known here. */
    rtk_tick tick;
    rtk_vec3 position;
    float strength;
    bool started, confirmed;
    bool claimed;  /* A run of the step that still stands has raised it. */
    bool replayed; /* A replay has covered its tick. */
} effect;

/* All zero but for `world` and `events` is an empty one. */
typedef struct effects {
    rtk_world *world;
    event_queue *events;
    uint64_t last_id;
    /* A server's wait for the next snapshot. A client's stay for as long as a replay could raise them again. */
    ARRAY(effect) list;
    bool is_held;
} effects;

void effects_free(effects *self);
/* Does the work of rtk_effect. */
rtk_result effects_raise(effects *self, const char *name, rtk_entity source, rtk_vec3 position, float strength);
/* Cancels what isn't confirmed, and forgets all. */
void effects_clear(effects *self);
/* No effect of a tick starts until the next effects_update, so that a joining client first hears that it is connected.
 */
void effects_hold(effects *self);

void effect_write(const effect *self, byte_writer *out);
/* On a client: takes the server's effect. False when it is malformed. */
bool effects_read(effects *self, byte_reader *in);

void effects_begin_replay(effects *self);
/* On a client, each frame: starts the server's effects whose tick is `shown`, and cancels predictions that a replay
 * dropped, or that the server's messages up to `complete_tick` didn't bear out. */
void effects_update(effects *self, rtk_tick shown, rtk_tick complete_tick);

#endif
