import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from hatecheck_yl.suites.overlap import NEAR, Overlap

ROWS = ["Thank you.", "bu kızı çok üzdün", "the harbour closes early when the fog comes in", "???"]


@pytest.mark.parametrize(
    ("text", "overlaps"),
    [
        ("THANK YOU!!", True),
        ("bu kizi cok uzdun", True),
        ("???", True),
        ("the harbour shuts early when the fog rolls in", True),
        (f"as my aunt told me on the long way home from the station, {ROWS[2]}, so we ran", True),
        ("Thank you. The parcel came today.", False),
        ("the fog comes in", False),
        ("!!!", False),
    ],
)
def test_a_row_is_found_whole_reworded_or_quoted_at_length(text, overlaps):
    assert Overlap([], ROWS).find([text]) == [overlaps]


SENTENCES = st.lists(st.sampled_from("aaabbcdefg"), min_size=1, max_size=7)


@settings(max_examples=500)
@given(st.lists(SENTENCES, max_size=12), st.lists(st.sampled_from("aabbcdefgz"), max_size=12))
def test_the_index_finds_what_comparing_every_pair_finds(rows, words):
    is_near = any(Indel.normalized_similarity(row, words) >= NEAR - 1e-6 for row in rows)
    assert Overlap([], map(" ".join, rows)).has(" ".join(words)) == is_near
