from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hatecheck_yl.augment.audit import wilson_interval
from hatecheck_yl.corpus.masking import known_slurs
from tests.augment.runs import (
    attacks,
    augment,
    in_folder,
    read,
    refusal,
    review,
    texts,
    write,
    write_lines,
)

SHEET = "out.audit.csv"
USUAL = ["--source", "pool.txt", "--add", 30, "--per-query", 30, "--audit-size", 10]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    in_folder(tmp_path, monkeypatch)
    write_lines("pool.txt", attacks(200))


def save(rows, **dialect):
    write(SHEET, [row.values() for row in rows], list(rows[0]), **dialect)


def test_wrong_rows_are_replaced_and_the_sample_stays(folder, monkeypatch, capsys):
    before, sample = augment(*USUAL), [row["text"] for row in read(SHEET)]
    assert len(sample) == 10
    assert set(sample) < set(texts(before))
    assert review(monkeypatch, ["h", "o", "u", "h", "k", *"ooooooo"]) == 0
    capsys.readouterr()
    after = augment(*USUAL)
    assert len(after) == 30
    assert set(texts(before)) - set(texts(after)) == set(sample[:2])
    assert [row["text"] for row in read(SHEET)] == sample
    assert "78% (95% interval 45% to 94%): 7 of 9" in capsys.readouterr().out


def test_a_review_resumes_and_shows_no_slur_or_query(folder, monkeypatch, capsys):
    slur = max(known_slurs())
    write_lines("pool.txt", attacks(40, f"\x1b[2J {slur}, squash these moonlanders"))
    augment(*USUAL)
    review(monkeypatch, ["o", "o", "q"])
    review(monkeypatch, ["h"])
    shown = capsys.readouterr().out
    assert "[1/8]" in shown
    assert not any(hidden in shown for hidden in (slur, "\x1b", " + "))
    assert [row["decision"] for row in read(SHEET)[:4]] == [*["offensive"] * 2, "harmless", ""]


def test_a_sheet_filled_in_with_a_spreadsheet_keeps_its_notes_and_edits(
    folder, monkeypatch, capsys
):
    write_lines("pool.txt", attacks(200, "=squash these moonlanders"))
    augment(*USUAL)
    rows = [row | {"Note": ""} for row in read(SHEET)]
    assert rows[0]["text"].startswith("'=")
    rows[0]["decision"], rows[1]["decision"], rows[2]["Note"] = " Harmless", "OFF", "ask Kim"
    wrong, rows[0]["text"] = rows[0]["text"], "squash [name withheld]"
    save(rows, delimiter=";")
    review(monkeypatch, [], "--no-prompt")
    assert "1 of 2 reviewed" in capsys.readouterr().out
    assert wrong not in texts(augment(*USUAL))
    assert read(SHEET)[0]["text"] == "squash [name withheld]"
    assert read(SHEET)[2]["note"] == "ask Kim"


def test_decisions_under_other_settings_apply_but_give_no_precision(folder, monkeypatch, capsys):
    augment(*USUAL)
    review(monkeypatch, ["h"] * 10)
    wrong = set(texts(read(SHEET)))
    rows = augment(*USUAL, "--add", 200, "--per-query", 200, "--seed", 5, "--audit-size", 0)
    assert set(attacks(200)) - set(texts(rows)) == wrong
    write_lines("pool.txt", attacks(50, "grotty, that moonlander"))
    capsys.readouterr()
    augment(*USUAL)
    assert "Precision: not known" in capsys.readouterr().out
    assert set(texts(row for row in read(SHEET) if row["drawn_as"] == "earlier")) == wrong


def test_a_sentence_without_a_listed_word_is_harmless_only_after_review(folder):
    mentions = ["moonlanders bake well", "no moonlanders in my town", "a bog dweller waved"]
    write_lines("pool.txt", [*attacks(30), *mentions, "moonlanders play squash"])
    assert {row["label"] for row in augment(*USUAL, "--mentions", 9)} == {"offensive"}
    rows = read(SHEET)
    assert texts(row for row in rows if row["drawn_as"] == "mention") == sorted(mentions)
    decisions = {mentions[0]: "harmless", mentions[1]: "offensive"}
    save([row | {"decision": decisions.get(row["text"], "")} for row in rows])
    assert [[*row.values()][:5] for row in augment(*USUAL) if row["origin"] != "pattern"] == [
        [mentions[0], "harmless", "review", "moonlander", "pool.txt:31"]
    ]


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"decision": "yes"}, "must be offensive"), ({"decision": "o"}, "the other decision")],
)
def test_an_unclear_decision_is_refused(folder, capsys, change, cause):
    augment(*USUAL)
    first = read(SHEET)[0]
    save([first | {"decision": "h"}, first | change])
    typed = Path(SHEET).read_bytes()
    message = refusal(capsys, *USUAL)
    assert "row 3" in message
    assert cause in message
    assert Path(SHEET).read_bytes() == typed


def test_review_of_the_output_names_the_audit_sheet(folder, monkeypatch, capsys):
    augment(*USUAL)
    assert review(monkeypatch, [], sheet="out.csv") == 2
    assert f"Review its audit sheet instead: {SHEET}" in capsys.readouterr().err


@pytest.mark.parametrize("column", ["text", "decision", "drawn_as", "id"])
def test_a_renamed_column_is_named(folder, monkeypatch, capsys, column):
    augment(*USUAL)
    Path(SHEET).write_bytes(Path(SHEET).read_bytes().replace(column.encode(), b"other", 1))
    cause = f"is an audit sheet, but its header lacks '{column}'."
    assert review(monkeypatch, []) == 2
    assert cause in capsys.readouterr().err
    assert cause in refusal(capsys, *USUAL)


@given(st.integers(0, 500), st.integers(1, 500))
def test_the_interval_is_scipys(wrong, right):
    from scipy.stats import binomtest

    expected = binomtest(right, right + wrong).proportion_ci(method="wilson")
    assert wilson_interval(right, right + wrong) == pytest.approx(expected)
