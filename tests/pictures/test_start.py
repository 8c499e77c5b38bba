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


def test_a_kernel_follows_a_change_in_one_that_it_calls(tmp_path):
    head = "from pointspeak.kernel import kernel\n"
    (tmp_path / "outer.py").write_text(
        f"{head}from inner import factor\n@kernel\ndef scaled(x): return x * factor()"
    )
    command = [sys.executable, "-B", "-c", "import outer; print(outer.scaled(7))"]
    for factor in (2, 30):
        (tmp_path / "inner.py").write_text(f"{head}@kernel\ndef factor(): return {factor}")
        assert int(subprocess.check_output(command, cwd=tmp_path)) == 7 * factor
