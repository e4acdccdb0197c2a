"""Which query a message matches, and which entities it names.

Cleaning costs far more than searching. So a sieve first runs over a whole batch of raw messages,
and only those that it lets through are cleaned and matched word by word.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from ahocorasick_rs import AhoCorasick, BytesAhoCorasick
from numpy.typing import NDArray

from hatecheck_yl.augment.queries import STRICT, Queries
from hatecheck_yl.corpus.cleaning import lower, readable

Flags = NDArray[np.bool_]

# A mark that ends a clause is a token, so that no phrase reaches across it.
_TOKEN = re.compile(r"[^\W_]+(?:[*$@]+[^\W_]+)*|[.,;:!?]")
# A byte that UTF-8 never has.
_END = 0xFF
_COARSE = bytes(b if bytes([b]).isalnum() or b == _END else ord(" ") for b in range(256))


class _Span(NamedTuple):
    """A phrase with the space before it, so that the next word starts at `stop`."""

    start: int
    stop: int
    phrase: str


class Matcher:
    """Whole words count, whatever their case. In Turkish, apostrophes do not."""

    def __init__(self, queries: Queries) -> None:
        self._queries = queries
        self._words = _Phrases(queries.words, queries.language)
        self._targets = _Phrases(queries.targets, queries.language)
        self._entities = _Phrases(queries.entities, queries.language)

    def sieve(self, messages: Sequence[str]) -> tuple[Flags, Flags]:
        """Which raw messages may match a query, and which may name an entity."""
        language = self._queries.language
        texts = (lower(readable(message), language).encode() for message in messages)
        data = _coarse(b" \xff ".join([b"", *texts, b""]), language)
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == _END)
        has_word, has_entity = self._words.sieve(data, ends), self._entities.sieve(data, ends)
        return has_word & has_entity if self._queries.targets else has_word, has_entity

    def query(self, cleaned: str) -> str | None:
        """The query that a cleaned message matches: of several, that whose parts are closest."""
        tokens = _tokens(cleaned, self._queries.language)
        if not (words := self._words.find(tokens)):
            return None
        if not self._queries.targets:
            return _outermost(words)[0].phrase
        pairs = _closest_pairs(words, self._targets.find(tokens), self._queries.mode == STRICT)
        best = min(pairs, default=None)
        return self._queries.name(*best[-2:]) if best else None

    def entities(self, cleaned: str) -> list[str]:
        spans = _outermost(self._entities.find(_tokens(cleaned, self._queries.language)))
        return [*dict.fromkeys(self._queries.entities[span.phrase] for span in spans)]

    def has_word(self, cleaned: str) -> bool:
        return bool(self._words.find(_tokens(cleaned, self._queries.language)))


class _Phrases:
    def __init__(self, phrases: Iterable[str], language: str) -> None:
        spelt: dict[str, str] = {}
        for phrase in phrases:
            spelt.setdefault(_tokens(phrase, language), phrase)
        self._phrases = [*spelt.values()]
        self._exact = AhoCorasick(spelt)
        # Anything may stand between a phrase's words in a raw message, so one word stands for it.
        longest = {max(tokens.split(), key=len) for tokens in spelt}
        self._coarse = BytesAhoCorasick([_coarse(f" {w} ".encode(), language) for w in longest])

    def sieve(self, data: bytes, ends: NDArray[np.int64]) -> Flags:
        starts = [start for _, start, _ in self._coarse.find_matches_as_indexes(data)]
        found = np.zeros(len(ends) - 1, bool)
        found[np.searchsorted(ends, starts) - 1] = True
        return found

    def find(self, tokens: str) -> list[_Span]:
        matches = self._exact.find_matches_as_indexes(tokens, overlapping=True)
        return [_Span(start, stop - 1, self._phrases[at]) for at, start, stop in matches]


def _tokens(cleaned: str, language: str) -> str:
    if language == "tr":
        cleaned = cleaned.replace("'", "").replace("\u2019", "")
    return f" {' '.join(_TOKEN.findall(cleaned))} "


def _coarse(data: bytes, language: str) -> bytes:
    """A space for each byte but ASCII letters and digits: what matches exactly also matches so."""
    if language == "tr":
        data = data.replace(b"'", b"").replace("\u2019".encode(), b"")
    # A link may be glued to the word before it.
    return data.replace(b"http", b" http").translate(_COARSE)


def _outermost(spans: Iterable[_Span]) -> list[_Span]:
    """In order, and without "women" where it is part of "trans women"."""
    kept: list[_Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.stop)):
        if not kept or span.stop > kept[-1].stop:
            kept.append(span)
    return kept


def _closest_pairs(
    words: Sequence[_Span], targets: Sequence[_Span], in_a_row: bool
) -> Iterator[tuple[int, int, str, str]]:
    """Each word with the nearest target on either side, so that close and long sorts first."""
    by_start = sorted(targets, key=lambda span: (span.start, -span.stop))
    by_stop = sorted(targets, key=lambda span: (span.stop, -span.start))
    for word in words:
        after = bisect_left(by_start, word.stop, key=lambda span: span.start)
        before = 0 if in_a_row else bisect_right(by_stop, word.start, key=lambda span: span.stop)
        for target in by_start[after : after + 1] + by_stop[max(before - 1, 0) : before]:
            gap = max(target.start - word.stop, word.start - target.stop)
            if not (in_a_row and gap):
                yield gap, -len(word.phrase + target.phrase), word.phrase, target.phrase
