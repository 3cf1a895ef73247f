"""The facts of the retick program: its flags, settings, routes, metrics and report, each asked of the program."""

import http.client
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

PATIENCE_SECONDS = 60
# What a server's log says of each of its HTTP ports.
LISTENERS = {
    "--monitor": r"monitor is at http://127.0.0.1:(\d+)",
    "--metrics": r"/healthz are on TCP port (\d+)",
    "websocket": r"WebSocket is on TCP port (\d+)",
}


def version_of(retick: Path) -> str:
    return subprocess.check_output([retick, "--version"], text=True).split()[-1]


def flags_taken(retick: Path, command: list[str], flags: list[str]) -> list[str]:
    """With --help the program only parses. It names the first flag that the command refuses, which is then left out."""
    taken: list[str] = []
    while True:
        words = [f"{flag.split()[0]}=1" if " " in flag else flag for flag in flags]
        done = subprocess.run([retick, *command, "--help", *words], capture_output=True, text=True, check=False)
        if done.returncode == 0:
            return taken + flags
        refused = re.search(r"(--[\w-]+) is for |doesn't take (--[\w-]+)|(--[\w-]+) is \"1\"", done.stderr)
        if not refused:
            raise RuntimeError(f"can't tell which flag retick refused: {done.stderr}")
        at = [flag.split()[0] for flag in flags].index(refused[1] or refused[2] or refused[3])
        # A complaint about the value shows that the command takes the flag.
        taken, flags = taken + flags[:at + bool(refused[3])], flags[at + 1:]


def flag_facts(retick: Path) -> set[str]:
    text = subprocess.check_output([retick, "--help"], text=True)
    flags = [f"{name} VALUE" if value else name for name, value in re.findall(r"(?m)^  (--\S+) ([A-Z]?)", text)]
    commands = [[], *([name] for name in re.findall(r"(?m)^(?:Usage:)? +retick ([a-z]+)", text))]
    return {" ".join(["retick", *command, flag]) for command in commands
            for flag in flags_taken(retick, command, flags)}


def await_line(process: subprocess.Popen[bytes], log: Path, pattern: str) -> str:
    """The pattern's group, once the log has it."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := re.search(pattern + r".*\n", log.read_text())):
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"retick never logged {pattern}:\n{log.read_text()}")
        time.sleep(0.02)
    return found[1]


@contextmanager
def running(command: list[str | Path], log: Path) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as file, subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=file) as process:
        try:
            yield process
        finally:
            process.terminate()


def ask(port: int, method: str, path: str) -> tuple[int, str]:
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_SECONDS)) as connection:
        connection.request(method, path, "{}" if method == "POST" else None, {"content-type": "application/json"})
        reply = connection.getresponse()
        return reply.status, reply.read().decode()


def json_paths(path: str, value: Any) -> Iterator[str]:
    yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from json_paths(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from json_paths(path, inner)


def route_facts(root: Path, ports: dict[str, int]) -> set[str]:
    """Tries every string of the source that could be a path. A read-only monitor answers a POST route with 403."""
    sources = [*root.glob("app/**/*.c"), *root.glob("adapters/websocket/*.c")]
    paths = {path for source in sources for path in re.findall(r'"(/|/\w[\w/.-]*)"', source.read_text())}
    return {f"{listener} {method} {path}" for listener, port in ports.items() for path in paths
            for method, status in (("GET", 200), ("POST", 403)) if ask(port, method, path)[0] == status}


def server_facts(root: Path, retick: Path) -> tuple[set[str], set[str]]:
    """The keys of project.toml, and all that a server offers over HTTP."""
    with tempfile.TemporaryDirectory() as folder:
        # With a page folder that is empty, the answers don't depend on whether the page has been built.
        Path(folder, "page").mkdir()
        Path(folder, "project.toml").write_text('[network]\ntransport = ["udp", "websocket"]\npage_folder = "page"\n')
        log = Path(folder, "log")
        with running([retick, folder, *"--server --port any --monitor any --metrics any".split()], log) as server:
            ports = {name: int(await_line(server, log, pattern)) for name, pattern in LISTENERS.items()}
            settings = json.loads(ask(ports["--monitor"], "GET", "/api/settings")[1])
            metrics = re.findall(r"(?m)^# TYPE (\S+) (\S+)", ask(ports["--metrics"], "GET", "/metrics")[1])
            return ({f"project.toml {row['section']}.{row['key']}" for row in settings},
                    route_facts(root, ports) | {f"metric {name}: {kind}" for name, kind in metrics})


def report_facts(retick: Path) -> set[str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "project.toml").write_text('[project]\nplayer = "Hero"\n')
        Path(folder, "scene.toml").write_text("[prefab.Hero]\n")
        # Only the server does this, so the report explains a rollback.
        Path(folder, "main.lua").write_text(
            "function on_update() if net_is_server() and avatar(1) then avatar(1):teleport({ y = tick() }) end end\n")
        report = Path(folder, "report.json")
        subprocess.run([retick, "sim", folder, "--seconds", "1", "--report", report], capture_output=True, check=True)
        return set(json_paths("report", json.loads(report.read_text())))
