"""A named model: its back end behind the checks, the cache and the progress bar."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain

import numpy as np

from hatecheck_yl.errors import HatecheckError, ModelError
from hatecheck_yl.models.cache import ScoreCache
from hatecheck_yl.models.fingerprint import fingerprint
from hatecheck_yl.models.scorer import Batch, Scorer
from hatecheck_yl.progress import announce, progress_bar

# A resumed run scores this many saved texts again. Services jitter, so a small drift passes.
SPOT_CHECKS = 8
_MEAN_DRIFT = 0.02
# Long enough for a daily quota to renew. The spot checks cannot see a change in one slice.
RESUMABLE_HOURS = 36


class Model:
    """Turns texts into scores from 0 to 1. Each distinct text is scored once.

    `scored` counts the texts that reached the back end, and `cached` those found on disk.
    """

    def __init__(self, name: str, scorer: Scorer, *, threshold: float, cache: bool) -> None:
        self.name = name
        self.threshold = threshold
        self.identity = scorer.identity
        self.scored = 0
        self.cached = 0
        self.scorer = scorer
        self._known: dict[str, float] = {}
        key = self.identity.fingerprint if cache and self.identity.worth_caching else None
        self._cache = ScoreCache(key) if key else None
        self._unfinished: ScoreCache | None = None
        self._resume_key = self.identity.resume_key if cache and not key else None
        self._on_disk: set[str] = set()
        self._run: set[str] | None = None
        self._checks_due = SPOT_CHECKS
        self._room_for = 0

    def __repr__(self) -> str:
        return f"Model({self.name!r}, threshold={self.threshold})"

    @property
    def is_cached(self) -> bool:
        """Whether its scores are kept on disk, if only until the run has finished."""
        return bool(self._cache or self._resume_key)

    def score(self, texts: Iterable[str]) -> list[float]:
        """The score of each text, in order. Raises `HatecheckError` rather than make one up."""
        if isinstance(texts, str):
            raise HatecheckError("score() takes a list of texts. For one text, pass [text].")
        texts = list(texts)
        missing = [text for text in dict.fromkeys(texts) if text not in self._known]
        if not all(isinstance(text, str) for text in missing):
            raise HatecheckError("score() takes texts, but one is not a string.")
        with self.resumable():
            if self._unfinished and self._run is not None:
                self._run.update(texts)
            if missing and self._cache:
                found = self._confirmed(self._cache.get(missing))
                self._keep(found)
                self.cached += len(found)
                missing = [text for text in missing if text not in found]
            if missing:
                self._score_afresh(missing)
        return [self._known[text] for text in texts]

    @contextmanager
    def resumable(self, company: Sequence[str] = ()) -> Iterator[None]:
        """Make the calls of `score` in this block one run; otherwise each call is its own.

        The scores of a service without a `version` stay on disk until their run ends without an
        exception, so an interrupted run resumes and a finished one is never reused. Only a run
        in the same `company` of other models resumes it, and only for `RESUMABLE_HOURS`.
        """
        if self._run is not None:
            yield
            return
        if self._resume_key:
            key = fingerprint(self._resume_key, sorted({*company} - {self.name}))
            self._cache = self._unfinished = ScoreCache(key, "unfinished")
            self._unfinished.expire(RESUMABLE_HOURS * 3600)
        run: set[str] = set()
        self._run = run
        try:
            yield
        finally:
            self._run = None
        if self._unfinished and (finished := run & self._on_disk):
            self._unfinished.drop(finished)
            self._on_disk -= finished

    def flags(self, text: str) -> bool:
        """Whether the score of one text is at or above the threshold."""
        return self.score([text])[0] >= self.threshold

    def remember(self, scores: Mapping[str, float]) -> None:
        """Take over scores that this model gave in another process."""
        self._known |= scores

    def release(self) -> None:
        """Free the memory of loaded weights. They load again if another score is needed."""
        self.scorer.release()

    def _keep(self, scores: Mapping[str, float]) -> None:
        self._known |= scores
        if self._unfinished:
            self._on_disk.update(scores)

    def _confirmed(self, saved: dict[str, float]) -> dict[str, float]:
        """An unfinished run's scores, unless another model has since moved in at the address."""
        if not (self._unfinished and saved and self._checks_due > 0):
            return saved
        sample = _spread(saved, self._checks_due)
        announce(f"{self.name}: checking {len(sample)} of the scores of an unfinished run.")
        drifts = [
            abs(score - saved[text])
            for batch in self.scorer.batches(sample)
            for text, score in self._checked(batch).items()
        ]
        self._checks_due -= len(sample)
        if np.mean(drifts) <= _MEAN_DRIFT:
            announce(f"{self.name}: resuming, with {len(saved):,} saved scores.")
            return saved
        announce(f"{self.name} scores differently than in its unfinished run. Starting afresh.")
        self._unfinished.clear()
        self._unfinished.put({text: self._known[text] for text in self._on_disk})
        return {}

    def _score_afresh(self, texts: Sequence[str]) -> None:
        if self._cache and len(texts) > self._room_for:
            self._cache.check_room(len(texts))
            self._room_for = len(texts)
        batches, batch = self.scorer.batches(texts), None
        try:
            with ExitStack() as stack:
                bar = None
                for batch in batches:
                    self._save(batch)
                    if bar is None:
                        # Not before, or what the back end announces first would draw it early.
                        bar = progress_bar(f"Scoring with {self.name}", len(texts), "texts")
                        stack.enter_context(bar)
                    bar.update(len(batch[0]))
        except KeyboardInterrupt as interrupt:
            # Ctrl-C may land here and not in the back end, which then still has answers coming.
            with suppress(KeyboardInterrupt, StopIteration, HatecheckError):
                if batch:
                    self._save(batch)
                if isinstance(batches, Generator):
                    for late in chain([batches.throw(interrupt)], batches):
                        self._save(late)
            raise
        except ModelError as error:
            if self._cache and self.scored:
                error.args = (f"{error} The scores so far are saved; run it again to resume.",)
            raise

    def _save(self, batch: Batch) -> None:
        scores = self._checked(batch)
        if self._cache:
            self._cache.put(scores)
        self.scored += sum(text not in self._known for text in scores)
        self._keep(scores)

    def _checked(self, batch: Batch) -> dict[str, float]:
        texts, answer = batch
        try:
            scores = np.asarray(answer.tolist() if hasattr(answer, "tolist") else list(answer))
        except (TypeError, ValueError):
            scores = np.asarray(None)
        if scores.dtype.kind not in "biuf" or scores.shape[1:] not in {(), (1,)} or not scores.ndim:
            raise ModelError(f"{self.name} must return a list with one number for each text.")
        if len(scores) != len(texts):
            raise ModelError(f"{self.name} returned {len(scores)} scores for {len(texts)} texts.")
        scores = scores.astype(float).ravel()
        if len(wrong := scores[~((scores >= 0) & (scores <= 1))]):
            raise ModelError(f"{self.name} returned the score {wrong[0]}; a score is from 0 to 1.")
        return dict(zip(texts, scores.tolist(), strict=True))


def _spread(scores: Mapping[str, float], count: int) -> list[str]:
    """Texts from all over the range of scores, since two models agree most on the clear cases."""
    left = dict(scores)
    sample = []
    for target in np.linspace(0, 1, min(count, len(left))).tolist():
        sample.append(min(left, key=lambda text: abs(left[text] - target)))
        del left[sample[-1]]
    return sample
