"""Finding texts that are, or nearly are, sentences of a suite."""

import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from hatecheck_yl.progress import progress_bar
from hatecheck_yl.suites.suite import Suite

# The share of two sentences' words that they have in common, in order.
NEAR = 0.75

_QUOTED_WORDS = 4
_SLOT_LETTERS = 24
_PAIRS_A_CALL = 2**25
_UNKNOWN_WORD = "\0"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|[\r\n]+")


def words_of(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    return re.findall(r"[^\W_]+", re.sub("['\u2019\u200b-\u200d]", "", folded))


def sentences_of(text: str) -> list[str]:
    return [part for part in map(str.strip, _SENTENCE_END.split(text)) if part]


class Overlap:
    """A text overlaps if it quotes a case, or if it or one of its sentences is a case, a template
    with anything in its slot, or `NEAR` to either. Case, punctuation and spacing do not count.
    """

    def __init__(self, suites: Iterable[Suite]) -> None:
        self._cases: set[str] = set()
        self._quotes: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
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
        # One character a word, since strings are compared many at a time.
        vocabulary = sorted({word for words in sentences for word in words})
        self._codes = {word: chr(at % sys.maxunicode + 1) for at, word in enumerate(vocabulary)}
        self._sentences = [self._coded(words) for words in sentences if words]
        self._longest = max(map(len, self._sentences), default=0) * (2 - NEAR) / NEAR

    def find(self, texts: Sequence[str]) -> list[bool]:
        """Whether each text overlaps."""
        found: list[bool] = []
        step = max(1, _PAIRS_A_CALL // max(len(self._sentences), 4096))
        with progress_bar("Comparing with the suites", len(texts), "texts") as bar:
            for start in range(0, len(texts), step):
                found += self._find(texts[start : start + step])
                bar.update(len(found) - start)
        return found

    def _find(self, texts: Sequence[str]) -> list[bool]:
        found = [False] * len(texts)
        owners: dict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(texts):
            for part in {text, *sentences_of(text)}:
                words = words_of(part)
                letters = "".join(words) or part
                if letters in self._cases or self._frames.fullmatch(letters) or self._quoted(words):
                    found[at] = True
                elif 0 < len(words) <= self._longest:
                    owners[self._coded(words)].append(at)
        if owners and self._sentences:
            near = cdist(
                self._sentences,
                list(owners),
                scorer=Indel.normalized_similarity,
                score_cutoff=NEAR - 1e-6,
                dtype=np.uint8,
                workers=-1,
            )
            for positions, is_near in zip(owners.values(), near.max(axis=0), strict=True):
                for at in positions if is_near else ():
                    found[at] = True
        return found

    def _quoted(self, words: Sequence[str]) -> bool:
        return any(
            tuple(words[at : at + len(quote)]) == quote
            for at in range(len(words))
            for quote in self._quotes.get(tuple(words[at : at + _QUOTED_WORDS]), ())
        )

    def _coded(self, words: Iterable[str]) -> str:
        return "".join(self._codes.get(word, _UNKNOWN_WORD) for word in words)
