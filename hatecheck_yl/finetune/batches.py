"""Examples as batches of nearly equal length, so that little work goes into padding."""

from collections.abc import Sequence
from random import Random
from typing import Any

import torch

from hatecheck_yl.models.network import Network
from hatecheck_yl.models.schedule import by_length, epoch_batches
from hatecheck_yl.progress import progress_bar

_TEXTS_A_PASS = 64


class Encoded:
    """Tokenized texts."""

    def __init__(self, network: Network, texts: Sequence[str], max_tokens: int) -> None:
        self._tokenizer = network.tokenizer
        limit = min(max_tokens, network.max_length)
        self._columns = dict(self._tokenizer(list(texts), truncation=True, max_length=limit))
        self.lengths = [len(ids) for ids in self._columns["input_ids"]]

    def inputs(self, rows: Sequence[int]) -> dict[str, torch.Tensor]:
        columns = {name: [values[row] for row in rows] for name, values in self._columns.items()}
        return dict(self._tokenizer.pad(columns, return_tensors="pt"))

    def schedule(self, size: int, epochs: int, random: Random) -> list[list[int]]:
        """The rows of each batch, for all epochs in turn."""
        return [rows for _ in range(epochs) for rows in epoch_batches(self.lengths, size, random)]

    @torch.no_grad()
    def logits(self, model: Any, rows: Sequence[int], *, bf16: bool) -> torch.Tensor:
        """A model's logits for `rows`, in a table of all texts that is NaN elsewhere."""
        table = torch.full((len(self.lengths), model.config.num_labels), torch.nan)
        with (
            progress_bar("Noting the model's outputs", len(rows), "texts") as bar,
            torch.autocast(model.device.type, torch.bfloat16, enabled=bf16),
        ):
            for batch in by_length(self.lengths, rows, _TEXTS_A_PASS):
                inputs = {name: x.to(model.device) for name, x in self.inputs(batch).items()}
                table[batch] = model.eval()(**inputs).logits.float().cpu()
                bar.update(len(batch))
        return table
