/* The options of a character, and of a vehicle and its wheels. */
#include "options/tables.h"

#include "retick/character.h"
#include "retick/vehicle.h"

#define NUMBER(def, member, usual, least, most)                                                                        \
    RTK_OPTION(def, member, FLOAT), .initial = {usual}, .low = (least), .high = (most)
#define CHARACTER(...) NUMBER(rtk_character_def, __VA_ARGS__)
#define VEHICLE(...) NUMBER(rtk_vehicle_def, __VA_ARGS__)
#define WHEEL(...) NUMBER(rtk_wheel_def, __VA_ARGS__)

/* Each row starts with the member, its default, and the least and the most that it may be. */
const rtk_option CHARACTER_OPTIONS[] = {
    {CHARACTER(radius, 0.3, 0.01, 100), .unit = "m", .help = "Of the capsule."},
    {CHARACTER(half_height, 0.3, 0, 100), .unit = "m", .help = "Of the capsule's cylinder."},
    {CHARACTER(float_height, 0.2, 0.01, 100), .unit = "m", .help = "Of the capsule above the ground."},
    {CHARACTER(step_height, 0.3, 0.01, 100), .unit = "m",
     .help = "The highest step that it walks up, or down without falling. More than `float_height` plus half of "
             "`radius` is refused, but the default is lowered to that."},
    {CHARACTER(probe_width, 0.9, 0, 0.95),
     .help = "Of the sphere that finds the ground, over the capsule's. 0 casts a ray, which is cheaper and falls into "
             "cracks."},
    {CHARACTER(spring_hz, 8, 1, 100), .unit = "Hz", .help = "How stiffly it holds its height."},
    {CHARACTER(walk_speed, 2, 0, 200), .unit = "m/s", .help = "Along the ground's surface."},
    {CHARACTER(run_speed, 5, 0, 200), .unit = "m/s", .help = "The same while it runs."},
    {CHARACTER(accelerate_seconds, 0.35, 0.001, 60), .unit = "s", .help = "To make 90% of a change of speed."},
    {CHARACTER(air_control, 0.1, 0, 1), .help = "Its grip in the air, over that on the ground."},
    {CHARACTER(turn_speed_deg, 720, 0, 100000), .unit = "deg/s", .help = "How fast it turns to face a new way."},
    {CHARACTER(jump_speed, 5, 0, 200), .unit = "m/s", .help = "Upward, at the start of a jump."},
    {CHARACTER(jump_seconds, 0.1, 0, 10), .unit = "s",
     .help = "A jump keeps that speed for this long, however soon the input is released."},
    {CHARACTER(fall_gravity, 3, 0, 100), .help = "It multiplies gravity on the way down."},
    {CHARACTER(max_fall_speed, 20, 0.1, 400), .unit = "m/s", .help = "It falls no faster."},
    {CHARACTER(max_slope_deg, 50, 1, 85), .unit = "deg", .help = "It slides down anything steeper."},
    {CHARACTER(upright_seconds, 0.4, 0.001, 60), .unit = "s",
     .help = "To make 90% of the turn to a new direction of gravity."},
    {CHARACTER(grip, 1.5, 0, 1000),
     .help = "The most acceleration of a dynamic body that it keeps its place on, over gravity."},
    {CHARACTER(crouch_height, 0.6, 0, 1),
     .help = "Of its head while it crouches, over that while it stands. The capsule gets no shorter than a ball."},
    {CHARACTER(crouch_speed, 1, 0, 200), .unit = "m/s", .help = "While it crouches, whether or not it runs."},
    {CHARACTER(swim_speed, 1.5, 0, 200), .unit = "m/s", .help = "Through water, whether or not it runs."},
    {CHARACTER(swim_depth, 0.7, 0.2, 10000),
     .help = "The part of the capsule's height that is under water when it floats. It wades in anything shallower."},
    {0},
};

const rtk_option WHEEL_OPTIONS[] = {
    {RTK_OPTION(rtk_wheel_def, position, VEC3), .low = -1000, .high = 1000, .unit = "m", .flags = RTK_OPTION_REQUIRED,
     .help = "Of its centre when the suspension is pressed flat, in the chassis's space."},
    {WHEEL(steer, 0, -1, 1), .help = "How much of the steering it follows."},
    {WHEEL(drive, 0, 0, 1), .help = "Its weight when the engine's force is shared out."},
    {WHEEL(handbrake, 0, 0, 1), .help = "How much the handbrake holds it."},
    {0},
};

const rtk_option VEHICLE_OPTIONS[] = {
    {VEHICLE(wheel_radius, 0.35, 0.01, 100), .unit = "m", .help = "Of every wheel."},
    {RTK_OPTION(rtk_vehicle_def, wheels, TABLE), .size = sizeof(rtk_wheel_def), .rows = WHEEL_OPTIONS, .min_length = 1,
     .max_length = RTK_MAX_WHEELS, .given_offset = offsetof(rtk_vehicle_def, wheel_count),
     .help = "Left out, there are four, under the corners of the shape. All are driven, the front steer, and the rear "
             "have the handbrake."},
    {VEHICLE(suspension_length, 0.3, 0.01, 100), .unit = "m", .help = "Its travel."},
    {VEHICLE(suspension_hz, 1.8, 0.1, 30), .unit = "Hz", .help = "How stiff the suspension is."},
    {VEHICLE(suspension_damping, 0.6, 0, 10), .help = "1 just stops it from bouncing."},
    {VEHICLE(grip, 1.3, 0, 100),
     .help = "The most force that a tyre passes on, over its load. Driving, braking and cornering share it."},
    {VEHICLE(slip_angle_deg, 6, 0, 45), .unit = "deg", .help = "At which a tyre reaches that limit sideways."},
    {VEHICLE(body_roll, 0.3, 0, 1),
     .help = "At 1, tyres push at the ground. At 0 they push level with the centre of mass, so that it never leans."},
    {VEHICLE(acceleration, 9, 0, 1000), .unit = "m/s^2", .help = "In first gear, where the engine curve is 1."},
    {VEHICLE(top_speed, 40, 0.1, 400), .unit = "m/s", .help = "In top gear at full revs."},
    {RTK_OPTION(rtk_vehicle_def, engine_curve, FLOAT), .initial = {0.7, 0.9, 1, 1, 0.8}, .high = 10,
     .min_length = RTK_ENGINE_CURVE_POINTS, .max_length = RTK_ENGINE_CURVE_POINTS,
     .help = "The torque, evenly from no revs to full."},
    {RTK_OPTION(rtk_vehicle_def, gears, FLOAT), .initial = {3.2, 2.2, 1.6, 1.25, 1}, .low = 0.01, .high = 100,
     .min_length = 1, .max_length = RTK_MAX_GEARS, .given_offset = offsetof(rtk_vehicle_def, gear_count),
     .help = "Falling ratios. Reverse is as the first. It shifts up at 90% of full revs."},
    {VEHICLE(shift_seconds, 0.15, 0, 10), .unit = "s", .help = "Without drive, at each shift up."},
    {VEHICLE(braking, 12, 0, 1000), .unit = "m/s^2", .help = "With the brake fully on."},
    {VEHICLE(rolling_drag, 0.6, 0, 1000), .unit = "m/s^2", .help = "It acts off the throttle."},
    {VEHICLE(max_steer_deg, 32, 0, 80), .unit = "deg",
     .help = "Full lock. At speed it steers no further than the tyres can use."},
    {VEHICLE(steer_seconds, 0.15, 0.001, 10), .unit = "s", .help = "From straight to full lock."},
    {0},
};
