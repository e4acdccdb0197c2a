"""The rows of `--data` that go into the output."""

from collections.abc import Sequence
from dataclasses import dataclass

from hatecheck_yl.augment.audit import HARMLESS, OFFENSIVE
from hatecheck_yl.augment.guard import Guard
from hatecheck_yl.augment.request import Request
from hatecheck_yl.augment.shortlist import key_of
from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.corpus.columns import open_labelled
from hatecheck_yl.corpus.export import unescape_cell
from hatecheck_yl.corpus.labelled import AUGMENTED_COLUMNS, GIVEN_ORIGIN, Corpus, read_labelled
from hatecheck_yl.corpus.labels import label_name
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.progress import progress_bar

_GIVEN = (GIVEN_ORIGIN, "", "")


@dataclass(frozen=True)
class Data:
    """The rows that stay, as they are written, and the keys of all that had a label."""

    rows: Sequence[Sequence[str]]
    keys: set[int]
    summary: Sequence[str]


def read_data(request: Request, guard: Guard) -> Data:
    if not request.data.files:
        return Data([], set(), [])
    read = read_labelled(request.data)
    origins = _origins(request.data) if any(read.added) else {}
    rows, keys, empty = [], set[int](), 0
    with progress_bar("Comparing with the tests", len(read.texts), "texts") as bar:
        for raw, hateful, added in zip(read.texts, read.hateful, read.added, strict=True):
            spelt = guard.spell(text := clean(raw, request.language))
            keys.update(key_of(form, request.seed) for form in {text, spelt})
            empty += not text
            if text and not guard.is_near(text, raw):
                origin = origins[raw] if added else _GIVEN
                rows.append((spelt, OFFENSIVE if hateful else HARMLESS, *origin))
            bar.update()
    if read.texts and not rows:
        raise HatecheckError(
            "No row of --data is left: each is near a test, or is empty after cleaning. "
            "Check --test and --text-column."
        )
    summary = list(read.summary)
    if left_out := len(read.texts) - len(rows):
        summary.append(
            f"  left out: {left_out - empty:,} near a test or a suite's sentence, "
            f"{empty:,} empty after cleaning"
        )
    return Data(rows, keys, summary)


def _origins(corpus: Corpus) -> dict[str, Sequence[str]]:
    """The origin, query and source of each text that an earlier run added."""
    origins: dict[str, Sequence[str]] = {}
    for path in corpus.files:
        table, text, _ = open_labelled(path, corpus.text_column, corpus.label_column)
        if set(AUGMENTED_COLUMNS) <= set(table.columns):
            for _, row in table.records():
                if (origin := label_name(row["origin"])) not in _GIVEN:
                    cells = (origin, unescape_cell(row["query"]), unescape_cell(row["source"]))
                    origins.setdefault(unescape_cell(row[text]).strip(), cells)
    return origins
