"""Tables that carry a checksum of their rows, so that no run replaces what someone has edited."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from pathlib import Path

from hatecheck_yl.corpus.export import write_table
from hatecheck_yl.corpus.tables import NoHeaderError, read_table
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import to_utf8

_COLUMN = "checksum"


def write_checked(path: Path, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    # Also when it was checked at the start: a search can take hours.
    check_unedited(path, columns)
    write_table(path, [*columns, _COLUMN], _with_checksum(rows))


def check_unedited(path: Path, columns: Sequence[str]) -> None:
    if path.is_file() and path.stat().st_size and not _is_as_written(path, columns):
        raise HatecheckError(
            f"{path} exists and is not as augment wrote it, so replacing it would lose something. "
            "Choose another file, or move this one away. Rows of your own belong in --data."
        )


def _is_as_written(path: Path, columns: Sequence[str]) -> bool:
    try:
        table = read_table(path, [[_COLUMN]])
    except NoHeaderError:
        return False
    if table.columns != (*columns, _COLUMN) or table.leaves_text_out():
        return False
    total, stated = 0, list[str]()
    for _, row in table.records():
        stated += filter(None, [row.pop(_COLUMN)])
        total += _hash(row.values())
    return stated == ([_checksum(total)] if total else [])


def _with_checksum(rows: Iterable[Sequence[str]]) -> Iterator[Sequence[str]]:
    """In the last row. It is a sum, so that sorting the rows is no edit."""
    total = 0
    for row, following in pairwise(chain(rows, [()])):
        total += _hash(row)
        yield (*row, "" if following else _checksum(total))


def _hash(cells: Iterable[str]) -> int:
    """Without the apostrophe that only some formats put before a formula."""
    content = to_utf8("\0".join([cell.lstrip("'").strip() for cell in cells]))
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest())


def _checksum(total: int) -> str:
    """A letter keeps Excel off it."""
    return f"c{total % 2**64:016x}"
