"""CSV and its kin, streamed through `csv`.

A dialect sniffer is of no use here: it takes rows that do not fit its guess for a preamble, and
skips them unseen. The header settles the separator, and a row that does not fit is an error.
"""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import open_text

Row = tuple[int, list[str]]

SEPARATORS = ",;\t|"
MAX_LINE_LENGTH = 2**24
MAX_COLUMNS = 5000
# That of `csv`.
MAX_CELL_LENGTH = 2**17

_HEAD_LENGTH = 2**16
_BLOCK_LENGTH = 2**18
# `csv` ends a row at a lone CR even in a file of LFs. A surrogate is never in decoded text.
_LONE_CR = "\ud800"
_QUOTING = 'a quoted cell needs a closing ", and writes a " inside it as ""'


@dataclass(frozen=True)
class Delimited:
    """A text file cut at `separator`, from the line at position `start`."""

    path: Path
    head: str
    separator: str
    name: str = ""
    newline: str = "\n"
    start: int = 0
    padded: bool = False
    quoted: bool = True

    def preview(self) -> Iterator[Row]:
        # Line by line, so that a stray quote in a title cannot swallow the header.
        for number, line in enumerate(io.StringIO(self.head, newline=self.newline), 1):
            cells = csv.reader(
                [line.replace("\r", " ").strip("\n ")],
                delimiter=self.separator,
                skipinitialspace=True,
            )
            yield number, next(cells)

    def starting_at(self, position: int) -> "Delimited":
        first = next(islice(io.StringIO(self.head, newline=self.newline), position, None), "")
        layout = replace(self, start=position, padded=f"{self.separator} " in first)
        if self.separator == "\t" and not layout._quotes_hold():
            return replace(layout, quoted=False)
        return layout

    def rows(self) -> Iterator[Row]:
        has_lone_cr = False

        def blocks() -> Iterator[io.StringIO]:
            nonlocal has_lone_cr
            for block in text_blocks(self.path, self.newline):
                if self.newline and "\r" in block:
                    block, found = re.subn(r"\r(?!\r*(?:\n|\Z))", _LONE_CR, block)
                    has_lone_cr |= bool(found)
                yield io.StringIO(block, newline=self.newline)

        reader = csv.reader(
            islice(chain.from_iterable(blocks()), self.start, None),
            delimiter=self.separator,
            quoting=csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE,
            skipinitialspace=self.padded,
            strict=True,
        )
        number = first = self.start + 1
        width = 0
        try:
            for cells in reader:
                if has_lone_cr:
                    cells = [cell.replace(_LONE_CR, "\r") for cell in cells]
                if not self.quoted:
                    width = width or len(cells)
                    if len(cells) < width and "".join(cells).strip():
                        raise csv.Error("it has too few cells, in a file with stray quotes")
                yield number, cells
                number = first + reader.line_num
        except csv.Error as error:
            raise _UnreadableRowError(
                f"{self.path}, row {number}: cannot be read ({error}). "
                f"Check its quotes: {_QUOTING}."
            ) from error

    def _quotes_hold(self) -> bool:
        """Many TSV writers never quote. Their quotes then break a row, or join whole rows."""
        tabs = None
        try:
            for _, cells in self.rows():
                tabs = len(cells) - 1 if tabs is None else tabs
                lines = "\t".join(cells).split("\n")
                if (
                    tabs
                    and len(lines) > 1
                    and lines[0].count("\t") == lines[-1].count("\t") == tabs
                ):
                    return False
        except _UnreadableRowError:
            return False
        return True


class _UnreadableRowError(HatecheckError):
    pass


def delimited_layouts(path: Path) -> list[Delimited]:
    """The file as each separator would cut it, the likeliest first."""
    with open_text(path) as stream:
        head = stream.read(_HEAD_LENGTH)
    if "\0" in head.partition("\n")[0]:
        raise HatecheckError(
            f"{path} is not a text file. Name a spreadsheet .xlsx, Parquet .parquet and gzip .gz."
        )
    separators = sorted(SEPARATORS, key=lambda mark: (mark == "\t") != (".tsv" in path.suffixes))
    # A lone CR is part of a cell, unless lines end that way or nothing could show a merged row.
    ends_at_cr = re.match(r"[^\r\n]*\r+[^\r\n]", head) or not set(head) & set(SEPARATORS)
    return [Delimited(path, head, mark, newline="" if ends_at_cr else "\n") for mark in separators]


def check_width(path: object, columns: int) -> None:
    """Every row has a cell for each column, so a table's cost is their product."""
    if columns > MAX_COLUMNS:
        raise HatecheckError(f"{path} has over {MAX_COLUMNS:,} columns. Keep those that you need.")


def text_blocks(path: Path, newline: str) -> Iterator[str]:
    """A text file in pieces that end with a line."""
    with open_text(path, newline) as stream:
        while block := stream.read(_BLOCK_LENGTH):
            rest = stream.readline(MAX_LINE_LENGTH)
            if len(rest) == MAX_LINE_LENGTH:
                raise HatecheckError(
                    f"{path} has a line of over {MAX_LINE_LENGTH:,} characters. "
                    "A table has one row a line."
                )
            yield block + rest
