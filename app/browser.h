/* An endpoint's transports for browsers, and the page that it serves. The build may lack either transport. */
#ifndef APP_BROWSER_H
#define APP_BROWSER_H

#include "endpoint_state.h"

#if HAS_WEBSOCKET
rtk_result browser_open_websocket(endpoint *self, const endpoint_def *def, uint16_t *port, rtk_error *error);
#define OPEN_WEBSOCKET browser_open_websocket
#else
#define OPEN_WEBSOCKET NULL
#endif

#if HAS_WEBTRANSPORT
rtk_result browser_open_webtransport(endpoint *self, const endpoint_def *def, uint16_t *port, rtk_error *error);
#define OPEN_WEBTRANSPORT browser_open_webtransport
#else
#define OPEN_WEBTRANSPORT NULL
#endif

/* Once all of a server's transports are open: tells the log, and from then on pages, how to reach them. */
void browser_announce(endpoint *self, const endpoint_def *def);
/* After a reload: pages that load from now on get the project's present scripts. `is_stale` is asked once they have
 * been read, and says that they are no longer those that run. */
void browser_follow_reload(const endpoint *self, const project *game, bool (*is_stale)(void *context), void *context);
/* Once its transports are destroyed. */
void browser_close(endpoint *self);
/* Pages are told this port for WebTransport, in place of the one that it listens on. */
void browser_set_public_port(const endpoint *self, uint16_t port);

#endif
