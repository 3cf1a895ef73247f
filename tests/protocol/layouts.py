"""docs/wire/entities.md, and the welcome of docs/wire/session.md."""

import functools
import struct
from types import SimpleNamespace

from test_independent_client import take_varint, varint

INPUT, FIRST_GAME_SLOT, STRING, ONCE = 1, 16, 6, 1
BUILT_IN_WORDS = [6, None, 3, 8, 20, 7, 13, 12, 14, 11, 64, 22, 77, 9, 2]
USUAL_NUMBERS = [0, 0, 0, 0, 0, 1, 0.5, 0, 0.05, 0.05, 1, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0]


def text(value):
    return varint(len(value)) + value


def slots_of(builtin_mask, game_mask):
    mask = builtin_mask | game_mask << FIRST_GAME_SLOT
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


class Reader:
    def __init__(self, data):
        self.rest = data

    def take(self, size):
        assert size <= len(self.rest)
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def fixed(self, layout):
        values = struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))
        return values if len(values) > 1 else values[0]

    def var(self):
        value, self.rest = take_varint(self.rest)
        return value

    def svar(self):
        value = self.var()
        return ~(value >> 1) if value & 1 else value >> 1

    def text(self):
        return self.take(self.var())

    def since(self, start):
        return start[: len(start) - len(self.rest)]


def mix(state, value):
    x = (state * 0x2545F4914F6CDD1D + value + 0x9E3779B97F4A7C15) % 2**64
    x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
    return x ^ x >> 31


def hash_of(state, data):
    words = [int.from_bytes(data[at : at + 8], "little") for at in range(0, len(data), 8)]
    return functools.reduce(mix, [*words, len(data)], state)


def read_fields(data, first_word=0):
    fields = {}
    for _ in range(data.var()):
        name, (kind, send), count, capacity = data.text(), data.fixed("BB"), data.var() // 2, data.var()
        length = (capacity + 3) // 4 if kind == STRING else kind - 1 if 2 <= kind <= 5 else 1
        length = 1 + count * length if count else length
        words = slice(first_word, first_word + length)
        fields[name.decode()] = SimpleNamespace(send=send, count=count, precision=data.fixed("ffdd")[0], words=words)
        first_word += length
    return SimpleNamespace(fields=fields, word_count=first_word)


def read_welcome(data, adopts):
    terms = SimpleNamespace(id=data.var(), tick=data.var(), flags=data.fixed("BQ")[0], send_rate=data.var())
    terms.position_step, terms.rotation_error = data.fixed("4f")[:2]
    terms.forecast = data.fixed("BB12f")
    if adopts:
        start = data.rest
        terms.tick_rate, terms.gravity = data.var(), data.fixed("5f")[:3]
        terms.components, terms.slots = {INPUT: read_fields(data, 1)}, {}
        for slot in range(FIRST_GAME_SLOT, FIRST_GAME_SLOT + data.var()):
            terms.slots[data.text().decode()] = slot
            terms.components[slot] = read_fields(data)
        terms.slot_words = dict(enumerate(BUILT_IN_WORDS)) | {k: v.word_count for k, v in terms.components.items()}
        terms.slot_items = {
            slot: {f.words.start + 1: f.words.stop for f in kind.fields.values() if f.count}
            for slot, kind in terms.components.items()
        }
        terms.simulation_and_schema = data.since(start)
    assert not data.rest
    return terms


def read_height_field(data):
    """Its hash."""
    columns, rows, levels = data.var(), data.var(), data.var()
    if levels == 0:
        return hash_of(columns, data.take(4 * columns * rows))
    grid = [[0] * (columns + 1) for _ in range(rows + 1)]
    for z in range(rows):
        for x in range(columns):
            grid[z + 1][x + 1] = data.svar() + grid[z + 1][x] + grid[z][x + 1] - grid[z][x]
    return hash_of(columns, b"".join(struct.pack("<f", level / levels) for row in grid[1:] for level in row[1:]))


def read_mesh(data):
    """Its hash."""
    vertex_count = data.var()
    if vertex_count == 0:
        return read_height_field(data)
    index_count = data.var()
    vertices = data.take(12 * vertex_count)
    return hash_of(hash_of(0, vertices), b"".join(struct.pack("<I", data.var()) for _ in range(index_count)))


def read_blueprint(data, meshes):
    head = data.var()
    name = data.take(head % 64).decode()
    prefab = data.text().decode() if head & 128 else name if head & 64 else None
    made = SimpleNamespace(name=name, prefab=prefab, model=data.text(), bits=data.var(), options={})
    unusual = data.var()
    made.numbers = [data.fixed("f") if unusual >> i & 1 else usual for i, usual in enumerate(USUAL_NUMBERS)]
    assert made.bits & 7 not in (4, 5, 7) or data.fixed("Q") in meshes
    made.controller = data.var() if made.bits >> 14 & 1 else 0
    while made.controller and (index := data.var()):
        made.options[index] = data.fixed("f")
    return made


def read_spawn(data, terms, scene, meshes):
    head = data.var()
    if head & 1:
        spawn = SimpleNamespace(generation=scene.generation, blueprint=scene.networked[head >> 3])
    else:
        spawn = SimpleNamespace(generation=data.var(), born=data.var(), key=head & 2 and (data.var(), data.var()))
        spawn.stream = head & 2 and data.fixed("I")
        spawn.blueprint = read_blueprint(data, meshes)
    spawn.once = {
        name: [data.svar() for _ in range(field.words.start, field.words.stop)]
        for slot in slots_of(0, head & 4 and data.var())
        for name, field in terms.components[slot].fields.items()
        if field.send == ONCE
    }
    return head >> 3, spawn


def read_entry(data, terms, scene, prefab):
    """Its hash."""
    start = data.rest
    blueprint = read_blueprint(data, scene.meshes)
    if data.fixed("B13f")[0] & 1 and not prefab:
        scene.networked.append(blueprint)
    for _ in range(sum(terms.slot_words[slot] for slot in slots_of(data.var(), data.var()))):
        data.svar()
    if data.fixed("B"):
        data.fixed("BQQ6fB5fB4fBfB2f")
    return hash_of(0, text(prefab) + data.since(start))


def read_scene(data, terms):
    scene = SimpleNamespace(networked=[], meshes={read_mesh(data) for _ in range(data.var())})
    entities = [read_entry(data, terms, scene, b"") for _ in range(data.var())]
    prefabs = [read_entry(data, terms, scene, data.text()) for _ in range(data.var())]
    assert not data.rest
    run = len(entities) // 512 + 1
    runs = [functools.reduce(mix, entities[at : at + run], 0) for at in range(0, len(entities), run)]
    scene.digest = struct.pack("<QQ", functools.reduce(mix, entities, 0), sum(prefabs) % 2**64)
    for count, hashes in (len(entities), runs), (len(prefabs[:512]), prefabs[:512]):
        scene.digest += varint(count) + b"".join(struct.pack("<H", each & 0xFFFF) for each in hashes)
    return scene
