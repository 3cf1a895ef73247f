/* The character controller: a dynamic capsule that floats on a spring above the ground.
 *
 * Point rtk_entity_def.character at the options. Retick steps the controller between the game's step and physics, so
 * an owned character is predicted like any body. It faces along its own -Z, and its own +Y is up. */
#ifndef RETICK_CHARACTER_H
#define RETICK_CHARACTER_H

#include "retick/world.h"

/// Lengths are in metres, speeds in m/s. None of the motion depends on the mass or the tick rate.
typedef struct rtk_character_def {
    uint32_t size;
    float radius, half_height; ///< Of the capsule, which replaces the entity's shape. Both default to 0.3.
    float float_height;        ///< Of the capsule above the ground. Default 0.2.
    float step_height;         ///< The highest step that it walks up, or down without falling. Default 0.3.
    float probe_width;         ///< Of the sphere that finds the ground, over the capsule's. 0 is a ray. Default 0.9.
    float spring_hz;           ///< How stiffly it holds its height. Default 8.
    float walk_speed;          ///< Default 2.
    float run_speed;           ///< Default 5.
    float accelerate_seconds;  ///< To make 90% of a change of speed. Default 0.35.
    float air_control;         ///< Its grip in the air, over that on the ground. Default 0.1.
    float turn_speed_deg;      ///< A second. Default 720.
    float jump_speed;          ///< Default 5.
    float jump_seconds;        ///< For how long a jump keeps that speed. Default 0.1.
    float fall_gravity;        ///< Multiplies gravity on the way down. Default 3.
    float max_fall_speed;      ///< Default 20.
    float max_slope_deg;       ///< It slides down anything steeper. Default 50.
    float upright_seconds;     ///< To make 90% of the turn to a new direction of gravity. Default 0.4.
    float grip; ///< The most acceleration of a dynamic body that it keeps its place on, over gravity. Default 1.5.
    float crouch_height; ///< Of its head while it crouches, over that while it stands. Default 0.6.
    float crouch_speed;  ///< Default 1.
    float swim_speed;    ///< Through water. Default 1.5.
    float swim_depth;    ///< The part of the capsule's height that is under water when it floats. Default 0.7.
} rtk_character_def;

/// Fills in the defaults.
RTK_API void rtk_character_def_init(rtk_character_def *def, size_t size);

/// All zero stands still.
typedef struct rtk_character_input {
    rtk_vec3 direction; ///< In world space; cut to length 1, and laid flat.
    rtk_vec3 forward;   ///< Where to face. Zero: along `direction`.
    bool jump;          ///< It must be false for a tick between two jumps.
    bool run;
    uint32_t reserved[3];
    bool crouch; ///< Once it is false, the character stands up as soon as there is room.
} rtk_character_input;

/// Drives the character for this tick. Call it from the step.
RTK_API rtk_result rtk_character_move(rtk_world *world, rtk_entity entity, const rtk_character_input *input);
/// Gives the character a gravity of its own, in m/s^2, until the next call. Zero gives it the world's again.
RTK_API rtk_result rtk_character_set_gravity(rtk_world *world, rtk_entity entity, rtk_vec3 gravity);

/// All that a character carries from one tick to the next.
typedef struct rtk_character_state {
    rtk_motion motion; ///< The rotation holds its facing, and the up axis that follows gravity.
    rtk_vec3 gravity;  ///< Zero: the world's.
    bool on_ground;
    bool can_jump; ///< The jump input has been released since the last jump.
    bool jump_active;
    bool asleep;
    float jump_elapsed;       ///< Seconds.
    float lift;               ///< The upward speed that the spring and the slope last gave it.
    rtk_vec3 ground_velocity; ///< The part of its velocity that it has from a platform.
    rtk_vec3 ground_lag;      ///< The platform's travel that rounding has so far kept from it.
    uint32_t rest_ticks;
    uint32_t reserved[3];
    bool crouched;
} rtk_character_state;

/// On any peer. RTK_NOT_FOUND when the entity is no character.
RTK_API rtk_result rtk_character_get_sync_state(rtk_world *world, rtk_entity entity, rtk_character_state *state);
/// The same inputs in the same surroundings then give the same bits as they did after the state was taken.
RTK_API rtk_result rtk_character_apply_sync_state(rtk_world *world, rtk_entity entity,
                                                  const rtk_character_state *state);

#endif
