/* The one call that every kind of transport shares. */
#include "retick/transport.h"

void rtk_transport_destroy(rtk_transport *transport) {
    if (transport && transport->destroy) transport->destroy(transport->self);
}
