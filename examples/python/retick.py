"""The part of Retick's C interface that main.py uses, declared with ctypes.

A struct that starts with its size may stop after the last field that a program needs: the rest take their defaults."""

import os
from ctypes import (CDLL, CFUNCTYPE, POINTER, Structure, byref, c_bool, c_char, c_char_p, c_double, c_float, c_int,
                    c_size_t, c_uint16, c_uint32, c_uint64, c_void_p, sizeof)
from typing import Any, TypeVar

CLIENT, SERVER = 0, 1
BODY_STATIC, BODY_DYNAMIC = 1, 3
SHAPE_BOX, SHAPE_SPHERE = 1, 2
FIELD_FLOAT, FIELD_VEC2 = 2, 3
SCREEN_ADDED, SCREEN_SHOWN, SCREEN_MOVED, SCREEN_HIDDEN, SCREEN_REMOVED = range(5)
EVENT_CONNECTED, EVENT_DISCONNECTED, EVENT_PLAYER_JOINED, EVENT_PLAYER_LEFT, EVENT_RPC = range(5)

Entity = c_uint64
StepFunction = CFUNCTYPE(None, c_void_p, c_float, c_void_p)
Def = TypeVar("Def", bound=Structure)


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


class Error(Structure):
    _fields_ = [("code", c_int), ("message", c_char * 508)]


class Vec3(Structure):
    _fields_ = fields(c_float, "x y z")


class Quat(Structure):
    _fields_ = fields(c_float, "x y z w")


class Transform(Structure):
    _fields_ = [("position", Vec3), ("rotation", Quat), ("scale", Vec3)]


class Motion(Structure):
    _fields_ = [("position", Vec3), ("rotation", Quat), *fields(Vec3, "velocity angular_velocity")]


class Iter(Structure):
    _fields_ = [("entity", Entity), ("internal", c_uint64 * 7)]


class Event(Structure):
    _fields_ = [("type", c_int), ("client", c_uint32), ("tick", c_uint64), ("entity", Entity), ("text", c_char_p),
                ("data", c_void_p), ("data_size", c_uint32), ("rest", c_char * 84)]


class ScreenEvent(Structure):
    _fields_ = [("type", c_int), ("transform", Transform), ("reserved", c_uint32), ("entity", Entity),
                ("user_data", c_uint64)]


class FieldValue(Structure):
    _fields_ = [("numbers", c_double * 4), ("entity", Entity), ("text", c_char * 256)]


class Shape(Structure):
    _fields_ = [("kind", c_int), ("size", Vec3), *fields(c_float, "radius half_height"), ("mesh", c_void_p),
                ("height_field", c_void_p)]


class FieldDef(Structure):
    _fields_ = [("size", c_uint32), ("name", c_char_p), ("type", c_int), ("offset", c_uint32)]


class EntityDef(Structure):
    _fields_ = [("size", c_uint32), *fields(c_char_p, "name prefab"), ("parent", Entity), ("position", Vec3),
                ("rotation", Quat), *fields(Vec3, "scale velocity angular_velocity"), ("placeless", c_bool),
                *fields(c_int, "pose_mode body"), ("shape", Shape),
                *fields(c_float, "mass friction restitution linear_damping angular_damping gravity_scale"),
                *fields(c_uint32, "locks layer collides_with"), *fields(c_bool, "sensor continuous enabled"),
                *fields(c_void_p, "joint character vehicle"), ("networked", c_bool), ("view", c_int)]


class PeerDef(Structure):
    _fields_ = [("size", c_uint32), ("role", c_int), ("game_id", c_char_p), *fields(c_void_p, "schema scene"),
                ("player", c_char_p), *fields(c_void_p, "physics transport allocator logger user"),
                ("step", StepFunction)]


class UdpDef(Structure):
    _fields_ = [("size", c_uint32), ("allocator", c_void_p), ("address", c_char_p), ("port", c_uint16),
                ("listens", c_bool)]


class RpcDef(Structure):
    _fields_ = [("size", c_uint32), *fields(c_char_p, "name data"), ("data_size", c_uint32)]


Handle, Place, Why, Values = c_void_p, POINTER(c_void_p), POINTER(Error), POINTER(FieldValue)
# By library, and without `rtk_`: each function's result, then its parameters. c_int is an rtk_result.
FUNCTIONS: dict[str, dict[str, list[Any]]] = {
    "core": {
        "field_def_init": [None, POINTER(FieldDef), c_size_t, c_char_p, c_int, c_size_t],
        "schema_create": [c_int, c_void_p, Place, Why],
        "schema_declare": [c_int, Handle, c_char_p, POINTER(FieldDef), Why],
        "schema_destroy": [None, Handle],
        "entity_def_init": [None, POINTER(EntityDef), c_size_t],
        "scene_create": [c_int, Handle, Place, Why],
        "scene_add": [c_int, Handle, POINTER(EntityDef), Why],
        "scene_add_prefab": [c_int, Handle, c_char_p, POINTER(EntityDef), Why],
        "scene_destroy": [None, Handle],
        "peer_def_init": [None, POINTER(PeerDef), c_size_t],
        "peer_create": [c_int, POINTER(PeerDef), Place, Why],
        "peer_world": [Handle, Handle],
        "peer_destroy": [None, Handle],
        "physics_destroy": [None, Handle],
        "transport_destroy": [None, Handle],
        "last_error": [Why, Handle],
        "connect": [c_int, Handle, c_char_p, c_uint16],
        "set_input_field": [c_int, Handle, c_uint32, c_char_p, Values, c_uint32],
        "update": [c_int, Handle, c_double],
        "poll_event": [c_bool, Handle, POINTER(Event)],
        "rpc_def_init": [None, POINTER(RpcDef), c_size_t],
        "send_rpc": [c_int, Handle, POINTER(RpcDef)],
        "simulated_players": [Iter, Handle],
        "next": [c_bool, POINTER(Iter)],
        "find": [Entity, Handle, c_char_p],
        "name": [c_char_p, Handle, Entity],
        "get_field": [c_int, Handle, Entity, c_char_p, c_char_p, Values, c_uint32, c_void_p],
        "set_field": [c_int, Handle, Entity, c_char_p, c_char_p, Values, c_uint32],
        "body_add_force": [c_int, Handle, Entity, Vec3],
        "get_motion": [Motion, Handle, Entity],
        "poll_screen": [c_int, Handle, POINTER(POINTER(ScreenEvent)), POINTER(c_uint32)],
    },
    "jolt": {"jolt_create": [c_int, c_void_p, Place, Why]},
    "udp": {
        "udp_def_init": [None, POINTER(UdpDef), c_size_t],
        "udp_create": [c_int, POINTER(UdpDef), Place, Why],
        "udp_port": [c_uint16, Handle],
    },
}


class Library:
    """Has each function above as an attribute. With no folder, the system's loader finds the libraries."""

    def __init__(self, folder: str = "") -> None:
        self.functions = {}
        for library, functions in FUNCTIONS.items():
            loaded = CDLL(os.path.join(folder, f"libretick_{library}.so.0"))
            for name, (result, *parameters) in functions.items():
                function = self.functions[name] = loaded[f"rtk_{name}"]
                function.restype, function.argtypes = result, parameters

    def __getattr__(self, name: str) -> Any:
        if name not in self.functions:
            raise AttributeError(f"rtk_{name} isn't declared in FUNCTIONS")
        return self.functions[name]


def filled(kind: type[Def], init: Any, *arguments: Any, **values: Any) -> Def:
    """A def with the defaults from `init`, and then `values`."""
    made = kind()
    init(made, sizeof(made), *arguments)
    for name, value in values.items():
        setattr(made, name, value)
    return made


def checked(function: Any, *arguments: Any) -> None:
    """Calls a function whose last parameter is an error."""
    error = Error()
    if function(*arguments, error) != 0:
        raise RuntimeError(error.message.decode(errors="replace"))


def created(function: Any, *arguments: Any) -> c_void_p:
    """Calls one whose last two are a place for the new object, and an error."""
    handle = c_void_p()
    checked(function, *arguments, byref(handle))
    return handle
