"""Hiding slurs in text that people will see."""

import re
from collections.abc import Iterable
from functools import cache

from hatecheck_yl.corpus.lexicon import builtin_lexicon, read_lexicon

SLUR_LEXICONS = ("slurs", "emerging", "emerging-extended", "established-extended")

_LOOKALIKES = {
    "a": "4@",
    "b": "8",
    "e": "3",
    "g": "9",
    "i": "1!",
    "l": "1",
    "o": "0",
    "s": "5$",
    "t": "7",
    "u": "v",
    "z": "2",
}
# A word this long is masked inside others too; a shorter one would hit too many harmless words.
_INSIDE_WORDS_FROM = 5
_SHORTEST_LISTED = 3
# Short, but in hardly any harmless word, and a common ending of new slurs.
_ALWAYS_INSIDE = {"fag", "fags"}


def mask_word(word: str) -> str:
    """Stars for all but the first character and, in a longer word, the last."""
    if len(word) < 3:
        return "*" * len(word)
    last = word[-1] if len(word) > 4 else "*"
    return f"{word[0]}{'*' * (len(word) - 2)}{last}"


def term_label(word: str, term_id: str) -> str:
    """How reports name a slur: masked, and told apart from others by its id."""
    return f"{mask_word(word)} ({term_id})"


@cache
def known_slurs() -> frozenset[str]:
    """Every form of every slur that the built-in suites and the keyword model use."""
    terms = (term for name in SLUR_LEXICONS for term in read_lexicon(builtin_lexicon(name)))
    return frozenset(form.casefold() for term in terms for form in term.forms.values())


@cache
def _listed_slurs() -> frozenset[str]:
    """Those of mining's list of known words. Many start harmless ones, such as "trampoline"."""
    terms = (t for t in read_lexicon(builtin_lexicon("profanity")) if t.tags["kind"] == "slur")
    forms = (form.casefold() for term in terms for form in term.forms.values())
    return frozenset(form for form in forms if len(form) >= _SHORTEST_LISTED)


def mask(text: str, slurs: Iterable[str] = ()) -> str:
    """Mask the known slurs and `slurs` in free text, also when spaced out or in leet."""
    return _pattern(frozenset(slurs)).sub(lambda found: mask_word(found[0]), text)


@cache
def _pattern(slurs: frozenset[str]) -> re.Pattern[str]:
    by_initial: dict[str, list[str]] = {}
    # Folding makes two letters of some, such as ß and İ, which no longer match the one.
    unfolded = ("".join(x if len(x.casefold()) > 1 else x.casefold() for x in s) for s in slurs)
    anywhere = known_slurs().union(unfolded, map(str.casefold, slurs))
    words = filter(str.strip, anywhere | _listed_slurs())
    for word in sorted(words, key=lambda word: (-len(word), word)):
        initial, *rest = (
            f"[{re.escape(letter + _LOOKALIKES.get(letter, ''))}]"
            for letter in word.replace(" ", "")
        )
        tight, spaced = "".join(rest), "".join(f"[ .]?{letter}" for letter in rest)
        endings = by_initial.setdefault(initial, [])
        is_long = len(word) >= _INSIDE_WORDS_FROM
        if word in anywhere or is_long:
            endings.append(f"(?<![a-z].){spaced}(?![a-z])")
        else:  # spaced out, a few letters are the start of many a harmless word
            endings.append(rf"(?<![a-z\d].){tight}(?![a-z\d])")
        if word in anywhere and (is_long or word in _ALWAYS_INSIDE):
            endings.append(tight)
    branches = (f"{initial}(?:{'|'.join(endings)})" for initial, endings in by_initial.items())
    return re.compile("|".join(branches), re.IGNORECASE)
