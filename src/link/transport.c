/* What every kind of transport shares. */
#include "link/transport.h"

#include "base/holds.h"
#include "base/memory.h"

rtk_transport transport_whole(const rtk_transport *transport) {
    rtk_transport whole = {.size = sizeof whole};
    (void)sized_read(&whole, transport);
    return whole;
}

bool transport_is_usable(const rtk_transport *transport) {
    const rtk_transport whole = transport_whole(transport);
    return whole.receive && whole.send;
}

static bool can_be_held(const rtk_transport *transport) {
    return transport_whole(transport).destroy && transport->size >= offsetof(rtk_transport, holds) + sizeof(uint32_t);
}

rtk_transport *transport_hold(rtk_transport *transport) {
    if (!can_be_held(transport)) return NULL;
    holds_take(&transport->holds);
    return transport;
}

void transport_release(rtk_transport *held) {
    if (held && holds_drop(&held->holds)) held->destroy(held->self);
}

void rtk_transport_destroy(rtk_transport *transport) {
    const rtk_transport whole = transport_whole(transport);
    if (whole.destroy && (!can_be_held(transport) || holds_give_up(&transport->holds))) whole.destroy(whole.self);
}
