/* Where Winsock and POSIX sockets differ. */
#ifndef UDP_SYSTEM_H
#define UDP_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../common/host.h"
#include "../common/local_address.h"

#ifdef _WIN32
typedef SOCKET socket_handle;
#define NO_SOCKET INVALID_SOCKET
enum { CAUSE_PORT_IN_USE = WSAEADDRINUSE, CAUSE_FOREIGN_ADDRESS = WSAEADDRNOTAVAIL };
#else
#include <arpa/inet.h>
#include <errno.h>
#include <time.h>

typedef int socket_handle;
#define NO_SOCKET (-1)
enum { CAUSE_PORT_IN_USE = EADDRINUSE, CAUSE_FOREIGN_ADDRESS = EADDRNOTAVAIL };

/* How long a received message waited, by its timestamp and the wall clock's `now`; 0 if unknown. */
float system_age_seconds(struct msghdr *header, const struct timespec *now);
#endif

/* Only Linux moves many datagrams in one call. Define RETICK_UDP_PORTABLE to take the plain path there too. */
#if defined(__linux__) && !defined(RETICK_UDP_PORTABLE)
#define UDP_BATCHES 1
#else
#define UDP_BATCHES 0
#endif

typedef struct system_text {
    char text[160];
} system_text;

/* Comes before any other call. Returns 0, and then needs a system_stop; or else a cause. */
int system_start(void);
void system_stop(void);

/* Why this thread's last call failed. */
int system_cause(void);
system_text system_explain(int cause);
/* The same for a result of getaddrinfo. */
system_text system_explain_look_up(int result);

/* Sets up a new socket, before it is bound: it never blocks, shares no port, and isn't passed to child processes. */
bool system_prepare(socket_handle handle);
void system_close(socket_handle handle);
bool system_set_option(socket_handle handle, int level, int name, int value);
bool system_wait(socket_handle handle, double seconds);

/* The two ends of a datagram. */
typedef struct system_path {
    ip_address remote;
    socklen_t remote_size;
    local_address local;
} system_path;

/* The call that reads a datagram with its local address. Winsock hands it out for each socket. */
#ifdef _WIN32
typedef LPFN_WSARECVMSG system_reader;
#else
typedef ssize_t (*system_reader)(int handle, struct msghdr *header, int flags);
#endif
/* Null on failure. */
system_reader system_find_reader(socket_handle handle);

/* Returns the size, which is `capacity` for a datagram that didn't fit; or -1 when none is waiting. */
int system_receive(socket_handle handle, system_reader reader, uint8_t *data, uint32_t capacity, system_path *path,
                   float *age_seconds);
void system_send(socket_handle handle, const uint8_t *data, uint32_t size, const system_path *path);

#endif
