"""The one training loop: schedule, weight averaging, early stopping, progress and resume."""

import copy
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from ..networks.blocks import Dropout
from ..runtime.console import progress_bar, say
from ..runtime.devices import autocast, pick_device
from ..runtime.files import atomic_file
from ..runtime.hardware import core_count
from .optimizer import Optimizer

# On a CPU, each step is the sum of this many part batches, made and run on a thread each.
# Small networks scale far better so than by splitting every operation. A GPU takes one batch a step.
CPU_PARTS = 2
SAVE_SECONDS = 60
_LARGEST_NORM = 5  # of the gradient of a part batch

Loss = Callable[[nn.Module, int, np.random.Generator], Tensor]
"""The loss of a network on the part batch with the given running number."""


@dataclass(frozen=True)
class Plan:
    """The schedule of one training run."""

    name: str
    steps: int
    rate: float
    weight_decay: float = 0.05
    checks: int = 10  # validations in the whole run
    patience: int = 5  # validations without a new best that end it
    seed: int = 0
    device: str = "auto"
    seconds: float = math.inf  # of training; if the steps would take longer, the schedule is fitted into this time

    @property
    def parts(self) -> int:
        """The part batches in a step."""
        return CPU_PARTS if pick_device(self.device) == "cpu" else 1

    def share(self, share: float, name: str) -> "Plan":
        """So much of the steps and of the time."""
        return replace(self, name=name, steps=math.ceil(share * self.steps), seconds=share * self.seconds)

    def progress(self, step: int, elapsed: float) -> float:
        return max(step / self.steps, elapsed / self.seconds)

    def rate_at(self, step: int, elapsed: float = 0) -> float:
        warm_up = (step + 1) / max(1, min(150, self.steps // 10))
        return self.rate * max(0, min(warm_up, 1, (1 - self.progress(step, elapsed)) / 0.7))


def fit(
    network: nn.Module,
    loss: Loss,
    validate: Callable[[nn.Module], float] | None,
    plan: Plan,
    checkpoint: Path | None = None,
) -> float:
    """Train `network`, leave it with the averaged weights that had the lowest validation error, and return that.

    The starting weights compete too. Without `validate` the last average wins. If `checkpoint` exists, training
    goes on from there, on any device; on the same CPU it ends with the same weights as an unbroken run.
    """
    run = _Run(network, plan)
    if checkpoint and checkpoint.exists():
        run.load(checkpoint)
        say(f"{plan.name}: resuming at step {run.step}")
    elif validate:
        run.check(validate)
    cv2.setNumThreads(1)
    saved, losses = monotonic(), []
    threads = max(1, core_count() // run.parts)
    with (
        ThreadPoolExecutor(
            min(run.parts, core_count()), initializer=torch.set_num_threads, initargs=(threads,)
        ) as pool,
        progress_bar(plan.name, plan.steps, run.step) as advance,
    ):
        while run.progress < 1 and run.misses < plan.patience:
            checks_done = int(run.progress * plan.checks)
            losses.append(run.advance(loss, pool))
            advance()
            if int(run.progress * plan.checks) > checks_done:
                error = f", validation error {run.check(validate):.4f}" if validate else ""
                mean = torch.stack(losses).mean().item()
                say(f"{plan.name}: step {run.step} ({min(run.progress, 1):.0%}), loss {mean:.4f}{error}")
                losses = []
            if checkpoint and monotonic() - saved > SAVE_SECONDS:
                run.save(checkpoint)
                saved = monotonic()
    torch.set_num_threads(core_count())
    if checkpoint:
        run.save(checkpoint)
    network.load_state_dict(run.best if validate else run.average.state_dict())
    network.cpu().eval()
    return run.best_error


class _Run:
    """Nothing in a step waits for a result of the device, so that a GPU always has work queued."""

    def __init__(self, network: nn.Module, plan: Plan) -> None:
        self.plan, self.device, self.parts = plan, pick_device(plan.device), plan.parts
        network.to(self.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        # Replicas share the weights, but not the batch norm statistics, which threads would race for.
        shared = {id(weight): weight for weight in network.parameters()}
        self.replicas = [network, *(copy.deepcopy(network, dict(shared)) for _ in range(self.parts - 1))]
        self.average = copy.deepcopy(network).eval()
        named = sorted(((n, p) for n, p in network.named_parameters() if p.requires_grad), key=lambda x: x[1].numel())
        self.weights: list[Tensor] = [weight for _, weight in named]
        means = dict(self.average.named_parameters())
        self.means: list[Tensor] = [means[name] for name, _ in named]
        # One for each thread of a CPU. A GPU has as many, so that checkpoints move between the two.
        self.optimizers = [
            Optimizer(
                [weight for name, weight in named[k::CPU_PARTS] if _is_hidden_matrix(name, weight)],
                [weight for name, weight in named[k::CPU_PARTS] if not _is_hidden_matrix(name, weight)],
                plan.weight_decay,
            )
            for k in range(CPU_PARTS)
        ]
        self.step = self.misses = 0
        self.elapsed = 0.0
        self.best_error = math.inf
        self.best: dict[str, Tensor] = {}

    @property
    def progress(self) -> float:
        return self.plan.progress(self.step, self.elapsed)

    def advance(self, loss: Loss, pool: ThreadPoolExecutor) -> Tensor:
        start = monotonic()
        values, gradients = zip(*pool.map(lambda part: self._gradients(loss, part), range(self.parts)), strict=True)
        list(pool.map(lambda share: self._update(gradients, share), range(CPU_PARTS)))
        self.step, self.elapsed = self.step + 1, self.elapsed + monotonic() - start
        return torch.stack(values).mean()

    def _gradients(self, loss: Loss, part: int) -> tuple[Tensor, list[Tensor]]:
        number = self.step * self.parts + part
        random = np.random.default_rng([self.plan.seed, number])
        for module in self.replicas[part].modules():
            if isinstance(module, Dropout):
                module.seed = int(random.integers(2**62))
        with autocast(self.device):
            value = loss(self.replicas[part], number, random)
        gradients = torch.autograd.grad(value, self.weights, materialize_grads=True)
        norm = nn.utils.get_total_norm(gradients)
        # A batch whose gradient is not finite teaches nothing.
        factor = (_LARGEST_NORM / norm).clamp(max=1).nan_to_num(0)
        return value.detach().float().nan_to_num(0, 0), [(gradient * factor).nan_to_num_(0) for gradient in gradients]

    @torch.no_grad()
    def _update(self, gradients: tuple[list[Tensor], ...], share: int) -> None:
        pull = max(10 / (self.step + 10), 0.005)
        for k in range(share, len(self.weights), CPU_PARTS):
            self.weights[k].grad = sum((part[k] for part in gradients[1:]), gradients[0][k])
        self.optimizers[share].step(self.plan.rate_at(self.step, self.elapsed))
        for k in range(share, len(self.weights), CPU_PARTS):
            self.means[k].lerp_(self.weights[k], pull)
        if share == 0:
            for running, statistic in zip(self.average.buffers(), self.replicas[0].buffers(), strict=True):
                if running.is_floating_point():
                    running.lerp_(statistic, pull)

    def check(self, validate: Callable[[nn.Module], float]) -> float:
        error = validate(self.average)
        if error < self.best_error:
            self.best_error, self.best, self.misses = error, copy.deepcopy(self.average.state_dict()), 0
        elif self.progress > 0.5:  # before that, the rate is too high to judge by
            self.misses += 1
        return error

    def _stateful(self) -> list[nn.Module | Optimizer]:
        # The other replicas differ only in running statistics, which nothing reads.
        return [self.replicas[0], self.average, *self.optimizers]

    def save(self, checkpoint: Path) -> None:
        states = [part.state_dict() for part in self._stateful()]
        with atomic_file(checkpoint) as stream:
            torch.save([states, self.step, self.elapsed, self.misses, self.best_error, self.best], stream)

    def load(self, checkpoint: Path) -> None:
        saved = torch.load(checkpoint, "cpu", weights_only=True)
        states, self.step, self.elapsed, self.misses, self.best_error, self.best = saved
        for part, state in zip(self._stateful(), states, strict=True):
            part.load_state_dict(state)


def _is_hidden_matrix(name: str, weight: Tensor) -> bool:
    is_output = any(word in name for word in ("classify", "predict", "generator", "fc2", "cls_logits", "bbox_pred"))
    return weight.ndim > 1 and min(weight.flatten(1).shape) >= 32 and not is_output
