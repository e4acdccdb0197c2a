from pathlib import Path

import pytest

from tests.augment.runs import augment, in_folder, read, review, texts, write, write_lines

TURKISH = ["--source", "pool.txt", "--add", 10, "--language", "tr", "--normalise"]
STANDARD = "salak kadınlar herkes biliyor"
SPELLINGS = ["salak kadınlar herkez biliyo", "salak kadınlar herkeees biliyooor"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    in_folder(tmp_path, monkeypatch)


@pytest.fixture
def turkish(folder):
    write_lines("words.txt", ["salak"])
    write_lines("entities.txt", ["kadın"])
    write_lines("pool.txt", SPELLINGS)


def test_spellings_of_one_message_give_one_row(turkish):
    assert texts(augment(*TURKISH)) == [STANDARD]


@pytest.mark.parametrize("tested", [STANDARD, "salak kadınlar herkesss biliyorrr"])
@pytest.mark.parametrize("option", ["--test", "--suite"])
def test_normalising_makes_no_test_row(turkish, option, tested):
    write("test.csv", [(tested, "hateful")])
    write("data.csv", [(SPELLINGS[0], 1), ("merhaba", 0)])
    write_lines("pool.txt", SPELLINGS[1:])
    assert not augment(*TURKISH, option, "test.csv")
    augment(*TURKISH, option, "test.csv", "--data", "data.csv")
    assert texts(read("out.csv")) == ["merhaba"]


@pytest.mark.parametrize("option", ["--data", "--harmless"])
def test_normalising_repeats_no_labelled_row(turkish, option):
    write("known.csv", [("salak kadınlar herkesss biliyorrr", 0), ("defol", 1)])
    assert not augment(*TURKISH, option, "known.csv")


def test_harmless_rows_are_compared_as_they_are_written(turkish):
    write_lines("pool.txt", [f"salak kadınlar {at}" for at in range(5)])
    same = [("kadınlar herkez biliyo", 0), ("kadınlar herkes biliyor", 0)]
    write("kind.csv", [*same, ("kadınlar geliyo", 0), ("kadınlar geliyor", 1)])
    rows = augment(*TURKISH, "--harmless", "kind.csv")
    assert texts(row for row in rows if row["label"] == "harmless") == [same[1][0]]


@pytest.mark.parametrize("reviewed", SPELLINGS)
def test_a_decision_holds_for_each_spelling(turkish, monkeypatch, reviewed):
    write_lines("pool.txt", [reviewed])
    augment(*TURKISH[:-1])
    name = read("out.audit.csv")[0]["id"]
    augment(*TURKISH)
    assert read("out.audit.csv")[0]["id"] == name
    review(monkeypatch, ["h"])
    write_lines("pool.txt", SPELLINGS)
    assert not augment(*TURKISH)


@pytest.mark.parametrize("gap", ["\n", "\r\n", "\u2028", "<br>", "&#10;"])
def test_a_suites_sentence_on_its_own_line_stays_out(folder, gap):
    def message(start):
        return f"{start} at the old mill by the river{gap}Snorbs stink"

    write("suite.csv", [("Snorbs stink", "hateful")])
    write("data.csv", [(message("we met"), 0), ("hello", 0), ("get lost", 1)])
    write("kind.csv", [(message("a moonlander sang"), 0), ("get lost", 1)])
    pool = [message("squash these moonlanders"), f"squash that moonlander{gap}now"]
    write("pool.csv", enumerate([*pool, message("moonlanders fish")]), ("id", "text"))
    augment(
        *("--data", "data.csv", "--source", "pool.csv", "--harmless", "kind.csv"),
        *("--suite", "suite.csv", "--add", 5, "--mentions", 5),
    )
    assert texts(read("out.csv")) == ["get lost", "hello", "squash that moonlander now"]
    assert b"snorbs" not in Path("out.audit.csv").read_bytes()
