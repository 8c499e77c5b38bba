"""The glTF container: its JSON document, and the buffers, accessors and images behind it."""

import base64
import codecs
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from pointspeak.io.faults import ReadError, cut_short
from pointspeak.io.folders import companion

type Json = dict[str, Any]

_KINDS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}


class Gltf:
    """A glTF 2 or GLB file's bytes. Other files are read only from the folder of `path`."""

    def __init__(self, data: bytes, path: Path | None) -> None:
        self._path = path
        self._size = len(data)
        self._buffers: dict[int, memoryview] = {}
        self._files: dict[Path, bytes] = {}
        self._binary: memoryview | None = None
        text = self._split_glb(data) if data.startswith(b"glTF") else data
        try:
            self.document: Json = json.loads(text.removeprefix(codecs.BOM_UTF8).rstrip(b"\0"))
        except RecursionError:
            raise ReadError("its JSON is nested too deeply") from None
        except ValueError as error:
            raise ReadError(f"it is not a glTF file, or it is cut short ({error})") from None
        if not isinstance(self.document, dict):
            raise ReadError("it is not a glTF file")
        if str(self.document.get("asset", {}).get("version", "2")).startswith("1"):
            raise ReadError("it is glTF 1, and only glTF 2 can be read; export it again")

    def get(self, kind: str, index: Any) -> Json:
        entries = self.document.get(kind, [])
        if type(index) is not int or not 0 <= index < len(entries):
            raise ReadError(f"it refers to entry {str(index)[:20]} of its {len(entries)} {kind}")
        return entries[index]

    def count(self, accessor: int) -> int:
        return _natural(self.get("accessors", accessor), "count")

    def values(self, index: int) -> NDArray[Any]:
        """An accessor's `(count, width)` values as stored."""
        accessor = self.get("accessors", index)
        count, width = self.count(index), _WIDTHS[accessor["type"]]
        kind, sparse = _KINDS[accessor["componentType"]], accessor.get("sparse")
        if "bufferView" in accessor:
            values = self._array(accessor, count, width, kind)
        elif sparse and count <= self._size:
            values = np.zeros((count, width), dtype=kind)
        else:
            raise ReadError(f"it declares {count:,} values for which it has no data")
        if sparse:
            changes, where = _natural(sparse, "count"), sparse["indices"]
            rows = self._array(where, changes, 1, _KINDS[where["componentType"]])[:, 0]
            values = values.copy()
            values[rows] = self._array(sparse["values"], changes, width, kind)
        return values

    def numbers(self, index: int, values: NDArray[Any] | None = None) -> NDArray[Any]:
        """An accessor's values, or decoded ones in their place, with fractions restored."""
        values = self.values(index) if values is None else values
        if self.get("accessors", index).get("normalized") and values.dtype.kind != "f":
            return np.maximum(values / np.float32(np.iinfo(values.dtype).max), -1)
        return values

    def view(self, index: int) -> memoryview:
        view = self.get("bufferViews", index)
        if any(name.endswith("_meshopt_compression") for name in view.get("extensions", {})) and (
            "uri" not in self.get("buffers", view["buffer"]) and view["buffer"] > 0
        ):
            raise ReadError("it uses meshopt compression; export it plain or with Draco")
        buffer = self._buffer(view["buffer"])
        start = _natural(view, "byteOffset")
        end = start + _natural(view, "byteLength")
        if end > len(buffer):
            raise cut_short(end, len(buffer), "bytes of geometry")
        return buffer[start:end]

    def image(self, index: int) -> Path | bytes | None:
        image = self.get("images", index)
        return (
            self._locate(image["uri"]) if "uri" in image else bytes(self.view(image["bufferView"]))
        )

    def _split_glb(self, data: bytes) -> bytes:
        if len(data) < 20:
            raise ReadError("the file is cut short in its header")
        version, declared, json_bytes = struct.unpack_from("<III", data, 4)
        if version != 2:
            raise ReadError(f"it is glTF {version}, and only glTF 2 can be read; export it again")
        if max(declared, end := 20 + json_bytes) > len(data):
            raise cut_short(max(declared, end), len(data), "bytes")
        if data[end + 4 : end + 8] == b"BIN\0":
            size = int.from_bytes(data[end : end + 4], "little")
            self._binary = memoryview(data)[end + 8 : end + 8 + size]
        return data[20:end]

    def _buffer(self, index: int) -> memoryview:
        entry = self.get("buffers", index)
        if index not in self._buffers:
            source = self._locate(entry["uri"]) if "uri" in entry else self._binary
            if source is None:
                name = entry.get("uri", "of binary data")[:80]
                raise ReadError(f"its buffer {name} is missing, or outside the model's folder")
            if isinstance(source, Path):
                if source not in self._files:
                    self._files[source] = source.read_bytes()
                source = self._files[source]
            if (declared := _natural(entry, "byteLength")) > len(source):
                raise cut_short(declared, len(source), "bytes in a buffer")
            self._buffers[index] = memoryview(source)
        return self._buffers[index]

    def _locate(self, uri: str) -> Path | bytes | None:
        if uri.startswith("data:"):
            return base64.b64decode(uri.partition(",")[2] + "==")
        return self._path and (companion(self._path, unquote(uri)) or companion(self._path, uri))

    def _array(self, where: Json, count: int, width: int, kind: str) -> NDArray[Any]:
        data, item = self.view(where["bufferView"]), np.dtype(kind).itemsize
        stride = _natural(self.get("bufferViews", where["bufferView"]), "byteStride")
        stride, start = max(stride, width * item), _natural(where, "byteOffset")
        if count and start + (count - 1) * stride + width * item > len(data):
            raise cut_short(count, max(0, len(data) - start) // stride, "values in an accessor")
        return np.ndarray((count, width), kind, data, start, (stride, item))


def _natural(entry: Json, key: str) -> int:
    value = entry.get(key, 0)
    if not isinstance(value, int | float) or value < 0 or value % 1:
        raise ReadError(f"it gives {str(value)[:20]!r} as a {key}")
    return int(value)
