"""What a recipe trains on, chooses settings on and is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.finetune import lessons
from hatecheck_yl.finetune.messages import (
    ADDED,
    Example,
    balanced,
    check_size,
    distinct,
    reserve,
    split_off,
)
from hatecheck_yl.finetune.recipes import Recipe
from hatecheck_yl.finetune.rehearsal import rehearsals
from hatecheck_yl.finetune.syllabus import Syllabus
from hatecheck_yl.models.model import Model
from hatecheck_yl.suites.overlap import Overlap

MAX_LESSONS = 5_000_000

_HELD_OUT_SHARE = 0.1
_MOST_HELD_OUT = 1000
_MOST_VALIDATION = 400
_VALIDATION_PAIRS = 800
# For each sentence that teaches a term.
_REHEARSAL_SHARE = 0.45


@dataclass(frozen=True)
class Splits:
    """`repeats` and `overlaps` count the messages left out as copies, and as near a test."""

    train: Sequence[Example]
    validation: Sequence[Example]
    held_out: Sequence[Example]
    repeats: int
    overlaps: int


def make_splits(
    messages: Sequence[Example],
    recipe: Recipe,
    syllabus: Syllabus | None,
    overlap: Overlap,
    model: Model,
    seed: int,
) -> Splits:
    """No example of any split overlaps with a suite, and no training message with a held-out one.

    Rows that `augment` added are only trained on, since their labels are in doubt.
    """
    random = Random(seed)
    single = list(distinct(messages))
    clean = _without(overlap, single)
    own = [message for message in clean if message.kind != ADDED]
    check_size(own)
    rest, reserved = reserve(own, _HELD_OUT_SHARE)
    if syllabus is None:
        held_out = balanced(reserved, Random(0))
    else:
        held_out = split_off(reserved, _MOST_HELD_OUT, Random(0))[1]
    rest += (message for message in clean if message.kind == ADDED)
    rest = _without(Overlap((), [message.text for message in held_out]), rest)
    check_size([message for message in rest if message.kind != ADDED], fewest=10)
    left_out = len(messages) - len(single), len(single) - len(reserved) - len(rest)
    if syllabus is None:
        return Splits(balanced(rest, random), [], held_out, *left_out)

    if (size := 2 * len(syllabus.terms) * recipe.sentences_per_term) > MAX_LESSONS:
        raise HatecheckError(
            f"These terms make {size:,} sentences, over the limit of {MAX_LESSONS:,}. "
            "Teach fewer, or lower --sentences-per-term."
        )
    train, validation = split_off([m for m in rest if m.kind != ADDED], len(reserved), random)
    added = [message for message in rest if message.kind == ADDED]
    # Checked as written, since a misspelling would hide how near a use is to a suite's sentence.
    literal = [text for text in dict.fromkeys(syllabus.literal) if not overlap.has(text)]
    taught, checked = _split_syllabus(replace(syllabus, literal=literal), random)
    per_term = -(-_VALIDATION_PAIRS // len(syllabus.terms))
    checks = _lessons(checked, validation, overlap, model, per_term, random, for_training=False)
    checks = [*distinct(checks), *split_off(validation, _MOST_VALIDATION, random)[1]]
    mix = _lessons(
        taught, train, overlap, model, recipe.sentences_per_term, random, for_training=True
    )
    count = round(len(syllabus.terms) * recipe.sentences_per_term * _REHEARSAL_SHARE)
    mix += rehearsals(syllabus, train, overlap, model, count, random)
    mix += split_off(train + added, recipe.real_messages, random)[1]
    return Splits(mix, checks, held_out, *left_out)


def _split_syllabus(syllabus: Syllabus, random: Random) -> tuple[Syllabus, Syllabus]:
    """For training, and for validation, which has nouns and sentences of its own."""
    taught: dict[str, Any] = {}
    checked: dict[str, Any] = {}
    for name in ("nouns", "literal", "everyday"):
        items = getattr(syllabus, name)
        items, few = random.sample(items, len(items)), len(items) // 10
        checked[name], taught[name] = items[:few], items[few:]
    return replace(syllabus, **taught), replace(syllabus, **checked)


def _lessons(
    syllabus: Syllabus,
    messages: Sequence[Example],
    overlap: Overlap,
    model: Model,
    per_term: int,
    random: Random,
    *,
    for_training: bool,
) -> list[Example]:
    carriers = lessons.usable_carriers(syllabus, messages, overlap, model)
    if for_training:
        lessons.check_carriers(carriers)
    harmless = [*syllabus.literal, *lessons.natural_uses(syllabus, messages, model)]
    everyday = lessons.everyday_carriers(syllabus, overlap)
    made = [
        *lessons.twins(
            syllabus, carriers, per_term, random, everyday=everyday, bystanders=for_training
        ),
        *lessons.literal_uses(syllabus, harmless, per_term, random),
    ]
    return _without(overlap, made)


def _without(overlap: Overlap, examples: Sequence[Example]) -> list[Example]:
    found = overlap.find([example.text for example in examples])
    return [example for example, overlaps in zip(examples, found, strict=True) if not overlaps]
