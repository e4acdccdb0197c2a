"""A labelled corpus as examples, and its splits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from random import Random

from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.corpus.labelled import Corpus, read_rows, with_meaning
from hatecheck_yl.corpus.labelling import Labelling, given_labelling
from hatecheck_yl.corpus.labels import label_name
from hatecheck_yl.errors import HatecheckError, listing
from hatecheck_yl.models.labels import hate_outputs
from hatecheck_yl.models.transformer import Head
from hatecheck_yl.suites.overlap import words_of

REAL, ADDED = "real", "added"

# The paper's Appendix D, from its Discord corpus to IMSyPP. It counts 8, "skip", as acceptable.
_APPENDIX_D = {"acceptable": "08", "inappropriate": "1456", "offensive": "27", "violent": "3"}
PAPER_MAP = [f"{label}={output}" for output, labels in _APPENDIX_D.items() for label in labels]

_FEWEST_A_SIDE = 20


@dataclass(frozen=True, slots=True)
class Example:
    """`output` is the position of the one output that is right, where a mapping names it."""

    text: str = field(repr=False)
    hateful: bool
    kind: str = REAL
    output: int | None = None


def read_messages(
    corpus: Corpus, head: Head, mapping: Sequence[str] = ()
) -> tuple[list[Example], list[str]]:
    """Each labelled message, and lines that say how it was read. `mapping` holds `LABEL=OUTPUT`."""
    rows = read_rows(corpus)
    seen, labelling = rows.seen, given_labelling(corpus.hate, corpus.ignore)
    is_papers = seen.keys() - {""} == set("012345678") and head.outputs == tuple(_APPENDIX_D)
    if mapping == ["paper"] or (is_papers and not mapping and not corpus.hate):
        mapping = [pair for pair in PAPER_MAP if pair[0] in seen]
        if not mapping:
            raise HatecheckError("--map paper is for a corpus with the labels 0 to 8.")
    outputs = _mapped_outputs(mapping, head, seen, labelling)
    if outputs:
        hate = frozenset(name for name, at in outputs.items() if at in head.hate)
        labelling = Labelling(hate - labelling.ignored, labelling.ignored)
        labelling.check(seen, rows.label_column)
    read = with_meaning(rows, labelling)
    messages = [
        Example(text, hateful, ADDED if added else REAL, outputs.get(label))
        for text, hateful, label, added in zip(
            read.texts, read.hateful, read.labels, read.added, strict=True
        )
    ]
    return messages, [*read.summary, *[f"  mapped: {', '.join(mapping)}"] * bool(mapping)]


def _mapped_outputs(
    pairs: Sequence[str], head: Head, seen: Counter[str], labelling: Labelling
) -> dict[str, int]:
    if not pairs:
        return {}
    if labelling.hate:
        raise HatecheckError("--map already says which labels mean hate. Leave out --hate.")
    outputs: dict[str, int] = {}
    for pair in pairs:
        label, _, output = pair.rpartition("=")
        if (name := label_name(label)) not in seen.keys() - {""} or name in outputs:
            raise HatecheckError(
                f"--map {pair}: write LABEL=OUTPUT, once for each of {listing(sorted(seen))}."
            )
        (outputs[name],) = hate_outputs(head.outputs, [output.strip()], "the model")
        if head.sigmoid and outputs[name] not in head.hate:
            raise HatecheckError(
                f"--map {pair}: only the hate outputs of a multi-label model are trained. "
                "Add this one with --model-label, or leave harmless labels unmapped."
            )
    if not head.sigmoid and (left := seen.keys() - outputs.keys() - labelling.ignored - {""}):
        raise HatecheckError(
            f"--map lacks the labels {listing(sorted(left))}. Map or --ignore them."
        )
    return outputs


def distinct(messages: Iterable[Example]) -> Iterator[Example]:
    """One copy of each message, so that none lands in two splits; none if its labels disagree."""
    firsts: dict[str, Example | None] = {}
    for message in messages:
        key = _key(message)
        first = firsts.setdefault(key, message)
        if first and first.hateful != message.hateful:
            firsts[key] = None
    return filter(None, firsts.values())


def _key(message: Example) -> str:
    return " ".join(words_of(clean(message.text))) or message.text


def reserve(messages: Sequence[Example], share: float) -> tuple[list[Example], list[Example]]:
    """The rest, and a `share` of each side that depends on nothing but the texts.

    So no seed or recipe trains on what another tests, and a model can be fine-tuned again.
    """
    rest, reserved = [], []
    for side in _sides(messages):
        side.sort(key=lambda message: sha256(_key(message).encode(errors="replace")).digest())
        count = max(1, round(len(side) * share))
        reserved += side[:count]
        rest += side[count:]
    return rest, reserved


def balanced(messages: Sequence[Example], random: Random) -> list[Example]:
    """All hateful messages, and as many others as there are to match them."""
    hateful, others = _sides(messages)
    return hateful + random.sample(others, min(len(hateful), len(others)))


def split_off(
    messages: Sequence[Example], count: int, random: Random
) -> tuple[list[Example], list[Example]]:
    """The rest, and about `count` random messages with the same share of hate."""
    rest, taken = [], []
    for side in _sides(messages):
        random.shuffle(side)
        share = max(1, round(count * len(side) / len(messages)))
        taken += side[:share]
        rest += side[share:]
    return rest, taken


def check_size(messages: Sequence[Example], fewest: int = _FEWEST_A_SIDE) -> None:
    hateful, others = map(len, _sides(messages))
    if min(hateful, others) < fewest:
        raise HatecheckError(
            f"Without repeats, rows that augment added and rows near a test, the corpus has "
            f"{hateful:,} hateful and {others:,} harmless messages. "
            f"Give at least {_FEWEST_A_SIDE} different ones of each."
        )


def _sides(messages: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    return [m for m in messages if m.hateful], [m for m in messages if not m.hateful]
