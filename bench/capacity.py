"""Finds the most matches of each game that one and two workers hold at 64 Hz, and prints a row of a table for each.

usage: capacity.py RETICK_BENCH RETICK [GAME...]"""

import json
import re
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PLAYERS = {"cubes": 8, "arena": 8, "soccer": 6, "movers": 2, "ring": 16, "course": 16}
MOST_PLAYERS = 1024
TICK_MS = 1000 / 64
WARM_SECONDS, TIMED_SECONDS = 4, 4

Figures = dict[str, float]


def run(bench: str, game: str, matches: int, workers: int) -> Figures:
    command = [bench, "capacity", "--game", game, "--matches", str(matches), "--workers", str(workers), "--json"]
    figures: Figures = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    return figures


def search(bench: str, game: str, workers: int, first_guess: int) -> Figures:
    """The largest run whose 95th percentile fits a tick. It stops within a tenth of that, or of a failed run."""
    most = MOST_PLAYERS // PLAYERS[game]
    held, failed, matches = 0, most + 1, min(first_guess, most)
    best: Figures = {"players": 0, "awake_bodies": 0}
    while True:
        figures = run(bench, game, matches, workers)
        if figures["p95_ms"] <= TICK_MS:
            held, best = matches, figures
        else:
            failed = matches
        if failed - held <= max(1, held // 10) or best.get("p95_ms", 0) > 0.9 * TICK_MS:
            return best
        guess = int(matches * min(0.96 * TICK_MS / figures["p95_ms"], 4))
        matches = min(max(guess, held + 1), failed - 1)


def port_after(server: "subprocess.Popen[str]", pattern: str) -> str:
    assert server.stderr
    for line in server.stderr:
        if found := re.search(pattern, line):
            return found[1]
    sys.exit("the server ended before it listened")


def scrape(port: str) -> Figures:
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as reply:
        return {name: float(value) for name, value in re.findall(r"(?m)^(\w+) (\S+)$", reply.read().decode())}


def example_ms(retick: str, game: str) -> float:
    """The CPU time that the example's own server takes for a tick, in real time, with a process for each bot."""
    start = [retick, str(EXAMPLES / game), "--seconds", str(WARM_SECONDS + TIMED_SECONDS + 2)]
    with ExitStack() as running:
        flags = ["--server", "--port", "any", "--metrics", "any", "--workers", "1", "--transport", "udp"]
        server = running.enter_context(
            subprocess.Popen(start + flags, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True))
        metrics, port = port_after(server, r"TCP port (\d+)"), port_after(server, r"listening on .*, port (\d+)")
        running.callback(server.communicate)
        for _ in range(PLAYERS[game]):
            bot = ["nice"] + start + ["--bot", "--port", port, "--rtt", "100", "--loss", "1"]
            running.enter_context(subprocess.Popen(bot, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        time.sleep(WARM_SECONDS)
        before = scrape(metrics)
        time.sleep(TIMED_SECONDS)
        after = scrape(metrics)
    if before["retick_clients"] != PLAYERS[game] or after["retick_clients"] != PLAYERS[game]:
        sys.exit(f"not every bot of {game} played throughout")
    seconds, ticks = (after[name] - before[name] for name in ("process_cpu_seconds_total", "retick_ticks_total"))
    return 1000 * seconds / ticks


def main(arguments: list[str]) -> None:
    if len(arguments) < 2 or not set(arguments[2:]) <= set(PLAYERS):
        sys.exit(__doc__)
    bench, retick, *games = arguments
    print("| Game | 1 core: players | Awake bodies | 2 cores: players | Awake bodies | A match, ms a tick | In Lua |")
    for game in games or PLAYERS:
        single = run(bench, game, 1, 1)
        one = search(bench, game, 1, max(1, int(0.5 * TICK_MS / single["p95_ms"])))
        two = search(bench, game, 2, max(1, int(1.4 * one["players"] / PLAYERS[game])))
        counts = " | ".join(f"{figures[key]:,.0f}" for figures in (one, two) for key in ("players", "awake_bodies"))
        print(f"| {game} | {counts} | {single['mean_ms']:.2f} | {example_ms(retick, game):.2f} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
