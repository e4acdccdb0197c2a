"""What an experiment trains: each pipeline on each set, for each seed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from hatecheck_yl.corpus.unlabelled import TextColumn
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.experiment.sets import Messages, Sets
from hatecheck_yl.models.fingerprint import digest, file_digest
from hatecheck_yl.models.pipeline import Head

WORD2VEC, LARGE = "word2vec-svm", "word2vec-large-svm"
BERT_SVM, BERT_NETWORK = "bert-svm", "bert-cnn-bilstm"
HEADS: dict[str, Head] = {
    WORD2VEC: "word-mean",
    LARGE: "word-mean",
    BERT_SVM: "state-mean",
    BERT_NETWORK: "cnn-bilstm",
}
ENCODERS = {"en": "google-bert/bert-base-uncased", "tr": "dbmdz/bert-base-turkish-128k-uncased"}
MAX_TOKENS = 200
# The others fit a convex model to fixed features, so every seed would give the same.
_SEEDED = (WORD2VEC, BERT_NETWORK)


@dataclass(frozen=True)
class Schedule:
    """How the CNN-BiLSTM is trained."""

    learning_rate: float = 5e-4
    epochs: int = 5
    batch_size: int = 32

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < math.inf:
                raise HatecheckError(f"--{name.replace('_', '-')} must be above 0, not {value}.")


@dataclass(frozen=True)
class LargerVectors:
    """A `file` of word vectors, or a `corpus` to train them on."""

    file: Path | None
    corpus: Sequence[Path]
    column: TextColumn

    @cached_property
    def _digests(self) -> list[str]:
        try:
            return [file_digest(path) for path in ([self.file] if self.file else self.corpus)]
        except OSError as error:
            raise HatecheckError(f"Cannot read {error.filename}: {error.strerror}.") from error

    def key(self, sets: Sets) -> str:
        column = self.column.given or self.column.of_data
        reading = [column, sets.language, sets.normalised, sets.held_digest]
        return digest(self._digests, None if self.file else reading)


@dataclass(frozen=True)
class Trial:
    """One pipeline to train. A `weighted` one weighs each class by the inverse of its size."""

    pipeline: str
    sets: Sets = field(repr=False)
    messages: Messages
    weighted: bool
    seed: int

    @property
    def training(self) -> str:
        """The name of its row in the tables."""
        suffixes = "+weights" * self.weighted + "+normalised" * self.sets.normalised
        return self.messages.name + suffixes

    @property
    def is_seeded(self) -> bool:
        return self.pipeline in _SEEDED

    @property
    def label(self) -> str:
        """Its folder, within the output."""
        return f"{self.pipeline}/{self.training}" + f"/seed-{self.seed}" * self.is_seeded


def make_trials(
    pipelines: Sequence[str], preparations: Sequence[Sets], seeds: Sequence[int]
) -> Iterator[Trial]:
    """The baseline comes first, plain and then with class weights."""
    for pipeline in pipelines:
        for sets in preparations:
            baseline, *augmented = sets.training
            arms = [(baseline, False), (baseline, True), *((part, False) for part in augmented)]
            for messages, weighted in arms:
                for seed in seeds if pipeline in _SEEDED else [0]:
                    yield Trial(pipeline, sets, messages, weighted, seed)
