/* A project's height fields: those in its PNG files, and room for those that its scenes give as numbers. */
#ifndef APP_PROJECT_HEIGHTS_H
#define APP_PROJECT_HEIGHTS_H

#include "project/folder.h"

#include <retick/physics.h>

/* Null is an empty one. All that it gives lasts as long as it does. */
typedef struct height_cache height_cache;

/* Each pixel's brightness, from 0 to 1, with the top row first. Alpha, gamma and colour profiles are ignored. */
rtk_result height_cache_load(height_cache **cache, const folder *files, const char *name,
                             const rtk_height_field **field, rtk_error *error);
/* Null when memory runs out. */
void *height_cache_room(height_cache **cache, size_t bytes);
void height_cache_destroy(height_cache *cache);

#endif
