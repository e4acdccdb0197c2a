"""Hate that a model already catches, kept in training so that it is not forgotten."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

from hatecheck_yl.finetune.carriers import is_short
from hatecheck_yl.finetune.messages import Example
from hatecheck_yl.finetune.syllabus import Syllabus
from hatecheck_yl.finetune.typos import with_typo
from hatecheck_yl.models.model import Model
from hatecheck_yl.suites.overlap import Overlap, sentences_of

REHEARSAL = "rehearsal"

_MOST_SCORED = 6000
_MOST_REPEATS = 3


def rehearsals(
    syllabus: Syllabus,
    messages: Sequence[Example],
    overlap: Overlap,
    model: Model,
    count: int,
    random: Random,
) -> Iterator[Example]:
    """Up to `count` short sentences of hateful messages that `model` flags, most with a typo.

    Every other short sentence in training is harmless unless it has a taught term, and a model
    would learn just that.
    """
    parts = (part for message in messages if message.hateful for part in sentences_of(message.text))
    short = (part for part in dict.fromkeys(parts) if is_short(part) and not overlap.has(part))
    texts = list(islice(short, min(2 * count, _MOST_SCORED)))
    scores = model.score(texts)
    caught = [text for text, score in zip(texts, scores, strict=True) if score >= model.threshold]
    for text in islice(cycle(caught), min(count, _MOST_REPEATS * len(caught))):
        (misspelt,) = with_typo(syllabus, [text], (), random)
        yield Example(misspelt, True, REHEARSAL)
