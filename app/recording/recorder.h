/* `--record FILE`, as an extension of a session. */
#ifndef APP_RECORDING_RECORDER_H
#define APP_RECORDING_RECORDER_H

#include "session.h"

/* Add it after whatever reads keys and devices for the script. */
bool recorder_extend(session *owner, rtk_error *error);
/* Ends the file. False if any of it couldn't be written; true without a recorder. */
bool recorder_finish(const session *owner, rtk_error *error);

#endif
