"""The table of candidates: written by mining, filled in or walked through by a reviewer."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hatecheck_yl.corpus.export import unescape_cell, write_table
from hatecheck_yl.corpus.labels import label_name
from hatecheck_yl.corpus.lexicon import MAX_ROWS, MAX_TERM_LENGTH, plural_of
from hatecheck_yl.corpus.tables import read_table
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.mining.counting import Counts, class_hate_score
from hatecheck_yl.mining.decisions import Decision, Decisions, Kind
from hatecheck_yl.mining.english import singular_of
from hatecheck_yl.mining.examples import example, printable
from hatecheck_yl.mining.ranking import Candidate
from hatecheck_yl.mining.search import Findings
from hatecheck_yl.mining.trend import trend

# What a reviewer may type, in the terminal or in the `decision` column. None puts it off.
ANSWERS: dict[str, Kind | None] = {
    **dict.fromkeys(["s", "slur"], "slur"),
    **dict.fromkeys(["i", "identity", "identity term"], "identity"),
    **dict.fromkeys(["h", "harmless"], "harmless"),
    **dict.fromkeys(["", "k", "skip"], None),
}
_OURS = re.compile(
    r"term|decision|score|chs|(distinct_)?hateful|harmless(_example)?|missed\w*|first_seen|trend"
    r"|plural|forms|example_\d+"
)


@dataclass(frozen=True)
class Entry:
    """A row of the table. `term` is the singular, whatever the row's first cell has."""

    term: str
    plural: str
    filled_in: Decision | None
    cells: Mapping[str, str]

    def is_news_to(self, decisions: Decisions) -> bool:
        """Whether a decision is filled in that is not the saved one."""
        mine, saved = self.filled_in, decisions.get(self.term)
        if mine is None or saved is None:
            return mine is not None
        return mine.decision != saved.decision or mine.target not in {"", saved.target}

    def has_notes(self, decisions: Decisions) -> bool:
        """Whether someone has typed something here that no saved decision holds."""
        typed = {
            column for column, cell in self.cells.items() if cell and not _OURS.fullmatch(column)
        }
        return bool(typed - {"target"} if decisions.get(self.term) else typed)


def word_forms(term: str, plural: str) -> tuple[str, str]:
    """The singular and plural. The paper's ranking lists words as they come, with no plural."""
    if plural:
        return term, plural
    singular = singular_of(term)
    return singular, plural_of(term) if singular == term else term


def write_sheet(
    path: Path,
    findings: Findings,
    counts: Counts,
    *,
    examples: int,
    misses: Mapping[str, Mapping[str, float]],
) -> None:
    """`misses` has, by the name of a column, the miss rate of each singular."""
    totals = counts.hateful.total(), counts.harmless.total()
    columns = [
        *("term", "decision", "target", "score", "chs", "hateful", "harmless", "distinct_hateful"),
        *misses,
        *(("first_seen", "trend") if counts.days else ()),
        *("plural", "forms"),
        *(f"example_{number + 1}" for number in range(examples)),
        *(("harmless_example",) if examples else ()),
    ]
    rows = []
    for candidate in findings.candidates:
        hateful, forms = candidate.usage.hateful, candidate.usage.forms
        # The paper's second pass leaves the harmless messages out.
        harmless = candidate.usage.harmless.count or counts.harmless[candidate.term]
        singular, _ = word_forms(candidate.term, candidate.plural)
        cells: dict[str, object] = {
            "term": candidate.term,
            "score": round(candidate.score(), 2) if candidate.signals else "",
            "chs": float(f"{class_hate_score(hateful.count, harmless, totals):.4g}"),
            "hateful": hateful.count,
            "harmless": harmless,
            "distinct_hateful": round(hateful.distinct),
            **{column: round(rates[singular], 3) for column, rates in misses.items()},
            "first_seen": str(candidate.usage.first_seen or ""),
            "trend": trend(hateful, findings.overall.hateful),
            "plural": candidate.plural,
            "forms": ", ".join(sorted(forms, key=lambda form: (-forms[form], form))),
            **_examples(candidate),
        }
        rows.append([cells.get(column, "") for column in columns])
    write_table(path, columns, rows)


def read_sheet(path: Path) -> list[Entry]:
    entries = []
    table = read_table(path, [["term"]])
    table.check_length(MAX_ROWS, "That is too many to review: check that it is the right file.")
    for where, record in table.records():
        cells = {column: printable(unescape_cell(cell)) for column, cell in record.items()}
        if not 0 < len(cells["term"]) <= MAX_TERM_LENGTH:
            raise HatecheckError(f"{where}: a term has from 1 to {MAX_TERM_LENGTH} characters.")
        term, plural = word_forms(cells["term"].lower(), cells.get("plural", "").lower())
        if (answer := label_name(cells.get("decision", ""))) not in ANSWERS:
            raise HatecheckError(
                f"{where}: 'decision' must be slur, identity, harmless, skip or empty."
            )
        kind = ANSWERS[answer]
        decision = decide(term, plural, kind, cells.get("target", "")) if kind else None
        entries.append(Entry(term, plural, decision, cells))
    return entries


def decide(term: str, plural: str, kind: Kind, target: str) -> Decision:
    return Decision(term, kind, printable(target).rstrip("."), plural)


def _examples(candidate: Candidate) -> dict[str, str]:
    usage = candidate.usage
    texts = {f"example_{at}": text for at, text in enumerate(usage.hateful.examples, 1)}
    texts["harmless_example"] = next(iter(usage.harmless.examples), "")
    return {column: example(text, usage.forms) for column, text in texts.items()}
