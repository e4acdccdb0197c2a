"""Files of messages that need no label: tables, or text with one message a line."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TypeVar

from hatecheck_yl.corpus.columns import choose_column
from hatecheck_yl.corpus.delimited import SEPARATORS, text_blocks
from hatecheck_yl.corpus.formats import is_table_name
from hatecheck_yl.corpus.labels import TEXT_COLUMNS
from hatecheck_yl.corpus.shards import find_files
from hatecheck_yl.corpus.tables import (
    NoHeaderError,
    Table,
    column_name,
    read_headerless,
    read_table,
)
from hatecheck_yl.errors import HatecheckError

_BATCH_CHARACTERS = 2**20
# What a row counts for beside its text, so that short messages do not make a batch huge.
_ROW_CHARACTERS = 20

_Note = TypeVar("_Note")


@dataclass(frozen=True)
class TextColumn:
    """The column `given` by --ROLE-column, or else that of --data, or else the obvious one."""

    role: str
    given: str | None = None
    of_data: str | None = None


def find_message_files(paths: Sequence[Path]) -> list[Path]:
    return find_files(paths, lambda path: is_table_name(path) or _is_text(path))


def short_names(files: Sequence[Path]) -> dict[Path, str]:
    """A name of its own for each file, without the user's folders: it goes into shared data."""
    root = Path.cwd()
    if not all(file.is_relative_to(root) for file in files):
        root = Path(os.path.commonpath([os.path.normpath(file.parent) for file in files]))
    return {file: os.path.relpath(file, root) for file in files}


def read_texts(path: Path, wanted: TextColumn) -> Iterator[tuple[int, str]]:
    """Each message with its row."""
    if _is_text(path) and not (wanted.given or "").isdigit() and not _has_header(path, wanted):
        yield from enumerate(_lines(path), 1)
        return
    table, column = _open(path, wanted)
    at = table.positions[column]
    for number, cells in table.rows():
        yield number, cells[at]


def batches(messages: Iterable[tuple[_Note, str]]) -> Iterator[tuple[list[_Note], list[str]]]:
    notes: list[_Note] = []
    texts: list[str] = []
    size = 0
    for note, text in messages:
        notes.append(note)
        texts.append(text)
        size += len(text) + _ROW_CHARACTERS
        if size > _BATCH_CHARACTERS:
            yield notes, texts
            notes, texts, size = [], [], 0
    yield notes, texts


def _is_text(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(".txt")


def _lines(path: Path) -> Iterator[str]:
    blocks = (re.split(r"\r\n?|\n", re.sub(r"\r?\n\Z|\r\Z", "", b)) for b in text_blocks(path, ""))
    return chain.from_iterable(blocks)


def _has_header(path: Path, wanted: TextColumn) -> bool:
    """Spreadsheets save tables as .txt too."""
    first = next(filter(str.strip, _lines(path)), "")
    names = {column_name(cell) for cell in re.split(f"[{SEPARATORS}]", first)}
    return len(names) > 1 and not names.isdisjoint(_names(wanted))


def _names(wanted: TextColumn) -> list[str]:
    if wanted.given:
        return [column_name(wanted.given)]
    is_named = wanted.of_data and not wanted.of_data.isdigit()
    return [*TEXT_COLUMNS, *([column_name(wanted.of_data or "")] if is_named else [])]


def _open(path: Path, wanted: TextColumn) -> tuple[Table, str]:
    names, number = _names(wanted), wanted.given or wanted.of_data or ""
    if not (wanted.given or "").isdigit():
        try:
            table = read_table(path, [names])
        except NoHeaderError as error:
            # The number of --data's column may be any other column here.
            raise HatecheckError(
                f"{error} Name the column of messages with --{wanted.role}-column, or without a "
                "header give its number. A file with one message a line needs a name in .txt."
            ) from None
        found = [name for name in table.columns if name in names]
        obvious = [name for name in found if name == column_name(number)] or found
        return table, choose_column(table, wanted.role, wanted.given, obvious)
    table = read_headerless(path)
    return table, choose_column(table, wanted.role, number, [])
