/* The core that the swarm runs on stops at a broken precondition, and says which; a peer can't bring that about. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/program.h"
#include "support/test.h"
#include "world/history.h"
#include "world/life.h"
#include "world/scene.h"

/* Runs `misuse` on a server's world in a child process. Returns how that ended, and what it printed. */
static int run_apart(void (*misuse)(rtk_world *world), char *printed, size_t capacity) {
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_HOST;
    rtk_peer *peer = NULL;
    assert_int_equal(rtk_peer_create(&def, &peer, NULL), RTK_OK);
    int ends[2], status = 0;
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        if (setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0 || dup2(ends[1], STDERR_FILENO) < 0) _exit(1);
        misuse(rtk_peer_world(peer));
        _exit(0);
    }
    close(ends[1]);
    assert_int_equal(waitpid(child, &status, 0), child);
    const ssize_t size = read(ends[0], printed, capacity - 1);
    printed[size > 0 ? size : 0] = '\0';
    close(ends[0]);
    rtk_peer_destroy(peer);
    return status;
}

static void assert_stops(void (*misuse)(rtk_world *world), const char *file, const char *condition) {
    char printed[1024];
    const int status = run_apart(misuse, printed, sizeof printed);
    assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT);
    assert_contains(printed, file);
    assert_contains(printed, condition);
}

static entity *spawn_one(rtk_world *world) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    rtk_entity handle = 0;
    if (rtk_spawn(world, &def, &handle) != RTK_OK) _exit(1);
    return world_entity(world, handle);
}

static void tick_and_discard(rtk_world *world) {
    world_begin_tick(world);
    life_discard(world, spawn_one(world));
    world_end_tick(world);
}

static void end_no_tick(rtk_world *world) { world_end_tick(world); }

static void show_what_is_gone(rtk_world *world) {
    entity *gone = spawn_one(world);
    life_discard(world, gone);
    life_set_exists(world, gone, true);
}

static void proper_use_goes_on(void **state) {
    (void)state;
    char printed[1024];
    assert_int_equal(run_apart(tick_and_discard, printed, sizeof printed), 0);
    assert_string_equal(printed, "");
}

static void a_tick_that_never_began_cannot_end(void **state) {
    (void)state;
    assert_stops(end_no_tick, "history.c:", "assertion failed: self->in_tick");
}

static void a_released_entity_cannot_be_shown(void **state) {
    (void)state;
    assert_stops(show_what_is_gone, "life.c:", "is_to_be_freed");
}

static rtk_scene *scene_of_one(rtk_schema *schema, bool networked) {
    rtk_scene *scene = NULL;
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.networked = networked;
    assert_int_equal(rtk_scene_create(schema, &scene, NULL), RTK_OK);
    assert_int_equal(rtk_scene_add(scene, &def, NULL), RTK_OK);
    return scene;
}

/* A scene's hash isn't proof against a server that sets out to match it. */
static void another_scene_with_the_same_hash_reaches_no_assertion(void **state) {
    (void)state;
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_HOST;
    assert_int_equal(rtk_schema_create(NULL, &def.schema, NULL), RTK_OK);
    rtk_scene *loaded = scene_of_one(def.schema, false), *other = scene_of_one(def.schema, true);
    other->entity_hash = loaded->entity_hash;
    def.scene = loaded;
    rtk_peer *peer = NULL;
    assert_int_equal(rtk_peer_create(&def, &peer, NULL), RTK_OK);
    rtk_world *world = rtk_peer_world(peer);
    assert_int_equal(world_load_scene(world, other, world->scene_generation, REPLACE_REPLICAS), RTK_OK);
    assert_int_equal(world->live_count, 1);
    assert_int_equal(world->networked_count, 1);
    rtk_peer_destroy(peer);
    rtk_scene_destroy(loaded);
    rtk_scene_destroy(other);
    rtk_schema_destroy(def.schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(proper_use_goes_on),
                                       cmocka_unit_test(a_tick_that_never_began_cannot_end),
                                       cmocka_unit_test(a_released_entity_cannot_be_shown),
                                       cmocka_unit_test(another_scene_with_the_same_hash_reaches_no_assertion)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
