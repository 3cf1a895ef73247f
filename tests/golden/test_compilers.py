"""The hashes of the maths, the codec and examples/own_physics are the same from other compilers, levels and processors.

usage: test_compilers.py FOLDER NUMBERS PUCKS. The last two are this build's programs, which a release build makes with
gcc -O3. The other builds are kept in FOLDER, so only the first run compiles much."""

import pathlib
import shutil
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent.parent
BUILDS = {
    "gcc-O0": ("gcc -O0", []),
    "clang-O0": ("clang -O0", []),
    "clang-O3": ("clang -O3", []),
    "aarch64-O3": ("aarch64-linux-gnu-gcc -O3", ["qemu-aarch64"]),
}
FLAGS = '-std=c17 -ffp-contract=off -fno-math-errno -Wno-psabi -DRETICK_VERSION=\\"0\\"'
INCLUDES = ["include", "src", "tests", "examples/own_physics"]
# A host with no transport never calls these layers. Their symbols stay unresolved, so no build needs libsodium.
UNUSED_LAYERS = {"link", "replicate", "sim"}
PROGRAMS = {
    "numbers": ["tests/web/golden.c"],
    "pucks": ["tests/golden/pucks.c", "examples/own_physics/game.c", "examples/own_physics/physics.c"],
}


def ninja_file():
    sources = sorted(ROOT.glob("src/**/*.c"))
    core = [f"{path.relative_to(ROOT)}" for path in sources if path.relative_to(ROOT).parts[1] not in UNUSED_LAYERS]
    includes = " ".join(f"-Isource/{folder}" for folder in INCLUDES)
    lines = [
        f"rule compile\n  command = $cc {FLAGS} {includes} -MMD -MF $out.d -c $in -o $out\n  depfile = $out.d",
        "rule link\n  command = $cc -static -Wl,--unresolved-symbols=ignore-all $in -lm -o $out",
    ]
    for build, (compiler, _) in BUILDS.items():
        for source in sum(PROGRAMS.values(), core):
            lines.append(f"build {build}/{source}.o: compile source/{source}\n  cc = {compiler}")
        for program, own in PROGRAMS.items():
            objects = " ".join(f"{build}/{source}.o" for source in own + core)
            lines.append(f"build {build}/{program}: link {objects}\n  cc = {compiler}")
    return "\n".join(lines) + "\n"


def hashes(runner, programs):
    return [word for path in programs for word in subprocess.check_output([*runner, path], text=True).split()]


def main():
    tools = {"ninja"}.union(*({compiler.split()[0], *runner} for compiler, runner in BUILDS.values()))
    if missing := sorted(tool for tool in tools if not shutil.which(tool)):
        print(f"skipped without {', '.join(missing)}; ./build.sh test installs them")
        return 77
    folder = pathlib.Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    (folder / "source").unlink(missing_ok=True)
    (folder / "source").symlink_to(ROOT)
    (folder / "build.ninja").write_text(ninja_file())
    subprocess.run(["ninja", "--quiet", "-C", folder], check=True)

    results = {"this build": hashes([], sys.argv[2:])}
    for build, (_, runner) in BUILDS.items():
        results[build] = hashes(runner, [folder / build / program for program in PROGRAMS])
    for build, found in results.items():
        print(f"{build:12}", *found)
    return 0 if all(len(found) == 3 and found == results["this build"] for found in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
