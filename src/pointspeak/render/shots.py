"""Which pictures are taken of an object."""

from dataclasses import dataclass

from pointspeak.arrays import Pixels
from pointspeak.render.camera import View
from pointspeak.render.shading import CLAY, DRAWING, METAL, PLASTIC, Look
from pointspeak.render.subject import Standing

_STEEPEST = 40  # degrees: little of a scan can be recognised from higher up


@dataclass(frozen=True, slots=True)
class Shot:
    """One picture.

    Attributes:
        view: Of a whole object, whose front is at azimuth 0.
        look: The material.
        fill: The share of the picture's side that the object spans. It sets the encoder's work.
        by_scanner: Of a one-sided scan: degrees around from its scanner, and a share of the
            scanner's elevation. Without it, `view`.
        painted: Show the object's own colours. They may be false, so not every shot does.
        of_scans, of_meshes: The shots taken of a one-sided scan and of a mesh in place of this one.
    """

    view: View
    look: Look
    fill: float
    by_scanner: tuple[float, float] | None = None
    painted: bool = True
    of_scans: Shot | None = None
    of_meshes: Shot | None = None

    def take(self, standing: Standing) -> Pixels:
        if standing.scanner and self.of_scans:
            return self.of_scans.take(standing)
        if standing.is_mesh and self.of_meshes:
            return self.of_meshes.take(standing)
        view = self.view
        if standing.scanner and self.by_scanner:
            (turn, share), scanner = self.by_scanner, standing.scanner
            view = View(scanner.azimuth + turn, min(share * scanner.elevation, _STEEPEST))
        painted = self.painted and standing.is_painted
        return standing.figure.draw(view, self.look, self.fill, painted=painted)


# A mesh has true creases for ink to show, and detail on top that a recovered surface lacks.
_MESH_FRONT, _MESH_TOP = Shot(View(-25, 10), DRAWING, 0.88), Shot(View(120, 55), DRAWING, 0.88)
_DEFAULT = (
    Shot(View(35, 22), DRAWING, 0.88, by_scanner=(22, 0.65), painted=False),
    Shot(View(205, 16), METAL, 0.88, by_scanner=(0, 0.9)),
    Shot(View(-58, 12), CLAY, 0.88, of_meshes=_MESH_FRONT),
    Shot(View(105, 8), PLASTIC, 0.88, by_scanner=(-14, 0.35), of_meshes=_MESH_TOP),
)
# Ink would outline every gap in a scan.
_FAST = (Shot(View(38, 18), DRAWING, 0.78, of_scans=_DEFAULT[1]),)
SHOTS = {"default": _DEFAULT, "fast": _FAST}
