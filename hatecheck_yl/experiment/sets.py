"""The training, validation and test sets, read and prepared so that none leaks into another."""

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hatecheck_yl.corpus.labelled import (
    AUGMENTED_COLUMNS,
    Corpus,
    Labelled,
    Rows,
    read_rows,
    with_meaning,
)
from hatecheck_yl.corpus.labelling import given_labelling
from hatecheck_yl.corpus.tables import NoHeaderError, read_table
from hatecheck_yl.errors import HatecheckError, listing
from hatecheck_yl.models.fingerprint import digest
from hatecheck_yl.models.pipeline import Language, prepare
from hatecheck_yl.progress import progress_bar
from hatecheck_yl.suites.overlap import key_of

BASELINE = "baseline"

_FEWEST_A_SIDE = 20
_VALIDATION_SHARE, _VALIDATION_SEED = 0.1, 1


@dataclass(frozen=True)
class Messages:
    """Prepared texts. Two messages with the same key differ only in spacing or punctuation."""

    name: str
    texts: Sequence[str] = field(repr=False)
    keys: Sequence[str] = field(repr=False)
    hateful: NDArray[np.bool_] = field(repr=False)

    @cached_property
    def digest(self) -> str:
        return digest(self.texts, self.hateful.tolist())

    def where(self, kept: Sequence[bool]) -> "Messages":
        texts, keys = (list(compress(column, kept)) for column in (self.texts, self.keys))
        return Messages(self.name, texts, keys, self.hateful[np.asarray(kept, bool)])

    def without(self, keys: Collection[str]) -> "Messages":
        return self.where([key not in keys for key in self.keys])


@dataclass(frozen=True)
class Inputs:
    """The files as read. `training` has the baseline first."""

    training: dict[str, Labelled]
    tests: dict[str, Labelled]
    validation: Labelled | None

    def files(self) -> list[tuple[str, Labelled]]:
        validation = [("validation", self.validation)] if self.validation else []
        return [*self.training.items(), *self.tests.items(), *validation]


@dataclass(frozen=True)
class Sets:
    """The inputs under one preparation. `held` has the keys of all that is never trained on."""

    language: Language
    normalised: bool
    training: Sequence[Messages]
    tests: Sequence[Messages]
    validation: Messages
    held: frozenset[str] = field(repr=False)

    @cached_property
    def held_digest(self) -> str:
        return digest(sorted(self.held))


def read_inputs(
    baseline: Corpus, augmented: Sequence[Path], tests: Sequence[Path], validation: Path | None
) -> Inputs:
    """The baseline's reading options hold for every file that `augment` did not write."""
    labelling, seen = given_labelling(baseline.hate, baseline.ignore), set[str]()

    def read(files: Sequence[Path]) -> Labelled:
        if all(map(_is_augmented, files)):
            return _with_meaning(files, read_rows(Corpus(files, "text", "label")), (), ())
        rows = read_rows(replace(baseline, files=files))
        seen.update(rows.seen)
        # A rare label may be missing from one file, but not every hateful one.
        hate = labelling.hate.intersection(rows.seen) or labelling.hate
        return _with_meaning(files, rows, hate, labelling.ignored.intersection(rows.seen))

    named = _named(augmented, "--augmented", {BASELINE})
    inputs = Inputs(
        {BASELINE: read(baseline.files)} | {name: read([path]) for name, path in named.items()},
        {name: read([path]) for name, path in _named(tests, "--test", ()).items()},
        read([validation]) if validation else None,
    )
    if unseen := (labelling.hate | labelling.ignored) - seen:
        raise HatecheckError(
            f"No message has the label '{min(unseen)}'. Check --hate and --ignore."
        )
    return inputs


def _with_meaning(
    files: Sequence[Path], rows: Rows, hate: Iterable[str], ignored: Iterable[str]
) -> Labelled:
    """There are several corpora, so an error says which."""
    where = listing(map(str, files), 3)
    try:
        found = with_meaning(rows, given_labelling(hate, ignored))
    except HatecheckError as error:
        raise HatecheckError(f"{where}: {error}") from error
    if len(set(found.hateful)) < 2:
        raise HatecheckError(
            f"{where}: hateful and harmless messages are both needed, but '{rows.text_column}' "
            "is empty for all of one kind. Check --text-column."
        )
    return found


def _is_augmented(path: Path) -> bool:
    try:
        return path.is_file() and bool(read_table(path, [[name] for name in AUGMENTED_COLUMNS]))
    except NoHeaderError:
        return False


def _named(paths: Sequence[Path], option: str, taken: Collection[str]) -> dict[str, Path]:
    """Names become folders, so they must differ in more than letter case."""
    named: dict[str, Path] = {}
    for path in paths:
        name = Path(path.resolve().name.removesuffix(".gz")).stem.strip(". ").lower()
        if not name or name in {*named, *taken} or name.endswith(("+weights", "+normalised")):
            raise HatecheckError(
                f"{option} {path}: a set is named after its file, and '{name}' is taken. "
                "Rename the file."
            )
        named[name] = path
    return named


def prepare_sets(inputs: Inputs, language: Language, normalised: bool) -> Sets:
    """Without a validation file, a tenth of the baseline serves, and stays in `training`."""
    distinct = {text for _, file in inputs.files() for text in file.texts}
    texts, keys = {}, {}
    with progress_bar("Normalising" if normalised else "Cleaning", len(distinct), "texts") as bar:
        for text in distinct:
            texts[text] = prepare(text, language, normalised)
            keys[text] = key_of(texts[text])
            bar.update()

    def prepared(name: str, file: Labelled) -> Messages:
        columns = ([column[text] for text in file.texts] for column in (texts, keys))
        return Messages(name, next(columns), next(columns), np.array(file.hateful, bool))

    tests = [prepared(*named) for named in inputs.tests.items()]
    validation = prepared("validation", inputs.validation) if inputs.validation else None
    if validation:
        # Or the test's own messages would choose the epoch.
        validation = validation.without({key for test in tests for key in test.keys})
        if len(set(validation.hateful)) < 2:
            raise HatecheckError(
                "Without the test messages, --validation lacks hateful or harmless ones. "
                "Give other messages, or leave it out."
            )
    held = frozenset(key for part in (*tests, validation) if part for key in part.keys)
    training = [prepared(*named).without(held) for named in inputs.training.items()]
    _check_sizes(training)
    return Sets(language, normalised, training, tests, validation or _tenth(training[0]), held)


def _check_sizes(training: Iterable[Messages]) -> None:
    for part in training:
        hateful, harmless = (len({*compress(part.keys, s)}) for s in (part.hateful, ~part.hateful))
        if min(hateful, harmless) < _FEWEST_A_SIDE:
            raise HatecheckError(
                f"Without repeats and the test and validation messages, '{part.name}' has "
                f"{hateful:,} hateful and {harmless:,} harmless ones. "
                f"Give at least {_FEWEST_A_SIDE} of each."
            )


def _tenth(baseline: Messages) -> Messages:
    """By hash, so that it is the same for every seed and in any order of rows."""
    chosen: set[str] = set()
    for side in (baseline.hateful, ~baseline.hateful):
        keys = sorted(set(compress(baseline.keys, side)), key=partial(digest, _VALIDATION_SEED))
        chosen.update(keys[: math.ceil(len(keys) * _VALIDATION_SHARE)])
    return baseline.where([key in chosen for key in baseline.keys])
