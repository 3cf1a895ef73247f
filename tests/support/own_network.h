/* A network of the test's own, whose loopback has several addresses in each family. Nothing else can reach it. */
#ifndef SUPPORT_OWN_NETWORK_H
#define SUPPORT_OWN_NETWORK_H

#include <arpa/inet.h>
#include <net/if.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A server that listens on `listens` hears from `client` at `dialled`. Left alone, the system would answer from
 * `client`, since that is on the same machine. */
typedef struct wildcard_case {
    const char *listens, *client, *dialled;
} wildcard_case;

static const wildcard_case WILDCARD_CASES[] = {
    {"0.0.0.0", "127.0.0.1", "127.0.0.2"}, {"::", "127.0.0.1", "127.0.0.3"}, {"::", "::1", "fd00::2"}};

/* The address is usable a moment after it is added. */
static inline bool own_network_add(int handle, const char *text) {
    struct {
        struct in6_addr address;
        uint32_t prefix_bits;
        unsigned device;
    } request = {.prefix_bits = 128, .device = if_nametoindex("lo")};
    if (inet_pton(AF_INET6, text, &request.address) != 1 || ioctl(handle, SIOCSIFADDR, &request) != 0) return false;
    const struct sockaddr_in6 added = {.sin6_family = AF_INET6, .sin6_addr = request.address};
    const int probe = socket(AF_INET6, SOCK_DGRAM, 0);
    for (int tries = 0; tries < 5000 && bind(probe, (const struct sockaddr *)&added, sizeof added) != 0; tries++)
        usleep(1000);
    close(probe);
    return true;
}

/* Call it first in `main`, while the process has one thread. False, with the reason printed, means a skipped test. */
static inline bool own_network_enter(void) {
    const int handle = unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0 ? socket(AF_INET6, SOCK_DGRAM, 0) : -1;
    const struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    const bool is_ready = handle >= 0 && ioctl(handle, SIOCSIFFLAGS, &loopback) == 0 &&
                          own_network_add(handle, "fd00::2") && own_network_add(handle, "fd00::3");
    if (!is_ready) perror("skipped: no network namespace with IPv6");
    if (handle >= 0) close(handle);
    return is_ready;
}

#endif
