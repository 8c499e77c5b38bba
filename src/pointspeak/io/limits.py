"""The most that one file may hold. The table in docs/formats.md lists the same values."""

from dataclasses import dataclass

from pointspeak.io.faults import ReadError


@dataclass(frozen=True, slots=True)
class Limit:
    most: int
    what: str

    def check(self, count: int) -> None:
        if count > self.most:
            raise ReadError(f"it is past the limit of {self.most:,} {self.what}")


FILE_BYTES = Limit(2**38, "bytes in a file")
POINTS = Limit(4_000_000_000, "points in a cloud")
VERTICES = Limit(150_000_000, "vertices in a mesh")
TRIANGLES = Limit(50_000_000, "triangles in a mesh")
CORNERS = Limit(100_000, "corners in one face")
OBJECTS = Limit(1_000_000, "objects in a batch")
INSTANCES = Limit(100_000, "instances in a segmented file")
PLACEMENTS = Limit(1_000_000, "placed parts in a scene")
MEMBERS = Limit(100_000, "arrays or parts in an archive")
FIELDS = Limit(4096, "fields or columns")
STEP_BYTES = Limit(2**30, "bytes in a STEP file")
NESTING = Limit(200, "levels of nesting")
UNPACKED_BYTES = Limit(2**32, "bytes that must be unpacked or held at once")
HEADER_BYTES = Limit(2**20, "bytes in a header")
LINE_BYTES = Limit(2**24, "bytes in a line")
TEXTURE_PIXELS = Limit(8192 * 8192, "pixels in a texture")
LABEL_BYTES = Limit(2**26, "bytes in a label file")
