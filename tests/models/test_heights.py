"""One terrain, saved in the ways that tools save a PNG or given as numbers, has one surface. Takes the program."""
import struct
import subprocess
import sys
import tempfile
import unittest
import zlib
from pathlib import Path
from typing import Callable

PROGRAM = sys.argv.pop(1)
WIDTH, DEPTH = 6, 4
GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6
# The first column and row of each pass of an interlaced file, and its steps.
ADAM7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
PLACES = [(0.1, 0.1), (4.9, 0.1), (0.1, 2.9), (2.3, 1.6)]
IMAGE = "{ image = 'land.png', size = [5, 15, 3] }"
RAYS = "function on_fixed_update() if tick() == 2 then " + "".join(
    f"print('height', cast({{ origin = {{ {x - 2.5}, 99, {z - 1.5} }}, translation = {{ y = -200 }} }}).point.y) "
    for x, z in PLACES) + "end end"


def level(column: int, row: int) -> int:
    """From 0 to 15. No turn or mirror leaves it alike."""
    return column + 3 * row


def chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def png(kind: int, bits: int, pixel: Callable[[int], list[int]], extra: bytes = b"", interlaced: bool = False,
        width: int = WIDTH) -> bytes:
    lines = b""
    for left, top, across, down in ADAM7 if interlaced else [(0, 0, 1, 1)]:
        for row in range(top, DEPTH, down):
            text = "".join(f"{part:0{bits}b}" for x in range(left, width, across) for part in pixel(level(x, row)))
            text += "0" * (-len(text) % 8)
            lines += b"\0" + int(text, 2).to_bytes(len(text) // 8, "big")
    header = struct.pack(">IIBBBBB", width, DEPTH, bits, kind, 0, 0, interlaced)
    packed = zlib.compress(lines)
    return (b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + extra + chunk(b"IDAT", packed[:9]) +
            chunk(b"IDAT", packed[9:]) + chunk(b"IEND", b""))


class Heights(unittest.TestCase):
    def run_game(self, field: str, image: bytes = b"", script: str = RAYS) -> subprocess.CompletedProcess[str]:
        with tempfile.TemporaryDirectory() as scratch:
            game = Path(scratch)
            (game / "project.toml").write_text("")
            (game / "land.png").write_bytes(image)
            (game / "main.lua").write_text(script)
            (game / "scene.toml").write_text(field and f"[[entity]]\nbody = 'static'\nshape.height_field = {field}\n")
            return subprocess.run([PROGRAM, "sim", game, "--seconds", "0.1", "--clients", "0"], capture_output=True,
                                  text=True, timeout=120)

    def assert_surface(self, done: subprocess.CompletedProcess[str]) -> None:
        self.assertEqual(done.returncode, 0, done.stderr)
        found = [float(line.split()[-1]) for line in done.stdout.splitlines() if "height" in line]
        self.assertEqual(len(found), len(PLACES))
        for height, (x, z) in zip(found, PLACES):
            self.assertAlmostEqual(height, x + 3 * z, delta=0.02)

    def assert_refused(self, done: subprocess.CompletedProcess[str], *words: str) -> None:
        self.assertNotEqual(done.returncode, 0)
        for word in words:
            self.assertIn(word, done.stderr)

    def test_images_as_tools_save_them(self) -> None:
        backward = chunk(b"PLTE", b"".join(bytes([17 * (15 - i)] * 3) for i in range(16)))
        tagged = chunk(b"gAMA", struct.pack(">I", 45455)) + chunk(b"sRGB", b"\0") + chunk(b"tEXt", b"Software\0Paint")
        images = {"4-bit grey": png(GREY, 4, lambda n: [n]), "8-bit grey": png(GREY, 8, lambda n: [17 * n]),
                  "16-bit grey": png(GREY, 16, lambda n: [4369 * n]), "RGB": png(RGB, 8, lambda n: [17 * n] * 3),
                  "16-bit RGBA": png(RGBA, 16, lambda n: [4369 * n] * 3 + [900]),
                  "grey and alpha": png(GREY_ALPHA, 8, lambda n: [17 * n, 0]),
                  "palette": png(PALETTE, 4, lambda n: [15 - n], backward),
                  "gamma": png(GREY, 16, lambda n: [4369 * n], tagged),
                  "interlaced": png(GREY, 16, lambda n: [4369 * n], interlaced=True)}
        for name, image in images.items():
            with self.subTest(name):
                self.assert_surface(self.run_game(IMAGE, image))

    def test_the_low_byte_of_16_bits_counts(self) -> None:
        self.assert_surface(self.run_game(IMAGE.replace("15", "65535"), png(GREY, 16, lambda n: [n])))

    def test_numbers_in_a_scene(self) -> None:
        rows = [[level(column, row) for column in range(WIDTH)] for row in range(DEPTH)]
        self.assert_surface(self.run_game(f"{{ heights = {rows} }}".replace("14]", "false]")))

    def test_a_script_spawns_an_image_and_many_numbers(self) -> None:
        spawn = "spawn { body = 'static', shape = { height_field = %s } } "
        image = spawn % "{ image = 'land.png', size = { 5, 15, 3 } }"
        self.assert_surface(self.run_game("", png(GREY, 4, lambda n: [n]), image + RAYS))
        rows = """local rows = {}
            for z = 1, %d do rows[z] = {} for x = 1, 513 do rows[z][x] = ((x - 1) * 5 + (z - 1) * 9) / 512 end end """
        numbers = spawn % "{ heights = rows, size = { 5, 1, 3 } }"
        self.assert_surface(self.run_game("", script=rows % 513 + numbers + RAYS))
        self.assert_refused(self.run_game("", script=rows % 520 + numbers), "at most 513 by 513")

    def test_a_script_reads_and_sets_layers(self) -> None:
        done = self.run_game("", script="""
            local e = spawn { body = 'dynamic', shape = { cylinder = { 1, 2 } }, layers = { 31, 2 } }
            assert(table.concat(e:layers(), ' ') == '2 31' and e:shape().cylinder[2] == 2)
            e:set_layers({}, { 20 })
            local layers, mask = e:layers()
            assert(#layers == 0 and #mask == 1 and mask[1] == 20)
            e:set_layer(17)
            layers, mask = e:layers()
            print('now', #layers, layers[1], mask[1], select(2, pcall(spawn, { layer = 1, layers = { 2 } })))
            """)
        self.assertRegex(done.stdout, r"now\s1\s17\s20\s.*has both layer and layers", done.stderr)

    def test_bad_images_are_refused_by_name(self) -> None:
        good = png(GREY, 4, lambda n: [n])
        for image, words in [(b"", "isn't a PNG"), (b"\xff\xd8\xff\xe0" * 9, "isn't a PNG"), (good[:50], "cut short"),
                             (png(GREY, 1, lambda n: [0], width=1), "1 by 4 pixels"),
                             (png(GREY, 1, lambda n: [0], width=4098), "use 2 to 4097")]:
            self.assert_refused(self.run_game(IMAGE, image), "scene.toml:3", "land.png", words)

    def test_bad_keys_are_refused_by_name(self) -> None:
        for field, words in [("{ image = 'land.png' }", "needs a size"), ("{ size = [1, 1, 1] }", "image or heights"),
                             ("{ hights = [] }", 'did you mean "heights"'), ("'land.png'", "a table with size"),
                             ("{ heights = [[0, 0], [0, 0, 0]] }", "the first row has 2"),
                             ("{ heights = [0, 0, 0, 0] }", "a list of heights"),
                             ("{ heights = [[0, 0], [0, nan]] }", "false for a hole"),
                             (IMAGE.replace("land", "../land"), "../land.png"), (IMAGE.replace("15", "0"), "size[")]:
            self.assert_refused(self.run_game(field, png(GREY, 4, lambda n: [n])), "scene.toml:3", words)


if __name__ == "__main__":
    unittest.main()
