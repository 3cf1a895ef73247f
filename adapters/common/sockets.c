/* Listening sockets, and the addresses of the connections that they take. */
#include "common/sockets.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAPPED_AT = 12, PREFIX_BYTES = 8, SLOT_AT = 20, SERIAL_AT = 24, BIND_ADDRESSES = 4, BACKLOG = 1024 };

/* A socket of both families sees IPv4 peers at mapped addresses. */
static ip_address unmapped(const ip_address *self) {
    if (self->any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&self->v6.sin6_addr)) return *self;
    ip_address plain = {.v4 = {.sin_family = AF_INET, .sin_port = self->v6.sin6_port}};
    memcpy(&plain.v4.sin_addr, self->v6.sin6_addr.s6_addr + MAPPED_AT, sizeof plain.v4.sin_addr);
    return plain;
}

static bool is_ipv4(const ip_address *self) { return self->any.sa_family == AF_INET; }
socklen_t ip_address_size(const ip_address *self) { return is_ipv4(self) ? sizeof self->v4 : sizeof self->v6; }
uint16_t ip_address_port(const ip_address *self) {
    return ntohs(is_ipv4(self) ? self->v4.sin_port : self->v6.sin6_port);
}

bool ip_address_is_loopback(const ip_address *self) {
    const ip_address plain = unmapped(self);
    return is_ipv4(&plain) ? ntohl(plain.v4.sin_addr.s_addr) >> 24 == 127 : IN6_IS_ADDR_LOOPBACK(&plain.v6.sin6_addr);
}

void ip_address_host(const ip_address *self, char text[INET6_ADDRSTRLEN]) {
    const ip_address plain = unmapped(self);
    const void *host = is_ipv4(&plain) ? (const void *)&plain.v4.sin_addr : (const void *)&plain.v6.sin6_addr;
    if (!inet_ntop(plain.any.sa_family, host, text, INET6_ADDRSTRLEN)) text[0] = '\0';
}

void ip_address_text(const ip_address *self, char text[ADDRESS_TEXT_BYTES]) {
    char host[INET6_ADDRSTRLEN];
    ip_address_host(self, host);
    (void)snprintf(text, ADDRESS_TEXT_BYTES, strchr(host, ':') ? "[%s]:%u" : "%s:%u", host, ip_address_port(self));
}

rtk_result ip_look_up(const char *host, uint16_t port, ip_address *addresses, uint32_t *count, rtk_error *error) {
    host_name name;
    if (host_name_read(&name, host, port, error) != RTK_OK) return RTK_INVALID;
    const int result = host_name_look_up(&name, addresses, count);
    return *count > 0 ? RTK_OK : host_name_not_found(&name, result != 0 ? gai_strerror(result) : NULL, error);
}

/* Every option that is set is a refinement, so one that a system lacks is done without. */
void ip_set_option(int descriptor, int level, int name, int value) {
    (void)setsockopt(descriptor, level, name, &value, sizeof value);
}

/* Returns 0, or the errno of what failed. */
static int open_bound(ip_address *address, int type, int *opened) {
    const int descriptor = socket(address->any.sa_family, type, 0);
    if (descriptor < 0) return errno;
    if (!is_ipv4(address)) ip_set_option(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    if (type == SOCK_STREAM) ip_set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, 1);
    socklen_t size = ip_address_size(address);
    if (fcntl(descriptor, F_SETFL, O_NONBLOCK) != 0 || fcntl(descriptor, F_SETFD, FD_CLOEXEC) != 0 ||
        bind(descriptor, &address->any, size) != 0 || getsockname(descriptor, &address->any, &size) != 0 ||
        (type == SOCK_STREAM && listen(descriptor, BACKLOG) != 0)) {
        const int cause = errno;
        close(descriptor);
        return cause;
    }
    *opened = descriptor;
    return 0;
}

rtk_result ip_listen(const char *host, uint16_t port, int type, int *descriptor, ip_address *bound, rtk_error *error) {
    ip_address addresses[BIND_ADDRESSES];
    uint32_t count = BIND_ADDRESSES;
    const rtk_result found = ip_look_up(host, port, addresses, &count, error);
    if (found != RTK_OK) return found;
    int cause = EADDRNOTAVAIL;
    for (uint32_t i = 0; i < count && cause != 0 && cause != EADDRINUSE; i++) {
        *bound = addresses[i];
        cause = open_bound(bound, type, descriptor);
    }
    const char *kind = type == SOCK_STREAM ? "TCP" : "UDP";
    if (cause == 0) return RTK_OK;
    if (cause == EADDRINUSE)
        return error_set(error, RTK_IO, "%s port %u is in use on %.255s; stop what holds it, or choose another port",
                         kind, port, host);
    if (cause == EADDRNOTAVAIL)
        return error_set(error, RTK_IO,
                         "can't listen on %.255s: it isn't an address of this machine; use one that is, or 0.0.0.0",
                         host);
    return error_set(error, RTK_IO, "can't open %s port %u on %.255s: %s", kind, port, host, strerror(cause));
}

/* The machine is named as the UDP transport names it, so that its rate limits hold across transports. */
rtk_address connection_address(const ip_address *machine, uint32_t slot, uint32_t serial) {
    const ip_address plain = unmapped(machine);
    rtk_address address = {0};
    if (is_ipv4(&plain)) {
        memset(address.bytes + MAPPED_AT - 2, 0xff, 2);
        memcpy(address.bytes + MAPPED_AT, &plain.v4.sin_addr, sizeof plain.v4.sin_addr);
    } else {
        memcpy(address.bytes, &plain.v6.sin6_addr, PREFIX_BYTES);
    }
    memcpy(address.bytes + SLOT_AT, &slot, sizeof slot);
    memcpy(address.bytes + SERIAL_AT, &serial, sizeof serial);
    return address;
}

uint32_t connection_address_slot(const rtk_address *address) {
    uint32_t slot;
    memcpy(&slot, address->bytes + SLOT_AT, sizeof slot);
    return slot;
}
