"""Writes what follows from the tables of options: the reference's tables, the wire's lists, and the keys in
retick.d.lua. The test docs/options checks that they are current.

It compiles the tables alone, and reads their rows as a binding would. In a page it fills what stands between
`<!-- options: WHAT -->` and `<!-- end -->`; `fill` says what WHAT may be."""

import ctypes
import itertools
import math
import os
import re
import subprocess
import sys
import textwrap
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SOURCES = [*ROOT.glob("src/options/*tables.c"), ROOT / "src/options/defs.c", ROOT / "src/options/option.c",
           ROOT / "src/base/memory.c", ROOT / "app/project/program_table.c"]
HEADER = (ROOT / "include/retick/options.h").read_text()
TYPES = re.findall(r"(?m)^    RTK_OPTION_(\w+),? +///", HEADER)
FLAGS = {name: int(bit) for name, bit in re.findall(r"RTK_OPTION_(\w+) = (\d+)", HEADER)}
AXES = {"INTERVAL": 2, "VEC2": 2, "VEC3": 3, "SCALE": 3, "QUAT": 4}
FLOATS = ("FLOAT", *AXES)

LUA_CLASSES = {"entity": "EntityKeys", "joint": "Joint", "forecast": "Forecast", "character": "CharacterOptions",
               "vehicle": "VehicleOptions", "wheels": "WheelOptions", "motor": "JointMotor", "spring": "JointSpring",
               "water": "WaterOptions"}
LUA_ALIASES = {"body": "BodyType", "view": "View"}
LUA_TYPES = {"BOOL": "boolean", "INT": "integer", "UINT": "integer", "UINT64": "integer", "LAYERS": "integer[]",
             "COLOR": "Color", "DOUBLE": "number", "FLOAT": "number", "INTERVAL": "number[]", "VEC3": "Vector",
             "SCALE": "Vector|number", "QUAT": "Rotation", "TEXT": "string", "ENTITY": "Entity|string",
             "SHAPE": "Shape", "components": "table<string, table>", "angles_deg": "Vector", "interpolate": "boolean"}
FORMS = {"INTERVAL": "`[low, high]`", "LAYERS": "a list of layers", "COLOR": '`"#rrggbb"` or `"#rrggbbaa"`',
         "ENTITY": "an entity", "DEF": "a table", "TABLE": "a table"}


class Option(ctypes.Structure):
    """rtk_option."""


Option._fields_ = [
    ("name", ctypes.c_char_p),
    *((name, ctypes.c_uint32) for name in "type offset flags size min_length max_length given_offset".split()),
    ("reserved", ctypes.c_uint32 * 3), ("low", ctypes.c_double), ("high", ctypes.c_double),
    ("initial", ctypes.c_double * 8), ("initial_text", ctypes.c_char_p), ("choices", ctypes.POINTER(ctypes.c_char_p)),
    ("rows", ctypes.POINTER(Option)), *((name, ctypes.c_char_p) for name in ("section", "unit", "help"))]


@dataclass
class Row:
    name: str
    kind: str
    flags: set[str]
    lengths: tuple[int, int]
    low: float
    high: float
    initial: list[float]
    initial_text: str
    choices: list[str]
    section: str
    unit: str
    help: str


Tables = dict[str, list[Row]]


def until_null(items: Any, has_more: Any = bool) -> Iterator[Any]:
    return itertools.takewhile(has_more, (items[i] for i in itertools.count())) if items else iter(())


def read_table(tables: Tables, name: str, rows: Any) -> None:
    tables[name] = []
    for row in until_null(rows, lambda each: each.name):
        words = [(text or b"").decode() for text in (row.name, row.initial_text, row.section, row.unit, row.help)]
        tables[name].append(Row(
            words[0], TYPES[row.type], {flag for flag, bit in FLAGS.items() if row.flags & bit},
            (row.min_length, row.max_length), row.low, row.high, list(row.initial), words[1],
            [choice.decode() for choice in until_null(row.choices)], words[2], words[3], words[4]))
        if row.rows:
            read_table(tables, words[0], row.rows)


def load_tables() -> Tables:
    """Each table by its def's name, and "settings" for every key of project.toml."""
    tables: Tables = {}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([os.environ.get("CC", "cc"), "-shared", "-fPIC", "-o", f"{folder}/tables.so",
                        *(f"-I{ROOT / each}" for each in ("include", "src", "app")), *SOURCES], check=True)
        library = ctypes.CDLL(f"{folder}/tables.so")
    library.rtk_def_table.restype = ctypes.POINTER(Option)
    for table in itertools.takewhile(bool, map(library.rtk_def_table, itertools.count())):
        read_table(tables, table[0].name.decode(), table[0].rows)
    read_table(tables, "program", ctypes.pointer(Option.in_dll(library, "PROGRAM_OPTIONS")))
    for section in ("forecast", "easing"):
        for row in tables[section]:
            row.section = section
    tables["settings"] = tables["program"] + tables["peer"] + tables["forecast"] + tables["easing"]
    return tables


def number(value: float, row: Row) -> str:
    if row.unit == "bytes":
        for power, unit in ((30, "GiB"), (20, "MiB"), (10, "KiB")):
            if value and value % 2**power == 0:
                return f"{int(value) >> power:,} {unit}"
    if row.name.endswith("port"):
        return f"{value:g}"
    if value.is_integer() and (abs(value) < 1e9 or row.kind not in FLOATS):
        return f"{int(value):,}"
    if 0 < value < 0.01 and math.log2(value).is_integer():
        return f"1/{round(1 / value):,}"
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.7g}")


def quoted(choices: list[str]) -> str:
    return ", ".join(f'`"{choice}"`' for choice in choices)


def default(row: Row) -> str:
    first = row.initial[0]
    if "REQUIRED" in row.flags:
        return "required"
    if row.initial_text or row.kind == "CHOICE":
        return quoted([row.initial_text or row.choices[int(first - row.low)]])
    if row.kind == "BOOL":
        return "`true`" if first else "`false`"
    if row.kind == "LAYERS":
        return "all" if first else ""
    if row.kind in ("VEC2", "VEC3", "SCALE", "QUAT") or (row.lengths[1] and first):
        numbers = row.initial[:AXES[row.kind]] if row.kind in AXES else itertools.takewhile(bool, row.initial)
        return "`[" + ", ".join(f"{each:g}" for each in numbers) + "]`"
    is_number = row.kind in ("INT", "UINT", "UINT64", "DOUBLE", "FLOAT")
    return number(first, row) if is_number and math.isfinite(first) and first >= row.low else ""


def span(row: Row) -> str:
    """A file's whole numbers end at 2^53."""
    if row.low == row.high == 0 or (row.kind == "TEXT" and math.isinf(row.high)):
        return ""
    if row.kind == "TEXT":
        return f"up to {number(row.high, row)} bytes"
    if math.isinf(row.high):
        return f"{number(row.low, row)} or more"
    return f"{number(row.low, row)} to {number(min(row.high, 2.0**53), row)}"


def values(row: Row) -> str:
    if row.choices:
        return ("a list of " if row.kind == "FLAGS" else "") + quoted(row.choices)
    least, most = row.lengths
    if most:
        count = f"a list of {most}" if least == most else f"a list of {least} to {most}"
        return f"{count}, each {span(row)}" if span(row) else count
    return FORMS.get(row.kind, span(row))


def with_unit(text: str, row: Row) -> str:
    return f"{text} {row.unit}" if text and row.unit and not text.endswith("iB") else text


def page_table(rows: list[Row]) -> str:
    lines = [f"| `{row.name}` | {default(row)} | {with_unit(values(row), row)} | {row.help} |".replace("|  ", "| ")
             for row in rows if "NO_KEY" not in row.flags]
    return "\n".join(["", "| Key | Default | Values | Meaning |", "|---|---|---|---|", *lines, ""])


def numbered(row: Row) -> str:
    return " (" + ", ".join(f"{i} {name}" for i, name in enumerate(row.choices, int(row.low))) + ")"


def wire_item(row: Row) -> str:
    form = ("`f32`" if row.kind == "FLOAT" else f"{AXES[row.kind]} `f32`" if row.kind in AXES
            else "`u64`" if row.kind in ("UINT64", "ENTITY") else "`var`")
    return f"{form} {row.name}" + (numbered(row) if row.choices else "")


def spawn_bits(rows: list[Row]) -> str:
    """As blueprint.c packs them: after the shape's three bits, and around the controller's."""
    items, bit = [], 3
    for row in rows:
        count = (len(row.choices) if row.kind == "FLAGS" else 1 if row.kind == "BOOL"
                 else int(len(row.choices) - 1 + row.low if row.choices else row.high or 2**32 - 1).bit_length())
        names = numbered(row) if row.kind == "CHOICE" else f" ({', '.join(row.choices)})" if row.choices else ""
        items.append(f"{bit}{f'-{bit + count - 1}' if count > 1 else ''} {row.name}{names}")
        bit += count + (bit + count == 14)
    return "; ".join(items)


def fill(tables: Tables, what: str) -> str:
    """`TABLE` is a table for a page. With more words it has only those sections or keys.
    `wire TABLE`, perhaps with a flag, lists what options_write sends.
    `spawn bits` and `spawn floats` list a blueprint's."""
    first, *rest = what.split()
    if first == "spawn":
        rows = [row for row in tables["entity"] if "AT_SPAWN" in row.flags]
        if rest == ["bits"]:
            return spawn_bits([row for row in rows if row.kind not in FLOATS])
        return ", ".join(f"{row.name} ({default(row).strip('`[]')})" for row in rows if row.kind in FLOATS)
    if first == "wire":
        return ", ".join(f"{row.name} ({fill(tables, f'wire {row.name}')})" if row.kind == "TABLE" else wire_item(row)
                         for row in tables[rest[0]] if set(rest[1:]) <= row.flags)
    return page_table([row for row in tables[first] if not rest or row.section in rest or row.name in rest])


def page(tables: Tables, text: str) -> str:
    """Besides the marked parts, a row that starts like "| `limits.max_events` |" gets its default and its range."""
    def limit(found: re.Match[str]) -> str:
        row = next(row for row in tables["settings"] if (row.section, row.name) == found.groups())
        return f"| `{row.section}.{row.name}` | {default(row)} | {span(row)} |"

    if "| Key | Default | Range |" in text:
        text = re.sub(r"(?m)^\| `([a-z]+)\.(\w+)` \|[^|]*\|[^|]*\|", limit, text)
    return re.sub(r"(?s)(<!-- options: (\w[\w ]*) -->).*?(<!-- end -->)",
                  lambda found: found[1] + fill(tables, found[2]) + found[3], text)


def lua_choices(row: Row) -> str:
    return "|".join(f'"{choice}"' for choice in row.choices)


def lua_field(row: Row) -> str:
    if row.kind == "FLAGS":
        kind = f"({lua_choices(row)})[]"
    elif row.choices:
        kind = LUA_ALIASES.get(row.name, lua_choices(row))
    else:
        kind = LUA_CLASSES[row.name] if row.kind in ("DEF", "TABLE") else LUA_TYPES.get(row.kind) or LUA_TYPES[row.name]
    is_required = "REQUIRED" in row.flags
    notes = [row.help, f"Default {default(row)}." if default(row) and not is_required else "",
             f"Range: {with_unit(span(row), row)}." if span(row) and not row.choices else ""]
    head = f"---@field {row.name}{'' if is_required else '?'} {kind}{'[]' if row.lengths[1] else ''}"
    note = " ".join(filter(None, notes))
    if len(f"{head} {note}") <= 120:
        return f"{head} {note}\n"
    return "".join(f"---{line}\n" for line in textwrap.wrap(note, 117)) + head + "\n"


def definitions(tables: Tables, text: str) -> str:
    aliases = {LUA_ALIASES[row.name]: row for row in tables["entity"] if row.name in LUA_ALIASES}
    for alias, row in (aliases | {"EaseMode": tables["easing"][0]}).items():
        text = re.sub(rf"(?m)^(---@alias {alias}) .*", rf"\1 {lua_choices(row)}", text)
    for table, name in LUA_CLASSES.items():
        found = re.search(rf"(?m)^---@class {name}\n((?:(?:---[^@\n].*\n)*---@field .*\n)*)", text)
        if not found:
            sys.exit(f"adapters/lua/retick.d.lua: add the line ---@class {name}")
        fields = "".join(lua_field(row) for row in tables[table] if "NO_KEY" not in row.flags)
        text = text[:found.start(1)] + fields + text[found.end(1):]
    return text


def main(arguments: list[str]) -> None:
    if arguments not in ([], ["--check"]):
        sys.exit("usage: python3 scripts/options.py [--check]")
    tables = load_tables()
    lua = ROOT / "adapters/lua/retick.d.lua"
    wanted = {path: page(tables, path.read_text()) for path in ROOT.glob("docs/**/*.md")}
    wanted[lua] = definitions(tables, lua.read_text())
    behind = [path for path, text in wanted.items() if path.read_text() != text]
    if arguments and behind:
        names = ", ".join(str(path.relative_to(ROOT)) for path in behind)
        sys.exit(f"{names}: behind the tables of options; run python3 scripts/options.py")
    for path in behind:
        path.write_text(wanted[path])


if __name__ == "__main__":
    main(sys.argv[1:])
