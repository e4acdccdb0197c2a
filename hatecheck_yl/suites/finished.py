"""Tables of finished cases: a text, a label, and any other columns as tags."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hatecheck_yl.corpus.delimited import MAX_CELL_LENGTH
from hatecheck_yl.corpus.export import unescape_cell
from hatecheck_yl.corpus.labels import TEXT_COLUMNS, label_name, plain_meaning
from hatecheck_yl.corpus.lexicon import term_id
from hatecheck_yl.corpus.masking import mask, mask_word, term_label
from hatecheck_yl.corpus.tables import Table, column_name, read_table
from hatecheck_yl.errors import HatecheckError, listing
from hatecheck_yl.suites.suite import MAX_CASES, PRIVATE_TEXT, RESERVED_TAGS, Case, Suite

_LABEL_COLUMNS = ("label", "hateful", "label_gold", "gold_label", "is_hateful", "is_hate", "hate")


@dataclass(frozen=True)
class Reading:
    """How to read a table whose columns or labels are not the usual ones."""

    text_column: str | None = None
    label_column: str | None = None
    hate: tuple[str | int, ...] = ()
    private: bool = True


def read_cases(path: Path, reading: Reading, *, show_messages: bool = False) -> Suite:
    """A table's cases. They are private unless `reading` says not, or all have a `masked` text."""
    texts = [column_name(reading.text_column)] if reading.text_column else TEXT_COLUMNS
    labels = [column_name(reading.label_column)] if reading.label_column else _LABEL_COLUMNS
    table = read_table(path, [texts, labels])
    text_column, label_column = (_only(path, names, table.columns) for names in (texts, labels))
    table.check_length(MAX_CASES, "Test a sample of its cases.")
    cases, ids = _read(table, text_column, label_column, reading.hate)
    if _are_usable(ids):
        cases = [replace(case, id=name) for case, name in zip(cases, ids, strict=True)]

    is_private = reading.private and any(
        case.masked.strip() in {"", PRIVATE_TEXT} for case in cases
    )
    slurs = {c.tags["term"]: c.tags["term_id"] for c in cases if c.hateful and "term" in c.tags}
    is_withheld = is_private and not show_messages
    return Suite(
        Path(path.name.removesuffix(".gz")).stem,
        tuple(replace(c, masked=PRIVATE_TEXT if is_withheld else _masked(c)) for c in cases),
        private=is_private,
        shows_messages=is_private and show_messages,
        legend={"term": {word: term_label(word, name) for word, name in slurs.items()}},
        files=(path,),
    )


def _read(
    table: Table, text_column: str, label_column: str, hate_labels: Sequence[str | int]
) -> tuple[list[Case], list[str]]:
    """The cases, named by row and with the table's own `masked` if any, and the table's ids."""
    tag_names = {
        column: f"{column}_tag" if column in RESERVED_TAGS else column
        for column in table.columns
        if column not in {text_column, label_column, "id", "masked"}
    }
    hate = {label_name(str(label)) for label in hate_labels}
    cases: list[Case] = []
    spellings: dict[tuple[str, str], str] = {}
    ids, labels = [], set()
    for number, cells in table.rows():
        if max(map(len, cells)) > MAX_CELL_LENGTH:
            raise HatecheckError(
                f"{table.place(number)}: a cell has at most {MAX_CELL_LENGTH:,} characters."
            )
        row = {column: cells[at] for column, at in table.positions.items()}
        if "masked" in row:  # one of our exports
            row = {column: unescape_cell(cell) for column, cell in row.items()}
        label = label_name(row[label_column])
        hateful = _is_hateful(label, hate, table.place(number))
        if not row[text_column].strip():
            raise HatecheckError(
                f"{table.place(number)}: the text is empty. Fill it in or delete the row."
            )
        values = ((tag, row[column].strip()) for column, tag in tag_names.items())
        # "Chat" and "chat" are one group, or a gate on one would miss the other's cases.
        tags = {
            tag: spellings.setdefault(
                (tag, _value_key(value)), value.lower() if tag == "set" else value
            )
            for tag, value in values
            if value
        }
        if "term" in tags:
            tags.setdefault("term_id", term_id(tags["term"]))
        cases.append(Case(f"row{number}", row[text_column], hateful, tags, row.get("masked", "")))
        ids.append(row.get("id", "").strip())
        labels.add(label)
    if not cases:
        raise HatecheckError(f"{table.path} holds no cases.")
    if unused := hate - labels:
        raise HatecheckError(
            f"{table.path}: no row has the label '{min(unused)}' that `hate` names."
        )
    return cases, ids


def _value_key(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().rstrip(".")


def _masked(case: Case) -> str:
    if case.masked not in {"", PRIVATE_TEXT}:
        return case.masked
    term = case.tags.get("term") if case.hateful else None
    text = (
        re.sub(re.escape(term), mask_word(term), case.text, flags=re.IGNORECASE)
        if term
        else case.text
    )
    return mask(text)


def export_rows(cases: Sequence[Case]) -> tuple[list[str], list[list[str]]]:
    """The columns and rows of a table that `read_cases` turns back into these cases."""
    tags = list(dict.fromkeys(tag for case in cases for tag in case.tags))
    rows = [
        [case.id, case.text, str(int(case.hateful)), case.masked, *_cells(case.tags, tags)]
        for case in cases
    ]
    return ["id", "text", "hateful", "masked", *tags], rows


def _cells(tags: Mapping[str, str], names: Sequence[str]) -> list[str]:
    return [tags.get(name, "") for name in names]


def _only(path: Path, accepted: Sequence[str], columns: Collection[str]) -> str:
    found = [name for name in accepted if name in columns]
    if len(found) > 1 and "masked" not in columns and found[0] != "text":
        raise HatecheckError(
            f"{path} has the columns {listing(found)}. Rename all but one, or choose with "
            "`text-column` or `label-column` in a suite file."
        )
    return "hateful" if "hateful" in found else found[0]


def _is_hateful(label: str, hate: Collection[str], where: str) -> bool:
    if not label:
        raise HatecheckError(f"{where}: the label is empty. Fill it in or delete the row.")
    if hate:
        return label in hate
    if (meaning := plain_meaning(label)) is None:
        # A long one is most likely a message that slipped into the wrong column.
        shown = f" '{mask(label)}'" if len(label) <= 12 else ""
        raise HatecheckError(
            f"{where}: cannot tell whether the label{shown} means hate. Write 1 or 0, or list "
            "the hateful labels as `hate` in a suite file."
        )
    return meaning


def _are_usable(ids: Sequence[str]) -> bool:
    """Ids name tests, so they must be distinct, plain and free of slurs."""
    words = " ".join(set(re.findall(r"[^\W\d_]{3,}", " ".join(ids))))
    is_plain = all(re.fullmatch(r"[\w.-]{1,80}", name) for name in ids)
    return is_plain and len(set(ids)) == len(ids) and mask(words) == words
