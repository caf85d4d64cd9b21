"""The one training loop: schedule, weight averaging, early stopping, progress and resume."""

import copy
import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from time import monotonic

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from ..console import progress_bar, say
from ..files import atomic_file
from ..hardware import autocast, core_count, keep_freed_memory, pick_device
from ..networks.blocks import Dropout
from .optimizer import Optimizer

# Each step is the sum of this many part batches, made and run on a thread each.
# Small networks scale far better so than by splitting every operation.
SHARDS = 2
SAVE_SECONDS = 60

Loss = Callable[[nn.Module, int, np.random.Generator], Tensor]
"""The loss of a network on the part batch with the given running number."""


@dataclass(frozen=True)
class Plan:
    name: str
    steps: int
    rate: float
    weight_decay: float = 0.05
    checks: int = 10  # validations in the whole run
    patience: int = 5  # validations without a new best that end it
    seed: int = 0
    device: str = "auto"

    def rate_at(self, step: int) -> float:
        warm_up = (step + 1) / max(1, min(150, self.steps // 10))
        return self.rate * min(warm_up, 1, (self.steps - step) / (0.7 * self.steps))


def fit(
    network: nn.Module,
    loss: Loss,
    validate: Callable[[nn.Module], float] | None,
    plan: Plan,
    checkpoint: Path | None = None,
) -> float:
    """Train `network`, leave it with the averaged weights that had the lowest validation error, and return that.

    The starting weights compete too. Without `validate` the last average wins. If `checkpoint` exists, training
    goes on from there and ends with the same weights as an unbroken run.
    """
    keep_freed_memory()
    run = _Run(network, plan)
    if checkpoint and checkpoint.exists():
        run.load(checkpoint)
        say(f"{plan.name}: resuming at step {run.step}")
    elif validate:
        run.check(validate)
    cv2.setNumThreads(1)
    interval, saved, losses = math.ceil(plan.steps / plan.checks), monotonic(), []
    threads = max(1, core_count() // SHARDS)
    with (
        ThreadPoolExecutor(min(SHARDS, core_count()), initializer=torch.set_num_threads, initargs=(threads,)) as pool,
        progress_bar(plan.name, plan.steps, run.step) as advance,
    ):
        while run.step < plan.steps and run.misses < plan.patience:
            losses.append(run.advance(loss, pool))
            advance()
            if run.step % interval == 0 or run.step == plan.steps:
                error = f", validation error {run.check(validate):.4f}" if validate else ""
                say(f"{plan.name}: step {run.step}/{plan.steps}, loss {np.mean(losses):.4f}{error}")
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
    def __init__(self, network: nn.Module, plan: Plan) -> None:
        self.plan, self.device = plan, pick_device(plan.device)
        network.to(self.device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        # Replicas share the weights, but not the batch norm statistics, which threads would race for.
        self.replicas = [network]
        self.replicas += [copy.deepcopy(network, {id(p): p for p in network.parameters()}) for _ in range(SHARDS - 1)]
        self.average = copy.deepcopy(network).eval()
        named = sorted(((n, p) for n, p in network.named_parameters() if p.requires_grad), key=lambda x: x[1].numel())
        self.weights: list[Tensor] = [weight for _, weight in named]
        self.optimizers = [
            Optimizer(
                [weight for name, weight in named[k::SHARDS] if _is_hidden_matrix(name, weight)],
                [weight for name, weight in named[k::SHARDS] if not _is_hidden_matrix(name, weight)],
                plan.weight_decay,
            )
            for k in range(SHARDS)
        ]
        self.step = self.misses = 0
        self.best_error = math.inf
        self.best: dict[str, Tensor] = {}

    def advance(self, loss: Loss, pool: ThreadPoolExecutor) -> float:
        values, gradients = zip(*pool.map(lambda shard: self._gradients(loss, shard), range(SHARDS)), strict=True)
        list(pool.map(lambda shard: self._update(gradients, shard), range(SHARDS)))
        self.step += 1
        return float(np.mean(values))

    def _gradients(self, loss: Loss, shard: int) -> tuple[float, list[Tensor]]:
        number = self.step * SHARDS + shard
        random = np.random.default_rng([self.plan.seed, number])
        for module in self.replicas[shard].modules():
            if isinstance(module, Dropout):
                module.seed = int(random.integers(2**62))
        with autocast(self.device):
            value = loss(self.replicas[shard], number, random)
        gradients = list(torch.autograd.grad(value, self.weights, materialize_grads=True))
        norm = float(nn.utils.get_total_norm(gradients))
        if not math.isfinite(norm):
            return 0.0, [torch.zeros_like(weight) for weight in self.weights]
        return value.item(), [gradient * (5 / norm) for gradient in gradients] if norm > 5 else gradients

    @torch.no_grad()
    def _update(self, gradients: tuple[list[Tensor], ...], shard: int) -> None:
        for k in range(shard, len(self.weights), SHARDS):
            self.weights[k].grad = sum((part[k] for part in gradients[1:]), gradients[0][k])
        self.optimizers[shard].step(self.plan.rate_at(self.step))
        share = max(10 / (self.step + 10), 0.005)
        own = {id(weight) for weight in self.weights[shard::SHARDS]}
        for mean, weight in zip(self.average.parameters(), self.replicas[0].parameters(), strict=True):
            if id(weight) in own:
                mean.lerp_(weight, share)
        if shard == 0:
            for running, statistic in zip(self.average.buffers(), self.replicas[0].buffers(), strict=True):
                if running.is_floating_point():
                    running.lerp_(statistic, share)

    def check(self, validate: Callable[[nn.Module], float]) -> float:
        error = validate(self.average)
        if error < self.best_error:
            self.best_error, self.best, self.misses = error, copy.deepcopy(self.average.state_dict()), 0
        elif self.step > self.plan.steps / 2:  # before that, the rate is too high to judge by
            self.misses += 1
        return error

    def _parts(self) -> list[nn.Module | Optimizer]:
        return [*self.replicas, self.average, *self.optimizers]

    def save(self, checkpoint: Path) -> None:
        states = [part.state_dict() for part in self._parts()]
        with atomic_file(checkpoint) as stream:
            torch.save([states, self.step, self.misses, self.best_error, self.best], stream)

    def load(self, checkpoint: Path) -> None:
        saved = torch.load(checkpoint, self.device, weights_only=True)
        states, self.step, self.misses, self.best_error, self.best = saved
        for part, state in zip(self._parts(), states, strict=True):
            part.load_state_dict(state)


def _is_hidden_matrix(name: str, weight: Tensor) -> bool:
    is_output = any(word in name for word in ("classify", "predict", "generator", "fc2", "cls_logits", "bbox_pred"))
    return weight.ndim > 1 and min(weight.flatten(1).shape) >= 32 and not is_output
