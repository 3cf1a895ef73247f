#!/usr/bin/env python3
"""Prints the table of docs/reference/picture.md: the picture figures of the examples on three links, at their worst."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
CLIENTS: dict[str, int] = {"cubes": 8, "arena": 4, "soccer": 4, "movers": 2, "views": 1, "ring": 16, "course": 16}
LINK: list[str] = ["--jitter", "20", "--loss", "5"]
ALL = ("avatar", "players", "bodies")

# A heading; the groups, flaw and figure that it is the largest of; and what that is multiplied by.
COLUMNS: list[tuple[str, tuple[str, ...], str, str, int]] = [
    ("Avatar over 10 cm off, %", ("avatar",), "off_path", "pct", 1),
    ("Players off, cm", ("players",), "off_path", "p99", 100),
    ("Bodies off, cm", ("bodies",), "off_path", "p99", 100),
    ("Too fast, m/s", ALL, "too_fast", "p99", 1),
    ("Too slow, m/s", ALL, "too_slow", "p99", 1),
    ("Spin too fast, rad/s", ALL, "spin_too_fast", "p99", 1),
    ("Spin too slow, rad/s", ALL, "spin_too_slow", "p99", 1),
    ("Inside, %", ALL, "inside", "pct", 1),
    ("Frozen, %", ALL, "frozen", "pct", 1),
]

Client = dict[str, Any]


def simulate(options: argparse.Namespace, example: str, rtt: int, seed: int) -> list[Client]:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        command = [options.retick, "sim", str(ROOT / "examples" / example), "--clients", str(CLIENTS[example]),
                   "--seconds", str(options.seconds), "--rtt", str(rtt), *LINK, "--seed", str(seed)]
        run = subprocess.run([*command, "--report", str(report)], capture_output=True, text=True, check=False)
        if run.returncode != 0:
            sys.exit(f"{' '.join(command)} failed:\n{run.stderr[-2000:]}")
        clients: list[Client] = json.loads(report.read_text())["clients"]
        return clients


def cells(runs: list[list[Client]]) -> list[str]:
    """The correction of the median client in the worst run, then each figure of the worst client in any run."""
    correction = max(statistics.median(client["correction_p99_m"] for client in run) for run in runs)
    pictures = [client["picture"] for run in runs for client in run]
    result = [f"{100 * correction:.1f}"]
    for _, groups, flaw, figure, scale in COLUMNS:
        measured = [each[group][flaw][figure] for each in pictures for group in groups if each[group][flaw]["frames"]]
        result.append(f"{scale * max(measured):.1f}" if measured else "-")
    return [*result, str(max(each["full_sets"] for each in pictures))]


def print_row(row: list[str]) -> None:
    print("| " + " | ".join(row) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--examples", nargs="+", choices=CLIENTS, default=list(CLIENTS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3, 4, 5])
    parser.add_argument("--rtts", nargs="+", type=int, default=[50, 150, 300], metavar="MS")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many seeds run at once")
    parser.add_argument("--retick", default=str(ROOT / "build/release/retick"), help="the program")
    options = parser.parse_args()
    if not os.access(options.retick, os.X_OK):
        sys.exit(f"{options.retick} can't be run; build it with ./build.sh, or name it with --retick")

    headings = ["Example", "RTT, ms", "Correction, cm", *(column[0] for column in COLUMNS), "Full sets"]
    print_row(headings)
    print("|---" * len(headings) + "|")
    with ThreadPoolExecutor(options.jobs) as pool:
        for example in options.examples:
            for rtt in options.rtts:
                runs = [pool.submit(simulate, options, example, rtt, seed) for seed in options.seeds]
                print_row([f"{example}, {CLIENTS[example]} players" if CLIENTS[example] > 1 else example, str(rtt),
                           *cells([run.result() for run in runs])])


if __name__ == "__main__":
    main()
