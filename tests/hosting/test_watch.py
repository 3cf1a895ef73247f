"""A server with --watch, and its client, take each script that is saved.

usage: test_watch.py RETICK"""

import pathlib
import shutil
import subprocess
import sys
import tempfile
import unittest

import program

RETICK = pathlib.Path(sys.argv.pop(1))
MAIN = """warn("@on")
local rule, frames = require "rule", 0
local lamp = spawn { name = "Lamp" }
function on_fixed_update() lamp:teleport({ y = rule.height }) end
function on_update()
    frames = frames + 1
    if frames % 10 == 0 then warn(("height %d, frame %d"):format(lamp:position().y // 1, frames)) end
end
"""


class Watch(unittest.TestCase):
    def start(self, log: pathlib.Path, *arguments: str | pathlib.Path) -> subprocess.Popen[bytes]:
        return self.enterContext(program.running([RETICK, *arguments], log))

    def test_saves_reach_a_client_with_its_own_copy(self) -> None:
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        game, copy, server_log, client_log = (folder / name for name in ("game", "copy", "server.log", "client.log"))
        game.mkdir()
        (game / "project.toml").touch()
        (game / "main.lua").write_text(MAIN)
        rule = game / "rule.lua"
        rule.write_text("return { height = 1 }")
        shutil.copytree(game, copy)
        server = self.start(server_log, game, "--server", "--port", "any", "--watch", "--record", folder / "server.rec")
        port = program.await_line(server, server_log, r"listening on \S+ port (\d+)")
        client = self.start(client_log, copy, "--bot", "--port", port, "--record", folder / "client.rec")
        peers = ((server, server_log), (client, client_log))

        def expect_height(height: int) -> None:
            for peer, log in peers:
                lines = log.read_text().count("\n")
                program.await_line(peer, log, rf"\A(?:.*\n){{{lines},}}.*(height {height}),")

        program.await_line(client, client_log, r"(connected) as client")
        expect_height(1)
        (game / "rule.tmp").write_text("return { height = 2 }")
        (game / "rule.tmp").replace(rule)
        expect_height(2)
        rule.write_text("return { height =")
        program.await_line(server, server_log, r"(rule.lua:1: )")
        expect_height(2)
        with rule.open("a") as file:
            file.write(" 3 }")
        expect_height(3)

        self.assertNotRegex(client_log.read_text(), "error|disconnected")
        self.assertEqual(client_log.read_text().count("connected as client"), 1)
        for peer, log in reversed(peers):
            self.assertEqual(log.read_text().count("frame 10\n"), 1)
            self.assertEqual(log.read_text().count("reloaded the scripts"), 2)
            peer.terminate()
            self.assertEqual(peer.wait(60), 0)
        self.assertEqual((copy / "rule.lua").read_text(), "return { height = 1 }")
        for name, words in (("client.rec", "every pose and explanation is the same"), ("server.rec", "with --watch")):
            done = subprocess.run([RETICK, "replay", folder / name, "--headless", "--check", "--project", copy],
                                  capture_output=True, text=True, timeout=60)
            self.assertIn(words, done.stderr)

    def test_a_client_takes_a_strangers_code_only_when_asked_to(self) -> None:
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        for name in ("game", "copy"):
            (folder / name).mkdir()
            (folder / name / "project.toml").touch()
            (folder / name / "main.lua").write_text(f'warn("@on") warn("running the {name}")')
        server = self.start(folder / "server.log", folder / "game", "--server", "--port", "any", "--watch")
        port = program.await_line(server, folder / "server.log", r"listening on \S+ port (\d+)")
        # This is 127.0.0.1, in a form that the client doesn't know for its own machine.
        joining = (folder / "copy", "--bot", "--addr", "2130706433", "--port", port)
        wary = self.start(folder / "wary.log", *joining)
        willing = self.start(folder / "willing.log", *joining, "--watch")
        program.await_line(willing, folder / "willing.log", r"(running the game)")
        program.await_line(wary, folder / "wary.log", r"(start the client with --watch)")
        self.assertNotIn("running the game", (folder / "wary.log").read_text())

    def test_no_link_sends_what_is_under_server(self) -> None:
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        game, copy, server_log, client_log = (folder / name for name in ("game", "copy", "server.log", "client.log"))
        for made in (game / "private", game / ".hidden", copy):
            made.mkdir(parents=True)
        for project in (game, copy):
            (project / "project.toml").touch()
        (game / "server").symlink_to("private")
        for name in ("private/a.lua", "private/b.lua", "private/c.lua", ".hidden/d.lua", "open.lua"):
            (game / name).write_text("return true")
        (game / "soft.lua").symlink_to("server/a.lua")
        (game / "hard.lua").hardlink_to(game / "server/b.lua")
        (game / "through").symlink_to("server")
        (game / "dotted.lua").symlink_to(".hidden/d.lua")
        (game / "late.lua").hardlink_to(game / "server/c.lua")

        def play(version: int, secrets: list[str]) -> str:
            tries = "".join(f'if pcall(require, "{name}") then has = has .. " {name}" end\n' for name in secrets)
            (game / "main.lua").write_text(f'warn("@on") require "open" local has = ""\n{tries}'
                                           f'warn("version {version} has [" .. has .. " ]")')
            return rf"version {version} has \[(.*)\]"

        secrets = ["soft", "hard", "through.a", "private.a", "dotted"]
        line = play(1, secrets)
        server = self.start(server_log, game, "--server", "--port", "any", "--watch")
        port = program.await_line(server, server_log, r"listening on \S+ port (\d+)")
        client = self.start(client_log, copy, "--bot", "--port", port)
        self.assertEqual(program.await_line(server, server_log, line).split(), secrets)
        self.assertEqual(program.await_line(client, client_log, line).split(), [])

        # An editor's save parts a hard link from the secret, and leaves it the old text.
        for name in ("b", "c"):
            (game / "saved.tmp").write_text("return 2")
            (game / "saved.tmp").replace(game / f"server/{name}.lua")
        (game / "new.lua").hardlink_to(game / "server/b.lua")
        secrets += ["late", "new"]
        line = play(2, secrets)
        self.assertEqual(program.await_line(server, server_log, line).split(), secrets)
        self.assertEqual(program.await_line(client, client_log, line).split(), [])
        self.assertEqual(server_log.read_text().count("--watch doesn't send hard.lua: it is under server/"), 1)


if __name__ == "__main__":
    unittest.main()
