/* Newcomers who were given the id of a player that is away, as when a game crashed and was started with a new token.
 * Each waits until that player has left, and its entities have been dealt with. */
#include "peer/server/server.h"

void server_admit_successor(server *self, peer_link *link, const hello *abilities) {
    const successor waiting = {link, *abilities};
    if (array_push(&self->peer->allocator, &self->successors, waiting))
        server_drop(server_find_player(self, abilities->chosen_id), "replaced by a new connection with the same id");
    else
        link_close(link, "the server is out of memory");
}

bool server_is_successor(const server *self, const peer_link *link) {
    for (uint32_t i = 0; i < self->successors.count; i++)
        if (self->successors.items[i].link == link) return true;
    return false;
}

void server_forget_successor(server *self, const peer_link *link) {
    for (uint32_t i = self->successors.count; i-- > 0;)
        if (self->successors.items[i].link == link) array_remove_swap(&self->successors, i);
}

void server_seat_successors(server *self) {
    for (uint32_t i = self->successors.count; i-- > 0;) {
        const successor next = self->successors.items[i];
        const player *holder = server_find_player(self, next.abilities.chosen_id);
        if (holder && holder->leaving) continue;
        array_remove_swap(&self->successors, i);
        if (holder)
            link_close(next.link, "the client id is in use; try again");
        else
            (void)server_admit(self, next.link, &next.abilities);
    }
}
