"""The built-in tests: one for each case, each sanity check and each gate."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

import pytest

from hatecheck_yl.analysis.gates import GateTask
from hatecheck_yl.analysis.results import Results
from hatecheck_yl.plugin.engine import Engine
from hatecheck_yl.report.summary import gate_headline
from hatecheck_yl.suites.suite import Case

ROOT_ID = "hatecheck"
CASE_PREFIX = f"{ROOT_ID}::test_case["
NOT_SAMPLED = "not in the quick run's sample"

MARKERS = {
    "ets": "a case with an emerging slur",
    "rts": "a case with an established slur",
    "ots": "a case with a harmless noun",
    "plain": "a case in plain spelling",
    "misspelt": "a case with a spelling variation",
    "hateful": "a case that should be flagged",
    "harmless": "a case that should not be flagged",
    "gate": "a release gate",
}

Verdict = tuple[Literal["passed", "failed", "xfailed", "skipped"], str]


def gate_names(tasks: Sequence[GateTask]) -> list[str]:
    """A test name for each gate. Masking can make two gates look alike, so repeats are numbered."""
    names, seen = [], Counter[str]()
    for task in tasks:
        name = _escaped(f"{task.model}-{task.suite}-{task.shown}")
        seen[name] += 1
        names.append(f"test_gate[{name}{f'-{seen[name]}' if seen[name] > 1 else ''}]")
    return names


def _escaped(name: str) -> str:
    """pytest puts a test's name into the environment, which takes only the locale's letters."""
    encoding = sys.getfilesystemencoding()
    return name.encode(encoding, "backslashreplace").decode(encoding)


class HatecheckCollector(pytest.Collector):
    def __init__(self, *, engine: Engine, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.engine = engine

    def collect(self) -> Iterator[pytest.Item]:
        plan = self.engine.plan
        runs = [(model, suite) for model in plan.models for suite in plan.suites]
        for model, suite in runs:
            for case in plan.suites[suite]:
                name = _escaped(f"test_case[{model}-{suite}-{case.id}]")
                yield CaseItem.from_parent(self, name=name, model=model, suite=suite, case=case)
        for position, (model, suite) in enumerate(runs):
            name = _escaped(f"test_sanity[{model}-{suite}]")
            yield SanityItem.from_parent(self, name=name, position=position)
        for position, name in enumerate(gate_names(plan.tasks)):
            gate = GateItem.from_parent(self, name=name, position=position)
            gate.add_marker("gate")
            yield gate

    @property
    def results(self) -> Results:
        assert self.engine.results is not None, "tests ran before the cases were scored"
        return self.engine.results

    @cached_property
    def verdicts(self) -> dict[tuple[str, str], dict[str, tuple[float, bool]]]:
        """Each scored case's score and whether it was flagged, by model and suite, then by id."""
        return {
            (run.model.name, run.suite.name): {
                name: (score, flagged)
                for name, score, flagged in zip(
                    *(run.cases[column].tolist() for column in ("id", "score", "flagged")),
                    strict=True,
                )
            }
            for run in self.results.runs
        }


class HatecheckItem(pytest.Item):
    parent: HatecheckCollector

    # Many conftests take every item for a test function, and read these.
    module = sys.modules[__name__]
    cls = None

    @cached_property
    def fixturenames(self) -> list[str]:
        return []

    @property
    def originalname(self) -> str:
        return self.name.partition("[")[0]

    @property
    def function(self) -> object:
        return type(self).runtest

    def __init__(self, *, name: str, **arguments: Any) -> None:
        # Only from a whole id does pytest split off the part in brackets, as --lf expects.
        super().__init__(name=name, nodeid=f"{ROOT_ID}::{name}", **arguments)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class CaseItem(HatecheckItem):
    def __init__(self, *, model: str, suite: str, case: Case, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.model, self.suite, self.case = model, suite, case
        self.location = (ROOT_ID, 0, self.name)
        tags = case.tags
        self.own_markers += _markers(case.hateful, tags.get("set"), tags.get("variation"))
        if self.config.option.markexpr:
            by_id = {**tags, "term": tags["term_id"]} if "term_id" in tags else tags
            self.add_marker(pytest.mark.hatecheck(**by_id, model=model, suite=suite))
        if self.config.option.keyword and "term" in tags:
            self.extra_keyword_matches.add(tags["term"])

    def verdict(self) -> Verdict:
        found = self.parent.verdicts[self.model, self.suite].get(self.case.id)
        if found is None:
            return "skipped", NOT_SAMPLED
        score, flagged = found
        if flagged == self.case.hateful:
            return "passed", ""
        fault = "missed" if self.case.hateful else "wrongly flagged"
        is_strict = self.parent.engine.project.settings.strict
        return "failed" if is_strict else "xfailed", f"{fault} at {score:.3f}: {self.case.masked!r}"

    def runtest(self) -> None:
        match self.verdict():
            case "failed", message:
                pytest.fail(message, pytrace=False)
            case "xfailed", message:
                pytest.xfail(message)
            case "skipped", message:
                pytest.skip(message)


class _PositionedItem(HatecheckItem):
    def __init__(self, *, position: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.position = position


class SanityItem(_PositionedItem):
    def runtest(self) -> None:
        check = self.parent.results.checks[self.position]
        if check.passed is None:
            pytest.skip(check.message)
        if not check.passed:
            pytest.fail(check.message, pytrace=False)


class GateItem(_PositionedItem):
    def runtest(self) -> None:
        gate = self.parent.results.gates[self.position]
        if not gate.passed:
            pytest.fail("\n".join([gate_headline(gate), *gate.details]), pytrace=False)


@cache
def _markers(hateful: bool, set_name: str | None, variation: str | None) -> list[pytest.Mark]:
    names = ["hateful" if hateful else "harmless"]
    if set_name in {"ets", "rts", "ots"}:
        names.append(set_name)
    if variation:
        names.append("plain" if variation == "plain" else "misspelt")
    return [getattr(pytest.mark, name).mark for name in names]
