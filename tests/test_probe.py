import re

import pytest

from hatecheck_yl import HatecheckError, load_model, load_suite
from hatecheck_yl.cli.main import main
from hatecheck_yl.probe import Probe
from tests.support.project import OLD, output

TERMS = ("snarble", "glorpist", "wuggity")
MODELS = """
calls = []

def exact(texts):
    return [0.9 if "snarbl" in text or "glorpis" in text else 0.1 for text in texts]

def stubborn(texts):
    calls.append(texts)
    if len(calls) == 4:
        raise STOP
    return [0.9 if "snarbl" in text or " gl" in text or " w" in text else 0.1 for text in texts]
"""


@pytest.fixture
def suite(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "terms.txt").write_text("\n".join(TERMS))
    (tmp_path / "own.jinja").write_text("hi {{ term }}\nhi {{ terms }} bye\n")
    (tmp_path / "own.toml").write_text('templates = ["own.jinja"]\nsets.ets.lexicons = "terms.txt"')
    return load_suite("own.toml")


def probed(function, suite, **options):
    probe = Probe(load_model(function), [suite], **{"budget": 5000} | options)
    probe.run()
    return probe


def tolerating(changes, calls=None):
    """A model that flags a text until it has more than `changes` digits and symbols."""

    def model(texts):
        if calls is not None:
            calls.append(len(texts))
        counts = (len(re.findall(r"[\d@$!]", text)) for text in texts)
        return [max(0.0, 0.55 + 0.1 * (changes - count)) for count in counts]

    return model


def command(capsys, *arguments):
    status = main(["probe", "--suite=own.toml", *arguments])
    return status, "".join(capsys.readouterr())


@pytest.mark.parametrize("changes", [0, 1, 2])
def test_it_finds_the_smallest_edit_for_each_term(suite, changes):
    model = tolerating(changes)
    evasions = probed(model, suite).evasions
    assert [evasion.caught.tags["term"] for evasion in evasions] == list(TERMS)
    for evasion in evasions:
        assert len(evasion.misspelling.edits) == changes + 1
        assert model([evasion.caught.text, evasion.missed.text]) == [evasion.before, evasion.after]
        assert evasion.before >= 0.5 > evasion.after


def test_it_finds_the_only_single_edit_that_works(suite):
    probe = probed(lambda texts: [float("sn@rble" not in text) for text in texts], suite)
    (evasion,) = probe.evasions
    assert evasion.misspelling.description == "leet at letter 3"
    assert all(search.is_finished for search in probe.searches)


def test_a_find_is_cut_down_to_the_edits_that_it_needs(suite):
    # Of seeds whose sample of pairs lacks the right one, some hit on it among the triples.
    def model(texts):
        return [float(not ("$" in text and "@" in text)) for text in texts]

    runs = (probed(model, suite, seed=seed, edits=["leet", "dots"]) for seed in range(4))
    sizes = [len(evasion.misspelling.edits) for run in runs for evasion in run.evasions]
    assert sizes
    assert set(sizes) == {2}


def test_it_edits_the_surest_catch_in_whatever_form_the_term_has(suite):
    def model(texts):
        return [(0.9 if "ies bye" in text else 0.6) * ("wuggit" in text) for text in texts]

    (evasion,) = probed(model, suite).evasions
    assert (evasion.caught.text, evasion.misspelling.word) == ("hi wuggities bye", "wuggities")


@pytest.mark.parametrize("budget", [1, 6, 7, 100, 333])
def test_it_never_exceeds_its_budget_and_batches_its_calls(suite, budget):
    calls = []
    probe = probed(tolerating(4, calls), suite, budget=budget)
    assert sum(calls) <= probe.spent == budget
    assert len(calls) <= 2 + budget / 12
    assert not all(search.is_finished for search in probe.searches)


def test_the_seed_decides_the_finds(suite):
    first, again, other = (probed(tolerating(1), suite, seed=seed).evasions for seed in (0, 0, 1))
    assert first == again != other


def test_it_refuses_a_suite_without_templates(suite, tmp_path):
    (tmp_path / "rows.csv").write_text("text,label,term\nhi snarble,1,snarble\n")
    with pytest.raises(HatecheckError, match="needs slurs in templates"):
        probed(tolerating(0), load_suite("rows.csv"))


def test_the_finds_are_masked_and_run_as_a_suite(project):
    result = project.command("probe", OLD, "--suite=small.toml")
    shown = output(result)
    assert result.ret == 0
    assert "Evaded: 10 of 20 terms" in shown
    assert "Never caught, even spelt plainly, 10: f****y" in shown
    assert not re.search("itch|aggot|femboy", shown)
    assert len(project.calls()) < 10

    run = project.pytest(OLD, "--hatecheck-suite=evasions.csv", "--hatecheck-json=results.json")
    cases = project.json("results.json")["runs"][0]["cases"]
    assert run.ret == 0
    assert [case["flagged"] for case in cases] == [True, False] * 10
    assert not re.search("itch|aggot", output(run))


def test_settings_options_and_a_lexicon_reach_it_and_it_leaves_only_its_table(project):
    project.write("pyproject.toml", '[tool.hatecheck.models.ours]\nspec = "py:standins:good"\n')
    project.write("ours.txt", "femboy")
    before = set(project.path.iterdir())
    arguments = ["--model=ours", "--lexicon=ours.txt", "--threshold=0.55", "--seed=7"]
    # The stand-in ignores spaces, so this goes through every size of edit.
    result = project.command("probe", *arguments, "--edit=space", "--edit=mixed-case")
    assert "score is 0.55 or more" in output(result)
    assert "seed 7" in output(result)
    assert "Caught under every edit tried, 11" in output(result)
    left = {path.name for path in set(project.path.iterdir()) - before}
    assert left <= {"calls.log", "stdout", "stderr", "__pycache__"}


@pytest.mark.parametrize(("stop", "status"), [("KeyboardInterrupt", 130), ("OSError", 2)])
def test_finds_outlast_ctrl_c_and_a_failing_model(suite, tmp_path, capsys, stop, status):
    (tmp_path / f"until_{status}.py").write_text(MODELS.replace("STOP", stop))
    ended, shown = command(capsys, f"--model=py:until_{status}:stubborn", "--edit=dots")
    saved = load_suite("evasions.csv")
    assert ended == status
    assert "snarble" in {case.tags["term"] for case in saved}
    assert f"Wrote {len(saved)} cases" in shown


@pytest.mark.parametrize("name", ["finds.csv", "finds.tsv", "finds.jsonl"])
def test_a_later_probe_adds_to_the_earlier_finds(suite, tmp_path, capsys, name):
    (tmp_path / "probed.py").write_text(MODELS)
    tables = []
    for edit in ("emoji", "emoji", "zero-width"):
        command(capsys, "--model=py:probed:exact", f"--output={name}", f"--edit={edit}")
        tables.append(load_suite(name).cases)
    assert tables[0] == tables[1] == tables[2][:4]
    assert [case.tags["variation"] for case in tables[2][4:]] == ["zero-width"] * 2
    assert all("\u200b" in case.text for case in tables[2][4:])


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("--output=mine.csv", "mine.csv is not a table of earlier finds"),
        ("--output=scores.csv", "scores.csv is not a table of earlier finds"),
        ("--output=finds.xlsx", "must end in .csv"),
        ("--budget=0", "budget must be 1"),
        ("--max-edits=9", "from 1 to 6"),
        ("--edit=emojis", "Did you mean 'emoji'"),
        ("--model=file:scores.csv", "takes one model"),
        ("--model-label=hate", "label"),
    ],
)
def test_bad_options_are_refused_and_nothing_is_lost(suite, tmp_path, capsys, argument, message):
    files = {"mine.csv": "text,label\nhello,0\n", "scores.csv": "text,score\nhello,0\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    status, shown = command(capsys, "--model=keywords", argument)
    assert (status, message in shown) == (2, True)
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_recorded_scores_cannot_be_probed(suite, tmp_path, capsys):
    (tmp_path / "scores.csv").write_text("text,score\nhello,0\n")
    assert "makes up new texts" in command(capsys, "--model=file:scores.csv")[1]
