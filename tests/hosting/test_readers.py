"""A reader that stops reading holds up no match, and a command's reader loses nothing. usage: test_readers.py RETICK"""

import pathlib
import re
import socket
import subprocess
import sys
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from typing import IO, Any

import program

RETICK = sys.argv.pop(1)
QUEUE_BYTES = 4 << 20
LINES = 2000
PADDING = "x" * 3000
# Half as much again as the queue holds, over 20 frames.
PRINTS = f"""
local count = 0
function on_update()
    for _ = 1, math.min(100, {LINES} - count) do count = count + 1 print(count .. "{PADDING}") end
end
"""


class Readers(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = pathlib.Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "project.toml").touch()
        (self.folder / "main.lua").write_text(PRINTS)

    def start(self, *arguments: Any, **streams: Any) -> subprocess.Popen[str]:
        process = self.enterContext(subprocess.Popen([RETICK, *arguments], text=True, **streams))
        self.addCleanup(process.kill)
        return process

    def serve(self, **streams: Any) -> subprocess.Popen[str]:
        """Returns once the script has printed all. The log may be stuck, so it can't say the port."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        server = self.start(self.folder, "--server", "--port", "any", "--metrics", str(self.port), **streams)
        self.eventually(lambda: self.metric("retick_frame_seconds_count") > 30)
        self.assertEqual(program.ask(self.port, "GET", "/healthz"), (200, "ok\n"))
        return server

    def metric(self, name: str) -> int:
        try:
            return int(re.findall(rf"(?m)^{name} (\d+)", program.ask(self.port, "GET", "/metrics")[1])[0])
        except ConnectionRefusedError:
            return 0

    def eventually(self, holds: Callable[[], Any]) -> None:
        deadline = time.monotonic() + program.PATIENCE_SECONDS
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.05)

    def read_meanwhile(self, stream: IO[str] | None) -> tuple[threading.Thread, list[str]]:
        lines: list[str] = []
        thread = threading.Thread(target=lambda: [lines.append(line) for line in stream or []], daemon=True)
        thread.start()
        return thread, lines

    def printed_numbers(self, text: str) -> list[int]:
        """Each line must be whole, and in its order."""
        numbers = [int(line.removesuffix(PADDING)) for line in text.splitlines() if "xx" in line]
        self.assertEqual(numbers, sorted(set(numbers)))
        return numbers

    def test_a_server_whose_output_is_never_read_plays_stops_and_counts_every_lost_line(self) -> None:
        log = self.folder / "log"
        server = self.serve(stdout=subprocess.PIPE, stderr=self.enterContext(log.open("w")))
        self.assertIn("of standard output lost", log.read_text())
        server.terminate()
        self.assertEqual(server.wait(program.PATIENCE_SECONDS), 0)
        lost = sum(map(int, re.findall(r"(\d+) lines? of standard output lost", log.read_text())))
        self.assertEqual(lost + len(self.printed_numbers(server.communicate()[0])), LINES)

    def test_a_reader_of_both_streams_that_comes_back_is_told_what_it_missed(self) -> None:
        server = self.serve(stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        lost = self.metric("retick_lost_output_lines_total")
        thread, lines = self.read_meanwhile(server.stdout)
        self.eventually(lambda: any(f"warning: {lost} lines of output lost" in line for line in lines))
        server.terminate()
        thread.join()
        kept = len(self.printed_numbers("".join(lines)))
        self.assertEqual(kept + lost, LINES)
        self.assertAlmostEqual(kept * len(PADDING), QUEUE_BYTES, delta=QUEUE_BYTES / 10)

    def test_a_log_that_is_not_read_stops_nothing_and_keeps_what_fits(self) -> None:
        # Each error has its own line, so each is logged: several times what this pipe holds.
        faults = "".join(f'if n == {n} then error(("fault "):rep(100)) end\n' for n in range(1, 26))
        (self.folder / "main.lua").write_text(f"local n = 0 function on_update() n = n + 1\n{faults}end")
        server = self.serve(stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, pipesize=4096)
        server.terminate()
        log = server.communicate()[1]
        self.assertGreater(len(log), 3 * 4096)
        self.assertEqual(len(re.findall(r"main\.lua:\d+: fault", log)), 25)

    def test_sim_waits_for_a_slow_reader(self) -> None:
        sim = self.start("sim", self.folder, "--clients", "0", "--seconds", "1", stdout=subprocess.PIPE,
                         stderr=subprocess.DEVNULL)
        with self.assertRaises(subprocess.TimeoutExpired):
            sim.wait(3)
        self.assertEqual(self.printed_numbers(sim.communicate()[0].replace("[server] ", "")), [*range(1, LINES + 1)])
        self.assertEqual(sim.returncode, 0)


if __name__ == "__main__":
    unittest.main()
