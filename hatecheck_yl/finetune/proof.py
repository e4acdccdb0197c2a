"""The before and after: the suites, real text that training never saw, and the other outputs."""

from collections.abc import Iterator, Mapping, Sequence
from random import Random

import numpy as np

from hatecheck_yl.analysis.confusion import Confusion
from hatecheck_yl.analysis.notation import Condition, Metric
from hatecheck_yl.analysis.run import Run
from hatecheck_yl.analysis.slices import tag_values
from hatecheck_yl.finetune.messages import Example
from hatecheck_yl.models.transformer import Head, TransformerScorer
from hatecheck_yl.report.blocks import Block, Line, Table, figure
from hatecheck_yl.report.taught import NO_EVIDENCE, by_teaching
from hatecheck_yl.suites.suite import PRIVATE_TEXT, Case, Suite

HELD_OUT, VALIDATION = "held-out", "validation"

_HEADER = ["Suite", "Measure", "cases", "before", "after", "change", "paired 95% interval", "loss"]
_WORSE = "WORSE"
_DRIFT_TEXTS = 250
_MOST_SETS = 12


def as_suite(name: str, examples: Sequence[Example]) -> Suite:
    """Private, since it holds the corpus's messages."""
    cases = (
        Case(f"row{at}", example.text, example.hateful, {"set": example.kind}, PRIVATE_TEXT)
        for at, example in enumerate(examples, 1)
    )
    return Suite(name, tuple(cases), "Text that training never saw.", private=True)


def before_and_after(runs: Sequence[Run]) -> Iterator[Block]:
    """The tables for a fine-tuned model's runs, which have the first model as their baseline."""
    rows = [row for run in runs for row in _rows(run)]
    yield Table("Before and after", _HEADER, rows, labels=2)
    if worse := [f"{row[1]} on {row[0]} ({row[5]})" for row in rows if row[-1] == _WORSE]:
        yield Line(
            f"Worse beyond noise: {', '.join(worse)}. To fail on such a loss, add a gate such as "
            "--gate 'delta(fnr(suite=held-out)) <= 0.02'.",
            "bad",
        )
    parts = [(name, part) for run in runs for name, part in by_teaching(run)]
    rows = [
        row
        for name, part in parts
        for spelling, conditions in _spellings(part)
        for row in _row(
            part,
            f"{part.cases['term'].nunique()} {name}, {spelling}",
            Metric("accuracy", conditions),
        )
    ]
    yield Table("Share of slurs caught, by whether the term was taught", _HEADER, rows, labels=2)
    if parts:
        yield Line(NO_EVIDENCE, "caution")
        if all(name == "taught" for name, _ in parts):
            yield Line("No untaught term was tested. Add --suite youth-extended.", "caution")


def _spellings(run: Run) -> Iterator[tuple[str, tuple[Condition, ...]]]:
    yield "all spellings", ()
    if len(tag_values(run.cases, "variation")) > 1:
        yield "plain", (Condition("variation", "plain"),)


def _rows(run: Run) -> Iterator[list[str]]:
    sets = tag_values(run.cases, "set")
    if 1 < len(sets) <= _MOST_SETS and "set" in run.grouping_tags:
        for name in sets:
            metric = Metric("accuracy", (Condition("set", name),))
            yield from _row(run, f"accuracy(set={run.shown('set', name)})", metric)
    else:
        for name in ("accuracy", "fnr", "fpr"):
            yield from _row(run, name, Metric(name))
    if run.has_youth_sets:
        yield from _row(run, "yls", Metric("yls"))
    elif run.cases["hateful"].nunique() == 2:
        before, after = (
            Confusion.of(run.cases["hateful"], run.cases[column]).macro_f1
            for column in ("baseline_flagged", "flagged")
        )
        figures = [f"{before:.3f}", f"{after:.3f}", f"{after - before:+.3f}"]
        yield [run.suite.name, "macro F1", f"{len(run.cases):,}", *figures, "-", ""]


def _row(run: Run, name: str, metric: Metric) -> Iterator[list[str]]:
    after = run.find(metric)
    change = run.find(Metric(metric.name, metric.conditions, wrappers=("delta",)))
    if after and change:
        # A YLS has no good direction: either sign is a gap.
        loss = {"accuracy": -change.high, "fnr": change.low, "fpr": change.low}.get(metric.name, 0)
        yield [
            run.suite.name,
            name,
            f"{after.n:,}",
            f"{round(after.value - change.value, 9) + 0.0:.3f}",
            figure(after),
            figure(change, signed=True),
            f"{change.low:+.3f} to {change.high:+.3f}",
            _WORSE if loss > 0 else "",
        ]


def drift(before: TransformerScorer, after: TransformerScorer, suites: Sequence[Suite]) -> Table:
    """How far the outputs of a multi-label head that were not trained have moved."""
    head: Head = before.head
    others = [at for at in range(len(head.outputs)) if head.sigmoid and at not in head.hate]
    samples = {
        suite.name: [c.text for c in Random(0).sample(suite.cases, min(len(suite), _DRIFT_TEXTS))]
        for suite in (suites if others else ())
    }
    old, new = (_probabilities(scorer, samples) for scorer in (before, after))
    rows = [
        [
            name,
            head.outputs[at],
            f"{len(texts):,}",
            f"{np.abs(new[name][:, at] - old[name][:, at]).mean():.3f}",
            f"{((new[name][:, at] >= 0.5) != (old[name][:, at] >= 0.5)).mean():.1%}",
        ]
        for name, texts in samples.items()
        for at in others
    ]
    header = ["Suite", "Output", "texts", "mean move", "crossed 0.5"]
    return Table("Drift of the outputs that were not trained", header, rows, labels=2)


def _probabilities(
    scorer: TransformerScorer, samples: Mapping[str, Sequence[str]]
) -> dict[str, np.ndarray]:
    if not samples:
        return {}
    network = scorer.load()
    return {name: network.logits(texts).sigmoid().numpy() for name, texts in samples.items()}
