/* What the UDP transport's files share. */
#ifndef UDP_SOCKET_H
#define UDP_SOCKET_H

#include "base/error.h"
#include "retick/udp.h"
#include "system.h"

enum { UDP_RECEIVE_BATCH = 64, UDP_LOCAL_ADDRESSES = 255, UDP_DIALLED = 8 };

typedef struct udp_socket {
    rtk_transport transport;
    rtk_allocator allocator;
    socket_handle handle;
    system_reader reader;
    int family;
    uint16_t port;
    bool segments; /* Whether the kernel cuts one send into many datagrams. */
    /* The IPv6 addresses of this machine that peers have sent to. An rtk_address has room only for a number of one. */
    local_address locals[UDP_LOCAL_ADDRESSES];
    uint32_t local_count;
    /* The last that `resolve` gave. Their answers must come under the same address, so without a local one. */
    rtk_address dialled[UDP_DIALLED];
    uint32_t dialled_count;
    /* One byte more than any datagram of ours, so that a larger one is seen to be too large. */
    uint8_t received[UDP_RECEIVE_BATCH][RTK_MAX_DATAGRAM + 1];
} udp_socket;

/* address.c */
rtk_address udp_address_from(const ip_address *address);
/* Returns the length, or 0 when a socket of `family` can't reach the address. */
socklen_t udp_address_to(const rtk_address *address, int family, ip_address *to);
/* A peer's address includes the local one that it sent to, so that answers leave from there with no table of peers. */
rtk_address udp_address_of_path(udp_socket *self, const system_path *path);
/* False when the socket can't reach the address. */
bool udp_address_to_path(const udp_socket *self, const rtk_address *address, system_path *path);
void udp_describe(void *self, const rtk_address *address, char *text, size_t capacity);
rtk_result udp_look_up(const char *host, uint16_t port, rtk_address *addresses, uint32_t *count, rtk_error *error);
bool udp_address_is_ipv4(const rtk_address *address);

/* batch.c on Linux, and plain.c elsewhere */
uint32_t udp_receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity);
void udp_send(void *user, double now, const rtk_datagram *datagrams, uint32_t count);

#endif
