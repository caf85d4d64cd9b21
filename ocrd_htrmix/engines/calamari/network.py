"""Calamari's three networks, def, deep3 and htr+, in torch."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from ocrd_htrcore.networks.blocks import BiLstm, Dropout, MaxPool, both_ways

from ..ctc.network import LineNetwork, as_steps


class CalamariNetwork(LineNetwork):
    """Convolutions, then BiLSTMs whose two directions are concatenated or summed."""

    height = 48
    margin = 16

    def __init__(self, classes: int, features: nn.Sequential, units: list[int], summed: bool = False) -> None:
        super().__init__()
        self.features, self.summed = features, summed
        _, channels, rows, columns = features(torch.zeros(1, 1, self.height, 64)).shape
        self.stride = 64 // columns
        sizes = [channels * rows, *(count if summed else 2 * count for count in units)]
        self.recurrent = nn.ModuleList(BiLstm(sizes[k], count) for k, count in enumerate(units))
        self.dropouts = nn.ModuleList(Dropout(0.5 if summed or k == len(units) - 1 else 0) for k in range(len(units)))
        self.classify = nn.Linear(sizes[-1], classes)

    def encode(self, lines: Tensor, width: int | None = None) -> Tensor:
        planes = lines
        for layer in self.features:
            if width and isinstance(layer, nn.Conv2d | MaxPool):
                # TensorFlow's image ends here. No layer looks further than one column past the end.
                planes[..., width : width + 1] = -1e4 if isinstance(layer, MaxPool) else 0
                width = -(-width // layer.stride[1])
            planes = layer(planes)
        return as_steps(planes[..., :width])

    def label(self, steps: Tensor, lengths: Tensor | None = None) -> Tensor:
        for layer, dropout in zip(self.recurrent, self.dropouts, strict=True):
            steps = both_ways(layer, steps, lengths)
            steps = dropout(steps.unflatten(2, (2, -1)).sum(2) if self.summed else steps)
        return self.classify(steps.transpose(0, 1))


def pooled_network(classes: int, filters: list[int], units: list[int]) -> CalamariNetwork:
    layers: list[nn.Module] = []
    for k, count in enumerate(filters):
        # Pooling before the activation gives the same, on a quarter of the values.
        layers += [nn.Conv2d([1, *filters][k], count, 3, padding=1), *([MaxPool(2, 2)] if k < 2 else [])]
        layers += [nn.ReLU(inplace=True)]
    return CalamariNetwork(classes, nn.Sequential(*layers), units)


def htr_plus(classes: int) -> CalamariNetwork:
    features = nn.Sequential(
        *(nn.Conv2d(1, 8, (4, 2), (4, 2)), nn.LeakyReLU(0.1)),
        *(nn.ZeroPad2d((0, 1, 1, 2)), nn.Conv2d(8, 32, (4, 2)), MaxPool(4, 2), nn.LeakyReLU(0.1)),
        *(nn.Conv2d(32, 64, 3, padding=1), MaxPool(1, 2), nn.LeakyReLU(0.1)),
    )
    return CalamariNetwork(classes, features, [256] * 3, summed=True)


CALAMARI_NETWORKS: dict[str, Callable[[int], CalamariNetwork]] = {
    "def": partial(pooled_network, filters=[40, 60], units=[200]),
    "deep3": partial(pooled_network, filters=[40, 60, 120], units=[200] * 3),
    "htr+": htr_plus,
}
