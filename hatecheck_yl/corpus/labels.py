"""Label cells: one spelling for each, and the names whose meaning is plain."""

import re
import unicodedata

TEXT_COLUMNS = (
    *("text", "test_case", "message", "message_content", "message_text", "comment", "comment_text"),
    *("tweet", "tweet_text", "sentence", "content", "body", "post"),
)

# What a table's labels and a classifier's outputs are called, without spaces.
HARM_NAMES = frozenset(
    {"hate", "hateful", "hatespeech", "toxic", "toxicity", "offensive", "abusive", "abuse"}
    | {"sexist", "racist"}
)
HARMLESS_NAMES = frozenset(
    {"normal", "neutral", "acceptable", "benign", "clean", "harmless", "neither", "safe"}
    | {negation + name for negation in ("no", "non", "not") for name in HARM_NAMES}
)
_MEANINGS = {
    **dict.fromkeys(["1", "true", "yes", "y", *HARM_NAMES], True),
    **dict.fromkeys(["0", "false", "no", "n", *HARMLESS_NAMES], False),
}


def label_name(cell: str) -> str:
    """One spelling for `Not hate`, `not_hate` and `not hate.`, and for `1`, `1,00` and `1e+00`."""
    name = unicodedata.normalize("NFKC", cell).casefold().strip().rstrip(".")
    name = re.sub(r"(?<=\w)[\s_-]+", " ", name)
    return re.sub(r"^(-?\d+)(?:[.,]0+)?(?:e\+0+)?$", r"\1", name)


def plain_meaning(label: str) -> bool | None:
    """Whether a label of `label_name` means hate, or None if its name does not say."""
    return _MEANINGS.get(label.replace(" ", ""))


def label_says_harm(label: str) -> bool:
    """Whether a label names the harm itself, as `sexist` does and `1` or `yes` do not."""
    return label.replace(" ", "") in HARM_NAMES
