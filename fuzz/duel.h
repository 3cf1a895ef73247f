/* A real server and a real client play the swarm's game, while the fuzzer tampers with what one of them sends. */
#ifndef FUZZ_DUEL_H
#define FUZZ_DUEL_H

#include <stddef.h>
#include <stdint.h>

enum { DUEL_SERVER, DUEL_CLIENT };

/* The input is three bytes of options, then acts: a kind, a turn, an offset, a length and that many bytes.
 * Aborts if `victim` is left with a state that isn't finite, or with indexes that disagree. */
void duel_run(uint32_t victim, const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
