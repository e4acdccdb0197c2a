"""Messages without tags, links, emoji, user names and case. Punctuation stays."""

import html
import re
import unicodedata

import regex  # type: ignore[import-untyped]

from hatecheck_yl.corpus import turkish

# Each starts only where its first part starts, which keeps the search linear.
LINK = re.compile(
    r"(?:https?://|\bwww\.)\S*|(?<![\w.-])[\w-]++(?:\.[\w-]+){0,5}?"
    r"\.(?:(?:com|net|org|edu|gov|io|gg|tv|ly)\b(?:/\S*)?|[a-z]{2,4}/\S+)",
    re.IGNORECASE,
)
NAME = re.compile(
    r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+|<(?:@[!&]?|#)\d+>|(?<![\w*@])@[\w.-]*\w(?:#\d{4})?"
    r"|@(?=[a-z]{3}\w*[\d_])\w+|(?<![\w/])/?u/[\w-]+|(?<![\w.])[\w.]++#\d{4}\b",
    re.IGNORECASE,
)
_INVISIBLE = regex.compile(r"\p{Cf}")
# Published corpora write <user>, [URL] and the like where they took something out.
_TAG = re.compile(
    r"""</?[a-z][\w-]*+(?:\s++[\w-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+\s*+/?>"""
    r"|<a?:\w+:\d+>|\[(?:user|url|name|deleted|removed)\]",
    re.IGNORECASE,
)
_REPOST = re.compile(r"\bRT @\w+:?")
_URL_STAND_IN = re.compile(r"\bURL\b")
_MAY_NAME_OR_LINK = re.compile(r"[@/]|#\d|\.\w")
_EMOJI_OR_CONTROL = regex.compile(
    r"[\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\ufe0e\ufe0f\u20e3\p{Cc}]+"
)


def readable(text: str) -> str:
    """Without HTML entities, invisible characters and styled letters."""
    text = html.unescape(text)
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKC", text)
    return text if text.isprintable() else _INVISIBLE.sub("", text)


def lower(text: str, language: str) -> str:
    return turkish.lower(text) if language == "tr" else text.replace("\u0130", "i").lower()


def clean(text: str, language: str = "en") -> str:
    """The message on one line, in lower case by the rules of `language` (`en` or `tr`)."""
    text = readable(text)
    # Most messages need few of the searches, and asking costs far less than searching.
    if "<" in text or "[" in text:
        text = _TAG.sub(" ", text)
    if "RT @" in text:
        text = _REPOST.sub(" ", text)
    if "URL" in text:
        text = _URL_STAND_IN.sub(" ", text)
    if not (text.isascii() and text.isprintable()):
        text = _EMOJI_OR_CONTROL.sub(" ", text)
    if _MAY_NAME_OR_LINK.search(text):
        text = " ".join(map(_without_names_and_links, text.split()))
    return " ".join(lower(text, language).split())


def _without_names_and_links(chunk: str) -> str:
    if chunk.isalnum() or not _MAY_NAME_OR_LINK.search(chunk):
        return chunk
    # A link may hold a name, and an e-mail address ends in what looks like a link.
    first, second = (LINK, NAME) if "://" in chunk else (NAME, LINK)
    return second.sub(" ", first.sub(" ", chunk))
