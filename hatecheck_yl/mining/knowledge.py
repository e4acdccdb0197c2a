"""The knowledge base: the terms that are established, and so are not candidates."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rapidfuzz.distance import OSA

from hatecheck_yl.corpus.downloads import CORPORA, public_file
from hatecheck_yl.corpus.lexicon import builtin_lexicon, plural_of, read_lexicon
from hatecheck_yl.corpus.tables import NoHeaderError, read_table
from hatecheck_yl.files import user_path
from hatecheck_yl.mining.english import (
    ORDINARY_ZIPF,
    possible_singulars,
    skeleton,
    without_leet,
    zipf,
)
from hatecheck_yl.mining.words import words_of

BUILTIN, SURGE = "builtin", "surge"

_ENDINGS = re.compile(r"(?:z|ed|ing?|e?ry|ers?|y|ish|ness|est)$")
# In a shorter term one other letter makes another word.
_ANY_EDIT_FROM = 6


class Knowledge:
    """Known terms, with their inflections and simple misspellings."""

    def __init__(self, terms: Iterable[str]) -> None:
        listed = {"".join(words_of(term)) for term in terms} - {""}
        self._forms = listed | {plural_of(term) for term in listed}
        self._skeletons = {skeleton(form) for form in self._forms}
        self._by_initial = defaultdict(list)
        for form in self._forms:
            self._by_initial[form[0]].append(form)

    def __contains__(self, term: str) -> bool:
        """A two-word term is known if it is known as one word, or holds a known word."""
        return any(map(self._knows, {term.replace(" ", ""), *term.split()}))

    def _knows(self, word: str) -> bool:
        if word in self._forms or not self._forms.isdisjoint(_stems(word)):
            return True
        spellings = [word, *possible_singulars(word)]
        return max(map(zipf, spellings)) < ORDINARY_ZIPF and any(map(self._misspells, spellings))

    def _misspells(self, word: str) -> bool:
        if skeleton(word) in self._skeletons:
            return True
        word = without_leet(word)
        # A new first letter makes a new word, and often a new slur.
        forms = self._by_initial.get(word[0], [])
        if "*" in word:
            return any(map(re.compile(re.escape(word).replace(r"\*", ".")).fullmatch, forms))
        close = (form for form in forms if OSA.distance(word, form, score_cutoff=1) <= 1)
        return any(_is_slip(word, form) for form in close)


def knowledge_files(sources: Sequence[str]) -> list[Path]:
    files = []
    for source in sources:
        if source == BUILTIN:
            files += [builtin_lexicon("slurs"), builtin_lexicon("profanity")]
        elif source == SURGE:
            files.append(public_file(CORPORA["surge"]))
        else:
            files.append(user_path(source))
    return files


def read_knowledge(files: Iterable[Path]) -> Knowledge:
    return Knowledge(term for path in files for term in _terms(path))


def _terms(path: Path) -> Iterator[str]:
    """From a lexicon, or from a table laid out as the Surge list is."""
    try:
        table = read_table(path, [["text"], ["canonical_form_1"]])
    except NoHeaderError:
        return (form for term in read_lexicon(path) for form in term.forms.values())
    columns = [name for name in table.columns if name.startswith(("text", "canonical_form"))]
    return (record[name] for _, record in table.records() for name in columns)


def _stems(word: str) -> list[str]:
    stems = possible_singulars(word)
    if len(stem := _ENDINGS.sub("", word)) > 2:
        stems += [stem, f"{stem}e", re.sub(r"(.)\1$", r"\1", stem)]
    return stems


def _is_slip(word: str, form: str) -> bool:
    """Whether a word at one edit from a form is that form."""
    if len(form) >= _ANY_EDIT_FROM and not form.endswith("s"):
        return True
    is_swap = sorted(word) == sorted(form)
    lacks_vowel = len(word) < len(form) and _consonants(word) == _consonants(form)
    return len(form) > 3 and (is_swap or lacks_vowel)


def _consonants(word: str) -> str:
    return re.sub("[aeiou]", "", word)
