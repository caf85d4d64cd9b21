"""Saves a trained page model, which is one network."""

from pathlib import Path
from typing import Any

from torch import nn

from ocrd_htrmix.store import pack_weights, save_model
from ocrd_htrmix.training.stage import forget_checkpoints


def save_trained(network: nn.Module, description: dict[str, Any], purpose: str, output: Path) -> None:
    card = f"# {output.resolve().name}\n\n{purpose}\n"
    save_model(output, description, {"weights": pack_weights(network.state_dict())}, card)
    forget_checkpoints(output)
