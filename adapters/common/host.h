/* A host's name, as every transport reads it. */
#ifndef COMMON_HOST_H
#define COMMON_HOST_H

#include <stdio.h>
#include <string.h>

#include "base/error.h"

enum { HOST_NAME_BYTES = 256 };

typedef struct host_name {
    char text[HOST_NAME_BYTES]; /* Without an IPv6 address's brackets. */
    char service[8];
    const char *first, *second; /* What to look up. `second` may be null. */
} host_name;

static inline rtk_result host_name_read(host_name *self, const char *host, uint16_t port, rtk_error *error) {
    const size_t length = host ? strlen(host) : 0;
    if (length == 0 || length >= HOST_NAME_BYTES)
        return error_set(error, RTK_INVALID, "the host name has %u bytes; use 1 to %d", (unsigned)length,
                         HOST_NAME_BYTES - 1);
    const bool in_brackets = host[0] == '[' && host[length - 1] == ']';
    (void)snprintf(self->text, sizeof self->text, "%.*s", (int)length - 2 * in_brackets, host + in_brackets);
    (void)snprintf(self->service, sizeof self->service, "%u", port);
    /* Systems differ in which of the two they list for this name. */
    const bool is_local = strcmp(self->text, "localhost") == 0;
    self->first = is_local ? "127.0.0.1" : self->text;
    self->second = is_local ? "::1" : NULL;
    return RTK_OK;
}

/* `cause` is null when the name is known, but has no address. */
static inline rtk_result host_name_not_found(const host_name *self, const char *cause, rtk_error *error) {
    return error_set(error, RTK_NOT_FOUND, "can't find the host \"%s\": %s; check its spelling", self->text,
                     cause ? cause : "it has no address");
}

#endif
