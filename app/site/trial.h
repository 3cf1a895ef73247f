/* Finds out whether a browser could start a site's game. */
#ifndef APP_SITE_TRIAL_H
#define APP_SITE_TRIAL_H

#include "project/project.h"
#include "site/site.h"

/* Runs main.lua and `on_ready` as a client that has only the site's files, and compiles each other script. It prints
 * nothing, and reaches no network or store. The error is the first of the scripts'. */
bool site_try_game(const site *self, const project *game, rtk_error *error);

#endif
