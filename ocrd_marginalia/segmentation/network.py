"""A small U-Net that marks baselines, the size of the script and which way up it is."""

from torch import Tensor, nn

from ocrd_htrcore.networks.blocks import Residual, convolution, softmax_of_planes


class LineNet(nn.Module):
    """The line finder's network: maps of baselines, script size and orientation from a normalised grey view."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                nn.Sequential(convolution(1, 16, 2, kernel=4), convolution(16, 32, 2), Residual(32)),
                nn.Sequential(convolution(32, 64, 2), Residual(64)),
                nn.Sequential(convolution(64, 96, 2), Residual(96), Residual(96)),
                nn.Sequential(convolution(96, 128, 2), Residual(128), Residual(128)),
            ]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(wide, narrow, 1) for wide, narrow in ((128, 96), (96, 64), (64, 32)))
        self.up = nn.ModuleList([Residual(96), Residual(64), nn.Sequential(Residual(32), Residual(32))])
        self.predict = nn.Conv2d(32, 4 + 1 + 5, 1)  # 2 x 2 baseline cells, the size, the five turn classes

    def forward(self, pages: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Baseline logits; log size; logits of (no text, upright, needs 1, 2, 3 clockwise quarter turns)."""
        levels = [pages]
        for block in self.down:
            levels.append(block(levels[-1]))
        features = levels.pop()
        for narrow, block in zip(self.narrow, self.up, strict=True):
            features = block(levels.pop() + nn.functional.interpolate(narrow(features), scale_factor=2))
        maps = self.predict(features).float()
        return nn.functional.pixel_shuffle(maps[:, :4], 2)[:, 0], maps[:, 4], maps[:, 5:]

    def infer(self, pages: Tensor) -> list[Tensor]:
        """Posteriors in the place of logits."""
        baselines, log_sizes, turns = self(pages)
        return [baselines.sigmoid(), log_sizes, softmax_of_planes(turns)]
