/* Players joining and leaving a server, and the public calls about them. */
#include "peer/server/server.h"
#include "world/rooms.h"
#include "world/scene.h"

enum { DEPARTED_KEPT = 1024 };
/* How far ahead of the server a client's input may be, beside the input delay. */
static const float INPUT_AHEAD_SECONDS = 0.5f;
enum { MOST_INPUT_DELAY_TICKS = 64 };

player *server_find_player(const server *self, rtk_client_id id) {
    uint32_t at;
    LOWER_BOUND(at, self->players.count, self->players.items[at]->id < id);
    return at < self->players.count && self->players.items[at]->id == id ? self->players.items[at] : NULL;
}

static bool is_leaver(const server *self, rtk_client_id id) {
    for (uint32_t i = 0; i < self->leavers.count; i++)
        if (self->leavers.items[i] == id) return true;
    return false;
}

bool server_id_is_free(const server *self, rtk_client_id id) {
    return id != 0 && id != RTK_TO_ALL && !is_leaver(self, id) && !server_find_player(self, id);
}

/* An account lasts from when the game polls the join until it polls the leave. */
bool server_game_may_name(const server *self, rtk_client_id id) {
    return server_find_player(self, id) || is_leaver(self, id) || fair_share_find(&self->shares, id);
}

static rtk_client_id next_id(server *self, peer_link *link) {
    const peer_overrides *sim = &self->peer->overrides;
    if (sim->choose_id) return sim->choose_id(sim->user, link ? link_address(link) : NULL);
    while (!server_id_is_free(self, ++self->last_id)) continue;
    return self->last_id;
}

/* A client that comes back under its id starts its figures afresh. */
static void forget_figures(server *self, rtk_client_id id) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->departed.count; i++)
        if (self->departed.items[i].id != id) self->departed.items[kept++] = self->departed.items[i];
    self->departed.count = kept;
}

void server_free_player(server *self, player *gone) {
    if (!gone) return;
    const rtk_allocator *allocator = &self->peer->allocator;
    if (gone->snapshot_sender) sender_destroy(gone->snapshot_sender);
    input_buffer_free(&gone->inputs, allocator);
    rpc_sender_free(&gone->rpcs);
    rpc_parts_free(&gone->rpc_parts, allocator);
    array_free(&self->peer->allocator, &gone->reports);
    selection_free(&gone->selection, allocator);
    array_free(allocator, &gone->leftovers.members);
    array_free(allocator, &gone->leftovers.delays);
    memory_free(allocator, gone);
}

void server_spawn_avatar(server *self, const player *owner) {
    rtk_world *world = self->peer->world;
    if (!self->peer->def.player) return;
    rtk_entity_def def;
    rtk_entity avatar = 0;
    rtk_result result = rtk_prefab_def(world, self->peer->def.player, &def, sizeof def);
    def.networked = true;
    def.owner = owner->id;
    if (result == RTK_OK) result = rtk_spawn(world, &def, &avatar);
    if (result == RTK_OK) result = rtk_set_avatar(world, avatar);
    if (result != RTK_OK)
        log_line(&self->peer->logger, RTK_LOG_ERROR, "client %u gets no avatar: %s", owner->id, world->error.message);
}

static player *new_player(server *self, peer_link *link, const hello *abilities) {
    rtk_peer *peer = self->peer;
    const rtk_allocator *allocator = &peer->allocator;
    const uint32_t ahead = (uint32_t)(INPUT_AHEAD_SECONDS * (float)peer->def.tick_rate) + MOST_INPUT_DELAY_TICKS;
    player *made = memory_new(allocator, 1, sizeof *made);
    /* Room is found now for what its leaving will need. */
    if (!made || !input_buffer_init(&made->inputs, allocator, 2 * ahead, peer->world->tick) ||
        !array_reserve(allocator, &self->players, (size_t)self->players.count + 1) ||
        !array_reserve(allocator, &self->leavers, (size_t)self->leavers.count + self->players.count + 1)) {
        server_free_player(self, made);
        return NULL;
    }
    made->id = abilities->chosen_id ? abilities->chosen_id : next_id(self, link);
    made->link = link;
    made->abilities = *abilities;
    made->welcome_tick = peer->world->tick;
    made->steady_offset = peer->position - self->time.steady;
    /* One that adopts has no scene, whatever the server's is. */
    made->scene_hash = abilities->adopts ? ~peer->world->scene_hash : scene_hash(self->first_scene);
    made->budget.fitting_limit = peer->def.max_predicted;
    made->message_allowance = 2.0 * peer->def.max_messages_per_second;
    meter_start(&made->meter, made->id, true, peer->now);
    return made;
}

static bool send_scene(server *self, player *to) {
    rtk_peer *peer = self->peer;
    byte_writer bytes = writer_growing(&peer->allocator);
    scene_write(peer->world->scene, &bytes);
    bool sent = !bytes.failed;
    for (uint32_t at = 0; sent && at < bytes.size; at += SCENE_PART_BYTES) {
        write_bytes(message_begin(&peer->message, MESSAGE_SCENE_PART), bytes.data + at,
                    bytes.size - at < SCENE_PART_BYTES ? bytes.size - at : SCENE_PART_BYTES);
        sent = peer_send_message(peer, to->link, LINK_RELIABLE) == RTK_OK;
    }
    writer_free(&bytes);
    return sent;
}

bool server_show_scene(server *self, player *to) {
    rtk_peer *peer = self->peer;
    if (to->scene_hash != peer->world->scene_hash && !send_scene(self, to)) return false;
    to->scene_hash = peer->world->scene_hash;
    byte_writer *out = message_begin(&peer->message, MESSAGE_SCENE);
    write_u8(out, self->scene_epoch);
    write_varint(out, peer->world->scene_generation);
    write_varint(out, peer->world->tick);
    to->snapshot_sender = self->replicator ? sender_create(self->replicator, to->id) : NULL;
    if (to->snapshot_sender) sender_set_room(to->snapshot_sender, to->room);
    return to->snapshot_sender && peer_send_message(peer, to->link, LINK_RELIABLE) == RTK_OK;
}

static bool send_welcome(server *self, player *to) {
    rtk_peer *peer = self->peer;
    const welcome terms = {.id = to->id, .tick = to->welcome_tick, .has_physics = peer->def.physics != NULL};
    welcome_write(&peer->def, &terms, to->abilities.adopts, message_begin(&peer->message, MESSAGE_WELCOME));
    return peer_send_message(peer, to->link, LINK_RELIABLE) == RTK_OK && server_give_ticket(self, to) &&
           server_tell_time_plan(self, to) && server_show_scene(self, to);
}

player *server_admit(server *self, peer_link *link, const hello *abilities) {
    rtk_peer *peer = self->peer;
    if (link && self->players.count >= peer->def.max_clients) {
        link_close(link, "the server is full");
        return NULL;
    }
    if (link && !link_admit(link)) return NULL;
    player *joined = new_player(self, link, abilities);
    if (!joined || (link && !send_welcome(self, joined))) {
        server_free_player(self, joined);
        if (link) link_close(link, "the server is out of memory");
        world_fail_no_memory(peer->world);
        return NULL;
    }
    forget_figures(self, joined->id);
    player **at = &self->players.items[self->players.count++];
    for (; at > self->players.items && at[-1]->id > joined->id; at--) *at = at[-1];
    *at = joined;
    if (link) {
        char address[128];
        link_set_user(link, joined);
        /* The avatar's `created` hook may send one. */
        rpc_sender_open(&joined->rpcs, &peer->rpcs, link);
        link_describe(link, address, sizeof address);
        log_line(&peer->logger, RTK_LOG_INFO, "client %u joined from %s", joined->id, address);
    } else {
        peer->world->local_client = joined->id;
    }
    server_spawn_avatar(self, joined);
    peer_announce(peer, &(rtk_event){.type = RTK_EVENT_PLAYER_JOINED,
                                     .client = joined->id,
                                     .tick = peer->world->tick,
                                     .entity = rtk_avatar(peer->world, joined->id)});
    return joined;
}

static void keep_figures(server *self, const rtk_client_stats *stats) {
    if (self->departed.count == DEPARTED_KEPT)
        memmove(self->departed.items, self->departed.items + 1, --self->departed.count * sizeof *stats);
    if (!array_reserve(&self->peer->allocator, &self->departed, DEPARTED_KEPT)) return;
    rtk_client_stats *at = &self->departed.items[self->departed.count++];
    for (; at > self->departed.items && at[-1].id > stats->id; at--) *at = at[-1];
    *at = *stats;
    at->connected = at->away = false;
    at->rejoin_seconds_left = 0;
}

void server_dismiss(server *self, player *gone, const char *reason) {
    rtk_peer *peer = self->peer;
    log_line(&peer->logger, RTK_LOG_INFO, "client %u left: %s", gone->id, reason);
    peer_announce(peer, &(rtk_event){.type = RTK_EVENT_PLAYER_LEFT,
                                     .client = gone->id,
                                     .tick = peer->world->tick,
                                     .entity = rtk_avatar(peer->world, gone->id),
                                     .text = reason});
    input_apply(peer->world, gone->id, &(input_frame){.words = {INPUT_MISSING}});
    keep_figures(self, &gone->meter.stats);
    self->leavers.items[self->leavers.count++] = gone->id;
    uint32_t at = 0;
    while (self->players.items[at] != gone) at++;
    memmove(self->players.items + at, self->players.items + at + 1, (--self->players.count - at) * sizeof(player *));
    server_free_player(self, gone);
}

void server_drop(player *unwanted, const char *reason) {
    rpc_sender_finish(&unwanted->rpcs);
    if (!unwanted->leaving) link_close(unwanted->link, reason);
    unwanted->leaving = true;
}

/* Succeeds with null for a client that has just left. */
static rtk_result find_client(rtk_peer *peer, rtk_client_id id, player **found) {
    if (!peer->server)
        return error_set(&peer->world->error, RTK_NOT_ALLOWED, "only the server can do that to a client");
    *found = server_find_player(peer->server, id);
    if (server_game_may_name(peer->server, id)) return RTK_OK;
    return error_set(&peer->world->error, RTK_NOT_FOUND, "there is no client %u", id);
}

rtk_result rtk_kick(rtk_peer *peer, rtk_client_id client, const char *reason) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_kick") != RTK_OK) return RTK_NOT_ALLOWED;
    player *found = NULL;
    const rtk_result result = find_client(peer, client, &found);
    if (result != RTK_OK || !found) return result;
    if (!found->link) return error_set(&peer->world->error, RTK_NOT_ALLOWED, "a host can't kick its own player");
    if (peer->overrides.kicked) peer->overrides.kicked(peer->overrides.user, client);
    server_drop(found, reason && reason[0] ? reason : "kicked by the server");
    return RTK_OK;
}

uint32_t rtk_clients(const rtk_peer *peer, rtk_client_id *ids, uint32_t capacity) {
    const uint32_t count = peer->server ? peer->server->players.count : 0;
    for (uint32_t i = 0; i < count && i < capacity; i++) ids[i] = peer->server->players.items[i]->id;
    return count;
}

bool rtk_client_is_away(const rtk_peer *peer, rtk_client_id client) {
    const player *found = peer->server ? server_find_player(peer->server, client) : NULL;
    return found && found->meter.stats.away;
}

static uint32_t room_of_client(const rtk_world *world, rtk_client_id client) {
    const player *found = server_find_player(world_peer(world)->server, client);
    return found ? found->room : 0;
}

rtk_result rtk_set_client_room(rtk_peer *peer, rtk_client_id client, uint32_t room) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_set_client_room") != RTK_OK) return RTK_NOT_ALLOWED;
    player *found = NULL;
    const rtk_result result = find_client(peer, client, &found);
    if (result != RTK_OK || !found) return result;
    if (found->room != room) world_client_changed_room(peer->world, client);
    found->room = room;
    peer->world->room_of_client = room_of_client;
    if (found->snapshot_sender) sender_set_room(found->snapshot_sender, room);
    return RTK_OK;
}

rtk_result rtk_set_client_focus(rtk_peer *peer, rtk_client_id client, rtk_entity focus) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_set_client_focus") != RTK_OK) return RTK_NOT_ALLOWED;
    player *found = NULL;
    entity *subject;
    rtk_result result = find_client(peer, client, &found);
    if (result == RTK_OK && focus) result = world_readable(peer->world, focus, &subject);
    if (result == RTK_OK && found && found->snapshot_sender) sender_set_focus(found->snapshot_sender, focus);
    return result;
}

rtk_result rtk_refresh_interest(rtk_peer *peer, rtk_client_id client, rtk_entity handle) {
    if (world_allows(peer->world, MAY_WRITE, "rtk_refresh_interest") != RTK_OK) return RTK_NOT_ALLOWED;
    player *found = NULL;
    entity *subject = NULL;
    rtk_result result = client || !peer->server ? find_client(peer, client, &found) : RTK_OK;
    if (result == RTK_OK && handle) result = world_readable(peer->world, handle, &subject);
    if (result != RTK_OK || (client && (!found || !found->snapshot_sender)) || (subject && !subject->networked))
        return result;
    if (peer->server->replicator)
        replicator_refresh_interest(peer->server->replicator, found ? found->snapshot_sender : NULL, subject);
    return RTK_OK;
}
