/* Gives each client its turn at a snapshot, on as many workers as are worth it.
 *
 * Workers take runs of clients in order, and each link keeps its datagrams. Worker 0 hands the finished runs to the
 * transport, in order, and writes snapshots itself only while none is ready. The game's rule and logger are called
 * before or after all that, when no other thread is at work, and at the same points with one worker. */
#include "base/tasks.h"
#include "peer/server/server.h"
#include "replicate/wire.h"

/* A snapshot's work is counted as its clients, and one more for each so many bytes. */
enum { BYTES_LIKE_A_CLIENT = 512, CLIENTS_A_WORKER = 20 };
/* Longer runs let a worker fetch the next client's memory ahead, and shorter ones leave less to wait for at the end. */
enum { LONGEST_RUN = 4, LEAST_RUNS_A_WORKER = 8 };

static bool add_worker(server *self) {
    const rtk_allocator *allocator = &self->peer->world->allocator;
    turn_worker *added = memory_new(allocator, 1, sizeof *added);
    if (added) added->replication = send_worker_create(self->replicator);
    if (!added || !added->replication) {
        memory_free(allocator, added);
        return false;
    }
    added->message = writer_growing(allocator);
    self->turns.workers[self->turns.worker_count++] = added;
    return true;
}

bool server_start_turns(server *self) {
    self->turns.sharing.warm_starts = writer_growing(&self->peer->world->allocator);
    return add_worker(self);
}

void server_stop_turns(server *self) {
    const rtk_allocator *allocator = &self->peer->world->allocator;
    server_add_bytes_sent(self, &self->peer->earlier_bytes);
    for (uint32_t i = 0; i < self->turns.worker_count; i++) {
        turn_worker *each = self->turns.workers[i];
        send_worker_destroy(each->replication);
        selection_scratch_free(&each->selection, allocator);
        writer_free(&each->message);
        memory_free(allocator, each);
    }
    turn_sharing *sharing = &self->turns.sharing;
    array_free(allocator, &sharing->runs_done);
    array_free(allocator, &sharing->warm_start_ends);
    writer_free(&sharing->warm_starts);
    self->turns = (turns){0};
}

void server_add_bytes_sent(const server *self, replicate_bytes *sum) {
    for (uint32_t i = 0; i < self->turns.worker_count; i++)
        replicate_bytes_add(sum, send_worker_bytes(self->turns.workers[i]->replication), self->peer->world->schema);
}

/* Each player goes through the stages of fetching while earlier ones have their turns. */
static void take_turns(server *self, uint32_t begin, uint32_t end, turn_worker *worker) {
    const bool were_begun = self->peer->def.can_see != NULL;
    player *const *players = self->players.items;
    const uint32_t count = end - begin;
    for (uint32_t front = 0; front < count + TURN_FETCH_STAGES; front++) {
        for (uint32_t stage = 0; stage < TURN_FETCH_STAGES; stage++)
            if (front - stage < count) server_fetch_for_turn(players[begin + front - stage], stage);
        if (front < TURN_FETCH_STAGES) continue;
        player *to = players[begin + front - TURN_FETCH_STAGES];
        if (!were_begun) server_begin_turn(self, to, worker);
        server_take_turn(self, to, worker);
    }
}

static void lock(turn_sharing *self) {
    while (__atomic_exchange_n(&self->is_locked, true, __ATOMIC_ACQUIRE))
        while (__atomic_load_n(&self->is_locked, __ATOMIC_RELAXED)) continue;
}

static void unlock(turn_sharing *self) { __atomic_store_n(&self->is_locked, false, __ATOMIC_RELEASE); }

static void *resize_locked(void *user, void *block, size_t size) {
    server *self = user;
    lock(&self->turns.sharing);
    void *resized = self->peer->allocator.resize(self->peer->allocator.user, block, size);
    unlock(&self->turns.sharing);
    return resized;
}

static uint32_t run_start(const server *self, uint32_t run) {
    const uint32_t start = run * self->turns.sharing.run_length;
    return start < self->players.count ? start : self->players.count;
}

/* False when none is left. */
static bool take_run(server *self, uint32_t worker) {
    turn_sharing *sharing = &self->turns.sharing;
    const uint32_t run = __atomic_fetch_add(&sharing->next_run, 1, __ATOMIC_RELAXED);
    if (run >= sharing->runs_done.count) return false;
    take_turns(self, run_start(self, run), run_start(self, run + 1), self->turns.workers[worker]);
    __atomic_store_n(&sharing->runs_done.items[run], true, __ATOMIC_RELEASE);
    return true;
}

static void take_runs(void *context, uint32_t worker) {
    while (take_run(context, worker)) continue;
}

/* False when the next run isn't done. It holds the lock, since the transport may have the peer's allocator too. */
static bool post_finished_runs(server *self) {
    turn_sharing *sharing = &self->turns.sharing;
    const uint32_t first = sharing->posted_runs;
    while (sharing->posted_runs < sharing->runs_done.count &&
           __atomic_load_n(&sharing->runs_done.items[sharing->posted_runs], __ATOMIC_ACQUIRE))
        sharing->posted_runs++;
    if (sharing->posted_runs == first) return false;
    lock(sharing);
    sharing->is_posting = true;
    for (uint32_t i = run_start(self, first); i < run_start(self, sharing->posted_runs); i++)
        if (self->players.items[i]->link) link_post(self->players.items[i]->link);
    endpoint_send_posted(self->peer->endpoint);
    sharing->is_posting = false;
    unlock(sharing);
    return true;
}

void server_end_sharing(server *self) {
    turn_sharing *sharing = &self->turns.sharing;
    if (!sharing->is_on) return;
    if (sharing->is_posting) unlock(sharing);
    rtk_world *world = self->peer->world;
    for (uint32_t i = 1; i < sharing->worker_count; i++)
        if (sharing->tasks[i]) world->workers.finish_task(world->workers.self, sharing->tasks[i]);
    sharing->is_on = sharing->is_posting = false;
    world->allocator = self->peer->allocator;
    endpoint_unshare(self->peer->endpoint);
}

/* How many workers are worth it. The memory for any beyond the first may be lacking. */
static uint32_t count_workers(server *self) {
    const rtk_workers *workers = &self->peer->world->workers;
    const uint64_t work = self->players.count + self->turns.last_bytes / BYTES_LIKE_A_CLIENT;
    const uint64_t worthwhile = work / tasks_grain(workers, CLIENTS_A_WORKER);
    const uint32_t most = workers->count < self->players.count ? workers->count : self->players.count;
    const uint32_t wanted = worthwhile < most ? (uint32_t)worthwhile : most;
    while (self->turns.worker_count < wanted)
        if (!add_worker(self)) return self->turns.worker_count;
    return wanted;
}

/* False when one worker should take all the turns. */
static bool plan_sharing(server *self) {
    turn_sharing *sharing = &self->turns.sharing;
    sharing->worker_count = count_workers(self);
    if (sharing->worker_count < 2) return false;
    const uint32_t even = self->players.count / (LEAST_RUNS_A_WORKER * sharing->worker_count);
    sharing->run_length = even < 1 ? 1 : even > LONGEST_RUN ? LONGEST_RUN : even;
    const uint32_t runs = (self->players.count + sharing->run_length - 1) / sharing->run_length;
    if (!array_reserve(&self->peer->allocator, &sharing->runs_done, runs) || !server_read_warm_starts(self))
        return false;
    sharing->runs_done.count = runs;
    memset(sharing->runs_done.items, 0, runs * sizeof(bool));
    memset((void *)sharing->tasks, 0, sharing->worker_count * sizeof(void *));
    sharing->next_run = sharing->posted_runs = 0;
    return true;
}

/* Turns allocate through the world and the endpoint, so for the while those have an allocator that takes the lock. */
static void share_turns(server *self) {
    turn_sharing *sharing = &self->turns.sharing;
    rtk_world *world = self->peer->world;
    sharing->is_on = true;
    world->allocator = (rtk_allocator){resize_locked, self};
    endpoint_share(self->peer->endpoint, &world->allocator);
    for (uint32_t i = 1; i < sharing->worker_count; i++)
        sharing->tasks[i] = world->workers.enqueue_task(world->workers.self, take_runs, self, i);
    while (post_finished_runs(self) || take_run(self, 0)) continue;
    server_end_sharing(self);
    (void)post_finished_runs(self);
}

static void finish_turns(server *self) {
    turns *all = &self->turns;
    bool left_work = false;
    for (uint32_t i = 0; i < all->worker_count; i++) left_work |= all->workers[i]->left_work;
    for (uint32_t i = 0; left_work && i < self->players.count; i++)
        server_finish_turn(self, self->players.items[i], all->workers[0]);
    all->last_bytes = 0;
    for (uint32_t i = 0; i < all->worker_count; i++) {
        turn_worker *each = all->workers[i];
        if (each->lacked_memory) world_fail_no_memory(self->peer->world);
        all->last_bytes += each->snapshot_bytes;
        each->snapshot_bytes = 0;
        each->lacked_memory = each->left_work = false;
    }
    self->peer->snapshot_bytes += all->last_bytes;
}

static void give_turns(server *self) {
    turn_worker *own = self->turns.workers[0];
    for (uint32_t i = 0; self->peer->def.can_see && i < self->players.count; i++)
        server_begin_turn(self, self->players.items[i], own);
    if (plan_sharing(self))
        share_turns(self);
    else
        take_turns(self, 0, self->players.count, own);
    finish_turns(self);
}

/* A pause has no ticks, and so no snapshots, but a client needs some to join. */
static bool is_due_in_pause(const server *self) {
    const rtk_peer *peer = self->peer;
    if (time_plan_rate(&self->time.plan, self->time.steady) > 0 ||
        fabs(peer->now - self->turns.paused_turns_at) * peer->def.send_rate < 1)
        return false;
    for (uint32_t i = 0; i < self->players.count; i++)
        if (!self->players.items[i]->is_playing && server_may_send_snapshot(self->players.items[i])) return true;
    return false;
}

void server_send(server *self) {
    rtk_peer *peer = self->peer;
    const bool is_paused = !self->snapshot_due;
    if (is_paused && !is_due_in_pause(self)) return;
    self->turns.is_paused = is_paused;
    if (is_paused) self->turns.paused_turns_at = peer->now;
    self->snapshot_due = false;
    if (self->replicator) carriers_update(peer->world);
    if (!self->replicator) {
        world_clear_changes(peer->world, CHANGES_WIRE);
    } else if (replicator_capture(self->replicator, &peer->world->failure) == RTK_OK) {
        if (peer->overrides.tap) peer->overrides.tap->captured(peer->overrides.tap->link.user, peer);
        if (self->players.count > (self->local != NULL)) selector_prepare(&self->selector);
        give_turns(self);
    }
    if (!is_paused) peer->effects.list.count = 0;
}
