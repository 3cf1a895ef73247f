/* Keys and connect tokens: who may join, and whom a client trusts. */
#ifndef GODOT_ADMISSION_H
#define GODOT_ADMISSION_H

#include "state.h"

/* Gives a server's def its secret key, and a gate if it wants tokens. `def` then points to temporaries. */
rtk_result admission_prepare_server(session *game, rtk_peer_def *def, rtk_error *error);
/* Gives a client's peer the key to pin, and its token. */
rtk_result admission_prepare_client(const session *game, rtk_error *error);
void admission_free(session *game);

extern const method ADMISSION_METHODS[];

#endif
