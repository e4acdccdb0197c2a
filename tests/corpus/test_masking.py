import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatecheck_yl.corpus.export import escape_cell, unescape_cell
from hatecheck_yl.corpus.masking import known_slurs, mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("You BITCHES!", "You B*****S!"),
        ("a wh0re", "a w***e"),
        ("that s l u t there", "that s*****t there"),
        ("thefemboyis", "thef****yis"),
        ("term=fag)", "term=f**)"),
        ("these hoes, that Wog", "these h***, that W**"),
    ],
)
def test_slurs_are_masked_in_free_text(text, masked):
    assert mask(text) == masked


@pytest.mark.parametrize(
    "text", ["A raccoon in Japan", "among the suspicious", "two partners", "a trampoline at home"]
)
def test_short_slurs_inside_harmless_words_stay(text):
    assert mask(text) == text


def test_every_known_slur_is_masked():
    assert all(slur not in mask(f"a {slur}.") for slur in known_slurs())


def test_further_terms_are_masked_too():
    assert mask("zorblax (x)", ["zorblax", "(x)"]) == "z*****x (**"


@given(st.text("'=+-@\t\r a1"))
def test_an_exported_cell_is_no_formula_and_comes_back_whole(text):
    assert not escape_cell(text).lstrip(" ").startswith(("=", "+", "-", "@"))
    assert unescape_cell(escape_cell(text)) == text


def test_a_compound_of_a_short_slur_is_masked():
    assert mask("Tallfag and busfags in a cocoon") == "Tallf** and busf*** in a cocoon"
