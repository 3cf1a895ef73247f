"""The layer check: which folder may include which, and which file may change an entity's life."""

import posixpath
import re

# A folder of src/ may include itself, these, and whatever these may include.
USES: dict[str, list[str]] = {
    "base": [],
    "ease": ["base"],
    "codec": ["base"],
    "link": ["base"],
    "options": ["base"],
    "world": ["options"],
    "keys": ["world"],
    "input": ["world", "codec"],
    "message": ["world", "codec"],
    "physics": ["world"],
    "replicate": ["world", "codec"],
    "session": ["link", "world"],
    "rpc": ["session", "message"],
    "tick": ["physics", "input"],
    "draw": ["physics", "ease"],
    "predict": ["tick", "draw"],
    "select": ["draw", "link"],
    "rewind": ["select", "replicate", "input", "session"],
    "ownership": ["select", "session"],
    "peer": ["rpc", "predict", "rewind", "ownership"],
    "sim": ["peer"],
}

# retick::ease is linked alone, so its layers see no other public header. workers.h declares no function.
EASE_HEADERS = {f"include/retick/{name}.h" for name in ("base", "math", "ease", "workers")}

# Adapters and the program may include these as well as the public headers. They are the target retick_helpers.
HELPERS = tuple(f"src/base/{name}.h" for name in ("bytes", "error", "hash", "memory", "nearest", "tasks", "text"))

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')

LIFE_FILE = "src/world/life.c"
LIFE_WRITE = re.compile(r"->(life|control|born|server_died|died|free_at)\s*([-+|&^]?=(?!=)|\+\+|--)")


def reach(layer: str) -> set[str]:
    return {layer}.union(*(reach(used) for used in USES[layer]))


def resolve(path: str, name: str, files: dict[str, str]) -> str | None:
    """The project's file that `path` gets by including `name`, or None for an outside header."""
    for folder in (posixpath.dirname(path), "include", path.split("/")[0], "src", "adapters", ""):
        candidate = posixpath.normpath(posixpath.join(folder, name))
        if candidate in files:
            return candidate
    return None


def core_fault(layer: str, name: str, target: str | None) -> str | None:
    if target is None:
        return "only src/link and the layers above it use libsodium" if (
            name.startswith("sodium") and "link" not in reach(layer)) else None
    if target.startswith("include/"):
        return "retick::ease must stand alone" if layer in reach("ease") and target not in EASE_HEADERS else None
    if any(target.startswith(f"src/{used}/") for used in reach(layer)):
        return None
    return f"src/{layer} may use only {', '.join(sorted(reach(layer)))}"


def fault(path: str, name: str, target: str | None) -> str | None:
    """Why `path` may not include `name`, or None if it may."""
    top, folder = (path.split("/") + [""])[:2]
    if top == "src":
        return core_fault(folder, name, target)
    if top not in ("include", "adapters", "app", "examples", "godot") or target is None:
        return None
    own = f"{top}/{folder}/" if top in ("adapters", "examples") else f"{top}/"
    shared = {"adapters": ("adapters/common/", *HELPERS), "app": HELPERS}.get(top, ())
    return None if target.startswith(("include/", own, *shared)) else f"{top}/ may use only public headers and its own"


def check(files: dict[str, str]) -> list[str]:
    """Takes the text of each C and C++ file by its path from the root, and returns a line for each fault."""
    faults = []
    for path, text in sorted(files.items()):
        if path.startswith("src/") and path.split("/")[1] not in USES:
            faults.append(f"{path}: is in no layer; move it, or add its folder to scripts/layers.py")
            continue
        for number, line in enumerate(text.splitlines(), 1):
            include = INCLUDE.match(line)
            if include and (why := fault(path, include[1], resolve(path, include[1], files))):
                faults.append(f"{path}:{number}: includes {include[1]}, but {why}")
            if path.startswith("src/") and path != LIFE_FILE and (write := LIFE_WRITE.search(line)):
                faults.append(f"{path}:{number}: writes an entity's `{write[1]}`; use a function of {LIFE_FILE}")
    return faults
