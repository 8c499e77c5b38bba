import subprocess
import sys

DRAW = """
import sys
from pointspeak.generated.samples import samples
from pointspeak.pose.geometric import ranked_ups
from pointspeak.render.shots import SHOTS
from pointspeak.render.subject import Subject
from pointspeak.sampling import surface_points
from pointspeak.shape import Shape

mesh = samples()["chair"]
for shape in (mesh, Shape(surface_points(mesh, 1024)), Shape(surface_points(mesh, 300))):
    subject = Subject.of(shape)
    SHOTS["default"][0].take(subject.standing(ranked_ups(subject.sketch)[0][0]))
print(*sys.modules)
"""


def test_drawing_with_compiled_kernels_imports_nothing_slow():
    command = [sys.executable, "-c", DRAW]
    subprocess.run(command, check=True, capture_output=True)  # compiles any that are missing
    modules = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    slow = {"scipy.linalg", "scipy.spatial", "numba.np.arraymath"}
    assert not slow & set(modules)
