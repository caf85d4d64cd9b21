"""The card that training leaves beside a recognition model."""

from .model import Model


def model_card(name: str, model: Model) -> str:
    facts = {"network": model.architecture, "voters": len(model.networks), **model.training}
    facts["replaced characters"] = ", ".join(f"{a}→{b}" for a, b in model.normalization.replace.items()) or "none"
    rows = "".join(f"| {key.replace('_', ' ').replace('cer', 'CER')} | {value} |\n" for key, value in facts.items())
    return (
        f"# {name}\n\nA line recognition model. Use it with `ocrd-htrmix-recognize -P model FOLDER`.\n\n"
        f"| | |\n|---|---|\n{rows}\n"
        "Before you share it, add the source, credit and licence of its ground truth here.\n"
        + ("Its language model keeps fragments of the training text.\n" if model.languages else "")
    )
