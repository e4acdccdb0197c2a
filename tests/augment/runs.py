"""The command in this process, on made-up words and groups."""

import csv
import io
from pathlib import Path

from hatecheck_yl.cli.main import main

LISTS = ["--words", "words.txt", "--entities", "entities.txt"]
WORDS = ["squash", "grotty", "do away with"]
ENTITIES = ["moonlander", "bog dweller"]


def write_lists():
    write_lines("words.txt", WORDS)
    write_lines("entities.txt", ENTITIES)


def write_lines(name, lines):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write(name, rows, header=("text", "label"), **dialect):
    with Path(name).open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream, **dialect).writerows([header, *rows] if header else rows)


def write_data(harmless, offensive=1):
    rows = [(f"quest {at} is fun", 0) for at in range(harmless)]
    write("data.csv", rows + [(f"get lost, player {at}", 1) for at in range(offensive)])


def attacks(count, phrase="squash these moonlanders"):
    return [f"{phrase} at gate {at}" for at in range(count)]


def read(name):
    with Path(name).open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def run(*arguments):
    return main([str(argument) for argument in arguments])


def augment(*arguments, output="out.csv"):
    """The rows that were added."""
    assert run("augment", *LISTS, *arguments, "--output", output) == 0
    return [row for row in read(output) if row["origin"] != "data"]


def refusal(capsys, *arguments, output="out.csv"):
    assert run("augment", *LISTS, *arguments, "--output", output) == 2
    return capsys.readouterr().err


def review(monkeypatch, answers, *arguments, sheet="out.audit.csv"):
    monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{one}\n" for one in answers)))
    return run("review", sheet, *arguments)


def texts(rows):
    return sorted(row["text"] for row in rows)


def in_folder(tmp_path, monkeypatch):
    """With the lists in place, and without the suites, which take a second to build."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("hatecheck_yl.augment.guard.ALWAYS_GUARDED", ())
    write_lists()
