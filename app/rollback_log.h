/* The explanations of the latest rollbacks, in a ring that is allocated once. */
#ifndef APP_ROLLBACK_LOG_H
#define APP_ROLLBACK_LOG_H

#include <retick/event.h>

typedef struct logged_rollback {
    double seconds; /* When it was logged, by the session's clock. */
    rtk_client_id client;
    char entity_name[RTK_MAX_NAME + 1];
    uint32_t network_id;
    rtk_client_id owner;
    rtk_rollback rollback;
} logged_rollback;

typedef struct rollback_log {
    logged_rollback *entries;
    uint32_t capacity;
    uint64_t total; /* Added since it was cleared. */
} rollback_log;

bool rollback_log_create(rollback_log *self, uint32_t capacity);
void rollback_log_destroy(rollback_log *self);
void rollback_log_clear(rollback_log *self);
void rollback_log_add(rollback_log *self, double seconds, rtk_client_id client, const rtk_world *world,
                      const rtk_rollback *rollback);
/* From the oldest that is kept; null past the newest. */
const logged_rollback *rollback_log_at(const rollback_log *self, uint32_t index);

#endif
