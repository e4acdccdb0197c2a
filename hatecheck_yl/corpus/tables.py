"""The one reader for the tables that users bring. Every cell is text, and no row is dropped."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from hatecheck_yl.corpus.delimited import Row, check_width
from hatecheck_yl.corpus.formats import Layout, layouts
from hatecheck_yl.errors import HatecheckError, listing

HEADER_SEARCH_ROWS = 30

_FLAGS = dict.fromkeys(["yes", "y", "true", "1", "1.0", "x"], True) | dict.fromkeys(
    ["no", "n", "false", "0", "0.0", ""], False
)


class NoHeaderError(HatecheckError):
    """None of the first rows names the columns that the caller needs."""


@dataclass(frozen=True)
class Table:
    """A file's columns. Its rows are streamed on each use, so a bad row raises when it is reached.

    `positions` says where in a row each column is. Names are in lower case, with `_` between words.
    """

    path: Path
    positions: Mapping[str, int]
    layout: Layout
    has_header: bool = True
    is_comment: Callable[[str], bool] | None = None

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(self.positions)

    def records(self) -> Iterator[tuple[str, dict[str, str]]]:
        """Each row as its place, for error messages, and its cells by column."""
        for number, cells in self.rows():
            yield self.place(number), {name: cells[at] for name, at in self.positions.items()}

    def rows(self) -> Iterator[Row]:
        """Each row that is not blank as its number and its cells, to be indexed by `positions`."""
        rows = self.layout.rows()
        header = next(rows)[1] if self.has_header else []
        width = max(self.positions.values()) + 1
        # Files joined end to end repeat their header, and their byte order mark.
        repeats = [[f"\ufeff{header[0]}", *header[1:]]] if header else []
        repeats += [header] if width > 1 else []
        for row in rows:
            number, cells = row
            if cells in repeats or not any(map(str.strip, cells)):
                continue
            if len(cells) == width:
                yield row
            elif self.is_comment and self.is_comment(cells[0]):
                continue
            elif "".join(cells[width:]).strip():
                raise HatecheckError(
                    f"{self.place(number)}: more cells than the table's {width}. Put quotes "
                    "around a cell that holds the separator, and give every column a name."
                )
            else:
                yield number, cells + [""] * (width - len(cells))

    def check_length(self, most: int, advice: str) -> None:
        """Refuse a table of too many rows, before the time and memory go into keeping them."""
        if next(islice(self.rows(), most, None), None):
            raise HatecheckError(f"{self.path} has over {most:,} rows. {advice}")

    def leaves_text_out(self) -> bool:
        """Whether the file has a title, or text in a column without a name."""
        header, named = next(self.layout.rows())[0], set(self.positions.values())
        if any(row[0] < header and _filled(row) for row in _preview(layouts(self.path)[0])):
            return True
        rows = (enumerate(cells) for _, cells in self.rows())
        return any(cell.strip() for row in rows for at, cell in row if at not in named)

    def place(self, number: int) -> str:
        return f"{self.path}, row {number}"


def read_table(path: Path, needs: Sequence[Collection[str]]) -> Table:
    """Open CSV, TSV, JSON, Parquet or a spreadsheet.

    `needs` holds the accepted names of each required column. The header is the first row that
    has them all; that tells it from a title above it, and settles the separator or the sheet.
    """
    previews = [(layout, _preview(layout)) for layout in layouts(path)]
    found = [
        (layout, rows, position)
        for layout, rows in previews
        if (position := _header_position(rows, needs)) is not None
    ]
    if not found:
        raise _no_header(path, needs, [rows for _, rows in previews])
    if len(sheets := [layout.name for layout, _, _ in found if layout.name]) > 1:
        raise HatecheckError(
            f"{path} has such a table on several sheets: {listing(sheets)}. "
            "Join them, or save the one to read as a file of its own."
        )
    layout, rows, position = max(found, key=lambda one: _filled(one[1][one[2]]))
    _check_above(path, rows, position)
    layout = layout.starting_at(position)
    names = [column_name(cell) for cell in next(layout.rows())[1]]
    check_width(path, sum(map(bool, names)))
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise HatecheckError(f"{path} has two columns named '{repeated[0]}'. Rename one.")
    positions = {name: at for at, name in enumerate(names) if name}
    if not all(positions.keys() & accepted for accepted in needs):
        raise HatecheckError(f"{path}, row {rows[position][0]}: check the header's quotes.")
    return Table(path, positions, layout)


def read_headerless(path: Path) -> Table:
    """Open a table that has no header. Its columns are named `1`, `2` and so on."""
    shapes = []
    for layout in layouts(path):
        rows = _preview(layout)
        widths = Counter(len(row[1]) for row in rows if _filled(row))
        if rows and rows[0][0] == 0:
            raise HatecheckError(f"{path} stores the names of its columns. Use those.")
        for width, count in widths.most_common(1):
            shapes.append((count if width > 1 else 0, width, layout))
    if not shapes:
        raise HatecheckError(f"{path} is empty.")
    if len(sheets := [layout.name for _, _, layout in shapes if layout.name]) > 1:
        raise HatecheckError(f"{path} has several sheets: {listing(sheets)}. Keep one.")
    _, width, layout = max(shapes, key=lambda shape: shape[0])
    check_width(path, width)
    positions = {str(at + 1): at for at in range(width)}
    return Table(path, positions, layout.starting_at(0), has_header=False)


def column_name(cell: str) -> str:
    return re.sub(r"\W+", "_", cell.casefold()).strip("_")


def parse_flag(cell: str, where: str, column: str) -> bool:
    """A yes/no cell; an empty one means no."""
    try:
        return _FLAGS[cell.strip().casefold()]
    except KeyError:
        raise HatecheckError(f"{where}: '{column}' must be yes or no.") from None


def _preview(layout: Layout) -> list[Row]:
    return list(islice(layout.preview(), HEADER_SEARCH_ROWS))


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def _header_position(rows: Sequence[Row], needs: Sequence[Collection[str]]) -> int | None:
    matches = []
    for position, row in enumerate(rows):
        names = set(map(column_name, row[1]))
        if all(names.intersection(accepted) for accepted in needs):
            if _filled(row) > 1:
                # Any match above it is a title that is one such name, as in "Terms".
                return position
            matches.append(position)
        elif row[0] == 0:
            return None
        elif matches and _filled(row):
            break
    return matches[-1] if matches else None


def _check_above(path: Path, rows: Sequence[Row], position: int) -> None:
    """What is above the header is left out, so it must not be rows of the table."""
    above, header = rows[position - 1], rows[position]
    text = " ".join(above[1]).strip()
    is_title = text.startswith(("#", "sep=")) or (_filled(above) == 1 and len(text.split()) > 2)
    if position and _filled(above) >= _filled(header) and not is_title:
        raise HatecheckError(
            f"{path}, row {header[0]} looks like the header, but the row above it looks like data. "
            "Move the header to the top, or leave an empty row below a title."
        )


def _no_header(
    path: Path, needs: Sequence[Collection[str]], previews: Sequence[Sequence[Row]]
) -> NoHeaderError:
    wanted = " and ".join(f"'{next(iter(accepted))}'" for accepted in needs)
    firsts = (next((row for row in rows if _filled(row) > 1), (0, [])) for rows in previews)
    names = [*filter(None, map(column_name, max(firsts, key=_filled, default=(0, []))[1]))]
    # Without a header the first row is data, which may be private.
    is_header = names and all(re.fullmatch(r"[a-z][a-z_\d]{0,24}", name) for name in names)
    found = f" Its first row has: {listing(names, 30)}." if is_header else ""
    return NoHeaderError(f"{path} needs a header row that names {wanted}.{found}")
