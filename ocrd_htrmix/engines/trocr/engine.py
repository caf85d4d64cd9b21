"""The TrOCR engine (Li et al. 2021), through transformers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image

from ocrd_htrcore.arrays import Pixels
from ocrd_htrcore.imaging.lineformat import LineFormat
from ocrd_htrcore.runtime.devices import autocast

from ...decoding.alignment import spread_over_ink
from ...decoding.reading import Reading
from ..hub import loading_from_hub
from ..interface import Engine

_BATCH = 8
_MOST_TOKENS = 128


class TrocrEngine(Engine):
    """Generates each line's text greedily. Glyphs are spread over the ink, since TrOCR gives no positions."""

    format = LineFormat(96)

    def __init__(self, name: str, device: str) -> None:
        self.name = Path(name).name
        with loading_from_hub(f"model {name}: neither a model folder nor a TrOCR model", "trocr") as transformers:
            self._processor = transformers.TrOCRProcessor.from_pretrained(name, trust_remote_code=False)
            model = transformers.VisionEncoderDecoderModel.from_pretrained(name, trust_remote_code=False)
        self._model = model.to(device).eval()

    @torch.inference_mode()
    def read_lines(self, inks: Sequence[Pixels]) -> list[Reading]:
        return [line for first in range(0, len(inks), _BATCH) for line in self._read(inks[first : first + _BATCH])]

    def _read(self, inks: Sequence[Pixels]) -> list[Reading]:
        images = [Image.fromarray(255 - ink).convert("RGB") for ink in inks]
        pixels = self._processor(images=images, return_tensors="pt").pixel_values.to(self._model.device)
        with autocast(self._model.device):
            result = self._model.generate(
                pixels,
                max_length=_MOST_TOKENS,
                num_beams=1,
                do_sample=False,
                use_cache=True,
                output_scores=True,
                return_dict_in_generate=True,
            )
        odds = torch.stack([scores.softmax(1, torch.float32).amax(1) for scores in result.scores], 1).cpu().numpy()
        tokenizer, readings = self._processor.tokenizer, []
        for ink, tokens, own in zip(inks, result.sequences[:, 1:].tolist(), odds, strict=True):
            written = own[~np.isin(tokens, tokenizer.all_special_ids)]
            confidence = float(np.exp(np.log(written).mean())) if len(written) else 0.0
            text = tokenizer.decode(tokens, skip_special_tokens=True)
            readings.append(Reading(spread_over_ink(ink, text, confidence), confidence))
        return readings
