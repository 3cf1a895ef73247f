/* Which pages may connect. A browser names the page's origin, and a page can't lie about it. */
#ifndef COMMON_ORIGINS_H
#define COMMON_ORIGINS_H

#include "common/support.h"

enum { ORIGIN_BYTES = 280 };

typedef struct origin_list {
    char (*items)[ORIGIN_BYTES];
    uint32_t count;
    bool on_loopback; /* Whether the server listens there alone. */
} origin_list;

rtk_result origin_list_create(origin_list *self, const adapter_support *support, const char *const *origins,
                              uint32_t count, rtk_error *error);
void origin_list_destroy(origin_list *self, const adapter_support *support);
/* `origin` is empty when the request had none. `authority` is the host and port that it asked for. */
bool origin_list_allows(const origin_list *self, const char *origin, const char *authority);

#endif
