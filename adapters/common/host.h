/* A host's name and addresses, as every transport finds them. */
#ifndef COMMON_HOST_H
#define COMMON_HOST_H

#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>
#else
#include <netdb.h>
#include <netinet/in.h>
#endif

#include "base/error.h"

enum { HOST_NAME_BYTES = 256 };

typedef union ip_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} ip_address;

typedef struct host_name {
    char text[HOST_NAME_BYTES]; /* Without an IPv6 address's brackets. */
    char service[8];
} host_name;

static inline rtk_result host_name_read(host_name *self, const char *host, uint16_t port, rtk_error *error) {
    const size_t length = host ? strlen(host) : 0;
    if (length == 0 || length >= HOST_NAME_BYTES)
        return error_set(error, RTK_INVALID, "the host name has %u bytes; use 1 to %d", (unsigned)length,
                         HOST_NAME_BYTES - 1);
    const bool in_brackets = host[0] == '[' && host[length - 1] == ']';
    (void)snprintf(self->text, sizeof self->text, "%.*s", (int)length - 2 * in_brackets, host + in_brackets);
    (void)snprintf(self->service, sizeof self->service, "%u", port);
    return RTK_OK;
}

/* Appends to the `*count` addresses, up to `capacity`. Returns getaddrinfo's result. */
static inline int host_add_addresses(const char *name, const char *service, ip_address *addresses, uint32_t *count,
                                     uint32_t capacity) {
    const struct addrinfo hints = {.ai_socktype = SOCK_DGRAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found = NULL;
    const int result = getaddrinfo(name, service, &hints, &found);
    if (result != 0) return result;
    for (const struct addrinfo *entry = found; entry && *count < capacity; entry = entry->ai_next) {
        if ((entry->ai_family != AF_INET && entry->ai_family != AF_INET6) || entry->ai_addrlen > sizeof *addresses)
            continue;
        memset(&addresses[*count], 0, sizeof *addresses);
        memcpy(&addresses[(*count)++], entry->ai_addr, entry->ai_addrlen);
    }
    freeaddrinfo(found);
    return 0;
}

/* Finds up to `*count` addresses, and stores how many. Returns getaddrinfo's result. */
static inline int host_name_look_up(const host_name *self, ip_address *addresses, uint32_t *count) {
    const uint32_t capacity = *count;
    *count = 0;
    /* Systems differ in which of the two they list for this name. */
    const bool is_local = strcmp(self->text, "localhost") == 0;
    const int result =
        host_add_addresses(is_local ? "127.0.0.1" : self->text, self->service, addresses, count, capacity);
    if (is_local) host_add_addresses("::1", self->service, addresses, count, capacity);
    return result;
}

/* `cause` is null when the name is known, but has no address. */
static inline rtk_result host_name_not_found(const host_name *self, const char *cause, rtk_error *error) {
    return error_set(error, RTK_NOT_FOUND, "can't find the host \"%s\": %s; check its spelling", self->text,
                     cause ? cause : "it has no address");
}

#endif
