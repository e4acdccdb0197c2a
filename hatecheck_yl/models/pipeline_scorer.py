"""Scoring with a saved pipeline, which takes neither gensim nor scikit-learn."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hatecheck_yl.files import bundled
from hatecheck_yl.models import pipeline as saved
from hatecheck_yl.models.fingerprint import file_digest, fingerprint
from hatecheck_yl.models.pipeline import Array, Pipeline
from hatecheck_yl.models.scorer import Batch, Identity, Scorer

if TYPE_CHECKING:
    import torch

    from hatecheck_yl.models.cnn_bilstm import CnnBiLstm
    from hatecheck_yl.models.encoder import Encoder

_LIBRARIES = ("transformers", "tokenizers", "regex", "wordfreq", "symspellpy")


def squashed(margins: Array) -> Array:
    """Margins or logits as scores: 0 becomes 0.5, the default threshold."""
    return np.asarray((1 + np.tanh(margins.astype(float) / 2)) / 2)


def linear_scores(pipeline: Pipeline, means: Array) -> Array:
    return squashed(means @ pipeline.tensors["weights"].astype(float) + pipeline.tensors["bias"])


def word_scores(pipeline: Pipeline, prepared: Sequence[str]) -> Array:
    """A linear function of the words' mean vector is the mean of one weight a word."""
    weights = dict(zip(pipeline.words, pipeline.tensors["weights"].tolist(), strict=True))
    known = ([weights[w] for w in saved.split_words(text) if w in weights] for text in prepared)
    means = np.array([sum(found) / max(len(found), 1) for found in known])
    return squashed(means + pipeline.tensors["bias"])


class PipelineScorer(Scorer):
    def __init__(self, folder: Path, device: str | None) -> None:
        self._folder, self._device = folder, device
        self._pipeline = pipeline = saved.read_pipeline(folder)
        self._encoder: Encoder | None = None
        self._network: CnnBiLstm | None = None
        source = pipeline.description.encoder
        self._checkpoint = saved.find_encoder(source, folder) if source else None
        revision = fingerprint(
            asdict(pipeline.description),
            {name: sha256(x.tobytes()).hexdigest() for name, x in pipeline.tensors.items()},
            pipeline.words,
            self._checkpoint and self._checkpoint.revision,
        )
        # Cleaning and normalisation change scores too, so their code and word lists count.
        preparation = [file_digest(path) for path in sorted(bundled("corpus").glob("*.*"))]
        self.identity = Identity(
            "pipeline",
            fingerprint(revision, preparation, [*map(version, _LIBRARIES)]),
            revision=revision,
            worth_caching=source is not None,
            files=tuple(folder / name for name in (saved.FILE, saved.WEIGHTS, saved.WORDS)),
        )

    def batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        about = self._pipeline.description
        prepared = [saved.prepare(text, about.language, about.normalised) for text in texts]
        if not (self._checkpoint and about.encoder):
            yield texts, word_scores(self._pipeline, prepared)
            return
        from hatecheck_yl.models.encoder import Encoder

        originals: dict[str, list[str]] = {}
        for text, same in zip(texts, prepared, strict=True):
            originals.setdefault(same, []).append(text)
        max_tokens = about.encoder.max_tokens
        self._encoder = self._encoder or Encoder(self._checkpoint, max_tokens, self._device)
        for batch, states in self._encoder.batches(list(originals)):
            scores = np.repeat(self._scores(states), [len(originals[same]) for same in batch])
            yield [text for same in batch for text in originals[same]], scores

    def _scores(self, states: "torch.Tensor") -> Array:
        from hatecheck_yl.models.cnn_bilstm import restored

        count, length, _ = states.shape
        try:
            if self._pipeline.description.head == "state-mean":
                return linear_scores(self._pipeline, states.mean(dim=1).numpy())
            self._network = self._network or restored(self._pipeline.tensors)
            return squashed(self._network.logits(states, [length] * count))
        except (KeyError, IndexError, ValueError, RuntimeError) as error:
            raise saved.damaged(self._folder, "its weights do not fit its encoder") from error

    def release(self) -> None:
        self._encoder = None
