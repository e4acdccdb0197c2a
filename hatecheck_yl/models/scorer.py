"""What a back end provides."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

# Some of the texts asked for, and what the model answered for them. `Model` checks the answer.
Batch = tuple[Sequence[str], Any]


@dataclass(frozen=True)
class Identity:
    """What a back end knows of its model before loading it.

    `fingerprint` covers everything that changes a score, or is None where that cannot be known.
    `labels` are the outputs that count as hate, and `files` the user's files that it reads.
    Without a fingerprint, scores are kept under `resume_key` until their run has finished.
    A fine-tuned model brings its `threshold` and the terms that it was `taught`.
    """

    kind: str
    fingerprint: str | None
    labels: tuple[str, ...] = ()
    revision: str | None = None
    worth_caching: bool = True
    files: tuple[Path, ...] = ()
    resume_key: str | None = None
    threshold: float | None = None
    taught: tuple[str, ...] = ()


class Scorer(Protocol):
    identity: Identity

    def batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        """Score distinct texts in any order, yielding each batch as soon as it is done."""

    def release(self) -> None:
        """Free whatever `batches` loaded."""
        return
