/* The server's UDP socket. Each packet has a path, whose local end is the address that the client sent to. */
#include "common/local_address.h"
#include "state.h"

enum { SOCKET_BUFFER_BYTES = 4 << 20 };

rtk_result webtransport_listen(webtransport *self, const char *host, uint16_t port, rtk_error *error) {
    const rtk_result result = ip_listen(host, port, SOCK_DGRAM, &self->descriptor, &self->local, error);
    if (result != RTK_OK) return result;
    ip_set_option(self->descriptor, SOL_SOCKET, SO_RCVBUF, SOCKET_BUFFER_BYTES);
    ip_set_option(self->descriptor, SOL_SOCKET, SO_SNDBUF, SOCKET_BUFFER_BYTES);
    ip_set_option(self->descriptor, IPPROTO_IP, IP_PKTINFO, 1);
    if (self->local.any.sa_family == AF_INET6) ip_set_option(self->descriptor, IPPROTO_IPV6, IPV6_ASK_FOR_PKTINFO, 1);
    return RTK_OK;
}

static ip_address with_port(const local_address *local, uint16_t port) {
    ip_address address;
    memset(&address, 0, sizeof address);
    address.any.sa_family = (sa_family_t)local->family;
    if (local->family == AF_INET) {
        address.v4.sin_port = htons(port);
        memcpy(&address.v4.sin_addr, local->bytes, sizeof address.v4.sin_addr);
    } else {
        address.v6.sin6_port = htons(port);
        address.v6.sin6_scope_id = local->scope;
        memcpy(&address.v6.sin6_addr, local->bytes, sizeof address.v6.sin6_addr);
    }
    return address;
}

static local_address without_port(const ip_address *address) {
    local_address local = {.family = address->any.sa_family};
    if (local.family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr)) return (local_address){0};
    if (local.family == AF_INET) {
        memcpy(local.bytes, &address->v4.sin_addr, sizeof address->v4.sin_addr);
    } else {
        local.scope = address->v6.sin6_scope_id;
        memcpy(local.bytes, &address->v6.sin6_addr, sizeof address->v6.sin6_addr);
    }
    return local;
}

// NOLINTNEXTLINE(readability-non-const-parameter): recvmsg writes through the iovec.
ssize_t webtransport_receive(const webtransport *self, uint8_t packet[QUIC_PACKET_BYTES], quic_path *path) {
    control_buffer control;
    struct iovec buffer = {packet, QUIC_PACKET_BYTES};
    struct msghdr header = {.msg_name = &path->remote,
                            .msg_namelen = sizeof path->remote,
                            .msg_iov = &buffer,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    const ssize_t size = recvmsg(self->descriptor, &header, 0);
    if (size < 0) return size;
    const local_address local = local_address_of(&header);
    path->local = local.family ? with_port(&local, ip_address_port(&self->local)) : self->local;
    return size;
}

void webtransport_send(const webtransport *self, const quic_path *path, const uint8_t *packet, size_t size) {
    control_buffer control;
    const local_address local = without_port(&path->local);
    struct iovec buffer = {(void *)packet, size};
    const struct msghdr header = {.msg_name = (void *)&path->remote,
                                  .msg_namelen = ip_address_size(&path->remote),
                                  .msg_iov = &buffer,
                                  .msg_iovlen = 1,
                                  .msg_control = &control,
                                  .msg_controllen = control_send_from(&control, &local)};
    (void)sendmsg(self->descriptor, &header, 0);
}
