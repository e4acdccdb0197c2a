"""Harmless sentences about the same entities, from tables that label them so."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hatecheck_yl.augment.matching import Matcher
from hatecheck_yl.augment.shortlist import Hit, distinct, key_of
from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.corpus.columns import count_labels, open_labelled
from hatecheck_yl.corpus.labelled import MAX_MESSAGES, Corpus
from hatecheck_yl.corpus.labelling import obvious_labelling
from hatecheck_yl.corpus.labels import label_name, plain_meaning
from hatecheck_yl.corpus.tables import Table
from hatecheck_yl.corpus.unlabelled import batches, short_names
from hatecheck_yl.errors import HatecheckError, listing

_MERE_NO = {"0", "false", "no", "n"}
# "Not sexist" leaves room for every other kind of abuse.
_ONE_KIND = re.compile("sexis|racis")


@dataclass(frozen=True)
class HarmlessTables:
    """`columns` are the text's and the label's, and `labels` those that mean harmless."""

    files: Sequence[Path] = ()
    columns: Sequence[str] = ()
    labels: Sequence[str] = ()


def read_harmless(
    tables: HarmlessTables,
    data: Corpus,
    matcher: Matcher,
    language: str,
    seed: int,
    spell: Callable[[str], str],
) -> list[Hit]:
    """The distinct harmless rows that may name an entity or match a query, shuffled.

    Rows are also the same if `spell` makes them so.
    """
    harmless: dict[int, Hit] = {}
    others: set[int] = set()
    given = {label_name(label) for label in tables.labels}
    unseen = set(given)
    for path, name in short_names(tables.files).items():
        table, text, label = _open(path, tables.columns, data)
        rows, seen = _rows_of_interest(table, text, label, matcher)
        labels = given or _obviously_harmless(path, seen, label)
        unseen -= seen.keys()
        for number, message, cell in rows:
            key = key_of(cleaned := clean(message, language), seed)
            if label_name(cell) in labels:
                harmless.setdefault(key, Hit(key, cleaned, "", f"{name}:{number}", message))
            else:
                others |= {key, key_of(spell(cleaned), seed)}
    if unseen:
        raise HatecheckError(f"No table under --harmless has the label '{min(unseen)}'.")
    undisputed = sorted(hit for key, hit in harmless.items() if key not in others)
    return distinct(undisputed, lambda text: key_of(spell(text), seed), others.__contains__)


def counterweights(
    named: Iterable[str],
    harmless: Iterable[Hit],
    entities: Callable[[str], Sequence[str]],
    is_fit: Callable[[Hit], bool],
) -> list[Hit]:
    """For each time that an entity is `named` in offence, a harmless row that names it."""
    owed, chosen = Counter(named), []
    for hit in harmless:
        if not owed:
            break
        if (due := [entity for entity in entities(hit.text) if entity in owed]) and is_fit(hit):
            chosen.append(hit._replace(query=due[0]))
            owed -= Counter(due)
    return chosen


def _open(path: Path, columns: Sequence[str], data: Corpus) -> tuple[Table, str, str]:
    if columns:
        return open_labelled(path, *columns)
    # A number says nothing about another file's columns.
    if not (data.text_column or "").isdigit():
        with suppress(HatecheckError):
            return open_labelled(path, data.text_column, data.label_column)
    try:
        return open_labelled(path, None, None)
    except HatecheckError as error:
        cause = re.split(r" (?:Name the column|Choose a --)", str(error))[0]
        raise HatecheckError(
            f"{cause} --harmless takes labelled tables: name their columns, or give their "
            "numbers, with --harmless-columns TEXT LABEL."
        ) from None


def _rows_of_interest(
    table: Table, text: str, label: str, matcher: Matcher
) -> tuple[list[tuple[int, str, str]], Counter[str]]:
    text_at, label_at = table.positions[text], table.positions[label]
    rows: list[tuple[int, str, str]] = []
    seen: Counter[str] = Counter()
    for notes, texts in batches(((at, row[label_at]), row[text_at]) for at, row in table.rows()):
        count_labels(table, label, (cell for _, cell in notes), seen)
        wanted = np.flatnonzero(np.logical_or(*matcher.sieve(texts))).tolist()
        rows += ((notes[at][0], texts[at], notes[at][1]) for at in wanted)
        if seen.total() > MAX_MESSAGES:
            raise HatecheckError(f"{table.path}: over {MAX_MESSAGES:,} messages. Give a sample.")
    return rows, seen


def _obviously_harmless(path: Path, seen: Counter[str], column: str) -> set[str]:
    labels = {label for label in seen if plain_meaning(label) is False}
    if labels and not _ONE_KIND.search(" ".join([column, *seen])):
        with suppress(HatecheckError):
            if labels & _MERE_NO:
                obvious_labelling(seen, frozenset(), column, "")
            return labels
    names = listing(f"'{label[:40]}'" for label in sorted(seen))
    raise HatecheckError(
        f"{path}: say which labels mean free of all abuse with --harmless-label. "
        f"The column '{column}' has: {names or 'no rows'}."
    )
