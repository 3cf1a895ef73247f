/* Queues the clients' frames, and has them judged. */
#include "sim/picture.h"

#include "retick/stats.h"

/* A resync starts the picture over, with a jump that the client's figures already count. */
static const double RESYNC_SECONDS = 1;
/* What a full set leaves out is drawn a while later. */
static const double FULL_SET_SECONDS = 0.5;
/* A frame whose window is longer than this, or that far from the server's present, isn't judged. */
enum { KEPT_SECONDS = 4 };

void pictures_init(pictures *self, const rtk_allocator *allocator) {
    *self = (pictures){.allocator = allocator, .server.allocator = allocator, .meshes.allocator = allocator};
}

static void drop_oldest(pictures *self, node_picture *node) {
    drawn_frame *frame = node->oldest;
    node->oldest = frame->next;
    frame->next = self->spare;
    self->spare = frame;
}

static void start_over(pictures *self, node_picture *node) {
    while (node->oldest) drop_oldest(self, node);
    node->screen.allocator = self->allocator;
    node->screen.meshes = &self->meshes;
    screen_reset(&node->screen);
}

void pictures_remove_node(pictures *self, uint32_t node) {
    if (node == 0) truth_reset(&self->server, NULL);
    for (uint32_t i = 0; i < self->nodes.count; i++) {
        if (node != 0 && i != node) continue;
        start_over(self, &self->nodes.items[i]);
        /* A client takes a while to notice that its server is gone, and has nothing to do with the next. */
        self->nodes.items[i].judged_from = HUGE_VAL;
        if (i == node) self->nodes.items[i].tally = NULL;
    }
}

void pictures_free(pictures *self) {
    pictures_remove_node(self, 0);
    while (self->spare) {
        drawn_frame *frame = self->spare;
        self->spare = frame->next;
        array_free(self->allocator, &frame->sightings);
        array_free(self->allocator, &frame->by_ref);
        array_free(self->allocator, &frame->overlaps);
        memory_free(self->allocator, frame);
    }
    for (uint32_t i = 0; i < self->tallies.count; i++) memory_free(self->allocator, self->tallies.items[i]);
    array_free(self->allocator, &self->tallies);
    array_free(self->allocator, &self->nodes);
    mesh_grids_free(&self->meshes);
}

static void after_server_frame(pictures *self, const rtk_world *world) {
    const rtk_tick kept = (rtk_tick)KEPT_SECONDS * world->tick_rate;
    const rtk_tick keep_from = world->tick > kept ? world->tick - kept : 0;
    self->server.world = world;
    truth_note(&self->server, keep_from);
    self->out_of_memory |= self->server.out_of_memory || self->meshes.out_of_memory;
    for (uint32_t i = 0; i < self->nodes.count; i++) {
        node_picture *node = &self->nodes.items[i];
        for (; node->oldest; drop_oldest(self, node)) {
            const tick_window window = judge_window(node->oldest, world->tick_rate);
            if (window.to > world->tick) break;
            if (window.from >= keep_from) judge_frame(node->oldest, &self->server, &self->meshes, node->tally);
        }
    }
}

static bool begin_connection(pictures *self, node_picture *node, rtk_client_id id) {
    start_over(self, node);
    flaw_tally *tally = memory_new(self->allocator, 1, sizeof *tally);
    if (!tally || !array_push(self->allocator, &self->tallies, tally)) {
        memory_free(self->allocator, tally);
        return false;
    }
    tally->client = id;
    *node = (node_picture){.tally = tally, .screen = node->screen};
    return true;
}

static drawn_frame *queue_frame(pictures *self, node_picture *node) {
    drawn_frame *frame = self->spare ? self->spare : memory_new(self->allocator, 1, sizeof *frame);
    if (!frame) return NULL;
    self->spare = frame->next;
    frame->next = NULL;
    frame->sightings.count = frame->by_ref.count = frame->overlaps.count = 0;
    *(node->oldest ? &node->newest->next : &node->oldest) = frame;
    return node->newest = frame;
}

/* It is the server that fills a set, so its count is the exact one. */
static uint64_t count_full_sets(const pictures *self, node_picture *node) {
    const rtk_peer *server = world_peer(self->server.world);
    rtk_client_stats stats;
    if (rtk_get_client_stats(server, node->server_index, &stats, sizeof stats) && stats.id == node->tally->client)
        return stats.full_sets;
    for (uint32_t i = 0; rtk_get_client_stats(server, i, &stats, sizeof stats); i++) {
        if (stats.id != node->tally->client || !stats.connected) continue;
        node->server_index = i;
        return stats.full_sets;
    }
    return 0;
}

/* Returns whether the frame is one to judge. */
static bool follow_figures(pictures *self, node_picture *node, const rtk_client_stats *stats, double now) {
    const uint64_t full_sets = count_full_sets(self, node);
    if (full_sets > node->tally->full_sets) {
        node->tally->full_sets = full_sets;
        node->full_until = now + FULL_SET_SECONDS;
    }
    if (stats->resyncs != node->resyncs) {
        start_over(self, node);
        node->resyncs = stats->resyncs;
        node->judged_from = fmax(node->judged_from, now + RESYNC_SECONDS);
    }
    return stats->seconds > 0 && now >= node->judged_from;
}

/* False when memory runs out. */
static bool after_client_frame(pictures *self, node_picture *node, rtk_peer *peer) {
    rtk_client_stats stats;
    if (!self->server.world || !rtk_get_client_stats(peer, 0, &stats, sizeof stats)) return true;
    if (!stats.connected) {
        node->tally = NULL;
        start_over(self, node);
        return true;
    }
    if ((!node->tally || node->tally->client != stats.id) && !begin_connection(self, node, stats.id)) return false;
    const double seconds = peer->drawn_at - node->drawn_at;
    node->drawn_at = peer->drawn_at;
    if (!follow_figures(self, node, &stats, peer->drawn_at) || seconds <= 0) return true;
    const rtk_world *server = self->server.world;
    if (peer->world->tick > server->tick + (rtk_tick)KEPT_SECONDS * server->tick_rate) {
        start_over(self, node);
        return true;
    }
    drawn_frame *frame = queue_frame(self, node);
    if (!frame) return false;
    frame->tick = peer->world->tick;
    frame->past_tick = peer->display.past.tick;
    frame->seconds = (float)seconds;
    frame->set_is_full = peer->drawn_at < node->full_until;
    screen_look(&node->screen, peer, &self->server, frame);
    return !node->screen.out_of_memory;
}

void pictures_after_frame(pictures *self, uint32_t node, rtk_peer *peer) {
    if (node == 0)
        after_server_frame(self, peer->world);
    else if (!array_extend(self->allocator, &self->nodes, (size_t)node + 1) ||
             !after_client_frame(self, &self->nodes.items[node], peer))
        self->out_of_memory = true;
}

const flaw_tally *pictures_tally(const pictures *self, rtk_client_id client) {
    for (uint32_t i = self->tallies.count; i-- > 0;)
        if (self->tallies.items[i]->client == client) return self->tallies.items[i];
    return NULL;
}
