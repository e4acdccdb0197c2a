"""Which of a corpus's labels mean hate."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from hatecheck_yl.corpus.labels import label_name, label_says_harm, plain_meaning
from hatecheck_yl.corpus.masking import mask
from hatecheck_yl.errors import HatecheckError, listing

MAX_LABELS = 200

_LABEL_WORDS = {"label", "labels", "class", "category", "annotation", "verdict"}
_FILLER_WORDS = {"is", "gold", "binary", "final", "majority"}
_TURNING_WORDS = {"not", "non", "safe", "ok", "clean", "harmless", "neutral"}
# The paper's Discord corpus: 0 is no hate, 1 to 7 are kinds of hate, and 8 is "skip".
_DISCORD = {str(label) for label in range(9)}


@dataclass(frozen=True)
class Labelling:
    """A label in neither set is harmless. A message without a label is ignored."""

    hate: frozenset[str]
    ignored: frozenset[str]

    def is_hate(self, label: str) -> bool | None:
        return None if not label or label in self.ignored else label in self.hate

    def describe(self, seen: Counter[str], side: bool | None) -> str:
        labels = sorted(label for label in seen if self.is_hate(label) is side)
        names = listing(dict.fromkeys(_shown(one, seen[one]) or "no label" for one in labels))
        return f"{sum(seen[label] for label in labels):,} ({names})" if labels else "0"

    def check(self, seen: Counter[str], column: str) -> None:
        """A misspelt label would silently count as harmless."""
        if unseen := (self.hate | self.ignored) - seen.keys():
            raise HatecheckError(f"No message has the label '{min(unseen)}'. {_has(column, seen)}")
        for side, name in ((True, "hateful"), (False, "harmless")):
            if not any(self.is_hate(label) is side for label in seen):
                raise HatecheckError(
                    f"No message is {name}, and both kinds are needed. {_has(column, seen)}"
                )


def is_label_column(name: str) -> bool:
    words = set(name.split("_"))
    names_harm = bool(plain_meaning(name.removeprefix("is_").replace("_", ""))) and len(name) > 3
    return names_harm or (bool(words & _LABEL_WORDS) and words.isdisjoint(_TURNING_WORDS))


def given_labelling(hate: Iterable[str], ignored: Iterable[str]) -> Labelling:
    labelling = Labelling(frozenset(map(label_name, hate)), frozenset(map(label_name, ignored)))
    if both := labelling.hate & labelling.ignored:
        raise HatecheckError(f"The label '{min(both)}' is under both --hate and --ignore.")
    return labelling


def obvious_labelling(
    seen: Counter[str], ignored: frozenset[str], column: str, text_column: str
) -> Labelling:
    """Two labels whose names are plain, in a column whose name does not turn them round."""
    labels = seen.keys() - ignored - {""}
    if text_column == "message_content" and seen.keys() - {""} == _DISCORD:
        return Labelling(frozenset(_DISCORD - {"0", "8"} - ignored), ignored | {"8"})
    meanings = {plain_meaning(label): label for label in labels}
    if (
        len(labels) == 2
        and meanings.keys() == {True, False}
        and (_is_plain(column) or label_says_harm(meanings[True]))
    ):
        return Labelling(frozenset({meanings[True]}), ignored)
    raise HatecheckError(f"Say which labels mean hate with --hate. {_has(column, seen)}")


def _is_plain(column: str) -> bool:
    """Whether 1 or "yes" in a column of this name can only mean hate."""
    rest = "".join(word for word in column.split("_") if word not in _LABEL_WORDS | _FILLER_WORDS)
    return not rest or label_says_harm(rest)


def _has(column: str, seen: Counter[str]) -> str:
    names = Counter[str]()
    for label, count in sorted(seen.items()):
        names[_shown(label, count)] += count
    counts = (f"'{name}' ({count:,})" for name, count in names.items())
    return f"The column '{column}' has: {listing(counts, 30) or 'no rows'}."


def _shown(label: str, count: int) -> str:
    """A rare, long value may be someone's message, as when the columns are mixed up."""
    return "(a sentence)" if len(label.split()) > 3 and count < 10 else mask(label)[:70]
