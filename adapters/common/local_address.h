/* Which of this machine's addresses a datagram came to, and sending from it.
 * A socket that listens on every address would otherwise answer from whichever the routes favour, and a client's NAT
 * or firewall drops an answer from an address that it never sent to. */
#ifndef COMMON_LOCAL_ADDRESS_H
#define COMMON_LOCAL_ADDRESS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#include <winsock2.h>
#include <ws2tcpip.h>

#include <mswsock.h>

typedef WSAMSG socket_message;
typedef WSACMSGHDR socket_control;
#define CONTROL_FIRST WSA_CMSG_FIRSTHDR
#define CONTROL_NEXT WSA_CMSG_NXTHDR
#define CONTROL_DATA WSA_CMSG_DATA
#define CONTROL_LENGTH WSA_CMSG_LEN
#define CONTROL_SPACE WSA_CMSG_SPACE
#define IPV6_ASK_FOR_PKTINFO IPV6_PKTINFO
#define IPV4_ANSWERING_ADDRESS ipi_addr
#else
#include <netinet/in.h>
#include <sys/socket.h>

typedef struct msghdr socket_message;
typedef struct cmsghdr socket_control;
#define CONTROL_FIRST CMSG_FIRSTHDR
#define CONTROL_NEXT CMSG_NXTHDR
#define CONTROL_DATA CMSG_DATA
#define CONTROL_LENGTH CMSG_LEN
#define CONTROL_SPACE CMSG_SPACE
#define IPV6_ASK_FOR_PKTINFO IPV6_RECVPKTINFO
/* For a broadcast it is the interface's own address. */
#define IPV4_ANSWERING_ADDRESS ipi_spec_dst
#endif

/* Room for a timestamp, and for a datagram's address in both families. */
typedef struct control_buffer {
    _Alignas(socket_control) uint8_t bytes[128];
} control_buffer;

/* Zeroed, it leaves the choice to the system. IPv4 is never a mapped address, whatever the socket's family. */
typedef struct local_address {
    int family;
    uint32_t scope; /* The interface of a link-local IPv6 address; else 0. */
    uint8_t bytes[16];
} local_address;

/* MinGW's macros align with a signed mask. */
#ifdef __MINGW32__
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsign-conversion"
#endif

static inline local_address local_address_of(socket_message *received) {
    local_address local = {0};
    for (socket_control *each = CONTROL_FIRST(received); each; each = CONTROL_NEXT(received, each)) {
        if (each->cmsg_level == IPPROTO_IP && each->cmsg_type == IP_PKTINFO) {
            struct in_pktinfo info;
            memcpy(&info, CONTROL_DATA(each), sizeof info);
            local.family = AF_INET;
            memcpy(local.bytes, &info.IPV4_ANSWERING_ADDRESS, sizeof info.ipi_addr);
        } else if (each->cmsg_level == IPPROTO_IPV6 && each->cmsg_type == IPV6_PKTINFO) {
            struct in6_pktinfo info;
            memcpy(&info, CONTROL_DATA(each), sizeof info);
            if (IN6_IS_ADDR_V4MAPPED(&info.ipi6_addr) || IN6_IS_ADDR_MULTICAST(&info.ipi6_addr)) continue;
            local.family = AF_INET6;
            local.scope = IN6_IS_ADDR_LINKLOCAL(&info.ipi6_addr) ? info.ipi6_ifindex : 0;
            memcpy(local.bytes, &info.ipi6_addr, sizeof info.ipi6_addr);
        }
    }
    return local;
}

/* Writes one item at byte `at` of the buffer. Returns where the next goes. */
static inline size_t control_add(control_buffer *self, size_t at, int level, int type, const void *data, size_t size) {
    socket_control *item = (socket_control *)(void *)(self->bytes + at);
    memset(item, 0, CONTROL_SPACE(size));
    item->cmsg_level = level;
    item->cmsg_type = type;
    item->cmsg_len = CONTROL_LENGTH(size);
    memcpy(CONTROL_DATA(item), data, size);
    return at + CONTROL_SPACE(size);
}

#ifdef __MINGW32__
#pragma GCC diagnostic pop
#endif

/* Starts the buffer with the order to send from `local`. Returns its size, which is 0 when there is no address. */
static inline size_t control_send_from(control_buffer *self, const local_address *local) {
    if (local->family == AF_INET) {
        struct in_pktinfo info = {0};
        memcpy(&info.IPV4_ANSWERING_ADDRESS, local->bytes, sizeof info.ipi_addr);
        return control_add(self, 0, IPPROTO_IP, IP_PKTINFO, &info, sizeof info);
    }
    if (local->family != AF_INET6) return 0;
    struct in6_pktinfo info = {.ipi6_ifindex = local->scope};
    memcpy(&info.ipi6_addr, local->bytes, sizeof info.ipi6_addr);
    return control_add(self, 0, IPPROTO_IPV6, IPV6_PKTINFO, &info, sizeof info);
}

#endif
