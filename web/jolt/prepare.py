"""Makes jolt.wasm from the module of npm's jolt-physics, so that another module can link to it.

usage: prepare.py PACKAGE_FOLDER OUTPUT SOURCE...

The exports become the table, the memory, and the functions that the sources declare with BOUND, under those names.
The imports get their real names back, and the memory starts small and may grow. A function that the sources name
with REPLACES becomes a call through the table.
"""

import hashlib
import re
import sys
from pathlib import Path
from typing import Iterator

# Version 1.0.0, the only one with the bits of Jolt 5.5.0. The numbers below, and those in this folder, are this file's.
MODULE_SHA256 = "03d0712d705c11dc308f61429f595551f4bc82eef4c427516ea3d5dd4b018e99"
IMPORT_NAMES = {
    "a": "call_script", "b": "now", "c": "call_script", "d": "fd_write", "e": "environ_sizes_get", "f": "fd_close",
    "g": "fd_read", "h": "resize_heap", "i": "abort", "j": "fd_seek", "k": "heap_size", "l": "tzset",
    "m": "environ_get", "n": "call_script",
}
# By index: the aligned operator new, free, malloc, and the static constructors.
UNBOUND_FUNCTIONS = {"allocate": 16, "release": 14, "reserve": 58, "initialize": 5075}
FIRST_PAGES = 128
TABLE_ENTRIES = 2416

TYPE_SECTION, IMPORT_SECTION, FUNCTION_SECTION, MEMORY_SECTION, EXPORT_SECTION, CODE_SECTION = 1, 2, 3, 5, 7, 10
FUNCTION, TABLE, MEMORY = 0, 1, 2
LOCAL_GET, I32_CONST, CALL_INDIRECT, END = 0x20, 0x41, 0x11, 0x0B


class Reader:
    def __init__(self, data: bytes) -> None:
        self.data, self.at = data, 0

    def number(self) -> int:
        value = shift = 0
        while True:
            byte = self.data[self.at]
            self.at += 1
            value |= (byte & 127) << shift
            shift += 7
            if byte < 128:
                return value

    def block(self) -> bytes:
        size = self.number()
        self.at += size
        return self.data[self.at - size:self.at]


def number(value: int) -> bytes:
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def block(data: bytes) -> bytes:
    return number(len(data)) + data


def vector(items: list[bytes]) -> bytes:
    return number(len(items)) + b"".join(items)


def rename_imports(section: bytes) -> bytes:
    reader, items = Reader(section), []
    for _ in range(reader.number()):
        reader.block()
        name = IMPORT_NAMES[reader.block().decode()]
        items.append(block(b"jolt_host") + block(name.encode()) + number(reader.number()) + number(reader.number()))
    return vector(items)


def read_exports(section: bytes) -> Iterator[tuple[str, int]]:
    reader = Reader(section)
    for _ in range(reader.number()):
        name = reader.block().decode()
        reader.number()
        yield name, reader.number()


def choose_exports(section: bytes, script: str, wanted: list[str]) -> bytes:
    indices = dict(read_exports(section))
    bindings = re.findall(r"\._emscripten_bind_(\w+)=b\.([\w$]+)", script.replace("\n", ""))
    functions = {name: indices[short] for name, short in bindings} | UNBOUND_FUNCTIONS
    exports = [("memory", MEMORY, 0), ("table", TABLE, 0)]
    for name in sorted({*wanted, *UNBOUND_FUNCTIONS}):
        if name not in functions:
            sys.exit(f"prepare.py: jolt-physics has no binding {name}; its dist/types.d.ts lists those that it has")
        exports.append((name, FUNCTION, functions[name]))
    return vector([block(name.encode()) + number(kind) + number(index) for name, kind, index in exports])


def forward_functions(sections: dict[int, bytes], slots: dict[int, int]) -> bytes:
    types, parameter_counts = Reader(sections[TYPE_SECTION]), []
    for _ in range(types.number()):
        types.number()
        parameter_counts.append(len(types.block()))
        types.block()
    functions, code, bodies = Reader(sections[FUNCTION_SECTION]), Reader(sections[CODE_SECTION]), []
    code.number()
    for index in range(len(IMPORT_NAMES), len(IMPORT_NAMES) + functions.number()):
        kind, body = functions.number(), code.block()
        if index in slots:
            arguments = b"".join(bytes([LOCAL_GET, i]) for i in range(parameter_counts[kind]))
            # The slot is a signed number, which for these has the same bytes.
            call = bytes([I32_CONST, *number(TABLE_ENTRIES + slots[index]), CALL_INDIRECT, *number(kind), 0])
            body = vector([]) + arguments + call + bytes([END])
        bodies.append(block(body))
    return vector(bodies)


def main(package: str, output: str, *sources: str) -> None:
    path = Path(package, "dist", "jolt-physics.wasm.wasm")
    module = path.read_bytes()
    if hashlib.sha256(module).hexdigest() != MODULE_SHA256:
        sys.exit(f"prepare.py: {path} is not that of jolt-physics 1.0.0; run npm install")
    text = "".join(Path(source).read_text() for source in sources)
    wanted = re.findall(r"^BOUND\([^,]+,\s+(\w+)", text, re.M)
    slots = {int(index): int(slot) for index, slot in re.findall(r"^REPLACES\((\d+), (\d+)\)", text, re.M)}

    sections, reader = {}, Reader(module[8:])
    while reader.at < len(reader.data):
        kind = reader.number()
        sections[kind] = reader.block()
    sections[IMPORT_SECTION] = rename_imports(sections[IMPORT_SECTION])
    sections[MEMORY_SECTION] = vector([number(0) + number(FIRST_PAGES)])
    sections[EXPORT_SECTION] = choose_exports(sections[EXPORT_SECTION], path.with_suffix(".js").read_text(), wanted)
    sections[CODE_SECTION] = forward_functions(sections, slots)
    Path(output).write_bytes(module[:8] + b"".join(number(kind) + block(data) for kind, data in sections.items()))


if __name__ == "__main__":
    main(*sys.argv[1:])
