"""PointNet, EdgeConv and PointConv: `(clouds, n, 3)` shuffled points to `(clouds, WIDTH)`."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from pointspeak.pointnets.layers import Dense, dense_layers, greatest_rows

WIDTH = 1024


class PointNet(nn.Module):
    """Qi et al. (2017), without the alignment networks."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.second, self.last = Dense(3, 64), Dense(64, 128), Dense(128, WIDTH)

    def forward(self, points: Tensor) -> Tensor:
        return self.last.greatest(self.second.each_point(self.first.each_point(points)))


class PlainPointNet(PointNet):
    """The same network as it is usually written: what the fast one is checked and timed against."""

    def forward(self, points: Tensor) -> Tensor:
        return self.last(self.second(self.first(points))).max(dim=1).values


class EdgeConv(nn.Module):
    """Wang et al. (2019): each layer finds its neighbours anew, among its own input features."""

    def __init__(self) -> None:
        super().__init__()
        widths = (3, 64, 64, 128, 256)
        self.layers = nn.ModuleList(EdgeLayer(*pair) for pair in pairwise(widths))
        self.last = Dense(sum(widths[1:]), WIDTH)

    def forward(self, points: Tensor) -> Tensor:
        features = [points]
        for layer in self.layers:
            features.append(layer(features[-1]))
        return self.last.greatest(torch.cat(features[1:], dim=2))


class EdgeLayer(nn.Module):
    """The greatest, over a point's neighbours, of a linear map of the point and the edge.

    That map is a term of the point plus a term of the neighbour, so no product is made for an edge.
    """

    NEIGHBOURS = 20

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.of_edge = nn.Linear(inputs, outputs, bias=False)
        self.of_point = nn.Linear(inputs, outputs, bias=False)
        self.norm = nn.BatchNorm1d(outputs)

    def forward(self, x: Tensor) -> Tensor:
        ends = self.of_edge(x)
        with torch.no_grad():
            clouds = zip(ends, nearest(x, x, self.NEIGHBOURS), strict=True)
            winners = torch.stack(
                [near.gather(1, greatest_rows(_rows(own, near))[1]) for own, near in clouds]
            )
        greatest = ends.gather(1, winners) - ends + self.of_point(x)
        return nn.functional.leaky_relu(self.norm(greatest.flatten(0, 1)), 0.2).view_as(ends)


class PointConv(nn.Module):
    """Wu et al. (2019): three convolutions, on a quarter of the points, a sixteenth, and one."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = PointConvLayer((3, 64, 64, 128), bandwidth=0.1)
        self.coarse = PointConvLayer((128, 128, 128, 256), bandwidth=0.2)
        self.whole = PointConvLayer((256, 256, 512, WIDTH), bandwidth=0.4)

    def forward(self, points: Tensor) -> Tensor:
        # The first of the farthest points are themselves farthest points.
        fine = farthest(points, max(1, points.shape[1] // 4))
        coarse = fine[:, : max(1, points.shape[1] // 16)]
        features = self.coarse(fine, self.fine(points, points, fine, 16), coarse, 16)
        middle = coarse.mean(dim=1, keepdim=True)
        return self.whole(coarse, features, middle, coarse.shape[1])[:, 0]


class PointConvLayer(nn.Module):
    """Sums neighbours' features, weighted by learned functions of their offset and sparseness."""

    KERNELS = 8

    def __init__(self, widths: tuple[int, ...], bandwidth: float) -> None:
        super().__init__()
        self.bandwidth = bandwidth
        self.features = dense_layers((3 + widths[0], *widths[1:]))
        self.kernels = dense_layers((3, 8, self.KERNELS))
        self.density = nn.Sequential(nn.Linear(1, 8), nn.ReLU(), nn.Linear(8, 1), nn.Sigmoid())
        self.mix = Dense(self.KERNELS * widths[-1], widths[-1])

    def forward(self, points: Tensor, features: Tensor, centres: Tensor, count: int) -> Tensor:
        near = nearest(centres, points, count)
        near += points.shape[1] * torch.arange(len(points), device=near.device)[:, None, None]
        closeness = (-torch.cdist(points, points).square() / (2 * self.bandwidth**2)).exp()
        sparseness = _rows(closeness.sum(dim=2).reciprocal().view(-1, 1), near)
        offsets = _rows(points.flatten(0, 1), near) - centres[:, :, None]
        values = self.features(torch.cat([offsets, _rows(features.flatten(0, 1), near)], dim=3))
        weights = self.kernels(offsets) * self.density(sparseness / sparseness.amax(2, True))
        return self.mix((weights.mT @ values).flatten(2))


@torch.no_grad()
def nearest(queries: Tensor, points: Tensor, count: int) -> Tensor:
    """`(clouds, queries, <= count)` positions of the nearest points."""
    distances = torch.cdist(queries.float(), points.float())
    return distances.topk(min(count, points.shape[1]), largest=False, sorted=False).indices


@torch.no_grad()
def farthest(points: Tensor, count: int) -> Tensor:
    """`(clouds, count, 3)`: each is the point farthest from those before it."""
    clouds = torch.arange(len(points), device=points.device)
    chosen = [points[:, 0]]
    distances = torch.full_like(points[..., 0], torch.inf)
    while len(chosen) < count:
        distances = distances.minimum((points - chosen[-1][:, None]).square().sum(dim=2))
        chosen.append(points[clouds, distances.argmax(dim=1)])
    return torch.stack(chosen, dim=1)


def _rows(table: Tensor, positions: Tensor) -> Tensor:
    return table.index_select(0, positions.flatten()).unflatten(0, positions.shape)


BACKBONES: dict[str, type[nn.Module]] = {
    "pointnet": PointNet,
    "edgeconv": EdgeConv,
    "pointconv": PointConv,
}
