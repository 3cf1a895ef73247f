/* Fuzzes all that a server reads from a client: the handshake, packets, the greeting, input, RPCs, reports and
 * the states of the bodies that it simulates. */
#include "duel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    duel_run(DUEL_SERVER, data, size);
    return 0;
}
