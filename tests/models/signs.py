"""Writes one sign into a folder, in twelve ways. It is 2 m square and faces up. Seen from above with -Z at the top,
its quarters are red and green over blue and white."""
import subprocess
import sys
from pathlib import Path

from gltf_writer import MARK, Gltf, Json, Rows, data_uri, obj, png

RED, GREEN, BLUE, WHITE = b"\xff\0\0", b"\0\xff\0", b"\0\0\xff", b"\xff\xff\xff"
IMAGE = png([[RED] * 8 + [GREEN] * 8] * 8 + [[BLUE] * 8 + [WHITE] * 8] * 8)
POINTS = [(-1, 0, -1), (-1, 0, 1), (1, 0, 1), (1, 0, -1)]
UVS = [(0, 0), (0, 1), (1, 1), (1, 0)]
TRIANGLES = [(0, 1, 2), (0, 2, 3)]


def paint(file: Gltf, primitive: Json, image: Json | None = None, **use: object) -> Gltf:
    source = file.add("images", image or {"bufferView": file.view(IMAGE), "mimeType": "image/png"})
    texture = {"index": file.add("textures", {"source": source}), **use}
    primitive["material"] = file.add("materials", {"pbrMetallicRoughness": {"baseColorTexture": texture}})
    return file


def sign(image: Json | None = None, points: Rows = POINTS, uvs: Rows = UVS, mirrored: bool = False,
         **use: object) -> Gltf:
    file = Gltf()
    primitive = file.mesh(points, [triangle[::-1] if mirrored else triangle for triangle in TRIANGLES])
    primitive["attributes"].update({"NORMAL": file.accessor([(0, 1, 0)] * 4),
                                    "TEXCOORD_0": file.accessor([(0, 0)] * 4),
                                    f"TEXCOORD_{use.get('texCoord', 0)}": file.accessor(uvs)})
    return paint(file, primitive, image, **use)


def write_gltf_signs(folder: Path) -> None:
    (folder / "0.gltf").write_bytes(MARK + sign({"uri": "my%20paint.png"}).text())
    (folder / "1.gltf").write_bytes(sign({"uri": data_uri(IMAGE, "image/png")}, texCoord=1).text())
    shifted = [(u + 3, v - 2) for u, v in UVS]  # gltfpack then needs a texture transform.
    sign(uvs=shifted).pack(folder / "2.glb")
    sign(uvs=shifted).pack(folder / "3.glb", "-cc")

    mirrored = sign(points=[(-x, y, z) for x, y, z in POINTS], mirrored=True)
    mirrored.json["nodes"][0]["scale"] = [-1, 1, 1]
    (folder / "4.glb").write_bytes(mirrored.glb())

    draco = Gltf()
    (folder / "5.glb").write_bytes(paint(draco, draco.draco_mesh(folder, obj(POINTS, TRIANGLES, UVS))).glb())

    quarter_turn = {"offset": [0, 1], "rotation": 1.5707963, "scale": [0.5, 0.25]}
    turned = sign(uvs=[(2 * (1 - v), 4 * u) for u, v in UVS], extensions={"KHR_texture_transform": quarter_turn})
    (folder / "6.glb").write_bytes(turned.glb())

    subprocess.run(["cwebp", "-quiet", "-lossless", folder / "my paint.png", "-o", folder / "paint.webp"], check=True)
    webp = sign({"uri": "paint.webp"})
    webp.json["textures"] = [{"extensions": {"EXT_texture_webp": {"source": 0}}}]
    webp.require("EXT_texture_webp")
    (folder / "7.glb").write_bytes(webp.glb())

    glossy = sign()
    diffuse = {"diffuseTexture": {"index": 0}}
    glossy.json["materials"] = [{"extensions": {"KHR_materials_pbrSpecularGlossiness": diffuse}}]
    glossy.require("KHR_materials_pbrSpecularGlossiness")
    (folder / "8.glb").write_bytes(glossy.glb())

    # Four pixels, far past whose edges it reaches. Repeated, or smoothed, they would give other colours.
    tiny = sign({"uri": data_uri(png([[RED, GREEN], [BLUE, WHITE]]))}, uvs=[(3 * u - 1, 3 * v - 1) for u, v in UVS])
    tiny.json["textures"][0]["sampler"] = tiny.add("samplers", {"magFilter": 9728, "wrapS": 33071, "wrapT": 33071})
    (folder / "9.glb").write_bytes(tiny.glb())


def write_obj_signs(folder: Path) -> None:
    shape = obj(POINTS, [(0, 1, 2, 3)], [(u, 1 - v) for u, v in UVS]).replace("f ", "usemtl paint\nf ")
    (folder / "maps").mkdir()
    (folder / "maps/paint.png").write_bytes(IMAGE)
    for number, material in ((10, "map_Kd maps\\paint.png"), (11, "Kd 0 0 0\nmap_Kd C:\\Art\\my paint.png")):
        for name, text in ((f"{number}.obj", f"mtllib sign {number}.mtl\n{shape}"),
                           (f"sign {number}.mtl", f"newmtl paint\n{material}\n")):
            (folder / name).write_bytes(MARK + text.replace("\n", "\r\n").encode())


def main(folder: Path) -> None:
    folder.mkdir(parents=True)
    (folder / "my paint.png").write_bytes(IMAGE)
    write_gltf_signs(folder)
    write_obj_signs(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
