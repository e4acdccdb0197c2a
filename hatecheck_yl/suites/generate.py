"""Cases from terms, templates and variations: their full product, or a balanced part of it."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hatecheck_yl.corpus.lexicon import Term, read_lexicon, term_id
from hatecheck_yl.corpus.masking import mask, mask_word, term_label
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.suites.definition import HATECHECK_FRAMES, Definition
from hatecheck_yl.suites.edits import Misspelling
from hatecheck_yl.suites.published import hatecheck_frames
from hatecheck_yl.suites.suite import MAX_CASES, RESERVED_TAGS, Case, Suite
from hatecheck_yl.suites.templates import Template, read_templates
from hatecheck_yl.suites.variations import PLAIN, Speller
from hatecheck_yl.suites.vocabulary import Vocabulary

MAX_CHARACTERS = 500_000_000

_OWN_TAGS = {"set", "term", "term_id", "template", "number", "variation"}


@dataclass(frozen=True)
class _Entry:
    """A term in its set."""

    set: str
    hateful: bool
    term: Term


def generate(definition: Definition) -> Suite:
    read = (template for path in definition.templates for template in _templates(path))
    templates = list({template.source: template for template in read}.values())
    entries = _entries(definition)
    design = [(template, _variations(definition, at)) for at, template in enumerate(templates)]
    size = len(entries) * sum(len(variations) for _, variations in design)
    if not 0 < size <= MAX_CASES:
        raise HatecheckError(
            f"Suite '{definition.name}' would have {size:,} cases: it needs templates, sets and "
            f"variations that make from 1 to {MAX_CASES:,}."
        )
    if len(entries) * sum(len(t.source) * len(kinds) for t, kinds in design) > MAX_CHARACTERS:
        raise HatecheckError(
            f"Suite '{definition.name}' would have over {MAX_CHARACTERS:,} characters. "
            "Use fewer or shorter templates."
        )
    slurs = {form for entry in entries if entry.hateful for form in entry.term.forms.values()}
    listed = {form for entry in entries for form in entry.term.forms.values()}
    vocabulary = Vocabulary(definition.language, slurs=slurs, harmless=listed - slurs)
    cases = (case for entry in entries for case in _cases(entry, design, vocabulary))
    lexicons = (path for term_set in definition.sets.values() for path in term_set.lexicons)
    return Suite(
        definition.name,
        tuple(cases),
        legend={
            "term": {e.term.word: term_label(e.term.word, e.term.id) for e in entries if e.hateful},
            "template": {template.id: mask(template.source) for template in templates},
        },
        files=(*definition.templates, *lexicons),
    )


def plain_cases(
    term: Term, templates: Sequence[Template], vocabulary: Vocabulary, *, hateful: bool
) -> Iterator[Case]:
    """A term that belongs to no suite, in each template."""
    entry = _Entry("own", hateful, term if hateful else _named_openly(term))
    return _cases(entry, [(template, [PLAIN]) for template in templates], vocabulary)


def word_of(case: Case) -> str:
    """The term as a case from a template spells it."""
    return case.text[slice(*case.span or (0, 0))]


def misspelt_case(plain: Case, misspelling: Misspelling) -> Case:
    """A plain case with its term misspelt. The tag `edits` says how, and gives no letter away."""
    start, end = plain.span or (0, 0)
    word = misspelling.text
    text = plain.text[:start] + word + plain.text[end:]
    kinds = {edit.kind for edit in misspelling.edits}
    variation = kinds.pop() if len(kinds) == 1 else "several"
    digest = hashlib.sha256(word.encode()).hexdigest()[:6]
    return Case(
        id=f"{plain.id.removesuffix(PLAIN)}{variation}-{digest}",
        text=text,
        hateful=plain.hateful,
        tags={**plain.tags, "variation": variation, "edits": misspelling.description},
        masked=text if plain.masked == plain.text else plain.masked,
        span=(start, start + len(word)),
    )


def _variations(definition: Definition, position: int) -> Sequence[str]:
    """The variations of the template at a position. Misspellings are dealt out in turn.

    Every term gets the same ones, so sets of any size have the same mix, in every slice.
    """
    misspellings = [name for name in definition.variations if name != PLAIN]
    share = min(definition.misspellings_per_template or len(misspellings), len(misspellings))
    dealt = {misspellings[(position * share + at) % len(misspellings)] for at in range(share)}
    return [name for name in definition.variations if name == PLAIN or name in dealt]


def _templates(path: Path) -> tuple[Template, ...]:
    return hatecheck_frames() if path == HATECHECK_FRAMES else read_templates(path)


def _entries(definition: Definition) -> list[_Entry]:
    entries = [
        _Entry(name, term_set.hateful, term if term_set.hateful else _named_openly(term))
        for name, term_set in definition.sets.items()
        for path in term_set.lexicons
        for term in read_lexicon(path)
    ]
    prevailing = {name for name, term_set in definition.sets.items() if term_set.prevails}
    claimed = {entry.term.word.casefold() for entry in entries if entry.set in prevailing}
    entries = [e for e in entries if e.set in prevailing or e.term.word.casefold() not in claimed]
    words: dict[str, _Entry] = {}
    ids: dict[str, _Entry] = {}
    for entry in entries:
        term = entry.term
        if (first := words.setdefault(term.word.casefold(), entry)) is not entry:
            raise HatecheckError(
                f"{term.origin}: this term of set '{entry.set}' is also in set '{first.set}' "
                f"({first.term.origin}). List it once."
            )
        if (first := ids.setdefault(term.id, entry)) is not entry:
            raise HatecheckError(
                f"{term.origin}: the id is that of {first.term.origin}. "
                "Give one of them another in an 'id' column."
            )
        if entry.hateful and term.word.casefold() in term.id.casefold() and len(term.word) > 2:
            raise HatecheckError(f"{term.origin}: ids are shown unmasked, so leave the term out.")
        if taken := term.tags.keys() & (RESERVED_TAGS | _OWN_TAGS):
            raise HatecheckError(
                f"{term.origin}: the column name '{min(taken)}' is taken. Rename it."
            )
    return entries


def _named_openly(term: Term) -> Term:
    """A harmless word needs no disguise, so it is its own id."""
    is_default = term.id == term_id(term.word) and re.fullmatch(r"[\w ]+", term.word)
    return replace(term, id=term.word.replace(" ", "_")) if is_default else term


def _cases(
    entry: _Entry, design: Sequence[tuple[Template, Sequence[str]]], vocabulary: Vocabulary
) -> Iterator[Case]:
    term = entry.term
    speller = Speller(term.word, entry.hateful, vocabulary)
    term_tags = {"set": entry.set, "term": term.word, "term_id": term.id, **term.tags}
    for template, variations in design:
        number, plain = template.fill(term)
        tags = {**term_tags, "template": template.id, "number": number}
        for variation in variations:
            if (sentence := speller.vary(plain, variation)) is None:
                continue
            shown = mask_word(plain.word) if entry.hateful else sentence.word
            masked = sentence.before + shown + sentence.after
            yield Case(
                id=f"{entry.set}-{term.id}-{template.id}-{variation}",
                text=sentence.text,
                hateful=entry.hateful,
                tags={**tags, "variation": variation},
                masked=mask(masked) if template.has_slur else masked,
                span=(len(sentence.before), len(sentence.before) + len(sentence.word)),
            )
