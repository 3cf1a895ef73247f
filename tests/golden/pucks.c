/* Prints the state hash of examples/own_physics after a host has played alone. */
#include "game.h"
#include "physics.h"

#include <inttypes.h>
#include <stdio.h>

enum { TICKS = 1280 };

int main(void) {
    game pucks;
    rtk_peer *host;
    rtk_physics *physics = ball_physics_create();
    if (!physics || !game_create(&pucks, NULL)) return 1;
    const rtk_peer_def def = game_peer_def(&pucks, RTK_HOST, physics);
    if (rtk_peer_create(&def, &host, NULL) != RTK_OK) return 1;
    for (int frame = 0; frame <= TICKS; frame++)
        if (rtk_update(host, (double)frame / def.tick_rate) != RTK_OK) return 1;
    printf("%016" PRIx64 "\n", rtk_state_hash(rtk_peer_world(host)));
    rtk_peer_destroy(host);
    rtk_physics_destroy(physics);
    game_destroy(&pucks);
    return 0;
}
