"""The projects, keys and recordings of every release still open whole, and its examples run.

usage: test_stored.py RETICK MINIMAL, the second built from the stored C example.
The keys are public, and guard nothing."""

import json
import pathlib
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import tomllib
import unittest

import program
import store
import upgrades

RETICK, MINIMAL = pathlib.Path(sys.argv.pop(1)), pathlib.Path(sys.argv.pop(1))
PROJECTS = sorted(store.STORED.glob("*/project"))
RELEASES = {path.parent: json.loads(path.read_text()) for path in store.STORED.glob("*/expected.json")}


def used_keys(path, value):
    yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from used_keys(f"{path}.{key}", inner)
    elif isinstance(value, list):
        for inner in value:
            yield from used_keys(path, inner)
    elif isinstance(value, str):
        yield f'{path} = "{value}"'


class Stored(unittest.TestCase):
    def setUp(self):
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))

    def retick(self, *arguments):
        done = subprocess.run([RETICK, *arguments], capture_output=True, text=True, timeout=300)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout.strip()

    def test_this_release_has_stored_its_files(self):
        self.assertIn(store.STORED / program.version_of(RETICK), RELEASES, "run ./build.sh freeze")

    def test_this_release_says_how_to_upgrade(self):
        changelog = (store.STORED.parents[2] / "CHANGELOG.md").read_text()
        self.assertTrue(upgrades.steps_of(changelog, program.version_of(RETICK)).strip())

    def test_each_lua_example_plays_on_a_bad_link(self):
        """sim fails on a script's error, a dropped bot, or a client that doesn't end in the server's state."""
        examples = sorted(path.parent for path in store.STORED.glob("*/examples/*/project.toml"))
        self.assertTrue(examples)
        for example in examples:
            with self.subTest(example=example):
                report = self.folder / "report.json"
                self.retick("sim", example, *"--clients 2 --seconds 5 --rtt 150 --loss 5 --report".split(), report)
                clients = json.loads(report.read_text())["clients"]
                self.assertEqual([client["connected"] and client["snapshots"] > 0 for client in clients], [True, True])

    def test_the_c_example_builds_and_plays(self):
        with socket.socket(type=socket.SOCK_DGRAM) as free:
            free.bind(("127.0.0.1", 0))
            port = str(free.getsockname()[1])
        with program.running([MINIMAL, "server", port, "60"], self.folder / "log"):
            printed = store.output(MINIMAL, "client", port, "3")
        self.assertGreater(float(re.findall(r"Ball is at x = (\S+?),?\s", printed)[-1]), 1)

    def test_each_project_runs_and_passes_all_its_own_checks(self):
        self.assertTrue(PROJECTS)
        for project in PROJECTS:
            with self.subTest(project=project):
                checks = {name for script in project.rglob("*.lua")
                          for name in re.findall(r'\bthat\("(.*?)"', script.read_text())}
                printed = self.retick("sim", project, "--clients", "2", "--rtt", "80", "--seconds", "6")
                self.assertTrue(checks)
                self.assertEqual(set(re.findall(r"\] ok: (.*)", printed)), checks)

    def test_the_projects_use_every_listed_key_of_a_scene(self):
        """That list comes from the Lua definitions, so only a project shows that the program takes those keys."""
        used = set()
        for project in PROJECTS:
            scene = tomllib.loads((project / "scene.toml").read_text())
            used.update(used_keys("scene.toml entity", [*scene["entity"], *scene.get("prefab", {}).values()]))
        listed = set(re.findall(r"(?m)^scene\.toml .*", (store.STORED.parent / "lists/keys.txt").read_text()))
        self.assertTrue(listed)
        self.assertEqual(listed - used, set(), "use these in tests/compat/stored/VERSION/project/scene.toml")

    def test_each_recording_plays_every_pose_and_note(self):
        for release, expected in RELEASES.items():
            for name in ("client.rec", "server.rec"):
                with self.subTest(release=release, name=name):
                    self.assertEqual(store.playback(RETICK, release / name), expected[name])

    def test_each_store_gives_its_values_and_takes_more(self):
        stores = sorted(store.STORED.glob("*/store/store.db"))
        self.assertTrue(stores)
        for file in stores:
            with self.subTest(file=file):
                project = shutil.copytree(file.parent, self.folder / file.parts[-3])
                for run in (2, 3):
                    printed = self.retick(project, "--server", "--port", "any", "--seconds", "0")
                    self.assertEqual(printed, f"run {run}")

    def test_each_pair_of_keys_admits_a_client(self):
        (self.folder / "project.toml").touch()
        for release, expected in RELEASES.items():
            with self.subTest(release=release):
                # git doesn't keep the mode that a key needs.
                server_key, issuer_key = (pathlib.Path(shutil.copy(release / name, self.folder))
                                          for name in ("server.key", "issuer.key"))
                server_key.chmod(0o600)
                issuer_key.chmod(0o600)
                self.assertEqual(self.retick("keygen", server_key, "--show"), expected["server.key"])
                self.assertEqual(self.retick("keygen", issuer_key, "--show", "--issuer"), expected["issuer.key"])
                log = self.folder / "server.log"
                with program.running([RETICK, self.folder, "--server", "--port", "any", "--key", server_key,
                                      "--issuer-key", expected["issuer.key"]], log) as server:
                    port = program.await_line(server, log, r"listening on \S+ port (\d+)")
                    token = self.retick("token", "--key", issuer_key, "--server-key", expected["server.key"],
                                        "--client", "41")
                    log = self.folder / "client.log"
                    with program.running([RETICK, self.folder, "--bot", "--port", port, "--token", token], log) as bot:
                        self.assertEqual(program.await_line(bot, log, r"connected as client (\d+)"), "41")


if __name__ == "__main__":
    unittest.main()
