/* Makes a class's properties from Retick's tables of options, with their ranges, units and help. */
#ifndef GODOT_OPTIONS_H
#define GODOT_OPTIONS_H

#include "state.h"

members options_gather(const class_def *type);
/* Frees what every options_gather made. */
void options_clear(void);

#endif
