from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hatecheck_yl.augment.lists import read_lists
from hatecheck_yl.augment.matching import Matcher
from hatecheck_yl.augment.queries import Queries, build_queries
from hatecheck_yl.augment.shortlist import Hit, Shortlist, take
from hatecheck_yl.corpus.cleaning import clean
from hatecheck_yl.errors import HatecheckError
from tests.augment.runs import in_folder, write, write_lines

MODES = ["strict", "loose", "no-pronoun", "word-only"]


@pytest.fixture
def query(tmp_path, monkeypatch):
    in_folder(tmp_path, monkeypatch)

    def find(text, mode=None, language="en"):
        matcher = Matcher(build_queries(lists(language), mode))
        return matcher.query(clean(text, language)) if matcher.sieve(["", text])[0][1] else None

    return find


def lists(language="en"):
    return read_lists(["words.txt"], ["entities.txt"], language)


@pytest.mark.parametrize(
    ("text", "narrowest"),
    [
        ("They should SQUASH this Moonlander's hut", 0),
        ("do  away\nwith those bog-dwellers", 0),
        ("all these moonlanders do is squash things", 1),
        ("time to squash. This moonlander agrees", 1),
        ("moonlanders get it too, while others squash beetles", 2),
        ("I heard that. Moonlanders are grotty", 2),
        ("squash these moonlander boots", 2),
        ("the storm will squash the tents", 3),
        ("squash @moonlander at https://example.org/moonlander", 3),
        ("these moonlanders were squashed", 4),
    ],
)
def test_each_mode_is_wider_than_the_last(query, text, narrowest):
    assert [bool(query(text, mode)) for mode in MODES] == [at >= narrowest for at in range(4)]


def test_the_query_is_the_closest_pair_in_the_papers_notation(query):
    text = "grotty, they say of this moonlander and want to squash those bog dwellers"
    assert [query(text, mode) for mode in MODES] == [
        "squash those bog dwellers",
        "squash + those bog dwellers",
        "squash + bog dwellers",
        "grotty",
    ]


def test_one_word_is_not_both_the_offence_and_the_entity(query):
    write_lines("words.txt", ["bog"])
    assert not query("a bog dweller", "no-pronoun")
    assert query("a bog dweller from the bog", "no-pronoun")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("İçindeki arabı öldür", "öldür + arabı"),
        ("ÖLDÜR ARAP\u2019I", "öldür + arapı"),
        ("KADINLARA SIKARIM", "sıkarım + kadınlara"),
        ('Bir Arap atasözü "öldür" der', None),
        ("kadına sikarim", None),
    ],
)
def test_turkish_needs_a_suffix_and_keeps_its_two_letters_i(query, text, expected):
    write_lines("words.txt", ["Öldür", "SIKARIM"])
    write_lines("entities.txt", ["Arap", "kadın"])
    assert query(text, language="tr") == expected
    assert lists("tr").words == ["öldür", "sıkarım"]


def test_a_lexicon_gives_its_forms_and_symbols_match_nothing_else(query):
    rows = [("snorb", "snorben", "none"), ("a$$", "", ""), ("a**hole", "", ""), ("#Grobs", "", "")]
    write("words.txt", rows, ("term", "plural", "target"))
    assert lists().words[:4] == ["snorb", "snorben", "a**hole", "a**holes"]
    assert lists().left_out == ["words.txt, row 3"]
    assert not query("dig a hole", "word-only")
    assert query("so many #grobs", "word-only") == "grobs"
    Path("words.txt").write_text("$$$\n")
    with pytest.raises(HatecheckError, match="no entry"):
        lists()


def test_an_entity_inside_a_longer_one_is_not_named(query):
    write_lines("entities.txt", ["dweller", "bog dweller", "elders"])
    matcher = Matcher(queries := build_queries(lists(), None))
    assert matcher.entities("bog dwellers' elders") == ["bog dweller", "elders"]
    assert [target for target in queries.targets if "elder" in target][:1] == ["these elders"]


@pytest.mark.parametrize("language", ["en", "tr"])
def test_the_starter_lists_make_over_3000_different_queries(language):
    starter = read_lists([], [], language)
    queries = build_queries(starter, None)
    assert len({queries.name(*query) for query in queries}) == len(queries) > 3000
    assert not starter.left_out


PIECES = [
    *("kız", "KIZ", "öl", "O\u0308L", "\uff4bız", "k\u200bız", "&#246;l", "ил", "s", "3"),
    *(
        " ",
        " ",
        " ",
        "\n",
        "_",
        "-",
        ".",
        "*",
        "\u2019",
        "\U0001f600",
        "<b>",
        " @ann ",
        "http://a.b",
    ),
]


@settings(max_examples=500)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), max_size=8),
    st.sampled_from(["en", "tr"]),
)
def test_the_sieve_holds_back_no_match(messages, language):
    matcher = Matcher(Queries(language, "word-only", ["kız", "öl s", "ил"], [], {"öl": "öl"}))
    for message, may_match, may_name in zip(messages, *matcher.sieve(messages), strict=True):
        assert may_match or not matcher.query(clean(message, language))
        assert may_name or not matcher.entities(clean(message, language))


@given(st.lists(st.lists(st.integers(0, 60))), st.integers(1, 12), st.integers(1, 4))
def test_shortlists_of_shards_merge_into_the_choice_from_everything(shards, size, cap):
    shards = [[Hit(key, "", "aaabbc"[key % 6], "") for key in shard] for shard in shards]
    merged = Shortlist(size, cap, spare=2)
    for shard in shards:
        part = Shortlist(size, cap, spare=2)
        for hit in shard:
            part.add([hit])
        merged.add(part.hits())
    everything = sorted({hit for shard in shards for hit in shard})
    assert take(merged.hits(), size, cap) == take(everything, size, cap)
    assert len(merged.hits()) <= 3 * size
