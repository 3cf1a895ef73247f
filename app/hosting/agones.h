/* Tells Agones, through its REST sidecar, that the server is ready, is healthy, and has ended. */
#ifndef APP_HOSTING_AGONES_H
#define APP_HOSTING_AGONES_H

#include "session.h"

/* Does nothing unless AGONES_SDK_HTTP_PORT is set, and the flags ask for a server or host. */
bool agones_extend(session *match, rtk_error *error);

#endif
