"""Word2Vec-SVM, with vectors from the training set or from elsewhere."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

from joblib import cpu_count  # type: ignore[import-untyped]
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from hatecheck_yl.corpus.shards import Workers
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.experiment.store import Slot
from hatecheck_yl.experiment.svm import fit_svm
from hatecheck_yl.experiment.trials import LargerVectors
from hatecheck_yl.experiment.vectors import (
    Vectors,
    corpus_texts,
    read_vectors,
    train_vectors,
    write_vectors,
)
from hatecheck_yl.progress import announce

# Below this, starting processes takes longer than the work.
_WORTH_PROCESSES_TEXTS = 30_000
_LEAST_COVERED = 0.25


def train_with_own_vectors(slots: Sequence[Slot], jobs: int | None) -> None:
    """The plain and the weighted baseline share their vectors."""
    groups: dict[tuple[str, int], list[Slot]] = {}
    for slot in slots:
        groups.setdefault((slot.trial.messages.digest, slot.trial.seed), []).append(slot)
    texts = sum(len(first.trial.messages.texts) for first, *_ in groups.values())
    jobs = jobs or (cpu_count() if texts >= _WORTH_PROCESSES_TEXTS else 1)
    workers = Workers(min(jobs, len(groups)))
    train = partial(_train_group, show_progress=workers.in_process)
    for _ in workers.map(train, list(groups.values()), "Training Word2Vec-SVM"):
        pass


def _train_group(slots: Sequence[Slot], *, show_progress: bool) -> None:
    first = slots[0].trial
    if show_progress:
        announce(f"Training {first.label}")
    vectors = Vectors(train_vectors(first.messages.texts, first.seed, show_progress=show_progress))
    # BLAS rounds differently with more threads, and a worker process has fewer than this one.
    with threadpool_limits(1):
        for slot in slots:
            _fit(slot, vectors)


def train_with_larger_vectors(slots: Sequence[Slot], source: LargerVectors, output: Path) -> None:
    """Vectors from a corpus are kept in the output, for training sets that are added later."""
    for _, group in groupby(slots, key=lambda slot: slot.trial.sets.normalised):
        same = list(group)
        sets = same[0].trial.sets
        path = source.file or output / f"vectors-{source.key(sets)[:16]}.bin"
        if not path.exists():
            texts = corpus_texts(source.corpus, source.column, sets)
            write_vectors(path, train_vectors(texts, seed=0, show_progress=True))
        vectors = read_vectors(path)
        for slot in same:
            announce(f"Training {slot.trial.label}")
            _fit(slot, vectors)


def _fit(slot: Slot, vectors: Vectors) -> None:
    messages = slot.trial.messages
    means = vectors.means(messages.texts)
    if (covered := means.any(axis=1).mean()) < _LEAST_COVERED:
        raise HatecheckError(
            f"Only {covered:.0%} of the messages of '{messages.name}' have a word with a vector, "
            f"so {slot.trial.pipeline} cannot learn. Give vectors in their language, or more text."
        )
    head = fit_svm(means, messages.hateful, weighted=slot.trial.weighted)
    weights = vectors.table @ head["weights"].astype(vectors.table.dtype)
    slot.fill(head | {"weights": weights}, words=vectors.words)
