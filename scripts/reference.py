"""Writes docs/reference/c-reference.md from the public headers. `./build.sh lint` checks that the page is current."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/reference/c-reference.md"
HEADERS = ROOT / "include/retick"

# The page's order, by the library that holds the calls.
LIBRARIES = {
    "core": ["base.h", "schema.h", "entity.h", "peer.h", "world.h", "body.h", "draw.h", "event.h", "character.h",
             "screen.h", "fields.h", "pace.h",
             "vehicle.h", "joint.h", "change.h", "parts.h", "water.h", "forecast.h", "options.h", "keys.h",
             "stats.h", "sim.h", "picture.h", "network.h",
             "transport.h", "physics.h", "workers.h"],
    "ease": ["ease.h", "math.h"],
    "jolt": ["jolt.h", "jolt.hpp"],
    "udp": ["udp.h"],
    "websocket": ["websocket.h"],
    "webtransport": ["webtransport.h"],
    "threads": ["threads.h"],
    "token": ["token.h"],
    "lua": ["lua.h"],
}
UMBRELLA = "retick.h"

OPENING = """\
<!-- Made from include/retick by `python3 scripts/reference.py`. Edit the headers, and run that. -->
# C reference

Every call, by header. Each header also explains the members of its structs, with their units and defaults.
`<retick/retick.h>` includes all of `retick::core`. To learn the library, read [A first game in C](../guide/first-game-c.md).

## Conventions

| Subject | Rule |
|---|---|
| Options | go in a `*_def` struct. Call its `*_def_init(&def, sizeof def)`, and then change what you need. The size lets the struct [grow](compatibility.md) |
| Tables that you fill | such as hooks, a transport or a backend: zero it, set `size`, and name its members |
| Null | a pointer may be null only where a comment says so, as may any `error`, `allocator` and `logger`, and the argument of a `*_destroy`. Other pointers are not checked |
| `reserved` members | must be zero |
| Errors | a call that can fail returns an `rtk_result`. The reason is in its `rtk_error` argument; when it has none, in `rtk_last_error(world)` |
| Handles | an `rtk_entity` belongs to one peer, and zero is null. Components and RPCs translate handles between peers |
| Lifetimes | each `*_create` has a `*_destroy`. Destroy a peer before its transport, physics, scene and schema |
| Memory and logs | go through the def's `allocator` and `logger`. Null means libc's, and silence |
| Threads | use a peer, with its world, from one thread at a time. The core starts none, but can [borrow yours](workers.md) |
| Units | metres, seconds, kilograms and radians, unless the name says otherwise. +Y is up |
"""  # noqa: E501 (a row of a table can't be wrapped)


@dataclass
class Call:
    declaration: str
    comment: str


def one_line(text: str) -> str:
    return " ".join(text.split())


def cell(text: str) -> str:
    return text.replace("|", "\\|")


def summary(header: str) -> str:
    """The paragraphs of the opening comment, without its sample code."""
    opening = header[len("/*"):header.index("*/")]
    lines = [re.sub(r"^ \*", "", line) for line in opening.splitlines()]
    prose = "\n".join(line for line in lines if not line.startswith("    "))
    return "\n\n".join(one_line(paragraph) for paragraph in prose.split("\n\n") if paragraph.strip())


def calls(name: str, header: str) -> list[Call]:
    found = []
    for comment, declaration in re.findall(r"(?m)^((?:///.*\n)*)RTK_API ([^;]+);", header):
        if not comment:
            sys.exit(f"include/retick/{name}: no /// comment stands before {one_line(declaration)}")
        found.append(Call(one_line(declaration), one_line(re.sub(r"(?m)^///", "", comment))))
    return found


def types(header: str) -> list[str]:
    named = re.findall(r"(?m)^typedef (?:(?:struct|enum) (\w+)|.*?\(\*(\w+)\)|\w+ (\w+);)", header)
    return list(dict.fromkeys("".join(groups) for groups in named))


def section(name: str, library: str) -> str:
    header = (HEADERS / name).read_text()
    parts = [f"## {name}", f"`<retick/{name}>`, in `retick::{library}`.", summary(header)]
    if types(header):
        parts.append("Types: " + ", ".join(f"`{each}`" for each in types(header)) + ".")
    rows = [f"| `{call.declaration}` | {cell(call.comment)} |" for call in calls(name, header)]
    parts.append("\n".join(["| Call | |", "|---|---|", *rows]))
    return "\n\n".join(parts)


def page() -> str:
    listed = [(name, library) for library, names in LIBRARIES.items() for name in names]
    for name in sorted({path.name for path in HEADERS.iterdir()} - {UMBRELLA, *dict(listed)}):
        sys.exit(f"include/retick/{name}: add it to LIBRARIES in scripts/reference.py")
    index = [f"| `retick::{library}` | " + ", ".join(f"[{name}](#{name.replace('.', '')})" for name in names) + " |"
             for library, names in LIBRARIES.items()]
    parts = [OPENING, "## Headers\n", "| Library | Headers |", "|---|---|", *index]
    return "\n".join(parts + [f"\n{section(name, library)}" for name, library in listed]) + "\n"


def main(arguments: list[str]) -> None:
    if not arguments:
        PAGE.write_text(page())
    elif arguments != ["--check"]:
        sys.exit("usage: python3 scripts/reference.py [--check]")
    elif PAGE.read_text() != page():
        sys.exit("docs/reference/c-reference.md is behind the headers; run python3 scripts/reference.py")


if __name__ == "__main__":
    main(sys.argv[1:])
