/* A pool of threads, as workers for a peer. Link retick::threads. */
#ifndef RETICK_THREADS_H
#define RETICK_THREADS_H

#include "retick/workers.h"

/// Starts `count` - 1 threads, which sleep when there is no work. `allocator` may be null. Peers may share a pool if
/// only one of them is in a call at a time.
RTK_API rtk_result rtk_threads_create(uint32_t count, const rtk_allocator *allocator, rtk_workers **workers,
                                      rtk_error *error);
/// Ends the threads. Destroy the peers that use them first. Null is ignored.
RTK_API void rtk_threads_destroy(rtk_workers *workers);

#endif
