"""What an experiment prints and stores."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from hatecheck_yl.analysis.intervals import Estimate
from hatecheck_yl.corpus.masking import mask, mask_word
from hatecheck_yl.experiment.outcomes import COMPARED, FIGURES, Comparison, Outcome
from hatecheck_yl.experiment.sets import Inputs, Sets
from hatecheck_yl.models.pipeline import Array
from hatecheck_yl.report.blocks import Block, Line, Table

FORMAT = 1

_QUOTED_CHARACTERS = 140


def inputs_summary(inputs: Inputs, sets: Sets) -> Iterator[Block]:
    for name, file in inputs.files():
        first, *details = file.summary
        yield from map(Line, [f"{name}: {first}", *details])
    for name, test in inputs.tests.items():
        if added := sum(test.added):
            yield Line(f"{name}: augment added {added:,} of these, which flatters augmented sets")
    if inputs.validation and (tested := len(inputs.validation.texts) - len(sets.validation.texts)):
        yield Line(f"validation: left out {tested:,} that are test messages")
    for part in sets.training:
        if dropped := len(inputs.training[part.name].texts) - len(part.texts):
            yield Line(f"{part.name}: left out {dropped:,} that are test or validation messages")
        if lacking := len({*sets.training[0].keys} - {*part.keys}):
            yield Line(f"{part.name}: lacks {lacking:,} of the baseline's messages")


def figure_tables(outcomes: Sequence[Outcome], comparisons: Sequence[Comparison]) -> list[Block]:
    blocks: list[Block] = []
    for name, test in {outcome.test.name: outcome.test for outcome in outcomes}.items():
        size = f"{len(test.texts):,} messages, {test.hateful.sum():,} hateful"
        rows = [
            [*_names(outcome), *map(_with_spread, outcome.figures.values())]
            for outcome in outcomes
            if outcome.test.name == name
        ]
        header = ["Pipeline", "Trained on", *FIGURES.values()]
        blocks.append(Table(f"Tested on {name} ({size}), in percent", header, rows, labels=2))
        rows = [
            [*_names(one.after), _names(one.before)[1], *map(_with_interval, one.changes.values())]
            for one in comparisons
            if one.after.test.name == name
        ]
        header = ["Pipeline", "Trained on", "Against", *(FIGURES[figure] for figure in COMPARED)]
        blocks.append(Table(f"Change on {name}, with 95% intervals", header, rows, labels=3))
    if (seeds := max(len(outcome.trials) for outcome in outcomes)) > 1:
        blocks.append(Line(f"± is the standard deviation over {seeds} seeds, where they matter."))
    elif any(outcome.trials[0].is_seeded for outcome in outcomes):
        blocks.append(Line("With one seed, the intervals leave out the luck of training."))
    return blocks


def _names(outcome: Outcome) -> tuple[str, str]:
    return outcome.trials[0].pipeline, outcome.trials[0].training


def _with_spread(values: Array) -> str:
    spread = f" ± {100 * values.std(ddof=1):.1f}" if len(values) > 1 else ""
    return f"{100 * values.mean():.1f}{spread}"


def _with_interval(change: Estimate) -> str:
    return f"{100 * change.value:+.1f} ({100 * change.low:+.1f} to {100 * change.high:+.1f})"


def misclassified(outcomes: Sequence[Outcome], most: int) -> Iterator[Table]:
    """The last pipeline's surest mistakes of each kind, among those that every seed makes."""
    last = outcomes[-1].trials[0].pipeline
    for outcome in (outcome for outcome in outcomes if outcome.trials[0].pipeline == last):
        test, scores, rows = outcome.test, outcome.scores.mean(axis=1), []
        wrong = (outcome.flagged != test.hateful[:, None]).all(axis=1)
        surest = np.argsort(-np.abs(scores - test.hateful), kind="stable")
        for mistake, side in (("missed", test.hateful), ("false alarm", ~test.hateful)):
            for at in surest[(wrong & side)[surest]][:most]:
                text = _masked(test.texts[at], outcome.trials[0].sets)
                rows.append([mistake, f"{scores[at]:.2f}", text])
        title = f"Misclassified in {test.name} by {', trained on '.join(_names(outcome))}"
        yield Table(title, ["Mistake", "Score", "Message"], rows, labels=3)


def _masked(text: str, sets: Sets) -> str:
    if sets.language == "tr":
        from hatecheck_yl.corpus.normalising import is_abusive

        text = re.sub(
            r"\w+", lambda word: mask_word(word[0]) if is_abusive(word[0]) else word[0], text
        )
    text = mask(text)
    return text if len(text) <= _QUOTED_CHARACTERS else f"{text[: _QUOTED_CHARACTERS - 3]}..."


def figures_file(outcomes: Sequence[Outcome], comparisons: Sequence[Comparison]) -> dict[str, Any]:
    """Figures from 0 to 1, one for each of an entry's `folders`. It holds no message."""

    def named(outcome: Outcome) -> dict[str, Any]:
        pipeline, training = _names(outcome)
        return {"pipeline": pipeline, "training": training, "test": outcome.test.name}

    return {
        "format": FORMAT,
        "figures": [
            named(outcome)
            | {"folders": [trial.label for trial in outcome.trials]}
            | {name: values.tolist() for name, values in outcome.figures.items()}
            for outcome in outcomes
        ],
        "changes": [
            named(one.after)
            | {"against": _names(one.before)[1]}
            | {name: asdict(change) for name, change in one.changes.items()}
            for one in comparisons
        ],
    }
