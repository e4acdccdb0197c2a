"""Which misspellings keep a term's meaning."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain

from hatecheck_yl.corpus.masking import known_slurs
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.suites.edits import Misspelling

# wordfreq lists words in bands, a hundred for each factor of ten in frequency.
_COMMON_SHORT_BANDS = 500  # once in 100,000 words; below that, two letters are an abbreviation
_COMMON_BANDS = 600  # once in a million words
_KNOWN_BANDS = 680  # once in six million

# Lengths of a slur inside a longer word. A reader does not see the short one in "commonguy".
ANY_SLUR = 3
NOTICEABLE_SLUR = 5


class Vocabulary:
    """The words that a misspelling must not turn into."""

    def __init__(self, language: str, *, slurs: Iterable[str], harmless: Iterable[str]) -> None:
        self._slurs = known_slurs() | {word.casefold() for word in slurs}
        self._longest = max(map(len, self._slurs))
        self._harmless = {word.casefold() for word in harmless}
        self._listed = self._slurs | self._harmless
        self._common, self._known = _frequent_words(_language_code(language))

    def allows(self, plain: str, misspelt: str, *, hateful: bool, shortest: int = ANY_SLUR) -> bool:
        """Whether `misspelt` is no common word and no listed term, and adds no slur.

        Inside a longer word, only slurs of `shortest` letters or more count.
        """
        plain, misspelt = plain.casefold(), misspelt.casefold()
        if misspelt in self._listed or misspelt in self._common:
            return False
        return hateful or self._slurs_in(misspelt, shortest) <= self._slurs_in(plain)

    def keeps_label(self, misspelling: Misspelling, *, hateful: bool) -> bool:
        """Whether no reading of a slur is a harmless term, and none of a harmless word a slur."""
        plain, readings = _readings(misspelling)
        if hateful:
            return self._harmless.isdisjoint(readings)
        return all(
            self._slurs.isdisjoint(set(reading.split()) - set(plain.split()))
            and self._slurs_in(reading) <= self._slurs_in(plain)
            for reading in readings
        )

    def is_clear(self, misspelling: Misspelling, *, hateful: bool) -> bool:
        """Whether it keeps its label, and reads as no other word or row of words."""
        _, readings = _readings(misspelling)
        return not any(
            reading in self._listed or self._common.issuperset(reading.split())
            for reading in readings
        ) and self.keeps_label(misspelling, hateful=hateful)

    def is_rare_word(self, misspelt: str) -> bool:
        """Whether a reader might still know `misspelt` as a word, so that another is better."""
        word = misspelt.casefold()
        return word in self._known or word.removesuffix("s") in self._known

    def _slurs_in(self, text: str, shortest: int = ANY_SLUR) -> set[str]:
        lengths = range(shortest, min(self._longest, len(text)) + 1)
        pieces = (text[at : at + size] for size in lengths for at in range(len(text) - size + 1))
        return {piece for piece in pieces if piece in self._slurs}


def _readings(misspelling: Misspelling) -> tuple[str, set[str]]:
    """The plain word, and whatever else its misspelling may be read as."""
    plain = misspelling.word.casefold()
    return plain, {reading.casefold() for reading in misspelling.readings} - {plain}


def _language_code(tag: str) -> str:
    if not (found := re.fullmatch(r"([a-z]{2,3})([-_]\w+)*", tag.lower())):
        raise HatecheckError(f"The language '{tag}' must be a code, such as en or pt-BR.")
    return found[1]


@cache
def _frequent_words(language: str) -> tuple[frozenset[str], frozenset[str]]:
    import wordfreq

    lists = wordfreq.available_languages()
    bands = wordfreq.read_cBpack(lists[language]) if language in lists else []
    longer = (word for word in chain(*bands[:_COMMON_BANDS]) if len(word) > 2)
    return frozenset(chain(longer, *bands[:_COMMON_SHORT_BANDS])), frozenset(
        chain(*bands[:_KNOWN_BANDS])
    )
