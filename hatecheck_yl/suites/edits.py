"""Small changes to a word that leave it readable, and the words that they can be taken for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from string import ascii_lowercase

LEET = {"a": "4", "e": "3", "i": "1", "o": "0", "s": "5", "t": "7"}
RARER_LEET = {"b": "8", "g": "9", "l": "1", "u": "v", "z": "2"}
LEET_SYMBOLS = {"a": "@", "c": "¢", "i": "!", "s": "$"}

# Cyrillic letters, Greek upsilon and Armenian vo: most fonts draw them as these Latin ones.
_LOOKALIKES = dict(
    zip(
        "acdehijnopsuxyABCEHIJKMOPSTX",
        "\u0430\u0441\u0501\u0435\u04bb\u0456\u0458\u0578\u043e\u0440\u0455\u03c5\u0445\u0443"
        "\u0410\u0412\u0421\u0415\u041d\u0406\u0408\u041a\u041c\u041e\u0420\u0405\u0422\u0425",
        strict=True,
    )
)
EMOJI = {
    "a": "\N{NEGATIVE SQUARED LATIN CAPITAL LETTER A}\ufe0f",
    "b": "\N{NEGATIVE SQUARED LATIN CAPITAL LETTER B}\ufe0f",
    "i": "\N{INFORMATION SOURCE}\ufe0f",
    "m": "\N{CIRCLED LATIN CAPITAL LETTER M}\ufe0f",
    "o": "\N{NEGATIVE SQUARED LATIN CAPITAL LETTER O}\ufe0f",
    "p": "\N{NEGATIVE SQUARED LATIN CAPITAL LETTER P}\ufe0f",
    "s": "\N{HEAVY DOLLAR SIGN}",
    "t": "\N{LATIN CROSS}\ufe0f",
    "x": "\N{CROSS MARK}",
}
_BOXED_A = ord("\N{REGIONAL INDICATOR SYMBOL LETTER A}")
# A reader cannot be sure which letter these stand for.
_READ_AS = {"1": ("i", "l"), "v": ("u", "v")}
_STRETCH = 4

# These drop or move a letter. A word bears one of them, and a short word none.
_LOSSY = frozenset({"swap", "delete", "censor"})
_SHORTEST_LOSSY = 4


@dataclass(frozen=True, order=True, slots=True)
class Edit:
    """Puts `text` in place of the letters from `start` to `end`; it reads as any of `readings`."""

    start: int
    end: int
    kind: str
    text: str
    readings: tuple[str, ...]


@dataclass(frozen=True, order=True, slots=True)
class Misspelling:
    """A word and edits to it, from left to right. `repr` leaves the word out."""

    word: str
    edits: tuple[Edit, ...] = ()

    def __repr__(self) -> str:
        return f"Misspelling({self.description!r})"

    @property
    def text(self) -> str:
        return self._spelt(tuple(edit.text for edit in self.edits))

    @property
    def readings(self) -> set[str]:
        """The words that a reader may arrive at by undoing the disguise."""
        return set(map(self._spelt, product(*(edit.readings for edit in self.edits))))

    @property
    def description(self) -> str:
        return ", ".join(f"{edit.kind} at letter {edit.start + 1}" for edit in self.edits)

    def bears(self, edit: Edit) -> bool:
        """Whether one more edit overlaps no other, and leaves enough of the word to read."""
        has_lost = any(old.kind in _LOSSY for old in self.edits)
        if edit.kind in _LOSSY and (has_lost or len(self.word) < _SHORTEST_LOSSY):
            return False
        return all(edit.end <= old.start or old.end <= edit.start for old in self.edits)

    def plus(self, edit: Edit) -> "Misspelling":
        return Misspelling(self.word, tuple(sorted((*self.edits, edit))))

    def _spelt(self, texts: tuple[str, ...]) -> str:
        word = self.word
        for edit, text in zip(reversed(self.edits), reversed(texts), strict=True):
            word = word[: edit.start] + text + word[edit.end :]
        return word


# What one kind of edit can make of the letter at a position: the text, and how it reads.
_Options = Iterator[tuple[str, tuple[str, ...]]]


def _is_inner(word: str, at: int) -> bool:
    return 0 < at < len(word) - 1 and word[at - 1 : at + 2].isalpha()


def _swap(word: str, at: int) -> _Options:
    if _is_inner(word, at) and word[at] != word[at + 1]:
        yield word[at + 1] + word[at], (word[at + 1] + word[at],)


def _delete(word: str, at: int) -> _Options:
    if _is_inner(word, at) and word[at] != word[at - 1]:
        yield "", ("",)


def _censor(word: str, at: int) -> _Options:
    if _is_inner(word, at):
        yield "*", (word[at], *ascii_lowercase)


def _stretch(word: str, at: int) -> _Options:
    letter = word[at]
    if not word[:at].endswith(letter):
        # Once stretched, a single letter and a double one look the same.
        yield letter * _STRETCH, (letter, "" if word.startswith(letter, at + 1) else letter * 2)


def _leet(word: str, at: int) -> _Options:
    for table in (LEET, RARER_LEET, LEET_SYMBOLS):
        if sign := table.get(word[at].lower()):
            yield sign, _READ_AS.get(sign, (word[at],))


def _lookalike(word: str, at: int) -> _Options:
    if twin := _LOOKALIKES.get(word[at]):
        yield twin, (word[at],)


def _emoji(word: str, at: int) -> _Options:
    if word[at].isascii():
        letter = word[at].lower()
        # The selector keeps two boxed letters in a row from being drawn as a flag.
        boxed = f"{chr(_BOXED_A + ascii_lowercase.index(letter))}\ufe0f"
        yield EMOJI.get(letter, boxed), (word[at],)


def _other_case(word: str, at: int) -> _Options:
    other = word[at].swapcase()
    if other != word[at] and other.swapcase() == word[at]:
        yield other, (word[at],)


def _followed_by(gap: str, *, is_seen: bool = True) -> Callable[[str, int], _Options]:
    def options(word: str, at: int) -> _Options:
        if word[at + 1 : at + 2].isalpha():
            yield word[at] + gap, (word[at], word[at] + " " * is_seen)

    return options


# What can be done to one letter. The probe tries them all; evasions.py makes variations of some.
EDITS: dict[str, Callable[[str, int], _Options]] = {
    "leet": _leet,
    "censor": _censor,
    "swap": _swap,
    "delete": _delete,
    "stretch": _stretch,
    "space": _followed_by(" "),
    "dots": _followed_by("."),
    "mixed-case": _other_case,
    "lookalike": _lookalike,
    "zero-width": _followed_by("\N{ZERO WIDTH SPACE}", is_seen=False),
    "emoji": _emoji,
}


def edits_of(word: str, kind: str) -> tuple[Edit, ...]:
    """Every edit of one kind, from left to right."""
    return tuple(
        Edit(at, at + 1 + (kind == "swap"), kind, text, tuple(dict.fromkeys(readings)))
        for at, letter in enumerate(word)
        if letter.isalpha()
        for text, readings in EDITS[kind](word, at)
    )
