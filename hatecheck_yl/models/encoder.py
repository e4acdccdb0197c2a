"""A frozen text encoder, such as BERT, that gives a vector for each token."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
import transformers

from hatecheck_yl.errors import ModelError, first_line, listing
from hatecheck_yl.models import network
from hatecheck_yl.models.checkpoint import Checkpoint
from hatecheck_yl.models.options import ModelOptions
from hatecheck_yl.models.presets import Preset
from hatecheck_yl.models.shortcuts import apply_shortcuts
from hatecheck_yl.progress import announce


class Encoder:
    """`rough` computes in bfloat16, which is good enough to train on but not to test."""

    def __init__(
        self, checkpoint: Checkpoint, max_tokens: int, device: str | None, *, rough: bool = False
    ) -> None:
        self._name = checkpoint.source
        announce(f"Loading {self._name}")
        checkpoint.fetch(with_code=False)
        with self._explained(), network.quiet():
            tokenizer = network.load_tokenizer(checkpoint.folder, Preset(), ModelOptions())
            self._model = _load_weights(checkpoint, torch.bfloat16 if rough else torch.float32)
            self._model.to(device or network.best_device()).eval()
            limit = min(max_tokens, network.length_limit(self._model, tokenizer))
            self._batcher = network.Batcher(self._model, tokenizer, limit)
            probes = self._batcher.probes()
            apply_shortcuts(self._model, lambda: torch.cat([*map(self._states, probes)], dim=1))

    def batches(self, texts: Sequence[str]) -> Iterator[tuple[Sequence[str], torch.Tensor]]:
        """Texts of one token length at a time, with their states: texts by tokens by width."""
        with self._explained():
            for batch, rows in self._batcher.batches(texts):
                yield batch, self._states(rows)

    @torch.no_grad()
    def _states(self, rows: Sequence[network.Encoding]) -> torch.Tensor:
        states: torch.Tensor = self._model(**self._batcher.inputs(rows))[0]
        if not states.isfinite().all():
            raise ModelError("it gives values that are not numbers. Choose another encoder.")
        return states.cpu().float()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            raise ModelError(f"Cannot encode with {self._name}: {first_line(error)}") from error


def _load_weights(checkpoint: Checkpoint, dtype: torch.dtype) -> Any:
    model, report = transformers.AutoModel.from_pretrained(
        checkpoint.folder, dtype=dtype, output_loading_info=True, trust_remote_code=False
    )
    # The pooler comes after the states, and many checkpoints have none.
    if invented := sorted(key for key in report["missing_keys"] if "pooler" not in key):
        raise ModelError(f"it has no weights for {listing(invented, 4)}. Choose another encoder.")
    return model
