/* A small game on real Jolt and the simulator: a floor, and a ball for each player to roll. A test adds to the scene,
 * changes the settings and hooks, and then starts the server and joins clients. */
#ifndef SUPPORT_MATCH_H
#define SUPPORT_MATCH_H

#include <string.h>

#include "base/vector.h"
#include "retick/retick.h"
#include "support/test.h"

enum { MATCH_NODES = 9, NODE_EVENTS = 4096, EVENT_TYPES = 32 };

typedef struct pad {
    rtk_vec2 move; /* From -1 to 1, in steps of 1/128. */
    bool fire, grab;
} pad;

/* The component "Tally", which every avatar has. */
typedef struct tally {
    int32_t count;
    int32_t noise; /* The server changes it to force rollbacks. */
    float level;   /* From -1000 to 1000. */
    float timer;
    rtk_entity other;
} tally;

typedef struct heard_event {
    rtk_event event; /* Its pointers are stale. */
    char text[256];
    rtk_entity first_named;
    rtk_rollback rollback;
} heard_event;

typedef struct node {
    struct match *game;
    uint32_t number; /* 0 is the server. */
    rtk_peer *peer;
    rtk_world *world;
    rtk_physics *physics;
    pad input; /* Given to the peer before each frame and tick. */
    uint32_t event_count, counts[EVENT_TYPES];
    heard_event *events; /* The first NODE_EVENTS. */
} node;

typedef struct match {
    rtk_sim *sim;
    rtk_schema *schema; /* Open to more components until the scene is first used. */
    rtk_component tally;
    rtk_scene *scene;
    rtk_entity_def avatar;     /* The prefab "Player": a ball of 0.5 m radius and 20 kg. */
    rtk_peer_def def;          /* For the peers that are made from now on. */
    rtk_conditions conditions; /* For the clients that join from now on: a round trip of 100 ms. */
    float fps;                 /* Likewise, and for a host: 60. */
    bool no_physics, no_rolling;
    bool forces_rollbacks; /* Every snapshot contradicts its client, in a field that nothing depends on. */
    void (*step)(node *self);
    void (*after_physics)(node *self);
    void (*before_tick)(node *self); /* Of a player's peer, to set `input`. */
    void (*on_event)(node *self, const rtk_event *event);
    void (*after_frame)(node *self);
    void *notes; /* The test's own. */
    node nodes[MATCH_NODES];
    bool has_prefab;
} match;

int match_setup(void **state);
int match_teardown(void **state);
#define MATCH_TEST(test) cmocka_unit_test_setup_teardown(test, match_setup, match_teardown)

/* A networked, dynamic box of 0.5 m and 1 kg. */
rtk_entity_def crate_def(const char *name, rtk_vec3 position);
rtk_scene *match_scene(match *game);
void match_add(match *game, const rtk_entity_def *def);

/* Starts node 0, or starts it again. */
node *match_serve(match *game, rtk_role role);
/* Makes the next client, and starts to connect it. */
node *match_add_client(match *game);
/* The same, then runs until it is connected. */
node *match_join(match *game);
/* Serves, joins one client, and runs until all has settled and its figures count. Returns the client. */
node *match_begin(match *game);
void match_run(match *game, double seconds);
/* Runs until the server has stepped `tick`. */
void match_run_to(match *game, rtk_tick tick);
void match_set_conditions(match *game, const node *client, const rtk_conditions *conditions);
void assert_converges(match *game);

rtk_entity node_spawn(node *self, const rtk_entity_def *def);
/* Fails the test when there is none. */
rtk_entity node_find(const node *self, const char *name);
/* The avatar of `owner`'s player, as `self` knows it. */
rtk_entity node_avatar(const node *self, const node *owner);
rtk_vec3 node_position(const node *self, rtk_entity entity);
rtk_vec3 node_drawn(const node *self, rtk_entity entity);
tally node_tally(const node *self, rtk_entity entity);
void node_set_tally(node *self, rtk_entity entity, tally value);
rtk_client_stats node_stats(const node *self);
/* The latest event of a type; fails the test when there is none. */
const heard_event *node_last(const node *self, rtk_event_type type);
rtk_result node_rpc(node *self, const char *name, rtk_entity named);

#define assert_ok(result) assert_int_equal(result, RTK_OK)
#define assert_vec3_near(a, b, error) assert_at_most(vec3_distance(a, b), error)
#define assert_mentions(text, part) check_mentions(text, part, __FILE__, __LINE__)
void check_mentions(const char *text, const char *part, const char *file, int line);

#endif
