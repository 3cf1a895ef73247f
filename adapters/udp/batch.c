/* Sends and receives many datagrams a system call, as Linux can. */
#include "socket.h"

#if UDP_BATCHES
#include <netinet/udp.h>
#include <string.h>

enum { SEND_BATCH = 128, MAX_SEGMENTS = 52 };
_Static_assert(MAX_SEGMENTS *RTK_MAX_DATAGRAM < 65000, "a segmented send must fit one IP packet");

typedef struct message_parts {
    system_path path;
    control_buffer control;
    size_t source_bytes; /* Of `control`: the part that says where to send from. The size of segments follows it. */
} message_parts;

typedef struct mmsghdr message;

uint32_t udp_receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    (void)now;
    udp_socket *self = user;
    message messages[UDP_RECEIVE_BATCH];
    message_parts parts[UDP_RECEIVE_BATCH];
    struct iovec buffers[UDP_RECEIVE_BATCH];
    if (capacity > UDP_RECEIVE_BATCH) capacity = UDP_RECEIVE_BATCH;
    for (uint32_t i = 0; i < capacity; i++) {
        buffers[i] = (struct iovec){self->received[i], sizeof self->received[i]};
        messages[i] = (message){.msg_hdr = {.msg_name = &parts[i].path.remote,
                                            .msg_namelen = sizeof parts[i].path.remote,
                                            .msg_iov = &buffers[i],
                                            .msg_iovlen = 1,
                                            .msg_control = &parts[i].control,
                                            .msg_controllen = sizeof parts[i].control}};
    }
    const int count = recvmmsg(self->handle, messages, capacity, 0, NULL);
    if (count <= 0) return 0;
    struct timespec wall_time;
    clock_gettime(CLOCK_REALTIME, &wall_time);
    for (uint32_t i = 0; i < (uint32_t)count && i < capacity; i++) {
        parts[i].path.local = local_address_of(&messages[i].msg_hdr);
        datagrams[i] = (rtk_datagram){udp_address_of_path(self, &parts[i].path), self->received[i], messages[i].msg_len,
                                      system_age_seconds(&messages[i].msg_hdr, &wall_time)};
    }
    return (uint32_t)count;
}

/* How many datagrams can go as one send: equal ones to one address, of which the last may be shorter. */
static uint32_t run_length(const rtk_datagram *datagrams, uint32_t count) {
    uint32_t length = 1;
    while (length < count && length < MAX_SEGMENTS && datagrams[length - 1].size == datagrams->size &&
           datagrams[length].size <= datagrams->size && datagrams[length].size > 0 &&
           memcmp(&datagrams[length].address, &datagrams->address, sizeof datagrams->address) == 0)
        length++;
    return length;
}

/* Some devices and paths refuse segmentation. If the same datagrams then go singly, it stays off. */
static void send_singly(udp_socket *self, const struct msghdr *refused, const message_parts *parts) {
    struct msghdr single = *refused;
    single.msg_iovlen = 1;
    single.msg_controllen = parts->source_bytes;
    for (size_t i = 0; i < refused->msg_iovlen; i++) {
        single.msg_iov = &refused->msg_iov[i];
        if (sendmsg(self->handle, &single, 0) < 0) return;
        self->segments = false;
    }
}

/* A message that fails is skipped, so one bad address costs the others nothing. */
static void send_all(udp_socket *self, message *messages, const message_parts *parts, uint32_t count) {
    for (uint32_t done = 0; done < count;) {
        const int sent = sendmmsg(self->handle, messages + done, count - done, 0);
        if (sent < 0 && errno == EINTR) continue;
        if (sent < 0 && errno != EAGAIN && errno != ENOBUFS && messages[done].msg_hdr.msg_iovlen > 1)
            send_singly(self, &messages[done].msg_hdr, &parts[done]);
        done += sent > 0 ? (uint32_t)sent : 1;
    }
}

static void send_batch(udp_socket *self, const rtk_datagram *datagrams, uint32_t count) {
    message messages[SEND_BATCH];
    message_parts parts[SEND_BATCH];
    struct iovec buffers[SEND_BATCH];
    for (uint32_t i = 0; i < count; i++) buffers[i] = (struct iovec){(void *)datagrams[i].data, datagrams[i].size};
    uint32_t used = 0;
    for (uint32_t at = 0, length; at < count; at += length) {
        length = self->segments ? run_length(datagrams + at, count - at) : 1;
        message_parts *own = &parts[used];
        if (!udp_address_to_path(self, &datagrams[at].address, &own->path)) continue;
        size_t control_bytes = own->source_bytes = control_send_from(&own->control, &own->path.local);
        const uint16_t segment_size = (uint16_t)datagrams[at].size;
        if (length > 1)
            control_bytes =
                control_add(&own->control, control_bytes, SOL_UDP, UDP_SEGMENT, &segment_size, sizeof segment_size);
        messages[used] = (message){.msg_hdr = {.msg_name = &own->path.remote,
                                               .msg_namelen = own->path.remote_size,
                                               .msg_iov = &buffers[at],
                                               .msg_iovlen = length,
                                               .msg_control = &own->control,
                                               .msg_controllen = control_bytes}};
        used++;
    }
    send_all(self, messages, parts, used);
}

void udp_send(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    (void)now;
    for (uint32_t at = 0; at < count; at += SEND_BATCH)
        send_batch(user, datagrams + at, count - at < SEND_BATCH ? count - at : SEND_BATCH);
}
#endif
