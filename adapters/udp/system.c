/* Where Winsock and POSIX sockets differ. */
#include "system.h"

#include <stdio.h>
#include <string.h>

bool system_set_option(socket_handle handle, int level, int name, int value) {
    return setsockopt(handle, level, name, (const char *)&value, sizeof value) == 0;
}

#ifdef _WIN32
enum { MAX_RESETS = 64 };

/* Winsock counts these calls, so a game's own use of it isn't disturbed. */
int system_start(void) {
    WSADATA unused;
    return WSAStartup(MAKEWORD(2, 2), &unused);
}

void system_stop(void) { WSACleanup(); }

int system_cause(void) { return WSAGetLastError(); }

/* The system's text is in the user's language, so it is taken wide and given as UTF-8. */
system_text system_explain(int cause) {
    system_text result = {""};
    enum { MOST_BYTES = sizeof result.text - sizeof " (Winsock error -2147483648)" };
    wchar_t wide[512];
    int length =
        (int)FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
                            NULL, (DWORD)cause, 0, wide, sizeof wide / sizeof *wide, NULL);
    while (length > 0 && (wide[length - 1] == L' ' || wide[length - 1] == L'.' ||
                          WideCharToMultiByte(CP_UTF8, 0, wide, length, NULL, 0, NULL, NULL) > MOST_BYTES))
        length--;
    const int used = WideCharToMultiByte(CP_UTF8, 0, wide, length, result.text, MOST_BYTES, NULL, NULL);
    (void)snprintf(result.text + used, sizeof result.text - (size_t)used,
                   used > 0 ? " (Winsock error %d)" : "Winsock error %d", cause);
    return result;
}

/* Here gai_strerror shares one buffer among threads. */
system_text system_explain_look_up(int result) { return system_explain(result); }

/* Windows reports a datagram that found a closed port as an error on the sender's next read, and as a reason to wake.
 * One client that vanished is no news for a server's socket, so that is switched off. */
bool system_prepare(socket_handle handle) {
    BOOL reports = FALSE;
    DWORD unused;
    WSAIoctl(handle, SIO_UDP_CONNRESET, &reports, sizeof reports, NULL, 0, &unused, NULL, NULL);
    SetHandleInformation((HANDLE)handle, HANDLE_FLAG_INHERIT, 0);
    u_long never_blocks = 1;
    return ioctlsocket(handle, (long)FIONBIO, &never_blocks) == 0 &&
           system_set_option(handle, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, 1);
}

void system_close(socket_handle handle) { closesocket(handle); }

bool system_wait(socket_handle handle, double seconds) {
    WSAPOLLFD watched = {.fd = handle, .events = POLLRDNORM};
    return WSAPoll(&watched, 1, (int)(seconds * 1000 + 0.999)) > 0;
}

system_reader system_find_reader(socket_handle handle) {
    GUID name = WSAID_WSARECVMSG;
    system_reader reader = NULL;
    DWORD unused;
    WSAIoctl(handle, SIO_GET_EXTENSION_FUNCTION_POINTER, &name, sizeof name, &reader, sizeof reader, &unused, NULL,
             NULL);
    return reader;
}

/* A report that comes all the same, such as one of an expired hop limit, must not hide the datagrams behind it. */
int system_receive(socket_handle handle, system_reader reader, uint8_t *data, uint32_t capacity, system_path *path,
                   float *age_seconds) {
    *age_seconds = 0;
    for (int resets = 0; resets < MAX_RESETS; resets++) {
        control_buffer control;
        WSABUF buffer = {capacity, (char *)data};
        WSAMSG header = {
            &path->remote.any, sizeof path->remote, &buffer, 1, {sizeof control, (char *)control.bytes}, 0};
        DWORD size;
        if (reader(handle, &header, &size, NULL, NULL) == 0) {
            path->local = local_address_of(&header);
            return (int)size;
        }
        const int cause = system_cause();
        if (cause == WSAEMSGSIZE) return (int)capacity;
        if (cause != WSAECONNRESET && cause != WSAENETRESET) break;
    }
    return -1;
}

void system_send(socket_handle handle, const uint8_t *data, uint32_t size, const system_path *path) {
    control_buffer control;
    const ULONG control_size = (ULONG)control_send_from(&control, &path->local);
    WSABUF buffer = {size, (char *)data};
    WSAMSG header = {(struct sockaddr *)&path->remote.any,
                     path->remote_size,
                     &buffer,
                     1,
                     {control_size, control_size ? (char *)control.bytes : NULL},
                     0};
    DWORD sent;
    WSASendMsg(handle, &header, 0, &sent, NULL, NULL);
}

#else
#include <fcntl.h>
#include <poll.h>
#include <sys/time.h>
#include <unistd.h>

int system_start(void) { return 0; }

void system_stop(void) {}

int system_cause(void) { return errno; }

static system_text text_of(const char *text) {
    system_text result;
    (void)snprintf(result.text, sizeof result.text, "%s", text);
    return result;
}

system_text system_explain(int cause) { return text_of(strerror(cause)); }

system_text system_explain_look_up(int result) { return text_of(gai_strerror(result)); }

bool system_prepare(socket_handle handle) {
    system_set_option(handle, SOL_SOCKET, SO_TIMESTAMP, 1);
    return fcntl(handle, F_SETFL, O_NONBLOCK) == 0 && fcntl(handle, F_SETFD, FD_CLOEXEC) == 0;
}

void system_close(socket_handle handle) { close(handle); }

bool system_wait(socket_handle handle, double seconds) {
    struct pollfd watched = {.fd = handle, .events = POLLIN};
#if UDP_BATCHES
    const time_t whole = (time_t)seconds;
    const struct timespec limit = {whole, (long)((seconds - (double)whole) * 1e9)};
    return ppoll(&watched, 1, &limit, NULL) > 0;
#else
    return poll(&watched, 1, (int)(seconds * 1000 + 0.999)) > 0;
#endif
}

/* The kernel stamps by the wall clock. If that was set meanwhile, the age is unknown. */
float system_age_seconds(struct msghdr *header, const struct timespec *now) {
    for (struct cmsghdr *control = CMSG_FIRSTHDR(header); control; control = CMSG_NXTHDR(header, control)) {
        if (control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_TIMESTAMP) continue;
        struct timeval stamp;
        memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
        const double age =
            (double)(now->tv_sec - stamp.tv_sec) + (double)now->tv_nsec * 1e-9 - (double)stamp.tv_usec * 1e-6;
        return age > 0 && age < 60 ? (float)age : 0;
    }
    return 0;
}

system_reader system_find_reader(socket_handle handle) {
    (void)handle;
    return recvmsg;
}

// NOLINTNEXTLINE(readability-non-const-parameter): recvmsg writes through the iovec.
int system_receive(socket_handle handle, system_reader reader, uint8_t *data, uint32_t capacity, system_path *path,
                   float *age_seconds) {
    control_buffer control;
    struct iovec buffer = {data, capacity};
    struct msghdr header = {.msg_name = &path->remote,
                            .msg_namelen = sizeof path->remote,
                            .msg_iov = &buffer,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    const ssize_t size = reader(handle, &header, 0);
    if (size < 0) return -1;
    struct timespec wall_time;
    clock_gettime(CLOCK_REALTIME, &wall_time);
    *age_seconds = system_age_seconds(&header, &wall_time);
    path->local = local_address_of(&header);
    return (int)size;
}

void system_send(socket_handle handle, const uint8_t *data, uint32_t size, const system_path *path) {
    control_buffer control;
    const size_t control_size = control_send_from(&control, &path->local);
    struct iovec buffer = {(void *)data, size};
    const struct msghdr header = {.msg_name = (void *)&path->remote,
                                  .msg_namelen = path->remote_size,
                                  .msg_iov = &buffer,
                                  .msg_iovlen = 1,
                                  .msg_control = control_size ? &control : NULL,
                                  .msg_controllen = control_size};
    while (sendmsg(handle, &header, 0) < 0 && errno == EINTR) continue;
}
#endif
