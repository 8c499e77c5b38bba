import numpy as np
import pytest
from scipy.spatial import ConvexHull

from pointspeak.generated.parts import box, cushion, joined
from pointspeak.render.camera import PICTURE_SIZE, Camera, View
from pointspeak.render.mesh import MeshFigure, mesh_surface
from pointspeak.render.polygons import draw_polygons
from pointspeak.render.raster import FAR, rasterise
from pointspeak.render.shading import CLAY
from pointspeak.sampling import face_areas, surface_points
from pointspeak.shape import Shape

SQUARE = np.array([[-0.5, -0.5, 0], [0.5, -0.5, 0], [0.5, 0.5, 0], [-0.5, 0.5, 0]], np.float32)
SQUARE_FACES = np.array([[0, 1, 2], [0, 2, 3]], np.int32)


@pytest.mark.parametrize("seed", range(8))
def test_raster_agrees_with_a_ray_for_each_pixel(seed):
    size, rng = 40, np.random.default_rng(seed)
    screen = rng.uniform(-0.3, 1.3, (18, 3)).astype(np.float32)
    faces = np.arange(18, dtype=np.int32).reshape(6, 3)
    rows, columns = (np.indices((size, size)) + 0.5) / size
    rays = np.stack([columns, rows, np.ones_like(rows)], axis=-1)
    depths = []
    for corners in screen[faces].astype(float):
        weights = rays @ np.linalg.inv(np.c_[corners[:, :2], np.ones(3)])
        depths.append(np.where((weights >= 0).all(axis=-1), weights @ corners[:, 2], FAR))

    nearest, depth = rasterise(screen, faces, size)

    assert depth == pytest.approx(np.max(depths, axis=0), abs=1e-3)
    assert (nearest == np.where(depth > FAR, np.argmax(depths, axis=0), -1)).all()


@pytest.mark.parametrize("seed", range(8))
def test_polygons_agree_with_a_ray_for_each_pixel(seed):
    size, rng = 40, np.random.default_rng(seed)
    rows, columns = (np.indices((size, size)) + 0.5) / size
    polygons, depths, normals = [], [], []
    for _ in range(6):
        hull = ConvexHull(rng.uniform(-0.2, 0.9, 2) + rng.uniform(0, 0.5, (9, 2)))
        outline = hull.points[hull.vertices][:: rng.choice([-1, 1])]
        a, b, c = rng.normal(0, 0.5, 3)
        # Each corner is there twice, and a polygon of two corners has nothing to draw.
        polygons += [np.c_[outline, outline @ [a, b] + c].repeat(2, axis=0), rng.random((2, 3))]
        inside = np.stack([columns, rows, np.ones_like(rows)], axis=-1) @ hull.equations.T < 0
        depths.append(np.where(inside.all(axis=-1), a * columns + b * rows + c, FAR))
        normals.append(np.array([1, *np.array([-a, -b, 1]) / np.hypot(np.hypot(a, b), 1)]))
    surface, sizes = np.zeros((5, size, size), np.float32), np.int32(list(map(len, polygons)))

    depth = draw_polygons(np.vstack(polygons, dtype=np.float32), sizes, surface)

    assert depth == pytest.approx(np.max(depths, axis=0), abs=1e-4)
    expected = np.array(normals)[np.argmax(depths, axis=0)] * (depth > FAR)[..., None]
    assert surface[:4].transpose(1, 2, 0) == pytest.approx(expected, abs=1e-4)


def test_a_square_seen_head_on_fills_the_frame_with_no_seam():
    _, screen = Camera.framing(SQUARE, View(0, 0), 0.8)
    surface, _ = mesh_surface(screen, SQUARE_FACES)
    assert surface[0].mean() == pytest.approx(0.8**2, abs=0.01)
    inside = surface[:, 40:-40, 40:-40].reshape(5, -1).T
    assert inside == pytest.approx(np.tile([1, 0, 0, 1, 0], (len(inside), 1)), abs=1e-5)


def test_a_sphere_has_radial_normals_and_no_occlusion():
    sphere = cushion(1, 1, 1, roundness=1).shape()
    surface, _ = mesh_surface((sphere.points + 0.5).astype(np.float32), sphere.faces)
    y, x = 2 * (np.indices(surface.shape[1:]) + 0.5) / PICTURE_SIZE - 1
    middle = np.hypot(x, y) < 0.8
    assert surface[1][middle] == pytest.approx(x[middle], abs=0.12)
    assert surface[2][middle] == pytest.approx(y[middle], abs=0.12)
    assert surface[4][middle].max() < 0.02


def test_an_inner_corner_is_occluded():
    corner = joined(box(1, 0.02, 1), box(1, 1, 0.02).moved(z=-0.5)).shape()
    camera, screen = Camera.framing(corner.points, View(0, 45), 0.8)
    occlusion = mesh_surface(screen, corner.faces)[0][4]
    places = np.array([[0, -0.46, -0.47], [0, -0.48, 0.3]], np.float32)
    crease, open_floor = (camera.project(places)[:, 1::-1] * PICTURE_SIZE).astype(int)
    assert occlusion[*crease] > 0.2
    assert occlusion[*open_floor] < 0.01


def test_the_winding_of_faces_does_not_matter():
    mesh = cushion(1, 0.5, 0.7).shape()
    flipped = Shape(mesh.points, mesh.faces[:, ::-1].copy())
    pictures = [MeshFigure(m).draw(View(35, 25), CLAY, 0.8).astype(int) for m in (mesh, flipped)]
    assert np.abs(pictures[0] - pictures[1]).mean() < 0.01


def test_a_texture_lands_the_right_way_up():
    red, green, blue, black = (255, 0, 0), (0, 255, 0), (0, 0, 255), (0, 0, 0)
    texture = np.array([[red, green], [blue, black]], np.uint8)
    mesh = Shape(SQUARE, SQUARE_FACES, uv=SQUARE[:, :2] + 0.5, texture=texture)
    picture = MeshFigure(mesh).draw(View(0, 0), CLAY, 0.8, painted=True)
    assert [picture[y, x].argmax() for y, x in [(60, 60), (60, 160), (160, 60)]] == [0, 1, 2]
    assert picture[160, 160].max() < 40


def test_vertex_colours_blend_across_a_face():
    colors = np.array([(255, 0, 0), (0, 0, 255), (0, 0, 255), (255, 0, 0)], np.uint8)
    row = (
        MeshFigure(Shape(SQUARE, SQUARE_FACES, colors))
        .draw(View(0, 0), CLAY, 0.8, painted=True)[112, 40:-40]
        .astype(int)
    )
    assert (np.diff(row[::8, 0]) < 0).all()
    assert (np.diff(row[::8, 2]) > 0).all()


def test_samples_follow_area():
    mesh = box(1, 0.5, 0.25).shape()
    assert face_areas(mesh.points, mesh.faces).sum() == pytest.approx(1.75)
    points = surface_points(mesh, 20_000)
    on_sides = np.isclose(np.abs(points), [0.5, 0.25, 0.125], atol=1e-5).mean(axis=0)
    assert on_sides == pytest.approx(np.array([0.25, 0.5, 1]) / 1.75, abs=0.015)
