"""Finding texts that are, or nearly are, sentences of a suite or rows of a test set."""

import math
import re
import sys
import unicodedata
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from rapidfuzz.distance import Indel
from rapidfuzz.process import extractOne

from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.progress import progress_bar
from hatecheck_yl.suites.suite import Suite

# The suites that no training data may hold, whichever a run tests.
ALWAYS_GUARDED = ("youth", "youth-extended")
# The share of two sentences' words that they have in common, in order.
NEAR = 0.75

_CUTOFF = NEAR - 1e-6
# Of a `NEAR` sentence, as a share of the other's.
_LEAST_LENGTH = _CUTOFF / (2 - _CUTOFF)
_QUOTED_WORDS = 4
# Among thousands of real messages, shorter ones are everyday phrases that many others contain.
_QUOTED_ROW_WORDS = 8
_SLOT_LETTERS = 24
_UNKNOWN_WORD = "\0"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\r\n]+")
_IGNORED = re.compile("['\u2019\u200b-\u200d\u0300-\u036f]")
_WORD = re.compile(r"[^\W_]+")

_Words = tuple[str, ...]


def words_of(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKD", text).casefold().replace("\u0131", "i")
    return _WORD.findall(_IGNORED.sub("", folded))


def key_of(text: str) -> str:
    """The same for texts that differ only in case, accents, spacing or punctuation."""
    return "".join(words_of(text)) or text


def sentences_of(text: str) -> list[str]:
    return [part for part in map(str.strip, _SENTENCE_END.split(text)) if part]


def _forms(text: str) -> Iterator[tuple[str, list[str]]]:
    """A text with its words, as it is and cleaned: a disguised slur can look like a user name."""
    yield text, (words := words_of(text))
    if (cleaned := clean(text)) != text.lower() and (fewer := words_of(cleaned)) and fewer != words:
        yield cleaned, fewer


class Overlap:
    """A text overlaps if it quotes a case, or if it or one of its sentences is a case, a template
    with anything in its slot, or `NEAR` to either. It also overlaps if it quotes one of `rows`, or
    if it or a sentence of four words or more is `NEAR` to one. Case, accents, punctuation, spacing,
    user names and links do not count.
    """

    def __init__(self, suites: Iterable[Suite], rows: Iterable[str] = ()) -> None:
        self._cases: set[str] = set()
        self._quotes: dict[_Words, set[_Words]] = defaultdict(set)
        frames, sentences = set(), set()
        for case in (case for suite in suites for case in suite):
            words = tuple(words_of(case.text))
            self._cases.add("".join(words) or case.text.strip())
            if len(words) >= _QUOTED_WORDS:
                self._quotes[words[:_QUOTED_WORDS]].add(words)
            if case.span:
                frames.add((case.text[: case.span[0]], case.text[case.span[1] :]))
            else:
                sentences.add(words)
        patterns = set()
        for before, after in (map(words_of, frame) for frame in frames):
            # A template that is only its slot would match every short text.
            if before or after:
                sentences.add((*before, *after))
                patterns.add(f"{''.join(before)}.{{1,{_SLOT_LETTERS}}}{''.join(after)}")
        self._frames = re.compile("|".join(sorted(patterns)) or "(?!)")
        self._sentences = _Neighbours(sentences)
        worded = {form: tuple(words) for row in rows for form, words in _forms(row)}
        self._rows = {"".join(words) or row.strip() for row, words in worded.items()}
        self._near_rows = _Neighbours(set(worded.values()))
        for words in worded.values():
            if len(words) >= _QUOTED_ROW_WORDS:
                self._quotes[words[:_QUOTED_WORDS]].add(words)

    def find(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text overlaps."""
        found = []
        with progress_bar("Comparing with the tests", len(texts), "texts") as bar:
            for text in texts:
                found.append(self.has(text))
                bar.update()
        return found

    def has(self, text: str) -> bool:
        if any(
            self._is_row(form, words) or self._quoted(words) or self._is_case(form, words)
            for form, words in _forms(text)
        ):
            return True
        return any(
            self._is_case(form, words)
            or (len(words) >= _QUOTED_WORDS and self._is_row(form, words))
            for part in sentences_of(text)
            if part != text
            for form, words in _forms(part)
        )

    def _is_row(self, text: str, words: Sequence[str]) -> bool:
        return ("".join(words) or text.strip()) in self._rows or self._near_rows.has(words)

    def _is_case(self, text: str, words: Sequence[str]) -> bool:
        letters = "".join(words) or text
        is_exact = letters in self._cases or bool(self._frames.fullmatch(letters))
        return is_exact or self._sentences.has(words)

    def _quoted(self, words: Sequence[str]) -> bool:
        openings = zip(*(words[at:] for at in range(_QUOTED_WORDS)), strict=False)
        return any(
            tuple(words[at : at + len(quote)]) == quote
            for at, opening in enumerate(openings)
            for quote in self._quotes.get(opening, ())
        )


class _Neighbours:
    """Sentences by their rarest words. Two that are `NEAR` share one, so few pairs are compared."""

    def __init__(self, sentences: Collection[_Words]) -> None:
        counts = Counter(chain.from_iterable(sentences))
        # One character a word, rare ones first, since strings are compared many at a time.
        ranked = enumerate(sorted(counts, key=counts.__getitem__))
        self._codes = {word: chr(at % sys.maxunicode + 1) for at, word in ranked}
        self._longest = max(map(len, sentences), default=0) / _LEAST_LENGTH
        # Shortest first, each with its length and the longest that this word can pair it with.
        self._by_word: dict[str, tuple[list[str], list[int], list[int]]] = {}
        for coded in sorted(map(self._coded, sentences), key=len):
            for code, longest in _rarest(coded).items():
                others, lengths, reaches = self._by_word.setdefault(code, ([], [], []))
                others.append(coded)
                lengths.append(len(coded))
                reaches.append(longest)

    def has(self, words: Sequence[str]) -> bool:
        if (size := len(words)) > self._longest:
            return False
        coded, shortest = self._coded(words), size * _LEAST_LENGTH
        candidates = []
        for code, longest in _rarest(coded).items():
            others, lengths, reaches = self._by_word.get(code, ((), (), ()))
            fitting = range(bisect(lengths, shortest), bisect(lengths, longest))
            candidates += [others[at] for at in fitting if reaches[at] >= size]
        scorer = Indel.normalized_similarity
        return extractOne(coded, candidates, scorer=scorer, score_cutoff=_CUTOFF) is not None

    def _coded(self, words: Iterable[str]) -> str:
        return "".join([self._codes.get(word, _UNKNOWN_WORD) for word in words])


def _rarest(coded: str) -> dict[str, int]:
    """The words that can be the rarest in common with a `NEAR` sentence, and how long that can be.

    Each rarer word is then lacking from it, which leaves less room for words of its own.
    """
    size = len(coded)
    found: dict[str, int] = {}
    for at, code in enumerate(sorted(coded)[: size - math.ceil(size * _LEAST_LENGTH) + 1]):
        found.setdefault(code, int(2 * (size - at) / _CUTOFF) - size)
    return found
