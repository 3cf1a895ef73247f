/* Listening sockets, and the addresses of the connections that they take. */
#ifndef COMMON_SOCKETS_H
#define COMMON_SOCKETS_H

#include "common/host.h"
#include "retick/transport.h"

enum { ADDRESS_TEXT_BYTES = INET6_ADDRSTRLEN + 8, DEFAULT_CONNECTIONS = 1280, MOST_CONNECTIONS = UINT16_MAX };

socklen_t ip_address_size(const ip_address *self);
uint16_t ip_address_port(const ip_address *self);
bool ip_address_is_loopback(const ip_address *self);
void ip_address_host(const ip_address *self, char text[INET6_ADDRSTRLEN]);
/* With the port. */
void ip_address_text(const ip_address *self, char text[ADDRESS_TEXT_BYTES]);
/* Finds up to `*count` addresses, and stores how many. */
rtk_result ip_look_up(const char *host, uint16_t port, ip_address *addresses, uint32_t *count, rtk_error *error);

/* Opens a socket that doesn't block. `type` is SOCK_STREAM or SOCK_DGRAM. */
rtk_result ip_listen(const char *host, uint16_t port, int type, int *descriptor, ip_address *bound, rtk_error *error);
void ip_set_option(int descriptor, int level, int name, int value);

/* Names a connection by its slot in the adapter's table, and by a serial number, since slots are used again. */
rtk_address connection_address(const ip_address *machine, uint32_t slot, uint32_t serial);
uint32_t connection_address_slot(const rtk_address *address);

#endif
