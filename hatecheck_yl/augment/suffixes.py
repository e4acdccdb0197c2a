"""A Turkish noun in singular and plural, with its case suffixes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hatecheck_yl.corpus.turkish import VOWELS, harmonise, last_vowel, lower

# After a consonant, after a vowel, and after the possessive ending of a compound.
_CASES = {
    "accusative": ("I", "yI", "nI"),
    "dative": ("A", "yA", "nA"),
    "locative": ("DA", "DA", "nDA"),
    "ablative": ("DAn", "DAn", "nDAn"),
    "genitive": ("In", "nIn", "nIn"),
    "instrumental": ("lA", "ylA", "ylA"),
}

_SOFT = {"p": "b", "ç": "c", "t": "d", "k": "ğ", "g": "ğ"}
# Spelling does not show whether a last consonant softens, so a word in neither set gets both.
# So do the names of peoples, which are often typed with neither apostrophe nor softening (kürtü).
_SOFTENS = frozenset({"bebek", "çocuk", "erkek", "genç", "köpek", "mezhep"})
_STAYS_HARD = frozenset({"avukat", "cemaat", "devlet", "halk", "ırk", "millet", "tarikat", "türk"})
_ALWAYS_SOFTENS = re.compile(r"..[lc][ıiuü]k$|log$")
_NEVER_SOFTENS = re.compile(r"[fhksş][çkpt]$")
# Stems that lose a vowel or double a consonant before a suffix that starts with a vowel.
_IRREGULAR = {
    "ağız": "ağz",
    "akıl": "akl",
    "beyin": "beyn",
    "burun": "burn",
    "fikir": "fikr",
    "hak": "hakk",
    "isim": "ism",
    "kavim": "kavm",
    "nesil": "nesl",
    "oğul": "oğl",
    "rab": "rabb",
    "şehir": "şehr",
    "şahıs": "şahs",
}

# Loanwords that take front vowels after a back one, and look-alikes that do not.
_FRONT_LOANS = frozenset({"amiral", "cemaat", "general", "liberal", "marjinal", "radikal"})
_BACK_WORDS = frozenset({"aptal", "çakal", "ispanyol", "kral", "moğol", "oğul", "yoksul"})
_MAYBE_FRONT = re.compile(r"(?:[aouâû]l|aat|[aâ]rf|[aâ]lp|kkat|kikat)$")
_FRONTED = str.maketrans("aâıouû", "eeiöüü")
_SAID = {"gay": "gey"}

_UNSAYABLE_END = re.compile(rf"[bcçdgjkptv][^{VOWELS}st]$|[^{VOWELS}]{{3}}$")
_POSSESSIVE = re.compile(rf"[{VOWELS}][^{VOWELS}]+[ıiuü]$")
_PLURAL = re.compile(r"^(.{3,})l[ae]r$")
_HARD = {"b": "p", "c": "ç", "d": "t", "g": "k", "ğ": "k"}
_REGULAR = {stem: word for word, stem in _IRREGULAR.items()}


@dataclass(frozen=True)
class _Stem:
    """One reading of a word: how it is written, and the sounds that its suffixes follow."""

    written: str
    said: str
    before_vowel: tuple[str, ...] = ()
    possessive: bool = False


def inflections(entity: str) -> list[str]:
    """The entity's suffixed forms in lower case: six cases in the singular, seven in the plural.

    The bare singular is left out, as it mostly qualifies another noun ("bir Arap atasözü").
    Each form also comes with a proper noun's apostrophe, which is always the straight one. Only
    the last word is inflected. Where spelling cannot tell which form is right, all are given.
    """
    *others, word = lower(entity).replace("’", "'").split() or [""]
    if not word:
        return []
    # An entity may have been listed in the plural.
    nouns = [word, *_PLURAL.findall(word)]
    forms = [form for noun in nouns for stem in _readings(noun) for form in _declined(stem)]
    if others:
        forms += _as_compound(word)
    return [" ".join([*others, form]) for form in dict.fromkeys(forms)]


def _declined(stem: _Stem) -> Iterator[str]:
    yield from _cases(stem)
    plural = harmonise("lAr", stem.said)
    yield stem.written + plural
    yield from _cases(_Stem(stem.written + plural, plural))
    yield f"{stem.written}'{plural}"
    yield from (f"{stem.written}'{plural}{suffix}" for suffix in _suffixes(_Stem(plural, plural)))


def _cases(stem: _Stem) -> Iterator[str]:
    suffixes = _suffixes(stem)
    for suffix in suffixes:
        changed = stem.before_vowel if suffix[0] in VOWELS else ()
        yield from (written + suffix for written in changed or [stem.written])
    yield from (f"{stem.written}'{suffix}" for suffix in suffixes)


def _suffixes(stem: _Stem) -> list[str]:
    column = 2 if stem.possessive else int(stem.said[-1] in VOWELS)
    return [harmonise(case[column], stem.said) for case in _CASES.values()]


def _readings(word: str) -> Iterator[_Stem]:
    sounds = _SAID.get(word) or "".join(filter(str.isalpha, word))
    if last_vowel(sounds):
        front = word in _FRONT_LOANS
        if not front:
            yield _Stem(word, sounds, _before_vowel(word))
        if front or (_MAYBE_FRONT.search(sounds) and word not in _BACK_WORDS):
            yield _Stem(word, sounds.translate(_FRONTED), _before_vowel(word))
    if not last_vowel(sounds) or _UNSAYABLE_END.search(sounds):
        # An abbreviation is read letter by letter: te, pe, and for k either ke or ka.
        yield from (_Stem(word, name) for name in ("ea" if word[-1] == "k" else "e"))


def _before_vowel(word: str) -> tuple[str, ...]:
    if word in _IRREGULAR:
        return (_IRREGULAR[word],)
    if word[-1] not in _SOFT or word in _STAYS_HARD or _NEVER_SOFTENS.search(word):
        return (word,)
    soft = word[:-1] + ("g" if word.endswith(("nk", "ng")) else _SOFT[word[-1]])
    return (soft,) if word in _SOFTENS or _ALWAYS_SOFTENS.search(word) else (soft, word)


def _as_compound(word: str) -> Iterator[str]:
    """Forms of a last word that may carry a possessive ending: ev kadını, ev kadınlarına."""
    if not _POSSESSIVE.search(word):
        return
    yield from _cases(_Stem(word, word, possessive=True))
    stem = _PLURAL.sub(r"\1", word[:-1])
    nouns = [_REGULAR.get(stem, stem)]
    if stem[-1] in _HARD:
        nouns.append(stem[:-1] + _HARD[stem[-1]])
    if stem[-1] == "s":  # the s of polis-i, or the buffer letter of sürü-sü
        nouns.append(stem[:-1])
    for noun in nouns:
        plural = noun + harmonise("lArI", word)
        yield plural
        yield from _cases(_Stem(plural, plural, possessive=True))
