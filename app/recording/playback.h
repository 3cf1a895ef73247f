/* A recording being played, with or without a window. */
#ifndef APP_RECORDING_PLAYBACK_H
#define APP_RECORDING_PLAYBACK_H

#include "recording/rerun.h"

/* The window and `retick replay` read its members, and change it only through the calls below. */
typedef struct playback {
    const options *flags;
    recording_reader source;
    rerun *check; /* Null without --check. */
    uint64_t rollbacks;
    char note[768]; /* The latest. */
    double note_seconds;
    bool has_ended;
    uint64_t frames_reported; /* Printed and checked. That is done once for each, however often it is played. */
    bool has_reported_all;    /* The end has been reached, perhaps before a rewind. */
    int status;               /* The program's, so far. */
} playback;

/* Moves to the next frame, and prints its notes. False once there is none; a failure is logged. */
bool playback_advance(playback *self);
/* Goes back to before the first frame, and frees the meshes. False, and logged, for a pipe. */
bool playback_rewind(playback *self);

#endif
