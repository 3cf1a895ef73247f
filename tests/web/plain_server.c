/* A game with a step function and no physics backend, which a browser can predict. Its argument is the page's folder.
 */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "retick/retick.h"
#include "retick/websocket.h"

enum { LIFE_SECONDS = 300 };

static void step(rtk_world *world, float dt, void *user) {
    for (rtk_iter it = rtk_simulated_players(world); rtk_next(&it);) {
        const float *throttle = rtk_input_of(world, it.entity);
        rtk_vec3 position = rtk_get_motion(world, it.entity).position;
        position.x += *throttle * 8 * dt;
        rtk_set_position(world, it.entity, position);
    }
}

static bool make_game(rtk_peer_def *def, rtk_error *error) {
    rtk_field_def throttle;
    rtk_field_def_init(&throttle, sizeof throttle, "throttle", RTK_FIELD_FLOAT, 0);
    rtk_entity_def player;
    rtk_entity_def_init(&player, sizeof player);
    rtk_scene *scene = NULL;
    const bool made = rtk_schema_create(NULL, &def->schema, error) == RTK_OK &&
                      rtk_schema_add_input(def->schema, sizeof(float), error) == RTK_OK &&
                      rtk_schema_add_field(def->schema, RTK_INPUT, &throttle, error) == RTK_OK &&
                      rtk_scene_create(def->schema, &scene, error) == RTK_OK &&
                      rtk_scene_add_prefab(scene, "Player", &player, error) == RTK_OK;
    def->scene = scene;
    def->player = "Player";
    def->step = step;
    return made;
}

int main(int count, char **arguments) {
    rtk_websocket_def socket;
    rtk_websocket_def_init(&socket, sizeof socket);
    socket.listens = true;
    socket.page_folder = count > 1 ? arguments[1] : NULL;
    rtk_peer_def def;
    rtk_peer_def_init(&def, sizeof def);
    def.role = RTK_SERVER;
    rtk_peer *peer;
    rtk_error error;
    if (!make_game(&def, &error) || rtk_websocket_create(&socket, &def.transport, &error) != RTK_OK ||
        rtk_peer_create(&def, &peer, &error) != RTK_OK)
        return fprintf(stderr, "%s\n", error.message) != 0;
    (void)fprintf(stderr, "WebSocket is on TCP port %u\n", rtk_websocket_port(def.transport));

    struct timespec start, now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (now = start; now.tv_sec - start.tv_sec < LIFE_SECONDS; clock_gettime(CLOCK_MONOTONIC, &now)) {
        rtk_update(peer, (double)now.tv_sec + (double)now.tv_nsec * 1e-9);
        usleep(4000);
    }
    return 0;
}
