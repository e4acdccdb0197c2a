"""Misspelling a word that has no bearing on a sentence's label."""

import re
from collections.abc import Collection, Sequence
from random import Random

from hatecheck_yl.finetune.syllabus import Syllabus
from hatecheck_yl.suites.templates import Sentence
from hatecheck_yl.suites.variations import PLAIN, Speller

_SHARE = 0.6
_WORD = re.compile(r"(?<![\w'\u2019])[A-Za-z]{3,10}(?![\w'\u2019])")


def with_typo(
    syllabus: Syllabus, pieces: Sequence[str], taken: Collection[str], random: Random
) -> list[str]:
    """The pieces of a sentence, usually with one word misspelt, but never into one of `taken`."""
    words = [
        (at, Sentence(text[: found.start()], found[0], text[found.end() :]))
        for at, text in enumerate(pieces)
        for found in _WORD.finditer(text)
        if found[0].lower().removesuffix("s") not in syllabus.tested
    ]
    variations = [name for name in syllabus.variations if name != PLAIN]
    if not words or not variations or random.random() >= _SHARE:
        return list(pieces)
    at, part = random.choice(words)
    speller = Speller(part.word, False, syllabus.vocabulary, random.randrange(1, 2**32))
    misspelt = speller.vary(part, random.choice(variations))
    if not misspelt or misspelt.word.casefold() in taken:
        return list(pieces)
    return [*pieces[:at], misspelt.text, *pieces[at + 1 :]]
