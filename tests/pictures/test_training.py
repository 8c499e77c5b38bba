"""The training scripts' PyTorch forms against what the package runs."""

from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from pointspeak.generated.samples import samples
from pointspeak.pose import stance
from pointspeak.pose.groups import point_groups
from pointspeak.render.camera import Camera, View
from pointspeak.render.mesh import mesh_surface
from pointspeak.render.shading import shade
from pointspeak.render.shots import SHOTS
from pointspeak.sampling import surface_points

CHAIR = samples()["chair"]


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "tools")
    return import_module


def test_training_lights_a_surface_as_the_renderer_does(tool):
    perception = tool("perception")
    surface, _ = mesh_surface(Camera.framing(CHAIR.points, View(30, 20), 0.8)[1], CHAIR.faces)
    surfaces = torch.tensor(surface, device=perception.DEVICE).expand(4, -1, -1, -1)
    pictures = 255 * perception.lit(surfaces, perception.LOOKS).permute(0, 2, 3, 1).cpu().numpy()
    drawn = [shade(surface, shot.look) for shot in SHOTS["default"]]
    assert np.abs(pictures - drawn).max() < 1


def test_the_stance_network_is_the_same_in_pytorch(tool):
    network = tool("train_stance_network").Network().cpu()
    network.linears.load_state_dict(load_file(stance.WEIGHTS))
    points = surface_points(CHAIR, 1024)
    logits = stance.stance_network(network, torch.tensor(point_groups(points)[None]))
    expected = logits.log_softmax(1)[:, :6].detach().numpy()
    assert stance.stances(points, np.eye(3, dtype="f")[None]) == pytest.approx(expected, abs=1e-3)


def test_stance_examples_say_where_up_went(tool):
    script = tool("train_stance_network")
    torch.manual_seed(0)
    up = torch.tensor([0.0, 1, 0], device=script.DEVICE)
    clouds, truth = (each.cpu() for each in script.posed(up.expand(500, 1, 1, 3)))
    ups = torch.nn.functional.normalize(clouds[:, 0, 0])
    cosines, axes = torch.cat([ups, -ups], 1).max(1)
    assert truth[cosines > 0.99].argmax(1).tolist() == axes[cosines > 0.99].tolist()
    assert set(truth[cosines < 0.9].argmax(1).tolist()) == {6}
    assert len(set(axes.tolist())) == 6
