"""Input past a limit. `benchmarks/limits.py` times such refusals at full size."""

import json
import zipfile
from pathlib import Path

import pytest

from hatecheck_yl import HatecheckError, load_model, load_results, load_suite
from hatecheck_yl.files import MAX_RECORD_BYTES, MAX_TYPED_BYTES
from hatecheck_yl.mining.decisions import Decisions

SUITE = 'templates = ["t.jinja"]\nsets.ets.lexicons = ["l.csv"]\n'
NOT_ALLOWED = "no loops, calls, assignments or arithmetic"


@pytest.fixture(autouse=True)
def own_suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"s.toml": SUITE, "t.jinja": "a {{ term }}", "l.csv": "snorb"}.items():
        Path(name).write_text(text)


PAST_A_LIMIT = {
    "key": ("s.toml", "a . 'b'." * 40 + "c = 1", "key of over 64 parts"),
    "inline key": ("s.toml", "x = {" + "a." * 80 + "c = 1}", "key of over 64 parts"),
    "nesting": ("s.toml", "a = " + "[" * 5000, "nested too deeply"),
    "number": ("s.toml", "a = " + "1" * 5000, "not valid TOML"),
    "templates": ("t.jinja", "{{ term }}\n" * 20_001, "over 20,000 templates"),
    "template": ("t.jinja", "{{ term }}" + "{{ '' }}" * 2000, "over 10,000 characters"),
    "open comment": ("t.jinja", "{{ term }}\n{# a\n{{ term }}!", "line 2: Missing end of comment"),
    "nested ifs": ("t.jinja", "{% if a %}" * 120 + "{% endif %}" * 120, "line 1"),
    "loop": ("t.jinja", "{{ term }}{% for x in a %}{% endfor %}", NOT_ALLOWED),
    "assignment": ("t.jinja", "{{ term }}{% set a = a ~ a %}", NOT_ALLOWED),
    "call": ("t.jinja", "{{ term }}{{ a.ljust(9) }}", NOT_ALLOWED),
    "filter": ("t.jinja", "{{ term }}{{ a|center(9) }}", NOT_ALLOWED),
    "form": ("l.csv", "term,plural\nsnorb," + "s" * 81, "at most 80 characters"),
    "columns": ("l.csv", "term," + ",".join(f"c{at}" for at in range(5000)), "5,000 columns"),
    "fields": ("c.jsonl", "".join(f'{{"c{at}":1}}\n' for at in range(5001)), "5,000 columns"),
    "cell": (
        "c.jsonl",
        json.dumps({"text": "a" * 131_073, "label": 1}),
        "at most 131,072 characters",
    ),
}


@pytest.mark.parametrize(("name", "text", "message"), PAST_A_LIMIT.values(), ids=PAST_A_LIMIT)
def test_input_past_a_limit_is_named(name, text, message):
    Path(name).write_text(text)
    with pytest.raises(HatecheckError, match=f"{name}.*{message}"):
        load_suite("c.jsonl" if name == "c.jsonl" else "s.toml")


def test_a_template_may_still_choose_among_words():
    choice = "{% if a in ['a', 'an'] and a is string %}{{ {'a': 'One'}[a]|trim }}{% endif %}"
    Path("t.jinja").write_text(choice + " {{ term|upper }}{{ '!' ~ a[-1:] if a else '' }}")
    assert [case.text for case in load_suite("s.toml")] == ["One SNORB!a"]


@pytest.mark.parametrize(
    ("name", "limit", "read"),
    [
        ("s.toml", MAX_TYPED_BYTES, load_suite),
        ("t.jinja", MAX_TYPED_BYTES, lambda _: load_suite("s.toml")),
        ("d.json", MAX_RECORD_BYTES, Decisions),
        ("r.json", 2**30, load_results),
    ],
)
def test_a_file_that_is_too_large_is_named(name, limit, read):
    with Path(name).open("wb") as stream:
        stream.truncate(limit + 1)
    with pytest.raises(HatecheckError, match=f"{name} is over the limit of {limit >> 20:,} MiB"):
        read(Path(name))


@pytest.mark.parametrize(
    ("limit", "read"),
    [
        ("suites.finished.MAX_CASES", lambda: load_suite("c.csv")),
        ("models.recorded.MAX_SCORES", lambda: load_model("file:c.csv")),
        ("corpus.lexicon.MAX_ROWS", lambda: load_suite("s.toml", lexicon="c.csv")),
    ],
)
def test_a_table_may_have_as_many_rows_as_its_limit_and_no_more(monkeypatch, limit, read):
    load_suite("s.toml")  # the built-in lexicons are read once, under the real limit
    columns = "term,note,source" if "lexicon" in limit else "text,label,score"
    Path("c.csv").write_text(f"{columns}\nsnorb,1,1\n\nglorp,0,0\n")
    monkeypatch.setattr(f"hatecheck_yl.{limit}", 2)
    read()
    monkeypatch.setattr(f"hatecheck_yl.{limit}", 1)
    with pytest.raises(HatecheckError, match="has over 1 rows"):
        read()


def test_a_suite_of_too_much_text_is_refused_before_it_is_made():
    Path("t.jinja").write_text("".join(f"{{{{ term }}}} {at:09000}\n" for at in range(20)))
    Path("l.csv").write_text("term,id\n" + "".join(f"word{at},i{at}\n" for at in range(3000)))
    with pytest.raises(HatecheckError, match="over 500,000,000 characters"):
        load_suite("s.toml")


def test_a_chain_of_suite_files_has_an_end():
    for at in range(40):
        Path(f"{at}.toml").write_text(f'extends = "{at + 1}.toml"')
    with pytest.raises(HatecheckError, match="over 32 `extends`"):
        load_suite("0.toml")


def test_a_workbook_counts_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr("hatecheck_yl.corpus.formats.MAX_INPUT_BYTES", 2**20)
    with zipfile.ZipFile("c.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet1.xml", " " * 2**21)
    with pytest.raises(HatecheckError, match="over the limit of 1 MiB"):
        load_suite("c.xlsx")


@pytest.mark.parametrize(
    ("tags", "message"), [(range(5001), "over 5,000 columns"), (["text"], "tag named 'text'")]
)
def test_the_tags_of_a_results_file_are_checked(tags, message):
    case = {"id": "a", "text": "a", "hateful": True, "score": 0, "flagged": False}
    cases = [case | {"tags": {str(tag): "a"}} for tag in tags]
    runs = [{"model": {"name": "m"}, "suite": {"name": "s"}, "cases": cases}]
    Path("r.json").write_text(json.dumps({"format": 1, "runs": runs}))
    with pytest.raises(HatecheckError, match=message):
        load_results("r.json")
