"""`[tool.hatecheck]` in pyproject.toml, and the models and suites that it and the options name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from hatecheck_yl.errors import HatecheckError, closest
from hatecheck_yl.files import user_path
from hatecheck_yl.models.load import open_model, with_own_labels
from hatecheck_yl.models.model import Model
from hatecheck_yl.models.options import ModelOptions, check_threshold
from hatecheck_yl.schema import from_table, read_toml
from hatecheck_yl.suites.load import DEFAULT_SUITE, load_suites
from hatecheck_yl.suites.suite import Suite

DEFAULT_MODELS = "default"


@dataclass(frozen=True)
class Settings:
    """The keys of `[tool.hatecheck]`. Each but `models` is also an option, `--hatecheck-KEY`."""

    model: tuple[str, ...] = ()
    suites: tuple[str, ...] = (DEFAULT_SUITE,)
    lexicons: tuple[str, ...] = ()
    labels: tuple[str | int, ...] = ()
    threshold: float | None = None
    gates: tuple[str, ...] = ()
    require_gates: bool = False
    baseline: str = ""
    baseline_model: str | None = None
    json: str = ""
    html: str = ""
    markdown: str = ""
    strict: bool = False
    quick: bool = False
    seed: int = 0
    show_messages: bool = False
    no_cache: bool = False
    models: dict[str, dict[str, Any]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_threshold(self.threshold)


@dataclass(frozen=True)
class Project:
    """The settings in force: those of `file`, under the options in `given`.

    A relative path starts at the file's folder if it is written there, and otherwise at `cwd`.
    """

    cwd: Path
    file: Path | None
    configured: Settings
    given: Mapping[str, Any]
    settings: Settings

    @property
    def model_names(self) -> list[str]:
        names = (
            name
            for spec in self.given.get("model", ())
            for name in (self._default_models() if spec == DEFAULT_MODELS else [spec])
        )
        return list(dict.fromkeys(names))

    def path(self, key: str) -> Path | None:
        """The file that a setting such as `baseline` or `json` names, if it names one."""
        value = getattr(self.settings, key)
        return self._base(key) / user_path(value) if value else None

    @property
    def lexicons(self) -> list[Path]:
        return [self._base("lexicons") / user_path(name) for name in self.settings.lexicons]

    def load_suites(self) -> list[Suite]:
        return load_suites(
            self.settings.suites,
            base=self._base("suites"),
            lexicons=self.lexicons,
            show_messages=self.settings.show_messages,
        )

    def load_models(self) -> list[Model]:
        models = [self.load_model(name) for name in self.model_names]
        if self.given.get("labels") and not any(model.identity.labels for model in models):
            raise HatecheckError(
                "A label is given, but none of these models has labels to choose from."
            )
        return models

    def load_model(self, name: str) -> Model:
        """An option wins over the model's own table, and that over the general settings."""
        own = self.model_options(name)
        thresholds = (self.given.get("threshold"), own.threshold, self.configured.threshold)
        options = replace(
            own,
            labels=tuple(self.given.get("labels") or own.labels or self.configured.labels),
            threshold=next((value for value in thresholds if value is not None), None),
        )
        is_configured = own.spec or name not in self.given.get("model", ())
        base = self.file.parent if self.file and is_configured else self.cwd
        try:
            model = open_model(
                name, own.spec or name, options, base=base, cache=not self.settings.no_cache
            )
        except HatecheckError as error:
            if name not in self.configured.models and (
                match := closest(name, self.configured.models)
            ):
                raise type(error)(f"{error} {self.file} names a model '{match}'.") from error
            raise
        return with_own_labels(model, own)

    def model_options(self, name: str) -> ModelOptions:
        where = f"{self.file}, [tool.hatecheck.models.{name}]"
        return from_table(ModelOptions, self.configured.models.get(name, {}), where)

    def _default_models(self) -> Sequence[str]:
        if not self.configured.model:
            raise HatecheckError(
                f"--model={DEFAULT_MODELS} needs a `model` key in [tool.hatecheck]."
            )
        return self.configured.model

    def _base(self, key: str) -> Path:
        return self.cwd if key in self.given or self.file is None else self.file.parent


def load_project(cwd: Path, options: Mapping[str, Any]) -> Project:
    """Find the settings upward from `cwd`, and lay the options that are not None over them."""
    file, table = next(_tables(cwd), (None, {}))
    configured = from_table(Settings, table, f"{file}, [tool.hatecheck]")
    given: dict[str, Any] = {
        key: tuple(value) if isinstance(value, list) else value
        for key, value in options.items()
        if value is not None
    }
    merged: dict[str, Any] = given | {"gates": (*configured.gates, *given.get("gates", ()))}
    project = Project(cwd, file, configured, given, replace(configured, **merged))
    for name in configured.models:
        project.model_options(name)
    return project


def _tables(cwd: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    for folder in (cwd, *cwd.parents):
        if (file := folder / "pyproject.toml").is_file():
            document = read_toml(file)
            tools = document.get("tool", {})
            if near_miss := next(_near_misses(document), None):
                raise HatecheckError(
                    f"{file}: [{near_miss}] is never read. Name it [tool.hatecheck]."
                )
            if isinstance(tools, dict) and "hatecheck" in tools:
                if not isinstance(tools["hatecheck"], dict):
                    raise HatecheckError(f"{file}: write [tool.hatecheck] as one table.")
                yield file, tools["hatecheck"]


def _near_misses(document: dict[str, Any]) -> Iterator[str]:
    """Tables that were meant for this tool. Gates in one of them would silently never run."""
    for parent in ("", "tool", "tools", "Tool", "tool.pytest", "tool.pytest.ini_options"):
        table: Any = document
        for key in filter(None, parent.split(".")):
            table = table.get(key) if isinstance(table, dict) else None
        for name in table if isinstance(table, dict) else ():
            is_alike = SequenceMatcher(None, name.lower(), "hatecheck").ratio() > 0.85
            if (is_alike or "hatecheck" in name.lower()) and (parent, name) != (
                "tool",
                "hatecheck",
            ):
                yield f"{parent}.{name}".lstrip(".")
