"""What a server's script stores outlasts the server.

usage: test_store.py RETICK"""

import os
import pathlib
import re
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
import unittest
from contextlib import closing

import program

RETICK = pathlib.Path(sys.argv.pop(1))
WRITER = """
local count = store.get("count") or 0
function on_update()
    for _ = 1, 20 do
        count = count + 1
        store.set("item" .. count, { count, ("x"):rep(5000) })
        store.set("count", count)
        print("kept " .. count)
    end
end"""


class Store(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.file = self.folder / "store.db"
        (self.folder / "project.toml").touch()

    def command(self, script: str, *flags: str) -> list[str | pathlib.Path]:
        (self.folder / "main.lua").write_text(script)
        return [RETICK, self.folder, *(flags or ("--server", "--port", "any", "--seconds", "0.1"))]

    def finish(self, command: list[str | pathlib.Path], status: int = 0) -> str:
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stdout + done.stderr

    def serve(self, script: str, status: int = 0) -> str:
        return self.finish(self.command(script), status)

    def test_values_come_back_in_the_next_run(self) -> None:
        self.serve("""store.set("a'; --", { 1, 2.5, "\\0\\255", on = false, deep = { [7] = math.mininteger } })
            store.set("no", false) store.set("empty", {}) store.set("gone", 1) store.set("gone", nil)""")
        self.serve("""local a = store.get("a'; --")
            assert(math.type(a[1]) == "integer" and a[2] == 2.5 and a[3] == "\\0\\255" and a.on == false)
            assert(a.deep[7] == math.mininteger and store.get("no") == false and next(store.get("empty")) == nil)
            assert(store.get("gone") == nil)""")

    def test_every_acknowledged_write_survives_a_kill(self) -> None:
        log, last = self.folder / "log", 0
        for turn in range(6):
            with log.open("w") as file, subprocess.Popen(self.command(WRITER, "--server", "--port", "any"),
                                                         stdout=file, stderr=file) as server:
                try:
                    program.await_line(server, log, r"kept (\d+)")
                    time.sleep(0.013 * turn)
                finally:
                    server.kill()
            kept = int(re.findall(r"kept (\d+)\n", log.read_text())[-1])
            self.assertGreater(kept, last)
            last = kept
            self.serve(f"""assert(store.get("count") >= {kept})
                for i = 1, {kept} do local item = store.get("item" .. i) assert(item[1] == i and #item[2] == 5000) end
                """)

    def test_no_file_is_made_until_a_server_writes(self) -> None:
        self.serve('assert(store.get("a") == nil) store.set("a", nil)')
        self.assertFalse(self.file.exists())

    def test_sim_has_a_fresh_store_in_memory(self) -> None:
        self.serve('store.set("a", 1)')
        before = self.file.read_bytes()
        self.command("""if net_is_server() then assert(not store.get("a")) store.set("a", 2) print(store.get("a"))
            else print(pcall(store.get, "a")) end""")
        printed = self.finish([RETICK, "sim", self.folder, "--seconds", "1"])
        self.assertIn("[server] 2\n", printed)
        self.assertIn("only a server or host has a store", printed)
        self.assertEqual(self.file.read_bytes(), before)

    def test_a_write_with_no_room_is_an_error_and_loses_nothing(self) -> None:
        """A limit on the size of files stands in for the disk's. Python ignores SIGXFSZ, and so does its child."""
        command = self.command("""store.set("a", "small") print(pcall(store.set, "a", ("x"):rep(500000)))
            assert(store.get("a") == "small") store.set("b", 2)""")
        done = subprocess.run(command, capture_output=True, text=True, timeout=60, restore_signals=False,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536)))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"false\t.*store.db.*room")
        self.serve('assert(store.get("a") == "small" and store.get("b") == 2)')

    def expect_refusal(self, words: str) -> None:
        before, names = self.file.read_bytes(), sorted(self.folder.iterdir())
        for call in ('store.get("a")', 'store.set("a", 2)'):
            self.assertIn(words, self.serve(call, 2))
        self.assertEqual((self.file.read_bytes(), sorted(self.folder.iterdir())), (before, names))

    def test_a_later_store_or_another_file_is_refused_and_untouched(self) -> None:
        self.serve('store.set("a", 1)')
        with closing(sqlite3.connect(self.file)) as database:
            database.execute("PRAGMA user_version = 2")
        self.expect_refusal("from a later release")
        self.file.unlink()
        with closing(sqlite3.connect(self.file)) as database:
            database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE entries (key, value)")
        self.expect_refusal("is not a Retick store")
        for text in ("x", "my notes\n" * 100):
            self.file.write_text(text)
            self.expect_refusal("is not a Retick store")

    def test_two_servers_share_a_file(self) -> None:
        command = self.command("""local me = math.random(1 << 60) for i = 1, 30 do store.set(me .. ":" .. i, i) end""")
        servers = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        self.assertEqual([server.wait(60) for server in servers], [0, 0])
        with closing(sqlite3.connect(self.file)) as database:
            self.assertEqual(database.execute("SELECT count(*) FROM entries").fetchone(), (60,))

    def test_the_project_says_where_it_is(self) -> None:
        settings = self.folder / "project.toml"
        settings.write_text('[project]\nstore = "saves/best.sqlite"\n')
        self.assertIn("set [project] store", self.serve('store.set("a", 1)', 2))
        (self.folder / "saves").mkdir()
        self.serve('store.set("a", 1)')
        self.assertTrue((self.folder / "saves/best.sqlite").exists())
        settings.write_text('[project]\nstore = "page/best.json"\n')
        self.assertIn("end its name with .db", self.serve("", 2))

    @unittest.skipIf(os.geteuid() == 0, "root can write anywhere")
    def test_a_read_only_project_can_read(self) -> None:
        self.serve('store.set("a", 1)')
        command = self.command('assert(store.get("a") == 1) print(pcall(store.set, "a", 2))')
        self.folder.chmod(0o500)
        self.addCleanup(self.folder.chmod, 0o700)
        self.assertIn("set [project] store", self.finish(command))

    def test_misuse_is_explained(self) -> None:
        (self.folder / "link.lua").symlink_to("store.db")
        printed = self.serve("""store.set("a", 1)
            print(pcall(store.set, "e", { spawn {} })) print(pcall(store.set, "", 1)) print(pcall(store.set, "a"))
            print(pcall(require, "link")) print(pcall(load_scene, "store.db"))
            function on_fixed_update() print(pcall(store.get, "a")) end""")
        for words in ("holds an entity", "use 1 to 255", "nil to remove", "link.lua: it is a database",
                      "store.db: it is a database", "inside a tick"):
            self.assertIn(words, printed)

    def test_a_script_may_have_a_store_of_its_own(self) -> None:
        self.serve("store = store or { apples = 3 } assert(store.apples == 3)")


if __name__ == "__main__":
    unittest.main()
