/* The classes RetickCharacter3D, RetickVehicle3D and RetickWheel3D. */
#include "body.h"
#include "classes.h"
#include "roster.h"

static variant move(node *self, const variant *in) {
    const rtk_character_input input = {.direction = to_vec3(in[0]),
                                       .jump = to_bool(in[1]),
                                       .run = to_bool(in[2]),
                                       .crouch = to_bool(in[3]),
                                       .forward = to_vec3(in[4])};
    return of_bool(world_for(self, "move") &&
                   succeeded(self, rtk_character_move(world_of(self), self->entity, &input)));
}

static variant set_gravity(node *self, const variant *in) {
    return of_bool(world_for(self, "set_own_gravity") &&
                   succeeded(self, rtk_character_set_gravity(world_of(self), self->entity, to_vec3(in[0]))));
}

static rtk_character_state character_state(const node *self) {
    rtk_character_state state = {0};
    if (world_of(self)) rtk_character_get_sync_state(world_of(self), self->entity, &state);
    return state;
}

static variant is_on_floor(node *self, const variant *in) { return (void)in, of_bool(character_state(self).on_ground); }
static variant is_crouched(node *self, const variant *in) { return (void)in, of_bool(character_state(self).crouched); }

static const method CHARACTER_METHODS[] = {
    {"move", move, "bool",
     .arguments = {{"direction", "Vector3"},
                   {"jump", "bool", "false"},
                   {"run", "bool", "false"},
                   {"crouch", "bool", "false"},
                   {"facing", "Vector3", "Vector3(0, 0, 0)"}},
     .help = "Drives it for this tick, in the world's space. It faces along `direction` unless `facing` is given. "
             "`jump` must "
             "be false for a tick between two jumps."},
    {"is_on_floor", is_on_floor, "bool", .help = "On any peer."},
    {"is_crouched", is_crouched, "bool", .help = "On any peer. It stands up only when there is room."},
    {"set_own_gravity", set_gravity, "bool", .arguments = {{"gravity", "Vector3"}},
     .help = "Zero gives it the match's again."},
    {0},
};

static bool read_controller(node *self, void *def) {
    rtk_entity_def entity;
    if (!body_read_entity(self, &entity)) return false;
    if (entity.character) *(rtk_character_def *)def = *entity.character;
    if (entity.vehicle) *(rtk_vehicle_def *)def = *entity.vehicle;
    return entity.character || entity.vehicle;
}

static rtk_result write_controller(node *self, const void *def, const rtk_option *changed) {
    (void)changed;
    return self->kind == NODE_CHARACTER ? rtk_set_character(world_of(self), self->entity, def)
                                        : rtk_set_vehicle(world_of(self), self->entity, def);
}

static const option_group CHARACTER_OPTIONS[] = {
    ENTITY_OPTIONS("", " mass "),
    {"", .kind = RTK_DEF_CHARACTER, .offset = offsetof(node, character), .but = " radius half_height ",
     .read = read_controller, .write = write_controller},
    {0},
};

static void init_character(node *self) {
    rtk_character_def_init(&self->character, sizeof self->character);
    self->def.mass = 70;
}

const class_def CHARACTER_CLASS = {
    .name = "RetickCharacter3D",
    .parent = "RetickBody3D",
    BODY_DEFAULTS,
    .brief = "A networked character that walks, jumps, swims and pushes things.",
    .help = "Give it one upright [CapsuleShape3D], and call [method move] in `_tick`. It faces along its own -Z.",
    .kind = NODE_CHARACTER,
    .methods = {CHARACTER_METHODS},
    .options = CHARACTER_OPTIONS,
    .init = init_character,
};

static variant drive(node *self, const variant *in) {
    const rtk_vehicle_input input = {.throttle = (float)to_float(in[0]),
                                     .steer = (float)to_float(in[1]),
                                     .brake = (float)to_float(in[2]),
                                     .handbrake = to_bool(in[3])};
    return of_bool(world_for(self, "drive") &&
                   succeeded(self, rtk_vehicle_drive(world_of(self), self->entity, &input)));
}

static variant get_gear(node *self, const variant *in) {
    (void)in;
    rtk_vehicle_state state = {0};
    if (world_of(self)) rtk_vehicle_get_sync_state(world_of(self), self->entity, &state);
    return of_int(state.gear);
}

static const method VEHICLE_METHODS[] = {
    {"drive", drive, "bool",
     .arguments =
         {{"throttle", "float"}, {"steer", "float"}, {"brake", "float", "0.0"}, {"handbrake", "bool", "false"}},
     .help = "Drives it for this tick. `throttle` and `steer` run from -1 to 1, and -1 steers left."},
    {"get_gear", get_gear, "int", .help = "From 1; -1 is reverse."},
    {0},
};

static const option_group VEHICLE_OPTIONS[] = {
    ENTITY_OPTIONS("", " mass friction restitution center_of_mass "),
    {"", .kind = RTK_DEF_VEHICLE, .offset = offsetof(node, vehicle), .read = read_controller,
     .write = write_controller},
    {0},
};

static void init_vehicle(node *self) {
    rtk_vehicle_def_init(&self->vehicle, sizeof self->vehicle);
    self->def.mass = 1000;
}

const class_def VEHICLE_CLASS = {
    .name = "RetickVehicle3D",
    .parent = "RetickBody3D",
    BODY_DEFAULTS,
    .brief = "A networked vehicle.",
    .help = "Call [method drive] in `_tick`. It drives along its own -Z, on its [RetickWheel3D] children, or else on "
            "four wheels under the corners of its shape.",
    .kind = NODE_VEHICLE,
    .methods = {VEHICLE_METHODS},
    .options = VEHICLE_OPTIONS,
    .init = init_vehicle,
};

static const option_group WHEEL_OPTIONS[] = {
    {"", .kind = RTK_DEF_VEHICLE, .within = "wheels", .offset = offsetof(node, wheel.def), .but = " position "},
    {0},
};

static const method WHEEL_METHODS[] = {PROBLEMS_METHOD, {0}};

static void init_wheel(node *self) { self->wheel.def.drive = 1; }

const class_def WHEEL_CLASS = {
    .name = "RetickWheel3D",
    .parent = "Node3D",
    .native = "Node3D",
    .brief = "A wheel of a [RetickVehicle3D].",
    .help = "Put it where the wheel's centre is when the suspension is pressed flat. In a match it moves, steers and "
            "rolls about its X, and so does a mesh below it.",
    .kind = NODE_WHEEL,
    .methods = {WHEEL_METHODS},
    .options = WHEEL_OPTIONS,
    .init = init_wheel,
    .problems = gather_problems,
};
