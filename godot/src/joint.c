/* The class RetickJoint3D. */
#include "classes.h"
#include "gather.h"
#include "registry.h"
#include "roster.h"
#include "shared.h"

#include <string.h>

static bool read_joint(node *self, void *def) {
    /* A broken joint keeps the node's own values, and takes no others. */
    if (rtk_get_joint(world_of(self), self->entity, def, sizeof(rtk_joint_def)) == RTK_OK) return true;
    *(rtk_joint_def *)def = self->joint;
    return true;
}

static bool holds_joint(const node *self) {
    rtk_joint_def def;
    return world_of(self) && rtk_get_joint(world_of(self), self->entity, &def, sizeof def) == RTK_OK;
}

static rtk_result write_joint(node *self, const void *def, const rtk_option *changed) {
    if (strcmp(changed->name, "axis") == 0) return RTK_UNSUPPORTED;
    return holds_joint(self) ? rtk_set_joint(world_of(self), self->entity, def) : RTK_NOT_SIMULATED;
}

static rtk_result write_motor(node *self, const void *def, const rtk_option *changed) {
    (void)changed;
    const rtk_joint_motor *motor = &((const rtk_joint_def *)def)->motor;
    return holds_joint(self) ? rtk_set_joint_motor(world_of(self), self->entity, motor) : RTK_NOT_SIMULATED;
}

static rtk_result write_spring(node *self, const void *def, const rtk_option *changed) {
    (void)changed;
    const rtk_joint_spring *spring = &((const rtk_joint_def *)def)->spring;
    return holds_joint(self) ? rtk_set_joint_spring(world_of(self), self->entity, spring) : RTK_NOT_SIMULATED;
}

static variant get_joint_position(node *self, const variant *in) {
    return (void)in, of_float(world_of(self) ? (double)rtk_joint_position(world_of(self), self->entity) : 0);
}

static variant is_broken(node *self, const variant *in) {
    return (void)in, of_bool(world_of(self) && !holds_joint(self));
}

static variant break_apart(node *self, const variant *in) {
    (void)in;
    return of_bool(world_for(self, "break_apart") &&
                   succeeded(self, rtk_set_joint(world_of(self), self->entity, NULL)));
}

static const method METHODS[] = {
    {"get_joint_position", get_joint_position, "float",
     .help = "A hinge's angle, a cone's twist, a slider's travel, or a distance joint's length."},
    {"is_broken", is_broken, "bool", .help = "Whether it no longer holds."},
    {"break_apart", break_apart, "bool", .help = "Removes the joint."},
    {0},
};

static const method SIGNALS[] = {
    {"broke", .arguments = {{"force", "float"}},
     .help = "It passed [member break_force]. This is part of a tick, and so comes again in replays."},
    {0},
};

static void set_end(node *self, const property *row, variant value) {
    if (world_of(self))
        complain(self, format("%s can't change during a match; set it in the scene", row->name));
    else
        stored_set(self, row, value);
}

#define END(name, place)                                                                                               \
    name, "NodePath", stored_get, set_end, .slot = (place), .initial = "NodePath(\"\")", .hint = HINT_NODE_PATH

static const property PROPERTIES[] = {
    {END("node_a", NODE_A), .hint_text = "RetickBody3D", .help = "One end: `a`."},
    {END("node_b", NODE_B), .hint_text = "StaticBody3D", .help = "The other end: `b`. Without it, the world."},
    {0},
};

#define JOINT .kind = RTK_DEF_JOINT, .offset = offsetof(node, joint), .read = read_joint

static const option_group OPTIONS[] = {
    {"", JOINT, .but = " anchor_a anchor_b ", .write = write_joint},
    /* Setting a target also sets has_target, so a scene must store that after it. */
    {"Motor", "motor_", JOINT, .within = "motor", .only = " speed target has_target max_force ", .write = write_motor},
    {"Spring", "spring_", JOINT, .within = "spring", .write = write_spring},
    {0},
};

static void init(node *self) { rtk_joint_def_init(&self->joint, sizeof self->joint); }

const class_def JOINT_CLASS = {
    .name = "RetickJoint3D",
    .parent = "Node3D",
    .native = "Node3D",
    .brief = "A networked joint between two bodies, or between one and the world.",
    .help = "The joined point is its own origin, and [member axis] is in its own space. A distance joint runs from "
            "there to the origin of [member node_a].",
    .kind = NODE_JOINT,
    .methods = {METHODS, SHARED_METHODS},
    .signals = SIGNALS,
    .overridable = TICK_METHODS,
    .properties = PROPERTIES,
    .options = OPTIONS,
    .init = init,
    .notify = member_notify,
    .release = member_release,
    .problems = gather_problems,
};
