/* A libwebsockets context that is driven from the frame loop, and never waits. */
#ifndef APP_HTTP_LOOP_H
#define APP_HTTP_LOOP_H

#include <retick/base.h>

#include <libwebsockets.h>

/* It must not move once it is open. */
typedef struct http_loop {
    struct lws_protocols protocols[2];
    struct lws_context *context;
    bool busy;       /* The callback sets it, to ask for another round. */
    double deadline; /* On process_seconds: when this frame's share is spent. */
} http_loop;

/* `owner` is the context's user. A connection that stalls is closed after `timeout_seconds`. */
bool http_loop_open(http_loop *self, lws_callback_function *callback, size_t connection_bytes, unsigned timeout_seconds,
                    void *owner, rtk_error *error);
/* Does what the sockets are ready for, and starts nothing new after a millisecond. */
void http_loop_run(http_loop *self);
/* Does nothing to one that is zeroed. */
void http_loop_close(http_loop *self);

enum { HTTP_MAX_CONNECTIONS = 64 };

#endif
