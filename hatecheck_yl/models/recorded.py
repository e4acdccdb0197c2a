"""Scores that a model gave elsewhere, read from a table with `text` and `score`."""

import math
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path

from hatecheck_yl.corpus.export import unescape_cell
from hatecheck_yl.corpus.tables import read_table
from hatecheck_yl.errors import ModelError
from hatecheck_yl.models.fingerprint import file_digest
from hatecheck_yl.models.scorer import Batch, Identity, Scorer

MAX_SCORES = 5_000_000

# One text scored in two batches differs by rounding.
_SAME_SCORE = 1e-4


class RecordedScorer(Scorer):
    def __init__(self, path: Path) -> None:
        self._path = path
        self._exact: dict[str, float] = {}
        table = read_table(path, [["text"], ["score"]])
        table.check_length(MAX_SCORES, "Keep the scores of the suite's texts.")
        for where, record in table.records():
            score = _parse_score(record["score"], where)
            if abs(self._exact.setdefault(record["text"], score) - score) > _SAME_SCORE:
                raise ModelError(f"{where}: an earlier row gives this text another score.")
        # Texts that differ only in spaces may score differently. Then neither stands for a third.
        self._tidied: dict[str, float | None] = {}
        for text, score in self._exact.items():
            first = self._tidied.setdefault(key := _tidy(unescape_cell(text)), score)
            if first is not None and abs(first - score) > _SAME_SCORE:
                self._tidied[key] = None
        self.identity = Identity("file", file_digest(path), worth_caching=False, files=(path,))

    def batches(self, texts: Sequence[str]) -> Iterator[Batch]:
        scores = [self._exact.get(text, self._tidied.get(_tidy(text))) for text in texts]
        if missing := scores.count(None):
            raise ModelError(
                f"{self._path} has no score for {missing:,} of the {len(texts):,} texts. "
                "Export the suite with `hatecheck-yl cases`, and score every row."
            )
        yield texts, scores


def _tidy(text: str) -> str:
    """Editors and spreadsheets trim spaces, and change line ends and Unicode forms."""
    return unicodedata.normalize("NFC", text.strip().replace("\r\n", "\n"))


def _parse_score(cell: str, where: str) -> float:
    # No score reaches 1,000, so a comma can only be a decimal mark.
    number = cell.strip().replace(",", ".")
    try:
        score = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
    except ValueError:
        score = {"true": 1.0, "false": 0.0}.get(number.lower(), math.nan)
    if not 0 <= score <= 1:
        shown = f"'{cell}'" if len(cell) < 12 and not cell.isalpha() else "text"
        raise ModelError(f"{where}: the score must be a number from 0 to 1, not {shown}.")
    return score
