"""The second paper's network over an encoder's token states."""

from collections.abc import Mapping, Sequence

import torch
from torch import nn
from torch.nn import functional

from hatecheck_yl.models.pipeline import Array

FILTERS, SPAN, UNITS = 32, 3, 100
_DROPOUT, _LAST_DROPOUT = 0.2, 0.1


class CnnBiLstm(nn.Module):
    """Saved pipelines hold these layers by name, so they can never change."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # As an image of one row: unlike Conv1d, this reads the states as they lie in memory.
        self.convolution = nn.Conv2d(width, FILTERS, (1, SPAN), padding="same")
        # Two layers and not one bidirectional: that would read the padding first, unless
        # its input is packed, which has no fast kernel on a CPU.
        self.forwards = nn.LSTM(FILTERS, UNITS, batch_first=True)
        self.backwards = nn.LSTM(FILTERS, UNITS, batch_first=True)
        self.output = nn.Linear(2 * UNITS, 1)

    def forward(self, states: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
        """A logit for each text, whatever the zeros that pad it."""
        count, longest, width = states.shape
        if self.training:  # whole channels are dropped, as by Keras's SpatialDropout1D
            states = states * functional.dropout(states.new_ones(count, 1, width), _DROPOUT)
        image = states.unsqueeze(1).permute(0, 3, 1, 2)
        features = self.convolution(image).squeeze(2).transpose(1, 2).relu()
        texts, last = torch.arange(count), torch.tensor(lengths) - 1
        backwards = (last[:, None] - torch.arange(longest)).clamp(min=0)
        readings = (self.forwards, features), (self.backwards, features[texts[:, None], backwards])
        ends = [
            layer(functional.dropout(sequence, _DROPOUT, self.training))[0][texts, last]
            for layer, sequence in readings
        ]
        summary = functional.dropout(torch.cat(ends, dim=1), _LAST_DROPOUT, self.training)
        logits: torch.Tensor = self.output(summary)
        return logits.squeeze(1)

    @torch.no_grad()
    def logits(self, states: torch.Tensor, lengths: Sequence[int]) -> Array:
        logits: Array = self.eval()(states, lengths).numpy()
        return logits


def restored(tensors: Mapping[str, Array]) -> CnnBiLstm:
    network = CnnBiLstm(tensors["convolution.weight"].shape[1])
    network.load_state_dict({name: torch.tensor(tensor) for name, tensor in tensors.items()})
    return network
