import gzip
import re
import shlex
import shutil
from collections import Counter
from pathlib import Path

import pytest

from hatecheck_yl.augment.retrieval import retrieve
from hatecheck_yl.corpus.labelled import Corpus, read_labelled
from tests.augment.runs import (
    LISTS,
    attacks,
    augment,
    in_folder,
    read,
    refusal,
    review,
    run,
    texts,
    write,
    write_data,
    write_lines,
)

USUAL = ["--data", "data.csv", "--source", "pool.txt"]
MANY = ["--source", "pool.txt", "--add", 100]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    in_folder(tmp_path, monkeypatch)
    write_data(9)
    write_lines("pool.txt", ["nothing here", *attacks(40)])


def test_it_balances_the_classes_and_says_where_each_row_is_from(folder, capsys):
    rows = augment(*USUAL)
    assert Counter(read_labelled(Corpus([Path("out.csv")])).hateful) == {True: 9, False: 9}
    pool = Path("pool.txt").read_text().splitlines()
    for row in rows:
        name, line = row["source"].split(":")
        assert (name, pool[int(line) - 1]) == ("pool.txt", row["text"])
        assert (row["query"], row["origin"]) == ("squash + these moonlanders", "pattern")
    assert not re.search("squash|gate|Shortfall", "".join(capsys.readouterr()))
    assert augment(*USUAL) == rows != augment(*USUAL, "--seed", 1)


def test_sources_elsewhere_are_told_apart_without_their_whole_path(folder, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    for month in ("may", "june"):
        write_lines(elsewhere / month / "part.txt", [f"squash these moonlanders in {month}"])
    rows = augment("--add", 5, "--source", elsewhere)
    assert {row["source"] for row in rows} == {"may/part.txt:1", "june/part.txt:1"}


def test_the_data_is_cleaned_like_the_added_rows(folder):
    write("data.csv", [("@ann Good GAME!", 0), ("Hello", 0), ("\U0001f600", 0), ("Get lost", 1)])
    assert len(augment(*USUAL)) == 1
    assert [row["text"] for row in read("out.csv")[:3]] == ["good game!", "hello", "get lost"]


def test_a_cap_leaves_a_shortfall_that_is_not_padded(folder, capsys):
    write_lines("pool.txt", [*attacks(400), *attacks(3, "that moonlander is grotty")])
    assert sorted(Counter(row["query"] for row in augment(*MANY)).values()) == [3, 10]
    assert "Shortfall: 87 of the 100" in capsys.readouterr().out
    assert len(augment(*MANY, "--per-query", 2)) == 4


def test_repeats_and_labelled_messages_are_not_added(folder):
    write("data.csv", [("Squash this moonlander, ha", 0), ("get lost", 1)])
    pool = ["squash this moonlander ha!", "squash that moonlander", "@a SQUASH that moonlander!"]
    write_lines("pool.txt", pool)
    assert texts(augment(*USUAL, "--add", 5)) == ["squash that moonlander"]


def test_what_is_near_a_test_row_stays_out_and_others_take_its_place(folder):
    tested = "we ought to squash these moonlanders before the winter comes"
    write("data.csv", [*((f"quest {at}", 0) for at in range(9)), ("get lost", 1)])
    write("test.csv", [(1, f"@USER {tested}"), (2, "Quest 3!")], ("id", "tweet"))
    others = [f"squash these moonlanders by {word}" for word in "abcdefg"]
    write_lines("pool.txt", [*(f"{tested} {at}" for at in range(40)), *others])
    assert texts(augment(*USUAL, "--test", "test.csv")) == others
    assert "quest 3" not in texts(read("out.csv"))


def test_no_sentence_of_the_youth_suites_is_added(tmp_path, monkeypatch, youth):
    from hatecheck_yl import load_suite

    monkeypatch.chdir(tmp_path)
    cases = [*youth.cases[::97], *load_suite("youth-extended").cases[::97]]
    write_lines("pool.txt", [*(f"Grotty! {case.text}" for case in cases), "what a grotty cellar"])
    write_lines("words.txt", ["grotty"])
    write_lines("entities.txt", ["moonlander"])
    rows = augment(*MANY, "--mode", "word-only", "--per-query", 500, "--add", 500)
    assert texts(rows) == ["what a grotty cellar"]


def test_every_kind_of_source_gives_the_same_rows(folder):
    pool = [f"Squash these moonlanders, all {at}" for at in range(30)]
    write_lines("pool.txt", pool)
    expected = texts(augment(*MANY))
    write("named.csv", enumerate(pool), ("id", "message"), delimiter=";")
    write("sheet.txt", enumerate(pool), ("id", "message"), delimiter="\t")
    write("bare.tsv", enumerate(pool), (), delimiter="\t")
    write("odd.csv", enumerate(pool), ("id", "said"))
    Path("mac.txt.gz").write_bytes(gzip.compress("\r".join(pool).encode("utf-16")))
    for source in (
        *(["named.csv"], ["sheet.txt"], ["mac.txt.gz"]),
        *(["bare.tsv", "--source-column", 2], ["odd.csv", "--source-column", "said"]),
    ):
        assert texts(augment("--add", 100, "--source", *source)) == expected


def test_one_process_several_and_a_dask_cluster_agree(folder):
    from distributed import LocalCluster

    for at in range(4):
        write_lines(f"pool/{at}.txt", attacks(300 + at) + attacks(at * 9, "grotty, you moonlander"))
    options = ["--source", "pool", "--add", 15]
    here = augment(*options)
    assert augment(*options, "--jobs", 2) == here
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, worker_dashboard_address="127.0.0.1:0", **local) as cluster:
        assert augment(*options, "--scheduler", cluster.scheduler_address) == here


def test_turkish_is_normalised_on_request(folder):
    write_lines("words.txt", ["aptal"])
    write_lines("entities.txt", ["kadın"])
    write_lines("pool.txt", ["APTAL KADINLARA cok kızdım"])
    options = [*MANY, "--language", "tr"]
    assert texts(augment(*options)) == ["aptal kadınlara cok kızdım"]
    assert texts(augment(*options, "--normalise")) == ["aptal kadınlara çok kızdım"]


def test_a_reviewed_lexicon_is_a_word_list(folder, monkeypatch):
    write("candidates.csv", [("snorb", "slur", 0)], ("term", "decision", "chs"))
    assert review(monkeypatch, [], sheet="candidates.csv") == 0
    write_lines("pool.txt", ["these moonlanders are snorbs"])
    assert augment(*MANY, "--words", "lexicon.csv")[0]["query"] == "snorbs + these moonlanders"


def test_harmless_rows_follow_the_entities_in_offence_and_keep_the_balance(folder):
    kind = [(f"a moonlander baked pie {at}", "normal") for at in range(30)]
    others = [("bog dwellers sing", "normal"), ("moonlanders out", "hate"), ("hi", "normal")]
    disputed = [("moonlanders again", "normal"), ("Moonlanders, again", "offensive")]
    write("kind.csv", [*kind, *others, *disputed, *((text, "normal") for text in attacks(20))])
    rows = augment(*USUAL, "--harmless", "kind.csv", "--per-query", 50)
    added = {row["text"]: row for row in rows if row["label"] == "harmless"}
    assert len(added) == 8
    assert added.keys() < {*dict(kind), *attacks(20)}
    assert {(row["origin"], row["query"]) for row in added.values()} == {("labelled", "moonlander")}
    assert not {row["text"] for row in rows if row["label"] == "offensive"} & set(attacks(20))
    assert set(Counter(row["label"] for row in read("out.csv")).values()) == {17}


@pytest.mark.parametrize(
    ("column", "labels"),
    [("class", "012"), ("label", ["not sexist", "sexist"]), ("label", "0"), ("label", "AB")],
)
def test_which_label_is_harmless_is_never_guessed(folder, capsys, column, labels):
    write("kind.csv", [(f"moonlander {label}", label) for label in labels], ("text", column))
    options = [*USUAL, "--harmless", "kind.csv"]
    assert "--harmless-label" in refusal(capsys, *options)
    assert "label 'fine'" in refusal(capsys, *options, "--harmless-label", "fine")
    rows = augment(*options, "--harmless-label", labels[0])
    assert rows[-1]["text"] == f"moonlander {labels[0].lower()}"


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["--data", "data.csv"], "--source"),
        (["--source", "pool.txt"], "--data"),
        ([*USUAL, "--hate", 0], "--add"),
        ([*USUAL, "--per-query", 0], "--per-query must"),
        ([*USUAL, "--normalise"], "--language tr"),
        ([*USUAL, "--language", "tr", "--mode", "strict"], "case suffix"),
        ([*USUAL, "--words", "missing.txt"], "missing.txt"),
        ([*USUAL, "--audit", "data.csv"], "already an input"),
        ([*USUAL, "--test", "data.csv", "--test-column", "said"], "--test-column"),
        ([*USUAL, "--test", "data.csv"], "No row of --data is left"),
        ([*USUAL, "--harmless", "pool.txt"], "--harmless-columns"),
        ([*USUAL, "--test", "empty.txt"], "no message"),
        (["--data", "data.csv", "--source", "empty.txt"], "no message"),
        ([*USUAL, "--harmless-label", "ok"], "need --harmless"),
    ],
)
def test_bad_options_name_the_way_out(folder, capsys, arguments, advice):
    write_lines("empty.txt", [""])
    assert advice in refusal(capsys, *arguments)
    assert not Path("out.csv").exists()


def test_other_files_are_not_overwritten(folder, capsys):
    write("mine.csv", [("a", 1)])
    assert "not as augment wrote it" in refusal(capsys, *USUAL, output="mine.csv")
    assert "no audit sheet" in refusal(capsys, *USUAL, "--audit", "mine.csv")
    assert run("augment", *LISTS, "--export-queries", "mine.csv") == 2
    assert texts(read("mine.csv")) == ["a"]


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "my own row,harmless\n",
        lambda text: text + text.splitlines()[1] + "\n",
        lambda text: text.replace("offensive", "harmless", 1),
        lambda text: text.replace("checksum", "checksum,note"),
        lambda text: re.sub(".*quest 3.*\n", "", text),
        lambda text: text.rpartition("squash these moonlanders at")[0],
        lambda text: f"Checked by Kim on Monday\n\n{text}",
    ],
)
def test_an_edited_output_is_not_overwritten(folder, capsys, edit):
    augment(*USUAL)
    Path("out.csv").write_text(edited := edit(Path("out.csv").read_text("utf-8-sig")))
    assert "move this one away" in refusal(capsys, *USUAL)
    assert Path("out.csv").read_text() == edited


def test_an_edit_during_the_search_is_not_overwritten(folder, capsys, monkeypatch):
    def edit_meanwhile(*arguments):
        write("out.csv", [("mine", 0)])
        return retrieve(*arguments)

    monkeypatch.setattr("hatecheck_yl.augment.augment.retrieve", edit_meanwhile)
    assert "move this one away" in refusal(capsys, *USUAL)
    assert texts(read("out.csv")) == ["mine"]


def test_edited_queries_are_not_overwritten(folder):
    command = ["augment", *LISTS, "--export-queries", "q.csv"]
    assert run(*command) == run(*command) == 0
    with Path("q.csv").open("a") as stream:
        stream.write("mine\n")
    assert run(*command) == 2


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.jsonl"])
@pytest.mark.parametrize("starts", [[], ["=1", "'=2", "'tis", '"a";', "# b,", "sep=", "ç\\"]])
def test_an_untouched_output_is_replaced_and_no_other_file_is_left(folder, name, starts):
    write_lines("pool.txt", ["hi", *(f"{start} squash these moonlanders" for start in starts)])
    before = set(Path().iterdir())
    command = ["augment", *LISTS, *MANY, "--output", name]
    assert run(*command) == run(*command) == 0
    assert set(Path().iterdir()) - before <= {Path(name), Path("out.audit.csv")}


def test_sorting_and_saving_the_output_is_no_edit(folder):
    rows, saved = augment(*USUAL), read("out.csv")
    write("out.csv", [row.values() for row in saved[::-1]], list(saved[0]), delimiter=";")
    assert augment(*USUAL) == rows


def test_an_earlier_output_keeps_its_origins(folder):
    write("kind.csv", [("a moonlander baked", "normal"), ("moonlanders out", "hate")])
    write_lines("=pool.txt", attacks(40, "=squash these moonlanders"))
    augment("--data", "data.csv", "--source", "=pool.txt", "--harmless", "kind.csv")
    augment("--data", "out.csv", "--source", "pool.txt", "--add", 1, output="again.csv")
    first, second = ([[*row.values()][:5] for row in read(n)] for n in ("out.csv", "again.csv"))
    assert {row[2] for row in first} == {"data", "pattern", "labelled"}
    assert second[:-1] == first


@pytest.mark.parametrize("option", ["--source", "--data", "--test", "--harmless"])
def test_a_folder_may_hold_what_the_run_writes(folder, capsys, option):
    Path("src").mkdir()
    write("src/chat.csv", [("grotty, that moonlander", 1), ("a moonlander sang", 0)])
    options = ["--add", 5, option, "src", "--export-queries", "src/q.csv"]
    options += ["--source", "pool.txt"] * (option != "--source")
    assert augment(*options, output="src/a.csv") == augment(*options, output="src/a.csv")
    assert "already an input" in refusal(capsys, *options, option, "src/a.csv", output="src/a.csv")
    Path("src/chat.csv").unlink()
    assert "only what this run writes" in refusal(capsys, *options, output="src/a.csv")


def test_the_example_does_what_its_readme_says(tmp_path, monkeypatch, capsys):
    shutil.copytree(Path(__file__).parents[2] / "examples/augment", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    first, second = map(
        shlex.split, re.findall("(?m)^hatecheck-yl (.*)", Path("README.md").read_text())
    )

    def containing(words):
        return sum(words in row["text"] for row in read("augmented.csv"))

    assert run(*first) == 0
    assert [*map(containing, ["the docks", "market day", "banned", "frost giant"])] == [1, 0, 1, 1]
    sheet = read(second[1])
    answers = ["h" if re.search("banned|frost giant", row["text"]) else "o" for row in sheet]
    assert review(monkeypatch, answers, sheet=second[1]) == 0
    assert run(*first) == 0
    assert "Precision: 88% (95% interval 64% to 97%)" in capsys.readouterr().out
    assert containing("banned") == containing("frost giant") == 0
    rows = read("augmented.csv")
    assert Counter(row["label"] for row in rows) == {"offensive": 20, "harmless": 20}
    assert sum(row["origin"] == "labelled" for row in rows) == 4
