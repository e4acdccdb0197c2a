"""Every variation and edit, on words of any script and on words one slip away from a slur."""

import re
from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st

from hatecheck_yl import HatecheckError
from hatecheck_yl.corpus.lexicon import parse_term
from hatecheck_yl.corpus.masking import known_slurs, mask
from hatecheck_yl.suites.edits import EDITS, Misspelling, edits_of
from hatecheck_yl.suites.templates import Sentence
from hatecheck_yl.suites.variations import VARIATIONS, Speller
from hatecheck_yl.suites.vocabulary import NOTICEABLE_SLUR, Vocabulary

MISSPELT = st.sampled_from(VARIATIONS[1:])
# Letters whose other case is longer, or is ASCII; marks; and the signs of regular expressions.
AWKWARD = "ßẞİ\u0131\u017f\u212aǅﬁς\u0301蠢-' ^]\\*."


def is_term(word):
    with suppress(HatecheckError):
        return parse_term("", {"term": word})


letters = st.sampled_from("abeiklostAB") | st.sampled_from(AWKWARD) | st.characters(codec="utf-8")
words = st.lists(letters, min_size=1, max_size=10).map(lambda w: " ".join("".join(w).split()))
terms = words.filter(is_term)


@st.composite
def near_slurs(draw):
    slur = draw(st.sampled_from(sorted(known_slurs())))
    at = draw(st.integers(0, len(slur) - 1))
    swapped = slur[:at] + slur[at + 1 : at + 2] + slur[at] + slur[at + 2 :]
    longer = slur[:at] + draw(st.sampled_from("aeghnor ")) + slur[at:]
    return draw(st.sampled_from([swapped, longer, slur[:at] + slur[at + 1 :]])).strip()


def varied(word, variation, *, hateful):
    vocabulary = Vocabulary("en", slurs=[word] * hateful, harmless=[word] * (not hateful))
    return Speller(word, hateful, vocabulary).vary(Sentence("Oh, my ", word, " is out."), variation)


@given(terms, MISSPELT, st.booleans())
def test_a_variation_changes_the_term_and_nothing_else(word, variation, hateful):
    if sentence := varied(word, variation, hateful=hateful):
        assert sentence.text != f"Oh, my {word} is out."
        assert sentence.word.strip()
        around = sentence.before + "_" + sentence.after
        assert re.fullmatch(f"Oh, my{' ?_ ?' if variation == 'join' else ' _ '}is out.", around)


@given(near_slurs().filter(lambda word: word not in known_slurs()), MISSPELT)
def test_no_variation_puts_a_slur_into_a_harmless_word(word, variation):
    # As a last resort, a join may hold a short slur inside the longer word that it makes.
    shortest = NOTICEABLE_SLUR if variation == "join" else 0

    def slurs_in(text):
        seen = text.casefold().replace("\u200b", "")
        return {slur for slur in known_slurs() if slur in seen and len(slur) >= shortest}

    if sentence := varied(word, variation, hateful=False):
        assert slurs_in(sentence.word) <= slurs_in(word)


@given(terms, st.data())
def test_edits_give_one_text_in_any_order_and_all_but_two_kinds_can_be_read_back(word, data):
    edits = [edit for kind in EDITS for edit in edits_of(word, kind)]
    whole = Misspelling(word)
    for edit in data.draw(st.lists(st.sampled_from(edits), max_size=4)) if edits else ():
        assert Misspelling(word, (edit,)).text != word
        whole = whole.plus(edit) if whole.bears(edit) else whole
    pieces = list(word)
    for edit in whole.edits:
        pieces[edit.start : edit.end] = [edit.text] + [""] * (edit.end - edit.start - 1)
    assert whole.text == "".join(pieces)
    if not {"swap", "delete"} & {edit.kind for edit in whole.edits}:
        assert word.casefold() in {reading.casefold() for reading in whole.readings}


@settings(max_examples=settings().max_examples // 5)
@given(terms.filter(lambda word: sum(map(str.isalpha, word)) > 2))
@example("scheißer")
@example("İbiş")
@example("bog wimble")
def test_a_term_of_any_script_is_masked(word):
    assert word not in mask(f"({word})", [word])
