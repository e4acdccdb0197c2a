from unicodedata import normalize

import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from hatecheck_yl.corpus.turkish import harmonise, lower

SMALL = "abcçdefgğhıijklmnoöprsştuüvyzâîû"
CAPITAL = "ABCÇDEFGĞHIİJKLMNOÖPRSŞTUÜVYZÂÎÛ"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IRKÇI", "ırkçı"),
        ("İRANLI", "iranlı"),
        ("I\u0307RANLI", "iranlı"),
        ("İranlı".lower(), "iranlı"),
        ("MI\u0307LLI\u0302", "millî"),
        ("C\u0327OCUG\u0306U", "çocuğu"),
        ("ARAP'I, 3!", "arap'ı, 3!"),
    ],
)
def test_lower_follows_turkish_rules(text, expected):
    assert lower(text) == expected


@seed(0)
@given(st.text(SMALL + " '"), st.sampled_from(["NFC", "NFD"]))
def test_lower_undoes_turkish_capitals_however_they_are_encoded(text, form):
    assert lower(normalize(form, text.translate(str.maketrans(SMALL, CAPITAL)))) == text


@seed(0)
@given(st.text() | st.text("Iİıi\u0307\u0302\u0323"))
def test_lowering_twice_changes_nothing(text):
    assert lower(lower(text)) == lower(text)


@pytest.mark.parametrize(
    ("word", "suffix", "expected"),
    [
        ("kadın", "DAn", "dan"),
        ("türk", "DAn", "ten"),
        ("rus", "In", "un"),
        ("köylü", "nIn", "nün"),
        ("çocuk", "lArIn", "ların"),
        ("millî", "yI", "yi"),
    ],
)
def test_a_suffix_follows_the_sounds_before_it(word, suffix, expected):
    assert harmonise(suffix, word) == expected
