"""Converts another project's model into a folder of ours. It runs as a program, for `cache.py`."""

import sys
from pathlib import Path

from ocrd_htrcore.runtime.errors import InputError

from ..engines.attention.convert import from_attention_htr
from ..engines.calamari.checkpoints import find_checkpoints
from ..engines.calamari.convert import from_calamari
from ..engines.card import model_card


def convert(source: Path, folder: Path) -> None:
    checkpoints = find_checkpoints(source)
    model = from_calamari(checkpoints) if checkpoints else from_attention_htr(source)
    model.training = {"converted_from": "Calamari" if checkpoints else "AttentionHTR"}
    model.save(folder, model_card(folder.name, model), exact=True)


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]))
    except InputError as error:
        sys.exit(str(error))
