/* How a server's run ends: it takes no new players, lets the match go on for a while, and tells those left why. */
#ifndef APP_HOSTING_DRAIN_H
#define APP_HOSTING_DRAIN_H

#include "session.h"

/* It finishes the session once a signal has asked it to stop, or --stop-when-empty has run out. */
bool drain_extend(session *match, rtk_error *error);
bool drain_has_begun(const session *match);
/* Says that players are on their way, so that --stop-when-empty counts from now even if none comes. */
void drain_expect_players(session *match);

#endif
