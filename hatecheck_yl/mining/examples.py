"""Messages as examples that a reviewer can read, without who wrote them or whom they name."""

import re
from collections.abc import Collection

from hatecheck_yl.corpus.cleaning import LINK, NAME, readable

MAX_EXAMPLE_LENGTH = 240

# Long enough for a telephone number or an account's id, but not for a year or a price.
_NUMBER = re.compile(r"\+?\(?\d(?:[ ./()-]{0,2}\d){6,}")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """On one line, and with nothing that could steer a terminal."""
    return " ".join(_CONTROL.sub(" ", readable(text)).split())


def form_pattern(forms: Collection[str]) -> re.Pattern[str]:
    options = (r"[\s-]+".join(map(re.escape, form.split())) for form in sorted(forms, key=len))
    return re.compile(rf"(?<![^\W_])({'|'.join(options)})(?![^\W_])", re.IGNORECASE)


def example(message: str, forms: Collection[str]) -> str:
    """The part of a message around the term, less user names, addresses, links and long numbers."""
    text = NAME.sub("[user]", printable(message))
    text = _NUMBER.sub("[number]", LINK.sub("[link]", text))
    found = form_pattern(forms).search(text)
    middle = found.start() if found else 0
    start = max(min(middle - MAX_EXAMPLE_LENGTH // 2, len(text) - MAX_EXAMPLE_LENGTH), 0)
    stop = start + MAX_EXAMPLE_LENGTH
    return "..." * (start > 0) + text[start:stop] + "..." * (stop < len(text))
