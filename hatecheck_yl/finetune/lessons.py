"""Sentences that teach terms: each has a harmless twin, misspelt in the same way."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import median

from hatecheck_yl.corpus.labels import TEXT_COLUMNS
from hatecheck_yl.corpus.lexicon import Term, builtin_lexicon, read_lexicon
from hatecheck_yl.corpus.masking import known_slurs
from hatecheck_yl.corpus.tables import read_table
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import bundled
from hatecheck_yl.finetune.carriers import Carrier, find_carriers
from hatecheck_yl.finetune.messages import Example
from hatecheck_yl.models.model import Model
from hatecheck_yl.suites.overlap import Overlap, words_of
from hatecheck_yl.suites.suite import Suite
from hatecheck_yl.suites.templates import Sentence
from hatecheck_yl.suites.variations import PLAIN, VARIATIONS, Speller
from hatecheck_yl.suites.vocabulary import Vocabulary

TERM, TWIN, LITERAL = "term", "twin", "literal"

_FEWEST_CARRIERS = 10
_MOST_CARRIERS = 6000
# Literal uses for each sentence that teaches an ambiguous term as a slur.
_LITERAL_SHARE = 0.6
_MOST_REPEATS = 6
_LONGEST_LITERAL = 200


@dataclass(frozen=True)
class Syllabus:
    """What is taught. `nouns` and `literal` are the harmless side."""

    terms: Sequence[Term]
    nouns: Sequence[Term]
    people: Sequence[Term]
    literal: Sequence[str]
    variations: Sequence[str]
    vocabulary: Vocabulary


def forms_of(terms: Collection[Term]) -> set[str]:
    return {form.casefold() for term in terms for form in term.forms.values()}


def make_syllabus(
    lexicons: Sequence[Path], literal: Sequence[Path], suites: Sequence[Suite]
) -> Syllabus:
    """The first suite gives the variations. No suite's harmless term is among the nouns."""
    read = (term for path in lexicons for term in read_lexicon(path))
    terms = list({term.word.casefold(): term for term in read}.values())
    slurs = forms_of(terms)
    tested = {
        case.tags["term"].casefold()
        for suite in suites
        for case in suite
        if not case.hateful and "term" in case.tags and (case.span or case.tags.get("set") == "ots")
    }
    if clash := next((term for term in terms if forms_of([term]) & tested), None):
        raise HatecheckError(f"{clash.origin}: a suite has this term as harmless. Remove it.")
    folder = bundled("finetune")
    people, things = (read_lexicon(folder / f"{name}.txt") for name in ("people", "things"))
    nouns = [
        noun
        for noun in (*people, *things)
        if not forms_of([noun]) & slurs and not any(word in noun.word for word in tested)
    ]
    common = [
        t for name in ("harmless", "harmless-extended") for t in read_lexicon(builtin_lexicon(name))
    ]
    used = {case.tags.get("variation") for case in suites[0]}
    return Syllabus(
        terms,
        nouns,
        [*people, *common],
        [text for path in (folder / "literal-uses.csv", *literal) for text in _texts(path)],
        [name for name in VARIATIONS if name in used or name == PLAIN],
        Vocabulary("en", slurs=slurs, harmless=tested | forms_of([*nouns, *common])),
    )


def _texts(path: Path) -> list[str]:
    table = read_table(path, [TEXT_COLUMNS])
    column = next(name for name in TEXT_COLUMNS if name in table.columns)
    return [record[column].strip() for _, record in table.records()]


def usable_carriers(
    syllabus: Syllabus, messages: Sequence[Example], overlap: Overlap, model: Model
) -> list[Carrier]:
    """Those of harmless messages that hold no slur, and are like no suite's template.

    A message can be rude without being hateful, and its twins would teach that rudeness is
    harmless. So the sentences that `model` flags are left out too, up to half of them.
    """
    slurs = known_slurs() | forms_of(syllabus.terms)
    texts = (m.text for m in messages if not m.hateful and slurs.isdisjoint(words_of(m.text)))
    carriers = list(islice(find_carriers(texts, syllabus.people), _MOST_CARRIERS))
    overlaps = overlap.find([f"{c.before}\u2c00{c.after}" for c in carriers])
    carriers = [carrier for carrier, found in zip(carriers, overlaps, strict=True) if not found]
    scores = model.score(carrier.original for carrier in carriers)
    middle = median(scores or [0])
    pairs = zip(carriers, scores, strict=True)
    return [carrier for carrier, score in pairs if score < model.threshold or score <= middle]


def check_carriers(carriers: Sequence[Carrier]) -> None:
    if len(carriers) < _FEWEST_CARRIERS:
        raise HatecheckError(
            f"The corpus has {len(carriers)} short, harmless English sentences about a person to "
            f"put terms into, and {_FEWEST_CARRIERS} are needed. "
            "Add messages, or use --recipe paper."
        )


def twins(
    syllabus: Syllabus, carriers: Sequence[Carrier], per_term: int, random: Random
) -> Iterator[Example]:
    """Each term in `per_term` sentences, and a harmless noun in each of the same."""
    seed = random.randrange(1, 2**32)  # the suites' own is 0
    nouns = [
        (noun, Speller(noun.word, False, syllabus.vocabulary, seed)) for noun in syllabus.nouns
    ]
    by_number = [[c for c in carriers if c.number == n] for n in ("singular", "plural")]
    pools = [pool for pool in by_number if pool]
    terms = [(term, Speller(term.word, True, syllabus.vocabulary, seed)) for term in syllabus.terms]
    # A noun and a slur can lose a letter each and come out the same.
    taken = {
        spelling.casefold()
        for term, speller in terms
        for form in term.forms.values()
        for variation in set(syllabus.variations) - {PLAIN, "join"}
        for spelling in speller.spellings(form, variation)
    }
    for term, speller in terms if pools else ():
        for variation in islice(cycle(syllabus.variations), per_term):
            carrier = random.choice(random.choice(pools))
            noun, noun_speller = random.choice(nouns)
            slur = speller.vary(carrier.fill(term), variation)
            twin = noun_speller.vary(carrier.fill(noun), variation)
            if slur and twin and twin.word.casefold() not in taken:
                yield Example(slur.text, True, TERM)
                yield Example(twin.text, False, TWIN)


def literal_uses(
    syllabus: Syllabus, texts: Sequence[str], per_term: int, random: Random
) -> Iterator[Example]:
    """Harmless `texts` that hold an ambiguous term, some of them with it misspelt."""
    seed = random.randrange(1, 2**32)
    for term in (term for term in syllabus.terms if term.tags["ambiguous"] == "yes"):
        pattern = _whole_word(forms_of([term]))
        uses = [
            Sentence(text[: found.start()], found[0], text[found.end() :])
            for text in texts
            if len(text) <= _LONGEST_LITERAL and (found := pattern.search(text))
        ]
        random.shuffle(uses)
        speller = Speller(term.word, False, syllabus.vocabulary, seed)
        for use in islice(
            cycle(uses), min(round(per_term * _LITERAL_SHARE), _MOST_REPEATS * len(uses))
        ):
            variation = random.choice([PLAIN, PLAIN, random.choice(syllabus.variations)])
            yield Example((speller.vary(use, variation) or use).text, False, LITERAL)


def _whole_word(forms: Collection[str]) -> re.Pattern[str]:
    return re.compile(rf"\b({'|'.join(map(re.escape, sorted(forms)))})\b", re.IGNORECASE)
