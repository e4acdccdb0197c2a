"""A labelled corpus, held in memory."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from hatecheck_yl.corpus.columns import count_labels, open_labelled
from hatecheck_yl.corpus.export import unescape_cell
from hatecheck_yl.corpus.labelling import Labelling, given_labelling, obvious_labelling
from hatecheck_yl.corpus.labels import label_name
from hatecheck_yl.corpus.shards import find_files

MAX_MESSAGES = 5_000_000
# The table that `hatecheck-yl augment` writes, and the origin of the rows that it was given.
AUGMENTED_COLUMNS = ("text", "label", "origin", "query", "source")
GIVEN_ORIGIN = "data"
_OWN = (GIVEN_ORIGIN, "")


@dataclass(frozen=True)
class Corpus:
    """Where the messages are, and what their labels mean. `files` may hold folders."""

    files: Sequence[Path]
    text_column: str | None = None
    label_column: str | None = None
    hate: Sequence[str] = ()
    ignore: Sequence[str] = ()


@dataclass(frozen=True)
class Rows:
    """Each row's text, label and whether `augment` added it. `seen` counts the labels."""

    rows: Sequence[tuple[str, str, bool]] = field(repr=False)
    seen: Counter[str]
    text_column: str
    label_column: str


@dataclass(frozen=True)
class Labelled:
    """The messages that have a text and a label. `summary` says how they were read.

    `added` marks those that `augment` put in, whose labels may come from a pattern.
    """

    texts: Sequence[str] = field(repr=False)
    labels: Sequence[str] = field(repr=False)
    hateful: Sequence[bool] = field(repr=False)
    added: Sequence[bool] = field(repr=False)
    summary: Sequence[str]


def read_labelled(corpus: Corpus) -> Labelled:
    return with_meaning(read_rows(corpus), given_labelling(corpus.hate, corpus.ignore))


def read_rows(corpus: Corpus) -> Rows:
    rows: list[tuple[str, str, bool]] = []
    seen: Counter[str] = Counter()
    for path in find_files(corpus.files):
        table, text, label = open_labelled(path, corpus.text_column, corpus.label_column)
        table.check_length(MAX_MESSAGES - len(rows), "Give a sample.")
        start, text_at, label_at = len(rows), table.positions[text], table.positions[label]
        is_augmented = set(AUGMENTED_COLUMNS) <= set(table.columns)
        for _, cells in table.rows():
            added = is_augmented and label_name(cells[table.positions["origin"]]) not in _OWN
            rows.append((unescape_cell(cells[text_at]).strip(), cells[label_at], added))
        count_labels(table, label, (row[1] for row in rows[start:]), seen)
    return Rows(rows, seen, text, label)


def with_meaning(read: Rows, labelling: Labelling) -> Labelled:
    """A `labelling` that names no hateful label gives way to the obvious one."""
    seen, text, label = read.seen, read.text_column, read.label_column
    if not labelling.hate:
        labelling = obvious_labelling(seen, labelling.ignored, label, text)
    labelling.check(seen, label)
    names = {cell: label_name(cell) for cell in {row[1] for row in read.rows}}
    meanings = {cell: labelling.is_hate(name) for cell, name in names.items()}
    kept = [row for row in read.rows if row[0] and meanings[row[1]] is not None]
    summary = [f"Read {len(read.rows):,} messages: text in '{text}', label in '{label}'"]
    for side, name in ((True, "hateful"), (False, "harmless"), (None, "ignored")):
        summary.append(f"  {name}: {labelling.describe(seen, side)}")
    return Labelled(
        [message for message, _, _ in kept],
        [names[cell] for _, cell, _ in kept],
        [bool(meanings[cell]) for _, cell, _ in kept],
        [added for _, _, added in kept],
        summary,
    )
