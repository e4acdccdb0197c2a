import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatecheck_yl.corpus.cleaning import clean


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ('<p class="x">So <b>BOLD</b>,<br/>really?!</p>', "so bold , really?!"),
        ("see https://example.org/@ann?b=1 or www.example.org, ok", "see or ok"),
        ("RT @ann_1: ask @Bob, u/cy or dee@example.org!", "ask , or !"),
        ("@USER fine URL [USER] <user> [NAME] <@123> <:wave:42>", "fine"),
        ("yes\U0001f44d\U0001f3fdno \U0001f1f9\U0001f1f7 \u2764\ufe0f", "yes no"),
        ("Tom &amp; Jerry &#128514; #Friday 4 < 5 > 3", "tom & jerry #friday 4 < 5 > 3"),
        ("\uff21 zero\u200bwidth\r\nline\x1b[0m", "a zerowidth line [0m"),
        ("a url, and/or 3.5 f@ck", "a url, and/or 3.5 f@ck"),
    ],
)
def test_tags_links_emoji_names_and_case_go_and_punctuation_stays(text, cleaned):
    assert clean(text) == cleaned


def test_case_follows_the_language():
    assert clean("ISPARTA İzmir'de", "tr") == "ısparta izmir'de"
    assert clean("ISPARTA İzmir'de") == "isparta izmir'de"


@given(st.text(), st.sampled_from(["en", "tr"]))
def test_any_text_becomes_one_trimmed_line(text, language):
    cleaned = clean(text, language)
    assert cleaned == " ".join(cleaned.split())
    assert "\x1b" not in cleaned
