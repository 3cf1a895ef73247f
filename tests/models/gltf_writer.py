"""Writes glTF and OBJ files for tests, and packs them with gltfpack and draco_encoder."""
import base64
import json
import struct
import subprocess
import zlib
from pathlib import Path
from typing import Any, Sequence

Json = dict[str, Any]
Rows = Sequence[Sequence[float]]

NUMBER_TYPES = {"b": 5120, "B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}
ELEMENT_TYPES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
MARK = b"\xef\xbb\xbf"


def data_uri(data: bytes, media_type: str = "application/octet-stream") -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def png(rows: Sequence[Sequence[bytes]]) -> bytes:
    """Takes each pixel as three bytes."""
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    header = struct.pack(">IIBBBBB", len(rows[0]), len(rows), 8, 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + b"".join(row) for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def obj(points: Rows, faces: Sequence[Sequence[int]], uvs: Rows = ()) -> str:
    lines = [f"v {x} {y} {z}" for x, y, z in points] + [f"vt {u} {v}" for u, v in uvs]
    lines += ["f " + " ".join(f"{i + 1}/{i + 1}" if uvs else str(i + 1) for i in face) for face in faces]
    return "\n".join(lines) + "\n"


class Gltf:
    """A file with one buffer. Its scene shows node 0, which has mesh 0."""

    def __init__(self) -> None:
        self.data = b""
        self.json: Json = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}]}

    def add(self, kind: str, item: Json) -> int:
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def require(self, *names: str) -> None:
        for key in ("extensionsUsed", "extensionsRequired"):
            self.json.setdefault(key, []).extend(names)

    def view(self, data: bytes, **more: Any) -> int:
        index = self.add("bufferViews", {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data), **more})
        self.data += data + bytes(-len(data) % 4)
        return index

    def accessor(self, rows: Rows, number: str = "f", stride: int = 0, **more: Any) -> int:
        width = len(rows[0])
        data = b"".join(struct.pack(f"<{width}{number}", *row).ljust(stride, b"\xff") for row in rows)
        view = self.view(data, **({"byteStride": stride} if stride else {}))
        return self.add("accessors", {"bufferView": view, "componentType": NUMBER_TYPES[number], "count": len(rows),
                                      "type": ELEMENT_TYPES[width], **more})

    def indices(self, corners: Sequence[int], number: str = "H") -> int:
        return self.accessor([[corner] for corner in corners], number)

    def mesh(self, points: Rows, triangles: Sequence[Sequence[int]]) -> Json:
        """Returns its one primitive."""
        primitive = {"attributes": {"POSITION": self.accessor(points)},
                     "indices": self.indices([corner for triangle in triangles for corner in triangle])}
        self.add("meshes", {"primitives": [primitive]})
        return primitive

    def draco_mesh(self, scratch: Path, text: str, *flags: str) -> Json:
        """The same from the text of an OBJ file."""
        source, packed = scratch / "draco.obj", scratch / "draco.drc"
        source.write_text(text)
        subprocess.run(["draco_encoder", "-i", source, "-o", packed, "-qp", "14", *flags], check=True,
                       capture_output=True)
        ids = {"POSITION": 0, **({"TEXCOORD_0": 1} if "vt " in text else {})}
        kinds = {"POSITION": "VEC3", "TEXCOORD_0": "VEC2"}
        primitive = {
            "attributes": {name: self.add("accessors", {"componentType": 5126, "count": text.count("v "),
                                                        "type": kinds[name]}) for name in ids},
            "indices": self.add("accessors", {"componentType": 5123, "count": 3 * text.count("f "), "type": "SCALAR"}),
            "extensions": {"KHR_draco_mesh_compression": {"bufferView": self.view(packed.read_bytes()),
                                                          "attributes": ids}}}
        self.require("KHR_draco_mesh_compression")
        self.add("meshes", {"primitives": [primitive]})
        return primitive

    def text(self, uri: str = "") -> bytes:
        buffer = {"uri": uri or data_uri(self.data), "byteLength": len(self.data)}
        return json.dumps({**self.json, "buffers": [buffer]}, indent=1, ensure_ascii=False).encode()

    def glb(self, padding: bytes = b" ") -> bytes:
        text = json.dumps({**self.json, "buffers": [{"byteLength": len(self.data)}]}).encode()
        text += padding * (4 - len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text
        chunks += struct.pack("<I4s", len(self.data), b"BIN") + self.data
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks

    def pack(self, path: Path, *flags: str) -> None:
        source = path.with_name("unpacked.glb")
        source.write_bytes(self.glb())
        subprocess.run(["gltfpack", "-i", source, "-o", path, *flags], check=True, capture_output=True)
        source.unlink()
