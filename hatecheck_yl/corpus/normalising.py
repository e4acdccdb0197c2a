"""Turkish as typed in a hurry, brought nearer to its standard spelling."""

import re
from functools import cache, lru_cache
from itertools import product

from symspellpy import SymSpell, Verbosity  # type: ignore[import-untyped]

from hatecheck_yl.corpus.turkish import harmonise, last_vowel
from hatecheck_yl.corpus.turkish_words import is_english, plain, turkish_words
from hatecheck_yl.files import bundled

# A tag, a user name or a starred-out word is taken whole, so that its pieces are left alone.
_TOKEN = re.compile(r"[\w#@*]+(?:['’][\w#@*]+)*")
_WORD = re.compile(r"[a-zçğıöşüâîû']+")
# An ı that starts a word may be the capital I of any keyboard.
_TURKISH_KEYBOARD = re.compile(r"[çğöşü]|\Bı")
_RUN = re.compile(r"((.)\2*)")
_REPEAT = re.compile(r"(.)\1+")
_STRETCH = re.compile(r"(.)\1\1+")
_QUESTION = re.compile(r"\b(\w+) (m[ıiuü](?:s[ıiuü]n(?:[ıiuü]z)?|y[ıiuü][mz]|yd[ıiuü])?)\b")
_SPOKEN_PRESENT = re.compile(r"(?<=..[ıiuü]yo)(?=$|lar|s[ua]|du|mu)")
# Too common for frequencies to expose, or too near another word.
_HABITS = {
    "diil": "değil",
    "herkez": "herkes",
    "malesef": "maalesef",
    "orjinal": "orijinal",
    "süpriz": "sürpriz",
    "tmm": "tamam",
    "yalnış": "yanlış",
    "yanlız": "yalnız",
}

_LONGEST_WORD = 60
_MOST_RUNS = 5
_CACHED_WORDS = 2**18
# How much likelier another word must be to replace one typed on a Turkish keyboard.
_ODDS_WITH_KEYBOARD = 30
_SHORTEST_CORRECTED = 5
_RAREST_CORRECTION = 3e-6
_LEAD_OF_A_CORRECTION = 5


def normalise_turkish(text: str) -> str:
    """Restore diacritics, shorten stretched letters and correct slips in a lower-case message.

    Only words change, and a word in doubt stays as typed. Pass whole messages: the spelling of
    one that shows Turkish letters anywhere is trusted more.
    """
    keyboard = bool(_TURKISH_KEYBOARD.search(text))

    def replace(token: re.Match[str]) -> str:
        word = token[0]
        if len(word) > _LONGEST_WORD:
            word = _STRETCH.sub(r"\1\1\1", word)
            if len(word) > _LONGEST_WORD or not _WORD.fullmatch(word):
                return token[0]
        return _normalised(word, keyboard)

    text = _TOKEN.sub(replace, text)
    return text if keyboard else _QUESTION.sub(_harmonised_question, text)


@lru_cache(maxsize=_CACHED_WORDS)
def _normalised(typed: str, keyboard: bool) -> str:
    if "’" in typed and "'" not in typed:
        return _normalised(typed.replace("’", "'"), keyboard).replace("'", "’")
    if not _WORD.fullmatch(typed) or len(set(typed)) == 1:
        return typed
    short = _HABITS.get(typed) or _shortened(typed)
    word = _with_diacritics(_written_present(short), keyboard) or _corrected(short, keyboard)
    if word != short and is_abusive(word) != is_abusive(short):
        return short
    return _HABITS.get(word, word)


def _shortened(typed: str) -> str:
    if not _REPEAT.search(typed):
        return typed
    words = turkish_words()
    stretched = bool(_STRETCH.search(typed))
    # Turkish doubles letters inside words, but not at their end.
    surely = stretched or typed[-1] == typed[-2]
    if words.listed(typed) or (not stretched and is_english(typed)):
        return typed
    if not surely and words.is_word(typed):
        return typed
    once = _STRETCH.sub(r"\1", typed)
    if stretched and _REPEAT.search(once[:-1]) and words.is_word(once):
        return once  # sattınnn is sattın, though satın is more common
    choices = [{letter, run[:2]} for run, letter in _RUN.findall(typed)]
    if sum(len(choice) > 1 for choice in choices) <= _MOST_RUNS:
        shorter = sorted("".join(letters) for letters in product(*choices))
        for read in (words.listed, words.built) if surely else (words.listed,):
            if found := {word: max(r.values()) for word in shorter if (r := read(word))}:
                best = max(found, key=found.__getitem__)
                # One letter less makes a slur of sürttük ("we rubbed") or sikkesi ("its coin").
                return best if surely or not is_abusive(best) else typed
    return once


def _written_present(typed: str) -> str:
    """Put back the r that speech drops from the present tense: geliyo, geliyor."""
    written = _SPOKEN_PRESENT.sub("r", typed, count=1)
    words = turkish_words()
    return (
        written if written != typed and (words.listed(written) or words.built(written)) else typed
    )


def _with_diacritics(typed: str, keyboard: bool) -> str | None:
    """The likeliest word that differs from `typed` in diacritics alone, if there is one."""
    words = turkish_words()
    trusted = keyboard or not typed.isascii()
    if readings := words.listed(typed):
        if typed in readings:
            readings[typed] *= _ODDS_WITH_KEYBOARD if trusted else 1
        elif not typed.isascii() and words.is_word(typed):
            return typed
    elif is_english(typed):
        return typed
    else:
        readings = words.built(typed) or words.built(typed, endings=2)
        if readings and keyboard:
            return typed
        if "'" in typed:  # what comes before an apostrophe is a whole word
            name = typed.partition("'")[0]
            start = _with_diacritics(name, keyboard) or name
            readings = {word: w for word, w in readings.items() if word.startswith(start)}
    return max(readings, key=readings.__getitem__, default=None)


def _corrected(typed: str, keyboard: bool) -> str:
    if len(typed) < _SHORTEST_CORRECTED or "'" in typed or is_abusive(typed):
        return typed
    near = [
        reading
        for suggestion in _speller().lookup(plain(typed), Verbosity.ALL)
        for reading in turkish_words().whole[suggestion.term]
    ]
    if any(is_abusive(word) for word, _ in near):
        return typed
    as_typed = str if keyboard else plain
    slips = [(f, word) for word, f in near if _is_slip(as_typed(typed), as_typed(word))]
    (frequency, best), (second, _), *_ = sorted([*slips, (0, typed), (0, typed)], reverse=True)
    return best if frequency >= max(_RAREST_CORRECTION, _LEAD_OF_A_CORRECTION * second) else typed


def _is_slip(typed: str, meant: str) -> bool:
    """Of words one edit apart: whether letters inside were swapped, or one was left out.

    Any other edit too often leads from a name or a rare word to a common one.
    """
    if typed[0] != meant[0] or typed[-1] != meant[-1] or "'" in meant:
        return False
    return sorted(typed) == sorted(meant) or any(
        meant[:at] + meant[at + 1 :] == typed for at in range(len(meant))
    )


def _harmonised_question(found: re.Match[str]) -> str:
    """The question particle is written apart, but takes its vowels from the word before."""
    word, particle = found.groups()
    if not last_vowel(word):
        return found[0]
    spelt = harmonise(re.sub("[ıiuü]", "I", particle), word)
    return f"{word} {spelt}" if plain(spelt) == plain(particle) else found[0]


def is_abusive(word: str) -> bool:
    """Whether a lower-case word begins as a known Turkish slur or swear word does."""
    return bool(_guarded_stems().match(_REPEAT.sub(r"\1", word)))


@cache
def _guarded_stems() -> re.Pattern[str]:
    lines = (bundled("corpus") / "guarded-stems-tr.txt").read_text("utf-8").splitlines()
    return re.compile("|".join(line for line in lines if line and not line.startswith("#")))


@cache
def _speller() -> SymSpell:
    speller = SymSpell(max_dictionary_edit_distance=1, prefix_length=_LONGEST_WORD)
    for key in turkish_words().whole:
        speller.create_dictionary_entry(key, 1)
    return speller
