/* The rules of a joint's swing, motor, spring and breaking force, and their form in a record. */
#include "world/joint_drive.h"

#include "base/error.h"
#include "base/vector.h"
#include "options/option.h"

/* A target that was rounded on its way, such as 3.1416, is still within half a turn. */
static const float TARGET_SLACK = 1e-3f;

static const char *kind_name(const rtk_joint_def *def) {
    return rtk_option_text(rtk_option_find(JOINT_OPTIONS, "kind"), def);
}

static rtk_result refuse_key(const rtk_joint_def *def, const char *key, const char *kinds, const char *subject,
                             rtk_error *error) {
    return error_set(error, RTK_INVALID, "%s: joint.%s doesn't apply to a %s joint; leave it out, or use %s", subject,
                     key, kind_name(def), kinds);
}

static rtk_result check_target(const rtk_joint_def *def, const char *subject, rtk_error *error) {
    const bool limited = def->low <= def->high;
    if (!def->motor.has_target || (!limited && def->kind == RTK_JOINT_SLIDER)) return RTK_OK;
    const float low = limited ? def->low : -(float)PI, high = limited ? def->high : (float)PI;
    if (def->motor.target >= low - TARGET_SLACK && def->motor.target <= high + TARGET_SLACK) return RTK_OK;
    return error_set(error, RTK_INVALID, "%s: joint.motor.target is %g, which the joint can't reach; use %g to %g",
                     subject, (double)def->motor.target, (double)low, (double)high);
}

static rtk_result check_motor(rtk_joint_def *def, const char *subject, rtk_error *error) {
    rtk_joint_motor *motor = &def->motor;
    memset(motor->reserved, 0, sizeof motor->reserved);
    motor->has_target |= motor->target != 0;
    def->has_motor |= motor->max_force > 0;
    if (!def->has_motor && motor->speed == 0 && !motor->has_target) return RTK_OK;
    if (def->kind != RTK_JOINT_HINGE && def->kind != RTK_JOINT_SLIDER && def->kind != RTK_JOINT_CONE)
        return refuse_key(def, "motor", "a hinge, slider or cone", subject, error);
    if (!def->has_motor)
        return error_set(error, RTK_INVALID, "%s: joint.motor.max_force is 0; give the motor a force", subject);
    if (def->spring.frequency > 0 && motor->speed != 0)
        return error_set(error, RTK_INVALID,
                         "%s: joint.motor.speed doesn't apply with a spring, which sets the pace; leave out one",
                         subject);
    if (motor->has_target && motor->speed < 0)
        return error_set(error, RTK_INVALID,
                         "%s: joint.motor.speed is %g; with a target it is the top speed either way, so use 0 or more",
                         subject, (double)motor->speed);
    return check_target(def, subject, error);
}

static rtk_result check_limits(const rtk_joint_def *def, const char *subject, rtk_error *error) {
    if (def->low > def->high) return RTK_OK;
    if (def->kind == RTK_JOINT_SLIDER && (def->low > 0 || def->high < 0))
        return error_set(error, RTK_INVALID, "%s: a slider starts at 0, so joint.limits must enclose 0", subject);
    if (def->kind == RTK_JOINT_CONE && float_max(-def->low, def->high) > JOINT_MOST_SWING)
        return error_set(error, RTK_INVALID, "%s: joint.limits of a cone are radians of twist; use -3.14 to 3.14",
                         subject);
    return RTK_OK;
}

rtk_result joint_drive_check(rtk_joint_def *def, const char *subject, rtk_error *error) {
    if (def->kind == RTK_JOINT_NONE) return RTK_OK;
    if (check_limits(def, subject, error) != RTK_OK) return RTK_INVALID;
    if (def->kind != RTK_JOINT_CONE && def->swing != 0) return refuse_key(def, "swing", "a cone", subject, error);
    if (def->kind == RTK_JOINT_CONE && def->swing == 0)
        return error_set(error, RTK_INVALID, "%s: a cone needs joint.swing, the radians that its axis may tilt",
                         subject);
    if (def->spring.frequency == 0) def->spring.damping = 0;
    if (def->spring.frequency > 0 && (def->kind == RTK_JOINT_FIXED || def->kind == RTK_JOINT_BALL))
        return refuse_key(def, "spring", "a hinge, slider, cone or distance joint", subject, error);
    return check_motor(def, subject, error);
}

bool joint_drive_from_def(const rtk_joint_def *def, joint_drive_state *drive) {
    /* Adding 0 turns -0 into 0, so that a speed of `-throttle` at rest is no change. */
    *drive = (joint_drive_state){.swing = def->swing + 0.0f,
                                 .break_force = def->break_force + 0.0f,
                                 .has_motor = def->has_motor,
                                 .has_target = def->motor.has_target,
                                 .speed = def->motor.speed + 0.0f,
                                 .target = def->motor.target + 0.0f,
                                 .max_force = def->motor.max_force + 0.0f,
                                 .frequency = def->spring.frequency + 0.0f,
                                 .damping = def->spring.damping + 0.0f};
    return joint_is_driven(def) || def->swing > 0 || def->break_force > 0;
}

void joint_drive_to_def(const joint_drive_state *drive, rtk_joint_def *def) {
    def->swing = drive->swing;
    def->break_force = drive->break_force;
    def->has_motor = drive->has_motor;
    def->motor = (rtk_joint_motor){
        .speed = drive->speed, .target = drive->target, .max_force = drive->max_force, .has_target = drive->has_target};
    def->spring = (rtk_joint_spring){drive->frequency, drive->damping};
}

bool joint_drive_is_valid(const joint_drive_state *drive) {
    return drive->swing >= 0 && drive->swing <= JOINT_MOST_SWING && drive->break_force >= 0 &&
           fabsf(drive->speed) <= GRID_MAX_SPEED && fabsf(drive->target) <= GRID_MAX_POSITION &&
           drive->max_force >= 0 && drive->max_force <= JOINT_MOST_FORCE && drive->frequency >= 0 &&
           drive->frequency <= JOINT_MOST_HZ && drive->damping >= 0 && drive->damping <= JOINT_MOST_DAMPING;
}
