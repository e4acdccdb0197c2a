import logging
import os
import signal
import time
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatecheck_yl.augment.lists import read_lists
from hatecheck_yl.augment.queries import Queries, build_queries
from hatecheck_yl.augment.x_queries import packed_searches
from tests.augment.runs import (
    LISTS,
    attacks,
    augment,
    in_folder,
    read,
    refusal,
    run,
    texts,
    write_lines,
)
from tests.augment.x_standin import TOKEN, X, serving, terms_of

STORE = Path("hatecheck-x-posts.jsonl")
PLENTY = ["--add", 500, "--per-query", 500]


@pytest.fixture
def x(tmp_path, monkeypatch):
    in_folder(tmp_path, monkeypatch)
    with serving(standin := X(attacks(250))) as url:
        monkeypatch.setenv("HATECHECK_X_URL", url)
        monkeypatch.setenv("X_BEARER_TOKEN", TOKEN)
        yield standin


def test_it_pages_to_the_end_and_records_each_post(x):
    rows = augment(*PLENTY, "--x-posts", 1000)
    assert texts(rows) == sorted(x.posts)
    assert all(x.posts[int(row["source"].removeprefix("x:")) - 1000] == row["text"] for row in rows)
    assert len(x.requests) == 3


def test_the_budget_is_never_passed_and_nothing_is_bought_twice(x, capsys):
    assert len(augment(*PLENTY, "--x-posts", 125)) == len(x.sold) == 125
    assert "more --x-posts" in capsys.readouterr().out
    assert len(augment(*PLENTY, "--x-posts", 125)) == len(x.sold) == 125
    assert len(augment(*PLENTY, "--x-posts", 200)) == len(set(x.sold)) == len(x.sold) == 200


def test_only_what_the_local_sources_lack_is_bought(x):
    write_lines("pool.txt", attacks(30, "grotty, that moonlander"))
    options = ["--source", "pool.txt", "--per-query", 50, "--x-posts", 1000]
    assert len(augment(*options, "--add", 30)) == 30
    assert not x.requests
    assert len(augment(*options, "--add", 45)) == 45
    assert len(x.sold) == 15


def test_what_x_matches_more_loosely_is_checked_again(x):
    x.posts = ["squash this moonlander \ud83d", "squásh this moonlander", "squash this. Moonlander"]
    assert texts(augment(*PLENTY, "--x-posts", 10)) == ["squash this moonlander ?"]
    assert len(x.sold) == 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_page_in_flight_survives_an_interruption(x, number):
    x.faults[2] = lambda: os.kill(os.getpid(), number)
    assert run("augment", *LISTS, *PLENTY, "--x-posts", 1000, "--output", "out.csv") == 130
    assert len(x.sold) == 200
    with STORE.open("a") as stream:
        stream.write('{"format":1,"sear')
    assert len(augment(*PLENTY, "--x-posts", 1000)) == len(x.sold) == 250
    assert len(augment(*PLENTY, "--x-posts", 1000)) == len(x.sold) == 250


def test_it_waits_for_the_rate_limit_and_outlasts_a_failure(x, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    x.faults[2] = lambda: (429, {"x-rate-limit-reset": int(time.time()) + 600}, {})
    x.faults[3] = lambda: (503, {}, {})
    assert len(augment(*PLENTY, "--x-posts", 1000)) == 250
    assert 595 < max(waits) < 602


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        ((429, {}, {"type": "https://api.twitter.com/2/problems/usage-capped"}), "account's cap"),
        ((402, {}, {"detail": "No credits"}), "Add credit"),
        ((200, {}, {"errors": []}), "not a page"),
        ((200, {}, ["something else"]), "not a page"),
    ],
)
def test_a_refusal_is_an_error_that_keeps_what_was_bought(x, capsys, answer, advice):
    x.faults[2] = lambda: answer
    message = refusal(capsys, *PLENTY, "--x-posts", 1000)
    assert advice in message
    assert "--x-posts 100 " in message
    assert not Path("out.csv").exists()
    assert len(augment(*PLENTY, "--x-posts", 100)) == len(x.sold) == 100


def test_a_place_in_the_results_that_is_gone_ends_only_that_search(x):
    x.faults[2] = lambda: (400, {}, {"errors": [{"message": "Invalid pagination_token"}]})
    assert len(augment(*PLENTY, "--x-posts", 1000)) == 100


def test_a_finished_search_starts_again_after_a_week(x, monkeypatch):
    augment(*PLENTY, "--x-posts", 1000)
    x.posts, later = [*[""] * 250, "squash that moonlander"], time.time() + 8 * 24 * 3600
    assert len(augment(*PLENTY, "--x-posts", 1000)) == 250
    monkeypatch.setattr(time, "time", lambda: later)
    assert len(augment(*PLENTY, "--x-posts", 1000)) == 251


def test_the_token_reaches_no_output(x, capsys, caplog, monkeypatch):
    caplog.set_level(logging.DEBUG)
    write_lines("netrc", ["default login someone password else"])
    monkeypatch.setenv("NETRC", "netrc")
    augment(*PLENTY, "--x-posts", 10)
    monkeypatch.setenv("X_BEARER_TOKEN", f"{TOKEN}-expired")
    shown = "".join(capsys.readouterr()) + refusal(capsys, *PLENTY, "--x-posts", 50)
    assert "401" in shown
    files = "".join(path.read_text() for path in Path().iterdir())
    assert "made-up-bearer" not in shown + caplog.text + files


@pytest.mark.parametrize("token", ["", "two\nlines"])
def test_a_bad_token_is_refused_before_any_work(x, capsys, monkeypatch, token):
    monkeypatch.setenv("X_BEARER_TOKEN", token)
    assert "X_BEARER_TOKEN" in refusal(capsys, *PLENTY, "--x-posts", 50)
    assert not x.requests


def test_another_file_is_not_taken_for_the_store(x, capsys):
    STORE.write_text("notes")
    assert "--x-store" in refusal(capsys, *PLENTY, "--x-posts", 50)
    assert STORE.read_text() == "notes"


@pytest.mark.parametrize(
    "saved",
    [bytes.rstrip, lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n") + b" "],
)
def test_a_store_that_an_editor_saved_loses_no_page(x, saved):
    augment(*PLENTY, "--x-posts", 100)
    STORE.write_bytes(saved(STORE.read_bytes()))
    for budget in (100, 220, 220):
        assert len(augment(*PLENTY, "--x-posts", budget)) == len(x.sold) == budget


@pytest.mark.parametrize("name", ["s.jsonl.gz", "s.JSONL.GZ", "s.csv"])
def test_a_store_that_is_not_named_as_plain_lines_is_refused_before_buying(x, capsys, name):
    assert "end in .jsonl" in refusal(capsys, *PLENTY, "--x-posts", 50, "--x-store", name)
    assert not x.requests


def test_a_store_among_the_sources_is_no_source(x):
    write_lines("src/pool.txt", ["hello"])
    options = [*PLENTY, "--source", "src", "--x-posts", 20, "--x-store", "src/posts.jsonl"]
    assert augment(*options) == augment(*options)
    assert len(x.sold) == 20


def test_exported_queries_hold_no_operator_from_a_list(x):
    write_lines("words.txt", ["term", "from:ann", '"a"" OR -b\\ (c"'])
    assert run("augment", *LISTS, "--mode", "no-pronoun", "--export-queries", "q.csv") == 0
    rows = {row["query"]: terms_of(row["x_query"]) for row in read("q.csv")}
    assert rows["from:ann + moonlanders"] == [["from:ann"], ["moonlanders"]]
    assert rows['a" or -b\\ (c + bog dweller'] == [["a or -b (c"], ["bog dweller"]]


PHRASES = st.lists(st.from_regex(r"[a-zç]{1,80}", fullmatch=True), min_size=1, unique=True)


@given(PHRASES, PHRASES, st.sampled_from(["loose", "strict"]))
def test_searches_are_short_enough_and_ask_for_each_query_once(words, targets, mode):
    searches = packed_searches(Queries("tr", mode, words, targets, {}))
    asked = [" ".join(parts) for search in searches for parts in product(*terms_of(search))]
    assert sorted(asked) == sorted(map(" ".join, product(words, targets)))


@pytest.mark.parametrize("language", ["en", "tr"])
def test_the_starter_lists_take_few_requests(language):
    queries = build_queries(read_lists([], [], language), None)
    assert len([*map(terms_of, packed_searches(queries))]) < len(queries) / 100
