/* Compares one frame of a client's with what the server did around that time. */
#ifndef SIM_JUDGE_H
#define SIM_JUDGE_H

#include "sim/flaw_tally.h"
#include "sim/screen.h"

/* The ticks in which anything that the frame shows may rightly have happened. */
tick_window judge_window(const drawn_frame *frame, uint32_t tick_rate);
/* The server must be past the end of the window. */
void judge_frame(drawn_frame *frame, truth *server, mesh_grids *meshes, flaw_tally *tally);

#endif
