"""The audit sheet: a sample of what the patterns labelled, and a reviewer's decisions on it."""

import hashlib
import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import NormalDist

from hatecheck_yl.augment.shortlist import Hit, key_of
from hatecheck_yl.corpus.export import check_table_name, unescape_cell, write_table
from hatecheck_yl.corpus.labels import label_name
from hatecheck_yl.corpus.tables import NoHeaderError, read_table
from hatecheck_yl.errors import HatecheckError

MAX_ROWS = 200_000
OFFENSIVE, HARMLESS = "offensive", "harmless"
# Why a row is on the sheet. An `earlier` one was decided in the sample of other settings.
SAMPLE, MENTION, EARLIER = "sample", "mention", "earlier"
# Not yes or no, which could answer "is the label right?" as well as "is it harmless?".
ANSWERS = {
    **dict.fromkeys(["o", "off", OFFENSIVE, "hateful"], OFFENSIVE),
    **dict.fromkeys(["h", "not", "not offensive", HARMLESS], HARMLESS),
    **dict.fromkeys(["", "k", "skip"], ""),
}

_COLUMNS = ("text", "decision", "drawn_as", "query", "source", "id")
_NEEDED = ("text", "decision", "drawn_as", "id")
_SIGNS = (("text", "drawn_as"), ("drawn_as", "id"), ("decision", "query", "id"))
_ID = re.compile("m[0-9a-f]{16}")

Row = dict[str, str]


def sheet_beside(output: Path) -> Path:
    return output.parent / f"{output.stem}.audit.csv"


def is_audit_sheet(path: Path) -> bool:
    """Also if a column was renamed or deleted, so that `read_audit` can say so."""
    return any(has_columns(path, *names) for names in _SIGNS)


def has_columns(path: Path, *names: str) -> bool:
    try:
        read_table(path, [[name] for name in names])
    except NoHeaderError:
        return False
    return True


def read_audit(path: Path) -> list[Row]:
    """The rows with one spelling for each decision, and with whatever columns people added."""
    if not path.is_file() or not path.stat().st_size:
        return []
    if not is_audit_sheet(path):
        raise HatecheckError(f"{path} exists and is no audit sheet. Name another with --audit.")
    if not has_columns(path, *_NEEDED):
        missing = " and ".join(f"'{name}'" for name in _NEEDED if not has_columns(path, name))
        raise HatecheckError(
            f"{path} is an audit sheet, but its header lacks {missing or 'a column'}. "
            f"Restore the names that augment wrote: {', '.join(_COLUMNS)}."
        )
    table = read_table(path, [[name] for name in _NEEDED])
    table.check_length(MAX_ROWS, "That is more than a run draws.")
    if table.leaves_text_out():
        raise HatecheckError(
            f"{path} has text above its header or in a column without a name, which saving it "
            "would lose. Name that column, or move the text into one."
        )
    rows, decided = [], dict[str, str]()
    for where, record in table.records():
        row = {column: unescape_cell(cell) for column, cell in record.items()}
        row["drawn_as"], row["id"] = label_name(row["drawn_as"]), label_name(row["id"])
        if row["drawn_as"] not in {SAMPLE, MENTION, EARLIER} or not _ID.fullmatch(row["id"]):
            raise HatecheckError(f"{where}: 'id' or 'drawn_as' was changed. Restore the row.")
        if (answer := label_name(row["decision"])) not in ANSWERS:
            raise HatecheckError(f"{where}: 'decision' must be offensive, harmless, skip or empty.")
        row["decision"] = decision = ANSWERS[answer]
        if decision and decided.setdefault(row["id"], decision) != decision:
            raise HatecheckError(f"{where}: a row above has this id and the other decision.")
        rows.append(row)
    return rows


def write_audit(path: Path, rows: Sequence[Row]) -> None:
    check_table_name(path)
    columns = [*dict.fromkeys([*_COLUMNS, *(column for row in rows for column in row)])]
    write_table(path, columns, ([row.get(column, "") for column in columns] for row in rows))


def message_id(cleaned: str) -> str:
    """A decision holds under any seed, and when the text is edited. A letter keeps Excel off it."""
    return f"m{key_of(cleaned, 0):016x}"


def draw_sample(hits: Iterable[Hit], size: int) -> list[Hit]:
    """By a hash of the key: a row's place among the hits depends on how common its query is."""
    return sorted(hits, key=lambda hit: hashlib.sha256(hit.key.to_bytes(8)).digest())[:size]


def updated(rows: Sequence[Row], sample: Sequence[Hit], mentions: Sequence[Hit]) -> list[Row]:
    """The sheet for these draws. Every row that someone has typed into stays on it."""
    typed = [row for row in rows if row["decision"] or _has_notes(row)]
    by_id = {row["id"]: row for row in typed}
    sheet, carried = [], set()
    for kind, hits in ((SAMPLE, sample), (MENTION, mentions)):
        for hit in hits:
            earlier = by_id.get(name := message_id(hit.text), {"text": hit.text, "decision": ""})
            carried.add(id(earlier))
            ours = {"id": name, "drawn_as": kind, "query": hit.query, "source": hit.source}
            sheet.append(earlier | ours)
    rest = (row for row in typed if id(row) not in carried)
    return sheet + [
        row | {"drawn_as": EARLIER} if row["drawn_as"] == SAMPLE else row for row in rest
    ]


def _has_notes(row: Row) -> bool:
    return any(cell.strip() for column, cell in row.items() if column not in _COLUMNS)


def describe_precision(rows: Iterable[Row]) -> str:
    sample = {row["id"]: row["decision"] for row in rows if row["drawn_as"] == SAMPLE}
    decisions = [*filter(None, sample.values())]
    if not decisions:
        return f"Precision: not known, since none of the {len(sample):,} sampled rows is reviewed"
    right = decisions.count(OFFENSIVE)
    low, high = wilson_interval(right, len(decisions))
    return (
        f"Precision: {right / len(decisions):.0%} (95% interval {low:.0%} to {high:.0%}): "
        f"{right:,} of {len(decisions):,} reviewed rows are offensive"
    )


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    z = NormalDist().inv_cdf(0.975)
    middle, reach = right + z**2 / 2, z * math.sqrt(right * (total - right) / total + z**2 / 4)
    return max((middle - reach) / (total + z**2), 0), min((middle + reach) / (total + z**2), 1)
