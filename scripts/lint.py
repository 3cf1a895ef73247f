"""Runs every static check on the files named, or on the whole project. `./build.sh lint` builds what it needs.

A whole run has two halves: `--quick` leaves out warnings and clang-tidy, and `--slow` runs those alone."""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import repeat
from pathlib import Path

import circles
import layers

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build/release"
WEB_BUILD = ROOT / "build/web"
CLEAN = ROOT / "build/lint"
NODE_TOOLS = ROOT / "node_modules/.bin"
# Each has a tsconfig.json.
TYPED_FOLDERS = ("web/", "app/monitor/page/")
UNITS = (".c", ".cpp")
HEADERS = (".h", ".hpp")


def run(command: Sequence[str | Path], folder: Path = ROOT) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace", check=False)


def findings(command: Sequence[str | Path], folder: Path = ROOT) -> str:
    """What a failing command printed; empty if it passed."""
    done = run(command, folder)
    output = re.sub(r"(?m)^\d+ warnings? generated\.\n", "", done.stdout + done.stderr)
    return "" if done.returncode == 0 else output or f"{command[0]} ended with status {done.returncode}\n"


def project_files() -> list[str]:
    listed = run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"])
    if listed.returncode != 0:
        sys.exit(f"lint: needs a git checkout to list the files: {listed.stderr.strip()}")
    return sorted({name for name in listed.stdout.split("\0") if (ROOT / name).is_file()})


def is_shell(name: str) -> bool:
    with open(ROOT / name, "rb") as file:
        return name.endswith(".sh") or bool(re.match(rb"#!.*\b(ba)?sh\b", file.readline(100)))


@lru_cache(maxsize=None)
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


class Unit:
    """One source file, as a build compiles it."""

    def __init__(self, entry: dict[str, str]) -> None:
        self.folder = Path(entry["directory"])
        self.path = Path(entry["file"]).resolve()
        # Clang's flags for a precompiled header come in fours.
        self.command = shlex.split(re.sub(r"-Xclang -include(-pch)? -Xclang \S*cmake_pch\S*", "", entry["command"]))
        output = self.command.index("-o")
        self.built = self.folder / self.command[output + 1]
        del self.command[output:output + 2]
        # One compiler can't read another's precompiled header, and it would hide the headers from the hash.
        self.command = [word for word, following in zip(self.command, self.command[1:] + [""])
                        if "cmake_pch" not in word and not (word == "-include" and "cmake_pch" in following)]

    @lru_cache(maxsize=None)
    def inputs(self) -> list[Path]:
        """Every file that the compiler reads; none if it can't find them all."""
        listed = run(self.command + ["-M", "-MT", "unit"], self.folder)
        names = re.findall(r"(?:\\.|[^\s\\])+", listed.stdout)[1:] if listed.returncode == 0 else []
        return [self.folder / re.sub(r"\\(.)", r"\1", name) for name in names]

    def was_built_strictly(self) -> bool:
        """Whether the build has compiled the present source, with warnings as errors."""
        return ("-Werror" in self.command and self.built.exists() and bool(self.inputs()) and
                all(path.stat().st_mtime <= self.built.stat().st_mtime for path in self.inputs()))

    def check(self, versions: list[str]) -> str:
        """Warnings as errors, then clang-tidy. A clean result is remembered under a hash of all that decides it."""
        settings = [folder / ".clang-tidy" for folder in self.path.parents if (folder / ".clang-tidy").exists()]
        deciding = [versions, self.command, [digest(path) for path in [Path(__file__), *settings, *self.inputs()]]]
        stamp = CLEAN / hashlib.sha256(json.dumps(deciding).encode()).hexdigest()
        if self.inputs() and stamp.exists():
            return ""
        found = "" if self.was_built_strictly() else findings([*self.command, "-Werror", "-o", os.devnull], self.folder)
        flags = [word for word in self.command[1:]
                 if word not in ("-c", "-fno-gnu-unique", "-Werror") and Path(word).resolve() != self.path]
        found += findings(["clang-tidy", "--quiet", self.path, "--", *flags, "-Wno-unknown-warning-option"],
                          self.folder)
        if not found:
            stamp.touch()
        return found


def project_units(build: Path = BUILD) -> dict[Path, Unit]:
    entries = json.loads((build / "compile_commands.json").read_text())
    return {unit.path: unit for unit in map(Unit, entries) if build not in unit.path.parents}


def check_units(names: list[str], is_whole_project: bool) -> str:
    # What only the browser has is checked as WebAssembly.
    web_units = {path: unit for path, unit in project_units(WEB_BUILD).items()
                 if path.is_relative_to(ROOT) and not path.is_relative_to(ROOT / ".deps")}
    units = web_units | project_units()
    sources = {ROOT / name for name in names if name.endswith(UNITS)}
    headers = set() if is_whole_project else {ROOT / name for name in names if name.endswith(HEADERS)}
    found = [f"{path}: no target of the release preset or of web/ builds it, so it can't be checked\n"
             for path in sorted(sources - set(units))]
    chosen = [unit for path, unit in units.items()
              if path in sources or (headers and headers & {read.resolve() for read in unit.inputs()})]
    # C++ takes longest, so it starts first.
    chosen.sort(key=lambda unit: (unit.path.suffix != ".cpp", unit.path))
    versions = [run([tool, "--version"]).stdout
                for tool in sorted({"clang-tidy", *(unit.command[0] for unit in chosen)})]
    CLEAN.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return "".join(found + list(pool.map(Unit.check, chosen, repeat(versions))))


def check_layers(names: list[str], everything: list[str]) -> str:
    texts = {name: (ROOT / name).read_text(errors="replace") for name in everything if name.endswith(UNITS + HEADERS)}
    return "".join(f"{line}\n" for line in layers.check(texts) if line.split(":")[0] in names)


def check_circles(names: list[str], everything: list[str], is_whole_project: bool) -> str:
    """Only a run on the whole project has fresh objects, so only that sees the calls as well as the includes."""
    texts = {name: (ROOT / name).read_text(errors="replace")
             for name in everything if name.endswith(UNITS + HEADERS + circles.SCRIPTS)}
    units = project_units() if is_whole_project else {}
    objects = {name: units[ROOT / name].built for name in texts if ROOT / name in units}
    found = circles.check(circles.written_uses(texts) +
                          circles.linked_uses({name: built for name, built in objects.items() if built.exists()}))
    return "".join(f"{line}\n" for line in found if any(f" {circles.stem(name)}." in line for name in names))


def check_types(names: list[str]) -> str:
    return "".join(findings([NODE_TOOLS / "tsc", "--project", folder, "--noEmit"])
                   for folder in TYPED_FOLDERS if any(name.startswith(folder) for name in names))


def check_python_types(names: list[str]) -> str:
    """The files of a folder import each other by their bare names, so each folder is a run of its own."""
    return "".join(findings(["mypy", "--strict", "--cache-dir", CLEAN / "mypy" / folder, "--",
                             *(name for name in names if os.path.dirname(name) == folder)])
                   for folder in sorted({os.path.dirname(name) for name in names}))


def check_gdscript(_: list[str]) -> str:
    """Godot compiles every script against the add-on, with missing types and other warnings as errors."""
    return findings([sys.executable, "godot/tests/run.py", "types"])


def main(arguments: list[str]) -> int:
    half = arguments.pop() if arguments in (["--quick"], ["--slow"]) else None
    everything = project_files()
    names = [os.path.relpath(Path(argument).resolve(), ROOT) for argument in arguments] or everything
    for name in set(names) - set(everything):
        print(f"lint: {name} is not a file of the project; give paths from its root", file=sys.stderr)
        return 2
    code = [name for name in names if name.endswith(UNITS + HEADERS)]
    scripts = [name for name in names if name.endswith((".js", ".mjs", ".ts"))]
    python = [name for name in names if name.endswith(".py")]
    gdscript = [name for name in names if name.endswith(".gd")]
    compiled = code
    has_godot = any(path.is_relative_to(ROOT / "godot/src") for path in project_units())
    if not has_godot and (gdscript or any(name.startswith("godot/") for name in code)):
        print("lint: SKIPPED: GDScript, and warnings and clang-tidy for godot/, since there is no Godot 4")
        gdscript, compiled = [], [name for name in code if not name.startswith("godot/")]
    checks: list[tuple[str, list[str], Callable[[list[str]], str]]] = [
        ("clang-format", code, lambda files: findings(["clang-format", "--dry-run", "--Werror", "--", *files])),
        ("layers", code, lambda files: check_layers(files, everything)),
        ("circles", code + scripts, lambda files: check_circles(files, everything, not arguments)),
        ("luacheck", [name for name in names if name.endswith(".lua")],
         lambda files: findings(["luacheck", "--quiet", "--no-color", "--", *files])),
        ("shellcheck", list(filter(is_shell, names)), lambda files: findings(["shellcheck", "--", *files])),
        ("flake8", python, lambda files: findings(["flake8", "--", *files])),
        ("mypy", [name for name in python if not name.startswith("tests/")], check_python_types),
        ("eslint", scripts, lambda files: findings([NODE_TOOLS / "eslint", "--max-warnings=0", "--", *files])),
        ("prettier", [name for name in scripts if name.startswith(("web/", "tests/web/"))],
         lambda files: findings([NODE_TOOLS / "prettier", "--check", "--", *files])),
        ("tsc", [name for name in scripts if name.startswith(TYPED_FOLDERS)], check_types),
        ("GDScript", gdscript, check_gdscript),
        ("C reference", [name for name in names if name.startswith("include/")],
         lambda _: findings([sys.executable, "scripts/reference.py", "--check"])),
        ("warnings and clang-tidy", compiled, lambda files: check_units(files, not arguments)),
    ]
    checks = {"--quick": checks[:-1], "--slow": checks[-1:], None: checks}[half]
    status = 0
    for title, files, check in checks:
        if files:
            found = check(files)
            print(f"{found}lint: {title}: {'FAILED' if found else 'clean'} ({len(files)} files)", flush=True)
            status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
