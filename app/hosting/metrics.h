/* /metrics, in Prometheus's text format, and /healthz. */
#ifndef APP_HOSTING_METRICS_H
#define APP_HOSTING_METRICS_H

#include "http/server.h"
#include "session.h"

/* Times the session's frames, and with --metrics serves the two paths on a port of their own. */
bool metrics_extend(session *match, rtk_error *error);
/* For a session that has the extension. False, with the reply untouched, for any other path. */
bool metrics_answer(const session *match, const http_request *request, http_reply *reply);

#endif
