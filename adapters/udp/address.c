/* Converts between host names, socket addresses and rtk_address. */
#include <stdio.h>
#include <string.h>

#include "socket.h"

/* IPv4 is kept as an IPv4-mapped address, so a peer has one name whichever kind of socket saw it. An IPv6 machine
 * owns a whole /64, so only that half goes in the part that names the machine. An IPv4 peer has
 * no low half, so its local address goes there; that of an IPv6 peer is a number in the socket's list, from 1. */
enum { SCOPE_AT = 16, LOW_HALF_AT = 20, PORT_AT = 28, LOCAL_NUMBER_AT = 30, HALF_BYTES = 8, IPV4_BYTES = 4 };
enum { LISTED_ADDRESSES = 64 };
static const uint8_t MAPPED_PREFIX[12] = {[10] = 0xff, [11] = 0xff};

bool udp_address_is_ipv4(const rtk_address *address) {
    return memcmp(address->bytes, MAPPED_PREFIX, sizeof MAPPED_PREFIX) == 0;
}

rtk_address udp_address_from(const ip_address *address) {
    rtk_address to = {0};
    if (address->any.sa_family == AF_INET) {
        memcpy(to.bytes, MAPPED_PREFIX, sizeof MAPPED_PREFIX);
        memcpy(to.bytes + sizeof MAPPED_PREFIX, &address->v4.sin_addr, 4);
        memcpy(to.bytes + PORT_AT, &address->v4.sin_port, 2);
        return to;
    }
    memcpy(to.bytes, &address->v6.sin6_addr, 16);
    memcpy(to.bytes + PORT_AT, &address->v6.sin6_port, 2);
    if (udp_address_is_ipv4(&to)) return to;
    memcpy(to.bytes + SCOPE_AT, &address->v6.sin6_scope_id, 4);
    memcpy(to.bytes + LOW_HALF_AT, to.bytes + HALF_BYTES, HALF_BYTES);
    memset(to.bytes + HALF_BYTES, 0, HALF_BYTES);
    return to;
}

socklen_t udp_address_to(const rtk_address *address, int family, ip_address *to) {
    memset(to, 0, sizeof *to);
    if (family == AF_INET) {
        to->v4.sin_family = AF_INET;
        memcpy(&to->v4.sin_addr, address->bytes + sizeof MAPPED_PREFIX, 4);
        memcpy(&to->v4.sin_port, address->bytes + PORT_AT, 2);
        return udp_address_is_ipv4(address) ? sizeof to->v4 : 0;
    }
    to->v6.sin6_family = AF_INET6;
    memcpy(&to->v6.sin6_addr, address->bytes, 16);
    memcpy(&to->v6.sin6_port, address->bytes + PORT_AT, 2);
    memcpy(&to->v6.sin6_scope_id, address->bytes + SCOPE_AT, 4);
    if (!udp_address_is_ipv4(address))
        memcpy(to->v6.sin6_addr.s6_addr + HALF_BYTES, address->bytes + LOW_HALF_AT, HALF_BYTES);
    return sizeof to->v6;
}

/* 0 once the list is full, which leaves the choice to the system. */
static uint8_t number_local(udp_socket *self, const local_address *local) {
    for (uint32_t i = 0; i < self->local_count; i++)
        if (memcmp(&self->locals[i], local, sizeof *local) == 0) return (uint8_t)(i + 1);
    if (self->local_count == UDP_LOCAL_ADDRESSES) return 0;
    self->locals[self->local_count++] = *local;
    return (uint8_t)self->local_count;
}

rtk_address udp_address_of_path(udp_socket *self, const system_path *path) {
    rtk_address address = udp_address_from(&path->remote);
    if (path->local.family != (udp_address_is_ipv4(&address) ? AF_INET : AF_INET6)) return address;
    for (uint32_t i = 0; i < self->dialled_count; i++)
        if (memcmp(&self->dialled[i], &address, sizeof address) == 0) return address;
    if (path->local.family == AF_INET)
        memcpy(address.bytes + LOW_HALF_AT, path->local.bytes, IPV4_BYTES);
    else
        address.bytes[LOCAL_NUMBER_AT] = number_local(self, &path->local);
    return address;
}

bool udp_address_to_path(const udp_socket *self, const rtk_address *address, system_path *path) {
    static const uint8_t NONE[IPV4_BYTES] = {0};
    const uint8_t number = address->bytes[LOCAL_NUMBER_AT];
    path->local = number > 0 && number <= self->local_count ? self->locals[number - 1] : (local_address){0};
    if (udp_address_is_ipv4(address) && memcmp(address->bytes + LOW_HALF_AT, NONE, IPV4_BYTES) != 0) {
        path->local.family = AF_INET;
        memcpy(path->local.bytes, address->bytes + LOW_HALF_AT, IPV4_BYTES);
    }
    path->remote_size = udp_address_to(address, self->family, &path->remote);
    return path->remote_size > 0;
}

void udp_describe(void *self, const rtk_address *address, char *text, size_t capacity) {
    (void)self;
    char host[INET6_ADDRSTRLEN] = "";
    ip_address plain;
    if (udp_address_to(address, AF_INET, &plain) > 0) {
        inet_ntop(AF_INET, &plain.v4.sin_addr, host, sizeof host);
        (void)snprintf(text, capacity, "%s:%u", host, ntohs(plain.v4.sin_port));
    } else {
        udp_address_to(address, AF_INET6, &plain);
        inet_ntop(AF_INET6, &plain.v6.sin6_addr, host, sizeof host);
        (void)snprintf(text, capacity, "[%s]:%u", host, ntohs(plain.v6.sin6_port));
    }
}

rtk_result udp_look_up(const char *host, uint16_t port, rtk_address *addresses, uint32_t *count, rtk_error *error) {
    const uint32_t capacity = *count;
    *count = 0;
    host_name name;
    if (host_name_read(&name, host, port, error) != RTK_OK) return RTK_INVALID;
    ip_address found[LISTED_ADDRESSES];
    uint32_t found_count = LISTED_ADDRESSES;
    const int result = host_name_look_up(&name, found, &found_count);
    /* A hosts file may list an address twice. */
    for (uint32_t i = 0; i < found_count && *count < capacity; i++) {
        addresses[*count] = udp_address_from(&found[i]);
        uint32_t same = 0;
        while (memcmp(&addresses[same], &addresses[*count], sizeof *addresses) != 0) same++;
        *count += same == *count;
    }
    return *count > 0 ? RTK_OK
                      : host_name_not_found(&name, result != 0 ? system_explain_look_up(result).text : NULL, error);
}
