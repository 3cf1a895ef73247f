/* The forecast view: a client simulates the body, and steers it toward the server's last word, carried forward. */
#ifndef PREDICT_FORECAST_H
#define PREDICT_FORECAST_H

#include "draw/display.h"

/* Whether the entity's newest record asks for this view, and it can be given. Where the entity is of the wrong kind,
 * the log is told, once. */
bool forecast_applies(rtk_world *world, entity *subject);
/* Puts the entity under CONTROL_FORECAST, without a jump in where it is drawn. */
void forecast_begin(display *shown, entity *subject);
/* Before the physics of each new tick. A halted world has no physics to steer with, so its bodies are placed. */
void forecast_steer(rtk_world *world, bool halted);
/* After it. */
void forecast_note_contacts(rtk_world *world);

#endif
