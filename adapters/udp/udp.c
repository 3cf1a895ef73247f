/* Opens and closes the UDP transport's socket. */

#include "base/memory.h"
#include "socket.h"

#if UDP_BATCHES
#include <netinet/udp.h>
#endif

#define MAX_WAIT_SECONDS 3600.0

enum { SOCKET_BUFFER_BYTES = 8 << 20, LEAST_BUFFER_BYTES = 128 << 10, BIND_ADDRESSES = 4 };

static const rtk_udp_def DEFAULTS = {.size = sizeof DEFAULTS, .address = "127.0.0.1"};

void rtk_udp_def_init(rtk_udp_def *def, size_t size) { sized_write(def, size, &DEFAULTS, sizeof DEFAULTS); }

/* Linux trims a buffer size to its limit; other systems refuse it. */
static void tune(udp_socket *self) {
    for (int size = SOCKET_BUFFER_BYTES; size >= LEAST_BUFFER_BYTES; size /= 2)
        if (system_set_option(self->handle, SOL_SOCKET, SO_RCVBUF, size) &&
            system_set_option(self->handle, SOL_SOCKET, SO_SNDBUF, size))
            break;
#if UDP_BATCHES
    self->segments = system_set_option(self->handle, SOL_UDP, UDP_SEGMENT, 0);
#endif
}

/* A socket of both families hears of an IPv4 datagram's address through the IPv4 option. */
static void ask_for_local_addresses(const udp_socket *self, const ip_address *bound) {
    const bool is_ipv4 = self->family == AF_INET;
    if (is_ipv4 ? bound->v4.sin_addr.s_addr != INADDR_ANY : !IN6_IS_ADDR_UNSPECIFIED(&bound->v6.sin6_addr)) return;
    system_set_option(self->handle, IPPROTO_IP, IP_PKTINFO, 1);
    if (!is_ipv4) system_set_option(self->handle, IPPROTO_IPV6, IPV6_ASK_FOR_PKTINFO, 1);
}

/* Returns 0, or the cause of the failure. */
static int open_socket(udp_socket *self, ip_address address, socklen_t size) {
    const int family = address.any.sa_family;
    const socket_handle handle = socket(family, SOCK_DGRAM, 0);
    if (handle == NO_SOCKET) return system_cause();
    self->reader = system_find_reader(handle);
    if (!self->reader || (family == AF_INET6 && !system_set_option(handle, IPPROTO_IPV6, IPV6_V6ONLY, 0)) ||
        !system_prepare(handle) || bind(handle, &address.any, size) != 0 ||
        getsockname(handle, &address.any, &size) != 0) {
        const int cause = system_cause();
        system_close(handle);
        return cause;
    }
    self->handle = handle;
    self->family = family;
    self->port = ntohs(family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
    tune(self);
    return 0;
}

static rtk_result explain(int cause, const char *address, uint16_t port, rtk_error *error) {
    if (cause == 0) return RTK_OK;
    if (cause == CAUSE_PORT_IN_USE)
        return error_set(error, RTK_IO, "UDP port %u is in use on %.255s; stop what holds it, or choose another port",
                         port, address);
    if (cause == CAUSE_FOREIGN_ADDRESS)
        return error_set(error, RTK_IO,
                         "can't listen on %.255s: it isn't an address of this machine; use one that is, or 0.0.0.0",
                         address);
    return error_set(error, RTK_IO, "can't open UDP port %u on %.255s: %s", port, address, system_explain(cause).text);
}

static rtk_result open_listener(udp_socket *self, const rtk_udp_def *def, rtk_error *error) {
    const char *name = def->address ? def->address : DEFAULTS.address;
    rtk_address addresses[BIND_ADDRESSES];
    uint32_t count = BIND_ADDRESSES;
    const rtk_result found = udp_look_up(name, def->port, addresses, &count, error);
    if (found != RTK_OK) return found;
    /* A port in use ends the search: two servers under one name would split the clients between them. */
    int cause = CAUSE_FOREIGN_ADDRESS;
    for (uint32_t i = 0; i < count && cause != 0 && cause != CAUSE_PORT_IN_USE; i++) {
        ip_address address;
        const socklen_t size =
            udp_address_to(&addresses[i], udp_address_is_ipv4(&addresses[i]) ? AF_INET : AF_INET6, &address);
        cause = open_socket(self, address, size);
        if (cause == 0) ask_for_local_addresses(self, &address);
    }
    return explain(cause, name, def->port, error);
}

/* One IPv6 socket reaches both families. A system without IPv6 gets an IPv4 one. */
static rtk_result open_dialler(udp_socket *self, const rtk_udp_def *def, rtk_error *error) {
    const ip_address v6 = {.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(def->port)}};
    const ip_address v4 = {.v4 = {.sin_family = AF_INET, .sin_port = htons(def->port)}};
    int cause = open_socket(self, v6, sizeof v6.v6);
    if (cause != 0 && cause != CAUSE_PORT_IN_USE) cause = open_socket(self, v4, sizeof v4.v4);
    return explain(cause, "this machine", def->port, error);
}

static rtk_result udp_resolve(void *user, const char *host, uint16_t port, rtk_address *addresses, uint32_t *count,
                              rtk_error *error) {
    udp_socket *self = user;
    if (port == 0) return error_set(error, RTK_INVALID, "the server's port is 0; use 1 to 65535");
    const rtk_result result = udp_look_up(host, port, addresses, count, error);
    self->dialled_count = *count < UDP_DIALLED ? *count : UDP_DIALLED;
    for (uint32_t i = 0; i < self->dialled_count; i++) self->dialled[i] = addresses[i];
    if (result != RTK_OK || self->family == AF_INET6) return result;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < *count; i++)
        if (udp_address_is_ipv4(&addresses[i])) addresses[kept++] = addresses[i];
    *count = kept;
    if (kept > 0) return RTK_OK;
    return error_set(error, RTK_UNSUPPORTED, "\"%.255s\" has only IPv6 addresses, and this socket has no IPv6", host);
}

static void udp_destroy(void *user) {
    udp_socket *self = user;
    if (self->handle != NO_SOCKET) system_close(self->handle);
    system_stop();
    memory_free(&self->allocator, self);
}

rtk_result rtk_udp_create(const rtk_udp_def *def, rtk_transport **transport, rtk_error *error) {
    if (transport) *transport = NULL;
    rtk_udp_def full = DEFAULTS;
    if (!transport || !sized_read(&full, def))
        return error_set(error, RTK_INVALID,
                         "rtk_udp_create needs a def from rtk_udp_def_init, and a place for the result");
    const rtk_allocator allocator = memory_allocator(full.allocator);
    udp_socket *self = allocator.resize(allocator.user, NULL, sizeof *self);
    if (!self) return error_set(error, RTK_NO_MEMORY, "out of memory for the UDP transport");
    const int cause = system_start();
    if (cause != 0) {
        memory_free(&allocator, self);
        return error_set(error, RTK_IO, "can't start the system's sockets: %s", system_explain(cause).text);
    }
    self->transport =
        (rtk_transport){sizeof(rtk_transport), self, udp_receive, udp_send, udp_resolve, udp_describe, udp_destroy, 0};
    self->allocator = allocator;
    self->handle = NO_SOCKET;
    self->segments = false;
    self->local_count = self->dialled_count = 0;
    const rtk_result result = full.listens ? open_listener(self, &full, error) : open_dialler(self, &full, error);
    if (result == RTK_OK)
        *transport = &self->transport;
    else
        udp_destroy(self);
    return result;
}

static const udp_socket *as_udp(const rtk_transport *transport) {
    return transport && transport->send == udp_send ? transport->self : NULL;
}

uint16_t rtk_udp_port(const rtk_transport *transport) { return as_udp(transport) ? as_udp(transport)->port : 0; }

bool rtk_udp_wait(rtk_transport *transport, double seconds) {
    const udp_socket *self = as_udp(transport);
    if (!self) return false;
    if (!(seconds > 0)) seconds = 0;
    if (seconds > MAX_WAIT_SECONDS) seconds = MAX_WAIT_SECONDS;
    return system_wait(self->handle, seconds);
}
