/* A whole networked game: each player rolls a ball around a crate.
 *
 *     minimal server [PORT [SECONDS]]
 *     minimal client [PORT [SECONDS]]
 */
#include <retick/jolt.h>
#include <retick/retick.h>
#include <retick/udp.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <threads.h>
#include <time.h>

typedef struct pad {
    rtk_vec2 move;
} pad;

static rtk_error error;

static void require(rtk_result result) {
    if (result != RTK_OK) {
        (void)fprintf(stderr, "minimal: %s\n", error.message);
        exit(1);
    }
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* The game's rules. The server, a client's prediction and its replays all run this. */
static void step(rtk_world *world, float dt, void *user) {
    (void)dt;
    (void)user;
    for (rtk_iter it = rtk_simulated_players(world); rtk_next(&it);) {
        const pad *input = rtk_input_of(world, it.entity);
        rtk_body_add_force(world, it.entity, (rtk_vec3){input->move.x * 40, 0, input->move.y * 40});
    }
}

static rtk_schema *make_schema(void) {
    rtk_schema *schema;
    rtk_field_def move;
    rtk_field_def_init(&move, sizeof move, "move", RTK_FIELD_VEC2, offsetof(pad, move));
    require(rtk_schema_create(NULL, &schema, &error));
    require(rtk_schema_add_input(schema, sizeof(pad), &error));
    require(rtk_schema_add_field(schema, RTK_INPUT, &move, &error));
    return schema;
}

static rtk_entity_def body(const char *name, rtk_body_type type, rtk_shape shape, rtk_vec3 position) {
    rtk_entity_def def;
    rtk_entity_def_init(&def, sizeof def);
    def.name = name;
    def.body = type;
    def.shape = shape;
    def.position = position;
    def.networked = type == RTK_BODY_DYNAMIC;
    return def;
}

static rtk_scene *make_scene(rtk_schema *schema) {
    const rtk_shape slab = {.kind = RTK_SHAPE_BOX, .size = {400, 1, 400}};
    const rtk_shape cube = {.kind = RTK_SHAPE_BOX, .size = {1, 1, 1}};
    const rtk_shape sphere = {.kind = RTK_SHAPE_SPHERE, .radius = 0.5f};
    const rtk_entity_def floor = body("Floor", RTK_BODY_STATIC, slab, (rtk_vec3){0, -0.5f, 0});
    const rtk_entity_def crate = body("Crate", RTK_BODY_DYNAMIC, cube, (rtk_vec3){2, 0.5f, 0});
    rtk_entity_def ball = body("Ball", RTK_BODY_DYNAMIC, sphere, (rtk_vec3){0, 0.5f, 0});
    ball.mass = 10;

    rtk_scene *scene;
    require(rtk_scene_create(schema, &scene, &error));
    require(rtk_scene_add(scene, &floor, &error));
    require(rtk_scene_add(scene, &crate, &error));
    require(rtk_scene_add_prefab(scene, "Ball", &ball, &error));
    return scene;
}

static void print_events(rtk_peer *peer) {
    rtk_event event;
    while (rtk_poll_event(peer, &event)) {
        if (event.type == RTK_EVENT_CONNECTED) {
            puts("connected");
        } else if (event.type == RTK_EVENT_DISCONNECTED) {
            printf("disconnected: %s\n", event.text);
        } else if (event.type == RTK_EVENT_PLAYER_JOINED) {
            printf("player %u joined\n", event.client);
        }
    }
}

static void play(rtk_peer *peer, double seconds) {
    const double end = seconds_now() + seconds;
    while (seconds_now() < end) {
        const pad input = {.move = {1, 0}}; /* A real game reads its gamepad here. */
        rtk_set_input(peer, 0, &input);
        rtk_update(peer, seconds_now());
        print_events(peer);
        (void)thrd_sleep(&(struct timespec){.tv_nsec = 4000000}, NULL);
    }
    for (rtk_iter it = rtk_drawn(peer); rtk_next(&it);) { /* A real game draws these every frame. */
        const double x = rtk_drawn_transform(peer, it.entity).position.x;
        printf("%s is at x = %.2f\n", rtk_name(rtk_peer_world(peer), it.entity), x);
    }
}

int main(int count, char **arguments) {
    const bool is_server = count > 1 && strcmp(arguments[1], "server") == 0;
    const uint16_t port = count > 2 ? (uint16_t)strtoul(arguments[2], NULL, 10) : 7636;
    const double seconds = count > 3 ? strtod(arguments[3], NULL) : 10;

    rtk_schema *schema = make_schema();
    rtk_scene *scene = make_scene(schema);
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = is_server ? RTK_SERVER : RTK_CLIENT;
    def.schema = schema;
    def.scene = scene;
    def.player = "Ball";
    def.step = step;
    require(rtk_jolt_create(NULL, &def.physics, &error));

    rtk_udp_def udp;
    rtk_udp_def_init(&udp, sizeof udp);
    udp.listens = is_server;
    udp.port = is_server ? port : 0;
    require(rtk_udp_create(&udp, &def.transport, &error));

    rtk_peer *peer;
    require(rtk_peer_create(&def, &peer, &error));
    if (!is_server) {
        rtk_connect(peer, "127.0.0.1", port);
    }
    play(peer, seconds);

    rtk_peer_destroy(peer);
    rtk_transport_destroy(def.transport);
    rtk_physics_destroy(def.physics);
    rtk_scene_destroy(scene);
    rtk_schema_destroy(schema);
}
