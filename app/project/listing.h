/* The names of a project's files. */
#ifndef APP_PROJECT_LISTING_H
#define APP_PROJECT_LISTING_H

#include "project/folder.h"

/* Gives each name from the root, as "ai/bots.lua", in the alphabet's order. It leaves out what is hidden, and doesn't
 * enter a link to a folder, which could lead in a circle. */
void folder_list(const folder *self, void (*found)(void *context, const char *name), void *context);

#endif
