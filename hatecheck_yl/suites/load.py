"""From a suite's name or path to its cases."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hatecheck_yl.corpus.downloads import CORPORA
from hatecheck_yl.errors import HatecheckError, suggestion
from hatecheck_yl.files import user_path
from hatecheck_yl.suites.definition import (
    HATECHECK_FRAMES,
    Definition,
    TermSet,
    builtin_definitions,
    read_definition,
)
from hatecheck_yl.suites.finished import Reading, read_cases
from hatecheck_yl.suites.generate import generate
from hatecheck_yl.suites.published import FRAMES_FILE, PUBLISHED, load_published
from hatecheck_yl.suites.suite import Suite

DEFAULT_SUITE = "youth"

PathLike = str | os.PathLike[str]


def load_suite(
    spec: PathLike = DEFAULT_SUITE,
    *,
    lexicon: PathLike | Sequence[PathLike] = (),
    show_messages: bool = False,
) -> Suite:
    """Load a built-in or published suite by name, a suite file, or a table of finished cases.

    `lexicon` takes the place of the suite's emerging terms. `show_messages` lets reports quote
    a table of your own.
    """
    lexicons = [lexicon] if isinstance(lexicon, str | os.PathLike) else lexicon
    paths = [Path(path) for path in lexicons]
    return load_suites([os.fspath(spec)], lexicons=paths, show_messages=show_messages)[0]


def load_suites(
    specs: Sequence[str],
    *,
    base: Path = Path(),
    lexicons: Sequence[Path] = (),
    show_messages: bool = False,
) -> list[Suite]:
    """Load suites whose relative paths start at `base`; `lexicons` go to each that has an ETS."""
    suites, is_swapped = [], False
    for spec in dict.fromkeys(specs):
        if spec in PUBLISHED:
            suites.append(load_published(spec))
        elif (path := _find(spec, base)).suffix.lower() != ".toml":
            suites.append(read_cases(path, Reading(), show_messages=show_messages))
        else:
            definition = read_definition(path)
            if lexicons and "ets" in definition.sets:
                emerging = TermSet(tuple(lexicons), hateful=True, prevails=True)
                definition = replace(definition, sets={**definition.sets, "ets": emerging})
                is_swapped = True
            suites.append(_build(definition, show_messages))
    if lexicons and not is_swapped:
        raise HatecheckError(
            "A lexicon replaces emerging terms, but no suite here has any. Add youth."
        )
    return suites


def builtin_suites() -> dict[str, str]:
    """The description of each suite that its name alone loads."""
    made = {name: read_definition(path).description for name, path in builtin_definitions().items()}
    return made | {name: suite.description for name, suite in PUBLISHED.items()}


def public_files(name: str) -> list[str]:
    """What a built-in suite downloads, or the file of a public corpus."""
    if name in CORPORA:
        return [CORPORA[name]]
    if name in PUBLISHED:
        return [PUBLISHED[name].file]
    if name not in builtin_definitions():
        hint = suggestion(name, [*builtin_suites(), *CORPORA])
        raise HatecheckError(f"Unknown suite or corpus '{name}'. {hint}")
    uses_frames = HATECHECK_FRAMES in read_definition(builtin_definitions()[name]).templates
    return [FRAMES_FILE] if uses_frames else []


def _find(spec: str, base: Path) -> Path:
    path = builtin_definitions().get(spec) or base / user_path(spec)
    if not path.is_file():
        hint = "There is no such file." if path.suffix else suggestion(spec, builtin_suites())
        raise HatecheckError(f"Unknown suite '{spec}'. {hint}")
    return path


def _build(definition: Definition, show_messages: bool) -> Suite:
    for name, term_set in definition.sets.items():
        if not term_set.lexicons:
            raise HatecheckError(f"Set '{name}' of suite '{definition.name}' has no lexicon.")
    is_generated = definition.templates or definition.sets or not definition.cases
    parts = [generate(definition)] if is_generated else []
    for number, (path, reading) in enumerate(definition.cases, 1):
        table = read_cases(path, reading, show_messages=show_messages)
        prefix = f"{number}-" if len(definition.cases) > 1 else ""
        renamed = (replace(case, id=f"case-{prefix}{case.id}") for case in table)
        parts.append(replace(table, cases=tuple(renamed)))
    legend: dict[str, dict[str, str]] = {}
    for part in parts:
        for tag, names in part.legend.items():
            legend.setdefault(tag, {}).update(names)
    return Suite(
        definition.name,
        tuple(case for part in parts for case in part),
        definition.description,
        definition.credit,
        private=any(part.private for part in parts),
        shows_messages=any(part.shows_messages for part in parts),
        legend=legend,
        language=definition.language,
        files=tuple(dict.fromkeys([*definition.files, *(f for part in parts for f in part.files)])),
    )
