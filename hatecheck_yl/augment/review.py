"""`hatecheck-yl review` on an audit sheet: a person says which sentences are offensive."""

from pathlib import Path

from hatecheck_yl.augment.audit import (
    ANSWERS,
    Row,
    describe_precision,
    has_columns,
    read_audit,
    sheet_beside,
    write_audit,
)
from hatecheck_yl.corpus.export import check_table_name
from hatecheck_yl.corpus.labelled import AUGMENTED_COLUMNS
from hatecheck_yl.corpus.masking import mask
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import check_outputs, locked
from hatecheck_yl.mining.examples import printable
from hatecheck_yl.mining.walk import Walk


def check_is_no_output(path: Path) -> None:
    if has_columns(path, *AUGMENTED_COLUMNS):
        raise HatecheckError(
            f"{path} is the table that augment wrote for training. Review its audit sheet instead: "
            f"{sheet_beside(path)}, unless --audit named another."
        )


def review_audit(sheet: Path, *, prompt: bool) -> None:
    def save(row: Row, decision: str) -> None:
        # Over what the file then holds, so that reviewers can share it.
        with locked(sheet):
            rows = read_audit(sheet)
            if not (same := [other for other in rows if other["id"] == row["id"]]):
                raise HatecheckError(f"{sheet} has changed meanwhile. Start the review again.")
            for other in same:
                other["decision"] = decision
            write_audit(sheet, rows)
        row["decision"] = decision

    rows = read_audit(sheet)
    if prompt:
        check_table_name(sheet)
        check_outputs([sheet])
        # Without its query, which would tell the reviewer what to expect.
        Walk[Row, str](
            "[o]ffensive, [h]armless",
            ANSWERS,
            card=lambda row: [mask(printable(row["text"]))],
            is_decided=lambda row: row["decision"],
            save=save,
            forget=lambda row: save(row, ""),
        ).through(rows)
        rows = read_audit(sheet)
    decided = sum(bool(row["decision"]) for row in rows)
    print(f"{decided:,} decisions are in {sheet}; {len(rows) - decided:,} rows await one.")
    print(describe_precision(rows))
    if decided:
        print("Next: the same augment command again, to apply them")
