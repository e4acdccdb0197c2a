"""The headline figures of a suite, and what metrics are called in plain words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hatecheck_yl.analysis.intervals import Estimate
from hatecheck_yl.analysis.metrics import GROUP_AUCS, MATCHED, kind_of
from hatecheck_yl.analysis.notation import EACH, Condition, Metric, parse_metric, parse_slice
from hatecheck_yl.analysis.run import YLS_VIEWS, Run
from hatecheck_yl.analysis.slices import SCOPE_TAGS, tag_values
from hatecheck_yl.report.html.numbers import Unit, is_noise, unit_of
from hatecheck_yl.report.html.sheet import SET_NAMES, Sheet

_WRAPPED = {"abs": "size of ", "delta": "change in "}
_YOUTH = ("yls", "fnr(set=ets)", "fnr(set=rts)", "fpr(set=ots)")
_GENERAL = ("accuracy", "fnr", "fpr", "auc")
_MOST_TARGETS = 20


@dataclass(frozen=True)
class Figure:
    """A metric's estimate, ready to be written and drawn."""

    metric: Metric
    estimate: Estimate

    @property
    def unit(self) -> Unit:
        return unit_of(self.metric)

    @property
    def text(self) -> str:
        return self.unit.number(self.estimate.value)

    @property
    def interval(self) -> str:
        return self.unit.interval(self.estimate)

    @property
    def is_noise(self) -> bool:
        return self.unit.is_signed and is_noise(self.estimate)


@dataclass(frozen=True)
class FigureRow:
    """One model's figures in one view of the suite."""

    view: str
    model: str
    figures: Sequence[Figure | None]


def figure(run: Run, metric: Metric) -> Figure | None:
    estimate = run.find(metric)
    return Figure(metric, estimate) if estimate else None


def headline_metrics(sheet: Sheet) -> list[Metric]:
    return [parse_metric(name) for name in (_YOUTH if sheet.is_youth else _GENERAL)]


def describe(metric: Metric) -> str:
    """A metric in words, such as "Emerging slurs missed, where number is plural"."""
    phrase, subject = kind_of(metric).phrase, kind_of(metric).subject
    limits = []
    for condition in (c for c in metric.conditions if c.tag not in SCOPE_TAGS):
        tag, value = condition.tag, condition.value
        if subject and tag == "set" and value in SET_NAMES and not condition.negated:
            subject = SET_NAMES[value]
        elif (tag, value) == ("variation", "plain"):
            limits.append("when misspelt" if condition.negated else "in plain spelling")
        elif value == EACH:
            limits.append(f"for the worst {tag}")
        else:
            limits.append(f"where {tag} is {'not ' * condition.negated}{value}")
    wrappers = "".join(_WRAPPED[wrapper] for wrapper in metric.wrappers)
    text = ", ".join([wrappers + phrase.format(subject), *limits])
    return text[0].upper() + text[1:]


def scorecard(sheet: Sheet) -> list[FigureRow]:
    metrics = headline_metrics(sheet)
    return [FigureRow("", run.model.name, [figure(run, m) for m in metrics]) for run in sheet.runs]


def gap_views(sheet: Sheet) -> list[FigureRow]:
    """The Youth Language Score and its three rates, on parts of the suite and at equal alarms."""
    if not sheet.is_youth:
        return []
    metrics = headline_metrics(sheet)
    views = {
        label: [metric.where(*parse_slice(view).conditions) for metric in metrics]
        for label, view in YLS_VIEWS.items()
    }
    views[MATCHED] = [replace(metric, name=f"matched_{metric.name}") for metric in metrics[:3]]
    rows = (
        FigureRow(label, run.model.name, [figure(run, metric) for metric in view])
        for label, view in views.items()
        for run in sheet.runs
    )
    return [row for row in rows if row.figures[0]]


def group_aucs(sheet: Sheet) -> tuple[list[Metric], list[FigureRow]]:
    """The threshold-free bias metrics, for each target group that has cases of both labels."""
    metrics = [Metric(name) for name in GROUP_AUCS]
    targets = tag_values(sheet.cases, "target")
    if sheet.is_youth or not 1 < len(targets) <= _MOST_TARGETS:
        return metrics, []
    rows = (
        FigureRow(
            label,
            run.model.name,
            [figure(run, metric.where(Condition("target", target))) for metric in metrics],
        )
        for target, label in zip(targets, sheet.labels["target"], strict=True)
        if target != EACH
        for run in sheet.runs
    )
    return metrics, [row for row in rows if all(row.figures)]
