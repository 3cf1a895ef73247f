/* The monitor: a page on loopback that shows a running session. */
#ifndef APP_MONITOR_MONITOR_H
#define APP_MONITOR_MONITOR_H

#include "session.h"

/* The session must have the metrics extension. */
bool monitor_extend(session *match, rtk_error *error);

#endif
