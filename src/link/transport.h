/* A caller's transport, whose table may be shorter than this release's. */
#ifndef LINK_TRANSPORT_H
#define LINK_TRANSPORT_H

#include "retick/transport.h"

/* A copy in which the functions past the table's size are null. Read any but `receive` and `send` through it. */
rtk_transport transport_whole(const rtk_transport *transport);
/* Whether it is there, and has those two. */
bool transport_is_usable(const rtk_transport *transport);
/* Keeps it from being freed until it is released. Null for one whose table can't be held; releasing that is nothing. */
rtk_transport *transport_hold(rtk_transport *transport);
void transport_release(rtk_transport *held);

#endif
