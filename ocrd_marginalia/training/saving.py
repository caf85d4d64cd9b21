"""Saves a trained page model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from torch import nn

from ocrd_htrcore.networks.store import pack_weights, save_model
from ocrd_htrcore.training.checkpoints import forget_checkpoints


def save_trained(
    network: nn.Module,
    description: dict[str, Any],
    purpose: str,
    output: Path,
    others: Mapping[str, nn.Module] | None = None,
) -> None:
    """`others` are further networks, by the role of their files."""
    networks = {"weights": network, **(others or {})}
    card = f"# {output.resolve().name}\n\n{purpose}\n"
    save_model(
        output, description, {role: pack_weights(own.cpu().state_dict()) for role, own in networks.items()}, card
    )
    forget_checkpoints(output)
