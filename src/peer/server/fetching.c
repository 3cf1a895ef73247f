/* Fetches the memory of a player who will soon be dealt with. Each stage follows pointers that the last fetched. */
#include "base/fetch.h"
#include "peer/server/server.h"

void server_fetch_for_packet(const void *link_user, unsigned stage) {
    const player *from = link_user;
    if (stage == 0) {
        fetch_members(from, id, selection);
        return;
    }
    if (from->snapshot_sender) sender_fetch_for_acks(from->snapshot_sender, stage - 1);
    const input_buffer *inputs = &from->inputs;
    if (stage != 1 || inputs->newest + 2 < inputs->taken) return;
    for (rtk_tick tick = inputs->newest; tick <= inputs->newest + 2; tick++)
        fetch_ahead(&inputs->slots[tick % inputs->length], sizeof(input_slot));
}

void server_fetch_for_frame(const server *self, uint32_t index) {
    if (index + 4 >= self->players.count) return;
    const player *later = self->players.items[index + 4], *sooner = self->players.items[index + 2];
    __builtin_prefetch(&later->link);
    __builtin_prefetch(&later->message_allowance);
    fetch_members(later, rpcs, rpcs.batches);
    fetch_members(later, rpcs.batch_count, events);
    if (sooner->link) link_fetch_ahead(sooner->link);
}

void server_fetch_for_turn(const player *to, unsigned stage) {
    if (stage == 0) {
        fetch_members(to, id, inputs.last_taken);
        fetch_members(to, inputs.missing_ticks, inputs.holding);
        fetch_members(to, inputs.late_count, meter.stats.seconds);
        fetch_members(to, skipped_seconds, rpcs.queue);
    } else if (!to->snapshot_sender) {
        return;
    } else if (stage == 1) {
        link_fetch_ahead(to->link);
        sender_fetch_ahead(NULL, to->snapshot_sender);
    } else {
        link_fetch_for_sending(to->link);
        sender_fetch_ahead(to->snapshot_sender, NULL);
        const selection *kept = &to->selection;
        fetch_ahead(kept->bodies.items, kept->bodies.count * sizeof(kept_body));
        if (kept->changes.count == 0) return;
        __builtin_prefetch(kept->changes.items);
        __builtin_prefetch(kept->changes.items + kept->changes.count);
    }
}
