/* The add-on's classes. */
#ifndef GODOT_CLASSES_H
#define GODOT_CLASSES_H

#include "state.h"

extern const class_def MATCH_CLASS;
extern const class_def BODY_CLASS, RIGID_BODY_CLASS, AREA_CLASS, WATER_CLASS;
extern const class_def CHARACTER_CLASS, VEHICLE_CLASS, WHEEL_CLASS;
extern const class_def JOINT_CLASS;

#endif
