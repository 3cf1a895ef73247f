/* A difference between two records' overrides, in the words by which the game sets them. */
#ifndef WORLD_OVERRIDES_TEXT_H
#define WORLD_OVERRIDES_TEXT_H

#include "retick/event.h"
#include "world/record.h"

/* Fills in the field and its two values. False when `kind` holds no overrides, or the two don't differ in it. */
bool overrides_describe(const rtk_schema *schema, const component *kind, const record *predicted, const record *server,
                        rtk_rollback *explanation);

#endif
