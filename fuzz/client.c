/* Fuzzes all that a client reads from a server: the handshake, packets, the welcome, schemas, scenes, meshes, spawns,
 * snapshots, predicted sets, effects and RPCs. */
#include "duel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    duel_run(DUEL_CLIENT, data, size);
    return 0;
}
