"""Puts the built library, and all that it needs but the C library, into addons/retick and a zip."""

import argparse
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = "libretick_godot.so"
RUNTIME = "libretick_cxx.so"
# Under names of their own, so that the loader never takes one for another add-on's, or for a graphics driver's.
BUNDLED = {"libJolt": "libretick_jolt_physics.so", "libsodium": "libretick_sodium.so",
           "libjansson": "libretick_jansson.so"}
SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread)\.so|ld-linux")
WINDOWS_SYSTEM = re.compile(r"(kernel32|msvcrt|ws2_32|advapi32|api-ms-win-[\w-]+)\.dll", re.IGNORECASE)


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def needs(library: Path) -> list[str]:
    return run("patchelf", "--print-needed", library).split()


def link_runtime(users: list[Path], compiler: str, target: Path) -> None:
    """Makes a C++ runtime that exports only what `users` call, so that no state is shared with the system's."""
    versions: dict[str, set[str]] = {}
    for user in users:
        for name, version in re.findall(r" [Uw] (\S+)@((?:GLIBCXX|CXXABI)_\S+)", run("nm", "-D", user)):
            versions.setdefault(version, set()).add(name)
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder) / "versions.map"
        nodes = [f"{version} {{ global: {'; '.join(sorted(names))}; }};" for version, names in sorted(versions.items())]
        script.write_text("\n".join([*nodes, "PRIVATE { local: *; };"]))
        wanted = [f"-Wl,-u,{name}" for names in versions.values() for name in sorted(names)]
        run(compiler, "-shared", "-o", target, *wanted, run(compiler, "-print-file-name=libstdc++.a").strip(),
            "-static-libstdc++", "-static-libgcc", f"-Wl,--version-script={script},--gc-sections,-soname,{target.name}",
            "-s")


def licence_of(file: Path) -> Path:
    """Where Debian, Arch or Fedora keep it."""
    if shutil.which("dpkg-query"):
        owner = subprocess.run(["dpkg-query", "-S", f"*/{file.resolve().name}"], capture_output=True, text=True,
                               check=False).stdout.split(":")[0]
        if owner and (found := Path("/usr/share/doc", owner, "copyright")).exists():
            return found
    stem = file.name.split(".")[0]
    for name in (stem, stem.removeprefix("lib"), *(["gcc-libs", "libgcc"] if stem == "libstdc++" else [])):
        for found in sorted(Path("/usr/share/licenses", name).glob("*")):
            return found
    sys.exit(f"package.py: the licence of {file} was not found; install its package with its documents")


def bundle_linux(built: Path, compiler: str, addon: Path) -> None:
    folder = addon / "bin/linux"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    places = {name: Path(path) for name, path in re.findall(r"(\S+) => (/.*) \(", run("ldd", built))}
    renamed = {name: BUNDLED[stem] for name in needs(built) if (stem := name.split(".")[0]) in BUNDLED}
    copies = {folder / LIBRARY: built, **{folder / new: places[old] for old, new in renamed.items()}}
    for copy, source in copies.items():
        run("strip", "--strip-unneeded", "-o", copy, source)
    link_runtime(list(copies), compiler, folder / RUNTIME)
    for copy in copies:
        for name in needs(copy):
            if name.startswith("libgcc_s") and "@GCC_" not in run("nm", "-D", copy):
                run("patchelf", "--remove-needed", name, copy)
            elif name in renamed or name.startswith("libstdc++"):
                run("patchelf", "--replace-needed", name, renamed.get(name, RUNTIME), copy)
            elif not SYSTEM.match(name):
                sys.exit(f"package.py: {copy.name} needs {name}, which the add-on lacks; add it to BUNDLED")
        run("patchelf", "--set-soname", copy.name, copy)
        run("patchelf", "--set-rpath", "$ORIGIN", copy)
    for name in renamed:
        if not name.startswith("libJolt"):
            shutil.copyfile(licence_of(places[name]), addon / f"licenses/{name.split('.')[0]}.txt")
    runtime = Path(run(compiler, "-print-file-name=libstdc++.so").strip())
    shutil.copyfile(licence_of(runtime), addon / "licenses/gcc-runtime.txt")


def bundle_windows(built: Path, compiler: str, sodium: Path, addon: Path) -> None:
    """Jolt and MinGW's runtime are inside `built`. `sodium` is the conda prefix that has libsodium."""
    def tool(name: str) -> str:
        return f"{run(compiler, '-dumpmachine').strip()}-{name}"

    for name in re.findall(r"DLL Name: (\S+)", run(tool("objdump"), "-p", built)):
        if name != "libsodium.dll" and not WINDOWS_SYSTEM.fullmatch(name):
            sys.exit(f"package.py: {built.name} needs {name}, which the add-on lacks; link it statically")
    record = json.loads(next(sodium.glob("conda-meta/libsodium-*.json")).read_text())
    licences = {"libsodium": Path(record["extracted_package_dir"], "info/licenses/LICENSE"),
                "gcc-runtime": Path("/usr/share/doc/gcc-mingw-w64-base/copyright"),
                "mingw-w64": Path("/usr/share/doc/mingw-w64-common/copyright")}
    for name, file in licences.items():
        if not file.exists():
            sys.exit(f"package.py: the licence {file} is missing; install its package again, with its documents")
        shutil.copyfile(file, addon / f"licenses/{name}-windows.txt")
    folder = addon / "bin/windows"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    run(tool("strip"), "--strip-unneeded", "-o", folder / built.name, built)
    shutil.copyfile(sodium / "Library/bin/libsodium.dll", folder / "libsodium.dll")


def describe(addon: Path) -> str:
    """The .gdextension file, for each platform that has been built. An export copies the dependencies too."""
    libraries, dependencies = [], []
    for main in sorted(addon.glob("bin/*/*retick_godot.*")):
        machine = "arm64" if main.parent.name == "linux" and platform.machine() == "aarch64" else "x86_64"
        features = f"{main.parent.name}.{machine}.single"
        others = [f'"{path.relative_to(addon)}": ""' for path in sorted(main.parent.iterdir()) if path != main]
        libraries.append(f'{features} = "{main.relative_to(addon)}"')
        dependencies.append(f"{features} = {{{', '.join(others)}}}")
    icons = [f'{path.stem} = "{path.relative_to(addon).as_posix()}"' for path in sorted(addon.glob("icons/*.svg"))]
    return "\n".join(["[configuration]", 'entry_symbol = "retick_godot_init"', 'compatibility_minimum = "4.5"',
                      "reloadable = true", "", "[libraries]", *libraries, "", "[dependencies]", *dependencies, "",
                      "[icons]", *icons, ""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("library", "jolt-licence", "output"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    for name in ("compiler", "version"):
        parser.add_argument(f"--{name}", required=True)
    parser.add_argument("--windows-sodium", type=Path, help="for a Windows library: libsodium's conda prefix")
    given = parser.parse_args()
    addon = given.output / "addons/retick"
    shutil.copytree(ROOT / "godot/addons/retick", addon, dirs_exist_ok=True)
    (addon / "licenses").mkdir(exist_ok=True)
    shutil.copyfile(ROOT / "LICENSE", addon / "licenses/Retick.txt")
    shutil.copyfile(given.jolt_licence, addon / "licenses/Jolt.txt")
    if given.windows_sodium:
        bundle_windows(given.library, given.compiler, given.windows_sodium, addon)
    else:
        bundle_linux(given.library, given.compiler, addon)
    (addon / "retick.gdextension").write_text(describe(addon))

    for old in given.output.glob("retick-godot-*.zip"):
        old.unlink()
    archive = given.output / f"retick-godot-{given.version}.zip"
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as packed:
        for path in sorted(addon.rglob("*")):
            packed.write(path, path.relative_to(given.output))
    example = given.output / "example"
    shutil.copytree(ROOT / "examples/godot", example, dirs_exist_ok=True)
    shutil.rmtree(example / "addons", ignore_errors=True)
    shutil.copytree(addon, example / "addons/retick")
    # The editor writes this list. With it the example also runs before it has been opened there.
    (example / ".godot").mkdir(exist_ok=True)
    (example / ".godot/extension_list.cfg").write_text("res://addons/retick/retick.gdextension\n")
    print(f"made {archive}")


if __name__ == "__main__":
    main()
