"""File formats as streams of numbered rows of text cells."""

import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, Protocol

import msgspec

from hatecheck_yl.corpus.delimited import Row, check_width, delimited_layouts, text_blocks
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import (
    MAX_INPUT_BYTES,
    check_utf8_name,
    open_text,
    read_bytes,
    read_text,
    too_large,
)

_SPREADSHEETS = {".xlsx", ".xlsm", ".xls", ".ods"}
_JSON = {".jsonl", ".ndjson", ".json"}
_PARQUET_ROWS = 10_000
_PARQUET_AS_TEXT = (
    "SELECT coalesce(COLUMNS(*)::VARCHAR, '') FROM read_parquet(?, hive_partitioning = false)"
)
_decode_json = msgspec.json.Decoder(float_hook=str).decode


class Layout(Protocol):
    """One way to cut a file into rows: a separator, or a sheet. It can go to another process."""

    @property
    def name(self) -> str:
        """The name of the sheet, if it is one."""

    def preview(self) -> Iterator[Row]:
        """The first rows, leniently, to look for the header in. Stored column names are row 0."""

    def starting_at(self, position: int) -> "Layout":
        """The same without the rows above this position of the preview."""

    def rows(self) -> Iterator[Row]:
        """All rows, read afresh."""


def layouts(path: Path) -> Sequence[Layout]:
    if path.is_fifo() or path.is_char_device():
        raise HatecheckError(f"{path} is a pipe, which can be read only once. Save it as a file.")
    suffix = _suffix(path)
    if suffix in _SPREADSHEETS:
        return _sheets(path)
    if suffix == ".parquet":
        return [_Parquet(path)]
    if suffix in _JSON:
        return [_json_layout(path)]
    return delimited_layouts(path)


def is_table_name(path: Path) -> bool:
    return _suffix(path) in {".csv", ".tsv", ".parquet", *_JSON, *_SPREADSHEETS}


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


@dataclass(frozen=True)
class _Grid:
    """Rows of a format that its library reads whole."""

    grid: list[Row]
    name: str = ""

    def preview(self) -> Iterator[Row]:
        return iter(self.grid)

    def starting_at(self, position: int) -> "_Grid":
        return replace(self, grid=self.grid[position:])

    rows = preview


@dataclass(frozen=True)
class _Parquet:
    path: Path
    name: str = ""

    def preview(self) -> Iterator[Row]:
        return islice(self.rows(), 1)

    def starting_at(self, position: int) -> "_Parquet":
        return self

    def rows(self) -> Iterator[Row]:
        import duckdb

        if not self.path.is_file():
            raise HatecheckError(f"Cannot read {self.path}: there is no such file.")
        check_utf8_name(self.path)
        # DuckDB takes a path for a pattern.
        pattern = re.sub(r"[*?[]", r"[\g<0>]", str(self.path.absolute()))
        try:
            with duckdb.connect(config={"threads": 1}) as database:
                database.execute(_PARQUET_AS_TEXT, [pattern])
                yield 0, [name for name, *_ in database.description or ()]
                batches = iter(lambda: database.fetchmany(_PARQUET_ROWS), [])
                yield from enumerate(map(list, chain.from_iterable(batches)), 1)
        except duckdb.Error as error:
            cause = str(error).partition("\n")[0]
            raise HatecheckError(f"{self.path} cannot be read as Parquet ({cause}).") from error


@dataclass(frozen=True)
class _JsonLines:
    path: Path
    fields: list[str]
    start: int = 0
    name: str = ""

    def preview(self) -> Iterator[Row]:
        return islice(self.rows(), 1 if self.fields else None)

    def starting_at(self, position: int) -> "_JsonLines":
        return replace(self, start=position)

    def rows(self) -> Iterator[Row]:
        return islice(_json_rows(self.path, self.fields, _json_lines(self.path)), self.start, None)


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)


def _sheets(path: Path) -> list[_Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    content = read_bytes(path)
    try:
        # calamine limits a sheet's extent, but aborts the process if its cells fill the memory.
        if content.startswith(b"PK"):
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            if sum(part.file_size for part in parts) > MAX_INPUT_BYTES:
                raise too_large(path, MAX_INPUT_BYTES)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        return [_grid(sheet.to_python(skip_empty_area=False), sheet.name) for sheet in sheets]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise HatecheckError(
            f"{path} cannot be read as a spreadsheet: {error}. Save the table as CSV."
        ) from error


def _grid(values: Sequence[Sequence[object]], name: str) -> _Grid:
    # One stray cell far below the table makes a million empty rows.
    rows = ([] if row.count("") == len(row) else [*map(_cell, row)] for row in values)
    return _Grid(list(enumerate(rows, 1)), name)


def _json_layout(path: Path) -> Layout:
    with open_text(path) as stream:
        head = stream.read(2**16)
    # One array, unless a line that closes an array is followed by one that opens another.
    if head.lstrip().startswith("[") and not re.search(r"]\s*\n\s*\[", head):
        records = list(enumerate(_parse_json(path, 1, read_text(path)), 1))
        return _Grid(list(_json_rows(path, _fields(path, records), records)))
    return _JsonLines(path, _fields(path, _json_lines(path)))


def _json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    blocks = (io.StringIO(block, newline="") for block in text_blocks(path, ""))
    for number, line in enumerate(chain.from_iterable(blocks), 1):
        if not line.isspace():
            yield number, _parse_json(path, number, line)


def _parse_json(path: Path, number: int, text: str) -> Any:
    try:
        try:
            return _decode_json(text)
        except msgspec.DecodeError:
            # Python writes NaN for an empty cell, and JavaScript can cut an emoji in half.
            value = json.loads(text.rstrip(), parse_float=str, parse_constant=lambda _: None)
            return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        number += getattr(error, "lineno", 1) - 1
        cause = getattr(error, "msg", "it is nested too deeply, or a number is too long")
        raise HatecheckError(
            f"{path}, line {number}: not valid JSON ({cause}). "
            "Write one record a line, or one array of records."
        ) from error


def _fields(path: Path, records: Iterable[tuple[int, Any]]) -> list[str]:
    """The names in any record: an optional one may first appear in the last."""
    fields: dict[str, object] = {}
    for _, record in records:
        if isinstance(record, dict):
            fields |= record
            check_width(path, len(fields))
    return list(fields)


def _json_rows(path: Path, fields: list[str], records: Iterable[tuple[int, Any]]) -> Iterator[Row]:
    if fields:
        yield 0, fields
    for number, record in records:
        values: Iterable[object]
        if isinstance(record, dict):
            values = map(record.get, fields)
        elif fields:
            raise HatecheckError(f"{path}, row {number}: expected an object with named fields.")
        else:
            values = record if isinstance(record, list) else [record]
        yield number, [value if type(value) is str else _cell(value) for value in values]
