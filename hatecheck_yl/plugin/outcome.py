"""The end of a run: no gate passes unless it and all its cases ran, and the reports say so."""

import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pytest

from hatecheck_yl.analysis.gates import GateResult, GateTask, judge
from hatecheck_yl.analysis.notation import parse_gate
from hatecheck_yl.analysis.results import Results
from hatecheck_yl.analysis.slices import ids_for_terms, wrong_verdicts
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.plugin.engine import Engine
from hatecheck_yl.plugin.items import CASE_PREFIX, NOT_SAMPLED, ROOT_ID, gate_names
from hatecheck_yl.report.blocks import Block, Line
from hatecheck_yl.report.outputs import write_outputs
from hatecheck_yl.report.summary import headline, measurements, verdict
from hatecheck_yl.report.terminal import terminal_lines

_STRICT = parse_gate("accuracy >= 1")
_MARKUP = {"heading": "bold", "good": "green", "bad": "red", "caution": "yellow"}


class Outcome:
    def __init__(self, engine: Engine, config: pytest.Config) -> None:
        self._engine = engine
        self._config = config
        self._gate_ids = [f"{ROOT_ID}::{name}" for name in gate_names(engine.plan.tasks)]
        self._passed_gates: set[str] = set()
        self._judged_cases: set[str] = set()
        self._failed_others: set[str] = set()
        self._flaw: str | None = None
        self._is_interrupted = False
        self._results: Results | None = None
        self._notes: list[Line] = []

    def pytest_report_header(self) -> str:
        return (
            f"hatecheck settings: {self._engine.project.file or 'none found, using the defaults'}"
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        nodeid = report.nodeid
        if report.failed and not nodeid.startswith(f"{ROOT_ID}::"):
            self._failed_others.add(nodeid)
        if nodeid.startswith(CASE_PREFIX):
            is_unjudged = report.skipped and not hasattr(report, "wasxfail")
            if is_unjudged and NOT_SAMPLED not in str(report.longrepr):
                self._flaw = "Some cases were skipped; a gate needs all."
            elif report.when == "call":
                self._judged_cases.add(nodeid)
        elif nodeid in self._gate_ids and report.when == "call" and report.passed:
            if self._flaw:
                report.outcome, report.longrepr = "failed", self._flaw
            else:
                self._passed_gates.add(nodeid)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, error: object) -> None:
        if error:
            self._flaw = "A worker crashed, so the run is incomplete."

    def pytest_keyboard_interrupt(self) -> None:
        self._flaw = "The run was interrupted."
        self._is_interrupted = True
        if any(model.scored and model.is_cached for model in self._engine.models.values()):
            self._notes.append(Line("The scores so far are saved. Run the same command to resume."))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._engine.results:
            self._results = self._settled(self._engine.results)
            is_green = self._write(self._results) and self._results.passed
        else:
            only_lists = self._config.option.collectonly
            is_required = self._engine.project.given.get("require_gates")
            is_green = not self._gate_ids or (only_lists and not is_required)
            if not is_green and session.exitstatus != pytest.ExitCode.USAGE_ERROR:
                self._notes.append(Line("Failed: no gate was evaluated", "bad"))
        if not is_green and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        blocks: list[Block] = list(self._notes)
        if results := self._results:
            blocks = [*measurements(results), *verdict(results), *self._work(), *blocks]
            blocks += [headline(results)] if results.gates or not results.passed else []
        if blocks:
            terminalreporter.section("hatecheck")
        for text, tone in terminal_lines(blocks):
            terminalreporter.write_line(text, **({_MARKUP[tone]: True} if tone in _MARKUP else {}))

    def _settled(self, results: Results) -> Results:
        flaw = self._flaw
        if len(self._judged_cases) < self._engine.case_count:
            flaw = flaw or "The run stopped before every case was reported."
        gates = []
        for nodeid, gate in zip(self._gate_ids, results.gates, strict=True):
            reason = flaw or (None if nodeid in self._passed_gates else "Its test did not run.")
            gates.append(gate.without_evidence(reason) if gate.passed and reason else gate)
        gates += self._other_failures(results)
        command = shlex.join(["pytest", *map(str, self._config.invocation_params.args)])
        command = ids_for_terms(command, *self._engine.plan.tables.values())
        return replace(
            results, gates=tuple(gates), provenance=replace(results.provenance, command=command)
        )

    def _other_failures(self, results: Results) -> Iterator[GateResult]:
        """Whatever else fails the run counts as a gate, so that no report clears a red run."""
        for run in results.runs if self._engine.project.settings.strict else ():
            if wrong_verdicts(run.cases).any():
                task = GateTask(_STRICT, str(_STRICT), str(_STRICT), run.model.name, run.suite.name)
                yield judge(task, run, verdict=False)
        if self._failed_others and results.gates:
            name, reason = "your own tests", f"{len(self._failed_others):,} of them failed."
            for model in self._engine.plan.models:
                yield GateResult(name, model, False, shown=name, details=(reason,))

    def _write(self, results: Results) -> bool:
        try:
            write_outputs(results, self._engine.outputs)
            if not self._is_interrupted:
                self._engine.unfinished.close()
        except HatecheckError as error:
            self._notes.append(Line(str(error), "bad"))
            return False
        self._notes += [Line(f"Wrote {path}") for path in self._engine.outputs.values()]
        return True

    def _work(self) -> list[Line]:
        counts = (
            f"{model.name} scored {model.scored:,} texts, and {model.cached:,} came from the cache."
            for model in self._engine.models.values()
            if model.is_cached
        )
        hint = "To list wrong verdicts, add -rx, with -k and an id to narrow them."
        return [Line(""), *map(Line, counts), Line(hint)]
