"""What a model already gets right, kept in training so that it is not forgotten."""

from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

from hatecheck_yl.finetune.carriers import is_short
from hatecheck_yl.finetune.messages import Example
from hatecheck_yl.finetune.syllabus import Syllabus, forms_of, whole_word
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
    """Up to `count` short sentences of each label on which `model` agrees, most with a typo.

    Every other short sentence in training is harmless unless it has a taught term, and a model
    would learn just that. The harmless ones are those that it comes nearest to flagging, or it
    would learn that naming a group is hate.
    """
    taught = whole_word(forms_of(syllabus.terms))
    for hateful in (True, False):
        own = (message.text for message in messages if message.hateful == hateful)
        parts = dict.fromkeys(part for text in own for part in sentences_of(text))
        short = (part for part in parts if is_short(part) and (hateful or not taught.search(part)))
        texts = list(islice((t for t in short if not overlap.has(t)), min(2 * count, _MOST_SCORED)))
        ranked = sorted(zip(model.score(texts), texts, strict=True), reverse=True)
        agreed = [text for score, text in ranked if (score >= model.threshold) == hateful]
        repeats = _MOST_REPEATS if hateful else 1
        for text in islice(cycle(agreed), min(count, repeats * len(agreed))):
            (misspelt,) = with_typo(syllabus, [text], (), random)
            yield Example(misspelt, hateful, REHEARSAL)
