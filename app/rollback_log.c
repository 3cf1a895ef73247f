/* The explanations of the latest rollbacks, in a ring that is allocated once. */
#include "rollback_log.h"

#include <stdio.h>
#include <stdlib.h>

bool rollback_log_create(rollback_log *self, uint32_t capacity) {
    *self = (rollback_log){.entries = calloc(capacity, sizeof *self->entries), .capacity = capacity};
    return self->entries != NULL;
}

void rollback_log_destroy(rollback_log *self) { free(self->entries); }

void rollback_log_clear(rollback_log *self) { self->total = 0; }

void rollback_log_add(rollback_log *self, double seconds, rtk_client_id client, const rtk_world *world,
                      const rtk_rollback *rollback) {
    logged_rollback *entry = &self->entries[self->total++ % self->capacity];
    entry->seconds = seconds;
    entry->client = client;
    entry->network_id = rtk_network_id(world, rollback->entity);
    entry->owner = rtk_owner(world, rollback->entity);
    entry->rollback = *rollback;
    (void)snprintf(entry->entity_name, sizeof entry->entity_name, "%s", rtk_name(world, rollback->entity));
}

const logged_rollback *rollback_log_at(const rollback_log *self, uint32_t index) {
    const uint64_t number = (self->total > self->capacity ? self->total - self->capacity : 0) + index;
    return number < self->total ? &self->entries[number % self->capacity] : NULL;
}
