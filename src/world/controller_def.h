/* What a character's or vehicle's options imply for its entity, and their form on the wire. */
#ifndef WORLD_CONTROLLER_DEF_H
#define WORLD_CONTROLLER_DEF_H

#include "retick/character.h"
#include "retick/vehicle.h"
#include "retick/water.h"
#include "world/assets.h"

typedef union controller_def {
    rtk_character_def character;
    rtk_vehicle_def vehicle;
    rtk_water_def water; /* Only on the wire, where its options take the same form. */
} controller_def;

/* The ranges, and the rules between options. */
rtk_result controller_check_character(const rtk_character_def *options, const char *subject, rtk_error *error);
rtk_result controller_check_vehicle(const rtk_vehicle_def *options, const char *subject, rtk_error *error);
/* These make a whole, checked copy of a caller's options. Equal options get equal bytes. */
rtk_result controller_take_character(rtk_character_def *own, const rtk_character_def *given, const char *subject,
                                     rtk_error *error);
rtk_result controller_take_vehicle(rtk_vehicle_def *own, const rtk_vehicle_def *given, const rtk_shape *chassis,
                                   const char *subject, rtk_error *error);
rtk_shape character_capsule(const rtk_character_def *options, bool crouched);

/* Checks the def's character or vehicle, points it at the store's copy, and gives it the shape, locks and surface
 * that the controller needs. Doing it twice changes nothing. */
rtk_result controller_def_adopt(rtk_entity_def *def, assets *store, rtk_error *error);
/* Writes the def's character, vehicle or water, and only what differs from the defaults. */
void controller_def_write(const rtk_entity_def *def, byte_writer *out);
/* Points `def` at `room`, unchecked. */
void controller_def_read(rtk_entity_def *def, controller_def *room, byte_reader *in);
/* The default step_height is lowered to fit a small character. If `next` only carries such a one over from `present`,
 * this makes it the default again, to be fitted anew. */
void controller_keep_default_step(rtk_character_def *next, const rtk_character_def *present);

#endif
