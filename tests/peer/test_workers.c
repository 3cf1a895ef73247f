/* A server's snapshots are the same on any workers, and only its own thread calls the game. */
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "base/hash.h"
#include "physics/state.h"
#include "retick/threads.h"
#include "support/match.h"

enum { CLIENTS = 6, CRATES = 48, CHAIN = 4, MOST_DATAGRAMS = 1 << 14 };

/* ThreadSanitizer is slow, and has something to find only where threads run at once. So it gets short matches on a
 * pool. */
#ifdef __SANITIZE_THREAD__
static const bool SEEKS_RACES = true;
#else
static const bool SEEKS_RACES = false;
#endif

/* Everything that the game and the network saw of one match, in order. */
typedef struct trace {
    uint32_t datagram_count;
    uint64_t datagrams[MOST_DATAGRAMS];
    uint64_t calls; /* A hash of the rule's questions and the log's lines together. */
    uint32_t questions, full_lines, impulse_reads;
    uint64_t motion_bytes, snapshot_bytes;
} trace;

typedef struct observer {
    match *game;
    pthread_t own_thread;
    trace *seen;
    rtk_entity crates[CRATES];
    uint32_t (*read_joint_impulses)(void *self, uint32_t joint, float *impulses);
    jmp_buf *escape; /* The transport leaves through it, once a task is out. */
    atomic_uint strays, tasks_out, allocating, overlaps, foreign_allocations, blocks;
    atomic_uint refusal_period, requests, refusals;
} observer;

static observer watch;

static void note_thread(void) { watch.strays += !pthread_equal(pthread_self(), watch.own_thread); }

/* Workers that keep to the contract in the most awkward ways. */
typedef struct put_off_task {
    rtk_task *task;
    void *context;
    uint32_t worker;
} put_off_task;

static void *run_task(void *enqueued) {
    const put_off_task *self = enqueued;
    self->task(self->context, self->worker);
    return NULL;
}

static void *put_off(void *self, rtk_task *task, void *context, uint32_t worker) {
    put_off_task *place = (put_off_task *)self + worker;
    *place = (put_off_task){task, context, worker};
    watch.tasks_out++;
    return place;
}

static void *run_at_once_on_a_thread(void *self, rtk_task *task, void *context, uint32_t worker) {
    pthread_t thread;
    void *enqueued = put_off(self, task, context, worker);
    assert_int_equal(pthread_create(&thread, NULL, run_task, enqueued), 0);
    pthread_join(thread, NULL);
    return enqueued;
}

static void *refuse(void *self, rtk_task *task, void *context, uint32_t worker) {
    (void)self, (void)task, (void)context, (void)worker;
    return NULL;
}

static void forget(void *self, void *enqueued) {
    (void)self, (void)enqueued;
    watch.tasks_out--;
}

static void run_late(void *self, void *enqueued) {
    run_task(enqueued);
    forget(self, enqueued);
}

static put_off_task places[3];
static const rtk_workers EAGER = {sizeof EAGER, COUNT_OF(places), places, run_at_once_on_a_thread, forget};
static const rtk_workers LATE = {sizeof LATE, COUNT_OF(places), places, put_off, run_late};
static const rtk_workers IDLE = {sizeof IDLE, COUNT_OF(places), places, put_off, forget};
static const rtk_workers FULL = {sizeof FULL, COUNT_OF(places), places, refuse, forget};

/* It refuses only on other threads, so that every refusal falls in a turn. */
static void *resize(void *user, void *block, size_t size) {
    (void)user;
    watch.overlaps += watch.allocating++ > 0;
    const bool is_foreign = !pthread_equal(pthread_self(), watch.own_thread);
    const bool refuses = is_foreign && size > 0 && watch.refusal_period && ++watch.requests % watch.refusal_period == 0;
    watch.foreign_allocations += is_foreign;
    watch.refusals += refuses;
    const bool is_new = !block;
    void *resized = refuses ? NULL : MEMORY_LIBC.resize(NULL, block, size);
    watch.blocks += is_new && resized;
    watch.blocks -= !is_new && size == 0;
    watch.allocating--;
    return resized;
}

static double note_datagram(void *user, uint32_t from, uint32_t to, const uint8_t *data, uint32_t size) {
    (void)user;
    note_thread();
    if (watch.escape && watch.tasks_out > 0) longjmp(*watch.escape, 1);
    trace *seen = watch.seen;
    if (from == 0 && seen->datagram_count < MOST_DATAGRAMS)
        seen->datagrams[seen->datagram_count++] = hash_bytes(to, data, size);
    return 0;
}

static void note_line(void *user, rtk_log_level level, const char *line) {
    (void)user, (void)level;
    note_thread();
    watch.seen->calls = hash_bytes(watch.seen->calls, line, strlen(line));
    watch.seen->full_lines += strstr(line, "the predicted set is full") != NULL;
}

static uint32_t note_impulse_read(void *self, uint32_t joint, float *impulses) {
    note_thread();
    watch.seen->impulse_reads++;
    return watch.read_joint_impulses(self, joint, impulses);
}

/* Hides the second player from the others, and from each client a different few of the rest. */
static bool can_see(rtk_world *world, rtk_client_id client, rtk_entity subject, void *user) {
    (void)user;
    note_thread();
    watch.seen->questions++;
    watch.seen->calls = hash_mix(hash_mix(watch.seen->calls, client), subject);
    if (subject == rtk_avatar(world, 2)) return false;
    return rtk_owner(world, subject) || hash_mix(client, subject) % 5 != 0;
}

static void steer(node *self) {
    const float angle = (float)self->number + (float)rtk_current_tick(self->world) / 40;
    self->input.move = (rtk_vec2){cosf(angle), sinf(angle)};
}

/* Keeps the crates moving, and now and then ends one with a bang. */
static void stir(node *self) {
    if (self->number != 0) return;
    const rtk_tick tick = rtk_current_tick(self->world);
    rtk_entity *crate = &watch.crates[tick % CRATES];
    (void)rtk_body_add_force(self->world, *crate, vec3(20, 200, 0));
    if (tick % 7 != 0 || tick % CRATES < CHAIN) return;
    const rtk_entity_def next = crate_def(NULL, node_position(self, *crate));
    assert_ok(rtk_effect(self->world, "bang", *crate, next.position, 1));
    assert_ok(rtk_despawn(self->world, *crate));
    *crate = node_spawn(self, &next);
}

static void add_crates(node *server) {
    for (uint32_t i = 0; i < CRATES; i++) {
        const uint32_t column = i % 8, row = i / 8;
        const rtk_entity_def def = crate_def(NULL, vec3((float)column * 1.5f - 3, 0.3f, (float)row * 2 + 1));
        watch.crates[i] = node_spawn(server, &def);
        if (i == 0 || i >= CHAIN) continue;
        rtk_joint_def joint;
        rtk_joint_def_init(&joint, sizeof joint);
        joint.b = watch.crates[i - 1];
        assert_ok(rtk_set_joint(server->world, watch.crates[i], &joint));
    }
}

typedef struct plan {
    const rtk_workers *workers;
    bool has_rule;
    float interest_radius;
    uint32_t max_kbps;
} plan;

static match *begin(const plan *wanted, trace *seen) {
    static const rtk_allocator ALLOCATOR = {resize, NULL};
    static const rtk_logger LOGGER = {note_line, NULL};
    void *state;
    match_setup(&state);
    match *game = state;
    watch = (observer){.game = game, .own_thread = pthread_self(), .seen = memset(seen, 0, sizeof *seen)};
    rtk_network_set_filter(rtk_sim_network(game->sim), note_datagram, NULL);
    game->def.max_predicted = 6;
    game->def.max_kbps = wanted->max_kbps;
    game->def.interest_radius = wanted->interest_radius;
    game->conditions.loss_pct = 3;
    game->before_tick = steer;
    (void)match_scene(game);

    const rtk_peer_def for_clients = game->def;
    game->def.workers = wanted->workers;
    game->def.allocator = &ALLOCATOR;
    game->def.logger = &LOGGER;
    game->def.can_see = wanted->has_rule ? can_see : NULL;
    node *server = match_serve(game, RTK_SERVER);
    game->def = for_clients;
    watch.read_joint_impulses = world_bodies(server->world)->backend.read_joint_impulses;
    world_bodies(server->world)->backend.read_joint_impulses = note_impulse_read;
    add_crates(server);
    game->step = stir;
    for (uint32_t i = 0; i < CLIENTS - 1; i++) {
        game->conditions.rtt_ms = i < 3 ? 60 : 140;
        match_add_client(game);
    }
    return game;
}

static void end(match *game) {
    match_teardown(&(void *){game});
    assert_int_equal(watch.strays, 0);
    assert_int_equal(watch.overlaps, 0);
    assert_int_equal(watch.tasks_out, 0);
    assert_int_equal(watch.blocks, 0);
}

static void play(const plan *wanted, trace *seen) {
    match *game = begin(wanted, seen);
    node *server = game->nodes;
    const double seconds = SEEKS_RACES ? 0.35 : 1;
    match_run(game, seconds);
    /* What the hidden player owns carries their input, about which the rule is asked in mid-turn. */
    assert_ok(rtk_set_owner(server->world, watch.crates[1], 2));
    assert_ok(rtk_set_view(server->world, watch.crates[1], RTK_VIEW_PREDICTED));
    match_run(game, seconds);
    assert_ok(rtk_kick(server->peer, 4, "enough"));
    match_add_client(game);
    assert_ok(rtk_refresh_interest(server->peer, 0, 0));
    match_run(game, seconds);
    const char *name;
    rtk_peer_stats stats;
    assert_true(rtk_get_bytes_by_kind(server->peer, 0, &name, &seen->motion_bytes));
    rtk_get_peer_stats(server->peer, &stats, sizeof stats);
    seen->snapshot_bytes = stats.snapshot_bytes;
    end(game);
}

static void assert_plays_alike(plan wanted, const rtk_workers *workers, const trace *alone) {
    static trace shared;
    wanted.workers = workers;
    play(&wanted, &shared);
    for (uint32_t i = 0; i < alone->datagram_count; i++)
        if (shared.datagrams[i] != alone->datagrams[i]) fail_msg("datagram %u differs", i);
    assert_int_equal(shared.datagram_count, alone->datagram_count);
    assert_int_equal(shared.calls, alone->calls);
    assert_int_equal(shared.motion_bytes, alone->motion_bytes);
    assert_int_equal(shared.snapshot_bytes, alone->snapshot_bytes);
}

static const trace *compare_with_one_worker(plan wanted) {
    static trace alone;
    play(&wanted, &alone);
    assert_in_range(alone.datagram_count, SEEKS_RACES ? 50 : 200, MOST_DATAGRAMS - 1);
    for (uint32_t count = SEEKS_RACES ? 5 : 2; count <= 5; count += 3) {
        rtk_workers *threads;
        assert_ok(rtk_threads_create(count, NULL, &threads, NULL));
        assert_plays_alike(wanted, threads, &alone);
        rtk_threads_destroy(threads);
    }
    if (SEEKS_RACES) return &alone;
    assert_plays_alike(wanted, &EAGER, &alone);
    assert_true(watch.foreign_allocations > 0);
    return &alone;
}

static void clients_that_see_everything_get_the_same_datagrams(void **state) {
    (void)state;
    const trace *alone = compare_with_one_worker((plan){0});
    assert_true(alone->impulse_reads > 0);
    /* The log hears of a full set only after two seconds. */
    assert_true(SEEKS_RACES || alone->full_lines > 0);
}

static void so_do_those_on_a_narrow_link(void **state) {
    (void)state;
    (void)compare_with_one_worker((plan){.max_kbps = 48});
}

static void so_do_those_from_whom_distance_and_a_rule_hide_things(void **state) {
    (void)state;
    assert_true(compare_with_one_worker((plan){.has_rule = true, .interest_radius = 6})->questions > CRATES);
}

static void tasks_may_start_late_or_never(void **state) {
    (void)state;
    if (SEEKS_RACES) skip();
    static trace alone;
    const plan wanted = {.has_rule = true, .max_kbps = 200};
    play(&wanted, &alone);
    assert_plays_alike(wanted, &LATE, &alone);
    assert_plays_alike(wanted, &IDLE, &alone);
    assert_plays_alike(wanted, &FULL, &alone);
}

/* The fixture fails a test whose frame fails, so this takes the failure first. */
static void excuse_lack_of_memory(node *self) {
    if (self->number == 0 && self->world->failure.code == RTK_NO_MEMORY) self->world->failure.code = RTK_OK;
}

static void memory_may_run_out_on_a_worker(void **state) {
    (void)state;
    if (SEEKS_RACES) skip();
    static trace seen;
    for (uint32_t period = 2; period < 12; period += 3) {
        match *game = begin(&(plan){.workers = &EAGER, .has_rule = period % 2, .interest_radius = 8}, &seen);
        game->after_frame = excuse_lack_of_memory;
        watch.refusal_period = period;
        match_run(game, 1);
        assert_true(watch.refusals > 0);
        watch.refusal_period = 0;
        /* A link that lost a reliable message has been closed. The others must be whole. */
        match_join(game);
        rtk_sim_excuse_drops(game->sim);
        assert_converges(game);
        end(game);
    }
}

static void an_exception_from_the_transport_leaves_no_task_behind(void **state) {
    (void)state;
    if (SEEKS_RACES) skip();
    static trace seen;
    static jmp_buf escape;
    match_run(begin(&(plan){.workers = &LATE}, &seen), 0.5);
    watch.escape = &escape;
    if (!setjmp(escape)) {
        match_run(watch.game, 1);
        fail_msg("the transport was never called while a task was out");
    }
    watch.escape = NULL;
    assert_int_equal(rtk_peer_recover(watch.game->nodes[0].peer), RTK_NOT_ALLOWED);
    assert_int_equal(watch.tasks_out, 0);
    end(watch.game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clients_that_see_everything_get_the_same_datagrams),
        cmocka_unit_test(so_do_those_on_a_narrow_link),
        cmocka_unit_test(so_do_those_from_whom_distance_and_a_rule_hide_things),
        cmocka_unit_test(tasks_may_start_late_or_never),
        cmocka_unit_test(memory_may_run_out_on_a_worker),
        cmocka_unit_test(an_exception_from_the_transport_leaves_no_task_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
