"""The state of one pytest run: its plan, its models and its results."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from hatecheck_yl.analysis.results import Results
from hatecheck_yl.errors import HatecheckError, system_faults
from hatecheck_yl.evaluation import load_baseline, make_plan, run_plan
from hatecheck_yl.files import check_outputs
from hatecheck_yl.models.model import Model
from hatecheck_yl.report.outputs import WRITERS, expected_size
from hatecheck_yl.settings import Project
from hatecheck_yl.suites.suite import Case


@contextmanager
def as_usage_error() -> Iterator[None]:
    """Have pytest print the message without a traceback, and exit with 4."""
    try:
        with system_faults():
            yield
    except HatecheckError as error:
        raise pytest.UsageError(str(error)) from error


def output_paths(project: Project) -> dict[str, Path]:
    return {kind: path for kind in WRITERS if (path := project.path(kind))}


@dataclass
class Needs:
    """What the selected tests need scored.

    `cases` holds the ids of the built-in tests by model and suite, and `texts` those of the users'
    tests by model.
    """

    cases: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    texts: dict[str, list[str]] = field(default_factory=dict)
    everything: bool = False


class Engine:
    def __init__(self, project: Project) -> None:
        settings = project.settings
        if settings.require_gates and not settings.gates:
            raise HatecheckError(
                "Gates are required, but none is set. Add --hatecheck-gate='EXPR', or `gates` "
                f"under [tool.hatecheck] (read from: {project.file or 'no pyproject.toml has it'})."
            )
        if settings.quick and settings.strict:
            raise HatecheckError("A strict run judges every case, so it cannot be quick. Drop one.")
        baseline = project.path("baseline")
        if not baseline and "baseline_model" in project.given:
            raise HatecheckError("--hatecheck-baseline-model needs --hatecheck-baseline=FILE.")
        self.project = project
        self.plan = make_plan(
            project.model_names,
            project.load_suites(),
            gates=settings.gates,
            baseline=load_baseline(baseline, settings.baseline_model) if baseline else None,
            quick=settings.quick,
            seed=settings.seed,
        )
        self.outputs = output_paths(project)
        self.models: dict[str, Model] = {}
        # Closed once the outputs are written. Until then, a service's scores stay on disk.
        self.unfinished = ExitStack()
        self._inputs: list[Path] = [baseline] if baseline else []
        self._results: Results | None = None

    @property
    def results(self) -> Results | None:
        """None until the cases have been scored."""
        return self._results

    @property
    def case_count(self) -> int:
        return len(self.plan.models) * sum(map(len, self.plan.suites.values()))

    def case(self, suite: str, position: int) -> Case:
        return self.plan.suites[suite].cases[position]

    def model(self, name: str) -> Model:
        if name not in self.models:
            self.models[name] = self.project.load_model(name)
        return self.models[name]

    def score(self, needs: Needs) -> None:
        selection = {
            (model, suite): ids
            for model, suites in needs.cases.items()
            for suite, ids in suites.items()
        }
        # A project's `filterwarnings = error` is for its own code, not for torch's imports.
        with as_usage_error(), warnings.catch_warnings():
            warnings.simplefilter("default")
            warnings.simplefilter("ignore", DeprecationWarning)
            models = self.project.load_models()
            self.models = {model.name: model for model in models}
            for model in models:
                self.unfinished.enter_context(model.resumable(self.plan.models))
            inputs = [path for suite in self.plan.suites.values() for path in suite.files]
            inputs += [path for model in models for path in model.identity.files]
            size = expected_size(self.plan.suites.values(), len(models))
            check_outputs(self.outputs.values(), [*inputs, *self._inputs], size=size)
            results = run_plan(self.plan, models, None if needs.everything else selection)
            for name, texts in needs.texts.items():
                self.models[name].score(texts)
        if (selected := sum(map(len, selection.values()))) < self.case_count:
            reason = (
                f"Only {selected:,} of {self.case_count:,} cases were selected; a gate needs all."
            )
            results = replace(
                results, gates=tuple(g.without_evidence(reason) for g in results.gates)
            )
        self._results = results
