"""A pipeline's figures on a test set, over seeds, and how sure a change in them is."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

import numpy as np

from hatecheck_yl.analysis.confusion import Confusion
from hatecheck_yl.analysis.intervals import DRAWS, SEED, Estimate
from hatecheck_yl.analysis.metrics import share_below
from hatecheck_yl.experiment.sets import Messages
from hatecheck_yl.experiment.trials import Trial
from hatecheck_yl.models.options import DEFAULT_THRESHOLD
from hatecheck_yl.models.pipeline import Array

FIGURES = {"recall": "Recall", "macro_recall": "Macro recall", "macro_f1": "Macro F1", "auc": "AUC"}
COMPARED = ("recall", "macro_f1")


@dataclass(frozen=True)
class Outcome:
    """`trials` differ only in their seed, and `scores` has a column for each."""

    trials: Sequence[Trial]
    test: Messages
    scores: Array = field(repr=False)

    @property
    def flagged(self) -> Array:
        return np.asarray(self.scores >= DEFAULT_THRESHOLD)

    @cached_property
    def figures(self) -> dict[str, Array]:
        """Each of `FIGURES`, for each seed."""
        hateful = self.test.hateful
        counts = Confusion.of(hateful, self.flagged)
        aucs = [share_below(scores[hateful], scores[~hateful]).mean() for scores in self.scores.T]
        return {
            "recall": counts.recall,
            "macro_recall": counts.macro_recall,
            "macro_f1": counts.macro_f1,
            "auc": np.array(aucs),
        }


def gather(trials: Sequence[Trial], scores: Mapping[str, Sequence[Array]]) -> Iterator[Outcome]:
    """From the scores on each test set, by the trial's label."""
    pairs = ((trial, scores[trial.label]) for trial in trials)
    for _, group in groupby(pairs, key=lambda pair: (pair[0].pipeline, pair[0].training)):
        seeds, by_seed = zip(*group, strict=True)
        for test, columns in zip(seeds[0].sets.tests, zip(*by_seed, strict=True), strict=True):
            yield Outcome(seeds, test, np.column_stack(columns))


def changes(before: Outcome, after: Outcome) -> dict[str, Estimate]:
    """Each of `COMPARED` after less before, with a 95% interval.

    Both sides are resampled on the same test messages (the Bayesian bootstrap). Each side's mean
    over seeds is uncertain too, by Student's t.
    """
    random = np.random.RandomState(SEED)
    # Messages with the same label and verdicts are alike, so each such pattern is drawn for once.
    rows = np.column_stack([before.test.hateful, before.flagged, after.flagged])
    patterns, counts = np.unique(rows, axis=0, return_counts=True)
    weights = random.standard_gamma(counts, (DRAWS, len(counts)))
    hateful, *verdicts = np.split(patterns, [1, 1 + len(before.trials)], axis=1)
    resampled = [Confusion.of(hateful[:, 0], flagged, weights) for flagged in verdicts]
    estimates = {}
    for name in COMPARED:
        first, second = (
            getattr(confusion, name).mean(axis=1) + _seed_noise(side.figures[name], random)
            for side, confusion in zip((before, after), resampled, strict=True)
        )
        value = float(after.figures[name].mean() - before.figures[name].mean())
        low, high = np.quantile(second - first, [0.025, 0.975]).clip(-1, 1).tolist()
        estimates[name] = Estimate(value, low, high, len(rows))
    return estimates


def _seed_noise(values: Array, random: np.random.RandomState) -> Array:
    if (seeds := len(values)) == 1:
        return np.zeros(DRAWS)
    return np.asarray(random.standard_t(seeds - 1, DRAWS) * values.std(ddof=1) / np.sqrt(seeds))


@dataclass(frozen=True)
class Comparison:
    before: Outcome
    after: Outcome
    changes: dict[str, Estimate]


def compare(outcomes: Sequence[Outcome]) -> Iterator[Comparison]:
    """Each training set against the plain baseline, and augmented ones against the weighted.

    A normalised set is also set against itself as it was.
    """
    arms: dict[object, list[Outcome]] = {}
    for outcome in outcomes:
        trial = outcome.trials[0]
        key = (outcome.test.name, trial.pipeline, trial.sets.normalised)
        arms.setdefault(key, []).append(outcome)
    for plain, weighted, *augmented in arms.values():
        pairs = [
            (plain, weighted),
            *((base, one) for one in augmented for base in (plain, weighted)),
        ]
        trial = plain.trials[0]
        if trial.sets.normalised:
            unnormalised = arms[plain.test.name, trial.pipeline, False]
            pairs += zip(unnormalised, (plain, weighted, *augmented), strict=True)
        for before, after in pairs:
            yield Comparison(before, after, changes(before, after))
