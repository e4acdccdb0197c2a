"""One run of `hatecheck-yl review`: a person decides, and only their slurs enter the lexicon."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from hatecheck_yl.corpus.export import check_table_name, unescape_cell, write_table
from hatecheck_yl.corpus.lexicon import is_comment
from hatecheck_yl.corpus.masking import mask
from hatecheck_yl.corpus.tables import read_table
from hatecheck_yl.errors import HatecheckError, listing
from hatecheck_yl.files import check_outputs, locked
from hatecheck_yl.mining.decisions import Decision, Decisions, Kind
from hatecheck_yl.mining.examples import form_pattern
from hatecheck_yl.mining.sheet import ANSWERS, Entry, decide, read_sheet
from hatecheck_yl.mining.walk import Walk

_FIGURES = ("hateful", "harmless", "distinct_hateful", "chs", "first_seen", "trend")
_SPELT_OUT = {"chs": "Class Hate Score (0 is only in hate)"}
_LEXICON_COLUMNS = ("term", "plural", "target")


def review(sheet: Path, output: Path, store: Path, *, prompt: bool) -> None:
    check_table_name(output)
    check_outputs([output, store], [sheet])
    decisions, entries = Decisions(store), read_sheet(sheet)
    _read_lexicon_rows(output)
    before = set(decisions.slurs())
    _take_filled_in(sheet, entries, decisions)
    try:
        if prompt:
            _walk(entries, decisions)
    finally:
        # Also after Ctrl-C, so that the lexicon never lags behind the decisions.
        with locked(output):
            terms = _write_lexicon(output, decisions, before)
        waiting = sum(not decisions.get(entry.term) for entry in entries)
        print(f"{len(decisions):,} decisions are in {store}; {waiting:,} candidates await one.")
        if terms:
            print(f"Wrote {terms:,} slurs to {output}")
            print(f"Next: pytest --model=MODEL --hatecheck-lexicon={output}")
        else:
            print(f"No slur is confirmed yet, so {output} has none.")


def _take_filled_in(sheet: Path, entries: Sequence[Entry], decisions: Decisions) -> None:
    filled: dict[str, Decision] = {}
    for one in filter(None, (entry.filled_in for entry in entries)):
        if filled.setdefault(one.term, one).decision != one.decision:
            raise HatecheckError(f"{sheet} has two decisions on '{mask(one.term, [one.term])}'.")
    if news := [e.filled_in for e in entries if e.filled_in and e.is_news_to(decisions)]:
        earlier = [(one, decisions.get(one.term)) for one in news]
        decisions.save(news)
        print(f"Saved {len(news):,} decisions from {sheet}")
        for one, before in earlier:
            if before and before.decision != one.decision:
                print(
                    f"  {one.term} is now {one.decision}; on {before.date} it was {before.decision}"
                )


def _walk(entries: Sequence[Entry], decisions: Decisions) -> None:
    def save(entry: Entry, kind: Kind) -> None:
        target = _ask_target(decisions) if kind == "slur" else ""
        decisions.save([decide(entry.term, entry.plural, kind, target)])

    Walk[Entry, Kind](
        "[s]lur, [i]dentity term, [h]armless",
        ANSWERS,
        _card,
        is_decided=lambda entry: decisions.get(entry.term),
        save=save,
        forget=lambda entry: decisions.forget(entry.term),
    ).through(entries)


def _ask_target(decisions: Decisions) -> str:
    earlier = sorted({one.target for one in decisions.slurs() if one.target})
    return input(f"Target group (so far: {listing(earlier)}): " if earlier else "Target group: ")


def _card(entry: Entry) -> Iterator[str]:
    """The reviewer must read the term itself; any other slur in its examples stays masked."""
    cells = entry.cells
    shown = [*_FIGURES, *(column for column in cells if column.startswith("missed"))]
    figures = (
        f"{_SPELT_OUT.get(column, column.replace('_', ' '))} {cells[column]}"
        for column in shown
        if cells.get(column)
    )
    forms = {entry.term, entry.plural, *filter(None, cells.get("forms", "").split(", "))}
    yield entry.term
    yield f"  {', '.join(figures)}"
    for column, text in cells.items():
        if "example" in column and text:
            pieces = form_pattern(forms).split(text)
            marked = (f">{piece}<" if at % 2 else mask(piece) for at, piece in enumerate(pieces))
            yield f"  {'harmless' if 'harmless' in column else 'hateful'}: {''.join(marked)}"


def _read_lexicon_rows(path: Path) -> list[dict[str, str]]:
    if not path.is_file() or not path.stat().st_size:
        return []
    table = read_table(path, [["term"]])
    if "decision" in table.columns:
        raise HatecheckError(f"{path} is a table of candidates. Name another file for the lexicon.")
    if table.leaves_text_out():
        raise HatecheckError(
            f"{path} has text above its header or in a column without a name, which rewriting it "
            "would lose. Name that column or move the text into a `note`, or use another file."
        )
    return [{k: unescape_cell(cell) for k, cell in row.items()} for _, row in table.records()]


def _write_lexicon(path: Path, decisions: Decisions, before: Collection[Decision]) -> int:
    """Bring the lexicon up to date. What people typed into it stays, unless just decided anew."""
    rows, listed = [], set()
    for row in _read_lexicon_rows(path):
        decided = decisions.get(row["term"].strip())
        if decided is None or decided.decision == "slur":
            if decided and decided.target and decided not in before:
                row["target"] = decided.target
            rows.append(row)
            listed.add(decided)
    new = (one for one in decisions.slurs() if one not in listed)
    rows += ({column: getattr(one, column) for column in _LEXICON_COLUMNS} for one in new)
    columns = list(dict.fromkeys([*_LEXICON_COLUMNS, *(name for row in rows for name in row)]))
    write_table(path, columns, ([row.get(column, "") for column in columns] for row in rows))
    return sum(not is_comment(row["term"]) for row in rows)
