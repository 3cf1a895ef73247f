"""One solid, saved in the ways that tools save it, collides alike as a mesh and as a hull. Takes the program's path."""
import json
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Callable, Sequence

from gltf_writer import MARK, Gltf, Json, Rows, data_uri, obj

PROGRAM = sys.argv.pop(1)
HALF = 0.5 ** 0.5


def top(x: float, z: float) -> float:
    """The solid's top slopes both ways, and its base is off the origin, so that no turn or mirror leaves it alike."""
    return 2 + x / 4 + z / 8


CORNERS = [(-2, -1), (-2, 3), (4, 3), (4, -1)]
POINTS = [(x, top(x, z), z) for x, z in CORNERS] + [(x, 0, z) for x, z in CORNERS]
QUADS = [(0, 1, 2, 3), (7, 6, 5, 4), (0, 4, 5, 1), (1, 5, 6, 2), (2, 6, 7, 3), (3, 7, 4, 0)]
TRIANGLES = [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]
INSIDE_OUT = [(a, c, b) for a, b, c in TRIANGLES]
ON_TOP = [(-1.9, -0.9), (3.9, 2.9), (-1.9, 2.9), (3.9, -0.9), (1, 0.3)]
BESIDE = [(-2.1, 0), (4.1, 0), (0, -1.1), (0, 3.1)]


def moved(change: Callable[[float, float, float], Sequence[float]]) -> Rows:
    return [change(*point) for point in POINTS]


def solid(points: Rows = POINTS, triangles: Sequence[Sequence[int]] = TRIANGLES, **node: object) -> Gltf:
    file = Gltf()
    file.mesh(points, triangles)
    file.json["nodes"][0].update(node)
    return file


def primitive_of(file: Gltf) -> Json:
    primitive: Json = file.json["meshes"][0]["primitives"][0]
    return primitive


def scaling(factor: float, y: float = 0) -> list[float]:
    return [factor, 0, 0, 0, 0, factor, 0, 0, 0, 0, factor, 0, 0, y, 0, 1]


def skinned() -> Gltf:
    """An armature in centimetres, as Mixamo's are. The mesh's own node, which is far off, must not count."""
    file = solid(translation=[500, 0, 0], skin=0)
    file.json["nodes"] += [{"scale": [0.01] * 3, "children": [0, 2]}, {"translation": [0, 100, 0], "children": [3]},
                           {"translation": [0, 200, 0]}]
    file.json["scenes"] = [{"nodes": [1]}]
    unbind = file.accessor([scaling(100, -100), scaling(100, -300)])
    file.add("skins", {"joints": [2, 3], "inverseBindMatrices": unbind})
    primitive_of(file)["attributes"].update(JOINTS_0=file.accessor([(0, 1, 0, 0)] * 8, "B"),
                                            WEIGHTS_0=file.accessor([(170, 84, 0, 0)] * 8, "B", normalized=True))
    return file


class Case(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.game = self.scratch / "game"
        self.write("project.toml", b"")

    def write(self, name: str, data: bytes) -> str:
        (self.game / name).parent.mkdir(parents=True, exist_ok=True)
        (self.game / name).write_bytes(data)
        return name

    def pack(self, name: str, file: Gltf, *flags: str) -> str:
        file.pack(self.game / name, *flags)
        return name

    def run_game(self, scene: str, script: str = "") -> subprocess.CompletedProcess[str]:
        self.write("scene.toml", scene.encode())
        self.write("main.lua", script.encode())
        return subprocess.run([PROGRAM, "sim", self.game, "--seconds", "0.1", "--clients", "0"], capture_output=True,
                              text=True, errors="replace", timeout=120)

    def heights(self, name: str, kind: str, places: Sequence[tuple[float, float]]) -> list[float]:
        """Where a ray from above meets it; -1 for a miss. A mesh that is inside out is met at its base."""
        rays = "".join(f"ray({x}, {z}) " for x, z in places)
        done = self.run_game(f"[[entity]]\nbody = 'static'\nshape = {{ {kind} = '{name}' }}\nmodel = '{name}'\n", """
            local function ray(x, z)
                local hit = cast({ origin = { x, 9, z }, translation = { y = -20 } })
                print("height", hit and hit.point.y or -1)
            end
            function on_fixed_update() if tick() == 2 then """ + rays + " end end")
        self.assertEqual(done.returncode, 0, done.stderr)
        found = [float(line.split()[-1]) for line in done.stdout.splitlines() if "height" in line]
        self.assertEqual(len(found), len(places))
        return found

    def assert_solid(self, *names: str) -> None:
        for name in names:
            for kind in ("mesh", "hull"):
                with self.subTest(name=name, kind=kind):
                    expected = [top(x, z) for x, z in ON_TOP] + [-1] * len(BESIDE)
                    for height, right in zip(self.heights(name, kind, ON_TOP + BESIDE), expected):
                        self.assertAlmostEqual(height, right, delta=0.005)

    def assert_refused(self, name: str, *words: str) -> None:
        for key in (f"body = 'static'\nshape = {{ mesh = '{name}' }}", f"model = '{name}'"):
            done = self.run_game(f"[[entity]]\n{key}\n")
            self.assertEqual(done.returncode, 2, done.stderr)
            for word in (name, "scene.toml:", *words):
                self.assertIn(word, done.stderr)


class Accepted(Case):
    def test_nodes_place_turn_scale_and_mirror(self) -> None:
        nested = solid(moved(lambda x, y, z: (-z / 2, (y - 1) * 4, x)), scale=[2, 0.25, 1])
        nested.json["nodes"].append({"rotation": [0, HALF, 0, HALF], "translation": [0, 1, 0], "children": [0]})
        nested.json["scenes"] = [{"nodes": []}, {"nodes": [1]}]
        nested.json["scene"] = 1
        twice = solid(moved(lambda x, y, z: (-x, y, -z)), scale=[-1, 1, 1])
        twice.json["nodes"].append({"scale": [1, 1, -1], "children": [0]})
        del twice.json["scenes"], twice.json["scene"]
        swap = [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 0, 0, 0.5, 0, 1]
        files = [nested, twice,
                 solid(moved(lambda x, y, z: (-x, y, z)), INSIDE_OUT, scale=[-1, 1, 1]),
                 solid(moved(lambda x, y, z: (-x * 100, -y * 100, -z * 100)), INSIDE_OUT, scale=[-0.01] * 3),
                 solid(moved(lambda x, y, z: (z, y - 0.5, x)), INSIDE_OUT, matrix=swap)]
        for i, file in enumerate(files):
            self.assert_solid(self.write(f"plain{i}.glb", file.glb()))
        self.assert_solid(self.pack("packed.glb", files[2], "-kn", "-cc"))

    def test_text_as_editors_save_it(self) -> None:
        named = solid(name="Tür").text()
        text = obj(POINTS, QUADS)
        self.assert_solid(self.write("mark.gltf", MARK + named.replace(b"\n", b"\r\n")),
                          self.write("latin.GLTF", named.decode().encode("latin-1")),
                          self.write("zeros.glb", solid().glb(padding=b"\0")),
                          self.write("mark.obj", MARK + text.encode()),
                          self.write("windows.obj", text.replace("\n", "\r\n").rstrip().encode()),
                          self.write("tabs.obj", text.replace(" ", "\t").encode()))

    def test_an_obj_with_indents_comments_and_short_numbers(self) -> None:
        # A vertex that was skipped would shift the numbers of all the rest.
        plain = ["v .5 .25 -.5"] + obj(POINTS, [[i + 1 for i in face] for face in TRIANGLES]).splitlines()
        ways = {"short": plain, "indented": [" \t"[:i % 3] + line for i, line in enumerate(plain)],
                "remarks": [line + " # 1 2 3" for line in plain],
                "no number": ["vt -1.#IND00 1.#QNAN"] + plain,
                "continued": [line.replace(" ", " \\\r\n ", 1) for line in plain]}
        self.assert_solid(*(self.write(f"{way}.obj", "\r\n".join(text).encode()) for way, text in ways.items()))

    def test_buffers_are_found_by_their_uris(self) -> None:
        file = solid()
        for i, (stored, uri) in enumerate([
                ("my level.bin", "my%20level.bin"), ("raw space.bin", "raw space.bin"), ("a+b.bin", "a+b.bin"),
                ("höhle.bin", "h%C3%B6hle.bin"), ("100%.bin", "100%25.bin"), ("as%20is.bin", "as%20is.bin"),
                ("../shared/up.bin", "../shared/up.bin"), ("sub/back.bin", "sub\\back.bin")]):
            self.write(f"art/{stored}", file.data + b"more than it needs")
            self.assert_solid(self.write(f"art/{i}.gltf", file.text(uri)))
        self.assert_solid(self.write("inline.gltf", file.text(data_uri(file.data, "application/gltf-buffer"))))

    def test_quantised_positions_of_each_number_type(self) -> None:
        for number, steps, full in (("b", 16, 127), ("B", 16, 255), ("h", 1024, 32767), ("H", 4096, 65535)):
            for normalized in (False, True):
                shift = 2 if number.isupper() else 0
                file = solid(scale=[(full if normalized else 1) / steps] * 3, translation=[-shift] * 3)
                rows = [[round((value + shift) * steps) for value in point] for point in POINTS]
                primitive_of(file)["attributes"]["POSITION"] = file.accessor(rows, number, 8, normalized=normalized)
                file.require("KHR_mesh_quantization")
                self.assert_solid(self.write(f"{full}{normalized}.glb", file.glb()))

    def test_what_gltfpack_writes(self) -> None:
        for i, flags in enumerate([(), ("-c",), ("-cc",), ("-cf",), ("-cc", "-vp", "16"), ("-c", "-noq")]):
            self.assert_solid(self.pack(f"{i}.glb", solid(), *flags), self.pack(f"{i}.gltf", solid(), *flags))

    def test_draco(self) -> None:
        for level in ("0", "7", "10"):
            file = Gltf()
            file.draco_mesh(self.scratch, obj(moved(lambda x, y, z: (x, y, -z)), INSIDE_OUT), "-cl", level)
            file.json["nodes"][0]["scale"] = [1, 1, -1]
            self.assert_solid(self.write(f"{level}.glb", file.glb()), self.write(f"{level}.gltf", file.text()))

    def test_a_skin_is_in_its_bind_pose(self) -> None:
        self.assert_solid(self.write("skin.glb", skinned().glb()), self.pack("packed.glb", skinned(), "-cc"))

    def test_a_skin_that_was_saved_in_another_pose_is_in_its_bind_pose_too(self) -> None:
        file = skinned()
        file.json["nodes"][3].update(translation=[70, 500, 0], rotation=[HALF, 0, 0, HALF])
        self.assert_solid(self.write("bent.glb", file.glb()), self.pack("packed.glb", file, "-cc"))
        file.json["skins"][0] = {"joints": [3, 2],
                                 "inverseBindMatrices": file.accessor([scaling(100, -300), scaling(100, -100)])}
        self.assert_solid(self.write("child first.glb", file.glb()))

    def test_instances_each_have_their_place(self) -> None:
        file = solid(translation=[0, 1, 0])
        file.require("EXT_mesh_gpu_instancing")
        file.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {
            "TRANSLATION": file.accessor([(0, 0, 0), (20, 0, 0), (40, 0, 0)]),
            "ROTATION": file.accessor([(0, 0, 0, 32767), (0, 23170, 0, 23170), (0, 0, 0, 32767)], "h", normalized=True),
            "SCALE": file.accessor([(1, 1, 1), (1, 2, 1), (-1, 1, 1)])}}}
        nodes = solid()
        nodes.json["nodes"] = [{"mesh": 0, "translation": [0, 1, 0]},
                               {"mesh": 0, "translation": [20, 1, 0], "rotation": [0, HALF, 0, HALF],
                                "scale": [1, 2, 1]},
                               {"mesh": 0, "translation": [40, 1, 0], "scale": [-1, 1, 1]}]
        nodes.json["scenes"] = [{"nodes": [0, 1, 2]}]
        expected = [1 + top(3, 2), 1 + 2 * top(3, 2), 1 + top(3, 2), -1]
        for name in (self.write("instances.glb", file.glb()), self.write("nodes.glb", nodes.glb()),
                     self.pack("packed.glb", nodes, "-mi", "-cc")):
            for height, right in zip(self.heights(name, "mesh", [(3, 2), (22, -3), (37, 2), (10, 0)]), expected):
                self.assertAlmostEqual(height, right, delta=0.01, msg=name)
            self.assertGreater(self.heights(name, "hull", [(10, 0)])[0], 3)

    def test_strips_fans_sparse_accessors_and_morphs(self) -> None:
        pieces = solid()
        position = primitive_of(pieces)["attributes"]
        pieces.json["meshes"][0]["primitives"] = [
            {"attributes": position, "mode": 6, "indices": pieces.indices(quad, "I")} for quad in QUADS[1:]
        ] + [{"attributes": position, "mode": 5, "indices": pieces.indices([0, 1, 3, 2], "B")},
             {"attributes": position, "mode": 1}]
        sparse = solid(moved(lambda x, y, z: (x, 0, z)))
        sparse.json["accessors"][0]["sparse"] = {
            "count": 4, "indices": {"bufferView": sparse.view(bytes(range(4))), "componentType": 5121},
            "values": {"bufferView": sparse.view(b"".join(struct.pack("<3f", *point) for point in POINTS[:4]))}}
        morphed = solid(moved(lambda x, y, z: (x, y / 2, z)))
        primitive_of(morphed)["targets"] = [{"POSITION": morphed.accessor(moved(lambda x, y, z: (0, y, 0)))}] * 2
        morphed.json["meshes"][0]["weights"] = [0.5, 0]
        self.assert_solid(self.write("pieces.glb", pieces.glb()), self.write("sparse.glb", sparse.glb()),
                          self.write("morphed.glb", morphed.glb()))

    def test_extensions_that_are_optional_or_only_light_it(self) -> None:
        file = solid()
        file.require("KHR_lights_punctual", "KHR_materials_unlit")
        file.json["extensionsUsed"].append("ACME_notes")
        self.assert_solid(self.write("lit.glb", file.glb()))

    def test_a_triangle_with_no_vertex_is_left_out_with_a_warning(self) -> None:
        name = self.write("stray.glb", solid(triangles=[(0, 1, 8)] + TRIANGLES).glb())
        self.assert_solid(name)
        self.assertIn("stray.glb: 1 triangles name a vertex", self.run_game(f"[[entity]]\nmodel = '{name}'\n").stderr)

    def test_the_first_version_of_gltf(self) -> None:
        data = solid().data
        view = {"buffer": "data", "byteOffset": 0, "byteLength": len(data)}
        self.assert_solid(self.write("old.gltf", json.dumps({
            "asset": {"version": "1.0"}, "scene": "all", "scenes": {"all": {"nodes": ["rock"]}},
            "nodes": {"rock": {"meshes": ["solid"]}},
            "meshes": {"solid": {"primitives": [{"attributes": {"POSITION": "points"}, "indices": "corners"}]}},
            "accessors": {
                "points": {"bufferView": "view", "byteOffset": 0, "componentType": 5126, "count": 8, "type": "VEC3"},
                "corners": {"bufferView": "view", "byteOffset": 96, "componentType": 5123, "count": 36,
                            "type": "SCALAR"}},
            "bufferViews": {"view": view},
            "buffers": {"data": {"uri": data_uri(data), "byteLength": len(data)}}}).encode()))


class Refused(Case):
    def test_a_required_extension_that_is_not_supported_is_named(self) -> None:
        file = solid()
        file.require("KHR_mesh_quantization", "KHR_texture_basisu", "ACME_voxels")
        self.assert_refused(self.write("odd.glb", file.glb()), "isn't supported: KHR_texture_basisu, ACME_voxels;")

    def test_no_uri_leads_outside_the_project(self) -> None:
        file = solid()
        outside = self.scratch / "outside.bin"
        outside.write_bytes(file.data)
        (self.game / "link.bin").symlink_to(outside)
        for uri in ("../outside.bin", "%2e%2e%2foutside.bin", "..\\outside.bin", "link.bin"):
            self.assert_refused(self.write("far.gltf", file.text(uri)), "outside the project")
        for uri in (str(outside), outside.as_uri()):
            self.assert_refused(self.write("far.gltf", file.text(uri)), "outside.bin: there is no such file")

    def test_damage_is_named(self) -> None:
        changes: list[tuple[Callable[[Json], None], str]] = [
            (lambda json: json["accessors"][0].update(count=9), "cut short"),
            (lambda json: json["accessors"][0].update(type="VEC2"), "POSITION has too few numbers"),
            (lambda json: json["bufferViews"][0].update(byteOffset=2 ** 40), "cut short"),
            (lambda json: json["bufferViews"][0].update(buffer=3), "no buffer 3"),
            (lambda json: json["nodes"][0].update(mesh=5), "no mesh 5"),
            (lambda json: json["nodes"][0].update(children=[0]), "its own ancestor"),
            (lambda json: json["nodes"][0].update(scale=[1e300] * 3), "not finite"),
            (lambda json: json["nodes"][0].pop("mesh"), "no triangles")]
        for change, words in changes:
            file = solid()
            change(file.json)
            self.assert_refused(self.write("bad.glb", file.glb()), words)

    def test_damaged_compression_is_named(self) -> None:
        packed = self.game / self.pack("packed.gltf", solid(), "-cc")
        packed.with_suffix(".bin").write_bytes(bytes(packed.with_suffix(".bin").stat().st_size))
        self.assert_refused(packed.name, "EXT_meshopt_compression data is damaged")
        file = Gltf()
        file.draco_mesh(self.scratch, obj(POINTS, TRIANGLES))
        file.json["bufferViews"][0]["byteLength"] = 30
        self.assert_refused(self.write("draco.glb", file.glb()), "Draco data is damaged")

    def test_a_small_file_that_unpacks_to_too_much(self) -> None:
        zeros = solid()
        zeros.json["accessors"][0] = {"componentType": 5126, "count": 2 ** 40, "type": "VEC3"}
        crowd = solid(POINTS * 1000)
        places = crowd.add("accessors", {"componentType": 5126, "count": 10000, "type": "VEC3"})
        crowd.json["nodes"][0]["extensions"] = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}
        tree = solid()
        tree.json["nodes"] = [{"children": [i + 1, i + 1]} for i in range(60)] + [{"mesh": 0}]
        self.write("project.toml", b"[limits]\nmax_file_bytes = 1048576\n")
        for file in (zeros, crowd, tree):
            self.assert_refused(self.write("huge.glb", file.glb()), "unpacks to more than", "max_file_bytes")


if __name__ == "__main__":
    unittest.main()
