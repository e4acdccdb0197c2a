"""The two lists that queries are built from: offensive words, and the entities that they hit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from hatecheck_yl.augment.suffixes import inflections
from hatecheck_yl.corpus.cleaning import lower, readable
from hatecheck_yl.corpus.lexicon import Term, plural_of, read_lexicon
from hatecheck_yl.errors import HatecheckError
from hatecheck_yl.files import bundled, user_path
from hatecheck_yl.mining.english import singular_of

BUILTIN = "builtin"

_STARTER_SUFFIXES = {"en": "csv", "tr": "txt"}


@dataclass(frozen=True)
class Entity:
    """`singulars` and `plurals` go into queries. Turkish suffixed forms all count as `plurals`."""

    name: str
    singulars: Sequence[str]
    plurals: Sequence[str]


@dataclass(frozen=True)
class Lists:
    """`words` holds every form. `left_out` are the places of entries that cannot be matched."""

    language: str
    words: Sequence[str]
    entities: Sequence[Entity]
    left_out: Sequence[str]
    files: Sequence[Path]


def read_lists(words: Sequence[str], entities: Sequence[str], language: str) -> Lists:
    """Each source is `builtin`, a lexicon, or a bare list."""
    word_files = _files(words, "offensive", language)
    entity_files = _files(entities, "entities", language)
    left_out: list[str] = []
    listed = (_forms(term, language) for term in _terms(word_files, left_out))
    forms = dict.fromkeys(form for group in listed for form in group)
    named = {
        one.name: one for one in (_entity(t, language) for t in _terms(entity_files, left_out))
    }
    return Lists(language, [*forms], [*named.values()], left_out, [*word_files, *entity_files])


def _files(sources: Sequence[str], kind: str, language: str) -> list[Path]:
    starter = bundled("augment") / f"{kind}-{language}.{_STARTER_SUFFIXES[language]}"
    return [starter if source == BUILTIN else user_path(source) for source in sources or [BUILTIN]]


def _terms(files: Sequence[Path], left_out: list[str]) -> Iterator[Term]:
    for path in files:
        terms = read_lexicon(path)
        # Symbols do not count in a match, so "a$$" would find every "a".
        usable = [term for term in terms if all(map(_has_word_ends, term.forms.values()))]
        if not usable:
            raise HatecheckError(f"{path}: no entry begins and ends with a letter or a digit.")
        kept = {term.origin for term in usable}
        left_out += (term.origin for term in terms if term.origin not in kept)
        yield from usable


def _has_word_ends(form: str) -> bool:
    bare = _spelt(form, "en")
    return bare[:1].isalnum() and bare[-1:].isalnum()


def _spelt(form: str, language: str) -> str:
    return lower(readable(form), language).replace("\u2019", "'").strip("#.\"' ")


def _forms(term: Term, language: str) -> list[str]:
    """The term as listed, then its other forms, less a plural that English rules got wrong."""
    forms = dict(term.forms)
    word = _spelt(term.word, language)
    if forms["plural"] == plural_of(term.word):
        is_singular = language == "en" and singular_of(word) == word
        forms["plural"] = plural_of(word) if is_singular else word
    return [*dict.fromkeys(_spelt(form, language) for form in forms.values())]


def _entity(term: Term, language: str) -> Entity:
    name, *others = _forms(term, language)
    if language == "tr":
        return Entity(name, [], [*dict.fromkeys([*inflections(name), *others])])
    is_plural = not others and singular_of(name) != name
    return Entity(name, [] if is_plural else [name], others or [name])
