import csv
import subprocess
import sys
from pathlib import Path

import pytest

from hatecheck_yl import evaluate, load_model, load_results, load_suite, save_results
from hatecheck_yl.cli.main import main
from hatecheck_yl.corpus.masking import mask
from tests.support import standins
from tests.support.project import GOOD, OLD, SMALL


@pytest.fixture
def command(project, capsys):
    def command(*arguments):
        code = main(arguments)
        return code, "".join(capsys.readouterr())

    return command


def test_help_imports_nothing_heavy():
    script = Path(sys.executable).with_name("hatecheck-yl")
    arguments = [sys.executable, "-X", "importtime", script, "--help"]
    shown = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert "threshold" in shown.stdout
    assert "argparse" in shown.stderr.split()
    assert not {"numpy", "jinja2", "pytest", "requests"} & set(shown.stderr.split())


@pytest.mark.parametrize("before", [b"", b"# mine\r\n[project]\r\nname = 'a'  # kept"])
def test_init_appends_working_gates_once(project, command, before):
    file = project.path / "pyproject.toml"
    file.write_bytes(before)
    assert command("init")[0] == 0
    after = file.read_bytes()
    assert after.startswith(before)
    code, shown = command("init")
    assert (code, file.read_bytes()) == (2, after)
    assert "already has" in shown
    passing, failing = project.pytest(GOOD, SMALL), project.pytest(OLD, SMALL)
    passing.stdout.fnmatch_lines(["Passed: 4 of 4 gates"])
    assert (passing.ret, failing.ret) == (0, 1)


def test_compare_lists_changes_and_judges_gates(project, command):
    for name in ("good", "old"):
        save_results(evaluate(getattr(standins, name), "small.toml"), f"{name}.json")
    code, shown = command("compare", "old.json", "good.json")
    assert code == 0
    assert "0 newly broke, 80 were fixed" in shown
    code, shown = command(
        "compare", "good.json", "old.json", "--gate", "delta(yls) <= 0", "--json", "c.json"
    )
    assert (code, mask(shown)) == (1, shown)
    assert "80 newly broke" in shown
    assert load_results("c.json").metric("delta(yls)").value == 1
    project.write("pyproject.toml", '[tool.hatecheck]\ngates = ["delta(fnr) <= 0"]')
    assert command("compare", "good.json", "old.json")[0] == 1
    assert command("compare", "gone.json", "old.json")[0] == 2


def test_threshold_prefers_real_messages_and_meets_the_budget(project, command):
    project.write("chat.csv", "text,label\n" + "".join(f"message {n},0\n" for n in range(2000)))
    model = load_model(standins.good)
    save_results(evaluate(model, ["small.toml", "chat.csv"]), "r.json")
    code, shown = command("threshold", "r.json", "--fpr", "1%")
    assert code == 0
    assert "2,000 harmless cases of suite chat" in shown
    assert "fnr(set=ets)" in shown
    threshold = float(shown.split()[2])
    assert (
        evaluate(load_model(standins.good, threshold=threshold), "chat.csv").metric("fpr").value
        == 0.01
    )
    assert (
        "made from templates" in command("threshold", "r.json", "--fpr", "0", "--suite", "small")[1]
    )
    assert "from 0 to below 1" in command("threshold", "r.json", "--fpr", "5")[1]


def test_threshold_says_when_none_meets_the_budget(command):
    save_results(evaluate(lambda texts: [1] * len(texts), "small.toml"), "r.json")
    code, shown = command("threshold", "r.json", "--fpr", "0.1")
    assert code == 2
    assert "No threshold meets" in shown


@pytest.mark.parametrize("name", ["cases.csv", "cases.tsv", "cases.jsonl"])
def test_an_export_is_the_same_suite(project, command, name):
    project.write("small.jinja", '=SUM(1) {{ term }}\n@you, "{{ terms }}"\tthere')
    assert command("cases", "small.toml", "--output", name)[0] == 0
    assert load_suite(name).cases == load_suite("small.toml").cases


def test_cases_scored_elsewhere_come_back_through_file(project, command):
    project.write("small.jinja", "=SUM(1) {{ term }}\nHi {{ terms }}")
    command("cases", "small.toml", "--output", "cases.csv")
    with (project.path / "cases.csv").open(newline="", encoding="utf-8-sig") as file:
        texts = [row["text"] for row in csv.DictReader(file)]
    assert not any(text.startswith("=") for text in texts)
    with (project.path / "scores.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("text", "score"), *zip(texts, standins.old(texts), strict=True)]
        )
    assert evaluate("file:scores.csv", "small.toml").metric("yls").value == 1


def test_previews_and_lists_are_masked(command):
    code, shown = command("cases", "--slice", "set=ets, variation=leet", "--limit", "3")
    assert (code, mask(shown), shown.count("-leet")) == (0, shown, 3)
    assert "3 of 600 cases" in shown
    assert all(name in command("list")[1] for name in ("hatecheck-german", "imsypp", "variation"))
    shown = command("list", "youth")[1]
    assert "f****y (f-e314fc)" in shown
    assert mask(shown) == shown


def test_an_export_never_overwrites_its_source(project, command):
    project.write("chat.csv", "text,label\nhi,0\n")
    assert "already an input" in command("cases", "chat.csv", "--output", "chat.csv")[1]


def test_an_export_of_private_messages_is_still_private(project, command):
    project.write("chat.csv", "text,label\nhi,0\n")
    command("cases", "chat.csv", "--output", "copy.csv")
    assert load_suite("copy.csv").private
    assert load_suite("copy.csv", show_messages=True).cases[0].masked == "hi"
