"""Which Turkish words a spelling may stand for, by wordfreq's frequencies.

Its list holds some 60,000 words, few for a language that stacks suffixes. So stems and endings
are learnt from the list too, and any stem with an ending that suits its sounds is a word.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache

from wordfreq import get_frequency_dict

from hatecheck_yl.corpus.turkish import VOICELESS, VOWELS, last_vowel

_PLAIN = str.maketrans("çğıöşü", "cgiosu")
_LISTED = re.compile(r"(?!.*(.)\1\1)[a-zçğıöşüâîû']+")
_SHORTEST_STEM = 3
# An ending must follow this many listed words, or it is taken for chance.
_ENDING_SEEN = 3
# A listed spelling this much rarer than one with diacritics is that word, typed without them.
_STRIPPED_BELOW = 0.025

_Spellings = dict[str, list[tuple[str, float]]]


def plain(word: str) -> str:
    """The word as typed on a keyboard without Turkish letters."""
    return word.translate(_PLAIN)


def is_english(word: str) -> bool:
    """Whether the word is common in English text, as many names are."""
    return word in get_frequency_dict("en", "small")


@dataclass(frozen=True)
class Words:
    """Spellings and their weights, each under its `plain` form."""

    whole: _Spellings
    stems: _Spellings
    endings: dict[str, _Spellings]  # then by the sounds that they follow

    def listed(self, typed: str) -> dict[str, float]:
        """The listed words that `typed` may stand for, with their frequencies."""
        return dict(_fitting(typed, self.whole.get(plain(typed), [])))

    def built(self, typed: str, endings: int = 1) -> dict[str, float]:
        """The same for words made of a stem and `endings` endings, with relative weights."""
        key, found = plain(typed), dict[str, float]()
        for cut in range(_SHORTEST_STEM, len(key)):
            if not (by_sound := self.endings.get(key[cut:])):
                continue
            if endings > 1:
                stems = list(self.built(typed[:cut], endings - 1).items())
            else:
                stems = _fitting(typed[:cut], self.stems.get(key[:cut], []))
            for stem, weight in stems:
                for ending, share in _fitting(typed[cut:], by_sound.get(_sound(stem), [])):
                    found[stem + ending] = found.get(stem + ending, 0) + weight * share
        return found

    def is_word(self, typed: str) -> bool:
        """Whether `typed` may be right just as it is."""
        return typed in self.listed(typed) or any(typed in self.built(typed, n) for n in (1, 2))


@cache
def turkish_words() -> Words:
    """The tables, built on first use."""
    listed = {
        word: frequency
        for word, frequency in get_frequency_dict("tr").items()
        # The list lowers English by Turkish rules too: ınstagram, ıt's.
        if _LISTED.fullmatch(word) and not (word[0] == "ı" and is_english("i" + word[1:]))
    }
    rivals = _by_plain(listed)
    correct = {
        word: frequency
        for word, frequency in listed.items()
        if frequency > _STRIPPED_BELOW * max(f for _, f in _fitting(word, rivals[plain(word)]))
    }
    seen = Counter(
        (_sound(word[:cut]), word[cut:])
        for word in correct
        for cut in range(_SHORTEST_STEM, len(word))
        if word[:cut] in correct
    )
    totals = Counter[str]()
    for (after, _), count in seen.items():
        totals[after] += count
    endings: dict[str, _Spellings] = defaultdict(dict)
    for (after, ending), count in seen.items():
        if count >= _ENDING_SEEN:
            endings[plain(ending)].setdefault(after, []).append((ending, count / totals[after]))
    # A stem need not be a word: çocuğ-u, bekl-iyor.
    stems = dict(correct)
    for word, frequency in correct.items():
        key = plain(word)
        for cut in range(_SHORTEST_STEM, len(word)):
            if key[cut:] in endings and seen[_sound(word[:cut]), word[cut:]] >= _ENDING_SEEN:
                stems[word[:cut]] = stems.get(word[:cut], 0) + frequency
    return Words(_by_plain(correct), _by_plain(stems), dict(endings))


def _by_plain(weights: dict[str, float]) -> _Spellings:
    spellings: _Spellings = {}
    for word, weight in weights.items():
        spellings.setdefault(plain(word), []).append((word, weight))
    return spellings


def _sound(stem: str) -> str:
    """All that a suffix's spelling depends on."""
    end = "vowel" if stem[-1] in VOWELS else "voiceless" if stem[-1] in VOICELESS else "voiced"
    return last_vowel(stem) + end


def _fitting(typed: str, spellings: list[tuple[str, float]]) -> list[tuple[str, float]]:
    """Those that keep every diacritic typed. A typed ı may be an i: a capital I lowers to it."""
    if typed.isascii():
        return spellings
    return [
        (word, weight)
        for word, weight in spellings
        if word == typed
        or all(a == b or a.isascii() or a == "ı" for a, b in zip(typed, word, strict=True))
    ]
