"""A second signal ends a draining server, also as process 1 of a container. usage: test_process_one.py RETICK"""

import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import unittest

import program

RETICK = sys.argv.pop(1)
AS_PROCESS_ONE = ["unshare", "--user", "--map-root-user", "--pid", "--fork", "--kill-child"]
SKIPPED = 77


class SecondSignal(unittest.TestCase):
    def status_after_two(self, number: int, launcher: list[str]) -> int:
        folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "project.toml").touch()
        log = folder / "server.log"
        command = [*launcher, RETICK, folder, *"--server --port any --drain 3600".split()]
        with program.running(command, log) as started:
            try:
                port = program.await_line(started, log, r"listening on \S+ port (\d+)")
                children = pathlib.Path(f"/proc/{started.pid}/task/{started.pid}/children")
                server = int(children.read_text()) if launcher else started.pid
                with program.running([RETICK, folder, "--bot", "--port", port], folder / "bot.log") as bot:
                    program.await_line(bot, folder / "bot.log", r"(connected as client)")
                    os.kill(server, number)
                    program.await_line(started, log, r"(draining)")
                    os.kill(server, number)
                    return started.wait(program.PATIENCE_SECONDS)
            finally:
                started.kill()

    def test_an_ordinary_process_dies_of_the_signal(self) -> None:
        self.assertEqual(self.status_after_two(signal.SIGTERM, []), -signal.SIGTERM)

    def test_process_one_exits_as_if_it_had(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            self.assertEqual(self.status_after_two(number, AS_PROCESS_ONE), 128 + number)


if __name__ == "__main__":
    if subprocess.run([*AS_PROCESS_ONE, "true"], check=False).returncode != 0:
        print("skipped: this machine doesn't let users make namespaces")
        sys.exit(SKIPPED)
    unittest.main()
