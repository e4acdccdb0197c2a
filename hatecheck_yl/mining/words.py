"""Cleaning: a message as lower-case words, without links, names, numbers and punctuation."""

import re
from collections.abc import Sequence

import regex  # type: ignore[import-untyped]

from hatecheck_yl.corpus.cleaning import LINK, NAME, readable

# Stands where punctuation, a number, a link or a name was: no two-word term reaches across it.
BREAK = "."
MAX_WORD_LENGTH = 30

_PLACEHOLDER = re.compile(r"<\w{1,12}>|\[(?:user|url|name|deleted|removed)\]|<a?:\w+:\d+>")
_CHUNK = re.compile(r"[^\x00- ]+")
_WORD = regex.compile(
    r"(?:\p{L}!(?=\p{L}{2}))?[\p{L}\p{N}](?:[\p{L}\p{M}\p{N}]|[*@$']+(?=\p{L}))*+|(?=[^\s-])"
)


def words_of(text: str) -> list[str]:
    """The cleaned words of a message, in lower case."""
    return [word for chunk in _CHUNK.findall(text) for word in clean(chunk) if word != BREAK]


def clean(chunk: str) -> Sequence[str]:
    """The words and breaks in a run of characters without a space."""
    bare = chunk.rstrip('.,!?:;")')
    if bare.isascii() and bare.isalpha() and len(bare) <= MAX_WORD_LENGTH:
        return (bare.lower(),) if bare == chunk else (bare.lower(), BREAK)
    text = readable(chunk).replace("\u0130", "i").lower().replace("\u2019", "'")
    if "@" in text or "/" in text or "#" in text:
        text = NAME.sub(BREAK, text)
    if "." in text[:-1] or "/" in text:
        text = LINK.sub(BREAK, text)
    if text == BREAK:
        return (BREAK,)
    found = _WORD.findall(_PLACEHOLDER.sub(BREAK, text))
    return [
        word.removesuffix("'s")
        if 0 < len(word) <= MAX_WORD_LENGTH and not word.isdigit()
        else BREAK
        for word in found
    ]
