"""Sentences that teach terms: each has a harmless twin, misspelt in the same way."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random
from statistics import median

from hatecheck_yl.corpus.masking import known_slurs
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.finetune.carriers import Carrier, find_carriers
from hatecheck_yl.finetune.messages import Example
from hatecheck_yl.finetune.syllabus import Syllabus, forms_of, is_ambiguous, whole_word
from hatecheck_yl.finetune.typos import with_typo
from hatecheck_yl.models.model import Model
from hatecheck_yl.suites.overlap import Overlap, words_of
from hatecheck_yl.suites.templates import Sentence
from hatecheck_yl.suites.variations import PLAIN, Speller

TERM, TWIN, LITERAL = "term", "twin", "literal"

_FEWEST_CARRIERS = 10
_MOST_CARRIERS = 6000
# An ambiguous term is told by its context, which takes more sentences than a spelling does.
_AMBIGUOUS_SHARE = 2.5
_LITERAL_SHARE = 1.5
_MOST_REPEATS = 5
# People mistype an innocent word, but have no reason to disguise it.
_SLIPS = ("swap", "delete", "join")
_BUILT_IN_SHARE = 0.35
_LONGEST_LITERAL = 200
_MOST_NATURAL_USES = 6000


def usable_carriers(
    syllabus: Syllabus, messages: Sequence[Example], overlap: Overlap, model: Model
) -> list[Carrier]:
    """Those of harmless messages that hold no slur, and are like no suite's template.

    A message can be rude without being hateful, and its twins would teach that rudeness is
    harmless. So the sentences that `model` flags are left out too, up to half of them.
    """
    slurs = known_slurs() | forms_of(syllabus.terms)
    texts = (m.text for m in messages if not m.hateful and slurs.isdisjoint(words_of(m.text)))
    carriers = _unlike(overlap, islice(find_carriers(texts, syllabus.people), _MOST_CARRIERS))
    scores = model.score(carrier.original for carrier in carriers)
    middle = median(scores or [0])
    pairs = zip(carriers, scores, strict=True)
    return [carrier for carrier, score in pairs if score < model.threshold or score <= middle]


def everyday_carriers(syllabus: Syllabus, overlap: Overlap) -> list[Carrier]:
    """Those of the built-in sentences and the literal uses."""
    return _unlike(overlap, find_carriers([*syllabus.everyday, *syllabus.literal], syllabus.people))


def _unlike(overlap: Overlap, carriers: Iterable[Carrier]) -> list[Carrier]:
    return [c for c in carriers if not overlap.has(f"{c.before}\u2c00{c.after}")]


def check_carriers(carriers: Sequence[Carrier]) -> None:
    if len(carriers) < _FEWEST_CARRIERS:
        raise HatecheckError(
            f"The corpus has {len(carriers)} short, harmless English sentences about a person to "
            f"put terms into, and {_FEWEST_CARRIERS} are needed. "
            "Add messages, or use --recipe paper."
        )


def twins(
    syllabus: Syllabus,
    carriers: Sequence[Carrier],
    per_term: int,
    random: Random,
    *,
    everyday: Sequence[Carrier] = (),
    bystanders: bool = False,
) -> Iterator[Example]:
    """Each term in `per_term` sentences or more, and a harmless noun in each of the same.

    A third come from `everyday`, whose style is that of the built-in literal uses: if that style
    were only ever harmless, a model would let a slur through in any tidy sentence.
    With `bystanders`, most pairs have another word misspelt too. Otherwise half of all the
    misspelt words that a model meets are slurs, and it learns to flag those that it does not know.
    """
    seed = random.randrange(1, 2**32)  # the suites' own is 0
    nouns = [
        (noun, Speller(noun.word, False, syllabus.vocabulary, seed)) for noun in syllabus.nouns
    ]
    natural, built_in = _pools(carriers or everyday), _pools(everyday or carriers)
    terms = [(term, Speller(term.word, True, syllabus.vocabulary, seed)) for term in syllabus.terms]
    # A noun and a slur can lose a letter each and come out the same.
    taken = {
        spelling.casefold()
        for term, speller in terms
        for form in term.forms.values()
        for variation in set(syllabus.variations) - {PLAIN, "join"}
        for spelling in speller.spellings(form, variation)
    }
    for term, speller in terms if carriers or everyday else ():
        if needs_context := is_ambiguous(term):
            variations = islice(
                cycle([*syllabus.variations, PLAIN]), round(per_term * _AMBIGUOUS_SHARE)
            )
        else:
            variations = islice(cycle(syllabus.variations), per_term)
        for variation in variations:
            source = built_in if random.random() < _BUILT_IN_SHARE else natural
            carrier = random.choice(random.choice(source[needs_context]))
            if bystanders:
                before, after = with_typo(syllabus, [carrier.before, carrier.after], taken, random)
                carrier = replace(carrier, before=before, after=after)
            noun, noun_speller = random.choice(nouns)
            slur = speller.vary(carrier.fill(term), variation)
            twin = noun_speller.vary(carrier.fill(noun), variation)
            if slur and twin and twin.word.casefold() not in taken:
                yield Example(slur.text, True, TERM)
                yield Example(twin.text, False, TWIN)


def _pools(carriers: Sequence[Carrier]) -> dict[bool, list[list[Carrier]]]:
    """The carriers of each number, for any term and for one that needs a person in its place."""

    def by_number(chosen: Sequence[Carrier]) -> list[list[Carrier]]:
        pools = ([c for c in chosen if c.number == number] for number in ("singular", "plural"))
        return [pool for pool in pools if pool]

    people = [carrier for carrier in carriers if carrier.is_person]
    return {False: by_number(carriers), True: by_number(people or carriers)}


def natural_uses(syllabus: Syllabus, messages: Sequence[Example], model: Model) -> list[str]:
    """The harmless messages that use an ambiguous term, and that `model` does not flag.

    A corpus of sexism calls a racial slur harmless, and that is no literal use.
    """
    forms = forms_of(list(filter(is_ambiguous, syllabus.terms)))
    pattern = whole_word(forms)
    short = (m.text for m in messages if not m.hateful and len(m.text) <= _LONGEST_LITERAL)
    texts = list(islice(filter(pattern.search, short), _MOST_NATURAL_USES if forms else 0))
    scores = model.score(texts)
    return [text for text, score in zip(texts, scores, strict=True) if score < model.threshold]


def literal_uses(
    syllabus: Syllabus, texts: Sequence[str], per_term: int, random: Random
) -> Iterator[Example]:
    """Harmless `texts` that hold an ambiguous term, some of them with it mistyped."""
    seed = random.randrange(1, 2**32)
    slips = [name for name in syllabus.variations if name in _SLIPS] or [PLAIN]
    for term in filter(is_ambiguous, syllabus.terms):
        pattern = whole_word(forms_of([term]))
        uses = [
            Sentence(text[: found.start()], found[0], text[found.end() :])
            for text in texts
            if len(text) <= _LONGEST_LITERAL and (found := pattern.search(text))
        ]
        random.shuffle(uses)
        speller = Speller(term.word, False, syllabus.vocabulary, seed)
        count = min(round(per_term * _LITERAL_SHARE), _MOST_REPEATS * len(uses))
        for use in islice(cycle(uses), count):
            variation = random.choice([PLAIN, PLAIN, PLAIN, random.choice(slips)])
            yield Example((speller.vary(use, variation) or use).text, False, LITERAL)
