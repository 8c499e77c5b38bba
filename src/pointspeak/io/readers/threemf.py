"""3MF packages: components, build transforms, several model parts, and colours."""

import re
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote
from xml.parsers import expat
from zipfile import ZipFile

import numpy as np

from pointspeak.arrays import Doubles, Pixels
from pointspeak.io import limits
from pointspeak.io.colors import UNPAINTED
from pointspeak.io.faults import Objects, ReadError
from pointspeak.io.kernels import is_worth_compiling
from pointspeak.io.meshes import Mesh, build_mesh
from pointspeak.io.options import ReadOptions
from pointspeak.io.readers.archives import check_unpacking, open_archive, open_member
from pointspeak.io.scenes import place, walk
from pointspeak.io.textures import read_texture
from pointspeak.io.tokens import Dialect, tokenize

type Attributes = dict[str, str]
# A model part's name in the archive, and an object's id in that part.
type Key = tuple[str, str]

# Nearly all of a model is elements of these two forms. They bypass the XML parser, which would
# call Python for each.
_VERTEX = rb'<vertex x="[^"]++" y="[^"]++" z="[^"]++" ?/>\s*+'
_TRIANGLE = rb'<triangle v1="[^"]++" v2="[^"]++" v3="[^"]++" ?/>\s*+'
_PLAIN_RUN = re.compile(b"%b(?:%b){20,}+|%b(?:%b){20,}+" % (_VERTEX, _VERTEX, _TRIANGLE, _TRIANGLE))


@dataclass(slots=True)
class _Object:
    attributes: Attributes
    points: array[float] = field(default_factory=lambda: array("d"))
    indices: array[int] = field(default_factory=lambda: array("q"))
    # For each triangle with its own paint: its number, its group and an entry for each corner.
    paints: array[int] = field(default_factory=lambda: array("q"))
    components: list[tuple[Key, Doubles]] = field(default_factory=list)


class _Model:
    """One model part, parsed as it streams out of the archive."""

    def __init__(self, package: _Package, name: str) -> None:
        self.objects: dict[str, _Object] = {}
        self.build = _Object({})
        self._package, self._name = package, name
        self._current = _Object({})
        self._groups: dict[int, tuple[Attributes, list[Attributes]]] = {}
        self._entries: list[Attributes] = []
        self._texture_paths: dict[str, str] = {}
        self._palettes: dict[int, Pixels] = {}
        package.parse(name, self._start, self._add_run)

    def mesh(self, own: _Object) -> Mesh:
        mesh = Mesh(np.array(own.points).reshape(-1, 3), np.array(own.indices).reshape(-1, 3))
        default = None
        if "pid" in own.attributes:
            entry = np.array(int(own.attributes.get("pindex", 0)))
            default = self._colors(int(own.attributes["pid"]), entry)
        paints = np.array(own.paints).reshape(-1, 5)
        groups = [group for group in np.unique(paints[:, 1]).tolist() if group in self._groups]
        if not groups:
            return mesh if default is None else mesh.with_color(default)
        colors = np.empty((len(own.indices) // 3, 3, 3), dtype=np.uint8)
        colors[:] = UNPAINTED if default is None else default
        for group in groups:
            rows = paints[paints[:, 1] == group]
            if (painted := self._colors(group, rows[:, 2:])) is not None:
                colors[rows[:, 0]] = painted
        return replace(mesh.unwelded(), colors=colors.reshape(-1, 3))

    def _start(self, tag: str, attributes: Attributes) -> None:
        current = self._current
        if tag == "triangle":
            if "p1" in attributes:
                first = attributes["p1"]
                group = attributes.get("pid") or current.attributes.get("pid", "-1")
                entries = (group, first, attributes.get("p2", first), attributes.get("p3", first))
                current.paints.extend((len(current.indices) // 3, *map(int, entries)))
            current.indices.fromlist(
                [int(attributes["v1"]), int(attributes["v2"]), int(attributes["v3"])]
            )
        elif tag == "vertex":
            current.points.fromlist(
                [float(attributes["x"]), float(attributes["y"]), float(attributes["z"])]
            )
        elif ":" in tag:
            self._start(tag.rpartition(":")[2], attributes)
        elif tag == "object":
            self._current = self.objects[attributes["id"]] = _Object(attributes)
        elif tag in ("component", "item"):
            paths = (value for key, value in attributes.items() if key.endswith(":path"))
            key = (_part_name(next(paths, self._name)), attributes["objectid"])
            owner = current if tag == "component" else self.build
            owner.components.append((key, _transform(attributes.get("transform"))))
            limits.PLACEMENTS.check(len(owner.components))
        elif tag in ("basematerials", "colorgroup", "texture2dgroup"):
            self._entries = []
            self._groups[int(attributes["id"])] = (attributes, self._entries)
        elif tag in ("base", "color", "tex2coord"):
            self._entries.append(attributes)
        elif tag == "texture2d":
            self._texture_paths[attributes["id"]] = _part_name(attributes["path"])

    def _add_run(self, run: bytes) -> None:
        """Take in plain vertex or triangle elements, whose values lie between their quotes."""
        text = run.replace(b"\n", b" ") + b"\n"
        lines = tokenize(text, Dialect(b'"', decimal="."), compile=is_worth_compiling(len(run)))[0]
        values = np.arange(1, len(lines.starts), 2)
        if run.startswith(b"<vertex"):
            self._current.points.frombytes(lines.numbers(values).tobytes())
        else:
            self._current.indices.frombytes(lines.integers(values).astype(np.int64).tobytes())

    def _colors(self, group: int, entries: np.ndarray) -> Pixels | None:
        if group not in self._groups:
            return None
        if group not in self._palettes:
            self._palettes[group] = self._palette(*self._groups[group])
        palette = self._palettes[group]
        return palette.take(entries, axis=0, mode="clip") if len(palette) else None

    def _palette(self, group: Attributes, entries: list[Attributes]) -> Pixels:
        """A colour for each entry of a group. A texture is sampled at its coordinates."""
        if "texid" not in group:
            codes = (entry.get("displaycolor") or entry.get("color", "") for entry in entries)
            found = (re.match(r"#?([0-9a-fA-F]{6})", code) for code in codes)
            colors = [tuple(bytes.fromhex(one[1])) if one else UNPAINTED for one in found]
            return np.array(colors, dtype=np.uint8)
        picture = read_texture(self._package.read(self._texture_paths.get(group["texid"], "")))
        if picture is None or not entries:
            return np.empty((0, 3), dtype=np.uint8)
        uv = np.nan_to_num([(float(entry["u"]), float(entry["v"])) for entry in entries])
        uv = np.where(uv == 1, uv, uv % 1)
        columns, rows = (uv * np.subtract(picture.shape[1::-1], 1)).round().astype(np.intp).T
        return picture[::-1][rows, columns]


class _Package:
    def __init__(self, archive: ZipFile) -> None:
        self._archive = archive
        self._members = {_part_name(member.filename): member for member in archive.infolist()}
        self._models: dict[str, _Model] = {}

    def root(self) -> _Model:
        targets = []

        def collect(tag: str, attributes: Attributes) -> None:
            if attributes.get("Type", "").endswith("/3dmodel"):
                targets.append(_part_name(attributes["Target"]))

        if "_rels/.rels" in self._members:
            self.parse("_rels/.rels", collect)
        return self.model(targets[0] if targets else "3d/3dmodel.model")

    def model(self, name: str) -> _Model:
        if name not in self._models:
            self._models[name] = _Model(self, name)
        return self._models[name]

    def object(self, key: Key) -> _Object:
        if (found := self.model(key[0]).objects.get(key[1])) is None:
            raise ReadError(f"it uses object {key[1][:20]}, which it does not define")
        return found

    def read(self, name: str) -> bytes | None:
        member = self._members.get(name)
        if member is None or member.file_size > limits.TEXTURE_PIXELS.most:
            return None
        with open_member(self._archive, member) as file:
            return file.read(member.file_size)

    def parse(
        self,
        name: str,
        start: Callable[[str, Attributes], None],
        add_run: Callable[[bytes], None] | None = None,
    ) -> None:
        def refuse(*_: object) -> None:
            raise ReadError("its XML has a DTD, which 3MF forbids")

        if name not in self._members:
            raise ReadError(f"its part {name[:80]!r} is missing")
        check_unpacking(self._members[name])
        parser = expat.ParserCreate()
        parser.SetReparseDeferralEnabled(False)
        parser.StartElementHandler = start
        parser.StartDoctypeDeclHandler = refuse
        try:
            with open_member(self._archive, self._members[name]) as file:
                while block := file.read(2**20):
                    block += file.read(1) if block.endswith(b"<") else b""
                    # Inside a comment, text that looks like elements is none.
                    add_run = None if b"!" in block and b"<!" in block else add_run
                    done = 0
                    for run in _PLAIN_RUN.finditer(block) if add_run else ():
                        assert add_run is not None
                        parser.Parse(block[done : run.start()], False)
                        add_run(run[0])
                        done = run.end()
                    parser.Parse(block[done:], False)
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise ReadError(f"its XML is cut short or damaged ({error})") from None


def read(path: Path, options: ReadOptions) -> Objects:
    with open_archive(path, "a 3MF") as archive:
        package = _Package(archive)
        build = package.root().build

        def children(key: Key | None) -> Iterator[tuple[Key | None, Doubles]]:
            yield from (build if key is None else package.object(key)).components

        placements: dict[Key, list[Doubles]] = {}
        for key, transform in walk(None, children):
            assert key is not None
            if package.object(key).points:
                placements.setdefault(key, []).append(transform)
        parts = [
            (package.model(key[0]).mesh(package.object(key)), np.array(transforms))
            for key, transforms in placements.items()
        ]
    yield build_mesh(place(parts))


def _part_name(path: str) -> str:
    return unquote(path).replace("\\", "/").lstrip("/").lower()


def _transform(text: str | None) -> Doubles:
    transform = np.eye(4)
    if text:
        transform[:3] = np.array(text.split(), dtype=np.float64).reshape(4, 3).T
    return transform
