"""Uses Retick as a game's author would. The argument names the test; tests/install/extra.cmake sets the environment."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import urllib.request
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = Path(os.environ["BUILD"])
CMAKE = os.environ["CMAKE"]
NAMES = os.environ["NAMES"].split()
WORK = BUILD / "tests/installs"
PREFIX = WORK / "moved"
LIB = PREFIX / os.environ["LIBDIR"]


def run(*command, **options):
    done = subprocess.run(command, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
    assert done.returncode == 0, f"{shlex.join(map(str, command))}\n{done.stdout}"
    return done.stdout


def fresh(name):
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def loaded(program):
    """The files of Retick and Jolt that a program loads, by name."""
    found = re.findall(r"(libretick_\w+|libJolt)\.so\S* => (\S+)", run("ldd", program))
    return {name: Path(path).resolve() for name, path in found}


def check_linking(program, is_shared):
    files = loaded(program)
    assert ("libretick_core" in files) == is_shared, files
    assert all(PREFIX.resolve() in path.parents for path in files.values()), files


def check_minimal(program, is_shared):
    check_linking(program, is_shared)
    assert "Crate is at x = 2.00" in run(program, "server", "0", "0.1")


def check_contraction(build, source):
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = [entry["command"] for entry in entries if entry["file"].endswith(source)]
    assert len(commands) == 2 and all("-ffp-contract=off" in command for command in commands), commands


def test_prefix():
    first = fresh("first")
    run(CMAKE, "--install", BUILD, "--prefix", first)
    shutil.rmtree(PREFIX, ignore_errors=True)
    first.rename(PREFIX)
    for file in [*LIB.glob("cmake/retick/*"), *LIB.glob("pkgconfig/*")]:
        for folder in (ROOT, BUILD):
            assert not re.search(rf'([\s"=;:,]|-[IL]){re.escape(str(folder))}\b', file.read_text()), file
    for file in [PREFIX / "bin/retick", *LIB.glob("*.so")]:
        paths = re.search(r"R(?:UN)?PATH +(\S+)", run("objdump", "-p", file))[1]
        assert all(path.startswith("$ORIGIN") for path in paths.split(":")), (file, paths)
    assert "Jorrit Rouwe" in (PREFIX / "share/doc/retick/LICENSE.Jolt").read_text()
    assert "PUC-Rio" in (PREFIX / "share/doc/retick/LICENSE.Lua").read_text()
    assert (PREFIX / "share/man/man1/retick.1").is_file()


def test_exports():
    def names(*arguments):
        return set(re.findall(r"^\w+ \w (\S+)$", run("nm", "--defined-only", *arguments), re.M))

    assert {file.name for file in LIB.glob("*.a")} == {f"libretick_{name}.a" for name in NAMES}
    exported = []
    for name in NAMES:
        static = names("--extern-only", LIB / f"libretick_{name}.a")
        shared = names("--dynamic", LIB / f"libretick_{name}.so")
        assert static == shared, (name, static ^ shared)
        exported += static
    left_out = {"websocket", "webtransport"} - set(NAMES)
    headers = [file for file in PREFIX.glob("include/retick/*") if file.stem not in left_out]
    declared = re.findall(r"^RTK_API [^(;]*?\b(rtk_\w+)\(", "".join(file.read_text() for file in headers), re.M)
    assert len(declared) > 100
    assert sorted(exported) == sorted(declared), set(exported) ^ set(declared)


def test_find_package():
    build = fresh("find_package")
    run(CMAKE, "-S", HERE / "installed", "-B", build, f"-DCMAKE_PREFIX_PATH={PREFIX}")
    run(CMAKE, "--build", build)
    check_contraction(build, "minimal/main.c")
    for kind in ("", "_shared"):
        check_minimal(build / f"minimal{kind}", bool(kind))
        check_linking(build / f"adapters{kind}", bool(kind))
        assert run(build / f"adapters{kind}").startswith("Retick ")
        assert ".preinit_array" in run("objdump", "-h", build / f"minimal{kind}")
    run(CMAKE, build, "-DENGINE=ON")
    run(CMAKE, "--build", build, "--target", "engine")
    run(build / "engine")


def test_pkg_config():
    def flags(*arguments):
        return shlex.split(run("pkg-config", *arguments, env={**os.environ, "PKG_CONFIG_PATH": str(LIB / "pkgconfig")}))

    folder = fresh("pkg_config")
    modules = [f"retick-{name}" for name in NAMES]
    assert "-ffp-contract=off" in flags("--cflags", "retick-core")
    shared = [*flags("--libs", *modules), f"-Wl,-rpath,{LIB}"]
    static = ["-Wl,-Bstatic", *flags("--libs", *modules), "-Wl,-Bdynamic,--as-needed",
              *flags("--libs", "--static", *modules)]
    for libraries in (shared, static):
        for source in (ROOT / "examples/minimal/main.c", HERE / "installed/adapters.c"):
            run(os.environ["CC"], source, "-o", folder / source.stem, *flags("--cflags", *modules), *libraries)
        check_minimal(folder / "main", libraries is shared)
        assert run(folder / "adapters") == f"Retick {flags('--modversion', 'retick-core')[0]}\n"


def test_program():
    folder = fresh("program")
    retick = PREFIX / "bin/retick"
    check_linking(retick, False)
    run(retick, "new", "game", cwd=folder)
    has_page = "websocket" in NAMES and (ROOT / "build/web/page/index.html").exists()
    command = [retick, "game", "--server", "--addr", "127.0.0.1", "--port", "any", "--seconds", "300",
               "--transport", "udp,websocket" if has_page else "udp"]
    with subprocess.Popen(command, cwd=folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            log = ""
            while "listening on" not in log or (has_page and "play in a browser" not in log):
                line = server.stdout.readline()
                assert line, log
                log += line
            if has_page:
                address = re.search(r"play in a browser at (\S+)", log)[1]
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                    assert page.read() == (PREFIX / "share/retick/page/index.html").read_bytes()
            port = re.search(r"listening on .*port (\d+)", log)[1]
            figures = run(retick, "game", "--bot", "--port", port, "--seconds", "2", cwd=folder)
            assert re.search(r"^client \d+:", figures, re.M), figures
        finally:
            server.terminate()
    assert server.returncode == 0
    if has_page:
        run(retick, "export", "game", "site", cwd=folder)
        for built in (ROOT / "build/web/page").iterdir():
            assert (PREFIX / "share/retick/page" / built.name).read_bytes() == built.read_bytes(), built
            assert built.suffix == ".gz" or (folder / "site" / built.name).read_bytes() == built.read_bytes(), built


def test_fetch_content():
    folder = fresh("fetch_content")
    with tarfile.open(folder / "retick.tar", "w") as archive:
        for name in ("CMakeLists.txt", "cmake", "include", "src", "adapters"):
            archive.add(ROOT / name, f"retick/{name}")
    build = folder / "build"
    run(CMAKE, "-S", HERE / "fetched", "-B", build, f"-DARCHIVE={folder}/retick.tar")
    run(CMAKE, "--build", build)
    check_contraction(build, "own_physics/game.c")
    assert not loaded(build / "game") and "libretick_core" in loaded(build / "game_shared")
    assert run(build / "game") == run(build / "game_shared") != ""
    run(CMAKE, "--install", build, "--prefix", folder / "prefix")
    assert [file.name for file in (folder / "prefix").rglob("*") if file.is_file()] == ["game"]


def test_jolt_source():
    """The install rules also take a Jolt that the build makes. A stand-in gives the target; nothing is compiled."""
    folder = fresh("jolt_source")
    files = {
        "LICENSE": "The stand-in's licence\n",
        "Jolt/Jolt.h": "",
        "Build/library.cpp": "",
        "Build/CMakeLists.txt": """
            add_library(Jolt STATIC library.cpp)
            target_include_directories(Jolt PUBLIC
                $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../> $<INSTALL_INTERFACE:include/>)
            target_compile_definitions(Jolt PUBLIC $<$<CONFIG:Release>:CHOSEN> $<$<CONFIG:Debug>:OTHER>)
        """,
    }
    for name, text in files.items():
        (folder / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "source" / name).write_text(text)
    archive = shutil.make_archive(str(folder / "jolt"), "tar", folder, "source")
    run(CMAKE, "-S", ROOT, "-B", folder / "build", "-DCMAKE_BUILD_TYPE=Release", "-DRETICK_ADAPTERS=OFF",
        "-DRETICK_WITH_JOLT=ON", "-DCMAKE_DISABLE_FIND_PACKAGE_Jolt=ON", f"-DRETICK_JOLT_URL={archive}")
    settings = (folder / "build/install/Release/retick-jolt.cmake").read_text()
    assert "libJolt.a" in settings and "CHOSEN" in settings and "OTHER" not in settings, settings
    assert (folder / "build/install/LICENSE.Jolt").read_text() == files["LICENSE"]


globals()[f"test_{sys.argv[1]}"]()
