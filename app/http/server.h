/* A small HTTP server that answers between frames. */
#ifndef APP_HTTP_SERVER_H
#define APP_HTTP_SERVER_H

#include <retick/base.h>

#include <stdio.h>

/* A header that wasn't sent is "", and one that is too long to be a known value is "?". */
typedef struct http_request {
    bool is_post; /* Otherwise a GET. */
    char path[64];
    char host[300], origin[300], content_type[100];
    char arguments[8][200]; /* Of the query: "name=value", decoded. */
    char body[2048];
    size_t body_size;
} http_request;

typedef struct http_reply {
    unsigned status;          /* 200 to begin with. */
    const char *content_type; /* Plain text to begin with. */
    FILE *body;               /* In memory. */
} http_reply;

typedef void (*http_handler)(void *user, const http_request *request, http_reply *reply);

typedef struct http_server http_server;

/* `address` is numeric; `port` may be 0 for a free one. `flag` is the option that an error should name. */
http_server *http_server_open(const char *flag, const char *address, uint16_t port, http_handler handler, void *user,
                              rtk_error *error);
uint16_t http_server_port(const http_server *self);
/* Calls the handler for requests that are complete. It never waits for a socket. */
void http_server_run(http_server *self);
/* Null is ignored. */
void http_server_close(http_server *self);

/* "" when the query lacks it. */
const char *http_argument(const http_request *request, const char *name);
/* Sets the status, and writes one line. */
void http_refuse(http_reply *reply, unsigned status, const char *why);

#endif
