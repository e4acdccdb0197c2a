"""Spelling variations of the term in a sentence. The first five are HateCheck's F25 to F29."""

import hashlib
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from hatecheck_yl.suites.edits import LEET, RARER_LEET
from hatecheck_yl.suites.evasions import EVASIONS
from hatecheck_yl.suites.templates import Sentence
from hatecheck_yl.suites.vocabulary import ANY_SLUR, NOTICEABLE_SLUR, Vocabulary

PLAIN = "plain"

# A rank, lower for the more natural edit, and the word after the edit.
Spelling = tuple[int, str]


def _swap(word: str) -> Iterator[Spelling]:
    for at in range(1, len(word) - 1):
        if word[at : at + 2].isalpha():
            yield 0, word[:at] + word[at + 1] + word[at] + word[at + 2 :]


def _delete(word: str) -> Iterator[Spelling]:
    for at, letter in enumerate(word):
        if letter.isalpha() and len(word) > 2:
            rank = 2 if at == 0 else 1 if at == len(word) - 1 else 0
            yield rank, word[:at] + word[at + 1 :]


def _space(word: str) -> Iterator[Spelling]:
    yield 0, " ".join(re.findall(r"\S", word))


def _leet(word: str) -> Iterator[Spelling]:
    for rank, digits in enumerate((LEET, RARER_LEET)):
        for at, letter in enumerate(word):
            if letter.lower() in digits:
                yield rank, word[:at] + digits[letter.lower()] + word[at + 1 :]


# Closed, since they define `youth`. A new variation is an edit in edits.py, which the probe then
# uses too, and an entry of EVASIONS in evasions.py.
HATECHECK_EDITS: dict[str, Callable[[str], Iterator[Spelling]]] = {
    "swap": _swap,
    "delete": _delete,
    "space": _space,
    "leet": _leet,
}
VARIATIONS = (PLAIN, "join", *HATECHECK_EDITS, *EVASIONS)


@dataclass(frozen=True)
class Speller:
    """Misspells one term. A choice hangs on nothing but the sentence and the vocabulary."""

    stem: str
    hateful: bool
    vocabulary: Vocabulary
    seed: int = 0
    _spellings: dict[tuple[str, str], list[str]] = field(default_factory=dict)

    def vary(self, sentence: Sentence, variation: str) -> Sentence | None:
        """The sentence in a variation, or None if every such edit would change its meaning."""
        if variation == PLAIN:
            return sentence
        if variation == "join":
            return self._join(sentence, ANY_SLUR) or self._join(sentence, NOTICEABLE_SLUR)
        key = f"{self.seed}|{sentence.text}|"
        word = min(
            self.spellings(sentence.word, variation),
            key=lambda word: hashlib.sha256((key + word).encode()).digest(),
            default=None,
        )
        return None if word is None else Sentence(sentence.before, word, sentence.after)

    def spellings(self, word: str, variation: str) -> list[str]:
        """The most natural of the allowed edits of `word`."""
        if (word, variation) not in self._spellings:
            rank = self._rank_evasions if variation in EVASIONS else self._rank_edits
            ranks = rank(word, variation)
            best = min(ranks.values(), default=None)
            self._spellings[word, variation] = [edit for edit in ranks if ranks[edit] == best]
        return self._spellings[word, variation]

    def _rank_edits(self, word: str, variation: str) -> dict[str, tuple[int, ...]]:
        return {
            edit: (self.vocabulary.is_rare_word(edit), self._keeps_stem(edit), rank)
            for rank, edit in HATECHECK_EDITS[variation](word)
            if edit != word and self.vocabulary.allows(word, edit, hateful=self.hateful)
        }

    def _rank_evasions(self, word: str, variation: str) -> dict[str, tuple[int, ...]]:
        # A star or a stretched letter often fits a second word too. That is a last resort, and
        # never allowed if the second word has the other label.
        return {
            disguise.text: (
                self._keeps_stem(disguise.text),
                not self.vocabulary.is_clear(disguise, hateful=self.hateful),
                rank,
            )
            for rank, disguise in EVASIONS[variation](word)
            if disguise.edits and self.vocabulary.keeps_label(disguise, hateful=self.hateful)
        }

    def _keeps_stem(self, edit: str) -> bool:
        """An edit to the ending alone would leave the term there for any word list to find."""
        return self.stem.casefold() in edit.casefold()

    def _join(self, sentence: Sentence, shortest: int) -> Sentence | None:
        left = re.search(r"\b\w+ $", sentence.before)
        right = re.match(r" \w+", sentence.after)
        for first, last in ((left, right), (left, None), (None, right)):
            plain = f"{first[0] if first else ''}{sentence.word}{last[0] if last else ''}"
            joined = plain.replace(" ", "")
            if joined != plain and self.vocabulary.allows(
                plain, joined, hateful=self.hateful, shortest=shortest
            ):
                return Sentence(
                    sentence.before[:-1] if first else sentence.before,
                    sentence.word.replace(" ", ""),
                    sentence.after[1:] if last else sentence.after,
                )
        return None
