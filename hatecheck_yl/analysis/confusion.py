"""Counts of right and wrong verdicts, and the figures that weigh both classes alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from hatecheck_yl.analysis.slices import Values


@dataclass(frozen=True)
class Confusion:
    caught: Values
    missed: Values
    false_alarms: Values
    passed: Values

    @classmethod
    def of(cls, hateful: ArrayLike, flagged: ArrayLike, weights: Values | None = None) -> Self:
        """`flagged` may have a column for each model, and `weights` a row for each resample."""
        truth, verdicts = np.asarray(hateful, bool), np.asarray(flagged, bool).T
        weights = np.ones(len(truth)) if weights is None else weights
        cells = (truth & verdicts, truth & ~verdicts, ~truth & verdicts, ~truth & ~verdicts)
        return cls(*(weights @ cell.T for cell in cells))

    @property
    def recall(self) -> Values:
        return _share(self.caught, self.missed)

    @property
    def macro_recall(self) -> Values:
        return (self.recall + _share(self.passed, self.false_alarms)) / 2

    @property
    def macro_f1(self) -> Values:
        wrong = self.missed + self.false_alarms
        return (_share(2 * self.caught, wrong) + _share(2 * self.passed, wrong)) / 2


def _share(part: Values, rest: Values) -> Values:
    return part / np.where(part + rest > 0, part + rest, 1)
