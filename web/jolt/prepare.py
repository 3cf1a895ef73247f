"""Makes jolt.wasm from the module of npm's jolt-physics, so that another module can link to it. Its code is unchanged.

usage: prepare.py PACKAGE_FOLDER OUTPUT HEADER...

The exports become the table, the memory, and the functions that the headers declare with BOUND, under those names.
The imports get their real names back, and the memory starts small and may grow.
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

IMPORT_SECTION, MEMORY_SECTION, EXPORT_SECTION = 2, 5, 7
FUNCTION, TABLE, MEMORY = 0, 1, 2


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


def main(package: str, output: str, *headers: str) -> None:
    path = Path(package, "dist", "jolt-physics.wasm.wasm")
    module = path.read_bytes()
    if hashlib.sha256(module).hexdigest() != MODULE_SHA256:
        sys.exit(f"prepare.py: {path} is not that of jolt-physics 1.0.0; run npm install")
    wanted = [name for header in headers for name in re.findall(r"^BOUND\([^,]+, (\w+)", Path(header).read_text(), re.M)]
    result, reader = module[:8], Reader(module[8:])
    while reader.at < len(reader.data):
        kind, section = reader.number(), reader.block()
        if kind == IMPORT_SECTION:
            section = rename_imports(section)
        elif kind == MEMORY_SECTION:
            section = vector([number(0) + number(FIRST_PAGES)])
        elif kind == EXPORT_SECTION:
            section = choose_exports(section, path.with_suffix(".js").read_text(), wanted)
        result += number(kind) + block(section)
    Path(output).write_bytes(result)


if __name__ == "__main__":
    main(*sys.argv[1:])
