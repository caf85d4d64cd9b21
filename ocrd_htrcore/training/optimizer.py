"""Muon for hidden weight matrices and AdamW for the rest."""

import torch
from torch import Tensor

from ..runtime.devices import has_fast_bf16

_MOMENTUM = 0.95
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315  # Jordan et al. 2024
_BLOCK_ROWS = 64  # without bf16, whole matrices would take 40% of a small step


class Optimizer:
    """`torch.optim.Muon` takes no convolutions and always computes in bf16, which AVX2 machines emulate slowly."""

    def __init__(self, matrices: list[Tensor], others: list[Tensor], weight_decay: float) -> None:
        self.matrices, self.weight_decay = matrices, weight_decay
        self.momenta = [torch.zeros_like(matrix) for matrix in matrices]
        groups = [
            {"params": [weight for weight in others if weight.ndim > 1], "weight_decay": weight_decay},
            {"params": [weight for weight in others if weight.ndim <= 1], "weight_decay": 0},
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), foreach=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for group in self.adam.param_groups:
            group["lr"] = rate
        self.adam.step()
        for matrix, momentum in zip(self.matrices, self.momenta, strict=True):
            if matrix.grad is not None:
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                update = _orthogonalize(matrix.grad.lerp(momentum, _MOMENTUM).flatten(1))
                size = 0.2 * max(update.shape) ** 0.5  # that of an AdamW update, so that one rate serves both
                matrix.mul_(1 - rate * self.weight_decay).sub_(update.reshape(matrix.shape), alpha=rate * size)

    def state_dict(self) -> dict:
        return {"momenta": self.momenta, "adam": self.adam.state_dict()}

    def load_state_dict(self, state: dict) -> None:
        for momentum, saved in zip(self.momenta, state["momenta"], strict=True):
            momentum.copy_(saved)
        self.adam.load_state_dict(state["adam"])


def _orthogonalize(gradient: Tensor) -> Tensor:
    rows, columns = gradient.shape
    if rows > columns:
        return _orthogonalize(gradient.T).T
    a, b, c = _NEWTON_SCHULZ
    is_fast = has_fast_bf16(gradient.device)
    wide = gradient.reshape(-1, rows if is_fast or rows % _BLOCK_ROWS else _BLOCK_ROWS, columns)
    wide = (wide / (wide.norm(dim=(1, 2), keepdim=True) + 1e-9)).to(torch.bfloat16 if is_fast else torch.float32)
    for _ in range(4):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.flatten(0, 1)
