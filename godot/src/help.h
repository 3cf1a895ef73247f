/* Writes a class's page for the editor's help and tooltips, from its rows. */
#ifndef GODOT_HELP_H
#define GODOT_HELP_H

#include "tables.h"

/* In Godot's XML for class references. */
const char *help_page(const class_def *type, const members *own);

#endif
