"""Compares the public interface with the lists in tests/compat/lists.

usage: lists.py check | write BUILD_FOLDER. `write` updates the lists, unless a break has no upgrade step."""

import re
import subprocess
import sys
from pathlib import Path

import c_interface
import lua_interface
import program
import upgrades

ROOT = Path(__file__).resolve().parents[2]
LISTS = ROOT / "tests/compat/lists"


def gather(build: Path) -> dict[str, set[str]]:
    """The facts that hold now, by the name of their list."""
    retick = build / "retick"
    lua = lua_interface.Definitions((ROOT / "adapters/lua/retick.d.lua").read_text())
    settings, http = program.server_facts(ROOT, retick)
    web = subprocess.check_output(["node", Path(__file__).with_name("web_interface.mjs")], text=True)
    return {
        "c": c_interface.declared_facts(ROOT / "include"),
        "exports": c_interface.exported_facts(sorted(build.glob("lib/libretick_*.so"))),
        "lua": lua.script_facts(),
        "typescript": set(web.splitlines()),
        "flags": program.flag_facts(retick),
        "keys": settings | lua.scene_facts() | program.report_facts(retick),
        "http": http,
    }


def broken(listed: set[str], current: set[str]) -> dict[str, str]:
    """Each way in which a program written against `listed` would stop working, by the fact that it is about."""
    now = {fact.partition(": ")[0]: fact for fact in current}
    faults = {}
    for fact in sorted(listed - current):
        if not c_interface.is_outgrown(fact, current):
            changed = now.get(fact.partition(": ")[0])
            faults[fact] = f"changed: {fact}\n     to: {changed}" if changed else f"gone: {fact}"
    return faults | {fact: f"neither past the listed size nor in reserved room: {fact}"
                     for fact in sorted(current - listed) if c_interface.is_misplaced(fact, listed)}


def unmatched_exports(declared: set[str], exported: set[str]) -> list[str]:
    functions = {found[1] for fact in declared if (found := re.match(r"function (\w+):", fact))}
    symbols = {fact.split()[-1].partition("@")[0] for fact in exported}
    return [f"{name} is {'declared, but not exported' if name in functions else 'exported, but not declared'}"
            for name in sorted(functions ^ symbols)]


def reconcile(folder: Path, facts: dict[str, set[str]], steps: str, writes: bool) -> list[str]:
    """A line for each fault. With `writes`, and an upgrade step among `steps` for each break, it writes the lists."""
    paths = {name: folder / f"{name}.txt" for name in sorted({*facts, *(path.stem for path in folder.glob("*.txt"))})}
    lists = {name: set(path.read_text().splitlines()) if path.exists() else set() for name, path in paths.items()}
    now = {name: facts.get(name, set()) for name in paths}
    breaks = [(f"{name}.txt: {fault}", upgrades.objection(fact, steps))
              for name in paths for fact, fault in broken(lists[name], now[name]).items()]
    if faults := [f"{fault}; {objection}" for fault, objection in breaks if objection]:
        return [*faults, "Put it back. If users gain by the change, give its upgrade step in CHANGELOG.md."]
    if writes:
        folder.mkdir(exist_ok=True)
        for name, path in paths.items():
            path.write_text("".join(f"{fact}\n" for fact in sorted(now[name])))
        for fault, _ in breaks:
            print(f"{fault}; an upgrade step covers it")
        return []
    # A break shows until it is frozen, so that a step which only happens to name it lets nothing through unseen.
    faults = [fault for fault, _ in breaks]
    faults += [f"{name}.txt: new: {fact}" for name in paths for fact in sorted(now[name] - lists[name])]
    return faults and [*faults, "Run ./build.sh freeze to record these."]


def main(arguments: list[str]) -> int:
    if len(arguments) != 2 or arguments[0] not in ("check", "write"):
        print(__doc__, file=sys.stderr)
        return 2
    build = Path(arguments[1]).resolve()
    facts = gather(build)
    steps = upgrades.steps_of((ROOT / "CHANGELOG.md").read_text(), program.version_of(build / "retick"))
    faults = unmatched_exports(facts["c"], facts["exports"]) or reconcile(LISTS, facts, steps, arguments[0] == "write")
    print("\n".join(faults) or "The lists hold: " + ", ".join(f"{name} {len(found)}" for name, found in facts.items()))
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
