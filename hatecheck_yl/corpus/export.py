"""Writing tables that a spreadsheet can open without running anything in them."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import write_atomically

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
# Apostrophes that are already there count as part of it, so that escaping can be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")


def check_table_name(path: Path) -> None:
    if path.suffix.lower() not in {*_SEPARATORS, ".jsonl"}:
        raise HatecheckError(f"{path}: the name of a table must end in .csv, .tsv or .jsonl.")


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV or TSV, with an apostrophe before text that looks like a formula, or JSON Lines."""
    check_table_name(path)
    content = io.StringIO()
    if separator := _SEPARATORS.get(path.suffix.lower()):
        content.write("\ufeff")  # without the mark, Excel reads UTF-8 as a code page
        writer = csv.writer(content, delimiter=separator)
        writer.writerow(map(escape_cell, columns))
        writer.writerows(map(escape_cell, row) for row in rows)
    else:
        records = (dict(zip(columns, row, strict=True)) for row in rows)
        content.writelines(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
    write_atomically(path, content.getvalue())


def escape_cell(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def unescape_cell(cell: str) -> str:
    """The text of a cell that `write_table` wrote."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell
