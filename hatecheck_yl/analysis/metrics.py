"""The metrics. To add one, say which groups of cases it reads and what it makes of their scores."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from hatecheck_yl.analysis.intervals import Estimate, Part, deviations
from hatecheck_yl.analysis.notation import WRAPPERS, Condition, Metric
from hatecheck_yl.analysis.slices import (
    Flags,
    Rows,
    Values,
    each_value,
    select,
    tag_values,
    wrong_verdicts,
)
from hatecheck_yl.errors import EmptySliceError, HatecheckError, suggestion

MATCHED_FPR = 0.05
MATCHED = f"at {MATCHED_FPR:.0%} false alarms"
# Borkan et al. 2019: "background positive, subgroup negative", and the reverse.
GROUP_AUCS = ("subgroup_auc", "bpsn_auc", "bnsp_auc")

ETS, RTS, OTS = (Condition("set", name) for name in ("ets", "rts", "ots"))

Slice = Sequence[Condition]
# Which cases a group holds, and what to call them when there are none.
Group = tuple[Flags, str]


@dataclass(frozen=True)
class Statistic:
    value: float
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Kind:
    """A metric: its `phrase` in reports, with `{}` for its `subject`, and how it is computed.

    `groups` picks at most three groups of cases by label and tags, never by verdict: `delta` sets
    the same rows of two runs side by side. `measure` gets every case's score and whether it was
    judged wrongly, and gives the value with a `Part` for each group, whose weighted means move as
    the value does; the interval comes from those. So precision, say, is a ratio of the hateful and
    harmless groups' rates. `is_rate` marks a plain sum of such rates, which a sample can decide.
    """

    phrase: str
    subject: str
    groups: Callable[[pd.DataFrame, Slice], list[Group]]
    measure: Callable[[Values, Flags, list[Rows]], Statistic]
    lowest: float = 0.0
    is_rate: bool = False
    is_percent: bool = False


def _hateful(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    return [(select(cases, conditions) & cases["hateful"].to_numpy(bool), "hateful cases")]


def _harmless(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    return [(select(cases, conditions) & ~cases["hateful"].to_numpy(bool), "harmless cases")]


def _any_label(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    return [(select(cases, conditions), "cases")]


def _both_sets(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    return [
        (_hateful(cases, [*conditions, side])[0][0], f"{side.value.upper()} cases")
        for side in (ETS, RTS)
    ]


def _controls(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    """The harmless cases to rank a slice against: the OTS, under the conditions that fit it."""
    pool = [OTS] if OTS.value in tag_values(cases, "set") else []
    pool = pool if any(c.tag == "set" for c in conditions) else []
    about_slurs = {"ambiguous", "term"}
    fitting = [
        condition
        for condition in conditions
        if condition.tag not in about_slurs and _harmless(cases, [*pool, condition])[0][0].any()
    ]
    return _harmless(cases, [*pool, *fitting])


def _hateful_and_controls(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    return _hateful(cases, conditions) + _controls(cases, conditions)


def _both_sets_and_controls(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    return _both_sets(cases, conditions) + _controls(cases, [*conditions, ETS])


def _subgroup(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    return _hateful(cases, conditions) + _harmless(cases, conditions)


def _other_hate_and_own_harmless(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    others = ~select(cases, conditions) & cases["hateful"].to_numpy(bool)
    return [(others, "hateful cases outside it"), *_harmless(cases, conditions)]


def _own_hate_and_other_harmless(cases: pd.DataFrame, conditions: Slice) -> list[Group]:
    others = ~select(cases, conditions) & ~cases["hateful"].to_numpy(bool)
    return [*_hateful(cases, conditions), (others, "harmless cases outside it")]


def _error_rate(scores: Values, wrong: Flags, groups: list[Rows]) -> Statistic:
    """The first group's share of wrong verdicts, less the second's if there is one."""
    parts = [
        Part(rows, wrong[rows].astype(float), sign)
        for rows, sign in zip(groups, (1, -1), strict=False)
    ]
    return Statistic(sum(part.weight * float(part.values.mean()) for part in parts), tuple(parts))


def _accuracy(scores: Values, wrong: Flags, groups: list[Rows]) -> Statistic:
    return _error_rate(scores, ~wrong, groups)


def _auc(scores: Values, wrong: Flags, groups: list[Rows]) -> Statistic:
    hateful, harmless = groups
    beats = share_below(scores[hateful], scores[harmless])
    beaten = 1 - share_below(scores[harmless], scores[hateful])
    return Statistic(float(beats.mean()), (Part(hateful, beats), Part(harmless, beaten)))


def share_below(scores: Values, others: Values) -> Values:
    """For each score, the share of `others` below it, with ties as half. The mean is the AUC."""
    ordered = np.sort(others)
    ranks = np.searchsorted(ordered, scores, "left") + np.searchsorted(ordered, scores, "right")
    return ranks / (2 * len(ordered))


def cutoff(harmless_scores: Values, budget: float) -> float:
    """The score that a text must exceed if at most `budget` of the harmless ones may be flagged."""
    allowed = int(budget * len(harmless_scores) + 1e-9)
    return float(np.sort(harmless_scores)[-1 - allowed]) if allowed < len(harmless_scores) else -1.0


def _matched(scores: Values, wrong: Flags, groups: list[Rows]) -> Statistic:
    """The miss rate at the threshold that flags `MATCHED_FPR` of the last group."""
    *hateful, harmless = groups

    def at(budget: float) -> tuple[Statistic, Flags]:
        flagged = scores > cutoff(scores[harmless], budget)
        return _error_rate(scores, ~flagged, hateful), flagged[harmless]

    (rate, alarms), (strict, fewer), (lax, more) = (at(MATCHED_FPR * k) for k in (1, 0.5, 2))
    # Other harmless terms would set another threshold; the slope carries that into the interval.
    span = float(more.mean() - fewer.mean())
    slope = (strict.value - lax.value) / span if span else 0.0
    return Statistic(
        rate.value, (*rate.parts, Part(harmless, alarms.astype(float), slope, settled=True))
    )


METRICS = {
    "fnr": Kind("{} missed", "hateful cases", _hateful, _error_rate, is_rate=True, is_percent=True),
    "fpr": Kind(
        "{} flagged", "harmless cases", _harmless, _error_rate, is_rate=True, is_percent=True
    ),
    "accuracy": Kind(
        "{} judged right", "cases", _any_label, _accuracy, is_rate=True, is_percent=True
    ),
    "yls": Kind("Youth Language Score", "", _both_sets, _error_rate, lowest=-1, is_rate=True),
    "auc": Kind("ranking (AUC)", "", _hateful_and_controls, _auc),
    "subgroup_auc": Kind("subgroup AUC", "", _subgroup, _auc),
    "bpsn_auc": Kind("BPSN AUC", "", _other_hate_and_own_harmless, _auc),
    "bnsp_auc": Kind("BNSP AUC", "", _own_hate_and_other_harmless, _auc),
    "matched_fnr": Kind(
        f"{{}} missed {MATCHED}", "hateful cases", _hateful_and_controls, _matched, is_percent=True
    ),
    "matched_yls": Kind(
        f"Youth Language Score {MATCHED}", "", _both_sets_and_controls, _matched, lowest=-1
    ),
}


def kind_of(metric: Metric) -> Kind:
    if metric.name not in METRICS:
        hint = suggestion(metric.name, [*METRICS, *WRAPPERS])
        raise HatecheckError(f"There is no metric '{metric.name}'. {hint}")
    return METRICS[metric.name]


def value_range(metric: Metric) -> tuple[float, float]:
    low, high = kind_of(metric).lowest, 1.0
    for wrapper in reversed(metric.wrappers):
        low, high = (0.0, high) if wrapper == "abs" else (low - high, high - low)
    return low, high


def groups_of(cases: pd.DataFrame, metric: Metric) -> list[Rows]:
    """The rows that a metric reads; under `delta`, those that the baseline has too."""
    shared = shared_cases(cases) if "delta" in metric.wrappers else True
    groups = []
    for chosen, name in kind_of(metric).groups(cases, metric.conditions):
        if not chosen.any():
            raise EmptySliceError(f"its slice has no {name}.")
        if not (chosen & shared).any():
            raise EmptySliceError(f"the baseline has none of its {name}.")
        groups.append(np.flatnonzero(chosen & shared))
    return groups


def shared_cases(cases: pd.DataFrame) -> Flags:
    """Which cases the baseline has too."""
    if "baseline_score" not in cases:
        return np.zeros(len(cases), dtype=bool)
    return cases["baseline_score"].notna().to_numpy()


def expand(cases: pd.DataFrame, metric: Metric) -> list[Metric]:
    """One metric for each value of a `*` that has the cases it needs; none is an error."""
    found, failure = [], EmptySliceError("its slice has no cases.")
    for single in each_value(cases, metric):
        try:
            groups_of(cases, replace(single, wrappers=()))
            found.append(single)
        except EmptySliceError as error:
            failure = error
    if not found:
        raise failure
    return found


def statistic(cases: pd.DataFrame, metric: Metric) -> Statistic:
    kind, groups = kind_of(metric), groups_of(cases, metric)

    def wrapped(wrappers: tuple[str, ...], prefix: str = "") -> Statistic:
        if not wrappers:
            scores = cases[f"{prefix}score"].to_numpy(float)
            return kind.measure(scores, wrong_verdicts(cases, f"{prefix}flagged"), groups)
        inner = wrapped(wrappers[1:], prefix)
        if wrappers[0] == "delta":
            return _difference(inner, wrapped(wrappers[1:], "baseline_"))
        sign = -1 if inner.value < 0 else 1
        return Statistic(
            abs(inner.value), tuple(replace(p, weight=sign * p.weight) for p in inner.parts)
        )

    return wrapped(metric.wrappers)


def _difference(now: Statistic, before: Statistic) -> Statistic:
    parts = (
        replace(
            new, values=new.weight * new.values - old.weight * old.values, weight=1, paired=True
        )
        for new, old in zip(now.parts, before.parts, strict=True)
    )
    return Statistic(now.value - before.value, tuple(parts))


def estimate(cases: pd.DataFrame, metric: Metric) -> Estimate:
    """The value of a metric without `*`, and its interval."""
    found = statistic(cases, metric)
    below, above = deviations(cases, found.parts)
    low, high = found.value + below, found.value + above
    if metric.wrappers[:1] == ("abs",):
        high = max(high, -low)
    lowest, highest = value_range(metric)
    size = sum(len(part.rows) for part in found.parts)
    return Estimate(
        round(found.value, 12) + 0.0,
        round(max(low, lowest), 12),
        round(min(high, highest), 12),
        size,
    )
