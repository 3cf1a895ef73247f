"""A server and a client in one Python process, on UDP and Jolt: the player rolls a ball into a crate.

usage: main.py [FOLDER], where FOLDER holds Retick's shared libraries, as build/release/lib does."""

import sys
from ctypes import POINTER, c_uint32, c_void_p, string_at

import retick
from retick import FieldValue, Shape, Vec3, checked, created, filled

FRAME_RATE, PUSH_SECONDS, MATCH_SECONDS = 60, 2, 4
PUSH_NEWTONS = 40

rtk = retick.Library(*sys.argv[1:2])


def read(world: int, entity: int, component: bytes | None, field: bytes) -> list[float]:
    """A field's numbers, or zeros if the entity lacks the component. No component means the input."""
    value = FieldValue()
    rtk.get_field(world, entity, component, field, value, 1, None)
    return list(value.numbers)


def step(world: int, dt: float, _user: int) -> None:
    """The game's rules. The server, the client's prediction and its replays all run this."""
    players = rtk.simulated_players(world)
    while rtk.next(players):
        x, y, *_ = read(world, players.entity, None, b"move")
        rtk.body_add_force(world, players.entity, Vec3(x * PUSH_NEWTONS, 0, y * PUSH_NEWTONS))
        seconds = read(world, players.entity, b"Effort", b"seconds")[0] + (dt if x or y else 0)
        rtk.set_field(world, players.entity, b"Effort", b"seconds", FieldValue((seconds,)), 1)


# It must outlive the peers, which hold only its address.
STEP = retick.StepFunction(step)


def make_schema() -> c_void_p:
    schema = created(rtk.schema_create, None)
    for component, name, kind in ((None, b"move", retick.FIELD_VEC2), (b"Effort", b"seconds", retick.FIELD_FLOAT)):
        checked(rtk.schema_declare, schema, component, filled(retick.FieldDef, rtk.field_def_init, name, kind, 0))
    return schema


def body(name: bytes, kind: int, shape: Shape, position: Vec3, mass: float = 1) -> retick.EntityDef:
    return filled(retick.EntityDef, rtk.entity_def_init, name=name, body=kind, shape=shape, position=position,
                  mass=mass, networked=kind == retick.BODY_DYNAMIC)


def make_scene(schema: c_void_p) -> c_void_p:
    slab, cube = Shape(retick.SHAPE_BOX, Vec3(400, 1, 400)), Shape(retick.SHAPE_BOX, Vec3(1, 1, 1))
    sphere = Shape(retick.SHAPE_SPHERE, radius=0.5)
    scene = created(rtk.scene_create, schema)
    checked(rtk.scene_add, scene, body(b"Floor", retick.BODY_STATIC, slab, Vec3(0, -0.5, 0)))
    checked(rtk.scene_add, scene, body(b"Crate", retick.BODY_DYNAMIC, cube, Vec3(2, 0.5, 0)))
    checked(rtk.scene_add_prefab, scene, b"Ball", body(b"Ball", retick.BODY_DYNAMIC, sphere, Vec3(0, 0.5, 0), 10))
    return scene


class Peer:
    def __init__(self, role: int, scene: c_void_p) -> None:
        self.name = "server" if role == retick.SERVER else "client"
        self.places: dict[int, float] = {}  # Where each entity is drawn along x. An engine keeps its nodes here.
        physics = created(rtk.jolt_create, None)
        udp = created(rtk.udp_create, filled(retick.UdpDef, rtk.udp_def_init, listens=role == retick.SERVER))
        self.handle = created(rtk.peer_create, filled(retick.PeerDef, rtk.peer_def_init, role=role, scene=scene,
                                                      player=b"Ball", physics=physics, transport=udp, step=STEP))
        self.world = rtk.peer_world(self.handle)
        self.port = rtk.udp_port(udp)
        # The peer holds these until it goes.
        rtk.physics_destroy(physics)
        rtk.transport_destroy(udp)

    def require(self, result: int) -> None:
        if result != 0:
            raise RuntimeError(rtk.last_error(self.world).contents.message.decode(errors="replace"))

    def send(self, name: bytes, data: bytes) -> None:
        rpc = filled(retick.RpcDef, rtk.rpc_def_init, name=name, data=data, data_size=len(data))
        self.require(rtk.send_rpc(self.handle, rpc))

    def frame(self, now: float) -> None:
        self.require(rtk.update(self.handle, now))
        event = retick.Event()
        while rtk.poll_event(self.handle, event):
            if event.type == retick.EVENT_CONNECTED:
                self.send(b"greeting", b"hello from Python")
            elif event.type == retick.EVENT_DISCONNECTED:
                raise RuntimeError(event.text.decode(errors="replace"))
            elif event.type == retick.EVENT_PLAYER_JOINED:
                print(f"{self.name}: player {event.client} joined")
            elif event.type == retick.EVENT_RPC:
                print(f"{self.name}: player {event.client} sent {string_at(event.data, event.data_size)!r}")

    def draw(self) -> None:
        events, count = POINTER(retick.ScreenEvent)(), c_uint32()
        self.require(rtk.poll_screen(self.handle, events, count))
        for event in events[:count.value]:
            if event.type == retick.SCREEN_ADDED:
                print(f"{self.name}: {rtk.name(self.world, event.entity).decode()} appears")
            elif event.type in (retick.SCREEN_SHOWN, retick.SCREEN_MOVED):
                self.places[event.entity] = event.transform.position.x
            elif event.type == retick.SCREEN_HIDDEN:
                del self.places[event.entity]


def main() -> None:
    schema = make_schema()
    scene = make_scene(schema)
    server, client = Peer(retick.SERVER, scene), Peer(retick.CLIENT, scene)
    rtk.schema_destroy(schema)
    rtk.scene_destroy(scene)
    client.require(rtk.connect(client.handle, b"127.0.0.1", server.port))

    # Time is an argument, so this runs as fast as it can. A real game passes time.monotonic().
    for frame in range(MATCH_SECONDS * FRAME_RATE):
        now = frame / FRAME_RATE
        client.require(rtk.set_input_field(client.handle, 0, b"move", FieldValue((now < PUSH_SECONDS, 0)), 1))
        client.frame(now)
        client.draw()
        server.frame(now)

    for name in (b"Ball", b"Crate"):
        simulated = rtk.get_motion(server.world, rtk.find(server.world, name)).position
        drawn = client.places[rtk.find(client.world, name)]
        print(f"{name.decode()}: x = {simulated.x:.2f} on the server, drawn at {drawn:.2f} on the client")
    seconds = read(client.world, rtk.find(client.world, b"Ball"), b"Effort", b"seconds")[0]
    print(f"The player pushed for {seconds:.1f} s")

    rtk.peer_destroy(client.handle)
    rtk.peer_destroy(server.handle)


if __name__ == "__main__":
    main()
