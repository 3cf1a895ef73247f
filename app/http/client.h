/* HTTP calls to a port of this machine, which make progress between frames. */
#ifndef APP_HTTP_CLIENT_H
#define APP_HTTP_CLIENT_H

#include "http/loop.h"

/* It must not move, or be started again, while it is running. */
typedef struct http_call {
    enum { CALL_IDLE, CALL_RUNNING, CALL_DONE } stage;
    const char *json; /* What it sends. */
    unsigned status;  /* 0 when no whole answer came in time. */
    char *body;       /* Room for the answer, which is cut to fit; null discards it. */
    size_t capacity, size;
} http_call;

/* Its owner runs and closes the loop. Closing ends the calls that are running. */
typedef struct http_client {
    http_loop loop;
    uint16_t port;
} http_client;

bool http_client_open(http_client *self, uint16_t port, rtk_error *error);
/* `json` is null for a GET, and must outlive the call. */
void http_client_start(http_client *self, http_call *call, const char *method, const char *path, const char *json);

#endif
