/* The table of each def. To add an option, add its member to the def, and its row here; then run
 * `python3 scripts/options.py`, which writes the reference and retick.d.lua. retick/options.h explains a row. */
#ifndef OPTIONS_TABLES_H
#define OPTIONS_TABLES_H

#include "options/limits.h"
#include "retick/options.h"

extern const rtk_option PEER_OPTIONS[], CONDITIONS_OPTIONS[];                    /* peer_tables.c */
extern const rtk_option ENTITY_OPTIONS[], JOINT_OPTIONS[], FIELD_OPTIONS[];      /* entity_tables.c */
extern const rtk_option CHARACTER_OPTIONS[], VEHICLE_OPTIONS[], WHEEL_OPTIONS[]; /* controller_tables.c */
extern const rtk_option FORECAST_OPTIONS[], EASING_OPTIONS[];                    /* view_tables.c */
extern const rtk_option WATER_OPTIONS[];                                         /* water_tables.c */

#define CHOICES(...) .choices = ((const char *const[]){__VA_ARGS__, NULL})

#endif
