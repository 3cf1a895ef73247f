/* A session's end of the real network: the project's transport, and the conditioner that makes it worse. */
#ifndef APP_ENDPOINT_H
#define APP_ENDPOINT_H

#include "project/settings.h"

#include <retick/network.h>

typedef struct endpoint {
    rtk_transport *transport; /* The one to give to the peer: the outermost of the next two. */
    rtk_transport *socket;
    rtk_transport *conditioner; /* Null unless conditions were given. */
    uint16_t port;              /* The local one. */
} endpoint;

typedef struct endpoint_def {
    const transport_list *transports; /* A client uses the first. */
    bool listens;
    const char *address;              /* Where it listens, as is the next. */
    uint16_t port;                    /* 0 picks a free one. */
    const rtk_conditions *conditions; /* May be null. */
    uint64_t seed;                    /* Of the conditioner. */
} endpoint_def;

/* RTK_UNSUPPORTED, naming the build option, for a transport that this program lacks. */
rtk_result endpoint_open(endpoint *self, const endpoint_def *def, rtk_error *error);
/* Does nothing to one that is zeroed or closed. */
void endpoint_close(endpoint *self);

#endif
