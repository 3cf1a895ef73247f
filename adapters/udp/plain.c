/* Sends and receives one datagram a system call, as every platform can. */
#include "socket.h"

#if !UDP_BATCHES
uint32_t udp_receive(void *user, double now, rtk_datagram *datagrams, uint32_t capacity) {
    (void)now;
    udp_socket *self = user;
    uint32_t count = 0;
    for (; count < capacity && count < UDP_RECEIVE_BATCH; count++) {
        system_path from = {0};
        float age_seconds;
        uint8_t *data = self->received[count];
        const int size =
            system_receive(self->handle, self->reader, data, sizeof self->received[count], &from, &age_seconds);
        if (size < 0) break;
        datagrams[count] = (rtk_datagram){udp_address_of_path(self, &from), data, (uint32_t)size, age_seconds};
    }
    return count;
}

void udp_send(void *user, double now, const rtk_datagram *datagrams, uint32_t count) {
    (void)now;
    const udp_socket *self = user;
    for (uint32_t i = 0; i < count; i++) {
        system_path to;
        if (udp_address_to_path(self, &datagrams[i].address, &to))
            system_send(self->handle, datagrams[i].data, datagrams[i].size, &to);
    }
}
#endif
