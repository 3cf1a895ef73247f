"""Runs the same Lua in a script and in Lua's own interpreter, and prints the ratio of their processor times.

usage: lua_cost.py RETICK STOCK_LUA"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS = 5
KEYS = "local t = {} for i = 1, 10000 do t['k' .. i] = i end "
WORKLOADS = {
    "arithmetic": "local x = 0.0 for i = 1, 1e7 do x = x * 0.5 + i % 7 end",
    "calls": "local function f(n) return n < 2 and n or f(n - 1) + f(n - 2) end f(32)",
    "new vectors": "for i = 1, 1e6 do local _ = {x = i, y = i, z = i} end",
    "squares": "local x = 0.0 for i = 1, 1e7 do x = i ^ 2 end",
    "pairs, 3 keys": "local t = {x = 1, y = 2, z = 3} for _ = 1, 1e6 do for _ in pairs(t) do end end",
    "pairs, 10,000 keys": KEYS + "for _ = 1, 400 do for _ in pairs(t) do end end",
    "pairs, a list": "local t = {} for i = 1, 10000 do t[i] = i end for _ = 1, 400 do for _ in pairs(t) do end end",
    "pairs, 30 new keys": "for _ = 1, 3e4 do local t = {} for i = 1, 30 do t[-i] = i end for _ in pairs(t) do end end",
    "next(t), 10,000 keys": KEYS + "for _ = 1, 4e6 do next(t) end",
    "patterns": "local s = ('word 123, '):rep(1000) for _ = 1, 500 do s:gsub('(%a+) (%d+)', '%2 %1') end",
    "sort": "local t = {} for i = 1, 2e5 do t[i] = i * 7919 % 99991 end table.sort(t, function(a, b) return a > b end)",
    "coroutines": "for _ = 1, 2e5 do coroutine.wrap(function() coroutine.yield() end)() end",
}


def seconds_of(command: list[str]) -> float:
    """The least of several runs."""
    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    times = []
    for _ in range(RUNS):
        before = used()
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != 0:
            sys.exit(done.stderr)
        times.append(used() - before)
    return min(times)


def main(retick: str, stock: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "project.toml").write_text("[limits]\nmax_script_instructions = 100_000_000_000\n")
        Path(folder, "scene.toml").touch()
        script = Path(folder, "main.lua")

        def measure(source: str) -> tuple[float, float]:
            script.write_text(f"if net_is_server and not net_is_server() then return end\n{source}\n")
            return seconds_of([retick, "sim", folder, "--seconds", "0.5"]), seconds_of([stock, str(script)])

        our_start, stock_start = measure("")
        for name, source in WORKLOADS.items():
            ours, theirs = measure(source)
            print(f"{name:24}{(ours - our_start) / (theirs - stock_start):6.1f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
