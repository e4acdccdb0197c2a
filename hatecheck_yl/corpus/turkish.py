"""Turkish letters: their case, and the harmony of their vowels."""

import re
from unicodedata import normalize

VOWELS = "aeıioöuüâîû"
_FRONT_VOWELS = "eiöüî"
VOICELESS = "çfhkpsştx"

_DOT_ABOVE = "\u0307"
_DOTTED_BY_A_MARK = re.compile(f"[ıi]{_DOT_ABOVE}+")
_HIGH = dict(zip(VOWELS, "ıiıiuüuüıiu", strict=True))


def lower(text: str) -> str:
    """Lower case by Turkish rules (I to ı, İ to i), with letters and their marks composed.

    The i with a second dot, which `str.lower` makes of İ, becomes a plain i.
    """
    text = normalize("NFC", text).replace("İ", "i").replace("I", "ı").lower()
    if _DOT_ABOVE in text:
        text = _DOTTED_BY_A_MARK.sub("i", text)
    return normalize("NFC", text)


def harmonise(suffix: str, after: str) -> str:
    """Spell a suffix for the sounds before it, which must include a vowel.

    As in grammars, A is a or e, I is ı, i, u or ü, and D is d or t.
    """
    spelt = after
    for letter in suffix:
        if letter in "AI":
            vowel = last_vowel(spelt)
            letter = _HIGH[vowel] if letter == "I" else "ae"[vowel in _FRONT_VOWELS]
        elif letter == "D":
            letter = "dt"[spelt[-1] in VOICELESS]
        spelt += letter
    return spelt[len(after) :]


def last_vowel(word: str) -> str:
    """The last vowel of a lower-case word, or nothing if it has none."""
    return next((letter for letter in reversed(word) if letter in VOWELS), "")
