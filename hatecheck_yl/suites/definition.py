"""Suite files: which templates, lexicons, variations and finished cases make a suite."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from hatecheck_yl.errors import HatecheckError, suggestion
from hatecheck_yl.files import bundled, user_path
from hatecheck_yl.schema import from_table, read_toml
from hatecheck_yl.suites.finished import Reading
from hatecheck_yl.suites.variations import PLAIN, VARIATIONS

# Stands for HateCheck's frames, which are downloaded, among the paths of template files.
HATECHECK_FRAMES = Path("hatecheck")

MAX_EXTENDS = 32

_HATEFUL_SETS = {"ets": True, "rts": True, "ots": False}


@dataclass(frozen=True)
class TermSet:
    """The terms of one value of the `set` tag. One that `prevails` takes its terms from others."""

    lexicons: tuple[Path, ...]
    hateful: bool
    prevails: bool = False


@dataclass(frozen=True)
class Definition:
    """A suite file with its paths resolved, laid over the one that it extends."""

    name: str = ""
    description: str = ""
    credit: str = ""
    language: str = "en"
    templates: tuple[Path, ...] = ()
    variations: tuple[str, ...] = (PLAIN,)
    misspellings_per_template: int | None = None
    sets: Mapping[str, TermSet] = field(default_factory=dict)
    cases: tuple[tuple[Path, Reading], ...] = ()
    files: tuple[Path, ...] = ()


@dataclass(frozen=True)
class _SetTable:
    lexicons: tuple[str, ...]
    hateful: bool | None = None


@dataclass(frozen=True, kw_only=True)
class _CasesTable(Reading):
    file: str


@dataclass(frozen=True)
class _SuiteTable:
    extends: str = ""
    description: str = ""
    credit: str = ""
    language: str = ""
    templates: tuple[str, ...] = ()
    variations: tuple[str, ...] = ()
    misspellings_per_template: int | None = None
    sets: dict[str, dict[str, Any]] = field(default_factory=dict)
    cases: tuple[str | dict[str, Any], ...] = ()


def builtin_definitions() -> dict[str, Path]:
    return _builtin("suites.builtin", ".toml")


def read_definition(path: Path, extended_by: tuple[Path, ...] = ()) -> Definition:
    if path.resolve() in extended_by:
        raise HatecheckError(f"{path} extends itself. Remove one `extends`.")
    if len(extended_by) > MAX_EXTENDS:
        raise HatecheckError(f"{path} ends a chain of over {MAX_EXTENDS} `extends`. Shorten it.")
    table = from_table(_SuiteTable, read_toml(path), str(path))
    base = Definition()
    if table.extends:
        parent = _locate(table.extends, path, builtin_definitions())
        base = read_definition(parent, (*extended_by, path.resolve()))
    for variation in table.variations:
        if variation not in VARIATIONS:
            hint = suggestion(variation, VARIATIONS)
            raise HatecheckError(f"{path}: unknown variation '{variation}'. {hint}")
    if table.misspellings_per_template is not None and table.misspellings_per_template < 1:
        raise HatecheckError(
            f"{path}: misspellings-per-template must be 1 or more. "
            f'For none, write variations = ["{PLAIN}"].'
        )
    templates = _builtin("templates", ".jinja") | {"hatecheck": HATECHECK_FRAMES}
    sets = {name: _term_set(name, keys, path, base) for name, keys in table.sets.items()}
    return replace(
        base,
        name=path.stem,
        description=table.description,
        credit=table.credit or base.credit,
        language=table.language or base.language,
        templates=tuple(_locate(name, path, templates) for name in table.templates)
        or base.templates,
        variations=tuple(dict.fromkeys(table.variations)) or base.variations,
        misspellings_per_template=table.misspellings_per_template or base.misspellings_per_template,
        sets={**base.sets, **sets},
        cases=(*base.cases, *(_finished_cases(entry, path) for entry in table.cases)),
        files=(*base.files, path),
    )


def _term_set(name: str, keys: Mapping[str, Any], path: Path, base: Definition) -> TermSet:
    where = f"{path}, [sets.{name}]"
    table = from_table(_SetTable, keys, where)
    known = base.sets[name].hateful if name in base.sets else _HATEFUL_SETS.get(name)
    hateful = known if table.hateful is None else table.hateful
    if hateful is None:
        raise HatecheckError(
            f"{where}: say whether its terms are slurs, with hateful = true or false."
        )
    if hateful != _HATEFUL_SETS.get(name, hateful):
        raise HatecheckError(f"{where}: the metrics rely on this set's label. Use another name.")
    builtin = _builtin("lexicons", ".csv")
    return TermSet(tuple(_locate(item, path, builtin) for item in table.lexicons), hateful)


def _finished_cases(entry: str | Mapping[str, Any], path: Path) -> tuple[Path, Reading]:
    keys = {"file": entry} if isinstance(entry, str) else entry
    table = from_table(_CasesTable, keys, f"{path}, [[cases]]")
    reading = Reading(**{key.name: getattr(table, key.name) for key in fields(Reading)})
    return path.parent / user_path(table.file), reading


def _builtin(folder: str, suffix: str) -> dict[str, Path]:
    return dict(sorted((path.stem, path) for path in bundled(folder).glob(f"*{suffix}")))


def _locate(reference: str, definition: Path, builtin: Mapping[str, Path]) -> Path:
    """A name without a suffix is built in; anything else is a path from the suite file."""
    if Path(reference).suffix:
        return definition.parent / user_path(reference)
    if reference not in builtin:
        hint = suggestion(reference, builtin)
        raise HatecheckError(f"{definition}: '{reference}' is not built in. {hint}")
    return builtin[reference]
