/* The threads that a session lends its peer, and how many it takes unless told. */
#include "cores.h"
#include "extensions.h"

#include <retick/threads.h>

/* Beyond this the parts of a tick that one thread must do leave little to gain, and a machine often runs many servers.
 */
enum { MOST_BY_DEFAULT = 4 };

typedef struct workers {
    rtk_workers *pool;
} workers;

/* A client's steps are small, and a sim's nodes take turns. */
static uint32_t wanted_count(const session *owner) {
    if (owner->flags->workers) return (uint32_t)owner->flags->workers;
    if (owner->sim || owner->role == RTK_CLIENT) return 1;
    const uint32_t cores = cores_usable("");
    return cores < MOST_BY_DEFAULT ? cores : MOST_BY_DEFAULT;
}

static void destroy(void *user) {
    workers *self = user;
    rtk_threads_destroy(self->pool);
    self->pool = NULL;
}

/* An earlier peer is gone by now. The new one may have another role. */
static bool prepare_peer(void *user, session *owner, rtk_peer_def *def, rtk_error *error) {
    workers *self = user;
    destroy(self);
    if (rtk_threads_create(wanted_count(owner), NULL, &self->pool, error) != RTK_OK) return false;
    def->workers = self->pool;
    return true;
}

bool workers_extend(session *owner, rtk_error *error) {
    const session_extension extension = {.size = sizeof(workers), .prepare_peer = prepare_peer, .destroy = destroy};
    return session_extend(owner, &extension, error) != NULL;
}
