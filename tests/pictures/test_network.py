import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from safetensors.numpy import load_file, save_file

from pointspeak.encoders.lazy import lazy
from pointspeak.generated.samples import samples
from pointspeak.render import network
from pointspeak.render.architecture import surface_network
from pointspeak.render.camera import Camera, View
from pointspeak.render.evidence import evidence
from pointspeak.render.patches import Patches
from pointspeak.sampling import surface_points


class PlainLayers:
    weights = load_file(network.WEIGHTS)

    def conv(self, name, x, channels, kernel=3, stride=1):
        x = np.pad(x, [(0, 0)] * 2 + [((kernel - 1) // 2,) * 2] * 2)
        windows = sliding_window_view(x, (kernel, kernel), (2, 3))[:, :, ::stride, ::stride]
        weight, bias = (self.weights[f"{name}.{part}"].astype("f") for part in ("weight", "bias"))
        return np.einsum("nchwij,ocij->nohw", windows, weight, optimize=True) + bias[:, None, None]

    def relu(self, x):
        return np.maximum(x, 0)

    def doubled(self, x):
        size = x.shape[2]
        blocks = x.reshape(2, 2, -1, size, size)
        return blocks.transpose(2, 3, 0, 4, 1).reshape(1, -1, 2 * size, 2 * size)


@pytest.fixture(scope="module")
def seen():
    points = surface_points(samples()["chair"], 1024)
    return evidence(Patches.of(points, {}), Camera.framing(points, View(35, 22), 0.88)[0])[0]


def test_the_compiled_network_agrees_with_numpy(seen):
    expected = surface_network(PlainLayers(), seen[None])[0]
    surface = network.recovered_surface(seen)
    assert np.abs(surface[0] - np.clip(0.5 + 2.5 * expected[0], 0, 1)).mean() < 0.002
    assert np.abs(surface - expected)[1:, surface[0] > 0].mean() < 0.005


def test_new_weights_are_compiled_anew(seen, tmp_path, monkeypatch):
    monkeypatch.setenv("POINTSPEAK_CACHE", str(tmp_path))
    monkeypatch.setattr(network, "WEIGHTS", tmp_path / "weights.safetensors")
    for value, coverage in ((-0.1, 0.25), (0.1, 0.75)):
        constant = {
            n: np.full_like(w, value * (w.ndim == 1)) for n, w in PlainLayers.weights.items()
        }
        save_file(constant, network.WEIGHTS)
        monkeypatch.setattr(network, "_network", lazy(network._load))
        assert network.recovered_surface(seen)[0] == pytest.approx(coverage, abs=0.01)
