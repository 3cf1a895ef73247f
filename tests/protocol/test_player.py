"""A client that knows only the docs plays on a real server, and decodes what the server's script says it had."""

import json
import math
import pathlib
import re
import signal
import subprocess
import sys
import tempfile
import time

FOLDER = pathlib.Path(__file__).parent
sys.path.insert(0, str(FOLDER.parent / "link"))
from layouts import INPUT  # noqa: E402
from player import ADOPTS, HAS_PHYSICS, PREDICTS, Player  # noqa: E402
from streams import f32  # noqa: E402

PARENT, EXACT, FORECAST = 3, 0, 1
MOVE = [256, -64]
EVERY_WAY_OF_CODING = {(kind, choice) for kind, choices in [(0, 5), (1, 8)] for choice in range(choices)}
EVERY_WAY_OF_CODING |= {("baselines", 3), ("set", True)}


def assert_near(decoded, truth, most, what):
    assert all(abs(a - b) <= most for a, b in zip(decoded, truth, strict=True)), (what, decoded, truth)


def assert_turned_alike(decoded, truth, most, what):
    sign = math.copysign(1, sum(a * b for a, b in zip(decoded, truth)))
    assert_near([sign * part for part in decoded], truth, most, what)


def check_fields(player, spawn, details, truth, is_owner):
    slot = player.terms.slots["Tag"]
    assert (slot in details) == ("count" in truth)
    if slot not in details:
        return
    words = {name: details[slot][field.words] for name, field in player.terms.components[slot].fields.items()}
    label = b"".join(word.to_bytes(4, "little", signed=True) for word in words["label"]).rstrip(b"\0")
    assert (words["count"], label.decode()) == ([truth["count"]], truth["label"])
    assert words["digits"] == [len(truth["digits"]), *truth["digits"], *[0] * (70 - len(truth["digits"]))]
    assert words["secret"] == [truth["secret"] if is_owner else 0]
    assert (words["mark"], spawn.once["mark"]) == ([0], [truth["mark"]])


def check_entry(player, spawn, pose, details, truth):
    step, head, name = player.terms.position_step, details["head"], spawn.blueprint.name
    check_fields(player, spawn, details, truth, False)
    if PARENT in details:
        return
    assert_near([steps * step for steps in pose.position], truth["position"], step / 2 + 2e-4, name)
    assert_turned_alike(pose.rotation, truth["rotation"], math.radians(player.terms.rotation_error) / 2, name)
    if head[0] & 3 == FORECAST:
        assert_near([2 * step * word for word in head[4:7]], truth["velocity"], step + 3e-4, name)
    if head[0] & 3 == EXACT:
        exact = [math.floor(f32(steps * step) * 4096 + 0.5) + more for steps, more in zip(pose.position, head[4:7])]
        assert_near([each / 4096 for each in exact], truth["position"], 1.3e-4, name)
    player.used["motion", head[0] & 3] += 1


def check_member(player, spawn, motion, details, truth):
    name = spawn.blueprint.name
    check_fields(player, spawn, details, truth, details[0][0] == player.terms.id)
    if PARENT in details:
        return
    for key in "position", "velocity", "spin":
        assert_near([each / 4096 for each in getattr(motion, key)], truth[key], 2.5e-4, (name, key))
    rotation = [part / 32768 for part in motion.rotation]
    rotation.insert(motion.dropped, math.sqrt(1 - sum(part * part for part in rotation)))
    assert_turned_alike(rotation, truth["rotation"], 1e-4, name)


def check(player, truths):
    decoded = [(check_entry, tick, at, *own) for at, each in player.entries.items() for tick, own in each.items()]
    decoded += [(check_member, tick, at, *own) for tick, each in player.sets.items() for at, own in each.items()]
    checked = 0
    for checker, tick, ordinal, motion, details in decoded:
        # A spawn may still be on its way, and the first snapshot may be of the tick before the avatar's first.
        spawn = player.spawns.get((ordinal, details["head"][1]))
        if spawn and tick > player.terms.tick:
            checker(player, spawn, motion, details, truths[tick, ordinal])
            checked += 1
    assert checked > 0.9 * len(decoded) and all(player.used["motion", kind] for kind in range(3))
    assert all((tick - 1, at) in truths and (tick, at) not in truths for at, tick in player.despawns)
    assert {(name, numbers) for name, _, _, numbers in player.effects} == {(b"thrown", (1, 2, 3, 0.5))}
    assert [rpc[:3] for rpc in player.rpcs] == [(0, 0, b"small"), (0, 5, b"large")]
    assert b"0123456789" * 900 in player.rpcs[1][3]

    ordinal, (_, avatar) = next(item for item in player.sets[max(player.sets)].items() if INPUT in item[1][1])
    assert avatar[0][0] == player.terms.id and avatar[0][1] & 64
    assert any(each[ordinal][1].get(INPUT) == [0, *MOVE] for each in player.sets.values())
    blueprint = player.spawns[ordinal, avatar["head"][1]].blueprint
    assert (blueprint.name, blueprint.controller, blueprint.options) == ("Walker", 1, {7: 3})
    print(f"checked {checked} states")


def outlast_stall(player, server):
    """The server then takes no input until the player has answered its report of the stall."""
    server.send_signal(signal.SIGSTOP)
    time.sleep(1.2)
    server.send_signal(signal.SIGCONT)
    while player.skipped_stamps < 4000:
        player.hear()
    assert player.stalls != 0


def play(port, server):
    player = Player(port, b"protocol", PREDICTS | ADOPTS | HAS_PHYSICS)
    while not player.scene:
        player.hear()
        player.answer([0] * len(MOVE))
    outlast_stall(player, server)
    for packet in range(5000):
        # Refusing some varies the baselines' ages.
        player.hear(refuses_payload=packet % 7 == 6)
        player.answer(MOVE)
        has_messages = player.despawns and len(player.rpcs) == 2
        if len(player.sets) > 70 and has_messages and EVERY_WAY_OF_CODING <= set(player.used):
            break
    assert EVERY_WAY_OF_CODING <= set(player.used), player.used

    second = Player(port, b"protocol", 0, player.terms.simulation_and_schema + player.scene.digest)
    while not second.terms:
        second.hear()
    return player


def main():
    command = [sys.argv[1], FOLDER / "game", "--server", "--port", "any", "--seconds", "200"]
    with tempfile.TemporaryFile("w+") as printed:
        with subprocess.Popen(command, stdout=printed, stderr=subprocess.PIPE, text=True) as server:
            try:
                port = next(found for line in server.stderr if (found := re.search(r"listening on .*port (\d+)", line)))
                player = play(int(port[1]), server)
                server.terminate()
                assert server.wait(20) == 0
            finally:
                server.kill()
        printed.seek(0)
        truths = [json.loads(line[line.index("{") :]) for line in printed if '"ordinal"' in line]
    check(player, {(truth["tick"], truth["ordinal"]): truth for truth in truths})


if __name__ == "__main__":
    main()
