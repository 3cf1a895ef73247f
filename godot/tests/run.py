"""Runs the add-on's tests in real Godot, each in a new project outside the checkout, with the zip unpacked into it.

`./build.sh godot test [NAME...]` builds the zip and sets GODOT. A NAME is a function below, or a test_NAME.gd.
"""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
OUTPUT = Path(os.environ.get("RETICK_GODOT_OUTPUT", ROOT / "build/godot"))
GUIDE = ROOT / "docs/guide/first-game-godot.md"
TIMEOUT_SECONDS = 150
STRICT = "".join(f"gdscript/warnings/{name}=2\n" for name in (
    "untyped_declaration", "unsafe_property_access", "unsafe_method_access", "unused_variable", "unused_parameter",
    "shadowed_variable", "shadowed_variable_base_class", "unreachable_code", "narrowing_conversion"))


class Failure(Exception):
    pass


def expect(holds: object, text: str) -> None:
    if not holds:
        raise Failure(text)


def new_project(folder: Path, source: Path) -> Path:
    project = folder / "project"
    shutil.copytree(source, project, ignore=shutil.ignore_patterns(".godot", "addons"))
    with zipfile.ZipFile(next(OUTPUT.glob("retick-godot-*.zip"))) as archive:
        archive.extractall(project)
    (project / ".godot").mkdir()
    (project / ".godot/extension_list.cfg").write_text("res://addons/retick/retick.gdextension\n")
    with open(project / "project.godot", "a") as settings:
        settings.write(f"\n[debug]\n{STRICT}")
    return project


def guide_project(folder: Path) -> Path:
    """The scenes that the guide has its reader click together, and the scripts as it prints them."""
    project = new_project(folder, HERE / "guide")
    scripts = re.findall(r"^```gdscript\n# (\w+\.gd)\n(.*?)^```", GUIDE.read_text(), re.MULTILINE | re.DOTALL)
    lines = sum(len(text.splitlines()) + 1 for _, text in scripts)
    expect(0 < lines < 60, f"the guide's game has {lines} lines of GDScript; keep it under 60")
    for name, text in scripts:
        (project / name).write_text(text)
    return project


class Godot:
    """A headless Godot whose output goes to a file. It has a home of its own, so the user's settings stay."""

    running: list["Godot"] = []

    def __init__(self, project: Path, *arguments: str) -> None:
        self.log = project.parent / f"godot{len(Godot.running)}.log"
        variables = {f"XDG_{kind}_HOME": str(project.parent / "home") for kind in ("CONFIG", "DATA", "CACHE")}
        # The C library then spoils what is freed, so a later use of it shows.
        variables["MALLOC_PERTURB_"] = "165"
        with open(self.log, "w") as log:
            self.process = subprocess.Popen([os.environ["GODOT"], "--headless", "--path", project, *arguments],
                                            stdin=subprocess.DEVNULL, stdout=log, stderr=subprocess.STDOUT,
                                            env={**os.environ, **variables})
        Godot.running.append(self)

    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def line(self, start: str) -> str:
        """Waits for a line that starts so, and gives the rest."""
        deadline = time.monotonic() + TIMEOUT_SECONDS
        while True:
            has_ended = self.process.poll() is not None
            if found := re.search(rf"^{start} (.*)\n", self.output(), re.MULTILINE):
                return found[1]
            expect(not has_ended and time.monotonic() < deadline, f"no line {start} came:\n{self.output()}")
            time.sleep(0.05)

    def finish(self, status: int = 0, is_quiet: bool = True) -> str:
        try:
            ended: int | str = self.process.wait(TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            ended = "a time-out"
        expect(ended == status, f"Godot ended with {ended}:\n{self.output()}")
        expect(not is_quiet or not re.search("ERROR|WARNING", self.output()), f"Godot complained:\n{self.output()}")
        return self.output()


def types(folder: Path) -> None:
    """Every script compiles, with full types and no warning."""
    for name, make in (("guide", guide_project), ("example", lambda at: new_project(at, ROOT / "examples/godot")),
                       ("tests", lambda at: new_project(at, HERE / "project")),
                       ("bench", lambda at: new_project(at, ROOT / "godot/bench"))):
        (folder / name).mkdir()
        project = make(folder / name)
        shutil.copy(HERE / "compile.gd", project)
        Godot(project, "--script", "compile.gd").finish()


def play(project: Path, players: Sequence[str]) -> list[dict[str, list[float]]]:
    """A dedicated server and its clients, in real time on UDP. Each reports where its bodies came to rest."""
    shutil.copy(HERE / "play.gd", project)
    server = Godot(project, "--script", "play.gd", "--", "--port=0", f"--players={len(players)}")
    link = ["--connect=127.0.0.1", f"--port={server.line('PORT')}", "--rtt=150", "--loss=5"]
    peers = [server, *(Godot(project, "--script", "play.gd", "--", *link, f"--press={keys}") for keys in players)]
    start, truth = json.loads(server.line("START")), json.loads(server.line("END"))
    for client in peers[1:]:
        seen, stats = json.loads(client.line("END")), json.loads(client.line("STATS"))
        expect(140 < stats["rtt_ms"] and stats["worst_loss_pct"] > 0, f"the link was too good: {stats}")
        expect(seen.keys() == truth.keys(), f"a client has {sorted(seen)}, and the server {sorted(truth)}")
        for name, place in truth.items():
            expect(math.dist(seen[name], place) < 0.01, f"a client has {name} at {seen[name]}, not {place}")
    for peer in peers:
        peer.finish()
    return [start, truth]


def guide(folder: Path) -> None:
    start, end = play(guide_project(folder), ["forward,throw", "forward"])
    pushed = [name for name in start if name.startswith("Crate") and math.dist(start[name], end[name]) > 1]
    expect(len(pushed) >= 2, f"the two players pushed only {pushed}")
    expect(end["score"][0] > 0, "no crate reached the goal")


def example(folder: Path) -> None:
    project = new_project(folder, ROOT / "examples/godot")
    shutil.copy(HERE / "checked_host.gd", project)
    expect("SPAWNED" in Godot(project, "--script", "checked_host.gd").finish(), "the example threw no ball")


def arguments(folder: Path) -> None:
    """A dedicated server that can't start says why, and ends."""
    project = guide_project(folder)
    for word in ("--port=70000", "--port=high", "--listen"):
        output = Godot(project, "--", word).finish(status=1, is_quiet=False)
        expect(f"the argument {word} is wrong" in output, output)


def editor(folder: Path) -> None:
    """The editor opens the example, frees its nodes, and reloads the extension under them."""
    project = new_project(folder, ROOT / "examples/godot")
    shutil.copytree(HERE / "editor", project / "addons/trial")
    with open(project / "project.godot", "a") as settings:
        settings.write('\n[editor_plugins]\nenabled=PackedStringArray("res://addons/trial/plugin.cfg")\n')
    output = Godot(project, "--editor").finish(is_quiet=False)
    expect("EDITOR PASSED" in output and "SCRIPT ERROR" not in output and "retick" not in "".join(
        line.lower() for line in output.splitlines() if "ERROR" in line), output)


def package(folder: Path) -> None:
    """The libraries need only each other and the C library, and their licences come along."""
    addon = new_project(folder, HERE / "project") / "addons/retick"
    libraries = sorted(addon.glob("bin/linux/*"))
    for library in libraries:
        dynamic = subprocess.run(["readelf", "-d", library], capture_output=True, text=True, check=True).stdout
        for name in re.findall(r"NEEDED.*\[(.*)\]", dynamic):
            expect(re.match(r"lib(c|m|dl|rt|pthread)\.so|ld-linux", name) or library.with_name(name).exists(),
                   f"{library.name} needs {name}")
        expect(all(path == "$ORIGIN" for path in re.findall(r"PATH\).*\[(.*)\]", dynamic)), dynamic)
        expect(library.name in (addon / "retick.gdextension").read_text(), f"an export would lack {library.name}")
    expect(len(libraries) >= 3, f"the zip has only {libraries}")
    for name, word in (("Retick", "Permission"), ("Jolt", "Rouwe"), ("libsodium", "Denis"), ("libjansson", "Lehtinen"),
                       ("gcc-runtime", "Runtime")):
        expect(word.lower() in (addon / f"licenses/{name}.txt").read_text().lower(), f"{name}'s licence is wrong")


def suite(name: str) -> Callable[[Path], None]:
    def run(folder: Path) -> None:
        output = Godot(new_project(folder, HERE / "project"), "--script", f"test_{name}.gd").finish(is_quiet=False)
        expect("ALL PASSED" in output and "leaked" not in output, output)
    return run


def main(names: list[str]) -> int:
    tests: dict[str, Callable[[Path], None]] = {
        test.__name__: test for test in (package, types, arguments, guide, example, editor)}
    tests |= {path.stem[5:]: suite(path.stem[5:]) for path in sorted(HERE.glob("project/test_*.gd"))}
    if unknown := set(names) - set(tests):
        print(f"there is no test {', '.join(sorted(unknown))}; choose from {', '.join(tests)}", file=sys.stderr)
        return 2
    failed = 0
    for name in names or tests:
        started = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="retick-godot-") as folder:
            try:
                tests[name](Path(folder))
                print(f"godot/{name}: passed in {time.monotonic() - started:.1f} s", flush=True)
            except Failure as failure:
                failed += 1
                print(f"godot/{name}: FAILED: {failure}", flush=True)
            finally:
                while Godot.running:
                    process = Godot.running.pop().process
                    process.kill()
                    process.wait()
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
