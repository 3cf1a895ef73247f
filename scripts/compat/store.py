"""Makes the files of this release that every later one must open: two keys and two recordings, with what they hold.

usage: store.py RETICK. They go in tests/compat/stored/VERSION. A release that has its files keeps them."""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import program

STORED = Path(__file__).resolve().parents[2] / "tests/compat/stored"
# Long enough for the project to load its second scene.
RECORDED_SECONDS = "7"


def output(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).strip()


def playback(retick: Path, recording: Path) -> dict[str, int | str]:
    """All that a recording holds, in brief."""
    done = subprocess.run([retick, "replay", recording, "--headless", "--poses"], capture_output=True, text=True,
                          check=False)
    if done.returncode != 0 or "cut short" in done.stderr:
        raise RuntimeError(f"{recording} doesn't play to its end: {done.stderr}")
    poses = [line for line in done.stdout.splitlines() if line.startswith("pose ")]
    return {"frames": len({pose.split()[1] for pose in poses}), "poses": len(poses), "last_pose": poses[-1],
            "rollbacks": done.stdout.count("rolled back"), "sha256": hashlib.sha256(done.stdout.encode()).hexdigest()}


def record(retick: Path, project: Path, folder: Path) -> None:
    log = folder / "log"
    command: list[str | Path] = [retick, project, "--server", "--port", "any", "--record", folder / "server.rec"]
    with program.running(command, log) as server:
        port = program.await_line(server, log, r"listening on \S+ port (\d+)")
        output(retick, project, "--bot", "--port", port, "--rtt", "80", "--loss", "2", "--seconds", RECORDED_SECONDS,
               "--record", folder / "client.rec")


def main(retick: Path) -> int:
    release = STORED / program.version_of(retick)
    if (release / "expected.json").exists():
        return 0
    # This one plays a match with rollbacks. A later release's own project only holds the keys that it added.
    project = STORED / "0.1.0/project"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        record(retick, project, folder)
        played = playback(retick, folder / "client.rec")
        if not played["rollbacks"]:
            print("the recording caught no rollback; try again on an idle machine", file=sys.stderr)
            return 1
        expected = {"server.key": output(retick, "keygen", folder / "server.key"),
                    "issuer.key": output(retick, "keygen", folder / "issuer.key", "--issuer"),
                    "client.rec": played, "server.rec": playback(retick, folder / "server.rec")}
        release.mkdir(exist_ok=True)
        for file in expected:
            shutil.copyfile(folder / file, release / file)
    (release / "expected.json").write_text(json.dumps(expected, indent=2) + "\n")
    print(f"Stored two keys and two recordings in {release}")
    return 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
