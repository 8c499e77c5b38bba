"""The fast layers and the losses, against direct computations."""

import copy
import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from pointspeak.pointnets import backbones
from pointspeak.pointnets.clouds import standard_cloud
from pointspeak.pointnets.compiled import CompiledPointNet
from pointspeak.pointnets.folding import project_texts
from pointspeak.pointnets.layers import NORM_POINTS, fast_arithmetic
from pointspeak.pointnets.network import Network
from pointspeak.pose.frames import turning
from pointspeak.scenes.course import design_of
from pointspeak.scenes.loss import choice_loss, contrastive_loss
from pointspeak.scenes.measures import accuracies
from pointspeak.scenes.settings import Settings
from pointspeak.shape import Shape


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def cosine(a, b):
    return float(a.flatten() @ b.flatten() / a.norm() / b.norm())


@pytest.mark.parametrize("sentences", [[0, 1, 2, 3, 4], [7, 3, 7, 7, 1], [2, 2, 2, 2, 2]])
def test_the_contrastive_loss_is_the_papers_sum(sentences):
    scenes, texts = torch.randn(2, 5, 6)
    features, count, total = [*scenes, *texts], len(sentences), 0
    for i in range(2 * count):
        j = (i + count) % (2 * count)
        odds = [math.exp(cosine(features[i], other) / 0.07) for other in features]
        negatives = [k for k in range(2 * count) if sentences[k % count] != sentences[i % count]]
        total -= math.log(odds[j] / (odds[j] + sum(odds[k] for k in negatives)))
    loss = contrastive_loss(scenes, texts, torch.tensor(sentences))
    assert loss.item() == pytest.approx(total / count, rel=1e-4, abs=1e-6)


def test_the_choice_loss_is_the_surprise_at_the_right_sentence():
    scene, texts = torch.randn(1, 6), torch.randn(4, 6)
    odds = [math.exp(cosine(scene, text) / 0.07) for text in texts]
    loss = choice_loss(scene, texts, torch.tensor([2]))
    assert loss.item() == pytest.approx(-math.log(odds[2] / sum(odds)), rel=1e-4)


@pytest.mark.parametrize(("rounded", "agreement"), [(False, 0.9999), (True, 0.9)])
def test_the_fast_pointnet_has_the_plain_ones_features_and_gradients(rounded, agreement):
    fast, plain = backbones.PointNet(), backbones.PlainPointNet()
    for weight in fast.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    fast.last.norm.weight.data[::2] *= -1  # Then the least product is the greatest output.
    plain.load_state_dict(copy.deepcopy(fast.state_dict()))
    clouds, target = torch.randn(70, NORM_POINTS, 3), torch.randn(70, backbones.WIDTH)
    with fast_arithmetic(torch.device("cpu"), rounded):
        ours = fast(clouds)
    theirs = plain(clouds)
    ((ours + theirs) * target).sum().backward()
    assert torch.allclose(ours, theirs, atol=0.3 if rounded else 1e-3)
    for a, b in zip(fast.parameters(), plain.parameters(), strict=True):
        assert cosine(a.grad, b.grad) > agreement
        assert 0.9 < a.grad.norm() / b.grad.norm() < 1.1
    assert torch.allclose(fast.last.norm.running_var, plain.last.norm.running_var, rtol=0.01)


def test_an_edge_layer_is_the_greatest_over_its_edges():
    layer, x = backbones.EdgeLayer(3, 5).eval(), torch.randn(2, 30, 3)
    for cloud, outputs in zip(x, layer(x), strict=True):
        for point, output in zip(cloud, outputs, strict=True):
            near = cloud[(cloud - point).norm(dim=1).argsort()[:20]]
            edges = layer.norm(layer.of_edge(near - point) + layer.of_point(point))
            direct = torch.nn.functional.leaky_relu(edges, 0.2).amax(dim=0)
            assert torch.allclose(output, direct, atol=1e-5)


def test_farthest_points_spread_out():
    line = torch.tensor([0.0, 1, 2, 6, 9, 10])[None, :, None] * torch.tensor([1.0, 0, 0])
    assert backbones.farthest(line, 4)[0, :, 0].tolist() == [0, 10, 6, 2]


@pytest.mark.parametrize("name", backbones.BACKBONES)
def test_a_clouds_features_depend_on_neither_its_order_nor_its_batch(name):
    network, clouds = backbones.BACKBONES[name]().eval(), torch.randn(3, 64, 3)
    # PointConv's sampling starts from the first point.
    shuffled = clouds[:1, [0, *(1 + torch.randperm(63))]]
    assert torch.allclose(network(shuffled)[0], network(clouds)[0], atol=1e-5)


def test_a_pointnet_runs_without_pytorch_as_it_does_with_it():
    network = Network(design_of(Settings(), ("a", "b")), text_width=7)
    clouds, texts = torch.randn(8, 40, 3), torch.randn(8, 7)
    network.text_centre += 0.5
    network.points(clouds), network.encode_texts(texts)  # Moves the norms' statistics.
    arrays = network.eval().arrays()
    views = clouds.view(4, 2, 40, 3).numpy()
    for exact, error in ((True, 1e-5), (False, 0.03)):
        features = CompiledPointNet(arrays, 2, 40, exact=exact)(views)
        assert features == pytest.approx(network.infer(views), abs=error)
    wanted = torch.nn.functional.normalize(network.encode_texts(texts)).detach().numpy()
    assert project_texts(texts.numpy(), arrays, head=True) == pytest.approx(wanted, abs=1e-5)


def test_a_standard_cloud_undoes_heading_size_order_and_up_axis():
    rng = np.random.default_rng(0)
    box = Shape((rng.random((700, 3)) * (4, 1, 2)).astype("f"))
    cloud = standard_cloud(box, "y")
    assert cloud.shape == (1024, 3)
    assert np.ptp(cloud, axis=0) == pytest.approx([1, 0.25, 0.5], abs=0.01)
    assert np.array_equal(standard_cloud(replace(box, points=box.points[::-1]), "y"), cloud)
    lying = replace(box, points=50 * box.points @ turning(1, 33) @ turning(0, 90))
    sides = np.ptp(standard_cloud(lying, "z"), axis=0)
    assert (sides[1], *sorted(sides[::2])) == pytest.approx([0.25, 0.5, 1], abs=0.02)


def test_the_figures_on_a_worked_example():
    scores = np.array([[9, 0, 0], [0, 1, 0], [9, 1, 0], [0, 0, 1], [9, 1, 0], [9, 0, 1]], "f")
    figures = accuracies(scores, np.array([0, 0, 1, 2, 2, 2]), first_unseen=1)
    assert figures == {"zsl": 75, "seen": 50, "unseen": 25, "hm": 33.33}
