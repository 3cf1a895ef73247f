/* Turns a project's model file into batches: one for each texture. */
#ifndef APP_WINDOW_MODELS_H
#define APP_WINDOW_MODELS_H

#include "project/folder.h"
#include "window/batch.h"

/* The first part, or null on failure. A texture that can't be read is logged, and left out. */
batch *model_load(const folder *files, const char *name, rtk_error *error);

#endif
