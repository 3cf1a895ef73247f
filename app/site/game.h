/* The part of a site that is the game's: game/manifest.json, and what it lists under game/files/. */
#ifndef APP_SITE_GAME_H
#define APP_SITE_GAME_H

#include "site/secrets.h"
#include "site/site.h"

/* `server_url` may be null, for the server that the page came from. It warns of each file that a client might have
 * read and that is left out, and fails if no client can do without one. */
bool site_add_game(site *self, const project *game, const secrets *private, const char *server_url, rtk_error *error);
/* After a reload: fills an empty site with what site_update needs to bring `served` up to date. That is the scripts,
 * the files that are new, and the manifest. */
bool site_add_changes(site *self, const site *served, const project *game, rtk_error *error);

#endif
