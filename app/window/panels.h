/* What the window itself writes over the game: its keys, the state of the link, and the network's figures. */
#ifndef APP_WINDOW_PANELS_H
#define APP_WINDOW_PANELS_H

#include "session.h"
#include "window/draw_list.h"
#include "window/overlay.h"

/* The height of a line of the window's own text. */
float panels_line_size(const canvas *target);

/* One line along the bottom, or with `in_full` a table in the middle too. */
void panels_draw_help(overlay *pen, const canvas *target, const session *match, bool in_full);
/* Says why there is no game, while a client has no server. */
void panels_draw_status(overlay *pen, const canvas *target, const session *match);
/* The link's figures, and the legend of the stage's colours. */
void panels_draw_network(overlay *pen, const canvas *target, const session *match, const draw_list *shown, float fps);

#endif
