/* What one client draws, frame by frame, as a renderer would read it. An entity is looked at from the time that it
 * moves on either peer until it is drawn at rest where the server has it. */
#ifndef SIM_SCREEN_H
#define SIM_SCREEN_H

#include "base/sort.h"
#include "peer/peer.h"
#include "retick/picture.h"
#include "sim/flaw_tally.h"
#include "sim/penetration.h"
#include "sim/truth.h"

/* Bodies that touch are always a little inside one another, and nobody sees it. */
#define VISIBLE_METRES 0.1f

/* One entity in one frame. */
typedef struct sighting {
    entity_ref ref;
    uint8_t group, cause; /* rtk_picture_group and rtk_flaw_cause */
    bool has_before, moved;
    float hanging_seconds; /* How long it has been still, and touching nothing. */
    rtk_transform pose, before;
    const struct drawn_overlap *deepest; /* For the judge to fill in. */
} sighting;

/* Two shapes that are drawn inside one another, and the bodies that they are part of. */
typedef struct drawn_overlap {
    entity_ref shapes[2], bodies[2];
    uint8_t causes[2];
    float depth;
} drawn_overlap;

typedef struct drawn_frame {
    struct drawn_frame *next;
    rtk_tick tick, past_tick; /* The client's two clocks. */
    float seconds;            /* Since the frame before. */
    bool set_is_full;
    ARRAY(sighting) sightings;
    ARRAY(keyed) by_ref; /* Their indices. */
    ARRAY(drawn_overlap) overlaps;
} drawn_frame;

typedef struct drawn_entity {
    entity_ref ref; /* Null when it isn't drawn. */
    bool watched, in_air, was_late;
    float still_seconds;
    uint64_t moved_frame;
    rtk_transform pose;
} drawn_entity;

typedef struct screen {
    const rtk_allocator *allocator;
    mesh_grids *meshes;
    ARRAY(drawn_entity) entities; /* By shared_index, as are the grid's balls. */
    ARRAY(entity_ref) watched;
    ball_grid grid;
    uint64_t frames, serial;
    uint32_t live_count;
    rtk_tick server_tick;
    bool out_of_memory;
} screen;

/* Forgets all that was drawn. */
void screen_reset(screen *self);
/* After a frame of the client's: fills in the sightings and overlaps. */
void screen_look(screen *self, rtk_peer *client, const truth *server, drawn_frame *frame);

/* judge.c: compares one frame of a client's with what the server did around that time. */
/* The ticks in which anything that the frame shows may rightly have happened. */
tick_window judge_window(const drawn_frame *frame, uint32_t tick_rate);
/* The server must be past the end of the window. */
void judge_frame(drawn_frame *frame, truth *server, mesh_grids *meshes, flaw_tally *tally);

#endif
