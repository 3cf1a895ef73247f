/* The request that opens a WebTransport session. */
#ifndef WEBTRANSPORT_REQUEST_H
#define WEBTRANSPORT_REQUEST_H

#include "common/origins.h"

typedef struct http3_request {
    char method[16], protocol[16];
    char authority[ORIGIN_BYTES], origin[ORIGIN_BYTES];
} http3_request;

/* Decodes a HEADERS frame's payload into a zeroed request. Returns what is wrong with it, or null. */
const char *http3_request_read(http3_request *self, const uint8_t *data, size_t size);

#endif
